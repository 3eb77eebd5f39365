/* What a trace holds, through polyad_trace_read. */
#include "tests/trace/cases.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ROUNDS = 6
};

static polyad_trace_log read_log(polyad_context *context)
{
    polyad_trace_log log;
    assert_ok(polyad_trace_read(context, &log));
    return log;
}

static void assert_lanes_are_in_order(const polyad_trace_log *log)
{
    for (int32_t lane = 0; lane < log->lane_count; lane++) {
        double free_from = 0;
        for (const polyad_trace_span *span = log->spans; span < log->spans + log->span_count; span++) {
            if (span->lane != lane)
                continue;
            ck_assert(span->start >= free_from && span->end >= span->start);
            ck_assert(span->start >= log->runs[span->run].start && span->end <= log->runs[span->run].end);
            free_from = span->end;
        }
    }
}

/* The trace's clock begins at some time that the test does not know, but one such time must fit every sighting. */
static void assert_spans_hold_sightings(const polyad_trace_log *log, const struct diamond *diamond)
{
    const polyad_trace_span *next[TEST] = {log->spans, log->spans, log->spans, log->spans};
    double earliest = -INFINITY, latest = INFINITY;
    for (int64_t i = 0; i < diamond->sighting_count; i++) {
        struct sighting sighting = diamond->sightings[i];
        while (next[sighting.node]->node != sighting.node)
            next[sighting.node]++;
        const polyad_trace_span *span = next[sighting.node]++;
        earliest = fmax(earliest, sighting.time - span->end);
        latest = fmin(latest, sighting.time - span->start);
    }
    ck_assert_double_le(earliest, latest + 1e-8);
}

START_TEST(spans_account_for_the_time_in_codelets)
{
    polyad_context *context = test_context(2);
    struct diamond diamond;
    begin_diamond(&diamond, context, ROUNDS, _i);
    run_diamond(&diamond);
    assert_ok(polyad_trace_begin(context, NULL));
    run_diamond(&diamond);
    polyad_trace_log log = read_log(context);
    ck_assert_int_eq(log.span_count, ROUNDS * DIAMOND_NODES);
    ck_assert_int_eq(log.lane_count, _i ? 1 : 2);
    ck_assert_str_eq(log.text + log.lanes[0].name, _i ? "caller" : "cpu 1");
    assert_lanes_are_in_order(&log);
    assert_spans_hold_sightings(&log, &diamond);
    double seconds = 0;
    for (int64_t i = 0; i < log.span_count; i++)
        seconds += log.spans[i].end - log.spans[i].start;
    ck_assert_double_eq_tol(seconds, polyad_plan_seconds_in(diamond.plan, NULL), 1e-9);
    end_diamond(&diamond);
}

START_TEST(the_graph_outlives_its_plan)
{
    polyad_trace_log log = trace_diamond(test_context(2), 1, true);
    const polyad_trace_node *join = &log.nodes[JOIN];
    ck_assert_str_eq(log.text + join->codelet, "join");
    ck_assert(join->flops == 30 && join->bytes == 7);
    ck_assert_int_eq(join->predecessors.count, 2);
    ck_assert_int_eq(log.predecessors[join->predecessors.first], LEFT);
    ck_assert_int_eq(log.predecessors[join->predecessors.first + 1], RIGHT);
    ck_assert_int_eq(join->operands.count, 3);
    const polyad_trace_operand *operand = &log.operands[join->operands.first + 2];
    ck_assert_str_eq(log.text + operand->parameter, "in");
    ck_assert_str_eq(log.text + operand->data, "<i>cells</i>");
    ck_assert(operand->access == POLYAD_READ && operand->first_row == RIGHT && operand->rows == 1);
    ck_assert_int_eq(log.stages[join->stage].next[0], join->stage);
    ck_assert_int_eq(log.stages[join->stage].next[1], -1);
}

START_TEST(a_plan_is_described_once_in_each_trace)
{
    polyad_context *context = test_context(2);
    struct diamond diamond;
    begin_diamond(&diamond, context, 1, false);
    for (int runs = 3; runs > 0; runs--) {
        assert_ok(polyad_trace_begin(context, NULL));
        for (int run = 0; run < runs; run++)
            run_diamond(&diamond);
        polyad_trace_log log = read_log(context);
        ck_assert(log.plan_count == 1 && log.node_count == DIAMOND_NODES && log.run_count == runs);
    }
    polyad_trace_end(context);
    run_diamond(&diamond);
    assert_fails(polyad_trace_write(context, "trace.html"), POLYAD_ERROR_ARGUMENT, "has no trace");
    end_diamond(&diamond);
}

