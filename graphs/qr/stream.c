/* A stream gathers the rows of one batch, has the plan run on them, and keeps what the next batch shares. */
#include "graphs/qr/stream.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

polyad_status polyad_qr_stream_create(polyad_qr_plan *plan, const polyad_qr_receiver *receiver,
                                      polyad_qr_stream **stream)
{
    *stream = NULL;
    if (!plan || !receiver)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the plan or the receiver is NULL");
    if (plan->options.on_device && receiver->receive)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "results that stay on the device go to receive_batch, not receive");
    polyad_qr_stream *made = NULL;
    POLYAD_TRY(polyad_allocate(&made, 1, sizeof *made, "a stream"));
    *made = (polyad_qr_stream){
        .plan = plan, .receiver = *receiver, .sample_bytes = qr_row_bytes(&plan->own[QR_OWN_SAMPLES])};
    polyad_status status = POLYAD_OK;
    for (int i = 0; status == POLYAD_OK && i < qr_own_count(plan); i++)
        status = polyad_allocate(&made->own[i], plan->own[i].rows, qr_row_bytes(&plan->own[i]), "a window's rows");
    if (status == POLYAD_OK)
        *stream = made;
    else
        polyad_qr_stream_destroy(made);
    return status;
}

void polyad_qr_stream_destroy(polyad_qr_stream *stream)
{
    if (!stream)
        return;
    for (int i = 0; i < QR_OWN_COUNT; i++)
        polyad_free(stream->own[i]);
    for (int array = 0; array < STREAM_ARRAYS; array++)
        polyad_free(stream->carried[array]);
    polyad_free(stream);
}

static char *sample_at(const polyad_qr_stream *stream, int64_t row)
{
    return stream->own[QR_OWN_SAMPLES] + (size_t)row * stream->sample_bytes;
}

static polyad_status bind_own_memory(const polyad_qr_stream *stream, struct qr_batch_graph *graph)
{
    for (int i = 0; i < qr_own_count(stream->plan); i++) {
        int64_t skipped = (stream->progress.passed - graph->first) * stream->plan->arguments.stride;
        char *address = i == QR_OWN_SAMPLES ? sample_at(stream, skipped) : stream->own[i];
        if (graph->addresses[i] != address)
            POLYAD_TRY(polyad_plan_bind(graph->plan, graph->own[i], address));
        graph->addresses[i] = address;
    }
    return POLYAD_OK;
}

/* As in a binary counter, the lowest bit of the batch's number tells the highest level that needs a new factor. */
static polyad_status run_batch(polyad_qr_stream *stream, int64_t windows)
{
    polyad_qr_plan *plan = stream->plan;
    struct qr_batch_graph *graph = &plan->graphs[ffsll(stream->progress.passed / plan->schedule.batch)];
    POLYAD_TRY(bind_own_memory(stream, graph));
    plan->delivery = (struct qr_delivery){stream->receiver, stream->progress.delivered, windows, ""};
    plan->is_running = true;
    polyad_status status = polyad_plan_run(graph->plan);
    plan->is_running = false;
    return status != POLYAD_OK && *plan->delivery.failure ? polyad_fail(status, "%s", plan->delivery.failure) : status;
}

static int64_t samples_for_next_batch(const polyad_qr_stream *stream)
{
    return qr_samples_in(stream->plan, stream->progress.passed + stream->plan->schedule.batch);
}

