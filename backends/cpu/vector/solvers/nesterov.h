#include "backends/cpu/vector/solvers/strip.h"

static void nesterov_strip(const polyad_call *call, const struct strips *work, int64_t first_row)
{
    (void)first_row;
    component *x = work->strip[0];
    component *m = work->strip[1];
    component *ahead = work->strip[2];
    component *product = work->strip[3];
    scalar length = (scalar)source_at(work, work->rank, NESTEROV_STEP);
    scalar momentum = (scalar)source_at(work, work->rank, NESTEROV_MOMENTUM);
    for (int64_t r = 0; r < work->rank; r++) {
        FOR_STRIP (v) {
            m[r][v] += (scalar)NESTEROV_PROXIMITY * x[r][v];
            ahead[r][v] = x[r][v];
        }
    }
    for (int step = 0; step < steps_of(call); step++) {
        multiply_strip(product, ahead, work->matrix[0], work);
        for (int64_t r = 0; r < work->rank; r++) {
            FOR_STRIP (v) {
                vector next = positive_part(ahead[r][v] + length * (m[r][v] - product[r][v]));
                ahead[r][v] = next + momentum * (next - x[r][v]);
                x[r][v] = next;
            }
        }
    }
}

static polyad_status nesterov(const polyad_call *call)
{
    struct strips work = lay_out_strips(call, SOLVE_PREPARED, solve_rank(call));
    for (int64_t r = 0; r < work.rank; r++)
        work.matrix[0][r * work.length + r] += (scalar)NESTEROV_PROXIMITY;
    return solve_strips(call, &work, nesterov_strip);
}
