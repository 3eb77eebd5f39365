/* Copying a plan's graph into a trace, which outlives the plan and its codelets. */
#include "runtime/trace/trace.h"

#include <stdio.h>

struct describer {
    struct trace *trace;
    const polyad_plan *plan;
    const polyad_graph *graph;
    polyad_trace_plan described;
};

static polyad_trace_range add_operands(const struct describer *describer, const struct node *node)
{
    struct trace *trace = describer->trace;
    int32_t first = (int32_t)trace->operands.count;
    FOR_SPAN (i, node->operands) {
        struct operand operand = describer->graph->operands.items[i];
        const polyad_parameter *parameter = polyad_parameter_of(node->codelet, i - node->operands.begin);
        trace->operands.items[trace->operands.count++] =
            (polyad_trace_operand){.parameter = polyad_trace_name(trace, parameter->name),
                                   .data = polyad_trace_name(trace, operand.data->name),
                                   .access = operand.access,
                                   .type = operand.data->view.type,
                                   .first_row = operand.rows.begin,
                                   .rows = operand.rows.end - operand.rows.begin,
                                   .columns = operand.data->view.columns};
    }
    return (polyad_trace_range){first, (int32_t)trace->operands.count - first};
}

/* A fused block waits as a whole, and is waited for as a whole. */
static polyad_trace_range add_predecessors(const struct describer *describer, int64_t unit, int64_t node)
{
    struct trace *trace = describer->trace;
    const struct dependencies *dependencies = &describer->plan->dependencies;
    const struct span *units = describer->graph->units.items;
    int32_t first = (int32_t)trace->predecessors.count, first_node = describer->described.nodes.first;
    if (node > units[unit].begin)
        trace->predecessors.items[trace->predecessors.count++] = first_node + (int32_t)node - 1;
    else
        FOR_SPAN (i, dependencies->of[unit])
            trace->predecessors.items[trace->predecessors.count++] =
                first_node + (int32_t)units[dependencies->predecessors.items[i]].end - 1;
    return (polyad_trace_range){first, (int32_t)trace->predecessors.count - first};
}

static void add_node(const struct describer *describer, int64_t unit, int64_t index)
{
    struct trace *trace = describer->trace;
    const struct node *node = &describer->graph->nodes.items[index];
    polyad_cost cost = polyad_node_cost(describer->graph, index);
    trace->nodes.items[trace->nodes.count++] =
        (polyad_trace_node){.codelet = polyad_trace_name(trace, node->codelet->name),
                            .plan = (int32_t)trace->plans.count,
                            .stage = (int32_t)trace->stages.count,
                            .task = (int32_t)describer->plan->units[unit].task,
                            .is_fused = index > describer->graph->units.items[unit].begin,
                            .operands = add_operands(describer, node),
                            .predecessors = add_predecessors(describer, unit, index),
                            .flops = cost.flops,
                            .bytes = cost.bytes + cost.fetched_bytes};
}

/* Passes over empty stages, which only lead on. */
static int32_t stage_from(const struct describer *describer, int64_t index)
{
    const struct stage *stages = describer->graph->stages.items;
    while (index < describer->graph->stages.count && stages[index].units.begin == stages[index].units.end)
        index = stages[index].next[0];
    return index < describer->graph->stages.count ? describer->described.stages.first + (int32_t)index : -1;
}

static void add_stage(const struct describer *describer, const struct stage *stage)
{
    struct trace *trace = describer->trace;
    int32_t first = (int32_t)trace->nodes.count;
    FOR_SPAN (unit, stage->units)
        FOR_SPAN (node, describer->graph->units.items[unit])
            add_node(describer, unit, node);
    trace->stages.items[trace->stages.count++] =
        (polyad_trace_stage){{first, (int32_t)trace->nodes.count - first},
                             {stage_from(describer, stage->next[0]), stage_from(describer, stage->next[1])}};
}

/* Jobs, and other graphs of one codelet, take its name. */
static int32_t name_plan(struct trace *trace, const polyad_graph *graph)
{
    int64_t alike = 0;
    while (alike < graph->nodes.count && graph->nodes.items[alike].codelet == graph->nodes.items[0].codelet)
        alike++;
    if (alike && alike == graph->nodes.count)
        return polyad_trace_name(trace, graph->nodes.items[0].codelet->name);
    char name[32];
    snprintf(name, sizeof name, "graph %d", ++trace->graphs);
    return polyad_trace_name(trace, name);
}

int32_t polyad_trace_describe(struct trace *trace, const polyad_plan *plan)
{
    const polyad_graph *graph = plan->graph;
    int64_t predecessors = plan->dependencies.predecessors.count + graph->nodes.count - graph->units.count;
    if (!TRACE_RESERVE(trace, plans, 1) || !TRACE_RESERVE(trace, stages, graph->stages.count) ||
        !TRACE_RESERVE(trace, nodes, graph->nodes.count) || !TRACE_RESERVE(trace, operands, graph->operands.count) ||
        !TRACE_RESERVE(trace, predecessors, predecessors))
        return -1;
    const struct describer describer = {trace,
                                        plan,
                                        graph,
                                        {.name = name_plan(trace, graph),
                                         .stages = {(int32_t)trace->stages.count, (int32_t)graph->stages.count},
                                         .nodes = {(int32_t)trace->nodes.count, (int32_t)graph->nodes.count}}};
    for (int64_t stage = 0; stage < graph->stages.count; stage++)
        add_stage(&describer, &graph->stages.items[stage]);
    return TRACE_APPEND(trace, plans, describer.described);
}
