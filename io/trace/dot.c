/* The graphs for Graphviz: a cluster for each plan, in it one for each stage, and in that one for each region. */
#include "io/trace/json_stream.h"

#include <inttypes.h>
#include <stdlib.h>

struct totals {
    int64_t runs;
    double seconds;
    bool captured;
};

struct writer {
    const polyad_trace_log *log;
    FILE *file;
    struct totals *totals; /* of each node */
    int32_t *by_task;      /* the nodes; those of a stage stay in its range */
};

/* Inside a label's quotes, where Graphviz would expand escapes and entities, and wants UTF-8. */
static void put_name(const struct writer *writer, int32_t name)
{
    json_t *valid = polyad_json_name(writer->log, name);
    for (const char *c = json_string_value(valid); c && *c; c++) {
        if (*c == '"' || *c == '\\')
            fputc('\\', writer->file);
        fputc((unsigned char)*c < ' ' ? ' ' : *c, writer->file);
        if (*c == '&')
            fputs("amp;", writer->file);
    }
    json_decref(valid);
}

static void put_time(const struct writer *writer, struct totals totals)
{
    if (totals.runs)
        fprintf(writer->file, "\\n%" PRId64 " x %.1f µs", totals.runs, 1e6 * totals.seconds / (double)totals.runs);
}

static void put_node(const struct writer *writer, int32_t index)
{
    const polyad_trace_log *log = writer->log;
    const polyad_trace_node *node = &log->nodes[index];
    fprintf(writer->file, "      n%d [label=\"%d: ", index, index - log->plans[node->plan].nodes.first);
    put_name(writer, node->codelet);
    put_time(writer, writer->totals[index]);
    fputs("\", tooltip=\"", writer->file);
    FOR_RANGE (i, node->operands) {
        const polyad_trace_operand *operand = &log->operands[i];
        fputs(operand->access == POLYAD_READ ? "reads " : "writes ", writer->file);
        put_name(writer, operand->data);
        fprintf(writer->file, "[%" PRId64 ":%" PRId64 "]\\n", operand->first_row, operand->first_row + operand->rows);
    }
    fputs("\"];\n", writer->file);
}

static void put_task(const struct writer *writer, const int32_t *nodes, int32_t count)
{
    bool captured = writer->totals[nodes[0]].captured;
    if (captured || count > 1)
        fprintf(writer->file, "      subgraph cluster_task%d { label=\"%s\"; style=filled; fillcolor=\"%s\";\n",
                nodes[0], captured ? "captured" : "merged", captured ? "#d9f2e3" : "#e3ebfb");
    for (int32_t i = 0; i < count; i++)
        put_node(writer, nodes[i]);
    if (captured || count > 1)
        fputs("      }\n", writer->file);
}

static int compare_tasks(const void *first, const void *second, void *nodes)
{
    int32_t a = *(const int32_t *)first, b = *(const int32_t *)second;
    int32_t difference = ((const polyad_trace_node *)nodes)[a].task - ((const polyad_trace_node *)nodes)[b].task;
    return difference ? difference : a - b;
}

static void put_stage(const struct writer *writer, int32_t index, int number)
{
    const polyad_trace_log *log = writer->log;
    polyad_trace_range range = log->stages[index].nodes;
    int32_t *nodes = writer->by_task + range.first;
    FOR_RANGE (node, range)
        writer->by_task[node] = node;
    qsort_r(nodes, (size_t)range.count, sizeof *nodes, compare_tasks, (void *)log->nodes);
    fprintf(writer->file, "    subgraph cluster_stage%d { label=\"stage %d\"; style=dashed;\n", index, number);
    for (int32_t begin = 0, end = 0; begin < range.count; begin = end) {
        while (end < range.count && log->nodes[nodes[end]].task == log->nodes[nodes[begin]].task)
            end++;
        put_task(writer, nodes + begin, end - begin);
    }
    fputs("    }\n", writer->file);
    FOR_RANGE (node, range)
        FOR_RANGE (i, log->nodes[node].predecessors)
            fprintf(writer->file, "    n%d -> n%d;\n", log->predecessors[i], node);
}

