/*
 * A rank's lines of a text file. In each round, every rank gets a piece of whole lines, and reads that as an input of
 * its own. A plain file is one round.
 */
#include "io/dealer.h"
#include "io/scan.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    /* Of a stream. A piece ends with the line that reaches its size. */
    LEAST_PIECE_BYTES = 1 << 16,
    ROUND_BYTES = 1 << 23,
    LINE_ROOM = POLYAD_MAX_LINE_BYTES + 2
};

typedef struct taker {
    polyad_dealer *dealer;
    polyad_piece_reader *read;
    void *argument;
    int64_t next_line;
    int64_t *counts; /* two for each rank */
    char *text;      /* what was last received */
} taker;

/* Lines are counted first, so that messages can name them. */
static polyad_status read_piece(taker *t, polyad_input *piece, int64_t offset)
{
    polyad_context *context = t->dealer->context;
    polyad_batch batch = {.next_offset = offset};
    polyad_status status = polyad_text_next_batch(context, piece, &batch);
    free(batch.chunks);
    POLYAD_TRY(status);
    POLYAD_TRY(polyad_ranks_gather(context, &(int64_t){batch.next_line - 1}, sizeof(int64_t), t->counts));
    polyad_line first = {.begin = offset};
    for (int rank = 0; rank < polyad_context_ranks(context); t->next_line += t->counts[rank++])
        first.number = rank == polyad_context_rank(context) ? t->next_line : first.number;
    return t->read(t->argument, piece, &first);
}

/* The bytes to the end of the line that `text` is in. */
static polyad_status rest_of_line(const polyad_input *input, const char *text, int64_t *bytes)
{
    *bytes = polyad_skip_line(text) - text;
    if (*bytes >= LINE_ROOM)
        return polyad_input_fail(input, "a line is longer than the limit of %d bytes", POLYAD_MAX_LINE_BYTES);
    return POLYAD_OK;
}

static polyad_status find_border(taker *t, int64_t begin, int rank, int64_t *border)
{
    const polyad_input *input = t->dealer->input;
    int ranks = polyad_context_ranks(t->dealer->context);
    *border = rank == ranks ? input->file_bytes : begin + (input->file_bytes - begin) / ranks * rank;
    if (rank == 0 || rank == ranks)
        return POLYAD_OK;
    int64_t rest = 0;
    POLYAD_TRY(polyad_input_copy(input, *border, LINE_ROOM, t->text));
    POLYAD_TRY(rest_of_line(input, t->text, &rest));
    *border = MIN(*border + rest, input->file_bytes);
    return POLYAD_OK;
}

static polyad_status read_plain(taker *t, int64_t begin)
{
    int rank = polyad_context_rank(t->dealer->context);
    polyad_input piece = {.name = t->dealer->input->name, .descriptor = t->dealer->input->descriptor};
    POLYAD_TRY(polyad_allocate(&t->text, LINE_ROOM + POLYAD_INPUT_PADDING, 1, piece.name));
    POLYAD_TRY(find_border(t, begin, rank + 1, &piece.file_bytes));
    POLYAD_TRY(find_border(t, begin, rank, &begin));
    return read_piece(t, &piece, begin);
}

/* On rank 0: cuts the next round from `*offset`, and moves that on. */
static polyad_status cut_round(taker *t, int64_t *offset, int32_t *is_last)
{
    polyad_input *input = t->dealer->input;
    int ranks = polyad_context_ranks(t->dealer->context);
    int64_t round = MAX(ROUND_BYTES, (int64_t)LEAST_PIECE_BYTES * ranks);
    polyad_input_drop(input, *offset);
    POLYAD_TRY(polyad_input_extend(input, *offset + round + LINE_ROOM));
    *is_last = input->ended;
    round = *is_last ? input->end - *offset : round;
    for (int64_t rank = 0, begin = *offset; rank < ranks; rank++) {
        int64_t border = begin + round * (rank + 1) / ranks;
        int64_t rest = 0;
        POLYAD_TRY(rest_of_line(input, polyad_input_at(input, border), &rest));
        t->counts[rank] = MIN(border + rest, input->end) - *offset;
        *offset += t->counts[rank];
    }
    return POLYAD_OK;
}

/* The exchange leaves no room for the padding. */
static polyad_status read_received(taker *t, int64_t bytes)
{
    polyad_input piece = {.name = t->dealer->input->name, .end = bytes, .ended = true};
    POLYAD_TRY(polyad_allocate(&piece.window, bytes + POLYAD_INPUT_PADDING, 1, piece.name));
    memset(mempcpy(piece.window, t->text, (size_t)bytes), '\n', POLYAD_INPUT_PADDING);
    polyad_status status = read_piece(t, &piece, 0);
    polyad_free(piece.window);
    return status;
}

static polyad_status read_stream(taker *t, int64_t offset)
{
    polyad_context *context = t->dealer->context;
    int ranks = polyad_context_ranks(context);
    for (int32_t is_last = false; !is_last;) {
        memset(t->counts, 0, (size_t)ranks * sizeof *t->counts);
        if (polyad_context_rank(context) == 0)
            POLYAD_TRY(cut_round(t, &offset, &is_last));
        POLYAD_TRY(polyad_ranks_broadcast(context, 0, &is_last, sizeof is_last));
        polyad_free(t->text);
        POLYAD_TRY(polyad_ranks_exchange(context, 1, t->dealer->input->window, t->counts, &t->text, t->counts + ranks));
        POLYAD_TRY(read_received(t, t->counts[ranks]));
    }
    return POLYAD_OK;
}

polyad_status polyad_take_lines(polyad_dealer *dealer, const polyad_line *first, polyad_piece_reader *read,
                                void *argument)
{
    taker t = {.dealer = dealer, .read = read, .argument = argument, .next_line = first->number};
    POLYAD_TRY(
        polyad_allocate(&t.counts, INT64_C(2) * polyad_context_ranks(dealer->context), sizeof(int64_t), "reading"));
    polyad_status status = dealer->is_plain ? read_plain(&t, first->begin) : read_stream(&t, first->begin);
    polyad_free(t.counts);
    polyad_free(t.text);
    return status;
}
