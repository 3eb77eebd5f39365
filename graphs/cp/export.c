/* From the solver's factors to the caller's model. */
#include "graphs/cp/solver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct component {
    double weight;
    int64_t column;
    /* In the mode being copied: */
    double scale; /* to unit length */
    double floor; /* what stands for zero */
};

struct copying {
    const struct solver *solver;
    const struct component *components;
    int mode;
    void *target;
};

static double column_length(const struct solver *solver, int mode, int64_t column)
{
    const struct problem *problem = solver->problem;
    return sqrt(solver->factors[mode].gram[column * problem->columns + column]);
}

double polyad_cp_size_in_solver(const struct solver *solver, int64_t column)
{
    double size = solver->weights[column];
    for (int mode = 0; mode < solver->problem->order; mode++)
        size *= column_length(solver, mode, column);
    return size;
}

static int heavier_first(const void *left, const void *right)
{
    const struct component *a = left;
    const struct component *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return a->column < b->column ? -1 : 1;
}

static bool is_owned(const struct row_share *share, int64_t row)
{
    for (int i = 0; i < OWNED_RANGES; i++)
        if (row >= share->owned[i].begin && row < share->owned[i].end)
            return true;
    return false;
}

static polyad_status copy_rows(void *argument, int64_t part, struct range indices)
{
    (void)part;
    const struct copying *copying = argument;
    const struct solver *solver = copying->solver;
    const struct problem *problem = solver->problem;
    const struct factor factor = solver->factors[copying->mode];
    const polyad_type type = problem->type;
    const struct row_share *share = &problem->shares[copying->mode];
    for (int64_t index = indices.begin; index < indices.end; index++) {
        int64_t row = row_of_index(&problem->tree.modes[copying->mode], index);
        for (int64_t r = 0; is_owned(share, row) && r < problem->rank; r++) {
            struct component component = copying->components[r];
            double value = row < model_rows(problem, copying->mode)
                               ? real_at(factor.elements, type, row * problem->columns + component.column)
                               : 0;
            set_real(copying->target, type, (share->first_index + index) * problem->rank + r,
                     fabs(value) > component.floor ? value * component.scale : 0);
        }
    }
    return POLYAD_OK;
}

static polyad_status copy_factor(const struct solver *solver, struct component *components, int mode, void *target)
{
    const struct problem *problem = solver->problem;
    for (int64_t r = 0; r < problem->rank; r++) {
        double length = column_length(solver, mode, components[r].column);
        components[r].scale = length > 0 ? 1 / length : 0;
        /* A column that is all at the floor is a direction like any other. */
        bool floored = problem->methods[mode].arguments.nonnegative && problem->options.max_iterations > 0;
        double least = polyad_least_value(problem->type);
        components[r].floor = floored && length * epsilon_of(problem->type) > least ? least : 0;
    }
    /* Each rank fills in the rows that it owns, so the sum is exact. */
    int64_t elements = problem->census.shape[mode] * problem->rank;
    if (problem->ranks > 1)
        memset(target, 0, (size_t)elements * polyad_type_size(problem->type));
    POLYAD_TRY(polyad_cp_for_indices(solver, "copy a factor", mode, copy_rows,
                                     &(struct copying){solver, components, mode, target}));
    if (problem->ranks > 1)
        POLYAD_TRY(polyad_ranks_reduce(problem->context, POLYAD_SUM, problem->type, target, elements));
    /* A component that has vanished has weight zero, and any unit column will do. */
    for (int64_t r = 0; r < problem->rank; r++)
        if (components[r].scale == 0)
            set_real(target, problem->type, r, 1);
    return POLYAD_OK;
}

polyad_status polyad_cp_export(struct solver *solver, polyad_cp_model *model, bool release)
{
    _Static_assert(sizeof(struct component) <= ROOM_BYTES, "a component fits");
    struct component *components = solver->room;
    const struct problem *problem = solver->problem;
    for (int64_t r = 0; r < problem->rank; r++) {
        components[r] = (struct component){.weight = polyad_cp_size_in_solver(solver, r), .column = r};
        components[r].weight /= problem->census.reading.scale;
        if (!isfinite(components[r].weight))
            return polyad_fail(POLYAD_ERROR_NUMERIC, "a weight is beyond the largest double: scale the values down");
    }
    qsort(components, (size_t)problem->rank, sizeof *components, heavier_first);
    /* Ranks on different hardware may round differently, and must still take the columns in one order. */
    if (problem->ranks > 1)
        POLYAD_TRY(polyad_ranks_broadcast(problem->context, 0, components, (size_t)problem->rank * sizeof *components));
    for (int64_t r = 0; r < problem->rank; r++)
        model->weights[r] = components[r].weight;
    for (int mode = 0; mode < problem->order; mode++) {
        POLYAD_TRY(copy_factor(solver, components, mode, model->factors[mode]));
        if (release) {
            polyad_free(solver->factors[mode].elements);
            solver->factors[mode].elements = NULL;
        }
    }
    return POLYAD_OK;
}
