#include "io/dealer.h"

#include "io/cells.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* A file may be on rank 0's own disk, and is then dealt out like a stream. */
polyad_status polyad_dealer_open(polyad_dealer *dealer, int64_t file_bytes)
{
    int32_t is_plain = file_bytes > 0;
    if (is_plain && polyad_context_rank(dealer->context) > 0)
        is_plain =
            polyad_input_open(dealer->input, dealer->path) == POLYAD_OK && dealer->input->file_bytes == file_bytes;
    POLYAD_TRY(polyad_ranks_reduce(dealer->context, POLYAD_MIN, POLYAD_I32, &is_plain, 1));
    dealer->is_plain = is_plain;
    return POLYAD_OK;
}

/* What only rank 0 has read is all its own. */
static polyad_status finish(const polyad_dealer *dealer, const polyad_order *order, polyad_tensor_file *file)
{
    polyad_tensor *tensor = &file->tensor;
    bool is_first = polyad_context_rank(dealer->context) == 0;
    if (!is_first) {
        const polyad_format *format = NULL;
        file->format = polyad_find_format(order->format, &format) == POLYAD_OK ? format->name : "";
        if (!dealer->has_dealt)
            *tensor = (polyad_tensor){.order = order->tensor.order, .index_type = POLYAD_I32};
        memcpy(tensor->shape, order->tensor.shape, sizeof tensor->shape);
        tensor->storage = order->tensor.storage;
        tensor->value_type = order->tensor.value_type;
        tensor->index_base = order->tensor.index_base;
    }
    if (!polyad_is_dense(tensor) || tensor->block)
        return POLYAD_OK;
    polyad_block *block = NULL;
    POLYAD_TRY(polyad_allocate(&block, 1, sizeof *block, "a block"));
    if (is_first)
        memcpy(block->shape, tensor->shape, sizeof block->shape);
    tensor->block = block;
    return POLYAD_OK;
}

/* Sends an order from rank 0, or waits for one, and carries it out. */
static polyad_status follow(polyad_dealer *dealer, polyad_order *order, polyad_tensor_file *file)
{
    POLYAD_TRY(polyad_ranks_broadcast(dealer->context, 0, order, sizeof *order));
    if (order->kind == POLYAD_FINISH)
        return finish(dealer, order, file);
    dealer->has_dealt = true;
    POLYAD_TRY(polyad_dealer_open(dealer, order->file_bytes));
    if (order->kind == POLYAD_TAKE_PACKED)
        return polyad_take_packed(dealer, order, file);
    return order->kind == POLYAD_TAKE_ENTRIES ? polyad_take_entries(dealer, order, file)
                                              : polyad_take_cells(dealer, order, file);
}

/* Only rank 0 has standard input. */
static int64_t bytes_for_all(const polyad_dealer *dealer)
{
    return strcmp(dealer->path, "-") == 0 ? 0 : dealer->input->file_bytes;
}

polyad_status polyad_deal_entries(polyad_dealer *dealer, const polyad_line *first, const polyad_entry_layout *layout,
                                  polyad_tensor_file *file)
{
    polyad_order order = {.kind = POLYAD_TAKE_ENTRIES,
                          .file_bytes = bytes_for_all(dealer),
                          .offset = first->begin,
                          .line = first->number,
                          .layout = *layout};
    if (layout->shape) {
        memcpy(order.tensor.shape, layout->shape, (size_t)layout->order * sizeof *layout->shape);
        snprintf(order.shape_from, sizeof order.shape_from, "%s", layout->shape_from);
    }
    return follow(dealer, &order, file);
}

polyad_status polyad_deal_cells(polyad_dealer *dealer, int64_t offset, const polyad_npy_array *array,
                                polyad_tensor_file *file)
{
    polyad_order order = {.kind = POLYAD_TAKE_CELLS,
                          .file_bytes = bytes_for_all(dealer),
                          .offset = offset,
                          .tensor = file->tensor,
                          .array = *array};
    return follow(dealer, &order, file);
}

polyad_status polyad_deal_packed(const polyad_read_request *request, const polyad_packing *packing,
                                 polyad_tensor_file *file)
{
    polyad_dealer *dealer = request->input->dealer;
    polyad_order order = {.kind = POLYAD_TAKE_PACKED,
                          .file_bytes = bytes_for_all(dealer),
                          .tensor = file->tensor,
                          .packing = *packing,
                          .absent_is_missing = request->options.absent_is_missing};
    return follow(dealer, &order, file);
}

/* Whatever the format, values that were mapped have not been touched yet, and lie in the file as they are. */
static polyad_status deal_mapping(polyad_dealer *dealer, polyad_tensor_file *file)
{
    const polyad_tensor *tensor = &file->tensor;
    int64_t offset = (int64_t)((uintptr_t)tensor->values - (uintptr_t)file->mapping);
    if (!polyad_is_dense(tensor) || !file->mapping || file->mapped_bytes != dealer->input->file_bytes || offset < 0 ||
        offset >= file->mapped_bytes)
        return POLYAD_OK;
    munmap(file->mapping, (size_t)file->mapped_bytes);
    file->mapping = NULL;
    polyad_npy_array array = {.kind = 'f',
                              .element_bytes = (int)polyad_type_size(tensor->value_type),
                              .big_endian = BYTE_ORDER == BIG_ENDIAN,
                              .elements = polyad_cell_count(tensor)};
    return polyad_deal_cells(dealer, offset, &array, file);
}

static polyad_status lead(polyad_dealer *dealer, const polyad_read_options *options, polyad_tensor_file *file)
{
    polyad_read_request request = {.context = dealer->context, .input = dealer->input};
    POLYAD_TRY(polyad_take_read_options(&request, options));
    POLYAD_TRY(polyad_input_open(dealer->input, dealer->path));
    dealer->input->dealer = dealer;
    POLYAD_TRY(polyad_read_input(&request, file));
    POLYAD_TRY(deal_mapping(dealer, file));
    polyad_order order = {.kind = POLYAD_FINISH, .tensor = file->tensor};
    snprintf(order.format, sizeof order.format, "%s", file->format);
    return follow(dealer, &order, file);
}

static polyad_status serve(polyad_dealer *dealer, polyad_tensor_file *file)
{
    polyad_order order = {0};
    dealer->input->name = strcmp(dealer->path, "-") == 0 ? "standard input" : dealer->path;
    do
        POLYAD_TRY(follow(dealer, &order, file));
    while (order.kind != POLYAD_FINISH);
    return POLYAD_OK;
}

polyad_status polyad_tensor_read_part(polyad_context *context, const char *path, const polyad_read_options *options,
                                      const int *grid, polyad_tensor_file *file)
{
    if (!context || !path || !file || polyad_context_ranks(context) == 1)
        return polyad_tensor_read(context, path, options, file);
    *file = (polyad_tensor_file){0};
    polyad_input input = {0};
    polyad_dealer dealer = {.context = context, .path = path, .grid = grid, .input = &input};
    polyad_ranks_begin(context);
    polyad_status status =
        polyad_ranks_end(context, polyad_context_rank(context) ? serve(&dealer, file) : lead(&dealer, options, file));
    polyad_input_close(&input);
    if (status != POLYAD_OK) {
        polyad_tensor_file_free(file);
        *file = (polyad_tensor_file){0};
    }
    return status;
}
