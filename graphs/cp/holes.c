#include "graphs/cp/holes.h"

#include "graphs/tensor.h"

#include <polyad/memory.h>

/* Beyond the first share a list of the observed entries is as fast; beyond the second, the subtraction cancels. */
#define MOST_MISSING 0.4
#define MOST_MISSING_IN_SLICE 0.75

static const char purpose[] = "a tensor's holes";

struct listing {
    const polyad_tensor *tensor;
    struct holes *holes;
    const int64_t *firsts;
};

static polyad_status fill_part(void *argument, int64_t part, struct range cells)
{
    const struct listing *listing = argument;
    const polyad_tensor tensor = *listing->tensor;
    int64_t *next = listing->holes->cells + cells.begin - listing->firsts[part];
    for (int64_t cell = cells.begin; cell < cells.end; cell++) {
        double value = real_at(tensor.values, tensor.value_type, cell);
        if (isnan(value))
            *next++ = cell;
        set_real(listing->holes->filled, tensor.value_type, cell, isnan(value) ? 0 : value);
    }
    return POLYAD_OK;
}

static void locate(const polyad_tensor *tensor, int64_t cell, int64_t *indices)
{
    for (int place = tensor->order - 1; place >= 0; place--) {
        int mode = mode_at(tensor, place);
        indices[mode] = cell % tensor->shape[mode];
        cell /= tensor->shape[mode];
    }
}

static polyad_status count_rows(void *argument, int64_t mode)
{
    const struct listing *listing = argument;
    struct holes *holes = listing->holes;
    POLYAD_TRY(polyad_allocate(&holes->lists[mode].row_ends, listing->tensor->shape[mode], sizeof(int64_t), purpose));
    for (int64_t hole = 0; hole < holes->count; hole++) {
        int64_t indices[POLYAD_MAX_ORDER] = {0};
        locate(listing->tensor, holes->cells[hole], indices);
        holes->lists[mode].row_ends[indices[mode]]++;
    }
    return POLYAD_OK;
}

static bool has_bare_slice(const polyad_tensor *tensor, const struct holes *holes)
{
    for (int mode = 0; mode < tensor->order; mode++) {
        double most = MOST_MISSING_IN_SLICE * (double)tensor->entries / (double)tensor->shape[mode];
        for (int64_t row = 0; row < tensor->shape[mode]; row++)
            if ((double)holes->lists[mode].row_ends[row] > most)
                return true;
    }
    return false;
}

static double listing_bytes(const struct listing *listing)
{
    return 16 * (double)listing->holes->count * listing->tensor->order * listing->tensor->order;
}

polyad_status polyad_holes_find(polyad_context *context, const polyad_tensor *tensor, struct parts parts,
                                const int64_t *firsts, struct holes *holes)
{
    int64_t count = tensor->entries - firsts[parts.count];
    if ((double)count > MOST_MISSING * (double)tensor->entries || count > INT32_MAX)
        return POLYAD_OK;
    *holes = (struct holes){.count = count, .values = tensor->values};
    POLYAD_TRY(polyad_allocate(&holes->cells, count, sizeof *holes->cells, purpose));
    POLYAD_TRY(polyad_allocate(&holes->filled, tensor->entries, polyad_type_size(tensor->value_type),
                               "a copy of the tensor without its holes"));
    struct listing listing = {tensor, holes, firsts};
    POLYAD_TRY(polyad_for_each_part(context, "fill holes", parts, fill_part, &listing));
    POLYAD_TRY(polyad_for_each(context, "count holes", tensor->order, listing_bytes(&listing), count_rows, &listing));
    if (has_bare_slice(tensor, holes))
        polyad_holes_free(holes);
    return POLYAD_OK;
}

/* Turns each row's count into its end. */
static void sort_entries(const polyad_tensor *tensor, const struct holes *holes, int mode)
{
    const struct hole_list *list = &holes->lists[mode];
    for (int64_t row = 0, first = 0; row < tensor->shape[mode]; row++) {
        int64_t count = list->row_ends[row];
        list->row_ends[row] = first;
        first += count;
    }
    for (int64_t hole = 0; hole < holes->count; hole++) {
        int64_t indices[POLYAD_MAX_ORDER] = {0};
        locate(tensor, holes->cells[hole], indices);
        char *entry = list->entries + list->row_ends[indices[mode]]++ * entry_bytes(holes->format, tensor->order - 1);
        for (int other = 0; other < tensor->order; other++)
            if (other != mode)
                set_entry_row(entry, holes->format, other - (other > mode), (uint32_t)indices[other]);
    }
}

static void cut_segments(struct hole_list *list)
{
    int64_t entry = 0;
    for (int64_t part = 0; part < list->rows.count; part++) {
        struct block *block = &list->blocks[part];
        *block = (struct block){polyad_part(list->rows, part), {list->segment_count, 0}, {entry, 0}, false};
        for (int64_t row = block->rows.begin; row < block->rows.end; row++) {
            while (entry < list->row_ends[row]) {
                entry = smaller(entry + MTTKRP_ORDERED_SEGMENT, list->row_ends[row]);
                list->segments[list->segment_count++] =
                    (struct segment){(uint32_t)(row - block->rows.begin), (uint32_t)(entry - block->entries.begin)};
            }
        }
        block->segments.end = list->segment_count;
        block->entries.end = entry;
    }
}

static polyad_status lay_out_mode(void *argument, int64_t mode)
{
    const struct listing *listing = argument;
    struct holes *holes = listing->holes;
    struct hole_list *list = &holes->lists[mode];
    int64_t most_segments = list->rows.items + holes->count / MTTKRP_ORDERED_SEGMENT;
    POLYAD_TRY(polyad_allocate(&list->entries, holes->count,
                               (size_t)entry_bytes(holes->format, listing->tensor->order - 1), purpose));
    POLYAD_TRY(polyad_allocate(&list->segments, most_segments, sizeof *list->segments, purpose));
    POLYAD_TRY(polyad_allocate(&list->blocks, list->rows.count, sizeof *list->blocks, purpose));
    sort_entries(listing->tensor, holes, (int)mode);
    cut_segments(list);
    polyad_free(list->row_ends);
    list->row_ends = NULL;
    return POLYAD_OK;
}

polyad_status polyad_holes_lay_out(polyad_context *context, const polyad_tensor *tensor, int64_t least_blocks,
                                   int64_t most_block_rows, struct holes *holes)
{
    holes->format = (struct entry_format){sizeof(float), sizeof(uint16_t), true};
    for (int mode = 0; mode < tensor->order; mode++) {
        int64_t rows = tensor->shape[mode];
        int64_t blocks = larger(least_blocks, divide_up(rows, most_block_rows));
        holes->lists[mode].rows = (struct parts){.items = rows, .count = smaller(rows, blocks)};
        if (rows > UINT16_MAX)
            holes->format.index_bytes = sizeof(uint32_t);
    }
    struct listing listing = {tensor, holes, NULL};
    POLYAD_TRY(polyad_for_each(context, "list holes", tensor->order, listing_bytes(&listing), lay_out_mode, &listing));
    polyad_free(holes->cells);
    holes->cells = NULL;
    return POLYAD_OK;
}

void polyad_holes_free(struct holes *holes)
{
    for (int mode = 0; mode < POLYAD_MAX_ORDER; mode++) {
        polyad_free(holes->lists[mode].row_ends);
        polyad_free(holes->lists[mode].entries);
        polyad_free(holes->lists[mode].segments);
        polyad_free(holes->lists[mode].blocks);
    }
    polyad_free(holes->cells);
    polyad_free(holes->filled);
    *holes = (struct holes){0};
}
