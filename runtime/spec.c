/* A graph given as tables. */
#include "runtime/graph.h"

#include <polyad/builder.h>
#include <polyad/spec.h>

#include <inttypes.h>
#include <string.h>

polyad_data *polyad_graph_find(const polyad_graph *graph, const char *name)
{
    for (int64_t i = 0; name && i < graph->data.count; i++)
        if (!graph->data.items[i]->is_hidden && strcmp(graph->data.items[i]->name, name) == 0)
            return graph->data.items[i];
    return NULL;
}

int64_t polyad_graph_data_count(const polyad_graph *graph)
{
    return graph->data.count;
}

void polyad_graph_hide_data(polyad_graph *graph, int64_t first)
{
    for (int64_t i = 0; i < graph->data.count; i++)
        graph->data.items[i]->is_hidden |= i >= first;
}

static polyad_status add_data(polyad_graph *graph, const polyad_data_spec *spec)
{
    if (!spec->name)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected a name, found NULL");
    if (polyad_graph_find(graph, spec->name))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the graph already has data called \"%s\"", spec->name);
    polyad_data *data = NULL;
    if (!spec->address)
        return polyad_graph_scratch(graph, spec->name, spec->type, spec->rows, spec->columns, &data);
    polyad_view memory = {spec->address, spec->type, spec->rows, spec->columns,
                          spec->stride ? spec->stride : spec->columns};
    return polyad_graph_wrap(graph, spec->name, memory, &data);
}

static int operand_count(const polyad_node_spec *spec)
{
    int count = 0;
    while (count < POLYAD_MAX_SPEC_OPERANDS && spec->operands[count].data)
        count++;
    return count;
}

static polyad_status find_tiles(const polyad_graph *graph, const polyad_codelet *codelet, const polyad_node_spec *spec,
                                polyad_tile *tiles)
{
    for (int i = 0; i < operand_count(spec); i++) {
        const polyad_tile_spec *tile = &spec->operands[i];
        tiles[i] = polyad_rows(polyad_graph_find(graph, tile->data), tile->first_row, tile->rows ? tile->rows : -1);
        if (!tiles[i].data) {
            polyad_fail(POLYAD_ERROR_ARGUMENT, "expected the name of some data, found \"%s\"", tile->data);
            return polyad_blame(POLYAD_ERROR_ARGUMENT, graph->nodes.count, codelet, i);
        }
    }
    return POLYAD_OK;
}

static polyad_status add_node(polyad_graph *graph, const polyad_node_spec *spec)
{
    polyad_tile tiles[POLYAD_MAX_SPEC_OPERANDS] = {0};
    /* The graph itself refuses a codelet that cannot take operands. */
    if (spec->codelet && spec->codelet->name && spec->codelet->parameters[0].name)
        POLYAD_TRY(find_tiles(graph, spec->codelet, spec, tiles));
    return polyad_graph_add(graph, spec->codelet, tiles, operand_count(spec), spec->arguments);
}

static polyad_status add_block_step(polyad_graph *graph, polyad_step step, polyad_tile flag)
{
    switch (step) {
    case POLYAD_STEP_BARRIER:
        return polyad_graph_barrier(graph);
    case POLYAD_STEP_LOOP:
        return polyad_graph_loop(graph);
    case POLYAD_STEP_BREAK_IF:
        return polyad_graph_break_if(graph, flag);
    case POLYAD_STEP_IF:
        return polyad_graph_if(graph, flag);
    case POLYAD_STEP_FUSE:
        return polyad_graph_fuse(graph);
    case POLYAD_STEP_END:
        return polyad_graph_end(graph);
    default:
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the step is unknown");
    }
}

static polyad_status add_step(polyad_graph *graph, const polyad_node_spec *spec)
{
    if (spec->step == POLYAD_STEP_NODE)
        return add_node(graph, spec);
    bool has_flag = spec->step == POLYAD_STEP_BREAK_IF || spec->step == POLYAD_STEP_IF;
    if (spec->codelet || operand_count(spec) != has_flag)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected no codelet and %s for this step",
                           has_flag ? "one operand, the flag," : "no operand");
    polyad_tile flag[POLYAD_MAX_SPEC_OPERANDS] = {0};
    POLYAD_TRY(find_tiles(graph, &polyad_test_flag, spec, flag));
    return add_block_step(graph, spec->step, flag[0]);
}

static polyad_status blame_entry(polyad_status status, const char *table, int64_t entry)
{
    if (status == POLYAD_OK)
        return status;
    return polyad_fail(status, "the spec's %s[%" PRId64 "]: %s", table, entry, polyad_error_message());
}

static polyad_status add_tables(polyad_graph *graph, const polyad_graph_spec *spec)
{
    if (!spec || spec->data_count < 0 || spec->node_count < 0 || (spec->data_count && !spec->data) ||
        (spec->node_count && !spec->nodes))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the spec or one of its tables is NULL, or a count is negative");
    for (int64_t i = 0; i < spec->data_count; i++)
        POLYAD_TRY(blame_entry(add_data(graph, &spec->data[i]), "data", i));
    for (int64_t i = 0; i < spec->node_count; i++)
        POLYAD_TRY(blame_entry(add_step(graph, &spec->nodes[i]), "nodes", i));
    return POLYAD_OK;
}

polyad_status polyad_graph_add_spec(polyad_graph *graph, const polyad_graph_spec *spec)
{
    POLYAD_TRY(polyad_graph_check_open(graph));
    polyad_status status = add_tables(graph, spec);
    /* The graph may have kept the same error, but without the entry. */
    graph->status = POLYAD_OK;
    return polyad_graph_remember(graph, status);
}
