/* Shared graphs, against sums that are known. */
#include "tests/mpi/host.h"

enum {
    MOST_RANKS = 8,
    ROWS = 5, /* fewer than some groups have members */
    COLUMNS = 3
};

static polyad_tile wrap(polyad_graph *graph, void *address, polyad_type type, int64_t rows, int64_t columns)
{
    polyad_data *data = NULL;
    require_ok(polyad_graph_wrap(graph, "data", (polyad_view){address, type, rows, columns, columns}, &data));
    return polyad_whole(data);
}

static polyad_graph *new_graph(polyad_context *context)
{
    polyad_graph *graph = NULL;
    require_ok(polyad_graph_create(context, &graph));
    return graph;
}

/* Runs the graph and destroys it. With two ranks, each node is a task of its own. */
static polyad_status run_once(polyad_graph *graph, polyad_exchange kind, int64_t *words)
{
    polyad_plan_options options;
    polyad_plan_options_init(&options);
    options.task_seconds *= polyad_context_ranks(polyad_graph_context(graph)) != 2;
    polyad_plan *plan = NULL;
    polyad_status status = polyad_plan_create(graph, &options, &plan);
    if (status == POLYAD_OK)
        status = polyad_plan_run(plan);
    if (status == POLYAD_OK && words)
        *words = polyad_plan_traffic(plan, kind).words;
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    return status;
}

