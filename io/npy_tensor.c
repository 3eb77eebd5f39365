#include "io/npy_tensor.h"

#include "io/cells.h"
#include "io/dealer.h"

#include <endian.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
    CHUNK_ELEMENTS = 1 << 15,
    CONVERSION_BYTES = 32 /* converting an element takes as long as passing over so many */
};

typedef struct cursor {
    polyad_input *input;
    int64_t offset;
    bool input_failed; /* the message then names the input already */
} cursor;

typedef struct conversion {
    polyad_context *context;
    cursor *at;
    const polyad_npy_array *array;
    polyad_type type;
    int64_t count; /* in the batch, which starts at the cursor */
    char *values;
    bool rounded;
} conversion;

static bool recognises(const polyad_input *input)
{
    return polyad_input_starts_with(input, POLYAD_NPY_MAGIC);
}

static polyad_status extend(cursor *at, int64_t count)
{
    polyad_status status = polyad_input_extend(at->input, at->offset + count);
    at->input_failed = status != POLYAD_OK;
    return status;
}

static polyad_status read_header_bytes(void *stream, void *bytes, int64_t count)
{
    cursor *at = stream;
    POLYAD_TRY(extend(at, count));
    if (at->input->end < at->offset + count)
        return polyad_fail(POLYAD_ERROR_INPUT, "its .npy header is cut off");
    memcpy(bytes, polyad_input_at(at->input, at->offset), (size_t)count);
    at->offset += count;
    return POLYAD_OK;
}

polyad_status polyad_npy_describe(const polyad_npy_array *array, polyad_tensor *tensor)
{
    if (array->dimensions < 2)
        return polyad_fail(POLYAD_ERROR_INPUT, "it is %d-dimensional, expected a matrix or a tensor",
                           array->dimensions);
    POLYAD_TRY(polyad_set_shape(tensor, array->dimensions, array->shape));
    tensor->entries = polyad_cell_count(tensor);
    tensor->storage = array->fortran_order ? POLYAD_DENSE_FORTRAN : POLYAD_DENSE_C;
    bool fits_f32 = array->element_bytes <= (array->kind == 'f' ? 4 : 2);
    tensor->value_type = fits_f32 ? POLYAD_F32 : POLYAD_F64;
    return POLYAD_OK;
}

bool polyad_npy_is_native(const polyad_npy_array *array)
{
    return array->kind == 'f' && array->element_bytes >= 4 && array->big_endian == (BYTE_ORDER == BIG_ENDIAN);
}

bool polyad_npy_was_rounded(const polyad_npy_array *array, const void *values, int64_t count)
{
    bool rounded = false;
    for (int64_t e = 0; array->kind != 'f' && array->element_bytes == 8 && e < count; e++)
        rounded |= fabs(((const double *)values)[e]) >= 0x1p53;
    return rounded;
}

/* Returns false if the elements must be read instead, as on a file system that cannot map. */
static bool map_elements(const cursor *at, const polyad_npy_array *array, polyad_tensor_file *file)
{
    const polyad_input *input = at->input;
    if (!polyad_npy_is_native(array) || !input->file_bytes || at->offset % array->element_bytes != 0)
        return false;
    void *mapping = mmap(NULL, (size_t)input->file_bytes, PROT_READ, MAP_PRIVATE, input->descriptor, 0);
    if (mapping == MAP_FAILED)
        return false;
    file->mapping = mapping;
    file->mapped_bytes = input->file_bytes;
    file->tensor.values = (char *)mapping + at->offset;
    return true;
}

static polyad_status convert_chunk(void *argument, int64_t index)
{
    const conversion *batch = argument;
    int64_t first = index * CHUNK_ELEMENTS;
    polyad_npy_convert(batch->array,
                       polyad_input_at(batch->at->input, batch->at->offset + first * batch->array->element_bytes),
                       MIN(batch->count - first, CHUNK_ELEMENTS), batch->type,
                       batch->values + (size_t)first * polyad_type_size(batch->type));
    return POLYAD_OK;
}

