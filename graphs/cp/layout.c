/*
 * The factors' rows are cut into bands that fit a cache, and a cell is one band of each. Within a block, entries are
 * ordered by cell and then by row. One counting sort puts each entry straight in its place, with no temporary copy.
 */
#include "graphs/cp/layout.h"

#include <polyad/builder.h>

enum {
    /* Every cell splits a row's entries further, and each segment costs about as much as four entries. */
    LEAST_MEAN_SEGMENT = 24,
    LEAST_BLOCK_ROWS = 48,
    /* About 25 microseconds. */
    LEAST_TILE_COST = 250000,
    /* A GPU is this much faster than a core, and needs this many rows to be busy. */
    GPU_SPEEDUP = 20,
    LEAST_GPU_TILE_ROWS = 4096,
    /* Of reading and placing one index, in bytes of a pass over memory. */
    SORT_COST = 20
};

struct sorter {
    const struct layout_request *request;
    struct layout *layout;
    int band_bits[MTTKRP_MAX_FACTORS];
    int64_t bands[MTTKRP_MAX_FACTORS];
    int64_t cells;
    struct parts parts;
    int64_t *cursors; /* for each part, row and cell: a count, then where its next entry goes */
};

struct batch {
    uint32_t keys[AXIS_BATCH]; /* the row and cell */
    uint32_t factors[MTTKRP_MAX_FACTORS][AXIS_BATCH];
};

static int64_t band_count(int64_t rows, int bits)
{
    return ((rows - 1) >> bits) + 1;
}

/* Halves the widest bands until all fit, or the segments would be too short. */
static void choose_bands(struct sorter *sorter, int64_t cache_bytes)
{
    const struct layout_request *request = sorter->request;
    for (int f = 0; f < request->factor_count; f++) {
        while (band_count(request->factors[f].rows, sorter->band_bits[f]) > 1)
            sorter->band_bits[f]++;
        sorter->bands[f] = 1;
    }
    for (sorter->cells = 1;;) {
        int widest = 0;
        for (int f = 1; f < request->factor_count; f++)
            widest = sorter->band_bits[f] > sorter->band_bits[widest] ? f : widest;
        int bits = sorter->band_bits[widest];
        if (request->style.for_gpus || request->result_row_bytes > request->row_bytes || bits == 0 ||
            request->row_bytes << bits <= cache_bytes / 2)
            return;
        int64_t bands = band_count(request->factors[widest].rows, bits - 1);
        int64_t cells = sorter->cells / sorter->bands[widest] * bands;
        if (cells * request->out.rows > smaller(request->entries / LEAST_MEAN_SEGMENT, UINT32_MAX))
            return;
        sorter->band_bits[widest]--;
        sorter->bands[widest] = bands;
        sorter->cells = cells;
    }
}

static void read_rows(const struct layout_request *request, const struct row_source *source, struct range entries,
                      uint32_t *rows)
{
    if (source->axis)
        polyad_axis_read(source->axis, request->tensor, entries, rows);
    else
        for (int64_t i = 0; i < range_length(entries); i++)
            rows[i] = source->list ? source->list[entries.begin + i] : (uint32_t)(entries.begin + i);
}

static void read_batch(const struct sorter *sorter, struct range entries, bool all_factors,
                       struct batch *restrict batch)
{
    const struct layout_request *request = sorter->request;
    read_rows(request, &request->out, entries, batch->keys);
    for (int f = 0; f < request->factor_count; f++) {
        if (all_factors || sorter->bands[f] > 1)
            read_rows(request, &request->factors[f], entries, batch->factors[f]);
        const uint32_t bands = (uint32_t)sorter->bands[f];
        const int bits = sorter->band_bits[f];
        for (int64_t i = 0; bands > 1 && i < range_length(entries); i++)
            batch->keys[i] = batch->keys[i] * bands + (batch->factors[f][i] >> bits);
    }
}

static int64_t *cursors_of(const struct sorter *sorter, int64_t part)
{
    return sorter->cursors + part * sorter->request->out.rows * sorter->cells;
}

