#include "backends/cpu/vector/solvers/strip.h"

/* matrix[0] is |G|. matrix[1] is |G| - G, or NULL if that is zero. */
static void mu_strip(const polyad_call *call, const struct strips *work, int64_t first_row)
{
    (void)first_row;
    component *x = work->strip[0];
    component *m = work->strip[1];
    component *denominator = work->strip[2];
    component *excess = work->strip[3];
    for (int64_t r = 0; r < work->rank; r++) {
        FOR_STRIP (v) {
            x[r][v] = choose_lanes(x[r][v] > 0, x[r][v], magnitude(m[r][v]) * (scalar)MU_REVIVAL);
            excess[r][v] = (vector){0};
        }
    }
    for (int step = 0; step < steps_of(call); step++) {
        multiply_strip(denominator, x, work->matrix[0], work);
        if (work->matrix[1])
            multiply_strip(excess, x, work->matrix[1], work);
        /* The quotient comes first: it is at most one, and a product of two values could underflow. */
        for (int64_t r = 0; r < work->rank; r++)
            FOR_STRIP (v)
                x[r][v] = choose_lanes(denominator[r][v] > 0, x[r][v] / denominator[r][v], (vector){0}) *
                          positive_part(m[r][v] + excess[r][v]);
    }
}

static polyad_status mu(const polyad_call *call)
{
    struct strips work = lay_out_strips(call, SOLVE_PREPARED, solve_rank(call));
    bool has_negative = false;
    for (int64_t i = 0; i < work.rank * work.length; i++) {
        scalar element = work.matrix[0][i];
        work.matrix[0][i] = element < 0 ? -element : element;
        work.matrix[1][i] = work.matrix[0][i] - element;
        has_negative |= element < 0;
    }
    if (!has_negative)
        work.matrix[1] = NULL;
    return solve_strips(call, &work, mu_strip);
}
