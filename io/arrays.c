#include "io/arrays.h"

#include "io/dealer.h"

#include <endian.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

static int64_t fortran_position(const polyad_npy_array *type, int64_t position)
{
    int64_t place = 0;
    for (int d = type->dimensions - 1; d >= 0; d--) {
        place = place * type->shape[d] + position % type->shape[d];
        position /= type->shape[d];
    }
    return place;
}

/* The usual types need no conversion. Returns false for any other. */
static inline bool copy_element(const polyad_array *array, int64_t position, char kind, void *element, int bytes)
{
    const polyad_npy_array *type = &array->type;
    if (type->kind != kind || type->element_bytes != bytes || type->big_endian != (BYTE_ORDER == BIG_ENDIAN) ||
        type->is_complex || type->fortran_order)
        return false;
    memcpy(element, (const char *)array->bytes + position * bytes, (size_t)bytes);
    return true;
}

void polyad_array_get(const polyad_array *array, int64_t position, double *parts)
{
    if (copy_element(array, position, 'f', parts, sizeof *parts))
        return;
    const polyad_npy_array *type = &array->type;
    int count = polyad_array_parts(array);
    int64_t place = type->fortran_order ? fortran_position(type, position) : position;
    polyad_npy_convert(type, (const char *)array->bytes + place * count * type->element_bytes, count, POLYAD_F64,
                       parts);
}

int64_t polyad_array_integer(const polyad_array *array, int64_t position)
{
    const int64_t most = INT64_C(1) << 53;
    int32_t narrow;
    int64_t wide;
    if (copy_element(array, position, 'i', &narrow, sizeof narrow))
        return narrow;
    if (copy_element(array, position, 'i', &wide, sizeof wide))
        return MAX(-most, MIN(wide, most));
    double parts[2];
    polyad_array_get(array, position, parts);
    return (int64_t)fmax((double)-most, fmin(parts[0], (double)most));
}

void polyad_array_release(const polyad_array *array)
{
    if (array && array->image)
        polyad_image_release(array->image);
}

polyad_status polyad_accept_values(const polyad_read_request *request, const polyad_npy_array *values)
{
    if (!strchr("fiub", values->kind))
        return polyad_fail(POLYAD_ERROR_INPUT, "it has dtype %c (strings), expected real numbers", values->kind);
    if (values->is_complex && !request->is_complex)
        return polyad_fail(POLYAD_ERROR_INPUT, "it is complex (dtype c%d), expected real numbers",
                           2 * values->element_bytes);
    if (request->is_complex)
        *request->is_complex = values->is_complex;
    return POLYAD_OK;
}

typedef struct conversion {
    const polyad_npy_array *array;
    const polyad_npy_source *source;
    polyad_tensor_file *file;
    void *bytes; /* a piece as the source has it; NULL if that can be used as it is */
} conversion;

static polyad_status convert_piece(void *argument, int64_t first, int64_t count, void *values)
{
    (void)first;
    const conversion *c = argument;
    POLYAD_TRY(c->source->read(c->source->stream, c->bytes ? c->bytes : values, count * c->array->element_bytes));
    if (c->bytes)
        polyad_npy_convert(c->array, c->bytes, count, c->file->tensor.value_type, values);
    c->file->rounded |= polyad_npy_was_rounded(c->array, values, count);
    return POLYAD_OK;
}

polyad_status polyad_source_to_cells(const polyad_read_request *request, const polyad_npy_array *array,
                                     const polyad_npy_source *source, polyad_tensor_file *file)
{
    POLYAD_TRY(polyad_accept_values(request, array));
    polyad_npy_array type = *array;
    if (request->purpose == POLYAD_FOR_ROWS && type.dimensions == 1)
        type.shape[type.dimensions++] = 1;
    POLYAD_TRY(polyad_npy_describe(&type, &file->tensor));
    conversion c = {.array = array, .source = source, .file = file};
    if (!polyad_npy_is_native(array))
        POLYAD_TRY(polyad_allocate(&c.bytes, MIN(type.elements, POLYAD_PIECE_CELLS), (size_t)type.element_bytes,
                                   "its elements"));
    polyad_status status = polyad_fill_cells(request->input->sink, type.elements, convert_piece, &c, file);
    polyad_free(c.bytes);
    return status;
}

polyad_status polyad_begin_entries(polyad_entry_writer *writer, int64_t total)
{
    writer->total = total;
    return polyad_make_entries(writer->file, writer->request->input->dealer ? MIN(total, POLYAD_PIECE_ENTRIES) : total,
                               polyad_array_parts(writer->values), &writer->arrays);
}

