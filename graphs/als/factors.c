/* The factors' first values, and their way into a model. */
#include "graphs/als/model.h"
#include "graphs/als/problem.h"

#include <polyad/builder.h>

#include <Random123/philox.h>
#include <inttypes.h>
#include <math.h>

struct filling {
    const polyad_als_problem *problem;
    int side;
    const polyad_als_model *model; /* to read or to write */
};

static void *factors_of(const polyad_als_model *model, int side)
{
    return side == ALS_USERS ? model->user_factors : model->item_factors;
}

static void *biases_of(const polyad_als_model *model, int side)
{
    return side == ALS_USERS ? model->user_bias : model->item_bias;
}

static void *stored_row(const polyad_als_problem *problem, int side, int64_t row)
{
    const struct als_side *rows = &problem->sides[side];
    return (char *)rows->factor + rows->places[row] * problem->columns * (int64_t)polyad_type_size(problem->type);
}

/*
 * Each value depends only on the seed and its place in the model. Without biases the first component has to carry the
 * ratings' mean, and would be caught between signs if it started with both.
 */
static void fill_random(const polyad_als_problem *problem, int64_t item, void *values)
{
    const philox4x32_key_t key = {{(uint32_t)problem->options.seed, (uint32_t)(problem->options.seed >> 32)}};
    const double scale = sqrt(3 / (double)problem->rank) * 0x1p-31;
    for (int64_t first = 0; first < problem->rank; first += 4) {
        philox4x32_ctr_t place = {{(uint32_t)item, (uint32_t)first}};
        philox4x32_ctr_t bits = philox4x32(place, key);
        for (int64_t r = first; r < smaller(first + 4, problem->rank); r++) {
            double value = scale * (bits.v[r - first] + 0.5 - 0x1p31);
            set_real(values, problem->type, r,
                     r == 0 && !problem->options.loss.biases ? scale * 0x1p31 + value / 2 : value);
        }
    }
}

/* Says whether the factor is all zeros. */
static polyad_status fill_given(const struct filling *filling, int64_t row, void *values, bool *is_zero)
{
    const polyad_als_problem *problem = filling->problem;
    const polyad_als_model *given = filling->model;
    const void *biases = biases_of(given, filling->side);
    const double scale = problem->options.loss.scale, root = sqrt(scale);
    for (int64_t r = 0; r < problem->rank; r++) {
        set_real(values, problem->type, r,
                 real_at(factors_of(given, filling->side), given->type, row * given->rank + r) / root);
        *is_zero &= real_at(values, problem->type, r) == 0;
    }
    if (problem->options.loss.biases && biases)
        set_real(values, problem->type, problem->rank + 1, real_at(biases, given->type, row) / scale);
    for (int64_t column = 0; column < problem->columns; column++)
        if (!isfinite(real_at(values, problem->type, column)))
            return polyad_fail(POLYAD_ERROR_INPUT, "%s %" PRId64 " of the starting model is not finite in %s",
                               filling->side == ALS_USERS ? "user" : "item", row + 1, polyad_type_name(problem->type));
    return POLYAD_OK;
}

static polyad_status fill_part(void *argument, int64_t part, struct range rows)
{
    (void)part;
    const struct filling *filling = argument;
    const polyad_als_problem *problem = filling->problem;
    const struct als_side *side = &problem->sides[filling->side];
    for (int64_t row = rows.begin; row < rows.end; row++) {
        if (side->places[row] >= side->used)
            continue;
        void *values = stored_row(problem, filling->side, row);
        bool is_zero = true;
        if (filling->model)
            POLYAD_TRY(fill_given(filling, row, values, &is_zero));
        /* The users are solved first, and zeros among the items could never leave them. */
        bool will_move = !problem->options.hold_items && (!filling->model || problem->options.max_iterations > 0);
        if (filling->side == ALS_ITEMS && is_zero && will_move)
            fill_random(problem, row, values);
        if (problem->options.loss.biases)
            set_real(values, problem->type, problem->rank, 1);
    }
    return POLYAD_OK;
}

static polyad_status for_each_row(const char *name, part_job *job, struct filling filling)
{
    const polyad_als_problem *problem = filling.problem;
    struct parts parts =
        polyad_parts(problem->context, problem->sides[filling.side].rows, 20 * (double)problem->columns);
    return polyad_for_each_part(problem->context, name, parts, job, &filling);
}

polyad_status polyad_als_start(polyad_als_problem *problem)
{
    for (int name = 0; name < ALS_SIDES; name++) {
        struct als_side *side = &problem->sides[name];
        bool is_given = name == ALS_ITEMS || !problem->options.hold_items;
        POLYAD_TRY(polyad_allocate_rows(problem->context, &side->factor, side->rows,
                                        (size_t)problem->columns * polyad_type_size(problem->type),
                                        "the solver's factors"));
        POLYAD_TRY(for_each_row("fill a factor", fill_part,
                                (struct filling){problem, name, is_given ? problem->options.initial : NULL}));
    }
    return POLYAD_OK;
}

static polyad_status export_part(void *argument, int64_t part, struct range rows)
{
    (void)part;
    const struct filling *filling = argument;
    const polyad_als_problem *problem = filling->problem;
    const double scale = problem->options.loss.scale, root = sqrt(scale);
    void *factors = factors_of(filling->model, filling->side);
    void *biases = biases_of(filling->model, filling->side);
    for (int64_t row = rows.begin; row < rows.end; row++) {
        const void *values = stored_row(problem, filling->side, row);
        for (int64_t r = 0; r < problem->rank; r++)
            set_real(factors, problem->type, row * problem->rank + r, root * real_at(values, problem->type, r));
        if (biases)
            set_real(biases, problem->type, row,
                     problem->options.loss.biases ? scale * real_at(values, problem->type, problem->rank + 1) : 0);
    }
    return POLYAD_OK;
}

polyad_status polyad_als_problem_export(const polyad_als_problem *problem, polyad_als_model *model)
{
    POLYAD_TRY(polyad_als_check_model(model, "the model"));
    if (model->users != problem->sides[ALS_USERS].rows || model->items != problem->sides[ALS_ITEMS].rows ||
        model->rank != problem->rank || model->type != problem->type)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the model's shape, rank or type is not the problem's");
    if (problem->options.loss.biases && !(model->user_bias && model->item_bias))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the model has no room for biases");
    for (int side = 0; side < ALS_SIDES; side++)
        POLYAD_TRY(for_each_row("export a factor", export_part, (struct filling){problem, side, model}));
    model->mean = problem->options.loss.biases ? problem->mean : 0;
    model->unseen_mean = problem->mean - model->mean;
    model->loss = problem->options.loss;
    return POLYAD_OK;
}
