/*
 * The collective calls for setting up. Each begins with a meeting of all ranks, and so does the end of a bracket. A
 * rank that has failed therefore always meets the others, whichever call they are in.
 */
#include "runtime/engine.h"
#include "runtime/mpi/world.h"

#include <stdio.h>
#include <string.h>

enum {
    INSIDE_A_CALL = INT32_MAX /* deeper than any bracket */
};

int polyad_context_rank(const polyad_context *context)
{
    return context->world ? context->world->rank : 0;
}

int polyad_context_ranks(const polyad_context *context)
{
    return context->world ? context->world->ranks : 1;
}

static polyad_status share_failure(struct world *world, int root, polyad_status status, bool is_general)
{
    struct {
        polyad_status status;
        char message[1024];
    } failure = {status, ""};
    snprintf(failure.message, sizeof failure.message, "%s", polyad_error_message());
    world->setup->broadcast(world, root, &failure, sizeof failure);
    if (is_general)
        return polyad_fail(failure.status, "%s", failure.message);
    return polyad_fail(failure.status, "%s (on rank %d)", failure.message, root);
}

/* Returns whether any rank is deeper, and so has yet to come to this rank's bracket. */
static bool meet(struct world *world, int depth, polyad_status *status)
{
    enum {
        DEEPEST,
        SHALLOWEST,
        FAILED,
        SOME_ARE_WELL,
        FACTS
    };
    bool well = *status == POLYAD_OK;
    int64_t facts[FACTS] = {depth, -depth, well ? 0 : world->ranks - world->rank, well};
    world->setup->meet(world, facts, FACTS);
    if (facts[FAILED])
        *status = share_failure(world, world->ranks - (int)facts[FAILED], *status, !facts[SOME_ARE_WELL]);
    else if (facts[DEEPEST] != -facts[SHALLOWEST])
        *status = polyad_fail(POLYAD_ERROR_ARGUMENT, "the ranks did not all make the same collective calls");
    return facts[DEEPEST] > depth;
}

polyad_status polyad_world_agree(struct world *world, polyad_status status)
{
    if (world)
        meet(world, INSIDE_A_CALL, &status);
    return status;
}

polyad_status polyad_ranks_agree(polyad_context *context, polyad_status status)
{
    return polyad_world_agree(context->world, status);
}

void polyad_ranks_begin(polyad_context *context)
{
    if (context->world)
        context->world->depth++;
}

polyad_status polyad_ranks_end(polyad_context *context, polyad_status status)
{
    struct world *world = context->world;
    if (!world)
        return status;
    while (meet(world, world->depth, &status))
        continue;
    world->depth--;
    return status;
}

polyad_status polyad_ranks_reduce(polyad_context *context, polyad_reduction reduction, polyad_type type, void *values,
                                  int64_t count)
{
    bool known = (unsigned)reduction <= POLYAD_MAX && polyad_type_size(type) && count >= 0;
    POLYAD_TRY(polyad_ranks_agree(
        context, known ? POLYAD_OK : polyad_fail(POLYAD_ERROR_ARGUMENT, "the reduction, type or count is wrong")));
    if (context->world)
        context->world->setup->reduce(context->world, reduction, type, values, count);
    return POLYAD_OK;
}

/* No rank goes on to take its memory before all have looked. */
polyad_status polyad_ranks_require_memory(polyad_context *context, double bytes, const char *what)
{
    int neighbours = context->world ? context->world->machine.count : 1;
    char purpose[256];
    snprintf(purpose, sizeof purpose, "%s, for the %d ranks of a machine", what, neighbours);
    return polyad_ranks_agree(context, polyad_require_memory(bytes * neighbours, neighbours > 1 ? purpose : what));
}

polyad_status polyad_ranks_broadcast(polyad_context *context, int root, void *block, size_t bytes)
{
    bool exists = root >= 0 && root < polyad_context_ranks(context);
    POLYAD_TRY(polyad_ranks_agree(context, exists ? POLYAD_OK
                                                  : polyad_fail(POLYAD_ERROR_ARGUMENT, "there is no rank %d", root)));
    if (context->world)
        context->world->setup->broadcast(context->world, root, block, bytes);
    return POLYAD_OK;
}

polyad_status polyad_ranks_gather(polyad_context *context, const void *block, size_t bytes, void *all)
{
    POLYAD_TRY(polyad_ranks_agree(
        context,
        bytes <= MOST_PIECE_BYTES ? POLYAD_OK : polyad_fail(POLYAD_ERROR_ARGUMENT, "a gathered block may have 1 GiB")));
    if (context->world)
        context->world->setup->gather(context->world, block, bytes, all);
    else
        memcpy(all, block, bytes);
    return POLYAD_OK;
}

static int64_t items_before(const int64_t *counts, int rank)
{
    int64_t items = 0;
    for (int earlier = 0; earlier < rank; earlier++)
        items += counts[earlier];
    return items;
}

/* In step s each rank sends to the one s after it, so that none is swamped. */
static void exchange_in_steps(const polyad_context *context, size_t item_bytes, const char *sent,
                              const int64_t *sent_counts, char *received, const int64_t *received_counts)
{
    int rank = polyad_context_rank(context);
    int ranks = polyad_context_ranks(context);
    for (int step = 0; step < ranks; step++) {
        int to = (rank + step) % ranks;
        int from = (rank + ranks - step) % ranks;
        size_t sent_bytes = (size_t)sent_counts[to] * item_bytes;
        const char *source = sent_bytes ? sent + (size_t)items_before(sent_counts, to) * item_bytes : NULL;
        char *target = received + (size_t)items_before(received_counts, from) * item_bytes;
        if (step > 0)
            context->world->setup->send_and_receive(context->world, to, source, sent_bytes, from, target,
                                                    (size_t)received_counts[from] * item_bytes);
        else if (source)
            memcpy(target, source, sent_bytes);
    }
}

polyad_status polyad_ranks_exchange(polyad_context *context, size_t item_bytes, const void *sent,
                                    const int64_t *sent_counts, void *received_address, int64_t *received_counts)
{
    char *received = NULL;
    memcpy(received_address, &received, sizeof received);
    POLYAD_TRY(polyad_ranks_agree(context, POLYAD_OK));
    if (context->world)
        context->world->setup->exchange_counts(context->world, sent_counts, received_counts);
    else
        received_counts[0] = sent_counts[0];
    int64_t items = items_before(received_counts, polyad_context_ranks(context));
    polyad_status status =
        polyad_ranks_agree(context, polyad_allocate(&received, items, item_bytes, "what the other ranks send"));
    if (status != POLYAD_OK) {
        polyad_free(received);
        return status;
    }
    exchange_in_steps(context, item_bytes, sent, sent_counts, received, received_counts);
    memcpy(received_address, &received, sizeof received);
    return POLYAD_OK;
}
