/* Preparing the problem that every start shares. */
#include "graphs/cp/solver.h"

#include "codelets/padded.h"
#include "codelets/rows.h"

#include <math.h>
#include <string.h>

/* Whose MTTKRP is needed. A model is evaluated through the last mode's. */
static uint32_t wanted_modes(const struct problem *problem)
{
    return problem->options.max_iterations ? free_modes(problem) : 1U << problem->last_mode;
}

static polyad_status choose_and_place(struct problem *problem, struct tree_request *request, double most_bytes)
{
    POLYAD_TRY(polyad_tree_choose(problem->context, request, most_bytes, &problem->tree));
    problem->mttkrp_cost.fetched_bytes = problem->tree.grouping.cost;
    POLYAD_TRY(polyad_cp_choose_methods(problem));
    return polyad_cp_settle(problem, &request->style);
}

/* As if the modes formed two groups, which they always do in a matrix. */
static polyad_cost whole_entries_cost(const struct problem *problem)
{
    double entry_cost = 2 * MTTKRP_ENTRY_COST;
    for (int mode = 0; mode < problem->order; mode++)
        entry_cost += polyad_fetch_cost((double)whole_rows(problem, mode), (double)row_bytes(problem));
    return (polyad_cost){.fetched_bytes = (double)problem->census.summary.entries * entry_cost};
}

static polyad_status prepare_entries(struct problem *problem)
{
    POLYAD_TRY(polyad_cp_choose_owners(problem));
    problem->whole_cost = whole_entries_cost(problem);
    bool observed = has_missing(problem);
    int64_t result_columns = observed ? polyad_system_columns(problem->rank, problem->type) : problem->columns;
    struct tree_request request = {.tensor = &problem->census.tensor,
                                   .census = &problem->census,
                                   .wanted_modes = wanted_modes(problem),
                                   .rank = problem->rank,
                                   .row_bytes = row_bytes(problem),
                                   .result_row_bytes = result_columns * (int64_t)polyad_type_size(problem->type)};
    if (observed)
        problem->mttkrp_cost.flops = 2 * (double)request.tensor->entries * (double)result_columns * problem->order;
    POLYAD_TRY(choose_and_place(problem, &request, INFINITY));

    /* Entries can stream through a GPU, but the tree's tables must stay there. */
    double room = (double)problem->placement.info.memory_bytes / 4;
    if (problem->placement.gpus && problem->tree.grouping.bytes > room) {
        polyad_tree_free(&problem->tree);
        problem->tree = (struct tree){0};
        POLYAD_TRY(choose_and_place(problem, &request, room));
    }
    polyad_census_free_counts(&problem->census);
    polyad_cp_number_shared_rows(problem);
    if (request.tensor->entries > 0)
        POLYAD_TRY(polyad_tree_lay_out(problem->context, &request, &problem->tree));
    polyad_spread_free(&problem->spread);
    return POLYAD_OK;
}

static void choose_chain(const struct problem *problem, const int64_t *shape, struct chain *chain)
{
    polyad_tensor tensor = problem->census.tensor;
    memcpy(tensor.shape, shape, sizeof tensor.shape);
    polyad_chain_choose(&tensor, wanted_modes(problem), problem->columns, row_bytes(problem), chain);
}

/* Every rank's loop must have as many sweeps, so all take the chain of a block that is as large as any. */
static polyad_status fit_chain_to_blocks(struct problem *problem)
{
    int64_t largest[POLYAD_MAX_ORDER];
    memcpy(largest, problem->shape, sizeof largest);
    POLYAD_TRY(polyad_ranks_reduce(problem->context, POLYAD_MAX, POLYAD_I64, largest, problem->order));
    choose_chain(problem, largest, &problem->chain);
    return POLYAD_OK;
}

/* On a CPU, a block's systems stay in the cache until they are solved. */
static polyad_status lay_out_holes(struct problem *problem, int64_t system_columns)
{
    const int64_t least_rows = 16;
    const int64_t gpu_bytes = 64 << 20;
    int64_t bytes = problem->placement.gpus ? gpu_bytes : polyad_context_cache_bytes(problem->context) / 2;
    int64_t rows = larger(least_rows, bytes / system_columns / (int64_t)polyad_type_size(problem->type));
    return polyad_holes_lay_out(problem->context, &problem->census.tensor, hole_tiles(problem), rows,
                                &problem->census.holes);
}

static polyad_status prepare_dense(struct problem *problem)
{
    for (int mode = 0; mode < problem->order; mode++) {
        problem->shape[mode] = problem->census.tensor.shape[mode];
        problem->tree.modes[mode] = (struct axis){.mode_count = 1, .modes = {mode}, .rows = problem->shape[mode]};
    }
    POLYAD_TRY(polyad_cp_share_dense_rows(problem));
    choose_chain(problem, problem->census.shape, &problem->chain);
    problem->whole_cost = problem->chain.cost;
    if (problem->ranks > 1)
        POLYAD_TRY(fit_chain_to_blocks(problem));
    problem->mttkrp_cost = problem->chain.cost;
    int64_t system_columns = polyad_system_columns(problem->rank, problem->type);
    problem->mttkrp_cost.flops += 2 * (double)problem->census.holes.count * (double)system_columns * problem->order;
    POLYAD_TRY(polyad_cp_choose_methods(problem));
    POLYAD_TRY(polyad_cp_settle(problem, &(struct layout_style){0}));
    return has_missing(problem) ? lay_out_holes(problem, system_columns) : POLYAD_OK;
}

void polyad_cp_take_sizes(struct problem *problem, const polyad_cp_model *model)
{
    problem->ranks = problem->census.is_spread ? polyad_context_ranks(problem->context) : 1;
    problem->order = model->order;
    for (int mode = 0; mode < model->order; mode++)
        problem->shape[mode] = model->shape[mode];
    problem->type = model->type;
    problem->rank = model->rank;
    problem->columns = polyad_padded_columns(model->rank, model->type);
    problem->first_mode = __builtin_ctz(free_modes(problem));
    problem->last_mode = 31 - __builtin_clz(free_modes(problem));
}

polyad_status polyad_cp_prepare(struct problem *problem)
{
    if (problem->census.squared_norm == 0)
        return polyad_fail(POLYAD_ERROR_INPUT, "every value of the tensor is zero%s, so there is nothing to fit",
                           problem->census.summary.missing ? " or missing" : "");
    POLYAD_TRY(is_dense(&problem->census.tensor) ? prepare_dense(problem) : prepare_entries(problem));
    polyad_census_free(&problem->census);
    return POLYAD_OK;
}

void polyad_cp_free_problem(struct problem *problem)
{
    polyad_cp_free_shares(problem);
    polyad_free(problem->peaks.highest);
    polyad_tree_free(&problem->tree);
    polyad_holes_free(&problem->census.holes);
    polyad_census_free(&problem->census);
    polyad_spread_free(&problem->spread);
}

polyad_cp_report polyad_cp_choices(const struct problem *problem)
{
    const polyad_cp_options *options = &problem->options;
    return (polyad_cp_report){.solver = options->solver,
                              .placement = problem->placement,
                              .schedule = options->schedule,
                              .inverse = options->inverse,
                              .alpha = problem->alpha};
}
