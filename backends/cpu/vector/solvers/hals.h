#include "backends/cpu/vector/solvers/strip.h"

/* One product serves a band: within it, each component's change corrects the sums of those that follow. */
INLINE void hals_step(const struct strips *work, bool nonnegative, scalar l1)
{
    component *x = work->strip[0];
    component *m = work->strip[1];
    const scalar *off_diagonal = work->matrix[0];
    const scalar *inverse_diagonal = work->matrix[1];
    for (int64_t first = 0; first < work->rank; first += BAND) {
        component others[BAND];
        multiply_band(others, x, off_diagonal, work, first);
        UNROLLED (int i = 0; i < BAND; i++) {
            int64_t r = first + i;
            if (r >= work->rank)
                break;
            FOR_STRIP (v) {
                vector pull = m[r][v] - others[i][v];
                if (nonnegative)
                    pull = positive_part(pull);
                else
                    pull = positive_part(pull - l1) - positive_part(-pull - l1);
                vector best = pull * inverse_diagonal[r];
                UNROLLED (int later = i + 1; later < BAND; later++)
                    others[later][v] += off_diagonal[r * work->length + first + later] * (best - x[r][v]);
                x[r][v] = best;
            }
        }
    }
}

static void hals_strip(const polyad_call *call, const struct strips *work, int64_t first_row)
{
    (void)first_row;
    const struct solve_arguments *given = call->arguments;
    const struct strips unaliased = *work;
    for (int step = 0; step < given->steps; step++) {
        if (given->nonnegative)
            hals_step(&unaliased, true, 0);
        else
            hals_step(&unaliased, false, (scalar)given->l1);
    }
}

static polyad_status hals(const polyad_call *call)
{
    struct strips work = lay_out_strips(call, SOLVE_PREPARED, solve_rank(call));
    for (int64_t r = 0; r < work.rank; r++) {
        scalar *diagonal = &work.matrix[0][r * work.length + r];
        work.matrix[1][r] = *diagonal > 0 ? 1 / *diagonal : 0;
        *diagonal = 0;
    }
    return solve_strips(call, &work, hals_strip);
}
