/* The blocking calls, and how a failure reaches every rank. */
#include "tests/mpi/host.h"

#include <string.h>

enum {
    MOST_RANKS = 8
};

static void try_reductions(polyad_context *context)
{
    int rank = polyad_context_rank(context);
    int ranks = polyad_context_ranks(context);
    double sum = rank + 0.5;
    int32_t least[] = {rank, -rank};
    int all[MOST_RANKS];
    int last = rank;
    require_ok(polyad_ranks_reduce(context, POLYAD_SUM, POLYAD_F64, &sum, 1));
    require_ok(polyad_ranks_reduce(context, POLYAD_MIN, POLYAD_I32, least, 2));
    require_ok(polyad_ranks_broadcast(context, ranks - 1, &last, sizeof last));
    require_ok(polyad_ranks_gather(context, &rank, sizeof rank, all));
    require(sum == ranks * ranks / 2.0 && least[0] == 0 && least[1] == 1 - ranks && last == ranks - 1);
    for (int other = 0; other < ranks; other++)
        require(all[other] == other);
}

/* Rank a sends rank b the number 10 a + b, (a + b) % 3 times. */
static void try_exchange(polyad_context *context)
{
    int rank = polyad_context_rank(context);
    int64_t sent_counts[MOST_RANKS], received_counts[MOST_RANKS];
    int sent[2 * MOST_RANKS], *received = NULL;
    for (int to = 0, next = 0; to < polyad_context_ranks(context); to++)
        for (sent_counts[to] = 0; sent_counts[to] < (rank + to) % 3; sent_counts[to]++)
            sent[next++] = 10 * rank + to;
    require_ok(polyad_ranks_exchange(context, sizeof *sent, sent, sent_counts, &received, received_counts));
    for (int from = 0, next = 0; from < polyad_context_ranks(context); from++) {
        require(received_counts[from] == (from + rank) % 3);
        for (int i = 0; i < received_counts[from]; i++)
            require(received[next++] == 10 * from + rank);
    }
    polyad_free(received);
}

/* The last rank fails at one depth of brackets, while the others go on into deeper ones. */
static polyad_status nest(polyad_context *context, int depth, int failing_depth)
{
    if (depth == failing_depth && polyad_context_rank(context) == polyad_context_ranks(context) - 1)
        return polyad_fail(POLYAD_ERROR_INPUT, "bad at depth %d", depth);
    if (depth == 3)
        return polyad_ranks_reduce(context, POLYAD_MAX, POLYAD_I32, &depth, 1);
    polyad_ranks_begin(context);
    return polyad_ranks_end(context, nest(context, depth + 1, failing_depth));
}

static void try_failures(polyad_context *context)
{
    for (int depth = 1; depth <= 3; depth++) {
        require_failure(nest(context, 0, depth), POLYAD_ERROR_INPUT, "bad at depth");
        require(strchr(polyad_error_message(), '(') == strrchr(polyad_error_message(), '('));
        require(message_has("(on rank") == (polyad_context_ranks(context) > 1));
    }
    require_ok(nest(context, 0, -1));
    if (polyad_context_ranks(context) == 1)
        return;
    polyad_ranks_begin(context);
    polyad_status status = polyad_context_rank(context) ? polyad_ranks_agree(context, POLYAD_OK) : POLYAD_OK;
    require_failure(polyad_ranks_end(context, status), POLYAD_ERROR_ARGUMENT, "the same collective calls");
}

void try_setup_calls(polyad_context *context)
{
    try_reductions(context);
    try_exchange(context);
    try_failures(context);
}
