#include "tests/runtime/cases.h"

static polyad_status run_increment(const polyad_call *call)
{
    const polyad_view *counters = &call->operands[0];
    for (int64_t i = 0; i < counters->rows; i++)
        ((int64_t *)counters->address)[i * counters->stride]++;
    return POLYAD_OK;
}

static polyad_status check_increment(const polyad_call *call)
{
    return polyad_expect(call, 0, POLYAD_I64, -1, 1);
}

const polyad_codelet increment = {.name = "increment",
                                  .parameters = {{"counter", POLYAD_UPDATE}},
                                  .check = check_increment,
                                  .cpu = {.run = run_increment}};

static polyad_status run_is_multiple(const polyad_call *call)
{
    *(int32_t *)call->operands[0].address =
        *(int64_t *)call->operands[1].address % *(const int64_t *)call->arguments == 0;
    return POLYAD_OK;
}

const polyad_codelet is_multiple = {.name = "is multiple",
                                    .parameters = {{"flag", POLYAD_WRITE}, {"counter", POLYAD_READ}},
                                    .argument_bytes = sizeof(int64_t),
                                    .cpu = {.run = run_is_multiple}};

polyad_graph *new_graph(polyad_context *context)
{
    polyad_graph *graph = NULL;
    assert_ok(polyad_graph_create(context, &graph));
    return graph;
}

polyad_tile wrap_counters(polyad_graph *graph, int64_t *counters, int64_t count)
{
    polyad_data *data = NULL;
    assert_ok(polyad_graph_wrap(graph, "counters", (polyad_view){counters, POLYAD_I64, count, 1, 1}, &data));
    return polyad_whole(data);
}

polyad_tile new_flag(polyad_graph *graph)
{
    polyad_data *data = NULL;
    assert_ok(polyad_graph_scratch(graph, "flag", POLYAD_I32, 1, 1, &data));
    return polyad_whole(data);
}

polyad_plan *new_plan(polyad_graph *graph, double task_seconds)
{
    polyad_plan_options options;
    polyad_plan_options_init(&options);
    options.task_seconds = task_seconds;
    options.max_records = 10000;
    polyad_plan *plan = NULL;
    assert_ok(polyad_plan_create(graph, &options, &plan));
    return plan;
}

void destroy_plan(polyad_plan *plan, polyad_graph *graph)
{
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
}

void add_cases(Suite *suite)
{
    add_block_tests(suite);
    add_check_tests(suite);
    add_context_tests(suite);
    add_memory_tests(suite);
    add_numa_tests(suite);
    add_random_graph_tests(suite);
    add_run_tests(suite);
}
