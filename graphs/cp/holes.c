#include "graphs/cp/holes.h"

#include "graphs/cp/slices.h"

#include <polyad/memory.h>

/* Beyond the first share a list of the observed entries is as fast; beyond the others, the subtraction cancels. */
#define MOST_MISSING 0.4
#define MOST_MISSING_IN_SLICE 0.75
#define MOST_WEIGHT_MISSING_IN_SLICE 0.99

static const char purpose[] = "a tensor's holes";

struct listing {
    const polyad_tensor *tensor;
    struct holes *holes;
    const int64_t *firsts;
    double *shares;                       /* of the squared norm that each slice has, mode after mode */
    double *lost;                         /* likewise: the share of a slice's weight that lies in its holes */
    int64_t starts[POLYAD_MAX_ORDER + 1]; /* of the modes in both */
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

/* A cell weighs in its row's system about as much as the product of the shares of its other slices. */
static double weight_of(const struct listing *listing, const int64_t *indices, int64_t mode)
{
    double weight = 1;
    for (int other = 0; other < listing->tensor->order; other++)
        weight *= other == mode ? 1 : listing->shares[listing->starts[other] + indices[other]];
    return weight;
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
        listing->lost[listing->starts[mode] + indices[mode]] += weight_of(listing, indices, mode);
    }
    return POLYAD_OK;
}

static bool has_bare_slice(const struct listing *listing)
{
    const polyad_tensor *tensor = listing->tensor;
    for (int mode = 0; mode < tensor->order; mode++) {
        double most = MOST_MISSING_IN_SLICE * (double)tensor->entries / (double)tensor->shape[mode];
        for (int64_t row = 0; row < tensor->shape[mode]; row++)
            if ((double)listing->holes->lists[mode].row_ends[row] > most ||
                listing->lost[listing->starts[mode] + row] > MOST_WEIGHT_MISSING_IN_SLICE)
                return true;
    }
    return false;
}

static double listing_bytes(const struct listing *listing)
{
    return 16 * (double)listing->holes->count * listing->tensor->order * listing->tensor->order;
}

static polyad_status examine_slices(polyad_context *context, struct listing *listing, double scale)
{
    polyad_tensor filled = *listing->tensor;
    filled.values = listing->holes->filled;
    for (int mode = 0; mode < filled.order; mode++)
        listing->starts[mode + 1] = listing->starts[mode] + filled.shape[mode];
    POLYAD_TRY(polyad_weigh_slices(context, &filled, filled.shape, scale, &listing->shares));
    double total = DBL_MIN;
    for (int64_t row = 0; row < filled.shape[0]; row++)
        total += listing->shares[row];
    for (int64_t slice = 0; slice < listing->starts[filled.order]; slice++)
        listing->shares[slice] /= total;
    POLYAD_TRY(polyad_allocate(&listing->lost, listing->starts[filled.order], sizeof *listing->lost, purpose));
    return polyad_for_each(context, "count holes", filled.order, listing_bytes(listing), count_rows, listing);
}

polyad_status polyad_holes_find(polyad_context *context, const polyad_tensor *tensor, struct parts parts,
                                const int64_t *firsts, double scale, struct holes *holes)
{
    int64_t count = tensor->entries - firsts[parts.count];
    if ((double)count > MOST_MISSING * (double)tensor->entries || count > INT32_MAX)
        return POLYAD_OK;
    *holes = (struct holes){.count = count, .values = tensor->values};
    POLYAD_TRY(polyad_allocate(&holes->cells, count, sizeof *holes->cells, purpose));
    POLYAD_TRY(polyad_allocate(&holes->filled, tensor->entries, polyad_type_size(tensor->value_type),
                               "a copy of the tensor without its holes"));
    struct listing listing = {.tensor = tensor, .holes = holes, .firsts = firsts};
    POLYAD_TRY(polyad_for_each_part(context, "fill holes", parts, fill_part, &listing));
    polyad_status status = examine_slices(context, &listing, scale);
    if (status == POLYAD_OK && has_bare_slice(&listing))
        polyad_holes_free(holes);
    polyad_free(listing.shares);
    polyad_free(listing.lost);
    return status;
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
    struct listing listing = {.tensor = tensor, .holes = holes};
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
