/* A trace's life, and its memory. */
#include "runtime/trace/trace.h"

#include "runtime/environment.h"

#include <errno.h>
#include <math.h>
#include <polyad/ranks.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    DEFAULT_SPANS = 250000,
    MOST_SPANS = 10000000, /* so that every place fits 32 bits */
    ROOM_PER_SPAN = 128,
    LEAST_ROOM = 1 << 20,
    MOST_NAME_BYTES = 1024,
    MOST_PROBES = 8,
    MOST_CURVE_NAME_BYTES = 1 << 19
};

void polyad_trace_options_init(polyad_trace_options *options)
{
    *options = (polyad_trace_options){.max_spans = DEFAULT_SPANS};
    const char *spans = polyad_getenv("POLYAD_TRACE_SPANS");
    char *end = NULL;
    if (spans && *spans)
        options->max_spans = strtoll(spans, &end, 10);
    if (end && *end)
        options->max_spans = 0;
}

bool polyad_trace_reserve(struct trace *trace, void *items_address, int64_t *capacity, int64_t count, int64_t more,
                          size_t size)
{
    int64_t bytes = more * (int64_t)size;
    if (isinf(trace->filled) && bytes <= trace->room &&
        polyad_list_reserve(items_address, capacity, count + more, size) == POLYAD_OK) {
        trace->room -= bytes;
        return true;
    }
    trace->filled = fmin(trace->filled, polyad_clock() - trace->began);
    return false;
}

static bool is_named(const struct trace *trace, int32_t place, const char *name)
{
    return strncmp(trace->text.items + place, name, MOST_NAME_BYTES) == 0;
}

/* The slot that has the name, or else a free one or one to take over. */
static int32_t *slot_for(struct trace *trace, const char *name, size_t length)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 31 + (unsigned char)name[i];
    int32_t *slot = NULL;
    for (uint32_t probe = 0; probe < MOST_PROBES && (!slot || (*slot && !is_named(trace, *slot, name))); probe++)
        slot = &trace->recent_names[(hash + probe) % NAME_SLOTS];
    return slot;
}

/* Curves go on when the rest is full, so names have a little room of their own. */
int32_t polyad_trace_name(struct trace *trace, const char *name)
{
    size_t length = strnlen(name, MOST_NAME_BYTES);
    int32_t *recent = slot_for(trace, name, length);
    if (is_named(trace, *recent, name))
        return *recent;
    int64_t bytes = (int64_t)length + 1;
    if (trace->room - bytes < -MOST_CURVE_NAME_BYTES ||
        polyad_list_reserve(&trace->text.items, &trace->text.capacity, trace->text.count + bytes, 1) != POLYAD_OK)
        return 0;
    *recent = (int32_t)trace->text.count;
    *(char *)mempcpy(trace->text.items + *recent, name, length) = '\0';
    trace->text.count += bytes;
    trace->room -= bytes;
    return *recent;
}

static void destroy(struct trace *trace)
{
    if (!trace)
        return;
    free(trace->text.items);
    free(trace->lanes.items);
    free(trace->lane_threads.items);
    free(trace->plans.items);
    free(trace->stages.items);
    free(trace->nodes.items);
    free(trace->operands.items);
    free(trace->predecessors.items);
    free(trace->runs.items);
    free(trace->transfers.items);
    free(trace->curves.items);
    polyad_free(trace->spans);
    polyad_trace_free_gathered(&trace->gathered);
    pthread_mutex_destroy(&trace->lock);
    polyad_free(trace);
}

static polyad_status prepare(struct trace *trace, const polyad_trace_options *options, int ranks)
{
    static _Atomic int64_t traces;
    pthread_mutex_init(&trace->lock, NULL);
    trace->serial = ++traces;
    trace->filled = INFINITY;
    trace->max_spans = howmany(options->max_spans, ranks);
    trace->room = LEAST_ROOM + ROOM_PER_SPAN * trace->max_spans;
    POLYAD_TRY(polyad_allocate(&trace->spans, trace->max_spans, sizeof *trace->spans, "a trace"));
    POLYAD_TRY(LIST_APPEND(trace->text, '\0'));
    trace->title = polyad_trace_name(trace, options->title ? options->title : program_invocation_short_name);
    trace->began = polyad_clock();
    return POLYAD_OK;
}

static polyad_status check_idle(const polyad_context *context)
{
    if (!context->trace)
        return POLYAD_OK;
    pthread_mutex_lock(&context->trace->lock);
    int running = context->trace->running;
    pthread_mutex_unlock(&context->trace->lock);
    return running ? polyad_fail(POLYAD_ERROR_ARGUMENT, "a plan is still adding to the trace: wait for it") : POLYAD_OK;
}

polyad_status polyad_trace_begin(polyad_context *context, const polyad_trace_options *options)
{
    polyad_trace_options defaults;
    polyad_trace_options_init(&defaults);
    options = options ? options : &defaults;
    if (!context)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the context is NULL");
    POLYAD_TRY(check_idle(context));
    if (options->max_spans < 1 || options->max_spans > MOST_SPANS)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a trace's max_spans, or POLYAD_TRACE_SPANS, must be from 1 to %d",
                           MOST_SPANS);
    struct trace *trace = NULL;
    POLYAD_TRY(polyad_allocate(&trace, 1, sizeof *trace, "a trace"));
    polyad_status status = prepare(trace, options, polyad_context_ranks(context));
    destroy(status == POLYAD_OK ? context->trace : trace);
    if (status == POLYAD_OK)
        context->trace = trace;
    return status;
}

void polyad_trace_end(polyad_context *context)
{
    if (!context)
        return;
    destroy(context->trace);
    context->trace = NULL;
}

static polyad_status check_readable(const polyad_context *context)
{
    return context->trace
               ? check_idle(context)
               : polyad_fail(POLYAD_ERROR_ARGUMENT, "the context has no trace: call polyad_trace_begin first");
}

static void read_own(const struct trace *trace, polyad_trace_log *log)
{
    double seconds = polyad_clock() - trace->began;
    int64_t span_count = MIN(trace->spans_offered, trace->max_spans);
    /* clang-format off */
    *log = (polyad_trace_log){
        .text = trace->text.items,                 .text_count = trace->text.count,
        .lanes = trace->lanes.items,               .lane_count = trace->lanes.count,
        .plans = trace->plans.items,               .plan_count = trace->plans.count,
        .stages = trace->stages.items,             .stage_count = trace->stages.count,
        .nodes = trace->nodes.items,               .node_count = trace->nodes.count,
        .operands = trace->operands.items,         .operand_count = trace->operands.count,
        .predecessors = trace->predecessors.items, .predecessor_count = trace->predecessors.count,
        .runs = trace->runs.items,                 .run_count = trace->runs.count,
        .spans = trace->spans,                     .span_count = span_count,
        .transfers = trace->transfers.items,       .transfer_count = trace->transfers.count,
        .curves = trace->curves.items,             .curve_count = trace->curves.count,
        .title = trace->title,
        .ranks = 1,
        .seconds = seconds,
        .kept_seconds = fmin(trace->filled, seconds),
        .spans_left_out = trace->spans_offered - span_count + trace->spans_of_runs_left_out};
    /* clang-format on */
}

polyad_status polyad_trace_read(polyad_context *context, polyad_trace_log *log)
{
    if (!context)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the context is NULL");
    POLYAD_TRY(polyad_ranks_agree(context, check_readable(context)));
    read_own(context->trace, log);
    return context->world ? polyad_trace_gather(context, log) : POLYAD_OK;
}
