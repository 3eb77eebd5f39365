#include "graphs/als/builder.h"

#include "codelets/small.h"
#include "graphs/data.h"

#include <polyad/builder.h>

enum {
    /* For the systems of all the tasks of a pass. With more, tasks take turns. */
    MOST_SYSTEM_BYTES = 64 << 20
};

/* One pass over a side's blocks. */
struct pass {
    const struct als_builder *builder;
    const struct als_side *side;
    const struct als_data *data;
    polyad_tile fixed, shared;
    struct als_arguments arguments;
    bool updates;
    polyad_data *tallies; /* a row for each task */
    polyad_data *systems; /* `system_rows` for each lane */
    int64_t lanes, system_rows;
};

static polyad_data *new_systems(const struct als_builder *builder, int64_t rows)
{
    const polyad_als_problem *problem = builder->problem;
    return new_scratch(builder->graph, "systems", problem->type, rows,
                       polyad_system_columns(problem->unknowns, problem->type));
}

struct als_builder polyad_als_begin_graph(polyad_als_problem *problem, polyad_graph *graph)
{
    static const char *const names[] = {"user factors", "item factors"};
    struct als_builder builder = {.problem = problem, .graph = graph};
    for (int name = 0; name < ALS_SIDES; name++) {
        const struct als_side *side = &problem->sides[name];
        struct als_data *data = &builder.sides[name];
        int64_t rows = range_length(side->own);
        data->factor = wrap_matrix(graph, names[name], side->factor, problem->type, side->used, problem->columns);
        if (als_is_held(problem, name))
            continue;
        data->entries =
            wrap_matrix(graph, "ratings", side->entries, POLYAD_I32, side->starts[rows], als_entry_bytes(problem) / 4);
        data->ends = wrap_matrix(graph, "ends of rows", side->ends, POLYAD_I32, rows, 1);
        data->segments = wrap_matrix(graph, "segments", side->segments, POLYAD_I32, side->segment_count, 2);
    }
    builder.totals = wrap_matrix(graph, "totals", problem->totals, POLYAD_F64, ALS_TOTALS, TALLY_COLUMNS);
    builder.shared = new_scratch(graph, "shared Gram matrix", POLYAD_F64,
                                 problem->options.loss.implicit ? problem->unknowns : 0, problem->columns);
    return builder;
}

static bool is_on_ranks(const struct als_builder *builder)
{
    return polyad_context_ranks(builder->problem->context) > 1;
}

/* With implicit feedback every pair has a weight of at least 1, which is this matrix in every row's system. */
static void add_shared_gram(const struct als_builder *builder, int fixed)
{
    const polyad_als_problem *problem = builder->problem;
    const struct range own = problem->sides[fixed].own;
    const int64_t rank = problem->unknowns;
    struct parts parts = {.items = range_length(own), .count = problem->choice.placement.workers};
    polyad_data *grams =
        new_scratch(builder->graph, "parts of a Gram matrix", POLYAD_F64, parts.count * rank, problem->columns);
    polyad_tile lower = polyad_whole(new_scratch(builder->graph, "Gram triangle", POLYAD_F64, rank, problem->columns));
    for (int64_t part = 0; part < parts.count; part++) {
        struct range rows = polyad_part(parts, part);
        polyad_tile gram = polyad_rows(grams, part * rank, rank);
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, gram);
        if (range_length(rows) > 0)
            POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_gram, NULL, gram,
                             polyad_rows(builder->sides[fixed].factor, own.begin + rows.begin, range_length(rows)));
    }
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_sum, NULL, lower, polyad_whole(grams));
    if (is_on_ranks(builder))
        polyad_graph_all_reduce(builder->graph, lower, NULL);
    /* The product of one matrix is that matrix, with both triangles. */
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_hadamard, NULL, polyad_whole(builder->shared), lower);
}

static void add_systems(const struct pass *pass, polyad_tile systems, struct range segments, struct range entries)
{
    const polyad_als_problem *problem = pass->builder->problem;
    struct row_systems_arguments arguments = {als_entry_format(problem->type), problem->unknowns,
                                              pass->arguments.targets, problem->choice.method, problem->choice.team};
    POLYAD_GRAPH_ADD(pass->builder->graph, &polyad_codelet_row_systems, &arguments, systems,
                     rows_of(pass->data->segments, segments), rows_of(pass->data->entries, entries), pass->fixed);
}

