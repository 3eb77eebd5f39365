/* The MTTKRP of a dense tensor: a pass over it where the chain says so, then its other modes summed one by one. */
#include "graphs/cp/builder.h"

#include "codelets/dense.h"

#include <math.h>

enum {
    MOST_TILES_PER_WORKER = 8,
    /* Multiply-adds that are worth a task, and those that are worth another one on the same worker. */
    LEAST_TILE_PRODUCTS = 1 << 19,
    FULL_TILE_PRODUCTS = 1 << 23,
    /* Those that take as long as fetching a value. */
    FETCHING_PRODUCTS = 8,
    /* Tiles are cut at multiples of so many bytes of the tensor, which suits the kernels' blocks. */
    GRAIN_BYTES = 192,
    /* A tile that is streamed takes at most this share of a GPU's memory. */
    STREAMED_TILES_IN_MEMORY = 8
};

/* An input as a three-way array, whose middle index is summed over. */
struct contraction_job {
    const polyad_codelet *codelet;
    polyad_data *out, *in, *factor;
    int64_t outer, inner, width;
};

/* How many pieces each of those is cut into. */
struct cuts {
    int64_t outer, inner, width;
};

static const polyad_tensor *tensor_of(const struct builder *builder)
{
    return &builder->problem->census.tensor;
}

static void add_data(struct builder *builder)
{
    const struct problem *problem = builder->problem;
    const polyad_tensor *tensor = tensor_of(builder);
    struct chain_data *data = &builder->chain;
    if (!data->tensor)
        data->tensor =
            wrap_matrix(builder->graph, "tensor", (void *)tensor->values, tensor->value_type, tensor->entries, 1);
    int64_t shortest = INT64_MAX;
    for (int mode = 0; mode < problem->order; mode++)
        shortest = smaller(shortest, problem->shape[mode]);
    int64_t rows = problem->chain.most_partial_rows;
    for (int depth = 0; depth < problem->order - 2; depth++, rows /= shortest)
        data->partials[depth] = polyad_cp_scratch(builder, "partial MTTKRP", problem->type, rows);
    data->tables[0] = polyad_cp_scratch(builder, "Khatri-Rao table", problem->type, problem->chain.most_table_rows);
    data->tables[1] =
        polyad_cp_scratch(builder, "Khatri-Rao table", problem->type, problem->chain.most_table_rows / shortest);
}

static int64_t grain_of(const struct problem *problem)
{
    return GRAIN_BYTES / (int64_t)polyad_type_size(problem->type);
}

/* As few as keep the workers level. */
static int64_t count_tiles(const struct problem *problem, const struct contraction_job *job)
{
    int64_t workers = problem->placement.workers;
    int64_t per_item = job->codelet == &polyad_codelet_multi_ttv ? FETCHING_PRODUCTS * problem->columns
                                                                 : larger(FETCHING_PRODUCTS, problem->columns);
    int64_t products = job->outer * job->inner * job->width * per_item;
    int64_t each = workers > 1 ? smaller(MOST_TILES_PER_WORKER, divide_up(products, workers * FULL_TILE_PRODUCTS)) : 1;
    return smaller(workers * each, products / LEAST_TILE_PRODUCTS + 1);
}

/* Each cut of the rows reads the factor again, and each cut of the summed index leaves a part to be added. */
static int64_t count_inner_cuts(const struct contraction_job *job, int64_t tiles)
{
    const int64_t part_passes = 8;
    int64_t rows = job->outer * job->width;
    int64_t best = 1;
    for (int64_t cuts = 2; cuts <= tiles; cuts++)
        if (tiles % cuts == 0 && tiles / cuts * job->inner + part_passes * cuts * rows <
                                     tiles / best * job->inner + part_passes * best * rows)
            best = cuts;
    return best;
}

/* The summed index is also cut where the others are too short for the workers. */
static struct cuts choose_cuts(const struct problem *problem, const struct contraction_job *job)
{
    int workers = problem->placement.workers;
    int64_t rows = job->outer * job->width;
    int64_t tiles = count_tiles(problem, job);
    int64_t inner_cuts = count_inner_cuts(job, tiles);
    int64_t row_tiles = smaller(tiles / inner_cuts, divide_up(rows, grain_of(problem)));
    inner_cuts = larger(inner_cuts, smaller(tiles, workers) / row_tiles);
    struct cuts cuts = {smaller(job->outer, row_tiles), smaller(job->inner, inner_cuts), 1};
    cuts.width = smaller(divide_up(row_tiles, cuts.outer), divide_up(job->width, grain_of(problem)));

    double bytes = (double)(rows * job->inner) * (double)polyad_type_size(problem->census.tensor.value_type);
    double memory = (double)problem->placement.info.memory_bytes;
    if (problem->placement.gpus && job->codelet == &polyad_codelet_partial_mttkrp && bytes > memory / 2) {
        int64_t pieces = (int64_t)ceil(bytes * STREAMED_TILES_IN_MEMORY / memory);
        cuts.outer = smaller(job->outer, larger(cuts.outer, pieces));
        cuts.inner = smaller(job->inner, divide_up(pieces, cuts.outer));
    }
    cuts.inner = larger(cuts.inner, 1);
    return cuts;
}

static struct range piece_of(int64_t count, int64_t pieces, int64_t piece, int64_t grain)
{
    grain = count >= pieces * grain ? grain : 1;
    struct range grains = polyad_part((struct parts){.items = divide_up(count, grain), .count = pieces}, piece);
    return (struct range){grains.begin * grain, smaller(count, grains.end * grain)};
}