static polyad_status do_nothing(void *argument, int64_t index)
{
    (void)argument, (void)index;
    return POLYAD_OK;
}

static polyad_status run_inner_jobs(void *context, int64_t index)
{
    (void)index;
    return polyad_for_each(context, "inner", 2, 0, do_nothing, NULL);
}

START_TEST(a_job_holds_the_time_of_its_own_jobs)
{
    polyad_context *context = test_context(2);
    assert_ok(polyad_trace_begin(context, NULL));
    assert_ok(polyad_for_each(context, "outer", 5, _i ? 1e9 : 0, run_inner_jobs, context));
    polyad_trace_log log = read_log(context);
    ck_assert(log.span_count == 5 && log.plan_count == 1);
    ck_assert_str_eq(log.text + log.plans[0].name, "outer");
    ck_assert_int_eq(log.lanes[log.spans[0].lane].device, _i ? POLYAD_DEVICE_CPU : POLYAD_DEVICE_AUTO);
    assert_lanes_are_in_order(&log);
}

static void *run_jobs(void *context)
{
    for (int run = 0; run < 20; run++)
        if (polyad_for_each(context, "job", 3, 0, do_nothing, NULL) != POLYAD_OK)
            abort();
    return NULL;
}

START_TEST(each_calling_thread_has_a_lane)
{
    polyad_context *context = test_context(1);
    assert_ok(polyad_trace_begin(context, NULL));
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, run_jobs, context), 0);
    run_jobs(context);
    pthread_join(other, NULL);
    polyad_trace_log log = read_log(context);
    ck_assert(log.lane_count == 2 && log.span_count == 120);
    assert_lanes_are_in_order(&log);
}

START_TEST(spans_beyond_the_limit_are_counted)
{
    polyad_context *context = test_context(2);
    assert_ok(polyad_trace_begin(context, &(polyad_trace_options){.max_spans = 7}));
    struct diamond diamond;
    begin_diamond(&diamond, context, ROUNDS, false);
    run_diamond(&diamond);
    run_diamond(&diamond);
    end_diamond(&diamond);
    polyad_trace_log log = read_log(context);
    ck_assert(log.span_count == 7 && log.run_count == 1 && log.kept_seconds < log.seconds);
    ck_assert_int_eq(log.spans_left_out, 2 * ROUNDS * DIAMOND_NODES - 7);
    assert_ok(polyad_trace_write(context, "full.json"));
    json_t *events = load_events("full.json");
    ck_assert_int_eq(count_events(events, "i", "the trace is full"), 1);
    json_decref(events);
}

START_TEST(a_graph_beyond_the_limit_is_left_out)
{
    polyad_context *context = test_context(1);
    assert_ok(polyad_trace_begin(context, &(polyad_trace_options){.max_spans = 100}));
    assert_ok(polyad_for_each(context, "small", 3, 0, do_nothing, NULL));
    assert_ok(polyad_for_each(context, "large", 30000, 0, do_nothing, NULL));
    polyad_trace_log log = read_log(context);
    ck_assert(log.node_count == 3 && log.span_count == 3 && log.spans_left_out == 30000);
    assert_ok(polyad_trace_write(context, "full.html"));
}

START_TEST(misuse_is_refused)
{
    polyad_context *context = test_context(2);
    assert_fails(polyad_trace_begin(context, &(polyad_trace_options){0}), POLYAD_ERROR_ARGUMENT, "max_spans");
    assert_ok(polyad_trace_begin(context, NULL));
    struct diamond diamond;
    begin_diamond(&diamond, context, 1, false);
    assert_ok(polyad_plan_start(diamond.plan));
    assert_fails(polyad_trace_write(context, "early.dot"), POLYAD_ERROR_ARGUMENT, "wait for it");
    assert_fails(polyad_trace_begin(context, NULL), POLYAD_ERROR_ARGUMENT, "wait for it");
    assert_ok(polyad_plan_wait(diamond.plan));
    assert_fails(polyad_trace_write(context, "trace.svg"), POLYAD_ERROR_ARGUMENT, "must end in");
    assert_fails(polyad_trace_write(context, "absent/trace.dot"), POLYAD_ERROR_FILE, "folder does not exist");
    end_diamond(&diamond);
}

