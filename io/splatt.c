/* SPLATT's binary tensors, and BLCO's, which lack the first 20 bytes: a header, each mode's indices, and the values. */
#include "io/bin.h"
#include "io/cells.h"
#include "io/output.h"

#include <inttypes.h>

enum {
    COORDINATES_MAGIC = 0,
    CSF_MAGIC = 1,
    NARROW = 4,
    WIDE = 8
};

static polyad_status measure_columns(polyad_header_cursor at, int index_bytes, int value_bytes, polyad_packing *packing)
{
    int64_t order;
    POLYAD_TRY(polyad_header_word(&at, index_bytes, &order));
    POLYAD_TRY(polyad_header_shape(&at, index_bytes, order, &packing->outline));
    POLYAD_TRY(polyad_header_entries(&at, index_bytes, &packing->outline));
    int64_t entries = packing->outline.entries, offset = at.offset;
    for (int n = 0; n < order; n++, offset += entries * index_bytes)
        packing->indices[n] = (polyad_packed_column){offset, index_bytes, index_bytes};
    packing->values = (polyad_packed_column){offset, value_bytes, value_bytes};
    packing->length = (double)(offset + entries * value_bytes);
    return POLYAD_OK;
}

static polyad_status read_width(polyad_header_cursor *at, const char *what, int *bytes)
{
    int64_t width;
    POLYAD_TRY(polyad_header_word(at, WIDE, &width));
    *bytes = width == NARROW ? NARROW : WIDE;
    if (width != *bytes)
        return polyad_fail(POLYAD_ERROR_INPUT, "its %s have %" PRId64 " bytes, expected 4 or 8", what, width);
    return POLYAD_OK;
}

static polyad_status measure_splatt(const polyad_read_request *request, const polyad_image *image,
                                    polyad_packing *packing)
{
    (void)request;
    polyad_header_cursor at = {image->bytes, 0, image->count};
    int64_t magic;
    POLYAD_TRY(polyad_header_word(&at, NARROW, &magic));
    if (magic != COORDINATES_MAGIC)
        return polyad_fail(POLYAD_ERROR_INPUT, "its magic number is %" PRId64 "%s, expected 0", magic,
                           magic == CSF_MAGIC ? ", which is reserved for CSF" : "");
    int index_bytes = 0, value_bytes = 0;
    POLYAD_TRY(read_width(&at, "indices", &index_bytes));
    POLYAD_TRY(read_width(&at, "values", &value_bytes));
    POLYAD_TRY(measure_columns(at, index_bytes, value_bytes, packing));
    return polyad_check_packed_length(image, packing);
}

/* The width of the values depends on how BLCO was built. */
static polyad_status measure_blco(const polyad_read_request *request, const polyad_image *image,
                                  polyad_packing *packing)
{
    (void)request;
    polyad_header_cursor at = {image->bytes, 0, image->count};
    POLYAD_TRY(measure_columns(at, WIDE, NARROW, packing));
    if (packing->length != (double)image->count)
        POLYAD_TRY(measure_columns(at, WIDE, WIDE, packing));
    return polyad_check_packed_length(image, packing);
}

static polyad_status unpack(const polyad_read_request *request, polyad_image *image, const polyad_packing *packing,
                            polyad_tensor_file *file)
{
    return polyad_unpack_entries(request, image, packing, file);
}

static void put_columns(polyad_output *output, int index_bytes, const polyad_tensor *tensor)
{
    polyad_put_word(output, index_bytes, tensor->order);
    for (int n = 0; n < tensor->order; n++)
        polyad_put_word(output, index_bytes, tensor->shape[n]);
    polyad_put_word(output, index_bytes, tensor->entries);
    for (int n = 0; n < tensor->order; n++)
        for (int64_t e = 0; e < tensor->entries; e++)
            polyad_put_word(output, index_bytes, polyad_index_at(tensor, n, e));
    for (int64_t e = 0; e < tensor->entries; e++)
        polyad_put_double(output, polyad_value_at(tensor, e));
}

static polyad_status put_splatt(polyad_output *output, const void *content)
{
    const polyad_tensor *tensor = content;
    int index_bytes = tensor->entries <= UINT32_MAX ? NARROW : WIDE;
    polyad_put_word(output, NARROW, COORDINATES_MAGIC);
    polyad_put_word(output, WIDE, index_bytes);
    polyad_put_word(output, WIDE, sizeof(double));
    put_columns(output, index_bytes, tensor);
    return POLYAD_OK;
}

static polyad_status put_blco(polyad_output *output, const void *content)
{
    put_columns(output, WIDE, content);
    return POLYAD_OK;
}

static polyad_status write_splatt(const polyad_write_request *request)
{
    return polyad_output_write(request->path, put_splatt, request->tensor);
}

static polyad_status write_blco(const polyad_write_request *request)
{
    return polyad_output_write(request->path, put_blco, request->tensor);
}

const polyad_bin_layout polyad_splatt_layout = {&polyad_splatt_format, "SPLATT's", measure_splatt, unpack};
const polyad_bin_layout polyad_blco_layout = {&polyad_blco_format, "BLCO's", measure_blco, unpack};

const polyad_format polyad_splatt_format = {
    .name = "splatt", .endings = ".bin", .read = polyad_bin_read, .write_sparse = write_splatt};
const polyad_format polyad_blco_format = {.name = "blco", .read = polyad_bin_read, .write_sparse = write_blco};
