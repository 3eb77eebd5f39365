/* A rank's entries of a sparse text file. */
#include "io/dealer.h"

#include <inttypes.h>
#include <sys/param.h>

typedef struct taker {
    polyad_dealer *dealer;
    polyad_entry_layout layout;
    int64_t most[POLYAD_MAX_ORDER + 1]; /* index in each mode; then whether the base is 0 */
} taker;

/* Each piece finds the base and the shape that it alone suggests. */
static polyad_status read_piece(void *argument, polyad_input *text, const polyad_line *first)
{
    taker *t = argument;
    polyad_tensor_file *piece;
    POLYAD_TRY(polyad_add_piece(t->dealer, &piece));
    POLYAD_TRY(polyad_entries_read(t->dealer->context, text, first, &t->layout, piece, NULL));
    const polyad_tensor *found = &piece->tensor;
    for (int mode = 0; mode < found->order; mode++)
        t->most[mode] = MAX(t->most[mode], found->shape[mode] - 1 + found->index_base);
    t->most[found->order] |= found->index_base == 0;
    return polyad_gather_repeats(t->dealer);
}

/* A piece without an index 0 has allowed indices as large as the sizes. */
static polyad_status check_from_zero(const taker *t, const polyad_tensor *piece)
{
    for (int mode = 0; mode < piece->order; mode++)
        for (int64_t e = 0, size = t->layout.shape[mode]; e < piece->entries; e++)
            if (((const int32_t *)piece->indices[mode])[e] == size)
                return polyad_input_fail(t->dealer->input,
                                         "it has an index 0, so indices count from 0, but then index %" PRId64
                                         " is outside mode %d, whose size by %s is %" PRId64,
                                         size, mode + 1, t->layout.shape_from, size);
    return POLYAD_OK;
}

polyad_status polyad_read_own_lines(polyad_dealer *dealer, polyad_order *order)
{
    polyad_tensor *tensor = &order->tensor;
    taker t = {.dealer = dealer, .layout = order->layout};
    t.layout.shape = order->layout.shape ? tensor->shape : NULL;
    t.layout.shape_from = order->shape_from;
    t.layout.keeps_lines = dealer->symmetry != POLYAD_GENERAL;
    t.layout.first_line = order->line;
    POLYAD_TRY(
        polyad_take_lines(dealer, &(polyad_line){.number = order->line, .begin = order->offset}, read_piece, &t));

    tensor->order = t.layout.order;
    POLYAD_TRY(polyad_ranks_reduce(dealer->context, POLYAD_MAX, POLYAD_I64, t.most, tensor->order + 1));
    tensor->index_base = !t.most[tensor->order];
    for (int mode = 0; mode < tensor->order && !t.layout.shape; mode++)
        tensor->shape[mode] = t.most[mode] + 1 - tensor->index_base;
    for (const polyad_tensor_file *piece = dealer->pieces; piece < dealer->pieces + dealer->piece_count; piece++) {
        if (t.layout.shape && t.layout.index_base < 0 && tensor->index_base == 0)
            POLYAD_TRY(check_from_zero(&t, &piece->tensor));
        tensor->entries += piece->tensor.entries;
    }
    return polyad_ranks_reduce(dealer->context, POLYAD_SUM, POLYAD_I64, &tensor->entries, 1);
}
