/* A stream whose rows are spread over ranks. A window falls to the rank with its last row, which is sent the others. */
#include "graphs/qr/stream.h"

#include <polyad/ranks.h>
#include <string.h>
#include <sys/param.h>

struct rows {
    int64_t begin, end;
};

struct handover {
    polyad_qr_stream *stream;
    int rank, ranks;
    int64_t *bounds; /* rank r has pushed the rows from bounds[r] up to bounds[r + 1] */
    int64_t *sent_counts, *received_counts;
    const char *pushed[STREAM_ARRAYS];
    char *received[STREAM_ARRAYS];
};

static size_t bytes_of(const struct handover *handover, int array, int64_t rows)
{
    const polyad_qr_options *options = &handover->stream->plan->options;
    return (size_t)(rows * (array == STREAM_ROWS ? options->columns : options->right_hand_sides)) *
           qr_element_bytes(options);
}

static int64_t windows_within(const polyad_qr_options *options, int64_t rows)
{
    return rows < options->window ? 0 : (rows - options->window) / options->stride + 1;
}

/* Where the first window that is not complete within so many rows begins. */
static int64_t next_beginning(const polyad_qr_options *options, int64_t rows)
{
    return windows_within(options, rows) * options->stride;
}

/* The rows before a rank's part that its windows hold. Rank 0 has those already, and wants them for the next call. */
static struct rows wanted_by(const struct handover *handover, int rank)
{
    const polyad_qr_options *options = &handover->stream->plan->options;
    int64_t end = handover->bounds[rank ? rank : handover->ranks];
    bool is_idle = rank && windows_within(options, end) == windows_within(options, handover->bounds[rank + 1]);
    return (struct rows){is_idle ? end : MIN(end, next_beginning(options, end)), end};
}

static struct rows own_part(const struct handover *handover)
{
    return (struct rows){handover->bounds[handover->rank], handover->bounds[handover->rank + 1]};
}

static struct rows carried_rows(const struct handover *handover)
{
    int64_t end = handover->bounds[0];
    return (struct rows){handover->rank ? end : next_beginning(&handover->stream->plan->options, end), end};
}

/* Appends those of the rows at `from` that are wanted to a message, or only counts them. */
static int64_t pack(const struct handover *handover, int array, char *message, int64_t length, const char *from,
                    struct rows held, struct rows wanted)
{
    int64_t begin = MAX(held.begin, wanted.begin);
    int64_t count = MAX(0, MIN(held.end, wanted.end) - begin);
    if (message && count)
        memcpy(message + bytes_of(handover, array, length), from + bytes_of(handover, array, begin - held.begin),
               bytes_of(handover, array, count));
    return length + count;
}

static int64_t pack_all(const struct handover *handover, int array, char *message)
{
    int64_t length = 0;
    for (int rank = 0; rank < handover->ranks; rank++) {
        int64_t before = length;
        struct rows wanted = wanted_by(handover, rank);
        length =
            pack(handover, array, message, length, handover->stream->carried[array], carried_rows(handover), wanted);
        length = pack(handover, array, message, length, handover->pushed[array], own_part(handover), wanted);
        handover->sent_counts[rank] = length - before;
    }
    return length;
}

static polyad_status exchange(struct handover *handover, int array)
{
    size_t row_bytes = bytes_of(handover, array, 1);
    char *message = NULL;
    POLYAD_TRY(polyad_allocate(&message, pack_all(handover, array, NULL), row_bytes, "rows for other ranks"));
    pack_all(handover, array, message);
    polyad_status status =
        polyad_ranks_exchange(handover->stream->plan->context, row_bytes, message, handover->sent_counts,
                              &handover->received[array], handover->received_counts);
    polyad_free(message);
    return status;
}

static polyad_status push_from(const struct handover *handover, const char *const *arrays, struct rows held,
                               int64_t first)
{
    int64_t skipped = MAX(0, first - held.begin);
    if (held.begin + skipped >= held.end)
        return POLYAD_OK;
    const char *sides = arrays[STREAM_SIDES];
    return polyad_qr_take_rows(handover->stream, arrays[STREAM_ROWS] + bytes_of(handover, STREAM_ROWS, skipped),
                               sides ? sides + bytes_of(handover, STREAM_SIDES, skipped) : NULL,
                               held.end - held.begin - skipped);
}

