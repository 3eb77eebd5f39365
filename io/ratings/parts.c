/*
 * Each rank parses pieces of the text with ids of its own. The ranks then agree on the ids, and send each rating to the
 * rank of its user, a round at a time. So the repeats of a pair meet on one rank, in the file's order.
 */
#include "io/ratings/parts.h"

#include "io/labels.h"
#include "io/ratings/file.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    ROUND_RATINGS = 1 << 18
};

typedef struct block_name {
    char text[POLYAD_MAX_BLOCK_DIGITS + 1];
} block_name;

typedef struct rating {
    int32_t user, item;
    double value;
} rating;

typedef struct taker {
    polyad_context *context;
    polyad_ratings_layout layout;
    polyad_ratings_file *file;
    polyad_rows_state rows;
    block_name *blocks; /* the last that each rank opened in this round, and before them that of earlier rounds */
    int64_t *round_ends;
    int64_t rounds;
    int64_t *owners; /* for each user, the count of ratings and then the rank */
    int64_t *counts; /* three for each rank */
    rating *sent, *received;
    polyad_ratings_file arrived;
} taker;

static polyad_status end_round(taker *t, int64_t end)
{
    int64_t *ends = reallocarray(t->round_ends, (size_t)t->rounds + 1, sizeof *ends);
    if (!ends)
        return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory to read the ratings");
    t->round_ends = ends;
    ends[t->rounds++] = end;
    return POLYAD_OK;
}

/* Gives the rows at the start of a piece the item of the block that an earlier piece left open. */
static polyad_status carry_block(taker *t, int64_t first)
{
    const polyad_ratings_file *file = t->file;
    block_name own = {""};
    if (t->rows.open_item != POLYAD_EARLIER_BLOCK)
        snprintf(own.text, sizeof own.text, "%s", polyad_labels_text(file->item_ids, t->rows.open_item));
    POLYAD_TRY(polyad_ranks_gather(t->context, &own, sizeof own, t->blocks + 1));
    int ranks = polyad_context_ranks(t->context);
    for (int rank = 0; rank < ranks; rank++)
        if (!*t->blocks[rank + 1].text)
            t->blocks[rank + 1] = t->blocks[rank];
    const char *open = t->blocks[polyad_context_rank(t->context)].text;
    for (int64_t e = first; e < file->ratings.entries && item_rows(file)[e] == POLYAD_EARLIER_BLOCK; e++)
        POLYAD_TRY(polyad_labels_add(file->item_ids, open, strlen(open), &item_rows(file)[e]));
    t->blocks[0] = t->blocks[ranks];
    return POLYAD_OK;
}

static polyad_status read_piece(void *argument, polyad_input *piece, const polyad_line *first)
{
    taker *t = argument;
    int64_t earlier = t->file->ratings.entries;
    t->layout.table.input = piece;
    t->layout.table.first_row = *first;
    t->rows.open_item = POLYAD_EARLIER_BLOCK;
    POLYAD_TRY(polyad_ratings_read_rows(t->context, piece, &t->layout, &t->rows, t->file));
    POLYAD_TRY(t->layout.in_blocks ? carry_block(t, earlier) : POLYAD_OK);
    return end_round(t, t->file->ratings.entries);
}

static polyad_status add_ids_of_rank(polyad_context *context, int rank, const polyad_labels *own, polyad_labels *all)
{
    int64_t count = rank == polyad_context_rank(context) ? polyad_labels_count(own) : 0, bytes = 0;
    for (int64_t row = 0; row < count; row++)
        bytes += (int64_t)strlen(polyad_labels_text(own, row)) + 1;
    POLYAD_TRY(polyad_ranks_broadcast(context, rank, &bytes, sizeof bytes));
    char *texts;
    POLYAD_TRY(polyad_allocate(&texts, bytes, 1, "the ids"));
    for (int64_t row = 0, end = 0; row < count; row++)
        end = stpcpy(texts + end, polyad_labels_text(own, row)) + 1 - texts;
    polyad_status status = polyad_ranks_broadcast(context, rank, texts, (size_t)bytes);
    int32_t row;
    for (const char *text = texts; status == POLYAD_OK && text < texts + bytes; text += strlen(text) + 1)
        status = polyad_labels_add(all, text, strlen(text), &row);
    polyad_free(texts);
    return status;
}

static polyad_status join_ids(polyad_context *context, const polyad_labels *own, polyad_labels **all)
{
    POLYAD_TRY(polyad_labels_create(all));
    for (int rank = 0; rank < polyad_context_ranks(context); rank++)
        POLYAD_TRY(add_ids_of_rank(context, rank, own, *all));
    return polyad_labels_sort(context, *all, NULL, 0);
}

/* Cuts the users into ranges with about as many ratings, and makes room for those of this rank. */
static polyad_status choose_owners(taker *t, const polyad_input *input)
{
    const polyad_ratings *ratings = &t->file->ratings;
    POLYAD_TRY(polyad_allocate(&t->owners, ratings->users, sizeof *t->owners, "the users' ranks"));
    for (int64_t e = 0; e < ratings->entries; e++)
        t->owners[user_rows(t->file)[e]]++;
    POLYAD_TRY(polyad_ranks_reduce(t->context, POLYAD_SUM, POLYAD_I64, t->owners, ratings->users));
    int64_t total = 0, own = 0;
    for (int64_t user = 0; user < ratings->users; user++)
        total += t->owners[user];
    if (!total)
        return polyad_ratings_refuse_empty(input);
    for (int64_t user = 0, before = 0; user < ratings->users; user++) {
        int64_t count = t->owners[user];
        t->owners[user] = before * polyad_context_ranks(t->context) / (total + 1);
        own += t->owners[user] == polyad_context_rank(t->context) ? count : 0;
        before += count;
    }
    t->arrived.ratings =
        (polyad_ratings){ratings->users, ratings->items, .index_type = POLYAD_I32, .value_type = ratings->value_type};
    return polyad_ratings_file_reserve(&t->arrived, own, t->layout.rating != POLYAD_NO_COLUMN, input->name);
}

