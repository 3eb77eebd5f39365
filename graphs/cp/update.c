/* The tall part of CP-ALS: contractions tile by tile, and the products that follow them. */
#include "graphs/cp/builder.h"

#include "codelets/sums.h"
#include "codelets/tall.h"

enum {
    LEAST_PRODUCT_ROWS = 2048
};

/* A contraction whose nodes are being added. */
struct sweep {
    struct builder *builder;
    struct matrix_name name;
    const struct tiling *tiling;
    bool by_blocks; /* each block goes through the products at once, while it is in cache */

    /* For a mode, and each may be NULL: */
    polyad_data *solver, *gram_parts, *dot_parts;
    int64_t part;       /* of the sums, that is being added */
    int64_t buffer_row; /* where this part's blocks go, if `by_blocks` */
};

static const struct tiling *tiling_of(const struct solver *solver, struct matrix_name name)
{
    return &solver->tree.contractions[name.kind][name.index].layout.tiling;
}

/* A product that is not split is cut only as a threaded library would cut it. */
static struct parts whole_product(const struct solver *solver, int64_t rows)
{
    return (struct parts){.items = rows, .count = smaller(solver->placement.workers, rows / LEAST_PRODUCT_ROWS + 1)};
}

struct update_needs polyad_cp_update_needs(const struct solver *solver, int mode)
{
    struct update_needs needs = {whole_product(solver, solver->factors[mode].rows).count,
                                 solver->tree.modes[mode].rows};
    if (solver->options.schedule != POLYAD_SCHEDULE_SPLIT)
        return needs;
    const struct tiling *tiling = tiling_of(solver, (struct matrix_name){MATRIX_FACTOR, mode});
    int64_t tiles = tiling->head_blocks > 0;
    needs.mttkrp_rows = tiling->head_rows;
    for (const struct block *block = tiling->blocks + tiling->head_blocks; block < tiling->blocks + tiling->block_count;
         block++) {
        tiles += block->begins_tile;
        needs.mttkrp_rows += block->begins_tile ? range_length(block->rows) : 0;
    }
    needs.parts = larger(needs.parts, tiles);
    return needs;
}

void polyad_cp_end_step(const struct builder *builder)
{
    if (builder->solver->options.schedule == POLYAD_SCHEDULE_BASELINE)
        polyad_graph_barrier(builder->graph);
}

/* One GPU takes all nodes as one task anyway, and unfused their MTTKRP need not wait for the inverse. */
static void begin_task(const struct builder *builder)
{
    if (!is_on_one_gpu(builder->solver))
        polyad_graph_fuse(builder->graph);
}

static void end_task(const struct builder *builder)
{
    if (!is_on_one_gpu(builder->solver))
        polyad_graph_end(builder->graph);
}

static polyad_tile gram_parts(const struct builder *builder, int64_t first, int64_t count)
{
    return polyad_rows(builder->gram_parts, first * builder->solver->rank, count * builder->solver->rank);
}

static void add_gram_sum(const struct builder *builder, int mode, int64_t parts)
{
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_sum, NULL, polyad_whole(builder->grams[mode]),
                     gram_parts(builder, 0, parts));
}

void polyad_cp_add_gram(struct builder *builder, int mode)
{
    struct parts parts = whole_product(builder->solver, builder->solver->factors[mode].rows);
    for (int64_t part = 0; part < parts.count; part++) {
        begin_task(builder);
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, gram_parts(builder, part, 1));
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_gram, NULL, gram_parts(builder, part, 1),
                         factor_rows(builder, mode, polyad_part(parts, part)));
        end_task(builder);
    }
    add_gram_sum(builder, mode, parts.count);
}

static struct contraction_data *data_of(struct builder *builder, struct matrix_name name)
{
    return &builder->contractions[name.kind][name.index];
}

static void add_mttkrp(const struct sweep *sweep, const struct block *block, polyad_tile out)
{
    const struct tree *tree = &sweep->builder->solver->tree;
    const struct contraction *contraction = &tree->contractions[sweep->name.kind][sweep->name.index];
    const struct contraction_data *data = data_of(sweep->builder, sweep->name);
    polyad_tile operands[MTTKRP_FACTORS + MTTKRP_MAX_FACTORS] = {
        [MTTKRP_OUT] = out,
        [MTTKRP_SEGMENTS] = polyad_rows(data->segments, block->segments.begin, range_length(block->segments)),
        [MTTKRP_ENTRIES] = polyad_rows(data->entries, block->entries.begin, range_length(block->entries))};
    for (int i = 0; i < contraction->input_count; i++)
        operands[MTTKRP_FACTORS + i] = polyad_rows(data_of(sweep->builder, contraction->inputs[i])->result, 0,
                                                   polyad_tree_axis(tree, contraction->inputs[i])->rows);
    polyad_graph_add(sweep->builder->graph, &polyad_codelet_mttkrp, operands, MTTKRP_FACTORS + contraction->input_count,
                     &contraction->layout.format);
}

static polyad_tile destination(const struct sweep *sweep, struct range rows)
{
    polyad_data *data =
        sweep->name.kind == MATRIX_FACTOR ? sweep->builder->mttkrp : data_of(sweep->builder, sweep->name)->result;
    return polyad_rows(data, sweep->by_blocks ? sweep->buffer_row : rows.begin, range_length(rows));
}

static void add_zero_sums(const struct sweep *sweep)
{
    const struct builder *builder = sweep->builder;
    if (sweep->gram_parts)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, gram_parts(builder, sweep->part, 1));
    if (sweep->dot_parts)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, polyad_rows(sweep->dot_parts, sweep->part, 1));
}

