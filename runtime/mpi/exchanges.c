/* Adding exchanges to a graph: each becomes rounds of messages between pairs of ranks. */
#include "runtime/engine.h"
#include "runtime/mpi/sharing.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* Longer messages go in slices, each of which is packed, sent and unpacked while it is in cache. */
    SLICE_BYTES = 1 << 20
};

#define EXCHANGE_CODELET(title, target_access) \
    { \
        .name = (title), \
        .parameters = {{"turn", POLYAD_UPDATE}, {"source", POLYAD_READ}, {"target", (target_access)}}, \
        .argument_bytes = sizeof(struct exchange), .cpu.run = polyad_run_exchange \
    }

static const polyad_codelet codelets[] = {[POLYAD_REDUCE_SCATTER] = EXCHANGE_CODELET("reduce-scatter", POLYAD_UPDATE),
                                          [POLYAD_ALL_GATHER] = EXCHANGE_CODELET("all-gather", POLYAD_WRITE),
                                          [POLYAD_ALL_REDUCE] = EXCHANGE_CODELET("all-reduce", POLYAD_UPDATE),
                                          [POLYAD_TRANSFER] = EXCHANGE_CODELET("transfer", POLYAD_WRITE)};
/* Lists may leave gaps between the rows that arrive. */
static const polyad_codelet listed_all_gather = EXCHANGE_CODELET("all-gather", POLYAD_UPDATE);

/* An exchange whose messages are being listed. */
struct draft {
    polyad_graph *graph;
    const polyad_codelet *codelet;
    polyad_data *data;
    struct span tile;
    struct exchange exchange;
    int64_t row_bytes; /* that travel */
    bool round_is_open;
};

static int member(const polyad_group *group, int index)
{
    return group->ranks ? group->ranks[index] : index;
}

static int depth_of(const polyad_graph *graph)
{
    return (int)graph->blocks.count - (polyad_graph_fused_block(graph) != NULL);
}

static struct span bounds_of(polyad_row_set rows)
{
    int64_t least = rows.list ? INT64_MAX : 0;
    int64_t greatest = rows.list ? 0 : rows.count - 1;
    for (int64_t i = 0; rows.list && i < rows.count; i++) {
        least = rows.list[i] < least ? rows.list[i] : least;
        greatest = rows.list[i] > greatest ? rows.list[i] : greatest;
    }
    return (struct span){rows.first + least, rows.first + greatest + 1};
}

static void widen(struct span *span, struct span more)
{
    bool empty = span->begin == span->end;
    span->begin = empty || more.begin < span->begin ? more.begin : span->begin;
    span->end = empty || more.end > span->end ? more.end : span->end;
}

static polyad_status list_message(struct draft *draft, struct message message)
{
    struct sharing *sharing = draft->graph->sharing;
    if (message.peer < 0 || message.peer >= polyad_context_ranks(draft->graph->context) ||
        message.peer == polyad_context_rank(draft->graph->context))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "%d is not another rank", message.peer);
    if (!draft->round_is_open) {
        int64_t first = sharing->messages.count;
        POLYAD_TRY(
            LIST_APPEND(sharing->rounds, (struct round){{first, first}, draft->row_bytes, depth_of(draft->graph)}));
        draft->exchange.rounds.end++;
        draft->round_is_open = true;
    }
    POLYAD_TRY(LIST_APPEND(sharing->messages, message));
    sharing->rounds.items[sharing->rounds.count - 1].messages.end++;
    return POLYAD_OK;
}

/* `rows` count from the tile's first. Only a vote has messages without rows. */
static polyad_status add_message(struct draft *draft, int peer, enum direction direction, polyad_row_set rows)
{
    if (rows.count == 0)
        return draft->data ? POLYAD_OK : list_message(draft, (struct message){peer, direction, rows});
    rows.first += draft->tile.begin;
    struct span bounds = bounds_of(rows);
    if (rows.count < 0 || bounds.begin < draft->tile.begin || bounds.end > draft->tile.end)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the rows for rank %d do not lie in the tile", peer);
    widen(direction == SEND ? &draft->exchange.source : &draft->exchange.target, bounds);
    return list_message(draft, (struct message){peer, direction, rows});
}

