/* The pieces of a sparse tensor that a rank collects. Their indices are POLYAD_I32, and any values POLYAD_F64. */
#include "io/cells.h"
#include "io/dealer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* An entry on its way. */
typedef struct record {
    double value;
    int64_t line;
    int32_t indices[];
} record;

typedef struct router {
    polyad_dealer *dealer;
    int order;
    size_t record_bytes;
    int64_t *counts; /* for each rank: of the entries sent, where the next goes, and of those received */
    char *sent, *received;
} router;

polyad_status polyad_add_piece(polyad_dealer *dealer, polyad_tensor_file **piece)
{
    *piece = reallocarray(dealer->pieces, (size_t)dealer->piece_count + 1, sizeof **piece);
    if (!*piece)
        return polyad_input_out_of_memory(dealer->input);
    dealer->pieces = *piece;
    *piece += dealer->piece_count++;
    **piece = (polyad_tensor_file){0};
    return POLYAD_OK;
}

/* Entries without values are ones. */
static double value_of(const polyad_tensor *piece, int64_t entry)
{
    return piece->values ? ((const double *)piece->values)[entry] : 1;
}

/* By a hash of its place, which is also that of its mirror image. */
static int addressee_of(const polyad_tensor *piece, int64_t entry, int ranks)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t sum = 0;
    for (int mode = 0; mode < piece->order; mode++) {
        uint64_t hash = (uint64_t)((const int32_t *)piece->indices[mode])[entry] * golden_ratio;
        sum += (hash ^ hash >> 32) * golden_ratio;
    }
    return (int)((sum >> 32) * (uint64_t)ranks >> 32);
}

static polyad_status pack(router *r, const polyad_tensor *piece, const int64_t *lines)
{
    int ranks = polyad_context_ranks(r->dealer->context);
    POLYAD_TRY(polyad_allocate(&r->counts, INT64_C(3) * ranks, sizeof *r->counts, "reading"));
    POLYAD_TRY(polyad_allocate(&r->sent, piece->entries, r->record_bytes, "the entries for other ranks"));
    int64_t *next = r->counts + ranks;
    for (int64_t e = 0; e < piece->entries; e++)
        r->counts[addressee_of(piece, e, ranks)]++;
    for (int rank = 1; rank < ranks; rank++)
        next[rank] = next[rank - 1] + r->counts[rank - 1];
    for (int64_t e = 0; e < piece->entries; e++) {
        record *entry = (record *)(r->sent + (size_t)next[addressee_of(piece, e, ranks)]++ * r->record_bytes);
        entry->value = value_of(piece, e);
        entry->line = lines ? lines[e] : 0;
        for (int mode = 0; mode < r->order; mode++)
            entry->indices[mode] = ((const int32_t *)piece->indices[mode])[e];
    }
    return POLYAD_OK;
}

/* Lines are kept for the messages about mirror images. */
static polyad_status make_room(const polyad_dealer *dealer, int64_t entries, polyad_tensor_file *file,
                               polyad_entry_arrays *arrays)
{
    *arrays = (polyad_entry_arrays){0};
    return dealer->symmetry == POLYAD_GENERAL ? polyad_make_entries(file, entries, 1, arrays)
                                              : polyad_make_numbered_entries(file, entries, arrays);
}

static polyad_status exchange(router *r, polyad_tensor_file *own)
{
    polyad_context *context = r->dealer->context;
    int ranks = polyad_context_ranks(context);
    int64_t *received_counts = r->counts + INT64_C(2) * ranks, entries = 0;
    polyad_tensor_file_free(own);
    POLYAD_TRY(polyad_ranks_exchange(context, r->record_bytes, r->sent, r->counts, &r->received, received_counts));
    polyad_free(r->sent);
    r->sent = NULL;
    for (int rank = 0; rank < ranks; rank++)
        entries += received_counts[rank];
    polyad_entry_arrays arrays;
    own->tensor.order = r->order;
    POLYAD_TRY(make_room(r->dealer, entries, own, &arrays));
    for (int64_t e = 0; e < entries; e++) {
        const record *entry = (const record *)(r->received + (size_t)e * r->record_bytes);
        arrays.values[e] = entry->value;
        if (arrays.lines)
            arrays.lines[e] = entry->line;
        for (int mode = 0; mode < r->order; mode++)
            arrays.indices[mode][e] = entry->indices[mode];
    }
    return POLYAD_OK;
}