static void put_jumps(const struct writer *writer, int32_t index)
{
    const polyad_trace_stage *stages = writer->log->stages, *stage = &stages[index];
    bool tests = stage->next[0] != stage->next[1];
    for (int flag = 0; flag <= tests; flag++) {
        int32_t next = stage->next[flag];
        if (next < 0)
            continue;
        fprintf(writer->file, "    n%d -> n%d [style=dashed, label=\"%s\"", stage->nodes.first + stage->nodes.count - 1,
                stages[next].nodes.first, !tests ? "then" : (flag ? "if set" : "if clear"));
        if (next != index)
            fprintf(writer->file, ", ltail=cluster_stage%d, lhead=cluster_stage%d", index, next);
        fputs(next <= index ? ", constraint=false];\n" : "];\n", writer->file);
    }
}

static bool is_jobs(const polyad_trace_log *log, const polyad_trace_plan *plan)
{
    bool alike = plan->nodes.count > 0;
    FOR_RANGE (node, plan->nodes)
        alike &= log->nodes[node].operands.count == 0 && log->nodes[node].codelet == plan->name;
    return alike;
}

/* Jobs have no dependencies to show, so they are one box, under that of the jobs before. */
static void put_jobs(const struct writer *writer, const polyad_trace_plan *plan, const polyad_trace_plan *before)
{
    struct totals sum = {0};
    FOR_RANGE (node, plan->nodes) {
        sum.runs += writer->totals[node].runs;
        sum.seconds += writer->totals[node].seconds;
    }
    fprintf(writer->file, "  n%d [shape=box3d, label=\"", plan->nodes.first);
    put_name(writer, plan->name);
    put_time(writer, sum);
    fputs("\"];\n", writer->file);
    if (before && before->rank == plan->rank)
        fprintf(writer->file, "  n%d -> n%d [style=invis];\n", before->nodes.first, plan->nodes.first);
}

static void put_plan(const struct writer *writer, int32_t index)
{
    const polyad_trace_log *log = writer->log;
    const polyad_trace_plan *plan = &log->plans[index];
    fprintf(writer->file, "  subgraph cluster_plan%d { label=\"", index);
    put_name(writer, plan->name);
    if (log->ranks > 1)
        fprintf(writer->file, " of rank %d", plan->rank);
    fputs("\";\n", writer->file);
    int number = 0;
    FOR_RANGE (stage, plan->stages)
        if (log->stages[stage].nodes.count)
            put_stage(writer, stage, ++number);
    FOR_RANGE (stage, plan->stages)
        if (log->stages[stage].nodes.count)
            put_jumps(writer, stage);
    fputs("  }\n", writer->file);
}

static void put_graph(const struct writer *writer)
{
    const polyad_trace_log *log = writer->log;
    for (const polyad_trace_span *span = log->spans; span < log->spans + log->span_count; span++) {
        struct totals *totals = &writer->totals[span->node];
        totals->runs++;
        totals->seconds += span->end - span->start;
        totals->captured |= span->timing == POLYAD_TIMED_IN_CAPTURE;
    }
    fputs("digraph polyad {\n"
          "  graph [compound=true, fontname=Helvetica, labeljust=l, color=gray60];\n"
          "  node [shape=box, style=filled, fillcolor=white, fontname=Helvetica, fontsize=11];\n"
          "  edge [color=gray40, fontname=Helvetica, fontsize=11];\n",
          writer->file);
    const polyad_trace_plan *last_jobs = NULL;
    for (int32_t plan = 0; plan < log->plan_count; plan++) {
        if (is_jobs(log, &log->plans[plan])) {
            put_jobs(writer, &log->plans[plan], last_jobs);
            last_jobs = &log->plans[plan];
        } else {
            put_plan(writer, plan);
        }
    }
    fputs("}\n", writer->file);
}

polyad_status polyad_trace_write_dot(const polyad_trace_log *log, FILE *file)
{
    struct writer writer = {.log = log, .file = file};
    polyad_status status = polyad_allocate(&writer.totals, log->node_count, sizeof *writer.totals, "a trace");
    if (status == POLYAD_OK)
        status = polyad_allocate(&writer.by_task, log->node_count, sizeof *writer.by_task, "a trace");
    if (status == POLYAD_OK)
        put_graph(&writer);
    polyad_free(writer.totals);
    polyad_free(writer.by_task);
    return status;
}
