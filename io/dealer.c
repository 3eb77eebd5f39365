#include "io/dealer.h"

#include "io/cells.h"
#include "io/shared_file.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

polyad_status polyad_dealer_open(polyad_dealer *dealer)
{
    if (polyad_context_rank(dealer->context) == 0)
        POLYAD_TRY(polyad_input_open(dealer->input, dealer->path));
    POLYAD_TRY(polyad_input_share(dealer->context, dealer->path, dealer->input, &dealer->is_plain));
    dealer->input->name = polyad_input_name(dealer->path);
    return POLYAD_OK;
}

polyad_status polyad_follow_order(polyad_dealer *dealer, polyad_order *order)
{
    order->symmetry = dealer->symmetry;
    POLYAD_TRY(polyad_ranks_broadcast(dealer->context, 0, order, sizeof *order));
    dealer->symmetry = order->symmetry;
    switch (order->kind) {
    case POLYAD_READ_LINES:
        return polyad_read_own_lines(dealer, order);
    case POLYAD_READ_ARRAY:
        return polyad_read_own_block(dealer, order);
    case POLYAD_READ_PACKED:
        return polyad_read_own_packed(dealer, order);
    case POLYAD_READ_RATINGS:
        return polyad_read_own_ratings(dealer, order);
    case POLYAD_TAKE_ENTRIES:
        return polyad_take_entries(dealer, order);
    case POLYAD_TAKE_CELLS:
        return polyad_take_cells(dealer, order);
    default:
        return POLYAD_OK;
    }
}

polyad_status polyad_deal_lines(polyad_dealer *dealer, const polyad_line *first, const polyad_entry_layout *layout,
                                polyad_tensor *tensor)
{
    polyad_order order = {.kind = POLYAD_READ_LINES, .offset = first->begin, .line = first->number, .layout = *layout};
    if (layout->shape) {
        memcpy(order.tensor.shape, layout->shape, (size_t)layout->order * sizeof *layout->shape);
        snprintf(order.shape_from, sizeof order.shape_from, "%s", layout->shape_from);
    }
    POLYAD_TRY(polyad_follow_order(dealer, &order));
    *tensor = order.tensor;
    return POLYAD_OK;
}

polyad_status polyad_deal_entries(polyad_dealer *dealer, const polyad_tensor *piece)
{
    return polyad_follow_order(dealer, &(polyad_order){.kind = POLYAD_TAKE_ENTRIES, .tensor = *piece});
}

polyad_status polyad_deal_array(polyad_dealer *dealer, int64_t offset, const polyad_npy_array *array,
                                const polyad_tensor *dense)
{
    return polyad_follow_order(
        dealer, &(polyad_order){.kind = POLYAD_READ_ARRAY, .tensor = *dense, .offset = offset, .array = *array});
}

polyad_status polyad_deal_packed(const polyad_read_request *request, const polyad_packing *packing,
                                 const polyad_tensor *tensor)
{
    polyad_order order = {.kind = POLYAD_READ_PACKED,
                          .tensor = *tensor,
                          .packing = *packing,
                          .absent_is_missing = request->options.absent_is_missing};
    return polyad_follow_order(request->input->dealer, &order);
}

static polyad_npy_array array_of(const polyad_tensor *dense)
{
    return (polyad_npy_array){.kind = 'f',
                              .element_bytes = (int)polyad_type_size(dense->value_type),
                              .big_endian = BYTE_ORDER == BIG_ENDIAN,
                              .elements = polyad_cell_count(dense)};
}

static polyad_status deal_cells(void *dealer, const polyad_tensor *dense, int64_t first, int64_t count)
{
    polyad_order order = {
        .kind = POLYAD_TAKE_CELLS, .tensor = *dense, .offset = first, .count = count, .array = array_of(dense)};
    return polyad_follow_order(dealer, &order);
}