/* Every rank sends a piece, which may be `own`, and that gets what arrives, the lower rank's first. */
static polyad_status route(polyad_dealer *dealer, const polyad_tensor *piece, polyad_tensor_file *own)
{
    size_t index_bytes = roundup((size_t)piece->order * sizeof(int32_t), sizeof(double));
    router r = {.dealer = dealer, .order = piece->order, .record_bytes = sizeof(record) + index_bytes};
    polyad_status status = pack(&r, piece, own->line_numbers);
    if (status == POLYAD_OK)
        status = exchange(&r, own);
    polyad_free(r.counts);
    polyad_free(r.sent);
    polyad_free(r.received);
    return status;
}

polyad_status polyad_take_entries(polyad_dealer *dealer, const polyad_order *order)
{
    polyad_tensor_file *own;
    POLYAD_TRY(polyad_add_piece(dealer, &own));
    const polyad_tensor none = {.order = order->tensor.order};
    return route(dealer, polyad_context_rank(dealer->context) == 0 ? &order->tensor : &none, own);
}

polyad_status polyad_gather_repeats(polyad_dealer *dealer)
{
    polyad_tensor_file *last = &dealer->pieces[dealer->piece_count - 1];
    bool must_meet = dealer->gathers_repeats || dealer->symmetry != POLYAD_GENERAL;
    return must_meet ? route(dealer, &last->tensor, last) : POLYAD_OK;
}

static void move_piece(polyad_tensor_file *piece, polyad_tensor_file *file)
{
    file->memory = piece->memory;
    file->line_numbers = piece->line_numbers;
    file->tensor.entries = piece->tensor.entries;
    file->tensor.values = piece->tensor.values;
    memcpy(file->tensor.indices, piece->tensor.indices, sizeof file->tensor.indices);
    piece->memory = NULL;
}

/* Each piece is freed as soon as it is copied. */
polyad_status polyad_join_pieces(polyad_dealer *dealer, polyad_tensor_file *file)
{
    polyad_tensor *tensor = &file->tensor;
    tensor->index_type = POLYAD_I32;
    tensor->value_type = POLYAD_F64;
    if (dealer->piece_count == 1 && dealer->pieces->tensor.values) {
        move_piece(dealer->pieces, file);
        return POLYAD_OK;
    }
    int64_t total = 0;
    for (int64_t p = 0; p < dealer->piece_count; p++)
        total += dealer->pieces[p].tensor.entries;
    polyad_storage storage = tensor->storage;
    polyad_entry_arrays arrays;
    POLYAD_TRY(make_room(dealer, total, file, &arrays));
    tensor->storage = storage;
    for (int64_t p = 0, done = 0; p < dealer->piece_count; p++) {
        polyad_tensor_file *piece = &dealer->pieces[p];
        int64_t count = piece->tensor.entries;
        for (int mode = 0; mode < tensor->order; mode++)
            memcpy(arrays.indices[mode] + done, piece->tensor.indices[mode], (size_t)count * sizeof(int32_t));
        if (arrays.lines)
            memcpy(arrays.lines + done, piece->line_numbers, (size_t)count * sizeof *arrays.lines);
        for (int64_t e = 0; e < count; e++)
            arrays.values[done++] = value_of(&piece->tensor, e);
        polyad_tensor_file_free(piece);
    }
    return POLYAD_OK;
}
