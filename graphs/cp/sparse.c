/* The MTTKRP of a sparse tensor, or with missing values its rows' systems: the tree's contractions, tile by tile. */
#include "graphs/cp/builder.h"

#include "codelets/rows.h"

/* A contraction whose nodes are being added. */
struct walk {
    struct builder *builder;
    struct matrix_name name;
    const struct tiling *tiling;
    /* The blocks from this row on go through the update's products at once, while they are in cache. */
    int64_t first_followed;
    struct update *update;
    int64_t buffer_row; /* where this tile's blocks then go */
};

static const struct contraction *contraction_of(const struct problem *problem, struct matrix_name name)
{
    return &problem->tree.contractions[name.kind][name.index];
}

static struct contraction_data *data_of(struct builder *builder, struct matrix_name name)
{
    return &builder->contractions[name.kind][name.index];
}

static bool goes_by_blocks(const struct problem *problem)
{
    return problem->options.schedule == POLYAD_SCHEDULE_SPLIT || has_missing(problem);
}

static void add_contraction_data(struct builder *builder, struct matrix_name name)
{
    const struct problem *problem = builder->problem;
    const struct layout *layout = &contraction_of(problem, name)->layout;
    struct contraction_data *data = data_of(builder, name);
    int64_t words = layout->entry_bytes / 4;
    data->segments = wrap_matrix(builder->graph, "segments", layout->segments, POLYAD_I32, layout->segment_count, 2);
    data->entries = wrap_matrix(builder->graph, "entries", layout->entries, POLYAD_I32, layout->entry_count, words);
    if (name.kind != MATRIX_FACTOR)
        data->result = polyad_cp_scratch(builder, name.kind == MATRIX_TABLE ? "Khatri-Rao table" : "partial MTTKRP",
                                         problem->type, polyad_tree_axis(&problem->tree, name)->rows);
}

static void add_data(struct builder *builder)
{
    for (enum matrix_kind kind = 0; kind < MATRIX_KINDS; kind++)
        for (int index = 0; index < builder->problem->order; index++)
            if (builder->problem->tree.contractions[kind][index].input_count)
                add_contraction_data(builder, (struct matrix_name){kind, index});
}

/* Blocks with a row that another rank has too must wait for its part. They come first. Returns the row after them. */
static int64_t waiting_rows(const struct tiling *tiling, int64_t shared_rows)
{
    int64_t rows = 0;
    for (int64_t i = 0; i < tiling->block_count && tiling->blocks[i].rows.begin < shared_rows; i++)
        rows = tiling->blocks[i].rows.end;
    return rows;
}

static bool begins_tile(const struct block *block, int64_t waiting)
{
    return block->begins_tile || block->rows.begin == waiting;
}

static struct block_needs block_needs(const struct problem *problem, int mode)
{
    const struct tiling *tiling = &contraction_of(problem, (struct matrix_name){MATRIX_FACTOR, mode})->layout.tiling;
    if (!goes_by_blocks(problem))
        return (struct block_needs){0};
    int64_t waiting = waiting_rows(tiling, problem->shares[mode].shared_rows);
    struct block_needs needs = {tiling->head_blocks > 0, larger(waiting, tiling->head_rows)};
    for (int64_t i = tiling->head_blocks; i < tiling->block_count; i++) {
        const struct block *block = &tiling->blocks[i];
        needs.parts += begins_tile(block, waiting);
        needs.mttkrp_rows +=
            block->rows.begin >= waiting && begins_tile(block, waiting) ? range_length(block->rows) : 0;
    }
    return needs;
}

static void add_block(const struct walk *walk, const struct block *block, polyad_tile out)
{
    struct builder *builder = walk->builder;
    const struct problem *problem = builder->problem;
    const struct contraction *contraction = contraction_of(problem, walk->name);
    polyad_tile operands[MTTKRP_FACTORS + MTTKRP_MAX_FACTORS] = {
        [MTTKRP_OUT] = out,
        [MTTKRP_SEGMENTS] = rows_of(data_of(builder, walk->name)->segments, block->segments),
        [MTTKRP_ENTRIES] = rows_of(data_of(builder, walk->name)->entries, block->entries)};
    for (int i = 0; i < contraction->input_count; i++) {
        struct matrix_name input = contraction->inputs[i];
        polyad_data *data =
            input.kind == MATRIX_FACTOR ? builder->factors[input.index] : data_of(builder, input)->result;
        operands[MTTKRP_FACTORS + i] = polyad_rows(data, 0, polyad_tree_axis(&problem->tree, input)->rows);
    }
    int count = MTTKRP_FACTORS + contraction->input_count;
    if (has_missing(problem))
        polyad_graph_add(builder->graph, &polyad_codelet_row_systems, operands, count,
                         &(struct row_systems_arguments){.format = contraction->layout.format, .rank = problem->rank});
    else
        polyad_graph_add(builder->graph, &polyad_codelet_mttkrp, operands, count, &contraction->layout.format);
}

