/* The rows' systems of a dense tensor with few holes, as holes.h describes them. */
#include "graphs/cp/builder.h"

#include "codelets/rows.h"

enum {
    SYSTEMS,
    PRODUCT,
    MTTKRP
};

/* Turns the systems of some rows' holes into those of their observed values. */
static polyad_status complement(const polyad_call *call)
{
    const polyad_view systems = call->operands[SYSTEMS];
    const polyad_view product = call->operands[PRODUCT];
    const polyad_view mttkrp = call->operands[MTTKRP];
    for (int64_t row = 0; row < systems.rows; row++) {
        int64_t at = row * systems.stride;
        for (int64_t i = 0; i < product.rows; i++)
            for (int64_t j = 0; j <= i; j++, at++)
                set_real(systems.address, systems.type, at,
                         real_at(product.address, POLYAD_F64, i * product.stride + j) -
                             real_at(systems.address, systems.type, at));
        for (int64_t j = 0; j < product.rows; j++, at++)
            set_real(systems.address, systems.type, at, real_at(mttkrp.address, mttkrp.type, row * mttkrp.stride + j));
    }
    return POLYAD_OK;
}

static const polyad_codelet complement_codelet = {
    .name = "observed systems",
    .parameters = {{"systems", POLYAD_UPDATE}, {"Gram product", POLYAD_READ}, {"mttkrp", POLYAD_READ}},
    .cpu = {.run = complement}};

static void add_data(struct builder *builder)
{
    const struct problem *problem = builder->problem;
    const struct holes *holes = &problem->census.holes;
    int64_t words = entry_bytes(holes->format, problem->order - 1) / 4;
    int64_t longest = 0;
    for (int mode = 0; mode < problem->order; mode++) {
        const struct hole_list *list = &holes->lists[mode];
        struct contraction_data *data = &builder->contractions[MATRIX_FACTOR][mode];
        data->segments = wrap_matrix(builder->graph, "segments", list->segments, POLYAD_I32, list->segment_count, 2);
        data->entries = wrap_matrix(builder->graph, "holes", list->entries, POLYAD_I32, holes->count, words);
        longest = larger(longest, problem->shape[mode]);
    }
    builder->chain.result = polyad_cp_scratch(builder, "MTTKRP", problem->type, longest);
    polyad_cp_dense_source.add_data(builder);
}

/* A tile is a task: some blocks, which take turns in its rows of the builder's MTTKRP. */
static struct parts tiles_of(const struct problem *problem, int mode)
{
    int64_t blocks = problem->census.holes.lists[mode].rows.count;
    return (struct parts){.items = blocks, .count = smaller(blocks, hole_tiles(problem))};
}

static int64_t most_block_rows(const struct problem *problem, int mode)
{
    struct parts rows = problem->census.holes.lists[mode].rows;
    return divide_up(rows.items, rows.count);
}

static struct block_needs block_needs(const struct problem *problem, int mode)
{
    int64_t tiles = tiles_of(problem, mode).count;
    return (struct block_needs){tiles, tiles * most_block_rows(problem, mode)};
}

static void add_block(const struct update *update, const struct block *block, int64_t buffer_row)
{
    const struct builder *builder = update->builder;
    const struct problem *problem = builder->problem;
    const struct contraction_data *data = &builder->contractions[MATRIX_FACTOR][update->mode];
    polyad_tile systems = polyad_rows(builder->mttkrp, buffer_row, range_length(block->rows));
    polyad_tile operands[MTTKRP_FACTORS + POLYAD_MAX_ORDER] = {systems, rows_of(data->segments, block->segments),
                                                               rows_of(data->entries, block->entries)};
    int count = MTTKRP_FACTORS;
    for (int other = 0; other < problem->order; other++)
        if (other != update->mode)
            operands[count++] = polyad_whole(builder->factors[other]);
    polyad_graph_add(builder->graph, &polyad_codelet_row_systems, operands, count,
                     &(struct row_systems_arguments){.format = problem->census.holes.format, .rank = problem->rank});
    POLYAD_GRAPH_ADD(builder->graph, &complement_codelet, NULL, systems, polyad_whole(builder->gram_product),
                     rows_of(builder->chain.result, block->rows));
    polyad_cp_add_products(update, block->rows, buffer_row, buffer_row);
}

static void add_systems(struct update *update)
{
    const struct problem *problem = update->builder->problem;
    struct parts tiles = tiles_of(problem, update->mode);
    polyad_cp_dense_source.add_mttkrp(update);
    update->waiting_rows = 0;
    for (int64_t tile = 0; tile < tiles.count; tile++) {
        struct range blocks = polyad_part(tiles, tile);
        polyad_cp_begin_task(update->builder);
        polyad_cp_begin_part(update);
        for (int64_t block = blocks.begin; block < blocks.end; block++)
            add_block(update, &problem->census.holes.lists[update->mode].blocks[block],
                      tile * most_block_rows(problem, update->mode));
        polyad_cp_end_task(update->builder);
    }
}

const struct source polyad_cp_holed_source = {
    .add_data = add_data, .block_needs = block_needs, .add_mttkrp = add_systems};
