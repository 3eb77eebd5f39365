/* The device tests on the mock, and those that need to see or to choose what the GPUs do. */
#include "tests/backends/mock_cuda/mock.h"

#include "codelets/check/examination.h"
#include "tests/backends/cases.h"

#include <stdlib.h>

static const struct problem skewed = {3, {700, 90, 5000}, 20000, 10, 0, false};

enum {
    STEPWISE_RUNS = 2
};

void check_device_is_clean(void)
{
    ck_assert_int_eq(mock.live_objects, 0);
    ck_assert_int_eq(cudaGetLastError(), cudaSuccess);
}

START_TEST(a_region_is_one_graph_with_concurrent_branches)
{
    run_relay(context_for(tested), &copy_anywhere);
    ck_assert_int_eq(mock.graph_launches, RELAY_RUNS - STEPWISE_RUNS);
    ck_assert_int_eq(mock.graph_nodes, RELAY_BRANCHES * RELAY_LENGTH);
    ck_assert_int_eq(mock.graph_depth, RELAY_LENGTH);
}
END_TEST

START_TEST(both_sides_of_a_split_are_captured)
{
    run_relay(context_for(tested), _i ? &copy_and_wait : &copy_on_cpu);
    ck_assert_int_eq(mock.graph_launches, 2 * (RELAY_RUNS - STEPWISE_RUNS));
    ck_assert_int_eq(mock.failed_captures, 0);
}
END_TEST

START_TEST(a_failed_capture_is_not_tried_again)
{
    run_relay(context_for(tested), &copy_and_lie);
    ck_assert_int_eq(mock.failed_captures, 1);
    ck_assert_int_eq(mock.graph_launches, 0);
}
END_TEST

static bool note_counts(void *counts, const polyad_cp_progress *progress)
{
    LOCKED;
    struct mock *last_two = counts;
    (void)progress;
    last_two[0] = last_two[1];
    last_two[1] = mock;
    return true;
}

START_TEST(an_iteration_is_one_launch_and_a_stop_test)
{
    struct trial trial;
    struct mock counts[2] = {0};
    begin_trial(&trial, skewed);
    trial.options.schedule = _i ? POLYAD_SCHEDULE_SPLIT : POLYAD_SCHEDULE_REUSE;
    trial.options.progress = note_counts;
    trial.options.user = counts;
    assert_iterates(context_for(tested), &trial, POLYAD_F64);
    ck_assert_int_eq(counts[1].graph_launches - counts[0].graph_launches, 1);
    ck_assert_int_eq(counts[1].launches, counts[0].launches);
    ck_assert_int_eq(counts[1].bytes_to_device, counts[0].bytes_to_device);
    ck_assert_int_le(counts[1].bytes_to_host - counts[0].bytes_to_host, 64);
    ck_assert_int_lt(mock.graph_depth, mock.graph_nodes);
    end_trial(&trial);
}
END_TEST

START_TEST(the_libraries_take_large_calls_and_are_captured)
{
    polyad_check_result results[MOST_CHECK_NODES];
    int count = 0;
    assert_ok(polyad_check_shape_on(context_for(tested), _i ? POLYAD_F32 : POLYAD_F64, 98, 7001, results, &count));
    for (int i = 0; i < count; i++)
        ck_assert_msg(results[i].error <= 1, "%s is wrong", results[i].codelet);
    ck_assert_int_gt(mock.library_calls, 0);
    ck_assert_int_gt(mock.graph_launches, 0);
    ck_assert_int_eq(mock.failed_captures, 0);
}
END_TEST

START_TEST(two_gpus_share_the_work)
{
    mock.device_count = 3;
    struct trial trial;
    begin_trial(&trial, skewed);
    polyad_context_options options = {.device = _i % 2 ? POLYAD_DEVICE_ALL : tested, .gpus = 5};
    options.scheduler = _i < 2 ? "random" : NULL;
    assert_iterates(context_with(options), &trial, POLYAD_F64);
    ck_assert_int_eq(mock.devices[1].kernels, 0);
    ck_assert(!options.scheduler || (mock.devices[0].kernels > 0 && mock.devices[2].kernels > 0));
    end_trial(&trial);
}
END_TEST

START_TEST(a_busy_or_old_device_is_passed_over)
{
    mock.device_count = 3;
    mock.devices[0].busy = true;
    mock.devices[1].major = 7;
    polyad_context *refused = NULL;
    assert_fails(polyad_context_create(&(polyad_context_options){.device = tested, .gpus = 1}, &refused),
                 POLYAD_ERROR_DEVICE, "cuda device 1 cannot be used: CUDA failed at starting it");
    assert_fails(polyad_context_create(&(polyad_context_options){.device = tested, .gpus = 2}, &refused),
                 POLYAD_ERROR_DEVICE, "it is sm_70, and sm_80 or later is needed");
    struct trial trial;
    begin_trial(&trial, skewed);
    ck_assert_uint_eq(assert_iterates(context_for(_i ? POLYAD_DEVICE_ALL : tested), &trial, POLYAD_F64).placement.gpus,
                      4);
    end_trial(&trial);
}
END_TEST