static polyad_status read_batch(void *argument, int64_t first, int64_t count, void *values)
{
    conversion *batch = argument;
    cursor *at = batch->at;
    const polyad_npy_array *array = batch->array;
    int64_t bytes = count * array->element_bytes;
    polyad_input_drop(at->input, at->offset);
    POLYAD_TRY(extend(at, bytes + 1)); /* one more finds the end, and has gzip compare its checksum */
    if (at->input->end < at->offset + bytes)
        return polyad_npy_wrong_length(array, first * array->element_bytes + at->input->end - at->offset);
    batch->count = count;
    batch->values = values;
    POLYAD_TRY(polyad_input_for_each(batch->context, "convert elements", howmany(count, CHUNK_ELEMENTS),
                                     CONVERSION_BYTES * (double)count, convert_chunk, batch));
    batch->rounded |= polyad_npy_was_rounded(array, values, count);
    at->offset += bytes;
    return POLYAD_OK;
}

/* A stream's length shows only at its end, but the array takes memory only as it fills. */
static polyad_status read_elements(polyad_context *context, cursor *at, const polyad_npy_array *array,
                                   polyad_tensor_file *file)
{
    conversion batch = {.context = context, .at = at, .array = array, .type = file->tensor.value_type};
    POLYAD_TRY(polyad_fill_cells(at->input->sink, array->elements, read_batch, &batch, file));
    if (at->input->end > at->offset)
        return polyad_fail(POLYAD_ERROR_INPUT, "it holds more than the %" PRId64 " elements that it declares",
                           array->elements);
    file->rounded = batch.rounded;
    return POLYAD_OK;
}

static polyad_status read_array(const polyad_read_request *request, cursor *at, const polyad_npy_array *array,
                                polyad_tensor_file *file)
{
    POLYAD_TRY(polyad_npy_describe(array, &file->tensor));
    int64_t present = at->input->file_bytes - at->offset;
    if (at->input->file_bytes && (present % array->element_bytes || present / array->element_bytes != array->elements))
        return polyad_npy_wrong_length(array, present);
    polyad_dealer *dealer = at->input->dealer;
    if (dealer && dealer->is_plain) {
        at->input_failed = true; /* its messages name the input */
        return polyad_deal_array(dealer, at->offset, array, &file->tensor);
    }
    return map_elements(at, array, file) ? POLYAD_OK : read_elements(request->context, at, array, file);
}

polyad_status polyad_npy_read_cells(const polyad_read_request *request, int64_t offset, const polyad_npy_array *array,
                                    polyad_tensor_file *file)
{
    cursor at = {.input = request->input, .offset = offset};
    polyad_status status = read_array(request, &at, array, file);
    return at.input_failed ? status : polyad_blame_input(request, status);
}

static polyad_status read_npy(const polyad_read_request *request, polyad_tensor_file *file)
{
    cursor at = {.input = request->input};
    polyad_npy_array array;
    polyad_status status =
        polyad_npy_read_header(&(polyad_npy_source){read_header_bytes, &at, at.input->file_bytes}, &array);
    POLYAD_TRY(at.input_failed ? status : polyad_blame_input(request, status));
    return polyad_npy_read_cells(request, at.offset, &array, file);
}

polyad_status polyad_npy_put_header(polyad_output *output, const polyad_tensor *dense)
{
    polyad_npy_array array = {.kind = 'f',
                              .element_bytes = (int)polyad_type_size(dense->value_type),
                              .fortran_order = dense->storage == POLYAD_DENSE_FORTRAN,
                              .dimensions = dense->order};
    memcpy(array.shape, dense->shape, sizeof array.shape);
    POLYAD_TRY(polyad_output_require_room(output, (double)polyad_cell_count(dense) * array.element_bytes));
    char header[POLYAD_NPY_HEADER_BYTES];
    polyad_put(output, header, polyad_npy_format_header_for(&array, header));
    return POLYAD_OK;
}

static polyad_status put_array(polyad_output *output, const void *content)
{
    const polyad_tensor *dense = content;
    POLYAD_TRY(polyad_npy_put_header(output, dense));
    polyad_put(output, dense->values, (size_t)polyad_cell_count(dense) * polyad_type_size(dense->value_type));
    return POLYAD_OK;
}

static polyad_status write_npy(const polyad_write_request *request)
{
    return polyad_output_write(request->path, put_array, request->tensor);
}

const polyad_format polyad_npy_format = {
    .name = "npy", .endings = ".npy", .recognises = recognises, .read = read_npy, .write_dense = write_npy};
