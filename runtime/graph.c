/* Adding data and nodes to a graph, and checking them. */
#include "runtime/graph.h"

#include "runtime/mpi/sharing.h"

#include <polyad/builder.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* StarPU and MPI count a row's bytes in 32 bits. */
#define MAX_STRIDE_BYTES (INT64_C(1) << 30)

/* The operand that polyad_expect last refused on this thread, so that the message can name it. */
static _Thread_local int refused_operand;

/* Those of the node whose `check` is running on this thread, or NULL. A call has only their shapes. */
static _Thread_local const struct operand *checked_operands;

polyad_tile polyad_whole(polyad_data *data)
{
    return (polyad_tile){data, 0, -1};
}

polyad_tile polyad_rows(polyad_data *data, int64_t first_row, int64_t rows)
{
    return (polyad_tile){data, first_row, rows};
}

polyad_status polyad_graph_create(polyad_context *context, polyad_graph **graph)
{
    *graph = NULL;
    if (!context)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the context is NULL");
    POLYAD_TRY(polyad_allocate(graph, 1, sizeof **graph, "a graph"));
    (*graph)->context = context;
    polyad_status status = polyad_graph_new_stage(*graph);
    if (status != POLYAD_OK) {
        polyad_graph_destroy(*graph);
        *graph = NULL;
    }
    return status;
}

void polyad_graph_destroy(polyad_graph *graph)
{
    if (!graph)
        return;
    for (int64_t i = graph->adopted.count - 1; i >= 0; i--)
        graph->adopted.items[i].release(graph->adopted.items[i].state);
    free(graph->adopted.items);
    for (int64_t i = 0; i < graph->data.count; i++)
        free(graph->data.items[i]);
    for (int64_t i = 0; i < graph->nodes.count; i++)
        free(graph->nodes.items[i].arguments);
    free(graph->data.items);
    free(graph->nodes.items);
    free(graph->operands.items);
    free(graph->shapes.items);
    free(graph->units.items);
    free(graph->stages.items);
    free(graph->blocks.items);
    polyad_sharing_destroy(graph->sharing);
    polyad_free(graph);
}

polyad_status polyad_graph_check_open(const polyad_graph *graph)
{
    if (graph->status != POLYAD_OK)
        return polyad_fail(graph->status, "%s", graph->message);
    return graph->sealed ? polyad_fail(POLYAD_ERROR_ARGUMENT, "a graph cannot change once it has a plan") : POLYAD_OK;
}

polyad_status polyad_graph_remember(polyad_graph *graph, polyad_status status)
{
    if (status != POLYAD_OK && graph->status == POLYAD_OK && !graph->sealed) {
        graph->status = status;
        snprintf(graph->message, sizeof graph->message, "%s", polyad_error_message());
    }
    return status;
}

polyad_context *polyad_graph_context(const polyad_graph *graph)
{
    return graph->context;
}

polyad_view polyad_data_view(const polyad_data *data)
{
    return data->view;
}

polyad_status polyad_graph_adopt(polyad_graph *graph, void *state, void (*release)(void *state))
{
    polyad_status status = polyad_graph_check_open(graph);
    if (status == POLYAD_OK)
        status = polyad_graph_remember(graph, LIST_APPEND(graph->adopted, (struct adopted){state, release}));
    if (status != POLYAD_OK)
        release(state);
    return status;
}

static polyad_status check_view(const char *name, const polyad_view *view, bool scratch)
{
    int64_t size = (int64_t)polyad_type_size(view->type);
    if (size == 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "data \"%s\" has an unknown type", name);
    if (view->rows < 0 || view->columns < 1 || view->stride < view->columns)
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "data \"%s\" cannot have %" PRId64 " rows of %" PRId64 " columns, %" PRId64 " apart", name,
                           view->rows, view->columns, view->stride);
    if (view->stride > MAX_STRIDE_BYTES / size || view->rows > INT64_MAX / (view->stride * size))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "data \"%s\" is too large: rows may be at most 1 GiB apart", name);
    if (!scratch && !view->address && view->rows)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "data \"%s\" has no address", name);
    return POLYAD_OK;
}

