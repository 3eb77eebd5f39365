/* The page, and after it the log as JSON. page/model.js reads that, and names the columns. */
#include "io/trace/json_stream.h"
#include "io/trace/links.h"

#include <string.h>

/* The build makes it from page/. It leaves the body open. */
extern const unsigned char polyad_trace_page[];

struct writer {
    const polyad_trace_log *log;
    struct json_stream stream;
};

/* Takes both, and gives NULL if either is. */
static json_t *append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *summary_row(const polyad_trace_log *log)
{
    return json_pack("[is iI II]", log->title, polyad_version(), log->ranks, polyad_nanoseconds(log->seconds),
                     polyad_nanoseconds(log->kept_seconds), (json_int_t)log->spans_left_out);
}

static json_t *lane_row(const polyad_trace_log *log, int64_t index)
{
    const polyad_trace_lane *lane = &log->lanes[index];
    return json_pack("[iib]", lane->name, lane->rank, lane->device == POLYAD_DEVICE_AUTO);
}

static json_t *plan_row(const polyad_trace_log *log, int64_t index)
{
    const polyad_trace_plan *plan = &log->plans[index];
    return json_pack("[ii ii]", plan->name, plan->rank, plan->nodes.first, plan->nodes.count);
}

static json_t *stage_row(const polyad_trace_log *log, int64_t index)
{
    return json_pack("[ii]", log->stages[index].next[0], log->stages[index].next[1]);
}

static json_t *node_row(const polyad_trace_log *log, int64_t index)
{
    const polyad_trace_node *node = &log->nodes[index];
    json_t *predecessors = json_array();
    FOR_RANGE (i, node->predecessors)
        predecessors = append(predecessors, json_integer(index - log->predecessors[i]));
    return json_pack("[iiii b oo ii o]", node->codelet, node->plan, node->stage, node->task, node->is_fused,
                     polyad_json_cost(node->flops), polyad_json_cost(node->bytes), node->operands.first,
                     node->operands.count, predecessors);
}

static json_t *operand_row(const polyad_trace_log *log, int64_t index)
{
    const polyad_trace_operand *operand = &log->operands[index];
    return json_pack("[iiis III]", operand->parameter, operand->data, operand->access, polyad_type_name(operand->type),
                     (json_int_t)operand->first_row, (json_int_t)operand->rows, (json_int_t)operand->columns);
}

static json_t *run_row(const polyad_trace_log *log, int64_t index)
{
    const polyad_trace_run *run = &log->runs[index];
    return json_pack("[IIi]", polyad_nanoseconds(run->start), polyad_nanoseconds(run->end), run->plan);
}

static json_t *transfer_row(const polyad_trace_log *log, int64_t index)
{
    const polyad_trace_transfer *transfer = &log->transfers[index];
    return json_pack("[II III iiiii b]", polyad_nanoseconds(transfer->start), polyad_nanoseconds(transfer->end),
                     (json_int_t)transfer->first_row, (json_int_t)transfer->rows, (json_int_t)transfer->bytes,
                     transfer->data, transfer->from, transfer->to, transfer->rank, transfer->peer,
                     transfer->only_queued);
}

static json_t *curve_row(const polyad_trace_log *log, int64_t index)
{
    const polyad_trace_curve *curve = &log->curves[index];
    json_t *xs = json_array(), *ys = json_array();
    for (int32_t i = 0; i < curve->count; i++) {
        double x = curve->points[i][0];
        xs = append(xs, x >= 0 && x < INT32_MAX && x == (int32_t)x ? json_integer((int32_t)x) : json_real(x));
        ys = append(ys, json_real(curve->points[i][1]));
    }
    return json_pack("[iiii oo]", curve->title, curve->x_name, curve->y_name, curve->name, xs, ys);
}

static void add_list(struct writer *writer, const char *key, int64_t count,
                     json_t *(*row)(const polyad_trace_log *log, int64_t index))
{
    polyad_json_list(&writer->stream, key);
    for (int64_t i = 0; i < count; i++)
        polyad_json_item(&writer->stream, row(writer->log, i));
}

static void add_names(struct writer *writer)
{
    const polyad_trace_log *log = writer->log;
    polyad_json_list(&writer->stream, "names");
    for (int32_t name = 0; name < log->text_count; name += (int32_t)strlen(log->text + name) + 1)
        polyad_json_item(&writer->stream, json_pack("[io]", name, polyad_json_name(log, name)));
}

static void add_span(void *user, const struct linked_span *linked)
{
    struct writer *writer = user;
    const polyad_trace_span *span = &writer->log->spans[linked->span];
    json_int_t start = polyad_nanoseconds(span->start);
    polyad_json_item(&writer->stream, json_pack("[II iiii]", start, polyad_nanoseconds(span->end) - start, span->node,
                                                span->lane, span->timing, linked->cause));
}

polyad_status polyad_trace_write_html(const polyad_trace_log *log, FILE *file)
{
    struct writer writer = {.log = log, .stream.file = file};
    fputs((const char *)polyad_trace_page, file);
    fputs("<script type=\"application/json\" id=\"log\">", file);
    polyad_json_list(&writer.stream, "summary");
    polyad_json_item(&writer.stream, summary_row(log));
    add_names(&writer);
    add_list(&writer, "lanes", log->lane_count, lane_row);
    add_list(&writer, "plans", log->plan_count, plan_row);
    add_list(&writer, "stages", log->stage_count, stage_row);
    add_list(&writer, "nodes", log->node_count, node_row);
    add_list(&writer, "operands", log->operand_count, operand_row);
    add_list(&writer, "runs", log->run_count, run_row);
    add_list(&writer, "transfers", log->transfer_count, transfer_row);
    add_list(&writer, "curves", log->curve_count, curve_row);
    polyad_json_list(&writer.stream, "spans");
    POLYAD_TRY(polyad_trace_link(log, add_span, &writer));
    POLYAD_TRY(polyad_json_end(&writer.stream));
    fputs("</script>\n", file);
    return POLYAD_OK;
}