/* Receives come first: a message that is not yet expected is copied once more. */
static polyad_status add_swap(struct draft *draft, int peer, polyad_row_set sent, polyad_row_set received,
                              enum direction direction)
{
    POLYAD_TRY(add_message(draft, peer, direction, received));
    return add_message(draft, peer, SEND, sent);
}

/*
 * Recursive doubling among a power of two of the members. Partners add the same two numbers, so they get the same bits.
 * Each further member hands its part to one of those first, and is sent the result.
 */
static polyad_status add_doubling(struct draft *draft, const polyad_group *group, int me)
{
    polyad_row_set rows = {0, draft->tile.end - draft->tile.begin, NULL};
    int core = 1 << (31 - __builtin_clz((unsigned)group->count));
    if (me >= core) {
        POLYAD_TRY(add_message(draft, member(group, me - core), SEND, rows));
        draft->round_is_open = false;
        return add_message(draft, member(group, me - core), RECEIVE, rows);
    }
    bool has_guest = me + core < group->count;
    if (has_guest)
        POLYAD_TRY(add_message(draft, member(group, me + core), RECEIVE_AND_ADD, rows));
    for (int distance = 1; distance < core; distance *= 2) {
        draft->round_is_open = false;
        POLYAD_TRY(add_swap(draft, member(group, me ^ distance), rows, rows, RECEIVE_AND_ADD));
    }
    draft->round_is_open = false;
    return has_guest ? add_message(draft, member(group, me + core), SEND, rows) : POLYAD_OK;
}

static polyad_status begin_sharing(polyad_graph *graph)
{
    POLYAD_TRY(polyad_allocate(&graph->sharing, 1, sizeof *graph->sharing, "a graph"));
    struct sharing *sharing = graph->sharing;
    POLYAD_TRY(
        polyad_graph_wrap(graph, "turn", (polyad_view){&sharing->turn_memory, POLYAD_I32, 1, 1, 1}, &sharing->turn));
    struct draft vote = {.graph = graph};
    const struct world *world = graph->context->world;
    POLYAD_TRY(add_doubling(&vote, &(polyad_group){NULL, world->ranks}, world->rank));
    sharing->vote = vote.exchange.rounds;
    return POLYAD_OK;
}

polyad_status polyad_graph_share(polyad_graph *graph)
{
    graph->is_shared |= graph->context->world && !graph->sealed;
    POLYAD_TRY(polyad_graph_check_open(graph));
    return graph->is_shared && !graph->sharing ? begin_sharing(graph) : POLYAD_OK;
}

void polyad_sharing_destroy(struct sharing *sharing)
{
    if (!sharing)
        return;
    free(sharing->messages.items);
    free(sharing->rounds.items);
    free(sharing->copies.items);
    polyad_free(sharing);
}

static polyad_status begin(struct draft *draft, polyad_exchange kind, polyad_tile tile, int64_t columns)
{
    polyad_graph *graph = draft->graph;
    draft->codelet = &codelets[kind];
    POLYAD_TRY(polyad_graph_share(graph));
    POLYAD_TRY(polyad_graph_check_tile(graph, tile, &draft->tile));
    const polyad_view *view = &tile.data->view;
    if (columns < -1 || columns == 0 || columns > view->columns)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "%" PRId64 " columns of \"%s\" cannot travel: it has %" PRId64,
                           columns, tile.data->name, view->columns);
    if (tile.data->has_owner && kind != POLYAD_TRANSFER)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "\"%s\" has an owner, so only one rank has it", tile.data->name);
    if (view->type == POLYAD_BYTE && (kind == POLYAD_REDUCE_SCATTER || kind == POLYAD_ALL_REDUCE))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the bytes of \"%s\" cannot be summed", tile.data->name);
    int64_t round = graph->sharing ? graph->sharing->rounds.count : 0;
    draft->data = tile.data;
    draft->exchange = (struct exchange){kind, columns < 0 ? view->columns : columns, {round, round}, {0, 0}, {0, 0}};
    draft->row_bytes = draft->exchange.columns * (int64_t)polyad_type_size(view->type);
    return POLYAD_OK;
}

