/* A rank's block of a dense array. The block is runs of elements that follow each other in the file. */
#include "io/cells.h"
#include "io/dealer.h"
#include "io/npy_tensor.h"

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

static polyad_status make_block(polyad_dealer *dealer, const polyad_tensor *dense)
{
    polyad_tensor_file *file;
    POLYAD_TRY(polyad_add_piece(dealer, &file));
    polyad_block *block;
    POLYAD_TRY(polyad_allocate(&block, 1, sizeof *block, "a block"));
    file->tensor.block = block;
    POLYAD_TRY(polyad_tensor_block(dealer->context, dense, dealer->grid, block));
    polyad_tensor own = {.order = dense->order};
    memcpy(own.shape, block->shape, sizeof own.shape);
    int64_t cells = file->tensor.entries = polyad_cell_count(&own);
    size_t size = polyad_type_size(dense->value_type);
    POLYAD_TRY(polyad_ranks_require_memory(dealer->context, (double)cells * (double)size, "the tensor's blocks"));
    dealer->triangle = polyad_triangle_begin((polyad_market_kind){dealer->symmetry, 1}, dense->shape[0]);
    return polyad_allocate(&file->memory, cells, size, "this rank's block");
}

static picker resume_picking(const polyad_dealer *dealer, const polyad_order *order)
{
    const polyad_tensor_file *file = dealer->pieces;
    picker p = {.order = order, .block = file->tensor.block, .done = dealer->cells_done, .values = file->memory};
    measure_block(&p);
    return p;
}

polyad_status polyad_read_own_block(polyad_dealer *dealer, const polyad_order *order)
{
    POLYAD_TRY(make_block(dealer, &order->tensor));
    picker p = resume_picking(dealer, order);
    POLYAD_TRY(polyad_allocate(&p.bytes, BATCH_ELEMENTS + POLYAD_INPUT_PADDING, (size_t)order->array.element_bytes,
                               "reading"));
    polyad_status status = read_own_runs(dealer, &p);
    polyad_free(p.bytes);
    dealer->pieces->rounded = polyad_npy_was_rounded(&order->array, p.values, p.done);
    return status;
}

/* Every rank is shown every piece, which is quicker than making it. */
static polyad_status watch_piece(polyad_dealer *dealer, picker *p)
{
    const polyad_order *order = p->order;
    POLYAD_TRY(
        polyad_ranks_broadcast(dealer->context, 0, p->bytes, (size_t)(order->count * order->array.element_bytes)));
    if (dealer->symmetry == POLYAD_GENERAL)
        pick(p, order->offset, order->offset + order->count);
    else
        polyad_triangle_place(&dealer->triangle, (const double *)p->bytes, order->count, p->block, (double *)p->values);
    dealer->cells_done = p->done;
    return POLYAD_OK;
}

polyad_status polyad_take_cells(polyad_dealer *dealer, const polyad_order *order)
{
    POLYAD_TRY(dealer->piece_count ? POLYAD_OK : make_block(dealer, &order->tensor));
    picker p = resume_picking(dealer, order);
    char *received = NULL;
    if (polyad_context_rank(dealer->context) > 0)
        POLYAD_TRY(polyad_allocate(&received, order->count, (size_t)order->array.element_bytes, "reading"));
    p.bytes = received ? received : (char *)order->tensor.values;
    polyad_status status = watch_piece(dealer, &p);
    polyad_free(received);
    return status;
}
