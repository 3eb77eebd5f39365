#include "graphs/cp/grouping.h"

#include "codelets/mttkrp.h"

#include <math.h>

enum {
    /* Tuples are counted in a bitmap of all that could occur, which must stay small beside the entries. */
    MOST_CELLS_PER_ENTRY = 32,
    /* With this many entries to a cell, assuming that all occur costs less than counting. */
    ENTRIES_PER_UNCOUNTED_CELL = 64,
    LEAST_ENTRIES_PER_TUPLE = 4,
    BUDGET_BYTES_PER_ENTRY = 16,
    LEAST_BUDGET_BYTES = 16 << 20,
    /* Making a layout and running its nodes, in the units of the other costs. */
    CONTRACTION_COST = 10000
};

/* Costs are in bytes of a pass over memory. */
struct candidate {
    double tuples;     /* infinite: too many */
    double fetch_cost; /* for each entry of another group's pass */
    double own_cost;   /* in each sweep, besides its pass over the entries */
    double bytes;
    bool tabled;
};

struct chooser {
    const polyad_tensor *tensor;
    const struct axis *mode_axes;
    double row_bytes, budget;
    struct candidate candidates[POLYAD_MAX_ORDER][POLYAD_MAX_ORDER]; /* by first mode and number of modes */
};

struct axis polyad_group_axis(struct group group, int order)
{
    struct axis axis = {.mode_count = group.mode_count};
    for (int i = 0; i < group.mode_count; i++)
        axis.modes[i] = (group.first_mode + i) % order;
    return axis;
}

static polyad_status count_tuples(const struct chooser *chooser, struct axis *axis, double *tuples)
{
    double entries = (double)chooser->tensor->entries;
    double most = fmin(fmin(entries / LEAST_ENTRIES_PER_TUPLE, chooser->budget / chooser->row_bytes), INT32_MAX);
    double cells = polyad_axis_cells(axis, chooser->tensor);
    *tuples = cells;
    if (cells * ENTRIES_PER_UNCOUNTED_CELL > entries && cells <= entries * MOST_CELLS_PER_ENTRY) {
        POLYAD_TRY(polyad_axis_count_tuples(axis, chooser->tensor, (int64_t)most));
        *tuples = (double)axis->rows;
    }
    *tuples = *tuples <= most ? *tuples : INFINITY;
    return POLYAD_OK;
}

static void price(const struct chooser *chooser, const struct axis *axis, struct candidate *candidate)
{
    double factors_cost = 0;
    for (int i = 0; i < axis->mode_count; i++)
        factors_cost += polyad_fetch_cost((double)chooser->mode_axes[axis->modes[i]].rows, chooser->row_bytes);
    candidate->fetch_cost = factors_cost;
    if (axis->mode_count == 1)
        return;

    double tuples = candidate->tuples;
    double tuple_cost = polyad_fetch_cost(tuples, chooser->row_bytes);
    double contraction_cost = CONTRACTION_COST + tuples * (MTTKRP_ENTRY_COST + factors_cost + tuple_cost);
    double writing_cost = tuples * (MTTKRP_ENTRY_COST + 2 * tuple_cost);
    candidate->tabled =
        (factors_cost - tuple_cost) * (double)chooser->tensor->entries > contraction_cost + writing_cost;
    candidate->fetch_cost = candidate->tabled ? tuple_cost : factors_cost;
    candidate->own_cost =
        axis->mode_count * contraction_cost + writing_cost + candidate->tabled * (contraction_cost + writing_cost);
    candidate->bytes = (1 + candidate->tabled) * tuples * chooser->row_bytes;
}

/* A longer group has at least as many tuples, so the first with too many ends the search. */
static polyad_status assess_groups_from(void *argument, int64_t first_mode)
{
    struct chooser *chooser = argument;
    int order = chooser->tensor->order;
    /* With missing values a row needs the products themselves, not their sums. */
    bool too_many = chooser->tensor->storage == POLYAD_OBSERVED;
    for (int count = 1; count < order; count++) {
        struct candidate *candidate = &chooser->candidates[first_mode][count];
        struct axis axis = polyad_group_axis((struct group){.first_mode = (int)first_mode, .mode_count = count}, order);
        if (count > 1 && !too_many)
            POLYAD_TRY(count_tuples(chooser, &axis, &candidate->tuples));
        too_many |= isinf(candidate->tuples);
        if (too_many && count > 1)
            candidate->bytes = INFINITY;
        else
            price(chooser, &axis, candidate);
    }
    return POLYAD_OK;
}

/* The cost of a sweep when a group begins at each mode whose bit is set. */
static double try_grouping(const struct chooser *chooser, unsigned beginnings, struct grouping *grouping)
{
    int order = chooser->tensor->order;
    double fetch_cost = 0;
    double own_cost = 0;
    double bytes = 0;
    grouping->count = 0;
    for (int mode = 0; mode < order; mode++) {
        if (!(beginnings >> mode & 1))
            continue;
        int count = 1;
        while (!(beginnings >> (mode + count) % order & 1))
            count++;
        const struct candidate *candidate = &chooser->candidates[mode][count];
        grouping->groups[grouping->count++] = (struct group){mode, count, candidate->tabled};
        fetch_cost += candidate->fetch_cost;
        own_cost += candidate->own_cost;
        bytes += candidate->bytes;
    }
    grouping->bytes = bytes;
    double entry_cost = grouping->count * MTTKRP_ENTRY_COST + (grouping->count - 1) * fetch_cost;
    return bytes <= chooser->budget ? (double)chooser->tensor->entries * entry_cost + own_cost : INFINITY;
}

polyad_status polyad_choose_grouping(polyad_context *context, const polyad_tensor *tensor, const struct axis *mode_axes,
                                     int64_t row_bytes, double most_bytes, struct grouping *grouping)
{
    double entries = (double)tensor->entries;
    struct chooser chooser = {.tensor = tensor,
                              .mode_axes = mode_axes,
                              .row_bytes = (double)row_bytes,
                              .budget = fmin(most_bytes, fmax(LEAST_BUDGET_BYTES, BUDGET_BYTES_PER_ENTRY * entries))};
    POLYAD_TRY(polyad_for_each(context, "count fibres", tensor->order, 20 * entries * tensor->order, assess_groups_from,
                               &chooser));
    double best = INFINITY;
    for (unsigned beginnings = 1; beginnings < 1U << tensor->order; beginnings++) {
        struct grouping tried;
        double cost = __builtin_popcount(beginnings) > 1 ? try_grouping(&chooser, beginnings, &tried) : INFINITY;
        if (cost < best) {
            best = cost;
            *grouping = tried;
            grouping->cost = cost;
        }
    }
    return POLYAD_OK;
}
