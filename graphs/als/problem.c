#include "graphs/als/problem.h"

#include "codelets/padded.h"
#include "graphs/als/request.h"

static polyad_status prepare(polyad_als_problem *problem, const polyad_ratings *ratings,
                             const polyad_als_options *options, const polyad_als_model *model)
{
    POLYAD_TRY(polyad_als_settle(ratings, options, model, &problem->options));
    POLYAD_TRY(polyad_als_check_unanimity(problem->context, &problem->options, model));
    bool biases = problem->options.loss.biases;
    problem->type = model->type;
    problem->rank = model->rank;
    problem->unknowns = model->rank + biases;
    problem->columns = polyad_padded_columns(problem->unknowns + biases, model->type);
    problem->sides[ALS_USERS].rows = ratings->users;
    problem->sides[ALS_ITEMS].rows = ratings->items;

    /* Every rank has all the factors, and the ranks of a machine take their memory at the same time. */
    double elements = ((double)ratings->users + (double)ratings->items) * (double)problem->columns;
    POLYAD_TRY(polyad_ranks_require_memory(problem->context, elements * (double)polyad_type_size(model->type),
                                           "the factors at this rank"));
    POLYAD_TRY(polyad_als_order_rows(problem, ratings));
    POLYAD_TRY(polyad_als_sort_entries(problem, ratings));
    POLYAD_TRY(polyad_als_scale_entries(problem));
    POLYAD_TRY(polyad_als_choose(problem));
    for (int side = 0; side < ALS_SIDES && !als_is_held(problem, side); side++)
        POLYAD_TRY(polyad_als_cut_blocks(problem, &problem->sides[side]));
    return polyad_als_start(problem);
}

polyad_status polyad_als_problem_create(polyad_context *context, const polyad_ratings *ratings,
                                        const polyad_als_options *options, const polyad_als_model *model,
                                        polyad_als_problem **problem)
{
    if (problem)
        *problem = NULL;
    if (!context || !ratings || !model || !problem)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the context, the ratings and the model cannot be NULL");
    polyad_ranks_begin(context);
    polyad_status status = polyad_allocate(problem, 1, sizeof **problem, "a solver");
    if (status == POLYAD_OK) {
        (*problem)->context = context;
        status = prepare(*problem, ratings, options, model);
    }
    status = polyad_ranks_end(context, status);
    if (status != POLYAD_OK) {
        polyad_als_problem_destroy(*problem);
        *problem = NULL;
    }
    return status;
}

void polyad_als_problem_destroy(polyad_als_problem *problem)
{
    for (int name = 0; problem && name < ALS_SIDES; name++) {
        struct als_side *side = &problem->sides[name];
        polyad_free(side->places);
        polyad_free(side->rank_starts);
        polyad_free(side->factor);
        polyad_free(side->entries);
        polyad_free(side->starts);
        polyad_free(side->ends);
        polyad_free(side->segments);
        polyad_free(side->blocks);
    }
    polyad_free(problem);
}
