#include "io/arrays.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static int64_t fortran_position(const polyad_npy_array *type, int64_t position)
{
    int64_t place = 0;
    for (int d = type->dimensions - 1; d >= 0; d--) {
        place = place * type->shape[d] + position % type->shape[d];
        position /= type->shape[d];
    }
    return place;
}

void polyad_array_get(const polyad_array *array, int64_t position, double *parts)
{
    const polyad_npy_array *type = &array->type;
    int count = polyad_array_parts(array);
    int64_t place = type->fortran_order ? fortran_position(type, position) : position;
    polyad_npy_convert(type, (const char *)array->bytes + place * count * type->element_bytes, count, POLYAD_F64,
                       parts);
}

int64_t polyad_array_integer(const polyad_array *array, int64_t position)
{
    double parts[2];
    polyad_array_get(array, position, parts);
    return (int64_t)fmax(-0x1p53, fmin(parts[0], 0x1p53));
}

polyad_status polyad_accept_values(const polyad_read_request *request, const polyad_array *values)
{
    if (!strchr("fiub", values->type.kind))
        return polyad_fail(POLYAD_ERROR_INPUT, "it has dtype %c (strings), expected real numbers", values->type.kind);
    if (values->type.is_complex && !request->is_complex)
        return polyad_fail(POLYAD_ERROR_INPUT, "it is complex (dtype c%d), expected real numbers",
                           2 * values->type.element_bytes);
    if (request->is_complex)
        *request->is_complex = values->type.is_complex;
    return POLYAD_OK;
}

polyad_status polyad_array_to_cells(const polyad_read_request *request, polyad_array *array, bool may_take,
                                    polyad_tensor_file *file)
{
    POLYAD_TRY(polyad_accept_values(request, array));
    polyad_npy_array type = array->type;
    if (request->purpose == POLYAD_FOR_ROWS && type.dimensions == 1)
        type.shape[type.dimensions++] = 1;
    POLYAD_TRY(polyad_npy_describe(&type, &file->tensor));
    if (may_take && polyad_npy_is_native(&type)) {
        file->memory = array->bytes;
        array->bytes = NULL;
    } else {
        POLYAD_TRY(
            polyad_allocate(&file->memory, type.elements, polyad_type_size(file->tensor.value_type), "its elements"));
        polyad_npy_convert(&type, array->bytes, type.elements, file->tensor.value_type, file->memory);
    }
    file->tensor.values = file->memory;
    polyad_npy_note_rounding(&type, file);
    return POLYAD_OK;
}

polyad_status polyad_store_index(const polyad_tensor *tensor, const polyad_entry_arrays *arrays, int mode,
                                 int64_t entry, int64_t index)
{
    if (index < 0 || index >= tensor->shape[mode])
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "index %" PRId64 " of entry %" PRId64 " is outside mode %d, whose size is %" PRId64
                           " (indices count from 0)",
                           index, entry + 1, mode + 1, tensor->shape[mode]);
    arrays->indices[mode][entry] = (int32_t)index + tensor->index_base;
    return POLYAD_OK;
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
                                 const polyad_tensor *tensor, const polyad_entry_arrays *arrays)
{
    int64_t size = matrix->block[0] * matrix->block[1];
    for (int64_t i = 0, entry = block * size; i < size; i++, entry++) {
        const int64_t within[2] = {i / matrix->block[1], i % matrix->block[1]};
        for (int n = 0; n < 2; n++) {
            bool inside = corner[n] >= 0 && corner[n] < tensor->shape[n];
            POLYAD_TRY(polyad_store_index(tensor, arrays, n, entry,
                                          inside ? corner[n] * matrix->block[n] + within[n] : corner[n]));
        }
        polyad_array_get(matrix->values, entry, arrays->values + entry * polyad_array_parts(matrix->values));
    }
    return POLYAD_OK;
}

polyad_status polyad_compressed_to_entries(const polyad_compressed *matrix, polyad_tensor_file *file)
{
    const polyad_tensor *tensor = &file->tensor;
    int major = matrix->major_mode;
    int64_t lines = tensor->shape[major] / matrix->block[major], blocks = polyad_array_count(matrix->indices);
    int64_t entries = polyad_array_count(matrix->values), size = matrix->block[0] * matrix->block[1];
    if (entries % size || entries / size != blocks)
        return polyad_fail(POLYAD_ERROR_INPUT, "it has %" PRId64 " indices, but %" PRId64 " values", blocks, entries);
    POLYAD_TRY(check_starts(matrix, lines, blocks));
    polyad_entry_arrays arrays;
    POLYAD_TRY(polyad_make_entries(file, entries, polyad_array_parts(matrix->values), &arrays));
    int64_t corner[2], block = 0;
    for (corner[major] = 0; corner[major] < lines; corner[major]++)
        for (int64_t end = polyad_array_integer(matrix->starts, corner[major] + 1); block < end; block++) {
            corner[!major] = polyad_array_integer(matrix->indices, block);
            POLYAD_TRY(store_block(matrix, block, corner, tensor, &arrays));
        }
    return POLYAD_OK;
}
