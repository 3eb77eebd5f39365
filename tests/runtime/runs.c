/* Where nodes run, and how runs fail, stop and overlap. */
#include "tests/runtime/cases.h"

#include <pthread.h>
#include <starpu.h>
#include <stdatomic.h>

static const double grains[] = {MERGED, UNMERGED};

static polyad_graph *chain_of_increments(polyad_context *context, int64_t *counts, int64_t chains, int nodes)
{
    polyad_graph *graph = new_graph(context);
    polyad_data *data = wrap_counters(graph, counts, chains).data;
    for (int i = 0; i < nodes; i++)
        POLYAD_GRAPH_ADD(graph, &increment, NULL, polyad_rows(data, i % chains, 1));
    return graph;
}

START_TEST(a_tiny_graph_never_starts_starpu)
{
    int64_t counts[10] = {0};
    polyad_graph *graph = chain_of_increments(test_context(2), counts, 10, 1000);
    polyad_plan *plan = new_plan(graph, MERGED);
    double before = polyad_clock();
    assert_ok(polyad_plan_run(plan));
    ck_assert_int_eq(counts[9], 100);
    ck_assert_int_eq(polyad_plan_task_count(plan), 1);
    ck_assert(!starpu_is_initialized());

    int64_t count = 0;
    const polyad_record *records = polyad_plan_records(plan, &count);
    ck_assert_int_eq(count, 1000);
    double seconds = 0;
    for (int64_t i = 0; i < count; i++) {
        ck_assert(records[i].worker == POLYAD_CALLING_THREAD && records[i].node == i &&
                  records[i].codelet == &increment);
        ck_assert(records[i].start >= (i ? records[i - 1].end : before) && records[i].end >= records[i].start);
        seconds += records[i].end - records[i].start;
    }
    ck_assert_double_eq_tol(polyad_plan_seconds_in(plan, &increment), seconds, 1e-9);
    ck_assert_double_eq(polyad_plan_seconds_in(plan, &is_multiple), 0);
    destroy_plan(plan, graph);
}
END_TEST

static atomic_int arrived;

/* Ends only if another worker is inside it too. */
static polyad_status meet(const polyad_call *call)
{
    (void)call;
    double deadline = polyad_clock() + 30;
    for (arrived++; arrived < 2;)
        if (polyad_clock() > deadline)
            return polyad_fail(POLYAD_ERROR_DEVICE, "nobody came");
    return POLYAD_OK;
}

static polyad_cost large_cost(const polyad_call *call)
{
    (void)call;
    return (polyad_cost){.flops = 1e9};
}

START_TEST(small_nodes_merge_and_large_ones_run_side_by_side)
{
    static const polyad_codelet large = {
        .name = "large", .parameters = {{"x", POLYAD_READ}}, .cost = large_cost, .cpu = {.run = meet}};
    int64_t count = 0;
    polyad_graph *graph = new_graph(test_context(2));
    polyad_tile counter = wrap_counters(graph, &count, 1);
    for (int i = 0; i < 42; i++)
        POLYAD_GRAPH_ADD(graph, i == 20 || i == 21 ? &large : &increment, NULL, counter);
    polyad_plan *plan = new_plan(graph, MERGED);
    ck_assert_int_eq(polyad_plan_task_count(plan), 4);
    assert_ok(polyad_plan_run(plan));
    ck_assert_int_eq(count, 40);

    int64_t record_count = 0;
    const polyad_record *records = polyad_plan_records(plan, &record_count);
    ck_assert(records[20].codelet == &large && records[21].codelet == &large);
    ck_assert_int_eq(records[20].worker + records[21].worker, 1);
    ck_assert(records[20].start < records[21].end && records[21].start < records[20].end);
    destroy_plan(plan, graph);
}
END_TEST

static polyad_status refuse_one(const polyad_call *call)
{
    int64_t count = *(const int64_t *)call->operands[0].address;
    return count == 1 ? polyad_fail(POLYAD_ERROR_INPUT, "%d is too few", (int)count) : POLYAD_OK;
}

START_TEST(a_failure_reaches_the_caller_and_the_plan_runs_again)
{
    static const polyad_codelet picky = {
        .name = "picky", .parameters = {{"x", POLYAD_READ}}, .cpu = {.run = refuse_one}};
    int64_t count = 0;
    polyad_graph *graph = new_graph(test_context(2));
    polyad_tile counter = wrap_counters(graph, &count, 1);
    for (int i = 0; i < 5; i++)
        POLYAD_GRAPH_ADD(graph, i == 1 ? &picky : &increment, NULL, counter);
    polyad_plan *plan = new_plan(graph, grains[_i]);
    assert_fails(polyad_plan_run(plan), POLYAD_ERROR_INPUT, "node 1 (picky): 1 is too few");
    ck_assert_int_eq(count, 1);
    assert_ok(polyad_plan_run(plan));
    ck_assert_int_eq(count, 5);
    destroy_plan(plan, graph);
}
END_TEST