START_TEST(a_driver_without_devices_is_an_error)
{
    mock.device_count = 0;
    polyad_context *refused = NULL;
    assert_fails(polyad_context_create(&(polyad_context_options){.device = tested}, &refused), POLYAD_ERROR_DEVICE,
                 "there is no cuda device");
}
END_TEST

START_TEST(the_host_keeps_its_current_device)
{
    mock.device_count = 2;
    cudaSetDevice(1);
    polyad_context *context = context_for(tested);
    run_relay(context, &copy_on_cpu);
    ck_assert_int_eq(mock_current_device(), 1);
    run_relay(context, &copy_anywhere);
    context_for(POLYAD_DEVICE_CPU);
    ck_assert_int_eq(mock_current_device(), 1);
}
END_TEST

/* StarPU's synchronous copies wait for the whole device, which a capture on another thread does not survive. */
START_TEST(copies_stay_asynchronous)
{
    setenv("STARPU_DISABLE_ASYNCHRONOUS_COPY", "1", 1);
    setenv("STARPU_DISABLE_ASYNCHRONOUS_CUDA_COPY", "1", 1);
    ck_assert_int_eq(run_relay(context_for(tested), &copy_on_cpu).first_device, tested);
}
END_TEST

START_TEST(a_tensor_streams_through_a_small_device)
{
    mock.devices[0].memory_bytes = 600000;
    struct trial trial;
    begin_trial(&trial, (struct problem){2, {900, 700}, 100000, 4, 0, false});
    assert_iterates(context_for(tested), &trial, POLYAD_F64);
    ck_assert_int_gt(mock.bytes_to_device, 5 * mock.devices[0].memory_bytes);
    end_trial(&trial);
}
END_TEST

START_TEST(failures_are_errors_and_leave_the_device_usable)
{
    struct trial trial;
    begin_trial(&trial, skewed);
    polyad_context *context = context_for(tested);
    polyad_cp_model model;
    assert_ok(polyad_cp_model_allocate(&model, skewed.order, trial.tensor.shape, skewed.rank, POLYAD_F64));
    mock.devices[0].hidden_bytes = mock.devices[0].memory_bytes - 800000;
    assert_fails(polyad_cp(context, &trial.tensor, &trial.options, &model, NULL), POLYAD_ERROR_MEMORY,
                 "cuda device 1 has no");
    mock.devices[0].hidden_bytes = 0;
    mock.refuses_launches = true;
    assert_fails(polyad_cp(context, &trial.tensor, &trial.options, &model, NULL), POLYAD_ERROR_DEVICE,
                 "CUDA failed at launching a kernel");
    mock.refuses_launches = false;
    assert_iterates(context, &trial, POLYAD_F64);
    polyad_cp_model_free(&model);
    end_trial(&trial);
}
END_TEST

START_TEST(auto_takes_the_gpu_only_for_a_large_job_that_fits)
{
    polyad_context *context = context_for(POLYAD_DEVICE_AUTO);
    polyad_placement placement;
    polyad_job_size job = {.cost.flops = 1e9, .passes = 1};
    assert_ok(polyad_context_place(context, &job, &placement));
    ck_assert_int_eq(placement.device, POLYAD_DEVICE_CPU);
    ck_assert_int_eq(mock.inquiries, 0);
    job.passes = 1e4;
    assert_ok(polyad_context_place(context, &job, &placement));
    ck_assert_int_eq(placement.device, POLYAD_DEVICE_CUDA);
    job.written_bytes = 2 * (double)mock.devices[0].memory_bytes;
    assert_ok(polyad_context_place(context, &job, &placement));
    ck_assert_int_eq(placement.device, POLYAD_DEVICE_CPU);
}
END_TEST

void add_cases(Suite *suite)
{
    add_codelet_tests(suite, POLYAD_DEVICE_CUDA);
    add_iterate_tests_on(suite, POLYAD_DEVICE_CUDA);
    add_plan_tests(suite, POLYAD_DEVICE_CUDA);
    add_als_tests_on(suite, POLYAD_DEVICE_CUDA);
    add_host_tests(suite);
    TCase *tests = add_device_case(suite, POLYAD_DEVICE_CUDA, "behaviour");
    tcase_add_test(tests, a_region_is_one_graph_with_concurrent_branches);
    tcase_add_loop_test(tests, both_sides_of_a_split_are_captured, 0, 2);
    tcase_add_test(tests, a_failed_capture_is_not_tried_again);
    tcase_add_loop_test(tests, an_iteration_is_one_launch_and_a_stop_test, 0, 2);
    tcase_add_loop_test(tests, the_libraries_take_large_calls_and_are_captured, 0, 2);
    tcase_add_loop_test(tests, two_gpus_share_the_work, 0, 4);
    tcase_add_loop_test(tests, a_busy_or_old_device_is_passed_over, 0, 2);
    tcase_add_test(tests, a_driver_without_devices_is_an_error);
    tcase_add_test(tests, the_host_keeps_its_current_device);
    tcase_add_test(tests, copies_stay_asynchronous);
    tcase_add_test(tests, a_tensor_streams_through_a_small_device);
    tcase_add_test(tests, failures_are_errors_and_leave_the_device_usable);
    tcase_add_test(tests, auto_takes_the_gpu_only_for_a_large_job_that_fits);
}