static polyad_tile tile_of(polyad_data *data, struct span rows)
{
    return polyad_rows(data, rows.begin, rows.end - rows.begin);
}

/* Adds the node, unless the draft has failed or has no message. */
static polyad_status finish(struct draft *draft, polyad_status status)
{
    polyad_graph *graph = draft->graph;
    const struct exchange *exchange = &draft->exchange;
    if (status != POLYAD_OK && graph->status == POLYAD_OK)
        status = polyad_blame(status, graph->nodes.count, draft->codelet, -1);
    if (status != POLYAD_OK || exchange->rounds.begin == exchange->rounds.end)
        return polyad_graph_remember(graph, status);
    return POLYAD_GRAPH_ADD(graph, draft->codelet, exchange, polyad_whole(graph->sharing->turn),
                            tile_of(draft->data, exchange->source), tile_of(draft->data, exchange->target));
}

/* Gives the group with NULL spelt out, and this rank's place in it. */
static polyad_status find_place(const polyad_context *context, const polyad_group *given, polyad_group *group, int *me)
{
    *group = given ? *given : (polyad_group){NULL, polyad_context_ranks(context)};
    for (*me = 0; *me < group->count; ++*me)
        if (member(group, *me) == polyad_context_rank(context))
            return POLYAD_OK;
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "the group does not hold this rank");
}

static polyad_status draft_all_reduce(struct draft *draft, polyad_tile tile, const polyad_group *given)
{
    polyad_group group;
    int me = 0;
    POLYAD_TRY(begin(draft, POLYAD_ALL_REDUCE, tile, -1));
    POLYAD_TRY(find_place(draft->graph->context, given, &group, &me));
    return add_doubling(draft, &group, me);
}

polyad_status polyad_graph_all_reduce(polyad_graph *graph, polyad_tile tile, const polyad_group *group)
{
    struct draft draft = {.graph = graph};
    return finish(&draft, draft_all_reduce(&draft, tile, group));
}

static polyad_row_set slice_of(polyad_row_set rows, int64_t skipped, int64_t most)
{
    if (skipped > 0 && skipped >= rows.count)
        return (polyad_row_set){0};
    int64_t count = rows.count - skipped < most ? rows.count - skipped : most;
    return rows.list ? (polyad_row_set){rows.first, count, rows.list + skipped}
                     : (polyad_row_set){rows.first + skipped, count, NULL};
}

/* A round for each slice. Two peers cut their rows alike, so their rounds match whatever the others have. */
static polyad_status add_peers(struct draft *draft, const polyad_peer *peers, int count)
{
    bool gathers = draft->exchange.kind == POLYAD_ALL_GATHER;
    int64_t most = (SLICE_BYTES - 1) / draft->row_bytes + 1;
    int64_t skipped = 0;
    do {
        draft->round_is_open = false;
        for (const polyad_peer *peer = peers; peer < peers + count; peer++) {
            polyad_row_set mine = slice_of(peer->mine, skipped, most);
            polyad_row_set theirs = slice_of(peer->theirs, skipped, most);
            POLYAD_TRY(gathers ? add_swap(draft, peer->rank, mine, theirs, RECEIVE)
                               : add_swap(draft, peer->rank, theirs, mine, RECEIVE_AND_ADD));
        }
        skipped += most;
    } while (draft->round_is_open);
    return POLYAD_OK;
}

static polyad_row_set block_of(const int64_t *starts, int index)
{
    return (polyad_row_set){starts[index], starts[index + 1] - starts[index], NULL};
}