/* Whatever the format, values that were mapped have not been touched yet, and lie in the file as they are. */
static polyad_status deal_mapping(polyad_dealer *dealer, const polyad_tensor_file *file)
{
    polyad_tensor piece = file->tensor;
    polyad_npy_array array = array_of(&piece);
    if (dealer->is_plain)
        return polyad_deal_array(dealer, (const char *)piece.values - (const char *)file->mapping, &array, &piece);
    for (int64_t first = 0; first < array.elements; first += POLYAD_PIECE_CELLS) {
        piece.values = (const char *)file->tensor.values + first * array.element_bytes;
        POLYAD_TRY(deal_cells(dealer, &piece, first, MIN(array.elements - first, POLYAD_PIECE_CELLS)));
        madvise(file->mapping, (size_t)file->mapped_bytes, MADV_DONTNEED);
    }
    return POLYAD_OK;
}

/* Leaves in the file only what is not about the tensor's values. */
static polyad_status lead(polyad_dealer *dealer, const polyad_read_request *request, polyad_order *last,
                          polyad_tensor_file *file)
{
    POLYAD_TRY(polyad_read_input(request, file));
    POLYAD_TRY(file->mapping ? deal_mapping(dealer, file) : POLYAD_OK);
    polyad_tensor_labels *labels = file->labels;
    file->labels = NULL;
    polyad_tensor_file_free(file);
    file->labels = labels;
    *last = (polyad_order){.kind = POLYAD_FINISH, .tensor = file->tensor};
    snprintf(last->format, sizeof last->format, "%s", file->format);
    return polyad_follow_order(dealer, last);
}

static polyad_status serve(polyad_dealer *dealer, polyad_order *last, polyad_tensor_file *file)
{
    do
        POLYAD_TRY(polyad_follow_order(dealer, last));
    while (last->kind != POLYAD_FINISH);
    const polyad_format *format = NULL;
    file->format = polyad_find_format(last->format, &format) == POLYAD_OK ? format->name : "";
    return POLYAD_OK;
}

static polyad_status finish(polyad_dealer *dealer, const polyad_order *last, polyad_tensor_file *file)
{
    file->tensor = last->tensor;
    for (int64_t piece = 0; piece < dealer->piece_count; piece++)
        file->rounded |= dealer->pieces[piece].rounded;
    POLYAD_TRY(polyad_ranks_reduce(dealer->context, POLYAD_MAX, POLYAD_BYTE, &file->rounded, 1));
    if (polyad_is_dense(&last->tensor)) {
        polyad_tensor_file *block = dealer->pieces;
        file->tensor.values = file->memory = block->memory;
        file->tensor.block = block->tensor.block;
        file->tensor.entries = block->tensor.entries;
        *block = (polyad_tensor_file){0};
        return POLYAD_OK;
    }
    POLYAD_TRY(polyad_join_pieces(dealer, file));
    const int64_t *lines = file->line_numbers;
    file->line_numbers = NULL;
    return polyad_market_expand_entries(dealer->input, (polyad_market_kind){dealer->symmetry, 1}, lines, file);
}

polyad_status polyad_dealer_read(polyad_dealer *dealer, const polyad_read_request *request, polyad_tensor_file *file)
{
    polyad_input *input = dealer->input;
    const polyad_cell_sink sink = {deal_cells, dealer};
    polyad_order last = {0};
    input->sink = &sink;
    input->dealer = dealer;
    polyad_status status =
        polyad_context_rank(dealer->context) ? serve(dealer, &last, file) : lead(dealer, request, &last, file);
    if (status == POLYAD_OK)
        status = finish(dealer, &last, file);
    input->sink = NULL;
    input->dealer = NULL;
    for (int64_t piece = 0; piece < dealer->piece_count; piece++)
        polyad_tensor_file_free(&dealer->pieces[piece]);
    free(dealer->pieces);
    return status;
}

static polyad_status read_part(polyad_dealer *dealer, const polyad_read_options *options, polyad_tensor_file *file)
{
    polyad_read_request request = {.context = dealer->context, .input = dealer->input};
    POLYAD_TRY(polyad_take_read_options(&request, options));
    POLYAD_TRY(polyad_dealer_open(dealer));
    return polyad_dealer_read(dealer, &request, file);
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
    polyad_status status = polyad_ranks_end(context, read_part(&dealer, options, file));
    polyad_input_close(&input);
    if (status != POLYAD_OK) {
        polyad_tensor_file_free(file);
        *file = (polyad_tensor_file){0};
    }
    return status;
}
