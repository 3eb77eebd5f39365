/* A user's graphs on a GPU. */
#include "tests/backends/cases.h"

#include <stdio.h>
#include <string.h>

START_TEST(a_users_codelets_make_one_task)
{
    struct relay relay = run_relay(context_for(tested), &copy_anywhere);
    ck_assert_int_eq(relay.tasks, 1);
    ck_assert_int_eq(relay.middle_device, tested);
}
END_TEST

START_TEST(a_codelet_that_the_backend_lacks_runs_on_the_cpu)
{
    struct relay relay = run_relay(context_for(tested), &copy_on_cpu);
    ck_assert_int_eq(relay.first_device, tested);
    ck_assert_int_eq(relay.middle_device, POLYAD_DEVICE_CPU);
}
END_TEST

START_TEST(a_codelet_that_waits_splits_a_captured_region)
{
    struct relay relay = run_relay(context_for(tested), &copy_and_wait);
    ck_assert_int_eq(relay.tasks, tested == POLYAD_DEVICE_CUDA ? 3 : 1);
    ck_assert_int_eq(relay.middle_device, tested);
}
END_TEST

START_TEST(a_failed_capture_changes_no_result)
{
    polyad_context *context = context_for(tested);
    ck_assert_int_eq(run_relay(context, &copy_and_lie).tasks, 1);
    ck_assert_int_eq(run_relay(context, &copy_anywhere).tasks, 1);
}
END_TEST

START_TEST(loading_kernels_is_no_codelets_time)
{
    int64_t numbers[2] = {1, 2};
    polyad_graph *graph = NULL;
    polyad_data *data = NULL;
    polyad_plan *plan = NULL;
    assert_ok(polyad_graph_create(context_for(tested), &graph));
    polyad_graph_wrap(graph, "numbers", (polyad_view){numbers, POLYAD_I64, 2, 1, 1}, &data);
    POLYAD_GRAPH_ADD(graph, &copy_anywhere, NULL, polyad_rows(data, 1, 1), polyad_rows(data, 0, 1));
    assert_ok(polyad_plan_create(graph, NULL, &plan));
    for (int run = 0; run < 3; run++) {
        assert_ok(polyad_plan_run(plan));
        ck_assert_int_eq(polyad_plan_seconds_in(plan, &copy_anywhere) > 0, run > 0);
    }
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
}
END_TEST

START_TEST(an_absent_gpu_is_an_error)
{
    polyad_context *context = NULL;
    polyad_context_options options = {.device = _i ? POLYAD_DEVICE_ALL : tested, .gpus = 1U << (POLYAD_MAX_GPUS - 1)};
    assert_fails(polyad_context_create(&options, &context), POLYAD_ERROR_DEVICE, "there is no ");
    ck_assert_ptr_null(context);
}
END_TEST

/* The message for an unknown name lists those that are not refused. */
START_TEST(every_offered_scheduler_works)
{
    polyad_context *context = NULL;
    polyad_context_options options = {.scheduler = "none"};
    assert_fails(polyad_context_create(&options, &context), POLYAD_ERROR_ARGUMENT, "dmdas");
    char names[1024];
    snprintf(names, sizeof names, "%s", strrchr(polyad_error_message(), ':') + 1);
    options.scheduler = "graph_test";
    assert_fails(polyad_context_create(&options, &context), POLYAD_ERROR_ARGUMENT, "graph_test cannot be used");
    char *rest = names;
    for (const char *name = NULL; (name = strtok_r(rest, ", ", &rest));) {
        context = context_with((polyad_context_options){.device = tested, .scheduler = name});
        ck_assert_msg(run_relay(context, &copy_on_cpu).first_device == tested, "%s", name);
    }
}
END_TEST

void add_plan_tests(Suite *suite, polyad_device gpu_kind)
{
    TCase *tests = add_device_case(suite, gpu_kind, "plans");
    tcase_add_test(tests, a_users_codelets_make_one_task);
    tcase_add_test(tests, a_codelet_that_the_backend_lacks_runs_on_the_cpu);
    tcase_add_test(tests, a_codelet_that_waits_splits_a_captured_region);
    tcase_add_test(tests, a_failed_capture_changes_no_result);
    tcase_add_test(tests, loading_kernels_is_no_codelets_time);
    tcase_add_loop_test(tests, an_absent_gpu_is_an_error, 0, 2);
    /* Schedulers treat both kinds alike, and each start of OpenCL is slow. */
    if (gpu_kind == POLYAD_DEVICE_CUDA)
        tcase_add_test(tests, every_offered_scheduler_works);
    add_trace_tests(tests);
}