/* The width is cut only when the outer index has come down to one value, so a tile's rows are consecutive. */
static void add_tile(const struct builder *builder, const struct contraction_job *job, polyad_tile out,
                     struct range outer, struct range inner, struct range width)
{
    struct contraction_shape shape = {range_length(width), job->inner * job->width, job->width,
                                      builder->problem->census.reading.scale, builder->problem->rank};
    struct range items = {outer.begin * shape.outer_stride + inner.begin * job->width + width.begin,
                          (outer.end - 1) * shape.outer_stride + (inner.end - 1) * job->width + width.end};
    POLYAD_GRAPH_ADD(builder->graph, job->codelet, &shape,
                     polyad_rows(out.data, out.first_row + outer.begin * job->width + width.begin,
                                 range_length(outer) * shape.width),
                     rows_of(job->in, items), rows_of(job->factor, inner));
}

static void add_contraction(const struct builder *builder, const struct contraction_job *job)
{
    struct cuts cuts = choose_cuts(builder->problem, job);
    int64_t rows = job->outer * job->width;
    int64_t grain = grain_of(builder->problem);
    polyad_data *parts = cuts.inner > 1
                             ? polyad_cp_scratch(builder, "MTTKRP parts", builder->problem->type, cuts.inner * rows)
                             : job->out;
    for (int64_t k = 0; k < cuts.inner; k++)
        for (int64_t a = 0; a < cuts.outer; a++)
            for (int64_t b = 0; b < cuts.width; b++)
                add_tile(builder, job, polyad_rows(parts, k * rows, rows),
                         piece_of(job->outer, cuts.outer, a, job->width == 1 ? grain : 1),
                         piece_of(job->inner, cuts.inner, k, 1), piece_of(job->width, cuts.width, b, grain));
    if (cuts.inner > 1)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_sum, NULL, polyad_rows(job->out, 0, rows),
                         polyad_whole(parts));
}

static void add_khatri_rao(const struct builder *builder, polyad_data *out, polyad_tile table, int mode)
{
    const struct problem *problem = builder->problem;
    int64_t size = problem->shape[mode];
    int64_t tiles = table.rows * size * problem->columns * FETCHING_PRODUCTS / LEAST_TILE_PRODUCTS + 1;
    struct parts parts = {.items = table.rows,
                          .count = smaller(smaller(tiles, problem->placement.workers), table.rows)};
    for (int64_t part = 0; part < parts.count; part++) {
        struct range rows = polyad_part(parts, part);
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_khatri_rao, NULL,
                         polyad_rows(out, rows.begin * size, range_length(rows) * size), rows_of(table.data, rows),
                         polyad_whole(builder->factors[mode]));
    }
}

/* The Khatri-Rao product of some factors in memory order. The two tables take turns, so that the last is the first. */
static polyad_data *add_table(const struct builder *builder, uint32_t modes)
{
    const polyad_tensor *tensor = tensor_of(builder);
    polyad_data *table = NULL;
    int64_t rows = 1;
    for (int place = 0, left = __builtin_popcount(modes); place < tensor->order; place++) {
        int mode = mode_at(tensor, place);
        if (!(modes >> mode & 1))
            continue;
        polyad_data *next = table ? builder->chain.tables[(left - 1) % 2] : builder->factors[mode];
        if (table)
            add_khatri_rao(builder, next, polyad_rows(table, 0, rows), mode);
        table = next;
        rows *= tensor->shape[mode];
        left--;
    }
    return table;
}

/* Sums the deepest partial result, or with none the tensor, over modes that are neighbours in it. */
static void add_step(struct builder *builder, uint32_t summed)
{
    const polyad_tensor *tensor = tensor_of(builder);
    struct chain_data *data = &builder->chain;
    uint32_t kept = (data->depth ? data->modes[data->depth - 1] : (1U << tensor->order) - 1) & ~summed;
    uint32_t lower = kept & ((1U << __builtin_ctz(summed)) - 1);
    uint32_t slower = tensor->storage == POLYAD_DENSE_C ? lower : kept & ~lower;
    polyad_data *result = data->result ? data->result : builder->mttkrp;
    struct contraction_job job = {.codelet = data->depth ? &polyad_codelet_multi_ttv : &polyad_codelet_partial_mttkrp,
                                  .out = __builtin_popcount(kept) == 1 ? result : data->partials[data->depth],
                                  .in = data->depth ? data->partials[data->depth - 1] : data->tensor,
                                  .factor = add_table(builder, summed),
                                  .outer = polyad_cells_of(tensor, slower),
                                  .inner = polyad_cells_of(tensor, summed),
                                  .width = polyad_cells_of(tensor, kept & ~slower)};
    add_contraction(builder, &job);
    data->modes[data->depth++] = kept;
}

/* The mode whose update is furthest off, so that the result serves as many as it can before then. */
static int mode_to_sum(const struct problem *problem, uint32_t modes, int updated)
{
    uint32_t held = modes & problem->options.held_modes;
    if (held)
        return __builtin_ctz(held);
    int mode = updated;
    do
        mode = (mode + problem->order - 1) % problem->order;
    while (!(modes >> mode & 1));
    return mode;
}

static void add_mttkrp(struct update *update)
{
    struct builder *builder = update->builder;
    struct chain_data *data = &builder->chain;
    uint32_t summed = builder->problem->chain.summed[data->updates++];
    while (data->depth > 0 && (summed || !(data->modes[data->depth - 1] >> update->mode & 1)))
        data->depth--;
    if (summed)
        add_step(builder, summed);
    while (data->modes[data->depth - 1] != 1U << update->mode)
        add_step(builder, 1U << mode_to_sum(builder->problem, data->modes[data->depth - 1], update->mode));
}

const struct source polyad_cp_dense_source = {.add_data = add_data, .add_mttkrp = add_mttkrp};