static polyad_status add_data(polyad_graph *graph, const char *name, polyad_view view, bool scratch, polyad_data **data)
{
    *data = NULL;
    name = name ? name : "unnamed";
    POLYAD_TRY(polyad_graph_check_open(graph));
    POLYAD_TRY(check_view(name, &view, scratch));
    polyad_data *added = malloc(sizeof *added + strlen(name) + 1);
    if (!added || LIST_APPEND(graph->data, added) != POLYAD_OK) {
        free(added);
        return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory to hold the graph");
    }
    *added = (polyad_data){.graph = graph, .index = graph->data.count - 1, .view = view, .scratch = scratch};
    memcpy(added->name, name, strlen(name) + 1);
    *data = added;
    return POLYAD_OK;
}

polyad_status polyad_graph_wrap(polyad_graph *graph, const char *name, polyad_view memory, polyad_data **data)
{
    return polyad_graph_remember(graph, add_data(graph, name, memory, false, data));
}

polyad_status polyad_graph_scratch(polyad_graph *graph, const char *name, polyad_type type, int64_t rows,
                                   int64_t columns, polyad_data **data)
{
    return polyad_graph_remember(graph,
                                 add_data(graph, name, (polyad_view){NULL, type, rows, columns, columns}, true, data));
}

static int parameter_count(const polyad_codelet *codelet)
{
    int count = 0;
    while (count < POLYAD_MAX_PARAMETERS && codelet->parameters[count].name)
        count++;
    return count;
}

const polyad_parameter *polyad_parameter_of(const polyad_codelet *codelet, int64_t operand)
{
    int count = parameter_count(codelet);
    return &codelet->parameters[operand < count ? operand : count - 1];
}

polyad_status polyad_blame(polyad_status status, int64_t node, const polyad_codelet *codelet, int64_t operand)
{
    if (operand < 0)
        return polyad_fail(status, "node %" PRId64 " (%s): %s", node, codelet->name, polyad_error_message());
    return polyad_fail(status, "node %" PRId64 " (%s), operand %" PRId64 " (%s): %s", node, codelet->name, operand,
                       polyad_parameter_of(codelet, operand)->name, polyad_error_message());
}

polyad_status polyad_expect(const polyad_call *call, int operand, polyad_type type, int64_t rows, int64_t columns)
{
    const polyad_view *view = &call->operands[operand];
    rows = rows < 0 ? view->rows : rows;
    columns = columns < 0 ? view->columns : columns;
    if (view->type == type && view->rows == rows && view->columns == columns)
        return POLYAD_OK;
    refused_operand = operand;
    return polyad_fail(POLYAD_ERROR_ARGUMENT,
                       "expected %" PRId64 " x %" PRId64 " %s, found %" PRId64 " x %" PRId64 " %s", rows, columns,
                       polyad_type_name(type), view->rows, view->columns, polyad_type_name(view->type));
}

polyad_status polyad_expect_apart(const polyad_call *call, int operand)
{
    for (int i = 0; checked_operands && i < call->operand_count; i++) {
        const struct operand *own = &checked_operands[operand];
        const struct operand *other = &checked_operands[i];
        int64_t row = own->rows.begin > other->rows.begin ? own->rows.begin : other->rows.begin;
        if (i != operand && own->data == other->data && row < own->rows.end && row < other->rows.end) {
            refused_operand = operand;
            return polyad_fail(POLYAD_ERROR_ARGUMENT,
                               "expected rows of its own, but operand %d also has row %" PRId64 " of \"%s\"", i, row,
                               own->data->name);
        }
    }
    return POLYAD_OK;
}

polyad_status polyad_graph_check_tile(const polyad_graph *graph, polyad_tile tile, struct span *rows)
{
    if (!tile.data || tile.data->graph != graph)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected data of this graph");
    int64_t all = tile.data->view.rows;
    bool starts_inside = tile.first_row >= 0 && tile.first_row <= all;
    if (!starts_inside || tile.rows < -1 || tile.rows > all - tile.first_row)
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "%" PRId64 " rows from row %" PRId64 " do not lie in the %" PRId64 " rows of \"%s\"",
                           tile.rows, tile.first_row, all, tile.data->name);
    *rows = (struct span){tile.first_row, tile.rows < 0 ? all : tile.first_row + tile.rows};
    return POLYAD_OK;
}

