/* Data with an owning rank. All ranks see the same nodes on it, so each works out the same transfers by itself. */
#include "runtime/mpi/sharing.h"

static polyad_status add_owned(polyad_graph *graph, const char *name, int owner, polyad_view memory, polyad_data **data)
{
    *data = NULL;
    POLYAD_TRY(polyad_graph_share(graph));
    if (owner < 0 || owner >= polyad_context_ranks(graph->context))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "there is no rank %d to own \"%s\"", owner, name ? name : "unnamed");
    POLYAD_TRY(owner == polyad_context_rank(graph->context) && memory.address
                   ? polyad_graph_wrap(graph, name, memory, data)
                   : polyad_graph_scratch(graph, name, memory.type, memory.rows, memory.columns, data));
    (*data)->has_owner = true;
    (*data)->owner = owner;
    return POLYAD_OK;
}

polyad_status polyad_graph_owned(polyad_graph *graph, const char *name, int owner, polyad_view memory,
                                 polyad_data **data)
{
    return polyad_graph_remember(graph, add_owned(graph, name, owner, memory, data));
}

/* A copy from an earlier stage may have been skipped by a condition, or outdated by a later part of a loop. */
static polyad_status provide(polyad_graph *graph, polyad_data *data, struct span rows, int rank)
{
    struct sharing *sharing = graph->sharing;
    int64_t stage = graph->stages.count - 1;
    for (int64_t i = sharing->copies.count - 1; i >= 0 && sharing->copies.items[i].stage == stage; i--) {
        struct copy copy = sharing->copies.items[i];
        if (copy.data == data && copy.rows.begin <= rows.begin && rows.end <= copy.rows.end &&
            (copy.rank == rank || copy.rank == EVERY_RANK))
            return POLYAD_OK;
    }
    POLYAD_TRY(polyad_add_transfer(graph, data, rows, rank));
    return LIST_APPEND(sharing->copies, (struct copy){data, rows, rank, stage});
}

static void outdate(struct sharing *sharing, const polyad_data *data, struct span rows)
{
    for (int64_t i = 0; i < sharing->copies.count; i++) {
        struct copy *copy = &sharing->copies.items[i];
        if (copy->data == data && copy->rows.begin < rows.end && rows.begin < copy->rows.end)
            copy->data = NULL;
    }
}

static bool is_owned(polyad_tile tile)
{
    return tile.data && tile.data->has_owner;
}

static polyad_status find_rank(const polyad_codelet *codelet, const polyad_tile *operands, int count, int *rank)
{
    *rank = EVERY_RANK;
    for (int i = 0; i < count; i++) {
        if (!is_owned(operands[i]) || polyad_parameter_of(codelet, i)->access == POLYAD_READ)
            continue;
        if (*rank != EVERY_RANK && *rank != operands[i].data->owner)
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "it writes data of both rank %d and rank %d", *rank,
                               operands[i].data->owner);
        *rank = operands[i].data->owner;
    }
    return POLYAD_OK;
}

polyad_status polyad_route_node(polyad_graph *graph, const polyad_codelet *codelet, const polyad_tile *operands,
                                int count, bool *runs_here)
{
    /* A codelet without parameters that is given operands is refused later. */
    if (is_exchange(codelet) || !codelet->parameters[0].name)
        return POLYAD_OK;
    int rank = EVERY_RANK;
    POLYAD_TRY(find_rank(codelet, operands, count, &rank));
    *runs_here = rank == EVERY_RANK || rank == polyad_context_rank(graph->context);
    for (int i = 0; i < count; i++) {
        struct span rows;
        if (!is_owned(operands[i]))
            continue;
        POLYAD_TRY(polyad_graph_check_tile(graph, operands[i], &rows));
        if (polyad_parameter_of(codelet, i)->access != POLYAD_READ)
            outdate(graph->sharing, operands[i].data, rows);
        else if (operands[i].data->owner != rank)
            POLYAD_TRY(provide(graph, operands[i].data, rows, rank));
    }
    return POLYAD_OK;
}