static polyad_status count_keys(void *argument, int64_t part, struct range entries)
{
    const struct sorter *sorter = argument;
    int64_t *counts = cursors_of(sorter, part);
    struct batch batch;
    for (int64_t first = entries.begin; first < entries.end; first += AXIS_BATCH) {
        int64_t count = smaller(AXIS_BATCH, entries.end - first);
        read_batch(sorter, (struct range){first, first + count}, false, &batch);
        for (int64_t i = 0; i < count; i++)
            counts[batch.keys[i]]++;
    }
    return POLYAD_OK;
}

static polyad_status place_entries(void *argument, int64_t part, struct range entries)
{
    const struct sorter *sorter = argument;
    const struct layout_request *request = sorter->request;
    /* Copies, or every byte written would make the compiler read these again. */
    const struct layout layout = *sorter->layout;
    const polyad_tensor tensor = request->tensor ? *request->tensor : (polyad_tensor){0};
    const struct value_reading reading = request->reading;
    int64_t *cursors = cursors_of(sorter, part);
    struct batch batch = {0};
    char *places[AXIS_BATCH];
    for (int64_t first = entries.begin; first < entries.end; first += AXIS_BATCH) {
        int64_t count = smaller(AXIS_BATCH, entries.end - first);
        read_batch(sorter, (struct range){first, first + count}, true, &batch);
        for (int64_t i = 0; i < count; i++) {
            places[i] = layout.entries + cursors[batch.keys[i]]++ * layout.entry_bytes;
            __builtin_prefetch(places[i], 1);
        }
        for (int64_t i = 0; i < count; i++)
            set_entry_value(places[i], layout.format, tensor.values ? tensor_value(&tensor, reading, first + i) : 1);
        for (int f = 0; f < request->factor_count; f++)
            for (int64_t i = 0; i < count; i++)
                set_entry_row(places[i], layout.format, f, batch.factors[f][i]);
    }
    return POLYAD_OK;
}

static polyad_status cut_tiles(const polyad_context *context, const struct sorter *sorter)
{
    const struct layout_request *request = sorter->request;
    int64_t *row_entries = NULL;
    POLYAD_TRY(polyad_allocate(&row_entries, request->out.rows, sizeof *row_entries, "a tensor's tiles"));
    for (int64_t part = 0; part < sorter->parts.count; part++) {
        const int64_t *count = cursors_of(sorter, part);
        for (int64_t row = 0; row < request->out.rows; row++)
            for (int64_t cell = 0; cell < sorter->cells; cell++)
                row_entries[row] += *count++;
    }
    double entry_cost = MTTKRP_ENTRY_COST + (double)(request->result_row_bytes - request->row_bytes) / 32;
    for (int f = 0; f < request->factor_count; f++)
        entry_cost += polyad_fetch_cost((double)request->factors[f].rows, (double)request->row_bytes);
    /* Each block goes through all the cells, so where there are several it should be as large as it can. */
    int64_t cached_rows = larger(LEAST_BLOCK_ROWS, polyad_context_cache_bytes(context) / 8 / request->result_row_bytes);
    struct layout_style style = request->style;
    int64_t rows = request->out.rows;
    struct tiling_rules rules = {.workers = style.workers,
                                 .numa_nodes = style.for_gpus ? 1 : polyad_context_numa_nodes(context),
                                 .row_work = request->row_cost / entry_cost,
                                 .least_tile_work = LEAST_TILE_COST * (style.for_gpus ? GPU_SPEEDUP : 1) / entry_cost,
                                 .most_block_entries = style.most_block_entries,
                                 .most_block_rows = sorter->cells > 1 || style.for_gpus
                                                        ? larger(1, style.most_block_bytes / request->result_row_bytes)
                                                        : cached_rows,
                                 .most_tile_rows = larger(LEAST_GPU_TILE_ROWS, divide_up(rows, style.least_tiles))};
    polyad_status status = polyad_tiling_cut(row_entries, request->out.rows, &rules, &sorter->layout->tiling);
    polyad_free(row_entries);
    return status;
}

static int64_t segment_length(const struct layout *layout)
{
    return layout->format.ordered ? MTTKRP_ORDERED_SEGMENT : MTTKRP_MAX_SEGMENT;
}