/* Both jobs of a pair must run at once, so one is on each memory. */
static polyad_status meet_and_double(const polyad_call *call)
{
    pthread_barrier_wait(*(pthread_barrier_t *const *)call->arguments);
    *(double *)call->operands[0].address *= 2;
    return POLYAD_OK;
}

START_TEST(copies_between_two_memories_are_recorded)
{
    setenv("STARPU_SCHED", "eager", 1);
    polyad_context *context = two_memory_context();
    if (!context)
        return;
    const polyad_codelet codelet = {
        "double", {{"x", POLYAD_UPDATE}}, .argument_bytes = sizeof(void *), .cpu.run = meet_and_double};
    double numbers[2][3] = {{1}, {2}};
    pthread_barrier_t barrier, *argument = &barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    polyad_graph *graph = NULL;
    polyad_data *data = NULL;
    polyad_plan *plan = NULL;
    assert_ok(polyad_trace_begin(context, NULL));
    assert_ok(polyad_graph_create(context, &graph));
    polyad_graph_wrap(graph, "numbers", (polyad_view){numbers, POLYAD_F64, 2, 3, 3}, &data);
    for (int row = 0; row < 2; row++)
        POLYAD_GRAPH_ADD(graph, &codelet, &argument, polyad_rows(data, row, 1));
    assert_ok(polyad_plan_create(graph, &(polyad_plan_options){0}, &plan));
    assert_ok(polyad_plan_run(plan));
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    ck_assert(numbers[0][0] == 2 && numbers[1][0] == 4);

    polyad_trace_log log = read_log(context);
    ck_assert_int_eq(log.transfer_count, 2);
    const polyad_trace_span *away = &log.spans[log.spans[0].node != log.transfers[0].first_row];
    ck_assert(log.transfers[0].end <= away->start && away->end <= log.transfers[1].start);
    for (int back = 0; back < 2; back++) {
        const polyad_trace_transfer *transfer = &log.transfers[back];
        ck_assert_str_eq(log.text + transfer->data, "numbers");
        ck_assert_str_eq(log.text + (back ? transfer->to : transfer->from), "host");
        ck_assert_str_eq(log.text + (back ? transfer->from : transfer->to), "host 2");
        ck_assert(transfer->bytes == sizeof numbers[0] && !transfer->only_queued);
    }
}

START_TEST(the_variable_traces_a_context_that_runs_something)
{
    setenv("POLYAD_TRACE", "trace.json", 1);
    assert_ok(polyad_for_each(test_context(1), "job", 3, 0, do_nothing, NULL));
    ck_assert_int_ne(access("trace.json", F_OK), 0);
    test_context(1);
    test_context(1);
    json_t *events = load_events("trace.json");
    ck_assert_int_eq(count_events(events, "X", "job"), 3);
    json_decref(events);

    polyad_context *refused = NULL;
    setenv("POLYAD_TRACE", "absent/trace.json", 1);
    assert_fails(polyad_context_create(NULL, &refused), POLYAD_ERROR_FILE, "POLYAD_TRACE: cannot write");
    setenv("POLYAD_TRACE", "trace.json", 1);
    setenv("POLYAD_TRACE_SPANS", "1e6", 1);
    assert_fails(polyad_context_create(NULL, &refused), POLYAD_ERROR_ARGUMENT, "POLYAD_TRACE_SPANS");
    ck_assert_ptr_null(refused);
}

void add_recording_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "recording");
    tcase_add_loop_test(tests, spans_account_for_the_time_in_codelets, 0, 2);
    tcase_add_test(tests, the_graph_outlives_its_plan);
    tcase_add_test(tests, a_plan_is_described_once_in_each_trace);
    tcase_add_loop_test(tests, a_job_holds_the_time_of_its_own_jobs, 0, 2);
    tcase_add_test(tests, each_calling_thread_has_a_lane);
    tcase_add_test(tests, spans_beyond_the_limit_are_counted);
    tcase_add_test(tests, a_graph_beyond_the_limit_is_left_out);
    tcase_add_test(tests, misuse_is_refused);
    tcase_add_test(tests, copies_between_two_memories_are_recorded);
    tcase_add_test(tests, the_variable_traces_a_context_that_runs_something);
}
