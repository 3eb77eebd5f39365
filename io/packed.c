#include "io/packed.h"

#include "io/cells.h"
#include "io/dealer.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

static inline int64_t load_word(const unsigned char *bytes, int count)
{
    union {
        uint16_t two;
        uint32_t four;
        uint64_t eight;
    } word;
    if (count == sizeof word.two)
        return *(uint16_t *)memcpy(&word.two, bytes, sizeof word.two);
    if (count == sizeof word.four)
        return *(uint32_t *)memcpy(&word.four, bytes, sizeof word.four);
    memcpy(&word.eight, bytes, sizeof word.eight);
    return (int64_t)MIN(word.eight, INT64_MAX);
}

static inline double load_value(const unsigned char *bytes, int count)
{
    float narrow;
    double wide;
    if (count == sizeof narrow)
        return *(float *)memcpy(&narrow, bytes, sizeof narrow);
    return *(double *)memcpy(&wide, bytes, sizeof wide);
}

polyad_status polyad_header_word(polyad_header_cursor *at, int bytes, int64_t *value)
{
    *value = 0;
    if (at->offset + bytes > at->end)
        return polyad_fail(POLYAD_ERROR_INPUT, "its header is cut off at byte %" PRId64, at->end);
    *value = load_word(at->bytes + at->offset, bytes);
    at->offset += bytes;
    return POLYAD_OK;
}

polyad_status polyad_header_shape(polyad_header_cursor *at, int bytes, int64_t order, polyad_tensor *outline)
{
    POLYAD_TRY(polyad_check_order(order));
    int64_t shape[POLYAD_MAX_ORDER];
    for (int n = 0; n < order; n++)
        POLYAD_TRY(polyad_header_word(at, bytes, &shape[n]));
    return polyad_set_shape(outline, (int)order, shape);
}

polyad_status polyad_header_entries(polyad_header_cursor *at, int bytes, polyad_tensor *outline)
{
    POLYAD_TRY(polyad_header_word(at, bytes, &outline->entries));
    if (outline->entries > POLYAD_MAX_ENTRIES)
        return polyad_fail(POLYAD_ERROR_INPUT, "it declares %" PRId64 " entries, but the limit is %" PRId64,
                           outline->entries, POLYAD_MAX_ENTRIES);
    return POLYAD_OK;
}

polyad_status polyad_check_packed_length(const polyad_image *image, const polyad_packing *packing)
{
    if (packing->length == (double)image->count)
        return POLYAD_OK;
    return polyad_fail(POLYAD_ERROR_INPUT, "%s with %" PRId64 " entries takes %.0f bytes, but it has %s%" PRId64,
                       polyad_format_shape(packing->outline.order, packing->outline.shape).text,
                       packing->outline.entries, packing->length, image->is_cut ? "at least " : "", image->count);
}

static polyad_status unpack_indices(const polyad_image *image, polyad_packed_column column, const polyad_tensor *tensor,
                                    int mode, int32_t *indices)
{
    for (int64_t e = 0, offset = column.offset; e < tensor->entries; e++, offset += column.stride) {
        int64_t index = load_word(image->bytes + offset, column.bytes);
        if (index >= tensor->shape[mode])
            return polyad_fail(POLYAD_ERROR_INPUT,
                               "at byte %" PRId64 ", index %" PRId64 " is outside mode %d, whose size is %" PRId64
                               " (indices count from 0)",
                               offset, index, mode + 1, tensor->shape[mode]);
        indices[e] = (int32_t)index + tensor->index_base;
    }
    return POLYAD_OK;
}

static polyad_packed_column from_entry(polyad_packed_column column, int64_t first)
{
    column.offset += first * column.stride;
    return column;
}

polyad_status polyad_unpack_range(const polyad_read_request *request, const polyad_image *image,
                                  const polyad_packing *packing, int64_t first, int64_t end, polyad_tensor_file *file)
{
    polyad_tensor *tensor = &file->tensor;
    polyad_entry_arrays arrays;
    POLYAD_TRY(polyad_set_shape(tensor, packing->outline.order, packing->outline.shape));
    POLYAD_TRY(polyad_make_entries(file, end - first, 1, &arrays));
    for (int n = 0; n < tensor->order; n++)
        POLYAD_TRY(unpack_indices(image, from_entry(packing->indices[n], first), tensor, n, arrays.indices[n]));
    polyad_packed_column values = from_entry(packing->values, first);
    for (int64_t e = 0; e < tensor->entries; e++)
        arrays.values[e] = load_value(image->bytes + values.offset + e * values.stride, values.bytes);
    return polyad_check_entry_values(request, tensor, first);
}

polyad_status polyad_unpack_entries(const polyad_read_request *request, const polyad_image *image,
                                    const polyad_packing *packing, polyad_tensor_file *file)
{
    polyad_dealer *dealer = request->input->dealer;
    int64_t entries = packing->outline.entries;
    if (!dealer)
        return polyad_unpack_range(request, image, packing, 0, entries, file);
    POLYAD_TRY(polyad_set_shape(&file->tensor, packing->outline.order, packing->outline.shape));
    if (dealer->is_plain)
        return polyad_deal_packed(request, packing, &file->tensor);
    for (int64_t first = 0; first < entries; first += POLYAD_PIECE_ENTRIES) {
        POLYAD_TRY(
            polyad_unpack_range(request, image, packing, first, MIN(first + POLYAD_PIECE_ENTRIES, entries), file));
        POLYAD_TRY(polyad_deal_entries(dealer, &file->tensor));
        polyad_image_release(image);
    }
    return POLYAD_OK;
}