/* A batch that is not full is made up with zeros, and ends its tree. */
static polyad_status deliver_complete_windows(polyad_qr_stream *stream)
{
    const polyad_qr_plan *plan = stream->plan;
    struct progress *progress = &stream->progress;
    if (progress->held < qr_samples_in(plan, progress->passed + 1))
        return POLYAD_OK;
    int64_t missing = samples_for_next_batch(stream) - progress->held;
    int64_t windows = plan->schedule.batch - howmany(missing, plan->arguments.stride);
    memset(sample_at(stream, progress->held), 0, (size_t)missing * stream->sample_bytes);
    polyad_status status = run_batch(stream, windows);
    progress->has_failed = status != POLYAD_OK;
    progress->delivered += windows;
    progress->passed += windows;
    if (missing || progress->passed >= plan->schedule.shared) {
        int64_t dropped = progress->passed * plan->arguments.stride;
        progress->passed = 0;
        progress->held -= dropped;
        memmove(sample_at(stream, 0), sample_at(stream, dropped), (size_t)progress->held * stream->sample_bytes);
    }
    return status;
}

static polyad_status check_idle(const polyad_qr_stream *stream)
{
    if (!stream)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the stream is NULL");
    if (stream->plan->is_running)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the plan is in use: its streams must take turns");
    return POLYAD_OK;
}

static polyad_status check_usable(const polyad_qr_stream *stream)
{
    POLYAD_TRY(check_idle(stream));
    if (stream->progress.has_failed)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the stream has failed, and windows of it are lost");
    return POLYAD_OK;
}

polyad_status polyad_qr_check_push(const polyad_qr_stream *stream, const void *rows, const void *sides, int64_t count)
{
    POLYAD_TRY(check_usable(stream));
    const polyad_qr_options *options = &stream->plan->options;
    if (count < 0 || (count && !rows))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the rows are NULL, or their count is negative");
    if (count && !sides != !options->right_hand_sides)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the plan has %" PRId64 " right-hand sides, but they are %sNULL",
                           options->right_hand_sides, sides ? "not " : "");
    return POLYAD_OK;
}

polyad_status polyad_qr_take_rows(polyad_qr_stream *stream, const void *rows, const void *sides, int64_t count)
{
    const polyad_qr_options *options = &stream->plan->options;
    size_t row_bytes = (size_t)options->columns * qr_element_bytes(options);
    size_t side_bytes = (size_t)options->right_hand_sides * qr_element_bytes(options);
    struct progress *progress = &stream->progress;
    for (size_t i = 0; i < (size_t)count; i++) {
        bool is_in_a_window = progress->phase < options->window;
        progress->phase = progress->phase + 1 == options->stride ? 0 : progress->phase + 1;
        if (!is_in_a_window)
            continue;
        char *end = mempcpy(sample_at(stream, progress->held++), (const char *)rows + i * row_bytes, row_bytes);
        if (sides)
            memcpy(end, (const char *)sides + i * side_bytes, side_bytes);
        if (progress->held == samples_for_next_batch(stream))
            POLYAD_TRY(deliver_complete_windows(stream));
    }
    return POLYAD_OK;
}

polyad_status polyad_qr_push(polyad_qr_stream *stream, const void *rows, const void *sides, int64_t count)
{
    POLYAD_TRY(polyad_qr_check_push(stream, rows, sides, count));
    if (stream->rows_in_parts)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the stream began with polyad_qr_push_part, and must go on with it");
    return polyad_qr_take_rows(stream, rows, sides, count);
}

polyad_status polyad_qr_flush(polyad_qr_stream *stream)
{
    POLYAD_TRY(check_usable(stream));
    return deliver_complete_windows(stream);
}

polyad_status polyad_qr_finish(polyad_qr_stream *stream)
{
    POLYAD_TRY(check_idle(stream));
    polyad_status status = polyad_qr_flush(stream);
    int64_t rows = stream->rows_in_parts ? stream->rows_in_parts : stream->progress.held;
    if (status == POLYAD_OK && stream->progress.delivered == 0 && rows < stream->plan->options.window)
        status = polyad_fail(POLYAD_ERROR_INPUT, "the stream has %" PRId64 " rows, fewer than the window of %" PRId64,
                             rows, stream->plan->options.window);
    stream->progress = (struct progress){0};
    stream->rows_in_parts = 0;
    return status;
}