/* Covers the entries with segments of one row, moving on to the next block where this one is full. */
static struct block *add_segments(struct layout *layout, struct block *block, int64_t row, struct range entries)
{
    while (entries.begin < entries.end) {
        if (entries.begin == block->entries.end) {
            block++;
            block->segments = (struct range){layout->segment_count, layout->segment_count};
        }
        entries.begin = smaller(smaller(entries.begin + segment_length(layout), entries.end), block->entries.end);
        layout->segments[layout->segment_count++] =
            (struct segment){(uint32_t)(row - block->rows.begin), (uint32_t)(entries.begin - block->entries.begin)};
        block->segments.end++;
    }
    return block;
}

/* Turns the counts of a block's rows into cursors. The head's blocks share their rows, so its first stands for all. */
static void assign_places(const struct sorter *sorter, struct block *block)
{
    struct layout *layout = sorter->layout;
    struct range rows = block->rows;
    int64_t next = block->entries.begin;
    block->segments = (struct range){layout->segment_count, layout->segment_count};
    for (int64_t cell = 0; cell < sorter->cells; cell++) {
        for (int64_t row = rows.begin; row < rows.end; row++) {
            int64_t begin = next;
            for (int64_t part = 0; part < sorter->parts.count; part++) {
                int64_t *cursor = &cursors_of(sorter, part)[row * sorter->cells + cell];
                next += *cursor;
                *cursor = next - *cursor;
            }
            block = add_segments(layout, block, row, (struct range){begin, next});
        }
    }
}

static struct entry_format choose_format(const struct layout_request *request)
{
    struct entry_format format = {request->tensor ? (int)polyad_type_size(request->reading.type) : 4, 2,
                                  request->style.for_gpus};
    for (int f = 0; f < request->factor_count; f++)
        if (request->factors[f].rows > UINT16_MAX + 1)
            format.index_bytes = 4;
    return format;
}

static polyad_status sort(polyad_context *context, struct sorter *sorter)
{
    const struct layout_request *request = sorter->request;
    struct layout *layout = sorter->layout;
    const char *purpose = "a sorted copy of the tensor";
    int64_t keys = request->out.rows * sorter->cells;
    sorter->parts = polyad_parts(context, request->entries, SORT_COST * (request->factor_count + 1));
    /* Every part counts every key. */
    sorter->parts.count =
        smaller(sorter->parts.count, smaller(polyad_context_threads(context), request->entries / keys + 1));
    POLYAD_TRY(polyad_allocate(&sorter->cursors, sorter->parts.count * keys, sizeof(int64_t), purpose));
    POLYAD_TRY(polyad_for_each_part(context, "count segments", sorter->parts, count_keys, sorter));
    POLYAD_TRY(cut_tiles(context, sorter));

    const struct tiling *tiling = &layout->tiling;
    int64_t most_segments = keys + request->entries / segment_length(layout) + tiling->head_blocks;
    POLYAD_TRY(polyad_allocate(&layout->segments, most_segments, sizeof *layout->segments, purpose));
    for (int64_t block = 0; block < tiling->block_count; block = larger(block + 1, tiling->head_blocks))
        assign_places(sorter, &tiling->blocks[block]);
    POLYAD_TRY(polyad_allocate_rows(context, &layout->entries, request->entries, (size_t)layout->entry_bytes, purpose));
    return polyad_for_each_part(context, "place entries", sorter->parts, place_entries, sorter);
}

polyad_status polyad_layout_make(polyad_context *context, const struct layout_request *request, struct layout *layout)
{
    layout->format = choose_format(request);
    layout->entry_bytes = entry_bytes(layout->format, request->factor_count);
    layout->entry_count = request->entries;
    struct sorter sorter = {.request = request, .layout = layout};
    choose_bands(&sorter, polyad_context_cache_bytes(context));
    polyad_status status = sort(context, &sorter);
    polyad_free(sorter.cursors);
    return status;
}

void polyad_layout_free(struct layout *layout)
{
    polyad_free(layout->entries);
    polyad_free(layout->segments);
    polyad_free(layout->tiling.blocks);
    *layout = (struct layout){0};
}
