/* The tall part of CP-ALS: contractions tile by tile, and what is fused to them. */
#include "graphs/cp/builder.h"

#include "codelets/sums.h"
#include "codelets/tall.h"

enum {
    LEAST_GRAM_TILE_ROWS = 2048
};

/* A contraction whose nodes are being added. */
struct sweep {
    struct builder *builder;
    struct matrix_name name;
    const struct tiling *tiling;
    polyad_data *solver;    /* or NULL */
    polyad_data *dot_parts; /* or NULL */
    int64_t tile;           /* the one being added */
};

int64_t polyad_cp_tile_count(const struct tiling *tiling)
{
    int64_t count = tiling->head_blocks > 0;
    for (int64_t block = tiling->head_blocks; block < tiling->block_count; block++)
        count += tiling->blocks[block].begins_tile;
    return count;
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
    int64_t rows = builder->solver->factors[mode].rows;
    struct parts parts = {.items = rows, .count = smaller(builder->most_tiles, rows / LEAST_GRAM_TILE_ROWS + 1)};
    for (int64_t part = 0; part < parts.count; part++) {
        polyad_graph_fuse(builder->graph);
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, gram_parts(builder, part, 1));
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_gram, NULL, gram_parts(builder, part, 1),
                         factor_rows(builder, mode, polyad_part(parts, part)));
        polyad_graph_end(builder->graph);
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

/* Opens a tile's fused block. Returns where its blocks put a mode's MTTKRP, one after another, or NULL. */
static polyad_data *begin_tile(const struct sweep *sweep, int64_t most_rows)
{
    const struct builder *builder = sweep->builder;
    polyad_graph_fuse(builder->graph);
    if (sweep->solver)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, gram_parts(builder, sweep->tile, 1));
    if (sweep->dot_parts)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, polyad_rows(sweep->dot_parts, sweep->tile, 1));
    return sweep->name.kind == MATRIX_FACTOR
               ? polyad_cp_scratch(builder, "MTTKRP block", builder->solver->type, most_rows)
               : NULL;
}

static void end_tile(struct sweep *sweep)
{
    polyad_graph_end(sweep->builder->graph);
    sweep->tile++;
}

static polyad_tile destination(const struct sweep *sweep, polyad_data *buffer, struct range rows)
{
    return buffer ? polyad_rows(buffer, 0, range_length(rows))
                  : polyad_rows(data_of(sweep->builder, sweep->name)->result, rows.begin, range_length(rows));
}

static void add_consequences(const struct sweep *sweep, polyad_tile mttkrp, struct range rows)
{
    const struct builder *builder = sweep->builder;
    polyad_tile factor = factor_rows(builder, sweep->name.index, rows);
    if (sweep->solver) {
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_gemm, NULL, factor, mttkrp, polyad_whole(sweep->solver));
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_gram, NULL, gram_parts(builder, sweep->tile, 1), factor);
    }
    if (sweep->dot_parts)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_column_dots, NULL,
                         polyad_rows(sweep->dot_parts, sweep->tile, 1), factor, mttkrp);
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
    polyad_tile total = destination(sweep, begin_tile(sweep, rows.end), rows);
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_sum, NULL, total, polyad_whole(parts));
    add_consequences(sweep, total, rows);
    end_tile(sweep);
}

/* Returns the first block after the tile. Its own first block is its longest. */
static int64_t add_tile(struct sweep *sweep, int64_t block)
{
    const struct tiling *tiling = sweep->tiling;
    polyad_data *buffer = begin_tile(sweep, range_length(tiling->blocks[block].rows));
    do {
        polyad_tile out = destination(sweep, buffer, tiling->blocks[block].rows);
        add_mttkrp(sweep, &tiling->blocks[block], out);
        add_consequences(sweep, out, tiling->blocks[block].rows);
    } while (++block < tiling->block_count && !tiling->blocks[block].begins_tile);
    end_tile(sweep);
    return block;
}

static struct sweep begin_sweep(struct builder *builder, struct matrix_name name)
{
    return (struct sweep){.builder = builder,
                          .name = name,
                          .tiling = &builder->solver->tree.contractions[name.kind][name.index].layout.tiling};
}

static void add_tiles(struct sweep *sweep)
{
    polyad_cp_add_inputs(sweep->builder, sweep->name);
    if (sweep->tiling->head_blocks)
        add_head(sweep);
    for (int64_t block = sweep->tiling->head_blocks; block < sweep->tiling->block_count;)
        block = add_tile(sweep, block);
}

void polyad_cp_add_inputs(struct builder *builder, struct matrix_name name)
{
    const struct contraction *contraction = &builder->solver->tree.contractions[name.kind][name.index];
    for (int i = 0; i < contraction->input_count; i++) {
        struct matrix_name input = contraction->inputs[i];
        if (input.kind == MATRIX_FACTOR || data_of(builder, input)->current)
            continue;
        struct sweep sweep = begin_sweep(builder, input);
        add_tiles(&sweep);
        data_of(builder, input)->current = true;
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
    struct sweep sweep = begin_sweep(builder, (struct matrix_name){MATRIX_FACTOR, mode});
    sweep.solver = solver;
    if (mode == builder->solver->last_mode)
        sweep.dot_parts = polyad_cp_scratch(builder, "dot parts", POLYAD_F64, polyad_cp_tile_count(sweep.tiling));
    add_tiles(&sweep);
    if (sweep.dot_parts)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_sum, NULL, polyad_whole(builder->dots),
                         polyad_whole(sweep.dot_parts));
    if (solver) {
        add_gram_sum(builder, mode, sweep.tile);
        outdate(builder, mode);
    }
}