/* Among the ranks of one parity, and then among all with terms whose sum depends on the order. */
static void try_collectives(polyad_context *context)
{
    int rank = polyad_context_rank(context);
    int members[MOST_RANKS], count = 0, total = 0;
    for (int other = rank % 2; other < polyad_context_ranks(context); total += other + 1, other += 2)
        members[count++] = other;
    int64_t starts[MOST_RANKS + 1] = {0};
    for (int k = 1; k <= count; k++)
        starts[k] = ROWS * k / count;
    float block[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        block[i] = i % COLUMNS < 2 ? (float)((rank + 1) * i) : 0;
    int64_t counter = rank + 1;
    double harmonic = 1.0 / (rank + 3), all[MOST_RANKS], expected = 0;

    polyad_graph *graph = new_graph(context);
    polyad_group group = {members, count};
    polyad_tile tile = wrap(graph, block, POLYAD_F32, ROWS, COLUMNS);
    polyad_graph_reduce_scatter(graph, tile, 2, &group, starts);
    polyad_graph_all_gather(graph, tile, 2, &group, starts);
    polyad_graph_all_reduce(graph, wrap(graph, &counter, POLYAD_I64, 1, 1), &group);
    polyad_graph_all_reduce(graph, wrap(graph, &harmonic, POLYAD_F64, 1, 1), NULL);
    int64_t words = 0;
    require_ok(run_once(graph, POLYAD_ALL_GATHER, &words));

    require(words == 2 * (starts[rank / 2 + 1] - starts[rank / 2]) * (count - 1) && counter == total);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        require(block[i] == (i % COLUMNS < 2 ? (float)(total * i) : 0));
    require_ok(polyad_ranks_gather(context, &harmonic, sizeof harmonic, all));
    for (int other = 0; other < polyad_context_ranks(context); other++) {
        require(all[other] == harmonic);
        expected += 1.0 / (other + 3);
    }
    require(harmonic > expected - 1e-14 && harmonic < expected + 1e-14);
}

/* Each rank owns its rows 2 and 0, and the next rank has them as its rows 3 and 4. */
static void try_listed_rows(polyad_context *context)
{
    static const uint32_t owned[] = {2, 0};
    int rank = polyad_context_rank(context);
    int ranks = polyad_context_ranks(context);
    polyad_peer peers[] = {{(rank + 1) % ranks, .mine = {0, 2, owned}},
                           {(rank + ranks - 1) % ranks, .theirs = {3, 2, NULL}}};
    if (ranks == 2)
        peers[0].theirs = peers[1].theirs;
    double rows[] = {rank, -1, 10 * rank, 100, 1000};
    polyad_graph *graph = new_graph(context);
    polyad_tile tile = wrap(graph, rows, POLYAD_F64, 5, 1);
    polyad_graph_reduce_scatter_rows(graph, tile, -1, peers, ranks == 2 ? 1 : 2);
    polyad_graph_all_gather_rows(graph, tile, -1, peers, ranks == 2 ? 1 : 2);
    require_ok(run_once(graph, 0, NULL));
    require(rows[0] == rank + 1000 && rows[1] == -1 && rows[2] == 10 * rank + 100);
    require(rows[3] == 10 * peers[1].rank + 100 && rows[4] == peers[1].rank + 1000);
}

/* Long messages go in slices. Here the first rank's rows take three, the second's two, and the others' one. */
static void try_long_messages(polyad_context *context)
{
    enum {
        WIDTH = 40000
    };
    int rank = polyad_context_rank(context);
    int ranks = polyad_context_ranks(context);
    int64_t starts[MOST_RANKS + 1] = {0, 9};
    for (int k = 2; k <= ranks; k++)
        starts[k] = starts[k - 1] + (k == 2 ? 5 : 1);
    int64_t *block = NULL;
    require_ok(polyad_allocate(&block, starts[ranks] * WIDTH, sizeof *block, "a block"));
    for (int64_t i = 0; i < starts[ranks] * WIDTH; i++)
        block[i] = (rank + 1) * i;
    polyad_graph *graph = new_graph(context);
    polyad_tile tile = wrap(graph, block, POLYAD_I64, starts[ranks], WIDTH);
    polyad_graph_reduce_scatter(graph, tile, -1, NULL, starts);
    polyad_graph_all_gather(graph, tile, -1, NULL, starts);
    require_ok(run_once(graph, 0, NULL));
    for (int64_t i = 0; i < starts[ranks] * WIDTH; i++)
        require(block[i] == i * ranks * (ranks + 1) / 2);
    polyad_free(block);
}

/* The same for lists: the first rank owns all rows, and the second has them backwards. */
static void try_long_lists(polyad_context *context)
{
    enum {
        WIDTH = 70000
    };
    static const uint32_t backwards[ROWS] = {4, 3, 2, 1, 0};
    int rank = polyad_context_rank(context);
    polyad_peer peer =
        rank ? (polyad_peer){0, .theirs = {0, ROWS, backwards}} : (polyad_peer){1, .mine = {0, ROWS, NULL}};
    int64_t(*rows)[WIDTH] = NULL;
    require_ok(polyad_allocate(&rows, ROWS, sizeof *rows, "a block"));
    for (int row = 0; row < ROWS; row++)
        rows[row][WIDTH - 1] = rank == 0 ? row + 1 : -1;
    polyad_graph *graph = new_graph(context);
    polyad_graph_all_gather_rows(graph, wrap(graph, rows, POLYAD_I64, ROWS, WIDTH), -1, &peer, rank < 2);
    require_ok(run_once(graph, 0, NULL));
    for (int row = 0; rank == 1 && row < ROWS; row++)
        require(rows[row][WIDTH - 1] == ROWS - row);
    polyad_free(rows);
}

/* out = in + 1; it fails on reaching the argument. */
static polyad_status increment(const polyad_call *call)
{
    int32_t next = *(const int32_t *)call->operands[1].address + 1;
    *(int32_t *)call->operands[0].address = next;
    return next == *(const int32_t *)call->arguments ? polyad_fail(POLYAD_ERROR_NUMERIC, "unlucky") : POLYAD_OK;
}

static polyad_status compare(const polyad_call *call)
{
    *(int32_t *)call->operands[0].address =
        *(const int32_t *)call->operands[1].address >= *(const int32_t *)call->arguments;
    return POLYAD_OK;
}

#define SCALAR_CODELET(kernel) \
    { \
        .name = #kernel, .parameters = {{"out", POLYAD_WRITE}, {"in", POLYAD_READ}}, \
        .argument_bytes = sizeof(int32_t), .cpu.run = (kernel) \
    }
static const polyad_codelet increment_codelet = SCALAR_CODELET(increment), compare_codelet = SCALAR_CODELET(compare);

/* A counter goes round the ranks until rank 0 alone sees that three laps are over. */
static polyad_status run_ring(polyad_context *context, int32_t unlucky, int32_t *counter, int64_t *words)
{
    int ranks = polyad_context_ranks(context);
    polyad_graph *graph = new_graph(context);
    polyad_data *ring[MOST_RANKS] = {0};
    for (int owner = 0; owner < ranks; owner++)
        polyad_graph_owned(graph, "counter", owner, (polyad_view){counter, POLYAD_I32, 1, 1, 1}, &ring[owner]);
    int32_t stop = 0, limit = polyad_context_rank(context) == 0 ? 3 * ranks : INT32_MAX;
    polyad_tile flag = wrap(graph, &stop, POLYAD_I32, 1, 1);
    polyad_graph_loop(graph);
    for (int from = 0; from < ranks; from++)
        POLYAD_GRAPH_ADD(graph, &increment_codelet, &unlucky, polyad_whole(ring[(from + 1) % ranks]),
                         polyad_whole(ring[from]));
    for (int repeat = 0; repeat < 2; repeat++)
        POLYAD_GRAPH_ADD(graph, &compare_codelet, &limit, flag, polyad_whole(ring[0]));
    polyad_graph_break_if(graph, flag);
    polyad_graph_end(graph);
    return run_once(graph, POLYAD_TRANSFER, words);
}

static void try_owned_data(polyad_context *context)
{
    int rank = polyad_context_rank(context);
    int ranks = polyad_context_ranks(context);
    int32_t counter = 0;
    int64_t words = 0;
    require_ok(run_ring(context, -1, &counter, &words));
    require(counter == (rank ? 2 * ranks + rank : 3 * ranks));
    require(words == (ranks == 1 ? 0 : rank ? 3 : 3 * ranks));
    counter = 0;
    require_failure(run_ring(context, ranks + 1, &counter, NULL), POLYAD_ERROR_NUMERIC,
                    ranks > 1 ? "(increment): unlucky (on rank 1)" : "unlucky");
}

static void try_mistakes(polyad_context *context)
{
    int rank = polyad_context_rank(context);
    double values[2] = {0};
    polyad_graph *graph = new_graph(context);
    polyad_graph_all_reduce(graph, wrap(graph, values, POLYAD_F64, rank == 1 ? 2 : 1, 1), NULL);
    require_failure(run_once(graph, 0, NULL), POLYAD_ERROR_ARGUMENT, "graphs do not match");

    graph = new_graph(context);
    polyad_tile tile = wrap(graph, values, POLYAD_F64, 2, 1);
    polyad_graph_all_reduce(graph, polyad_rows(tile.data, rank == 1 ? 2 : 0, 1), NULL);
    require_failure(run_once(graph, 0, NULL), POLYAD_ERROR_ARGUMENT,
                    "do not lie in the 2 rows of \"data\" (on rank 1)");
}

void try_graphs(polyad_context *context)
{
    try_collectives(context);
    try_owned_data(context);
    if (polyad_context_ranks(context) == 1)
        return;
    try_listed_rows(context);
    try_long_messages(context);
    try_long_lists(context);
    try_mistakes(context);
}