static polyad_status add_operand(polyad_graph *graph, polyad_tile tile, polyad_access access)
{
    if (access < POLYAD_READ || access > POLYAD_UPDATE)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the codelet gives it no access mode");
    struct span rows = {0};
    POLYAD_TRY(polyad_graph_check_tile(graph, tile, &rows));
    polyad_view shape = tile.data->view;
    shape.address = NULL;
    shape.rows = rows.end - rows.begin;
    POLYAD_TRY(LIST_APPEND(graph->shapes, shape));
    return LIST_APPEND(graph->operands, (struct operand){tile.data, rows, access});
}

polyad_call polyad_graph_call(const polyad_graph *graph, const struct node *node)
{
    int count = (int)(node->operands.end - node->operands.begin);
    return (polyad_call){.operands = count ? &graph->shapes.items[node->operands.begin] : NULL,
                         .operand_count = count,
                         .arguments = node->arguments};
}

/* Fills in the node, which is already in the graph. On failure `refused_operand` says which operand, if one. */
static polyad_status complete_node(polyad_graph *graph, struct node *node, const polyad_tile *operands, int count,
                                   const void *arguments)
{
    const polyad_codelet *codelet = node->codelet;
    int expected = parameter_count(codelet);
    bool variadic = codelet->variadic && expected > 0;
    refused_operand = -1;
    if (count < expected || (count > expected && !variadic))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected %s%d operands, found %d", variadic ? "at least " : "",
                           expected, count);
    if (codelet->argument_bytes) {
        if (!arguments)
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected arguments, found NULL");
        if (!(node->arguments = malloc(codelet->argument_bytes)))
            return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory to hold the graph");
        memcpy(node->arguments, arguments, codelet->argument_bytes);
    }
    for (int i = 0; i < count; i++) {
        refused_operand = i;
        POLYAD_TRY(add_operand(graph, operands[i], polyad_parameter_of(codelet, i)->access));
    }
    refused_operand = -1;
    node->operands.end = graph->operands.count;
    polyad_call call = polyad_graph_call(graph, node);
    checked_operands = count ? &graph->operands.items[node->operands.begin] : NULL;
    polyad_status status = codelet->check ? codelet->check(&call) : POLYAD_OK;
    checked_operands = NULL;
    return status;
}

static polyad_status add_node(polyad_graph *graph, const polyad_codelet *codelet, const polyad_tile *operands,
                              int count, const void *arguments)
{
    POLYAD_TRY(polyad_graph_check_open(graph));
    int64_t index = graph->nodes.count;
    if (!codelet || !codelet->name)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "node %" PRId64 ": expected a codelet with a name", index);
    bool runs_here = true;
    if (graph->sharing && polyad_route_node(graph, codelet, operands, count, &runs_here) != POLYAD_OK)
        return polyad_blame(POLYAD_ERROR_ARGUMENT, index, codelet, -1);
    if (!runs_here)
        return POLYAD_OK;
    index = graph->nodes.count;
    POLYAD_TRY(LIST_APPEND(graph->nodes, (struct node){codelet, {graph->operands.count, graph->operands.count}, NULL}));
    polyad_status status = complete_node(graph, &graph->nodes.items[index], operands, count, arguments);
    if (status != POLYAD_OK)
        return polyad_blame(status, index, codelet, refused_operand);

    const struct block *fused = polyad_graph_fused_block(graph);
    if (!fused || fused->start == index)
        POLYAD_TRY(LIST_APPEND(graph->units, (struct span){index, index}));
    graph->units.items[graph->units.count - 1].end++;
    graph->stages.items[graph->stages.count - 1].units.end = graph->units.count;
    return POLYAD_OK;
}

polyad_status polyad_graph_add(polyad_graph *graph, const polyad_codelet *codelet, const polyad_tile *operands,
                               int operand_count, const void *arguments)
{
    return polyad_graph_remember(graph, add_node(graph, codelet, operands, operand_count, arguments));
}