/* Each member begins with the one after it, so that they do not all send to the same. */
static polyad_status add_blocks(struct draft *draft, const polyad_group *given, const int64_t *starts)
{
    polyad_group group;
    int me = 0;
    POLYAD_TRY(find_place(draft->graph->context, given, &group, &me));
    if (!starts || starts[0] != 0 || starts[group.count] != draft->tile.end - draft->tile.begin)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the starts must run from 0 to the tile's rows");
    polyad_peer *peers = NULL;
    POLYAD_TRY(polyad_allocate(&peers, group.count, sizeof *peers, "a graph"));
    for (int step = 1; step < group.count; step++) {
        int other = (me + step) % group.count;
        peers[step - 1] = (polyad_peer){member(&group, other), block_of(starts, me), block_of(starts, other)};
    }
    polyad_status status = add_peers(draft, peers, group.count - 1);
    polyad_free(peers);
    return status;
}

static polyad_status add_by_blocks(polyad_graph *graph, polyad_exchange kind, polyad_tile tile, int64_t columns,
                                   const polyad_group *group, const int64_t *starts)
{
    struct draft draft = {.graph = graph};
    polyad_status status = begin(&draft, kind, tile, columns);
    return finish(&draft, status == POLYAD_OK ? add_blocks(&draft, group, starts) : status);
}

polyad_status polyad_graph_reduce_scatter(polyad_graph *graph, polyad_tile tile, int64_t columns,
                                          const polyad_group *group, const int64_t *starts)
{
    return add_by_blocks(graph, POLYAD_REDUCE_SCATTER, tile, columns, group, starts);
}

polyad_status polyad_graph_all_gather(polyad_graph *graph, polyad_tile tile, int64_t columns, const polyad_group *group,
                                      const int64_t *starts)
{
    return add_by_blocks(graph, POLYAD_ALL_GATHER, tile, columns, group, starts);
}

static polyad_status add_by_lists(polyad_graph *graph, polyad_exchange kind, polyad_tile tile, int64_t columns,
                                  const polyad_peer *peers, int peer_count)
{
    struct draft draft = {.graph = graph};
    polyad_status status = begin(&draft, kind, tile, columns);
    if (kind == POLYAD_ALL_GATHER)
        draft.codelet = &listed_all_gather;
    return finish(&draft, status == POLYAD_OK ? add_peers(&draft, peers, peer_count) : status);
}

polyad_status polyad_graph_reduce_scatter_rows(polyad_graph *graph, polyad_tile tile, int64_t columns,
                                               const polyad_peer *peers, int peer_count)
{
    return add_by_lists(graph, POLYAD_REDUCE_SCATTER, tile, columns, peers, peer_count);
}

polyad_status polyad_graph_all_gather_rows(polyad_graph *graph, polyad_tile tile, int64_t columns,
                                           const polyad_peer *peers, int peer_count)
{
    return add_by_lists(graph, POLYAD_ALL_GATHER, tile, columns, peers, peer_count);
}

static polyad_status draft_transfer(struct draft *draft, polyad_tile tile, int rank)
{
    const struct world *world = draft->graph->context->world;
    POLYAD_TRY(begin(draft, POLYAD_TRANSFER, tile, -1));
    polyad_row_set rows = {0, tile.rows, NULL};
    int owner = tile.data->owner;
    if (world->rank != owner)
        return rank == EVERY_RANK || rank == world->rank ? add_message(draft, owner, RECEIVE, rows) : POLYAD_OK;
    for (int other = 0; other < world->ranks; other++)
        if (other != owner && (rank == EVERY_RANK || rank == other))
            POLYAD_TRY(add_message(draft, other, SEND, rows));
    return POLYAD_OK;
}

polyad_status polyad_add_transfer(polyad_graph *graph, polyad_data *data, struct span rows, int rank)
{
    struct draft draft = {.graph = graph};
    return finish(&draft, draft_transfer(&draft, tile_of(data, rows), rank));
}