static polyad_status send_round(taker *t, int64_t begin, int64_t end)
{
    const polyad_ratings_file *file = t->file;
    int ranks = polyad_context_ranks(t->context);
    int64_t *next = t->counts + ranks, *received_counts = next + ranks;
    memset(t->counts, 0, 2 * (size_t)ranks * sizeof *t->counts);
    for (int64_t e = begin; e < end; e++)
        t->counts[t->owners[user_rows(file)[e]]]++;
    for (int rank = 1; rank < ranks; rank++)
        next[rank] = next[rank - 1] + t->counts[rank - 1];
    polyad_free(t->sent);
    POLYAD_TRY(polyad_allocate(&t->sent, end - begin, sizeof *t->sent, "the ratings for other ranks"));
    for (int64_t e = begin; e < end; e++)
        t->sent[next[t->owners[user_rows(file)[e]]]++] =
            (rating){user_rows(file)[e], item_rows(file)[e], stored_rating(file, e)};
    polyad_free(t->received);
    POLYAD_TRY(polyad_ranks_exchange(t->context, sizeof *t->sent, t->sent, t->counts, &t->received, received_counts));
    const rating *got = t->received;
    for (int rank = 0; rank < ranks; rank++)
        for (const rating *last = got + received_counts[rank]; got < last; got++) {
            int64_t entry = t->arrived.ratings.entries++;
            user_rows(&t->arrived)[entry] = got->user;
            item_rows(&t->arrived)[entry] = got->item;
            if (t->arrived.ratings.values)
                store_rating(&t->arrived, entry, got->value);
        }
    return POLYAD_OK;
}

static polyad_status send_ratings(taker *t)
{
    POLYAD_TRY(
        polyad_allocate(&t->counts, INT64_C(3) * polyad_context_ranks(t->context), sizeof *t->counts, "reading"));
    for (int64_t round = 0; round < t->rounds; round++)
        POLYAD_TRY(send_round(t, round ? t->round_ends[round - 1] : 0, t->round_ends[round]));
    polyad_ratings sent = t->file->ratings;
    t->file->ratings = t->arrived.ratings;
    t->arrived.ratings = sent;
    return POLYAD_OK;
}

static polyad_status take_text(taker *t, polyad_dealer *dealer)
{
    POLYAD_TRY(polyad_allocate(&t->blocks, polyad_context_ranks(t->context) + 1, sizeof *t->blocks, "reading"));
    const polyad_line first = t->layout.table.first_row;
    POLYAD_TRY(first.number ? polyad_take_lines(dealer, &first, read_piece, t) : POLYAD_OK);
    POLYAD_TRY(join_ids(t->context, t->file->user_ids, &t->arrived.user_ids));
    POLYAD_TRY(join_ids(t->context, t->file->item_ids, &t->arrived.item_ids));
    return polyad_ratings_file_align(t->file, t->arrived.user_ids, t->arrived.item_ids);
}

/* Only rank 0 has the ids so far. The repeats of a pair are on one rank, so the rounds can be cut anywhere. */
static polyad_status take_matrix(taker *t)
{
    polyad_ratings_file *file = t->file;
    int64_t entries = file->ratings.entries, most = entries;
    POLYAD_TRY(add_ids_of_rank(t->context, 0, file->user_ids, file->user_ids));
    POLYAD_TRY(add_ids_of_rank(t->context, 0, file->item_ids, file->item_ids));
    file->ratings.users = polyad_labels_count(file->user_ids);
    file->ratings.items = polyad_labels_count(file->item_ids);
    POLYAD_TRY(polyad_labels_sort(t->context, file->user_ids, user_rows(file), entries));
    POLYAD_TRY(polyad_labels_sort(t->context, file->item_ids, item_rows(file), entries));
    POLYAD_TRY(polyad_ranks_reduce(t->context, POLYAD_MAX, POLYAD_I64, &most, 1));
    for (int64_t begin = 0; begin < most; begin += ROUND_RATINGS)
        POLYAD_TRY(end_round(t, MIN(begin + ROUND_RATINGS, entries)));
    return POLYAD_OK;
}

polyad_status polyad_ratings_take_part(polyad_dealer *dealer, const polyad_ratings_layout *layout,
                                       polyad_ratings_file *file)
{
    taker t = {.context = dealer->context, .file = file};
    if (layout)
        t.layout = *layout;
    polyad_status status = layout ? take_text(&t, dealer) : take_matrix(&t);
    if (status == POLYAD_OK)
        status = choose_owners(&t, dealer->input);
    if (status == POLYAD_OK)
        status = send_ratings(&t);
    free(t.round_ends);
    polyad_free(t.blocks);
    polyad_free(t.owners);
    polyad_free(t.counts);
    polyad_free(t.sent);
    polyad_free(t.received);
    polyad_ratings_file_free(&t.arrived);
    return status;
}
