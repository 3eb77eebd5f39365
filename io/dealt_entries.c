/* A rank's entries of a sparse text file. */
#include "io/dealer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct taker {
    polyad_dealer *dealer;
    polyad_entry_layout layout;
    polyad_tensor_file *pieces;
    int64_t piece_count;
} taker;

static polyad_status read_piece(void *argument, polyad_input *piece, const polyad_line *first)
{
    taker *t = argument;
    polyad_tensor_file *pieces = reallocarray(t->pieces, (size_t)t->piece_count + 1, sizeof *pieces);
    if (!pieces)
        return polyad_input_out_of_memory(piece);
    t->pieces = pieces;
    pieces[t->piece_count] = (polyad_tensor_file){0};
    return polyad_entries_read(t->dealer->context, piece, first, &t->layout, &pieces[t->piece_count++], NULL);
}

/* Each piece has found the base and the shape that it alone suggests. */
static polyad_status agree_on_shape(const taker *t, polyad_tensor *tensor)
{
    int order = t->layout.order;
    int64_t most[POLYAD_MAX_ORDER + 1] = {0}; /* index in each mode; then whether the base is 0 */
    for (const polyad_tensor_file *piece = t->pieces; piece < t->pieces + t->piece_count; piece++) {
        for (int mode = 0; mode < order; mode++)
            most[mode] = MAX(most[mode], piece->tensor.shape[mode] - 1 + piece->tensor.index_base);
        most[order] |= piece->tensor.index_base == 0;
    }
    POLYAD_TRY(polyad_ranks_reduce(t->dealer->context, POLYAD_MAX, POLYAD_I64, most, order + 1));
    tensor->order = order;
    tensor->index_base = !most[order];
    for (int mode = 0; mode < order; mode++)
        tensor->shape[mode] = t->layout.shape ? t->layout.shape[mode] : most[mode] + 1 - tensor->index_base;
    return POLYAD_OK;
}

/* Each piece is freed as soon as it is copied. Entries without values are ones. */
static polyad_status join_pieces(taker *t, polyad_tensor_file *file)
{
    polyad_tensor *tensor = &file->tensor;
    int64_t total = tensor->entries;
    POLYAD_TRY(polyad_allocate(&file->memory, total, sizeof(double) + (size_t)tensor->order * sizeof(int32_t),
                               t->dealer->input->name));
    double *values = file->memory;
    int32_t *indices = (int32_t *)(values + total);
    tensor->values = values;
    for (int mode = 0; mode < tensor->order; mode++)
        tensor->indices[mode] = indices + mode * total;
    for (polyad_tensor_file *piece = t->pieces; piece < t->pieces + t->piece_count; piece++) {
        int64_t count = piece->tensor.entries;
        for (int mode = 0; mode < tensor->order; mode++)
            memcpy(indices + mode * total, piece->tensor.indices[mode], (size_t)count * sizeof *indices);
        for (int64_t e = 0; e < count; e++)
            values[e] = piece->tensor.values ? ((const double *)piece->tensor.values)[e] : 1;
        indices += count;
        values += count;
        polyad_tensor_file_free(piece);
    }
    return POLYAD_OK;
}

static polyad_status take(taker *t, const polyad_order *order, polyad_tensor_file *file)
{
    polyad_dealer *dealer = t->dealer;
    polyad_tensor *tensor = &file->tensor;
    POLYAD_TRY(polyad_take_lines(dealer, &(polyad_line){.number = order->line, .begin = order->offset}, read_piece, t));
    polyad_tensor_init(tensor);
    tensor->index_type = POLYAD_I32;
    POLYAD_TRY(agree_on_shape(t, tensor));
    for (int64_t piece = 0; piece < t->piece_count; piece++)
        tensor->entries += t->pieces[piece].tensor.entries;
    int64_t total = tensor->entries;
    POLYAD_TRY(polyad_ranks_reduce(dealer->context, POLYAD_SUM, POLYAD_I64, &total, 1));
    dealer->entries_elsewhere = total - tensor->entries;
    return join_pieces(t, file);
}

polyad_status polyad_take_entries(polyad_dealer *dealer, const polyad_order *order, polyad_tensor_file *file)
{
    taker t = {.dealer = dealer, .layout = order->layout};
    t.layout.shape = order->layout.shape ? order->tensor.shape : NULL;
    t.layout.shape_from = order->shape_from;
    t.layout.keeps_lines = false;
    t.layout.first_line = order->line;
    polyad_status status = take(&t, order, file);
    for (int64_t piece = 0; piece < t.piece_count; piece++)
        polyad_tensor_file_free(&t.pieces[piece]);
    free(t.pieces);
    return status;
}
