/* From the solver's factors to the caller's model. */
#include "graphs/cp/solver.h"

#include <math.h>
#include <stdlib.h>

struct component {
    double weight;
    int64_t column;
    double scale; /* to unit length, in the mode being copied */
};

struct copying {
    const struct solver *solver;
    const struct component *components;
    int mode;
    void *target;
};

static double column_length(const struct solver *solver, int mode, int64_t column)
{
    return sqrt(solver->factors[mode].gram[column * solver->columns + column]);
}

static int heavier_first(const void *left, const void *right)
{
    const struct component *a = left;
    const struct component *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return a->column < b->column ? -1 : 1;
}

static polyad_status copy_rows(void *argument, int64_t part, struct range indices)
{
    (void)part;
    const struct copying *copying = argument;
    const struct solver *solver = copying->solver;
    const struct factor factor = solver->factors[copying->mode];
    const polyad_type type = solver->type;
    for (int64_t index = indices.begin; index < indices.end; index++) {
        int64_t row = solver->tree.modes[copying->mode].row_of[index];
        for (int64_t r = 0; r < solver->rank; r++) {
            struct component component = copying->components[r];
            double value =
                row < factor.model_rows ? real_at(factor.elements, type, row * solver->columns + component.column) : 0;
            set_real(copying->target, type, index * solver->rank + r, value * component.scale);
        }
    }
    return POLYAD_OK;
}

static polyad_status copy_factor(const struct solver *solver, struct component *components, int mode, void *target)
{
    for (int64_t r = 0; r < solver->rank; r++) {
        double length = column_length(solver, mode, components[r].column);
        components[r].scale = length > 0 ? 1 / length : 0;
    }
    struct parts parts = polyad_parts(solver->context, solver->shape[mode], 16 * (double)solver->rank);
    POLYAD_TRY(polyad_for_each_part(solver->context, "copy a factor", parts, copy_rows,
                                    &(struct copying){solver, components, mode, target}));
    /* A component that has vanished has weight zero, and any unit column will do. */
    for (int64_t r = 0; r < solver->rank; r++)
        if (components[r].scale == 0)
            set_real(target, solver->type, r, 1);
    return POLYAD_OK;
}

static polyad_status export_components(struct solver *solver, struct component *components, polyad_cp_model *model,
                                       bool release)
{
    for (int64_t r = 0; r < solver->rank; r++) {
        components[r] = (struct component){.weight = solver->weights[r], .column = r};
        for (int mode = 0; mode < solver->order; mode++)
            components[r].weight *= column_length(solver, mode, r);
        components[r].weight /= solver->census.reading.scale;
        if (!isfinite(components[r].weight))
            return polyad_fail(POLYAD_ERROR_NUMERIC, "a weight is beyond the largest double: scale the values down");
    }
    qsort(components, (size_t)solver->rank, sizeof *components, heavier_first);
    for (int64_t r = 0; r < solver->rank; r++)
        model->weights[r] = components[r].weight;
    for (int mode = 0; mode < solver->order; mode++) {
        POLYAD_TRY(copy_factor(solver, components, mode, model->factors[mode]));
        if (release) {
            polyad_free(solver->factors[mode].elements);
            solver->factors[mode].elements = NULL;
        }
    }
    return POLYAD_OK;
}

polyad_status polyad_cp_export(struct solver *solver, polyad_cp_model *model, bool release)
{
    struct component *components = NULL;
    POLYAD_TRY(polyad_allocate(&components, solver->rank, sizeof *components, "sorting the components"));
    polyad_status status = export_components(solver, components, model, release);
    polyad_free(components);
    return status;
}
