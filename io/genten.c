/* GenTen's binary tensors: `sptn` has entry after entry, and `dntn` every value, first index fastest. */
#include "io/cells.h"
#include "io/npy_tensor.h"
#include "io/packed.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

enum {
    MAGIC_BYTES = 4,
    NARROW = 4,
    WIDE = 8
};

static const char sparse_magic[] = "sptn", dense_magic[] = "dntn";

static bool recognises(const polyad_input *input)
{
    return (polyad_input_starts_with(input, sparse_magic) || polyad_input_starts_with(input, dense_magic)) &&
           memchr(input->window + MAGIC_BYTES, '\0', NARROW);
}

/* A width is stored in bits. */
static polyad_status read_width(polyad_header_cursor *at, int word_bytes, int least_bits, int *bytes)
{
    int64_t bits;
    POLYAD_TRY(polyad_header_word(at, word_bytes, &bits));
    if (bits != least_bits && bits != 32 && bits != 64)
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "at byte %" PRId64 ", found a width of %" PRId64 " bits, expected %s32 or 64",
                           at->offset - word_bytes, bits, least_bits == 16 ? "16, " : "");
    *bytes = (int)bits / 8;
    return POLYAD_OK;
}

/* The window holds any header. */
static polyad_status read_header(polyad_header_cursor *at, bool is_sparse, polyad_packing *packing)
{
    int64_t order, stride = 0;
    POLYAD_TRY(polyad_header_word(at, NARROW, &order));
    POLYAD_TRY(read_width(at, NARROW, 32, &packing->values.bytes));
    POLYAD_TRY(polyad_header_shape(at, WIDE, order, &packing->outline));
    for (int n = 0; is_sparse && n < order; n++) {
        POLYAD_TRY(read_width(at, WIDE, 16, &packing->indices[n].bytes));
        stride += packing->indices[n].bytes;
    }
    POLYAD_TRY(polyad_header_entries(at, WIDE, &packing->outline));
    stride += packing->values.bytes;
    int64_t offset = at->offset;
    for (int n = 0; n <= order; n++) {
        polyad_packed_column *column = n < order ? &packing->indices[n] : &packing->values;
        *column = (polyad_packed_column){offset, stride, column->bytes};
        offset += column->bytes;
    }
    packing->length = (double)(at->offset + packing->outline.entries * stride);
    return POLYAD_OK;
}

static polyad_status read_dense(const polyad_read_request *request, const polyad_packing *packing,
                                polyad_tensor_file *file)
{
    const polyad_tensor *outline = &packing->outline;
    if (outline->entries != polyad_cell_count(outline))
        return polyad_input_fail(request->input, "it declares %" PRId64 " values, but the shape %s", outline->entries,
                                 polyad_format_shape(outline->order, outline->shape).text);
    polyad_npy_array array = {.kind = 'f',
                              .element_bytes = packing->values.bytes,
                              .big_endian = BYTE_ORDER == BIG_ENDIAN,
                              .fortran_order = true,
                              .dimensions = outline->order,
                              .elements = outline->entries};
    memcpy(array.shape, outline->shape, sizeof array.shape);
    return polyad_npy_read_cells(request, packing->values.offset, &array, file);
}

static polyad_status unpack(const polyad_read_request *request, const polyad_image *image,
                            const polyad_packing *packing, polyad_tensor_file *file)
{
    POLYAD_TRY(polyad_check_packed_length(image, packing));
    return polyad_unpack_entries(request, image, packing, file);
}

static polyad_status read_genten(const polyad_read_request *request, polyad_tensor_file *file)
{
    polyad_input *input = request->input;
    if (!recognises(input))
        return polyad_input_fail(input, "it does not start with sptn or dntn, as GenTen's binary files do");
    bool is_sparse = polyad_input_starts_with(input, sparse_magic);
    polyad_header_cursor at = {(const unsigned char *)input->window, MAGIC_BYTES, input->end};
    polyad_packing packing = {0};
    POLYAD_TRY(polyad_blame_input(request, read_header(&at, is_sparse, &packing)));
    if (!is_sparse)
        return read_dense(request, &packing, file);
    polyad_image image;
    polyad_status status = polyad_image_open_up_to(input, packing.length, &image);
    if (status == POLYAD_OK)
        status = polyad_blame_input(request, unpack(request, &image, &packing, file));
    polyad_image_close(&image);
    return status;
}

static polyad_status put_tensor(polyad_output *output, const void *content)
{
    const polyad_tensor *tensor = content;
    polyad_put(output, polyad_is_dense(tensor) ? dense_magic : sparse_magic, MAGIC_BYTES);
    polyad_put_word(output, NARROW, tensor->order);
    polyad_put_word(output, NARROW, 8 * sizeof(double));
    for (int n = 0; n < tensor->order; n++)
        polyad_put_word(output, WIDE, tensor->shape[n]);
    if (polyad_is_dense(tensor)) {
        polyad_put_word(output, WIDE, polyad_cell_count(tensor));
        return polyad_put_column_doubles(output, tensor);
    }
    for (int n = 0; n < tensor->order; n++)
        polyad_put_word(output, WIDE, 8 * NARROW);
    polyad_put_word(output, WIDE, tensor->entries);
    for (int64_t e = 0; e < tensor->entries; e++) {
        for (int n = 0; n < tensor->order; n++)
            polyad_put_word(output, NARROW, polyad_index_at(tensor, n, e));
        polyad_put_double(output, polyad_value_at(tensor, e));
    }
    return POLYAD_OK;
}

static polyad_status write_genten(const polyad_write_request *request)
{
    return polyad_output_write(request->path, put_tensor, request->tensor);
}

const polyad_format polyad_genten_format = {.name = "genten",
                                            .recognises = recognises,
                                            .read = read_genten,
                                            .write_sparse = write_genten,
                                            .write_dense = write_genten};