static bool is_followed(const struct walk *walk, struct range rows)
{
    return rows.begin >= walk->first_followed;
}

static polyad_tile destination(const struct walk *walk, struct range rows)
{
    polyad_data *data =
        walk->name.kind == MATRIX_FACTOR ? walk->builder->mttkrp : data_of(walk->builder, walk->name)->result;
    return polyad_rows(data, is_followed(walk, rows) ? walk->buffer_row : rows.begin, range_length(rows));
}

static void begin_tile(const struct walk *walk, const struct block *first)
{
    polyad_cp_begin_task(walk->builder);
    if (is_followed(walk, first->rows))
        polyad_cp_begin_part(walk->update);
}

static void follow_block(const struct walk *walk, struct range rows)
{
    if (is_followed(walk, rows))
        polyad_cp_add_products(walk->update, rows, walk->buffer_row, walk->buffer_row);
}

/* A tile's first block is its longest. */
static void end_tile(struct walk *walk, const struct block *first)
{
    polyad_cp_end_task(walk->builder);
    walk->buffer_row += is_followed(walk, first->rows) ? range_length(first->rows) : 0;
}

static void add_head(struct walk *walk)
{
    const struct tiling *tiling = walk->tiling;
    struct range rows = {0, tiling->head_rows};
    polyad_data *parts = polyad_cp_mttkrp_scratch(walk->builder, "MTTKRP parts", tiling->head_blocks * rows.end);
    for (int64_t block = 0; block < tiling->head_blocks; block++)
        add_block(walk, &tiling->blocks[block], polyad_rows(parts, block * rows.end, rows.end));
    begin_tile(walk, tiling->blocks);
    POLYAD_GRAPH_ADD(walk->builder->graph, &polyad_codelet_sum, NULL, destination(walk, rows), polyad_whole(parts));
    follow_block(walk, rows);
    end_tile(walk, tiling->blocks);
}

/* Returns the first block after the tile. */
static const struct block *add_tile(struct walk *walk, const struct block *first, const struct block *end)
{
    const struct block *block = first;
    begin_tile(walk, first);
    do {
        add_block(walk, block, destination(walk, block->rows));
        follow_block(walk, block->rows);
    } while (++block < end && !begins_tile(block, walk->first_followed));
    end_tile(walk, first);
    return block;
}

static void add_inputs(struct builder *builder, struct matrix_name name);

static void add_contraction(struct builder *builder, struct matrix_name name, struct update *update)
{
    const struct tiling *tiling = &contraction_of(builder->problem, name)->layout.tiling;
    struct walk walk = {builder, name, tiling, INT64_MAX, update, 0};
    if (update) {
        update->waiting_rows = waiting_rows(tiling, builder->problem->shares[update->mode].shared_rows);
        walk.first_followed = walk.buffer_row = update->waiting_rows;
    }
    add_inputs(builder, name);
    if (tiling->head_blocks)
        add_head(&walk);
    const struct block *end = tiling->blocks + tiling->block_count;
    for (const struct block *block = tiling->blocks + tiling->head_blocks; block < end;)
        block = add_tile(&walk, block, end);
}

/* Brings up to date whatever a contraction reads. */
static void add_inputs(struct builder *builder, struct matrix_name name)
{
    const struct contraction *contraction = contraction_of(builder->problem, name);
    for (int i = 0; i < contraction->input_count; i++) {
        struct matrix_name input = contraction->inputs[i];
        if (input.kind == MATRIX_FACTOR || data_of(builder, input)->current)
            continue;
        add_contraction(builder, input, NULL);
        polyad_cp_end_step(builder);
        data_of(builder, input)->current = true;
    }
}

static void add_lead_in(struct builder *builder)
{
    const struct problem *problem = builder->problem;
    bool shares_pass = problem->tree.group_of[problem->first_mode] == problem->tree.group_of[problem->last_mode];
    struct matrix_name last = {MATRIX_FACTOR, problem->last_mode};
    add_inputs(builder, shares_pass ? last : polyad_tree_pass(&problem->tree, problem->last_mode));
}

static void add_mttkrp(struct update *update)
{
    add_contraction(update->builder, (struct matrix_name){MATRIX_FACTOR, update->mode},
                    goes_by_blocks(update->builder->problem) ? update : NULL);
}

/* A new factor outdates its own group's table and every other group's partial result. */
static void note_change(struct builder *builder, int mode)
{
    const struct tree *tree = &builder->problem->tree;
    for (int group = 0; group < tree->grouping.count; group++)
        builder->contractions[group == tree->group_of[mode] ? MATRIX_TABLE : MATRIX_PARTIAL][group].current = false;
}

const struct source polyad_cp_sparse_source = {add_data, add_lead_in, block_needs, add_mttkrp, note_change};
