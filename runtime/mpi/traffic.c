/* Making a shared graph's messages ready, once the ranks have found that they match. */
#include "runtime/mpi/traffic.h"

#include "runtime/engine.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static size_t message_bytes(const struct round *round, const struct message *message)
{
    return sizeof(struct label) + (size_t)(message->rows.count * round->row_bytes);
}

static size_t room_for(size_t bytes)
{
    return (bytes + sizeof(struct label) - 1) / sizeof(struct label) * sizeof(struct label);
}

static size_t largest_round(const struct sharing *sharing)
{
    size_t most = 0;
    for (const struct round *round = sharing->rounds.items; round < sharing->rounds.items + sharing->rounds.count;
         round++) {
        size_t bytes = 0;
        FOR_SPAN (i, round->messages)
            bytes += room_for(message_bytes(round, &sharing->messages.items[i]));
        most = bytes > most ? bytes : most;
    }
    return most;
}

static polyad_status lay_out_round(struct traffic *traffic, const struct sharing *sharing, int64_t index)
{
    const struct round *round = &sharing->rounds.items[index];
    char *place = traffic->buffer;
    traffic->parcels_of[index].begin = traffic->parcels.count;
    FOR_SPAN (i, round->messages) {
        const struct message *message = &sharing->messages.items[i];
        size_t bytes = message_bytes(round, message);
        traffic->labels[i] = (struct label *)place;
        for (size_t done = 0; done < bytes; done += MOST_PIECE_BYTES)
            POLYAD_TRY(LIST_APPEND(traffic->parcels,
                                   (struct parcel){place + done, piece_bytes(bytes, done), message->peer,
                                                   (int)(done / MOST_PIECE_BYTES), message->direction == SEND, NULL}));
        place += room_for(bytes);
    }
    traffic->parcels_of[index].end = traffic->parcels.count;
    return POLYAD_OK;
}

static polyad_status open_traffic(polyad_plan *plan)
{
    const struct sharing *sharing = plan->graph->sharing;
    if (polyad_engine_worker() >= 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a plan that is shared by ranks cannot be made inside a task");
    POLYAD_TRY(polyad_allocate(&plan->traffic, 1, sizeof *plan->traffic, "a plan"));
    struct traffic *traffic = plan->traffic;
    traffic->world = plan->graph->context->world;
    POLYAD_TRY(polyad_allocate(&traffic->buffer, 1, largest_round(sharing), "the messages between ranks"));
    POLYAD_TRY(polyad_allocate(&traffic->labels, sharing->messages.count, sizeof(struct label *), "a plan"));
    POLYAD_TRY(polyad_allocate(&traffic->parcels_of, sharing->rounds.count, sizeof(struct span), "a plan"));
    for (int64_t round = 0; round < sharing->rounds.count; round++)
        POLYAD_TRY(lay_out_round(traffic, sharing, round));
    POLYAD_TRY(polyad_plan_attach(plan));
    polyad_engine_wake();
    polyad_status status =
        traffic->world->courier->open(traffic->world, traffic->parcels.items, traffic->parcels.count);
    polyad_engine_rest();
    traffic->is_open = status == POLYAD_OK;
    return status;
}

/* How many rounds have involved a peer, and 1 + the last. */
struct acquaintance {
    int64_t rounds, last;
};

/* A sender adds a digest of each message, and its receiver subtracts it. */
static int64_t balance_of(const struct sharing *sharing, int rank, struct acquaintance *peers)
{
    int64_t balance = 0;
    for (int64_t index = 0; index < sharing->rounds.count; index++) {
        const struct round *round = &sharing->rounds.items[index];
        FOR_SPAN (i, round->messages) {
            const struct message *message = &sharing->messages.items[i];
            struct acquaintance *peer = &peers[message->peer];
            *peer = (struct acquaintance){peer->rounds + (peer->last != index + 1), index + 1};
            bool sends = message->direction == SEND;
            const int64_t facts[] = {sends ? rank : message->peer,
                                     sends ? message->peer : rank,
                                     peer->rounds,
                                     message->rows.count,
                                     round->row_bytes,
                                     index < sharing->vote.end ? 0 : round->depth};
            balance += (sends ? 1 : -1) * (int64_t)crc32(0, (const Bytef *)facts, sizeof facts);
        }
    }
    return balance;
}

/* Graphs that do not match would otherwise hang. */
static polyad_status check_match(const polyad_graph *graph, struct acquaintance *peers)
{
    int64_t balance = balance_of(graph->sharing, polyad_context_rank(graph->context), peers);
    int64_t tests = 0;
    for (int64_t node = 0; node < graph->nodes.count; node++)
        tests += graph->nodes.items[node].codelet == &polyad_test_flag;
    int64_t extremes[] = {tests, -tests};
    POLYAD_TRY(polyad_ranks_reduce(graph->context, POLYAD_MAX, POLYAD_I64, extremes, 2));
    POLYAD_TRY(polyad_ranks_reduce(graph->context, POLYAD_SUM, POLYAD_I64, &balance, 1));
    if (extremes[0] != -extremes[1])
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the ranks' graphs do not have the same breaks and conditions");
    if (balance != 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "the ranks' graphs do not match: what one sends, another does not receive in that order");
    return POLYAD_OK;
}

polyad_status polyad_traffic_create(polyad_graph *graph, polyad_plan *plan, polyad_status status)
{
    if (!graph->is_shared)
        return status;
    struct acquaintance *peers = NULL;
    if (status == POLYAD_OK)
        status = open_traffic(plan);
    if (status == POLYAD_OK)
        status = polyad_allocate(&peers, polyad_context_ranks(graph->context), sizeof *peers, "a plan");
    status = polyad_ranks_agree(graph->context, status);
    if (status == POLYAD_OK && peers)
        status = check_match(graph, peers);
    polyad_free(peers);
    return status;
}

void polyad_traffic_destroy(polyad_plan *plan)
{
    struct traffic *traffic = plan->traffic;
    if (!traffic)
        return;
    if (traffic->is_open) {
        polyad_engine_wake();
        traffic->world->courier->close(traffic->world, traffic->parcels.items, traffic->parcels.count);
        polyad_engine_rest();
    }
    polyad_free(traffic->buffer);
    polyad_free(traffic->labels);
    polyad_free(traffic->parcels_of);
    free(traffic->parcels.items);
    polyad_free(traffic);
}

polyad_status polyad_traffic_begin_run(polyad_plan *plan, polyad_status status)
{
    struct traffic *traffic = plan->traffic;
    if (!traffic)
        return status;
    if (status == POLYAD_OK && traffic->world->running)
        status = polyad_fail(POLYAD_ERROR_ARGUMENT, "another plan that is shared by ranks is running");
    POLYAD_TRY(polyad_world_agree(traffic->world, status));
    traffic->world->running = true;
    traffic->is_over = traffic->failed_elsewhere = false;
    memset(traffic->totals, 0, sizeof traffic->totals);
    return POLYAD_OK;
}

polyad_status polyad_traffic_end_run(polyad_plan *plan, polyad_status status)
{
    struct traffic *traffic = plan->traffic;
    if (!traffic)
        return status;
    traffic->world->running = false;
    return polyad_world_agree(traffic->world, traffic->failed_elsewhere ? POLYAD_OK : status);
}

polyad_traffic polyad_plan_traffic(const polyad_plan *plan, polyad_exchange kind)
{
    return plan->traffic && (unsigned)kind < POLYAD_EXCHANGES ? plan->traffic->totals[kind] : (polyad_traffic){0};
}