static int64_t pieces_in(const struct pass *pass, const struct als_block *block)
{
    int64_t most = pass->builder->problem->choice.block_entries;
    return pass->updates ? divide_up(range_length(block->entries), most) : 1;
}

/* The workers share a row that is longer than a block. Returns the pieces' systems. */
static polyad_data *add_pieces(const struct pass *pass, const struct als_block *block)
{
    const int64_t entries = pass->builder->problem->choice.block_entries;
    const int64_t segments = entries / MTTKRP_ORDERED_SEGMENT;
    polyad_data *pieces = new_systems(pass->builder, pieces_in(pass, block));
    for (int64_t piece = 0; piece < pieces_in(pass, block); piece++) {
        int64_t segment = block->segments.begin + piece * segments;
        int64_t entry = block->entries.begin + piece * entries;
        add_systems(pass, polyad_rows(pieces, piece, 1),
                    (struct range){segment, smaller(segment + segments, block->segments.end)},
                    (struct range){entry, smaller(entry + entries, block->entries.end)});
    }
    return pieces;
}

/* `pieces` is NULL unless the block has several. */
static void add_block(const struct pass *pass, const struct als_block *block, int64_t task, polyad_data *pieces)
{
    polyad_graph *graph = pass->builder->graph;
    int64_t rows = range_length(block->rows);
    polyad_tile factor = polyad_rows(pass->data->factor, pass->side->own.begin + block->rows.begin, rows);
    polyad_tile tally = polyad_rows(pass->tallies, task, 1);
    polyad_tile ends = rows_of(pass->data->ends, block->rows);
    struct als_arguments arguments = pass->arguments;
    arguments.longest = block->longest;
    if (!pass->updates || !block->is_exact) {
        POLYAD_GRAPH_ADD(graph, &polyad_codelet_als_cg, &arguments, factor, tally, ends, pass->shared,
                         rows_of(pass->data->entries, block->entries), pass->fixed);
        return;
    }
    polyad_tile systems = polyad_rows(pass->systems, task % pass->lanes * pass->system_rows, rows);
    if (pieces)
        POLYAD_GRAPH_ADD(graph, &polyad_codelet_sum, NULL, systems, polyad_whole(pieces));
    else
        add_systems(pass, systems, block->segments, block->entries);
    POLYAD_GRAPH_ADD(graph, &polyad_codelet_als_solve, &arguments, factor, tally, ends, pass->shared, systems);
}

/* A task takes the blocks from `first` until it has about one full block's work. Returns where they end. */
static int64_t end_of_task(const struct pass *pass, int64_t first)
{
    const polyad_als_problem *problem = pass->builder->problem;
    int64_t end = first;
    for (int64_t cost = 0; end < pass->side->block_count; end++) {
        const struct als_block *block = &pass->side->blocks[end];
        cost += range_length(block->entries) + range_length(block->rows) * als_row_cost(problem);
        if (end > first && cost > problem->choice.block_entries)
            break;
    }
    return end;
}

/* On the CPU its blocks are fused, so that the systems stay in the cache. */
static void add_task(const struct pass *pass, struct range blocks, int64_t task)
{
    polyad_graph *graph = pass->builder->graph;
    const struct als_block *first = &pass->side->blocks[blocks.begin];
    bool fuses = !pass->builder->problem->choice.placement.gpus;
    polyad_data *pieces = pieces_in(pass, first) > 1 ? add_pieces(pass, first) : NULL;
    if (fuses)
        polyad_graph_fuse(graph);
    POLYAD_GRAPH_ADD(graph, &polyad_codelet_zero, NULL, polyad_rows(pass->tallies, task, 1));
    for (int64_t block = blocks.begin; block < blocks.end; block++)
        add_block(pass, &pass->side->blocks[block], task, pieces);
    if (fuses)
        polyad_graph_end(graph);
}

static void add_room_for_systems(struct pass *pass, int64_t tasks)
{
    const polyad_als_problem *problem = pass->builder->problem;
    for (const struct als_block *block = pass->side->blocks; block < pass->side->blocks + pass->side->block_count;
         block++)
        pass->system_rows = larger(pass->system_rows, block->is_exact ? range_length(block->rows) : 0);
    int64_t lane_bytes = larger(1, pass->system_rows) * polyad_system_columns(problem->unknowns, problem->type) *
                         (int64_t)polyad_type_size(problem->type);
    int64_t roomy_lanes = problem->choice.placement.gpus ? 1 : MOST_SYSTEM_BYTES / lane_bytes;
    pass->lanes = smaller(tasks, larger(problem->choice.placement.workers, roomy_lanes));
    pass->systems = new_systems(pass->builder, pass->lanes * pass->system_rows);
}