static void add_products(const struct sweep *sweep, struct range rows)
{
    const struct builder *builder = sweep->builder;
    polyad_tile mttkrp = destination(sweep, rows);
    polyad_tile factor = factor_rows(builder, sweep->name.index, rows);
    if (sweep->solver)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_gemm, NULL, factor, mttkrp, polyad_whole(sweep->solver));
    if (sweep->gram_parts)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_gram, NULL, gram_parts(builder, sweep->part, 1), factor);
    if (sweep->dot_parts)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_column_dots, NULL,
                         polyad_rows(sweep->dot_parts, sweep->part, 1), factor, mttkrp);
}

static void begin_tile(const struct sweep *sweep)
{
    begin_task(sweep->builder);
    if (sweep->by_blocks)
        add_zero_sums(sweep);
}

/* A tile's first block is its longest. */
static void end_tile(struct sweep *sweep, const struct block *first)
{
    end_task(sweep->builder);
    sweep->part += sweep->by_blocks;
    sweep->buffer_row += range_length(first->rows);
}

static void add_head(struct sweep *sweep)
{
    const struct builder *builder = sweep->builder;
    const struct tiling *tiling = sweep->tiling;
    struct range rows = {0, tiling->head_rows};
    polyad_data *parts =
        polyad_cp_scratch(builder, "MTTKRP parts", builder->solver->type, tiling->head_blocks * rows.end);
    for (int64_t block = 0; block < tiling->head_blocks; block++)
        add_mttkrp(sweep, &tiling->blocks[block], polyad_rows(parts, block * rows.end, rows.end));
    begin_tile(sweep);
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_sum, NULL, destination(sweep, rows), polyad_whole(parts));
    if (sweep->by_blocks)
        add_products(sweep, rows);
    end_tile(sweep, tiling->blocks);
}

/* Returns the first block after the tile. */
static const struct block *add_tile(struct sweep *sweep, const struct block *first, const struct block *end)
{
    const struct block *block = first;
    begin_tile(sweep);
    do {
        add_mttkrp(sweep, block, destination(sweep, block->rows));
        if (sweep->by_blocks)
            add_products(sweep, block->rows);
    } while (++block < end && !block->begins_tile);
    end_tile(sweep, first);
    return block;
}

static void add_contraction(struct sweep *sweep)
{
    const struct tiling *tiling = sweep->tiling = tiling_of(sweep->builder->solver, sweep->name);
    polyad_cp_add_inputs(sweep->builder, sweep->name);
    if (tiling->head_blocks)
        add_head(sweep);
    const struct block *end = tiling->blocks + tiling->block_count;
    for (const struct block *block = tiling->blocks + tiling->head_blocks; block < end;)
        block = add_tile(sweep, block, end);
    polyad_cp_end_step(sweep->builder);
}

void polyad_cp_add_inputs(struct builder *builder, struct matrix_name name)
{
    const struct contraction *contraction = &builder->solver->tree.contractions[name.kind][name.index];
    for (int i = 0; i < contraction->input_count; i++) {
        struct matrix_name input = contraction->inputs[i];
        if (input.kind == MATRIX_FACTOR || data_of(builder, input)->current)
            continue;
        add_contraction(&(struct sweep){.builder = builder, .name = input});
        data_of(builder, input)->current = true;
    }
}

static void add_whole_products(struct sweep *sweep)
{
    const struct solver *solver = sweep->builder->solver;
    struct parts parts = whole_product(solver, solver->tree.modes[sweep->name.index].rows);
    for (; sweep->part < parts.count; sweep->part++) {
        begin_task(sweep->builder);
        add_zero_sums(sweep);
        add_products(sweep, polyad_part(parts, sweep->part));
        end_task(sweep->builder);
    }
}

/* A new factor outdates its own group's table and every other group's partial result. */
static void outdate(struct builder *builder, int mode)
{
    const struct tree *tree = &builder->solver->tree;
    for (int group = 0; group < tree->grouping.count; group++)
        builder->contractions[group == tree->group_of[mode] ? MATRIX_TABLE : MATRIX_PARTIAL][group].current = false;
}

void polyad_cp_add_update(struct builder *builder, int mode, polyad_data *solver)
{
    polyad_cp_schedule schedule = builder->solver->options.schedule;
    struct sweep sweep = {.builder = builder,
                          .name = {MATRIX_FACTOR, mode},
                          .by_blocks = schedule == POLYAD_SCHEDULE_SPLIT,
                          .solver = solver,
                          .gram_parts = solver && schedule != POLYAD_SCHEDULE_BASELINE ? builder->gram_parts : NULL};
    if (mode == builder->solver->last_mode)
        sweep.dot_parts = polyad_cp_scratch(builder, "dot parts", POLYAD_F64, builder->most_parts);
    add_contraction(&sweep);
    if (!sweep.by_blocks)
        add_whole_products(&sweep);

    if (sweep.dot_parts)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_sum, NULL, polyad_whole(builder->dots),
                         polyad_rows(sweep.dot_parts, 0, sweep.part));
    if (sweep.gram_parts)
        add_gram_sum(builder, mode, sweep.part);
    /* The baseline's Gram matrices go over all rows, so a start's values for empty slices must go. */
    const struct factor *factor = &builder->solver->factors[mode];
    if (!sweep.gram_parts && factor->rows > factor->model_rows)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL,
                         factor_rows(builder, mode, (struct range){factor->model_rows, factor->rows}));
    if (solver)
        outdate(builder, mode);
    polyad_cp_end_step(builder);
}