static polyad_status deliver_own_windows(const struct handover *handover)
{
    polyad_qr_stream *stream = handover->stream;
    const polyad_qr_options *options = &stream->plan->options;
    struct rows part = own_part(handover);
    if (windows_within(options, part.begin) == windows_within(options, part.end))
        return POLYAD_OK;
    int64_t first = next_beginning(options, part.begin);
    stream->progress = (struct progress){.delivered = windows_within(options, part.begin)};
    POLYAD_TRY(push_from(handover, (const char *const *)(handover->rank ? handover->received : stream->carried),
                         (struct rows){first, part.begin}, first));
    POLYAD_TRY(push_from(handover, handover->pushed, part, first));
    return polyad_qr_flush(stream);
}

static polyad_status hand_over(struct handover *handover, int64_t count)
{
    polyad_qr_stream *stream = handover->stream;
    POLYAD_TRY(polyad_allocate(&handover->bounds, 3 * handover->ranks + 1, sizeof(int64_t), "the parts' bounds"));
    handover->sent_counts = handover->bounds + handover->ranks + 1;
    handover->received_counts = handover->sent_counts + handover->ranks;
    POLYAD_TRY(polyad_ranks_gather(stream->plan->context, &count, sizeof count, handover->bounds + 1));
    handover->bounds[0] = stream->rows_in_parts;
    for (int rank = 0; rank < handover->ranks; rank++)
        handover->bounds[rank + 1] += handover->bounds[rank];
    POLYAD_TRY(exchange(handover, STREAM_ROWS));
    if (stream->plan->options.right_hand_sides)
        POLYAD_TRY(exchange(handover, STREAM_SIDES));
    POLYAD_TRY(deliver_own_windows(handover));

    stream->rows_in_parts = handover->bounds[handover->ranks];
    for (int array = 0; handover->rank == 0 && array < STREAM_ARRAYS; array++) {
        polyad_free(stream->carried[array]);
        stream->carried[array] = handover->received[array];
        handover->received[array] = NULL;
    }
    return POLYAD_OK;
}

/* Collective. Ranks that cut the stream in different ways would misread each other's rows. */
static polyad_status check_part(const polyad_qr_stream *stream, const void *rows, const void *sides, int64_t count)
{
    const polyad_qr_options *options = &stream->plan->options;
    const int64_t own[] = {options->columns, options->window,     options->stride,      options->right_hand_sides,
                           options->type,    options->is_complex, stream->rows_in_parts};
    int64_t first[sizeof own / sizeof *own];
    memcpy(first, own, sizeof own);
    POLYAD_TRY(polyad_ranks_broadcast(stream->plan->context, 0, first, sizeof first));
    POLYAD_TRY(polyad_qr_check_push(stream, rows, sides, count));
    if (!stream->rows_in_parts && (stream->progress.held || stream->progress.delivered))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the stream began with polyad_qr_push, and must go on with it");
    if (memcmp(first, own, sizeof own) != 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the plan, or the stream's length so far, is not as on rank 0");
    return POLYAD_OK;
}

polyad_status polyad_qr_push_part(polyad_qr_stream *stream, const void *rows, const void *sides, int64_t count)
{
    if (!stream || polyad_context_ranks(stream->plan->context) == 1)
        return polyad_qr_push(stream, rows, sides, count);
    polyad_context *context = stream->plan->context;
    struct handover handover = {.stream = stream,
                                .rank = polyad_context_rank(context),
                                .ranks = polyad_context_ranks(context),
                                .pushed = {rows, sides}};
    POLYAD_TRY(polyad_ranks_agree(context, check_part(stream, rows, sides, count)));
    polyad_ranks_begin(context);
    polyad_status status = polyad_ranks_end(context, hand_over(&handover, count));
    stream->progress.has_failed = status != POLYAD_OK;
    for (int array = 0; array < STREAM_ARRAYS; array++)
        polyad_free(handover.received[array]);
    polyad_free(handover.bounds);
    return status;
}
