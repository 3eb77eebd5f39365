/* Dense tensors in NumPy's .npy files. A plain file that holds the machine's own f64 or f32 is mapped. */
#include "io/formats.h"
#include "io/npy.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
    CHUNK_ELEMENTS = 1 << 15,
    BATCH_ELEMENTS = 1 << 19,
    CONVERSION_BYTES = 32 /* converting an element takes as long as passing over so many */
};

typedef struct cursor {
    polyad_input *input;
    int64_t offset;
    bool input_failed; /* the message then names the input already */
} cursor;

typedef struct conversion {
    const polyad_npy_array *array;
    const char *bytes;
    int64_t count;
    polyad_type type;
    char *values;
} conversion;

static bool recognises(const polyad_input *input)
{
    return memcmp(input->window, POLYAD_NPY_MAGIC, strlen(POLYAD_NPY_MAGIC)) == 0;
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

static polyad_status describe(const polyad_npy_array *array, polyad_tensor *tensor)
{
    if (array->dimensions < 2)
        return polyad_fail(POLYAD_ERROR_INPUT, "it is %d-dimensional, expected a matrix or a tensor",
                           array->dimensions);
    polyad_tensor_init(tensor);
    tensor->order = array->dimensions;
    for (int n = 0; n < tensor->order; n++) {
        tensor->shape[n] = array->shape[n];
        if (array->shape[n] < 1 || array->shape[n] > POLYAD_MAX_MODE_SIZE)
            return polyad_fail(POLYAD_ERROR_INPUT, "mode %d has size %" PRId64 ", expected 1 to the limit of %d", n + 1,
                               array->shape[n], POLYAD_MAX_MODE_SIZE);
    }
    tensor->entries = array->elements;
    tensor->storage = array->fortran_order ? POLYAD_DENSE_FORTRAN : POLYAD_DENSE_C;
    bool fits_f32 = array->element_bytes <= (array->kind == 'f' ? 4 : 2);
    tensor->value_type = fits_f32 ? POLYAD_F32 : POLYAD_F64;
    return POLYAD_OK;
}

/* Returns false if the elements must be read instead, as on a file system that cannot map. */
static bool map_elements(const cursor *at, const polyad_npy_array *array, polyad_tensor_file *file)
{
    const polyad_input *input = at->input;
    bool native = array->kind == 'f' && array->element_bytes >= 4 && array->big_endian == (BYTE_ORDER == BIG_ENDIAN);
    if (!native || !input->file_bytes || at->offset % array->element_bytes != 0)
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
    polyad_npy_convert(batch->array, batch->bytes + first * batch->array->element_bytes,
                       MIN(batch->count - first, CHUNK_ELEMENTS), batch->type,
                       batch->values + (size_t)first * polyad_type_size(batch->type));
    return POLYAD_OK;
}

/* A stream's length shows only at its end, but the array takes memory only as it fills. */
static polyad_status read_elements(polyad_context *context, cursor *at, const polyad_npy_array *array,
                                   polyad_tensor_file *file)
{
    conversion batch = {.array = array, .type = file->tensor.value_type};
    size_t size = polyad_type_size(batch.type);
    POLYAD_TRY(polyad_allocate(&file->memory, array->elements, size, "its elements"));
    file->tensor.values = file->memory;
    int64_t first_offset = at->offset;
    for (int64_t done = 0; done < array->elements; done += batch.count) {
        batch.count = MIN(array->elements - done, BATCH_ELEMENTS);
        int64_t bytes = batch.count * array->element_bytes;
        polyad_input_drop(at->input, at->offset);
        POLYAD_TRY(extend(at, bytes + 1)); /* one more finds the end, and has gzip compare its checksum */
        if (at->input->end < at->offset + bytes)
            return polyad_npy_wrong_length(array, at->input->end - first_offset);
        batch.bytes = polyad_input_at(at->input, at->offset);
        batch.values = (char *)file->memory + (size_t)done * size;
        POLYAD_TRY(polyad_for_each(context, "convert elements", howmany(batch.count, CHUNK_ELEMENTS),
                                   CONVERSION_BYTES * (double)batch.count, convert_chunk, &batch));
        at->offset += bytes;
    }
    if (at->input->end > at->offset)
        return polyad_fail(POLYAD_ERROR_INPUT, "it holds more than the %" PRId64 " elements that it declares",
                           array->elements);
    return POLYAD_OK;
}

static polyad_status read_array(const polyad_read_request *request, cursor *at, polyad_tensor_file *file)
{
    polyad_npy_array array;
    POLYAD_TRY(polyad_npy_read_header(&(polyad_npy_source){read_header_bytes, at, at->input->file_bytes}, &array));
    POLYAD_TRY(describe(&array, &file->tensor));
    file->tensor.index_base = request->options.index_base != 0;
    return map_elements(at, &array, file) ? POLYAD_OK : read_elements(request->context, at, &array, file);
}

static polyad_status read_npy(const polyad_read_request *request, polyad_tensor_file *file)
{
    cursor at = {.input = request->input};
    polyad_status status = read_array(request, &at, file);
    if (status == POLYAD_OK || at.input_failed)
        return status;
    return polyad_fail(status, "%s: %s", at.input->name, polyad_error_message());
}

const polyad_format polyad_npy_format = {.name = "npy", .recognises = recognises, .read = read_npy};