static void add_pass(const struct als_builder *builder, int name, bool updates, int total)
{
    const polyad_als_problem *problem = builder->problem;
    const polyad_als_loss *loss = &problem->options.loss;
    struct pass pass = {.builder = builder,
                        .side = &problem->sides[name],
                        .data = &builder->sides[name],
                        .fixed = polyad_whole(builder->sides[!name].factor),
                        .shared = polyad_whole(builder->shared),
                        .arguments = {.rank = problem->unknowns,
                                      .targets = {loss->biases, loss->implicit, loss->alpha},
                                      .lambda = loss->lambda,
                                      .weighted = !loss->plain_lambda,
                                      .steps = updates ? problem->choice.cg_steps : 0,
                                      .team = problem->choice.cg_team},
                        .updates = updates};
    if (loss->implicit)
        add_shared_gram(builder, !name);
    int64_t tasks = 0;
    for (int64_t block = 0; block < pass.side->block_count; block = end_of_task(&pass, block))
        tasks++;
    pass.tallies = new_scratch(builder->graph, "tallies", POLYAD_F64, tasks, TALLY_COLUMNS);
    if (updates)
        add_room_for_systems(&pass, tasks);
    for (int64_t block = 0, task = 0; task < tasks; block = end_of_task(&pass, block), task++)
        add_task(&pass, (struct range){block, end_of_task(&pass, block)}, task);

    polyad_tile sum = polyad_rows(builder->totals, total, 1);
    if (tasks > 0)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_sum, NULL, sum, polyad_whole(pass.tallies));
    else
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, sum);
    if (is_on_ranks(builder) && updates)
        polyad_graph_all_gather(builder->graph, polyad_whole(pass.data->factor), problem->unknowns + loss->biases, NULL,
                                pass.side->rank_starts);
    if (is_on_ranks(builder))
        polyad_graph_all_reduce(builder->graph, sum, NULL);
}

void polyad_als_add_iteration(const struct als_builder *builder)
{
    for (int side = 0; side < ALS_SIDES && !als_is_held(builder->problem, side); side++)
        add_pass(builder, side, true, side);
}

void polyad_als_add_evaluation(const struct als_builder *builder, int side, int total)
{
    add_pass(builder, side, false, total);
}

double polyad_als_objective(const polyad_als_problem *problem, const double totals[][TALLY_COLUMNS])
{
    if (problem->options.hold_items)
        return als_unscaled(problem, totals[ALS_USERS][TALLY_LOSS]);
    return als_unscaled(problem, totals[ALS_ITEMS][TALLY_LOSS] + totals[ALS_USERS][TALLY_PENALTY]);
}

static polyad_status check_objective(const polyad_call *call)
{
    return polyad_expect(call, 0, POLYAD_F64, 1, 1);
}

static polyad_status write_objective(const polyad_call *call)
{
    *(double *)call->operands[0].address =
        polyad_als_objective(*(polyad_als_problem *const *)call->arguments, call->operands[1].address);
    return POLYAD_OK;
}

polyad_status polyad_als_problem_add(polyad_als_problem *problem, polyad_graph *graph, polyad_tile objective)
{
    static const polyad_codelet codelet = {.name = "als objective",
                                           .parameters = {{"objective", POLYAD_WRITE}, {"totals", POLYAD_READ}},
                                           .argument_bytes = sizeof(polyad_als_problem *),
                                           .check = check_objective,
                                           .cpu = {.run = write_objective}};
    if (!problem)
        return polyad_graph_remember(graph, polyad_fail(POLYAD_ERROR_ARGUMENT, "the problem cannot be NULL"));
    int64_t first = polyad_graph_data_count(graph);
    struct als_builder builder = polyad_als_begin_graph(problem, graph);
    polyad_als_add_iteration(&builder);
    polyad_graph_hide_data(graph, first);
    return POLYAD_GRAPH_ADD(graph, &codelet, &problem, objective, polyad_whole(builder.totals));
}
