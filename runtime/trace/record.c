/* What goes into a trace while plans run. */
#include "runtime/mpi/sharing.h"
#include "runtime/trace/hooks.h"
#include "runtime/trace/trace.h"

#include <math.h>

static bool introduce(struct trace *trace, polyad_plan *plan)
{
    struct traced *traced = &plan->traced;
    if (traced->serial != trace->serial) {
        *traced = (struct traced){.serial = trace->serial, .plan = polyad_trace_describe(trace, plan)};
        traced->first_node = traced->plan < 0 ? 0 : trace->plans.items[traced->plan].nodes.first;
    }
    if (plan->attached && !traced->has_workers && !(traced->has_workers = polyad_trace_add_workers(trace, plan)))
        return false;
    traced->caller_lane = plan->needs_workers ? 0 : polyad_trace_caller_lane(trace);
    return traced->plan >= 0 && traced->caller_lane >= 0;
}

void polyad_trace_begin_run(polyad_plan *plan)
{
    struct trace *trace = plan->graph->context->trace;
    /* The time of a plan that a job runs for itself is in the job's span. */
    if (!trace || (polyad_is_executing() && !plan->needs_workers))
        return;
    pthread_mutex_lock(&trace->lock);
    bool fits = introduce(trace, plan) && TRACE_RESERVE(trace, runs, 1);
    double now = polyad_clock() - trace->began;
    plan->traced.run = fits ? TRACE_APPEND(trace, runs, (polyad_trace_run){now, now, plan->traced.plan}) : -1;
    plan->traced.trace = trace;
    trace->running++;
    pthread_mutex_unlock(&trace->lock);
}

void polyad_trace_end_run(polyad_plan *plan)
{
    struct trace *trace = plan->traced.trace;
    if (!trace)
        return;
    pthread_mutex_lock(&trace->lock);
    if (plan->traced.run >= 0)
        trace->runs.items[plan->traced.run].end = polyad_clock() - trace->began;
    plan->traced.trace = NULL;
    trace->running--;
    pthread_mutex_unlock(&trace->lock);
}

static polyad_trace_timing timing_of(const struct task *task, struct executor executor)
{
    if (executor.gpu < 0 || task->regions[executor.gpu].runs <= STEPWISE_RUNS)
        return POLYAD_TIMED_ALONE;
    return task->regions[executor.gpu].recording ? POLYAD_TIMED_IN_CAPTURE : POLYAD_TIMED_IN_QUEUE;
}

void polyad_trace_add_span(const struct task *task, int64_t node, struct executor executor, double start, double end)
{
    const struct traced *traced = &task->plan->traced;
    struct trace *trace = traced->trace;
    if (!trace)
        return;
    if (traced->run < 0) {
        atomic_fetch_add_explicit(&trace->spans_of_runs_left_out, 1, memory_order_relaxed);
        return;
    }
    int64_t slot = atomic_fetch_add_explicit(&trace->spans_offered, 1, memory_order_relaxed);
    if (slot < trace->max_spans) {
        int32_t lane = executor.worker < 0 ? traced->caller_lane : trace->worker_lanes[executor.worker];
        trace->spans[slot] = (polyad_trace_span){.start = start - trace->began,
                                                 .end = end - trace->began,
                                                 .node = traced->first_node + (int32_t)node,
                                                 .run = traced->run,
                                                 .lane = lane,
                                                 .timing = timing_of(task, executor)};
    } else if (slot == trace->max_spans) {
        pthread_mutex_lock(&trace->lock);
        trace->filled = fmin(trace->filled, end - trace->began);
        pthread_mutex_unlock(&trace->lock);
    }
}

void polyad_trace_add_transfer(const polyad_plan *plan, struct transfer transfer)
{
    struct trace *trace = plan->traced.trace;
    if (!trace)
        return;
    double end = polyad_clock();
    struct piece piece = transfer.piece;
    int64_t rows = piece.rows.end - piece.rows.begin;
    pthread_mutex_lock(&trace->lock);
    if (TRACE_RESERVE(trace, transfers, 1))
        trace->transfers.items[trace->transfers.count++] =
            (polyad_trace_transfer){.start = transfer.start - trace->began,
                                    .end = end - trace->began,
                                    .first_row = piece.rows.begin,
                                    .rows = rows,
                                    .bytes = rows * row_bytes(&piece.data->view),
                                    .data = polyad_trace_name(trace, piece.data->name),
                                    .from = polyad_trace_memory_name(trace, transfer.from),
                                    .to = polyad_trace_memory_name(trace, transfer.to),
                                    .peer = -1,
                                    .only_queued = transfer.only_queued};
    pthread_mutex_unlock(&trace->lock);
}

void polyad_trace_add_messages(const polyad_plan *plan, int64_t round, const char *data, double start)
{
    struct trace *trace = plan->traced.trace;
    if (!trace)
        return;
    double end = polyad_clock();
    const struct sharing *sharing = plan->graph->sharing;
    pthread_mutex_lock(&trace->lock);
    FOR_SPAN (i, sharing->rounds.items[round].messages) {
        const struct message *message = &sharing->messages.items[i];
        if (message->direction == SEND && TRACE_RESERVE(trace, transfers, 1))
            trace->transfers.items[trace->transfers.count++] =
                (polyad_trace_transfer){.start = start - trace->began,
                                        .end = end - trace->began,
                                        .first_row = message->rows.list ? -1 : message->rows.first,
                                        .rows = message->rows.count,
                                        .bytes = message->rows.count * sharing->rounds.items[round].row_bytes,
                                        .data = polyad_trace_name(trace, data),
                                        .peer = message->peer};
    }
    pthread_mutex_unlock(&trace->lock);
}
