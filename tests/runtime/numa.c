/* Which worker touches memory first and which works on it, on made-up machines with several NUMA nodes. */
#include "tests/runtime/cases.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TWO_NODES "pack:2 numa:1 core:1 pu:1"

enum {
    ROWS = 1200,
    ROW_BYTES = 8 << 10
};

static int64_t pages_touched(void *block)
{
    static unsigned char is_present[ROWS * ROW_BYTES / 4096];
    ck_assert_int_eq(mincore(block, (size_t)ROWS * ROW_BYTES, is_present), 0);
    int64_t count = 0;
    for (int64_t page = 0; page < (int64_t)ROWS * ROW_BYTES / getpagesize(); page++)
        count += is_present[page] & 1;
    return count;
}

/* How many shares of data of this name the trace has seen touched. Each must have been on its own NUMA node. */
static int count_first_touches(polyad_context *context, const char *name, const int *node_of_worker)
{
    polyad_trace_log log;
    assert_ok(polyad_trace_read(context, &log));
    int count = 0;
    for (const polyad_trace_span *span = log.spans; span < log.spans + log.span_count; span++) {
        const polyad_trace_node *node = &log.nodes[span->node];
        if (strcmp(log.text + node->codelet, "first touch") != 0 ||
            strcmp(log.text + log.operands[node->operands.first].data, name) != 0)
            continue;
        int share = span->node - log.plans[node->plan].nodes.first;
        long worker = strtol(log.text + log.lanes[span->lane].name + strlen("cpu "), NULL, 10) - 1;
        ck_assert_int_eq(node_of_worker[worker],
                         share * polyad_context_numa_nodes(context) / polyad_context_threads(context));
        count++;
    }
    return count;
}

static const struct {
    const char *machine;
    int threads, nodes;
    int node_of_worker[4];
} machines[] = {{TWO_NODES, 2, 2, {0, 1}},
                {"pack:3 numa:1 core:1 pu:1", 3, 3, {0, 1, 2}},
                {"pack:2 numa:1 core:2 pu:1", 4, 2, {0, 0, 1, 1}},
                {"pack:2 numa:1 core:1 pu:2", 4, 2, {0, 1, 0, 1}}};

START_TEST(each_share_is_first_touched_on_its_node)
{
    setenv("HWLOC_SYNTHETIC", machines[_i].machine, 1);
    polyad_context *context = NULL;
    assert_ok(polyad_context_create(&(polyad_context_options){.threads = machines[_i].threads}, &context));
    ck_assert_int_eq(polyad_context_numa_nodes(context), machines[_i].nodes);
    assert_ok(polyad_trace_begin(context, NULL));
    char *block = NULL;
    assert_ok(polyad_allocate_rows(context, &block, ROWS, ROW_BYTES, "rows"));
    ck_assert_int_eq(pages_touched(block), ROWS * ROW_BYTES / getpagesize());
    ck_assert_int_eq(count_first_touches(context, "rows", machines[_i].node_of_worker), machines[_i].threads);
    polyad_free(block);
    polyad_context_destroy(context);
}
END_TEST

/* One node; workers that are not pinned; a scheduler that does not steal. */
START_TEST(nothing_is_placed_where_that_cannot_work)
{
    setenv("HWLOC_SYNTHETIC", _i == 0 ? "core:4 pu:1" : "pack:2 numa:1 core:2 pu:1", 1);
    polyad_context_options options = {.threads = _i == 1 ? 3 : 4, .scheduler = _i == 2 ? "dmda" : NULL};
    polyad_context *context = NULL;
    assert_ok(polyad_context_create(&options, &context));
    ck_assert_int_eq(polyad_context_numa_nodes(context), 1);
    char *block = NULL;
    assert_ok(polyad_allocate_rows(context, &block, ROWS, ROW_BYTES, "rows"));
    ck_assert_int_eq(pages_touched(block), 0);
    polyad_free(block);
    polyad_context_destroy(context);
}
END_TEST

/* Nodes that wait for each other in pairs keep two workers in step, so that neither runs out of work first. */
static pthread_barrier_t pair;
static atomic_int meetings_begun;

static polyad_status meet(const polyad_call *call)
{
    (void)call;
    meetings_begun++;
    pthread_barrier_wait(&pair);
    return POLYAD_OK;
}

/* Meets the first meeting, and holds its worker until the other has dealt out the rest and begun one. */
static polyad_status hold(const polyad_call *call)
{
    (void)call;
    pthread_barrier_wait(&pair);
    while (meetings_begun < 2)
        usleep(100);
    return POLYAD_OK;
}

static const polyad_codelet holding = {.name = "hold", .cpu = {.run = hold}};
static const polyad_codelet meeting = {
    .name = "meet", .parameters = {{"tile", POLYAD_WRITE}, {"shared", POLYAD_READ}}, .cpu = {.run = meet}};

/* The meetings never look at their data. */
static polyad_data *large_data(polyad_graph *graph, bool is_scratch)
{
    polyad_data *data = NULL;
    assert_ok(is_scratch ? polyad_graph_scratch(graph, "large", POLYAD_BYTE, ROWS, ROW_BYTES, &data)
                         : polyad_graph_wrap(graph, "large",
                                             (polyad_view){&pair, POLYAD_BYTE, ROWS, ROW_BYTES, ROW_BYTES}, &data));
    return data;
}

