#include "backends/cpu/vector/solvers/strip.h"

static void admm_strip(const polyad_call *call, const struct strips *work, int64_t first_row)
{
    component *x = work->strip[0];
    component *m = work->strip[1];
    component *duals = work->strip[2];
    component *right_side = work->strip[3];
    component *unconstrained = work->strip[4];
    scalar penalty = (scalar)source_at(work, work->rank, ADMM_PENALTY);
    load_strip(duals, &call->operands[SOLVE_STATE], first_row);
    clear_vanished(duals, work);
    for (int step = 0; step < steps_of(call); step++) {
        for (int64_t r = 0; r < work->rank; r++)
            FOR_STRIP (v)
                right_side[r][v] = m[r][v] + penalty * (x[r][v] + duals[r][v]);
        multiply_strip(unconstrained, right_side, work->matrix[0], work);
        for (int64_t r = 0; r < work->rank; r++) {
            FOR_STRIP (v) {
                vector shifted = unconstrained[r][v] - duals[r][v];
                x[r][v] = positive_part(shifted);
                duals[r][v] = positive_part(-shifted);
            }
        }
    }
    store_strip(&call->operands[SOLVE_STATE], first_row, duals, work->rank);
}

static polyad_status admm(const polyad_call *call)
{
    struct strips work = lay_out_strips(call, SOLVE_PREPARED, solve_rank(call));
    return solve_strips(call, &work, admm_strip);
}