polyad_status polyad_store_index(const polyad_entry_writer *writer, int mode, int64_t index)
{
    const polyad_tensor *tensor = &writer->file->tensor;
    if (index < 0 || index >= tensor->shape[mode])
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "index %" PRId64 " of entry %" PRId64 " is outside mode %d, whose size is %" PRId64
                           " (indices count from 0)",
                           index, writer->earlier + writer->count + 1, mode + 1, tensor->shape[mode]);
    writer->arrays.indices[mode][writer->count] = (int32_t)index + tensor->index_base;
    return POLYAD_OK;
}

static polyad_status end_piece(polyad_entry_writer *writer)
{
    polyad_tensor *piece = &writer->file->tensor;
    polyad_dealer *dealer = writer->request->input->dealer;
    writer->file->rounded |= polyad_npy_was_rounded(&writer->values->type, piece->values, piece->entries);
    POLYAD_TRY(polyad_check_entry_values(writer->request, piece, writer->earlier));
    if (!dealer)
        return POLYAD_OK;
    POLYAD_TRY(polyad_deal_entries(dealer, piece));
    writer->earlier += writer->count;
    writer->count = 0;
    piece->entries = MIN(piece->entries, writer->total - writer->earlier);
    polyad_array_release(writer->values);
    polyad_array_release(writer->indices[0]);
    polyad_array_release(writer->indices[1]);
    return POLYAD_OK;
}

polyad_status polyad_store_value(polyad_entry_writer *writer, int64_t position)
{
    polyad_array_get(writer->values, position,
                     writer->arrays.values + writer->count++ * polyad_array_parts(writer->values));
    return writer->count < writer->file->tensor.entries ? POLYAD_OK : end_piece(writer);
}

static polyad_status check_starts(const polyad_compressed *matrix, int64_t lines, int64_t blocks)
{
    if (polyad_array_count(matrix->starts) != lines + 1)
        return polyad_fail(POLYAD_ERROR_INPUT, "indptr has %" PRId64 " elements, expected %" PRId64,
                           polyad_array_count(matrix->starts), lines + 1);
    for (int64_t line = 0; line < lines; line++)
        if (polyad_array_integer(matrix->starts, line + 1) < polyad_array_integer(matrix->starts, line))
            return polyad_fail(POLYAD_ERROR_INPUT, "indptr falls after its element %" PRId64, line + 1);
    int64_t first = polyad_array_integer(matrix->starts, 0), last = polyad_array_integer(matrix->starts, lines);
    if (first != 0 || last != blocks)
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "indptr runs from %" PRId64 " to %" PRId64 ", expected 0 to the %" PRId64 " entries", first,
                           last, blocks);
    return POLYAD_OK;
}

/* `corner` counts in blocks. */
static polyad_status store_block(const polyad_compressed *matrix, int64_t block, const int64_t corner[2],
                                 polyad_entry_writer *writer)
{
    int64_t size = matrix->block[0] * matrix->block[1];
    for (int64_t i = 0, entry = block * size; i < size; i++, entry++) {
        const int64_t within[2] = {i / matrix->block[1], i % matrix->block[1]};
        for (int n = 0; n < 2; n++) {
            bool inside = corner[n] >= 0 && corner[n] < writer->file->tensor.shape[n];
            POLYAD_TRY(polyad_store_index(writer, n, inside ? corner[n] * matrix->block[n] + within[n] : corner[n]));
        }
        POLYAD_TRY(polyad_store_value(writer, entry));
    }
    return POLYAD_OK;
}

polyad_status polyad_compressed_to_entries(const polyad_compressed *matrix, polyad_entry_writer *writer)
{
    const polyad_tensor *tensor = &writer->file->tensor;
    int major = matrix->major_mode;
    int64_t lines = tensor->shape[major] / matrix->block[major], blocks = polyad_array_count(matrix->indices);
    int64_t entries = polyad_array_count(writer->values), size = matrix->block[0] * matrix->block[1];
    if (entries % size || entries / size != blocks)
        return polyad_fail(POLYAD_ERROR_INPUT, "it has %" PRId64 " indices, but %" PRId64 " values", blocks, entries);
    POLYAD_TRY(check_starts(matrix, lines, blocks));
    POLYAD_TRY(polyad_begin_entries(writer, entries));
    int64_t corner[2], block = 0;
    for (corner[major] = 0; corner[major] < lines; corner[major]++)
        for (int64_t end = polyad_array_integer(matrix->starts, corner[major] + 1); block < end; block++) {
            corner[!major] = polyad_array_integer(matrix->indices, block);
            POLYAD_TRY(store_block(matrix, block, corner, writer));
        }
    return POLYAD_OK;
}