/* Runs meetings on these sixths of some data, and gives their workers. */
static void run_meetings(const int *sixths, int count, bool is_scratch, int *workers)
{
    pthread_barrier_init(&pair, NULL, 2);
    polyad_graph *graph = new_graph(context_on(TWO_NODES, 2));
    polyad_data *tiled = large_data(graph, is_scratch);
    polyad_tile shared = polyad_rows(large_data(graph, false), 0, ROWS - 100);
    polyad_graph_add(graph, &holding, NULL, 0, NULL);
    POLYAD_GRAPH_ADD(graph, &meeting, NULL, shared, shared);
    for (int i = 0; i < count; i++)
        POLYAD_GRAPH_ADD(graph, &meeting, NULL, polyad_rows(tiled, sixths[i] * ROWS / 6, ROWS / 6), shared);
    polyad_plan *plan = new_plan(graph, UNMERGED);
    assert_ok(polyad_plan_run(plan));
    int64_t recorded = 0;
    const polyad_record *records = polyad_plan_records(plan, &recorded);
    ck_assert_int_eq(recorded, 2 + count);
    for (const polyad_record *record = records; record < records + recorded; record++)
        if (record->node >= 2)
            workers[record->node - 2] = record->worker;
    destroy_plan(plan, graph);
    pthread_barrier_destroy(&pair);
}

START_TEST(a_task_runs_on_the_node_of_its_tile)
{
    const int sixths[] = {4, 3, 0, 5, 2, 1};
    int workers[LENGTH(sixths)] = {0};
    run_meetings(sixths, LENGTH(sixths), _i, workers);
    for (int node = 0; node < LENGTH(workers); node++)
        ck_assert_int_eq(workers[node], sixths[node] / 3);
}
END_TEST

START_TEST(an_idle_worker_takes_the_tasks_of_another_node)
{
    int workers[2] = {0};
    run_meetings((const int[]){3, 4}, 2, false, workers);
    ck_assert_int_ne(workers[0], workers[1]);
}
END_TEST

enum {
    ENTRIES = 600000,
    LONG_SIDE = 90000,
    SHORT_SIDE = 2000,
    RANK = 16
};

static int32_t long_rows[ENTRIES], short_rows[ENTRIES];
static float values[ENTRIES];

static double cp_fit(polyad_context *context)
{
    polyad_tensor tensor = {.order = 2,
                            .shape = {LONG_SIDE, SHORT_SIDE},
                            .entries = ENTRIES,
                            .indices = {long_rows, short_rows},
                            .index_type = POLYAD_I32,
                            .values = values,
                            .value_type = POLYAD_F32};
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.max_iterations = 1;
    polyad_cp_model model;
    polyad_cp_report report;
    assert_ok(polyad_cp_model_allocate(&model, tensor.order, tensor.shape, RANK, POLYAD_F64));
    assert_ok(polyad_cp(context, &tensor, &options, &model, &report));
    polyad_cp_model_free(&model);
    return report.fit;
}

static double als_error(polyad_context *context)
{
    polyad_ratings ratings = {LONG_SIDE,  SHORT_SIDE, ENTRIES,    long_rows, short_rows,
                              POLYAD_I32, values,     POLYAD_F32, {0}};
    polyad_als_options options;
    polyad_als_options_init(&options);
    options.max_iterations = 1;
    polyad_als_model model;
    polyad_als_report report;
    assert_ok(polyad_als_model_allocate(&model, ratings.users, ratings.items, RANK, POLYAD_F32));
    assert_ok(polyad_als(context, &ratings, &options, &model, &report));
    polyad_als_model_free(&model);
    return report.train_rmse;
}

START_TEST(algorithms_place_their_entries_and_factors_and_give_the_same_result)
{
    static const char *const names[][2] = {{"a sorted copy of the tensor", "a factor"},
                                           {"the sorted ratings", "the solver's factors"}};
    seed_random(1);
    for (int entry = 0; entry < ENTRIES; entry++) {
        long_rows[entry] = (int32_t)random_below(LONG_SIDE);
        short_rows[entry] = (int32_t)random_below(SHORT_SIDE);
        values[entry] = (float)random_real();
    }
    double (*solve)(polyad_context *) = _i ? als_error : cp_fit;
    double expected = solve(test_context(1));
    polyad_context *context = context_on(TWO_NODES, 2);
    assert_ok(polyad_trace_begin(context, NULL));
    ck_assert_double_eq_tol(solve(context), expected, 1e-5 * fabs(expected));
    for (int i = 0; i < 2; i++)
        ck_assert_int_ge(count_first_touches(context, names[_i][i], machines[0].node_of_worker), 2);
}
END_TEST

void add_numa_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "numa");
    tcase_add_loop_test(tests, each_share_is_first_touched_on_its_node, 0, LENGTH(machines));
    tcase_add_loop_test(tests, nothing_is_placed_where_that_cannot_work, 0, 3);
    tcase_add_loop_test(tests, a_task_runs_on_the_node_of_its_tile, 0, 2);
    tcase_add_test(tests, an_idle_worker_takes_the_tasks_of_another_node);
    tcase_add_loop_test(tests, algorithms_place_their_entries_and_factors_and_give_the_same_result, 0, 2);
}
