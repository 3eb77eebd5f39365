/* The Trace Event format, which Perfetto opens: a process for each rank, and a thread for each lane. */
#include "io/trace/json_stream.h"
#include "io/trace/links.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    /* Each arrow is two events, and a node may wait for hundreds. */
    MOST_ARROWS = 4
};

struct writer {
    const polyad_trace_log *log;
    struct json_stream stream;
    json_int_t last_id;
};

/* From whole nanoseconds, so that spans which touch do not overlap once they are read. */
static double microseconds(double from, double to)
{
    return (double)(polyad_nanoseconds(to) - polyad_nanoseconds(from)) / 1e3;
}

/* Perfetto keeps process and thread 0 for itself, and takes a thread with its process's number for the main one. */
static int process_id(int32_t rank)
{
    return rank + 1;
}

static int thread_id(const polyad_trace_log *log, int32_t lane)
{
    return log->ranks + 1 + lane;
}

/* clang-format off */
static void name_lanes(struct writer *writer)
{
    const polyad_trace_log *log = writer->log;
    for (int32_t rank = 0; rank < log->ranks; rank++)
        polyad_json_item(&writer->stream, json_pack("{ss ss si s{so}}",
            "ph", "M", "name", "process_name", "pid", process_id(rank),
            "args", "name", json_sprintf("rank %d", rank)));
    for (int32_t lane = 0; lane < log->lane_count; lane++)
        polyad_json_item(&writer->stream, json_pack("{ss ss si si s{so}}",
            "ph", "M", "name", "thread_name", "pid", process_id(log->lanes[lane].rank), "tid", thread_id(log, lane),
            "args", "name", polyad_json_name(log, log->lanes[lane].name)));
}

/* Runs and transfers may overlap their like, which only this kind of event can. It takes `details`. */
static void add_interval(struct writer *writer, const char *category, json_t *name, int32_t rank, const double times[2],
                         json_t *details)
{
    writer->last_id++;
    for (int end = 0; end < 2; end++)
        polyad_json_item(&writer->stream, json_pack("{ss ss sO sI si si sf so}",
            "ph", end ? "e" : "b", "cat", category, "name", name, "id", writer->last_id,
            "pid", process_id(rank), "tid", process_id(rank), "ts", microseconds(0, times[end]),
            "args", end ? json_object() : details));
    json_decref(name);
}

static void add_run(struct writer *writer, const polyad_trace_run *run)
{
    const polyad_trace_plan *plan = &writer->log->plans[run->plan];
    add_interval(writer, "run", json_string("plans"), plan->rank, (double[]){run->start, run->end},
                 json_pack("{so si}", "name", polyad_json_name(writer->log, plan->name), "plan", run->plan));
}

static void add_transfer(struct writer *writer, const polyad_trace_transfer *transfer)
{
    const polyad_trace_log *log = writer->log;
    json_t *route = transfer->peer < 0 ? json_sprintf("%s to %s", log->text + transfer->from, log->text + transfer->to)
                                       : json_sprintf("to rank %d", transfer->peer);
    add_interval(writer, "transfer", route, transfer->rank, (double[]){transfer->start, transfer->end},
                 json_pack("{so sI sI sI sb}",
                     "data", polyad_json_name(log, transfer->data),
                     "first_row", (json_int_t)transfer->first_row,
                     "rows", (json_int_t)transfer->rows,
                     "bytes", (json_int_t)transfer->bytes,
                     "only_queued", transfer->only_queued));
}

static void add_complete_event(struct writer *writer, const polyad_trace_span *span)
{
    static const char *const timings[] = {
        [POLYAD_TIMED_ALONE] = "alone", [POLYAD_TIMED_IN_QUEUE] = "queue", [POLYAD_TIMED_IN_CAPTURE] = "capture"};
    const polyad_trace_log *log = writer->log;
    const polyad_trace_node *node = &log->nodes[span->node];
    polyad_json_item(&writer->stream, json_pack("{ss ss so si si sf sf s{si si si so so ss}}",
        "ph", "X", "cat", "task", "name", polyad_json_name(log, node->codelet),
        "pid", process_id(log->lanes[span->lane].rank), "tid", thread_id(log, span->lane),
        "ts", microseconds(0, span->start), "dur", microseconds(span->start, span->end),
        "args",
            "plan", node->plan,
            "node", span->node - log->plans[node->plan].nodes.first,
            "task", node->task,
            "flops", polyad_json_cost(node->flops),
            "bytes", polyad_json_cost(node->bytes),
            "timed", timings[span->timing]));
}

/* An arrow's end belongs to the span around its time. The middle is in no neighbour. */
static void add_arrow_end(struct writer *writer, const char *phase, const polyad_trace_span *span)
{
    polyad_json_item(&writer->stream, json_pack("{ss ss ss ss sI si si sf}",
        "ph", phase, "cat", "dependency", "name", "dependency", "bp", "e", "id", writer->last_id,
        "pid", process_id(writer->log->lanes[span->lane].rank), "tid", thread_id(writer->log, span->lane),
        "ts", microseconds(0, (span->start + span->end) / 2)));
}
/* clang-format on */

static int latest_first(const void *a, const void *b)
{
    return *(const int32_t *)b - *(const int32_t *)a;
}

/* The nodes of a fused block follow each other on their lane, which needs no arrow. */
static void add_span(void *user, const struct linked_span *linked)
{
    struct writer *writer = user;
    const polyad_trace_span *spans = writer->log->spans;
    add_complete_event(writer, &spans[linked->span]);
    if (writer->log->nodes[spans[linked->span].node].is_fused)
        return;
    qsort(linked->predecessors, (size_t)linked->predecessor_count, sizeof(int32_t), latest_first);
    for (int32_t i = 0; i < MIN(linked->predecessor_count, MOST_ARROWS); i++) {
        writer->last_id++;
        add_arrow_end(writer, "s", &spans[linked->predecessors[i]]);
        add_arrow_end(writer, "f", &spans[linked->span]);
    }
}

static void mark_the_limit(struct writer *writer)
{
    const polyad_trace_log *log = writer->log;
    polyad_json_item(&writer->stream,
                     json_pack("{ss ss ss si sf s{sI}}", "ph", "i", "s", "g", "name", "the trace is full", "pid",
                               process_id(0), "ts", microseconds(0, log->kept_seconds), "args", "spans_left_out",
                               (json_int_t)log->spans_left_out));
}

polyad_status polyad_trace_write_perfetto(const polyad_trace_log *log, FILE *file)
{
    struct writer writer = {.log = log, .stream.file = file};
    polyad_json_list(&writer.stream, "traceEvents");
    name_lanes(&writer);
    POLYAD_TRY(polyad_trace_link(log, add_span, &writer));
    for (int64_t i = 0; i < log->run_count; i++)
        add_run(&writer, &log->runs[i]);
    for (int64_t i = 0; i < log->transfer_count; i++)
        add_transfer(&writer, &log->transfers[i]);
    if (log->kept_seconds < log->seconds)
        mark_the_limit(&writer);
    return polyad_json_end(&writer.stream);
}
