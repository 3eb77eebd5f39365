#include "backends/cpu/vector/solvers/strip.h"

#include <math.h>

enum {
    STRIP_KEPT, /* the start, until a row finds something no higher */
    STRIP_M,
    STRIP_SOLUTION,
    STRIP_RELAXED,
    STRIP_MIDPOINT,
    STRIP_PRODUCT
};

/*
 * f(x) - f(start) is (x - start) times the slope at their midpoint, which takes one product and does not cancel. Only
 * its sign matters, so the step is divided by its largest element, lest the terms underflow.
 */
static void find_rises(component rises, component *x, const struct strips *work, scalar l1)
{
    component *start = work->strip[STRIP_KEPT];
    component *m = work->strip[STRIP_M];
    component *midpoint = work->strip[STRIP_MIDPOINT];
    component *product = work->strip[STRIP_PRODUCT];
    int64_t rank = work->rank;
    component units = {0};
    component sums = {0};
    for (int64_t r = 0; r < rank; r++) {
        FOR_STRIP (v) {
            midpoint[r][v] = (x[r][v] + start[r][v]) / 2;
            units[v] = larger(magnitude(x[r][v] - start[r][v]), units[v]);
        }
    }
    FOR_STRIP (v)
        units[v] = choose_lanes(units[v] > 0, 1 / units[v], (vector){0});
    multiply_strip(product, midpoint, work->matrix[0], work);
    for (int64_t r = 0; r < rank; r++) {
        FOR_STRIP (v) {
            sums[v] += (x[r][v] - start[r][v]) * units[v] * (product[r][v] - m[r][v]);
            sums[v] += (magnitude(x[r][v]) - magnitude(start[r][v])) * units[v] * l1;
        }
    }
    FOR_STRIP (v)
        rises[v] = sums[v];
}

/* Rows that are still `open` take x unless it is higher. Returns whether any stays open. */
static bool offer(component *x, const struct strips *work, const struct solve_arguments *given,
                  lane_mask open[STRIP_VECTORS])
{
    component *kept = work->strip[STRIP_KEPT];
    int64_t rank = work->rank;
    component rises;
    find_rises(rises, x, work, (scalar)given->l1);
    lane_mask any_open = {0};
    FOR_STRIP (v) {
        lane_mask taken = rises[v] <= 0;
        for (int64_t r = 0; given->nonnegative && r < rank; r++)
            taken |= kept[r][v] < 0;
        taken &= open[v];
        for (int64_t r = 0; r < rank; r++)
            kept[r][v] = choose_lanes(taken, x[r][v], kept[r][v]);
        open[v] &= ~taken;
        any_open |= open[v];
    }
    lane_bits any = 0;
    for (int lane = 0; lane < VECTOR_LANES; lane++)
        any |= any_open[lane];
    return any != 0;
}

static void choose_rows(const struct strips *work, const struct solve_arguments *given, scalar w)
{
    component *start = work->strip[STRIP_KEPT];
    component *solution = work->strip[STRIP_SOLUTION];
    component *relaxed = work->strip[STRIP_RELAXED];
    lane_mask open[STRIP_VECTORS];
    memset(open, 0xff, sizeof open);
    for (int64_t r = 0; w != 1 && r < work->rank; r++) {
        FOR_STRIP (v) {
            vector value = start[r][v] + w * (solution[r][v] - start[r][v]);
            relaxed[r][v] = given->nonnegative ? positive_part(value) : value;
        }
    }
    if (w == 1 || offer(relaxed, work, given, open))
        offer(solution, work, given, open);
}

static polyad_status commit(const polyad_call *call)
{
    const struct solve_arguments given = *(const struct solve_arguments *)call->arguments;
    const polyad_view *factor = &call->operands[COMMIT_FACTOR];
    const double *scale = call->operands[COMMIT_SCALE].address;
    const struct strips work = lay_out_strips(call, COMMIT_SYSTEM, call->operands[COMMIT_SYSTEM].rows);
    component *kept = work.strip[STRIP_KEPT];
    vector least = (vector){0} + (scalar)(given.nonnegative ? polyad_least_value(factor->type) : -INFINITY);
    unsigned mode = flush_subnormals();
    for (int64_t first_row = 0; first_row < factor->rows; first_row += STRIP_ROWS) {
        load_strip(kept, &call->operands[COMMIT_START], first_row);
        load_strip(work.strip[STRIP_M], &call->operands[COMMIT_M], first_row);
        load_strip(work.strip[STRIP_SOLUTION], &call->operands[COMMIT_SOLUTION], first_row);
        choose_rows(&work, &given, (scalar)((const double *)call->operands[COMMIT_RELAXATION].address)[0]);
        for (int64_t r = 0; r < work.rank; r++) {
            scalar multiple = (scalar)scale[r];
            FOR_STRIP (v)
                kept[r][v] = larger(least, kept[r][v] * multiple);
        }
        store_strip(factor, first_row, kept, work.rank);
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}