static polyad_status note_arrival(const polyad_call *call)
{
    (void)call;
    arrived++;
    return POLYAD_OK;
}

START_TEST(an_endless_run_can_be_cancelled)
{
    static const polyad_codelet note = {.name = "note", .cpu = {.run = note_arrival}};
    int32_t never = 0;
    polyad_graph *graph = new_graph(test_context(2));
    polyad_data *stop = NULL;
    polyad_graph_wrap(graph, "stop", (polyad_view){&never, POLYAD_I32, 1, 1, 1}, &stop);
    polyad_graph_loop(graph);
    polyad_graph_add(graph, &note, NULL, 0, NULL);
    polyad_graph_break_if(graph, polyad_whole(stop));
    polyad_graph_end(graph);
    polyad_plan *plan = new_plan(graph, grains[_i]);

    assert_fails(polyad_plan_wait(plan), POLYAD_ERROR_ARGUMENT, "not started");
    assert_ok(polyad_plan_start(plan));
    while (arrived < 100)
        sched_yield();
    assert_fails(polyad_plan_run(plan), POLYAD_ERROR_ARGUMENT, "already running");
    assert_fails(polyad_plan_bind(plan, stop, &never), POLYAD_ERROR_ARGUMENT, "while the plan runs");
    polyad_plan_cancel(plan);
    assert_fails(polyad_plan_wait(plan), POLYAD_CANCELLED, "cancelled");

    /* Destroying a running plan cancels it. */
    assert_ok(polyad_plan_start(plan));
    destroy_plan(plan, graph);
}
END_TEST

static void *count_to_many(void *context)
{
    int64_t counts[3] = {0};
    polyad_graph *graph = chain_of_increments(context, counts, 3, 30);
    polyad_plan *plan = new_plan(graph, UNMERGED);
    for (int run = 0; run < 50; run++)
        assert_ok(polyad_plan_run(plan));
    ck_assert_int_eq(counts[0] + counts[1] + counts[2], 1500);
    destroy_plan(plan, graph);
    return NULL;
}

START_TEST(plans_run_from_several_threads)
{
    polyad_context *context = test_context(2);
    pthread_t threads[3];
    for (int i = 0; i < LENGTH(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count_to_many, context), 0);
    for (int i = 0; i < LENGTH(threads); i++)
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
}
END_TEST

static polyad_status count_job(void *limit, int64_t index)
{
    arrived += (int)index;
    return index < *(const int64_t *)limit ? POLYAD_OK : polyad_fail(POLYAD_ERROR_INPUT, "job %d", (int)index);
}

static polyad_status nested_job(void *context, int64_t index)
{
    (void)index;
    return polyad_for_each(context, "inner", 10, 1e9, count_job, &(int64_t){10});
}

static polyad_status give_up(void *unused, int64_t index)
{
    (void)unused, (void)index;
    return polyad_fail(POLYAD_CANCELLED, "that is enough");
}

START_TEST(for_each_runs_every_job_also_inside_a_job)
{
    polyad_context *context = test_context(2);
    assert_ok(polyad_for_each(context, "outer", 4, 1e9, nested_job, context));
    ck_assert_int_eq(arrived, 180);
    ck_assert_int_eq(polyad_for_each(context, "jobs", 10, 1e9, count_job, &(int64_t){9}), POLYAD_ERROR_INPUT);
    ck_assert_str_eq(polyad_error_message(), "job 9");
    assert_fails(polyad_for_each(context, "jobs", 1, 0, give_up, NULL), POLYAD_CANCELLED, "that is enough");
}
END_TEST

void add_run_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "runs");
    tcase_add_test(tests, a_tiny_graph_never_starts_starpu);
    tcase_add_test(tests, small_nodes_merge_and_large_ones_run_side_by_side);
    tcase_add_loop_test(tests, a_failure_reaches_the_caller_and_the_plan_runs_again, 0, 2);
    tcase_add_loop_test(tests, an_endless_run_can_be_cancelled, 0, 2);
    tcase_add_test(tests, plans_run_from_several_threads);
    tcase_add_test(tests, for_each_runs_every_job_also_inside_a_job);
}
