/* A rank's block of a dense array in a file. The block is runs of elements that follow each other there. */
#include "io/dealer.h"
#include "io/npy_tensor.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    BATCH_ELEMENTS = 1 << 16,
    /* Shorter runs are read together with what lies between them. */
    LEAST_READ_ELEMENTS = 1 << 10
};

typedef struct picker {
    const polyad_order *order;
    const polyad_block *block;
    int64_t run, cells; /* in each run, and in the block */
    int64_t done;
    char *values;
    char *bytes; /* a batch, as in the file */
} picker;

static int mode_from_fastest(const polyad_tensor *tensor, int place)
{
    return tensor->storage == POLYAD_DENSE_FORTRAN ? place : tensor->order - 1 - place;
}

static void measure_block(picker *p)
{
    const polyad_tensor *tensor = &p->order->tensor;
    p->run = p->cells = 1;
    for (int place = 0, is_whole = true; place < tensor->order; place++) {
        int mode = mode_from_fastest(tensor, place);
        p->cells *= p->block->shape[mode];
        p->run = is_whole ? p->cells : p->run;
        is_whole &= p->block->shape[mode] == tensor->shape[mode];
    }
}

/* Which element of the file is the block's next cell. */
static int64_t next_element(const picker *p)
{
    const polyad_tensor *tensor = &p->order->tensor;
    int64_t element = 0;
    for (int64_t place = 0, rest = p->done, stride = 1; place < tensor->order; place++) {
        int mode = mode_from_fastest(tensor, (int)place);
        element += (p->block->first[mode] + rest % p->block->shape[mode]) * stride;
        rest /= p->block->shape[mode];
        stride *= tensor->shape[mode];
    }
    return element;
}

/* Takes the block's cells from the batch, which has the elements from `first` up to `end`. */
static void pick(picker *p, int64_t first, int64_t end)
{
    const polyad_npy_array *array = &p->order->array;
    polyad_type type = p->order->tensor.value_type;
    for (int64_t element; p->done < p->cells && (element = next_element(p)) < end;) {
        int64_t count = MIN(p->run - p->done % p->run, end - element);
        const char *bytes = p->bytes + (element - first) * array->element_bytes;
        char *values = p->values + (size_t)p->done * polyad_type_size(type);
        if (polyad_npy_is_native(array))
            memcpy(values, bytes, (size_t)(count * array->element_bytes));
        else
            polyad_npy_convert(array, bytes, count, type, values);
        p->done += count;
    }
}

static polyad_status read_own_runs(const polyad_dealer *dealer, picker *p)
{
    const polyad_npy_array *array = &p->order->array;
    while (p->done < p->cells) {
        int64_t first = next_element(p);
        int64_t count = p->run < LEAST_READ_ELEMENTS ? array->elements - first : p->run - p->done % p->run;
        count = MIN(count, BATCH_ELEMENTS);
        POLYAD_TRY(polyad_input_copy(dealer->input, p->order->offset + first * array->element_bytes,
                                     count * array->element_bytes, p->bytes));
        pick(p, first, first + count);
    }
    return POLYAD_OK;
}

/* One byte more finds the end, and has gzip compare its checksum. */
static polyad_status read_batch(polyad_input *input, const picker *p, int64_t first, int64_t count)
{
    const polyad_npy_array *array = &p->order->array;
    int64_t begin = p->order->offset + first * array->element_bytes;
    int64_t end = begin + count * array->element_bytes;
    POLYAD_TRY(polyad_input_extend(input, end + 1));
    if (input->end < end)
        return polyad_blame_input(&(polyad_read_request){.input = input},
                                  polyad_npy_wrong_length(array, input->end - p->order->offset));
    if (input->end > end && first + count == array->elements)
        return polyad_input_fail(input, "it holds more than the %" PRId64 " elements that it declares",
                                 array->elements);
    memcpy(p->bytes, polyad_input_at(input, begin), (size_t)(end - begin));
    polyad_input_drop(input, end);
    return POLYAD_OK;
}

/* Every rank is shown every batch, which is quicker than the stream. */
static polyad_status watch_stream(const polyad_dealer *dealer, picker *p)
{
    const polyad_npy_array *array = &p->order->array;
    for (int64_t first = 0; first < array->elements; first += BATCH_ELEMENTS) {
        int64_t count = MIN(BATCH_ELEMENTS, array->elements - first);
        if (polyad_context_rank(dealer->context) == 0)
            POLYAD_TRY(read_batch(dealer->input, p, first, count));
        POLYAD_TRY(polyad_ranks_broadcast(dealer->context, 0, p->bytes, (size_t)(count * array->element_bytes)));
        pick(p, first, first + count);
    }
    return POLYAD_OK;
}

static polyad_status take(const polyad_dealer *dealer, picker *p, polyad_tensor_file *file)
{
    polyad_tensor *tensor = &file->tensor;
    *tensor = p->order->tensor;
    polyad_block *block = NULL;
    POLYAD_TRY(polyad_allocate(&block, 1, sizeof *block, "a block"));
    tensor->block = p->block = block;
    POLYAD_TRY(polyad_tensor_block(dealer->context, tensor, dealer->grid, block));
    measure_block(p);
    double bytes = (double)p->cells * (double)polyad_type_size(tensor->value_type);
    POLYAD_TRY(polyad_ranks_require_memory(dealer->context, bytes, "the tensor's blocks"));
    POLYAD_TRY(polyad_allocate(&file->memory, p->cells, polyad_type_size(tensor->value_type), "this rank's block"));
    tensor->values = p->values = file->memory;
    tensor->entries = p->cells;
    POLYAD_TRY(polyad_allocate(&p->bytes, BATCH_ELEMENTS + POLYAD_INPUT_PADDING, (size_t)p->order->array.element_bytes,
                               "reading"));
    POLYAD_TRY(dealer->is_plain ? read_own_runs(dealer, p) : watch_stream(dealer, p));
    polyad_npy_note_rounding(&p->order->array, file);
    return polyad_ranks_reduce(dealer->context, POLYAD_MAX, POLYAD_BYTE, &file->rounded, 1);
}

polyad_status polyad_take_cells(polyad_dealer *dealer, const polyad_order *order, polyad_tensor_file *file)
{
    picker p = {.order = order};
    polyad_status status = take(dealer, &p, file);
    polyad_free(p.bytes);
    return status;
}
