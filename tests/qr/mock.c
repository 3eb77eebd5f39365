/* The GPU kernels on the mock CUDA runtime, where a missing barrier shows and new memory is NaN. */
#include "tests/backends/mock_cuda/mock.h"
#include "tests/qr/cases.h"

#include <stdlib.h>

static polyad_context *mock_context(void)
{
    polyad_context *context = NULL;
    setenv("HWLOC_SYNTHETIC", "core:3 pu:1", 1);
    assert_ok(polyad_context_create(&(polyad_context_options){.threads = 1, .device = POLYAD_DEVICE_CUDA}, &context));
    return context;
}

START_TEST(whole_groups_agree_with_lapack)
{
    polyad_context *context = mock_context();
    run_device_trials(context, POLYAD_DEVICE_CUDA, 12);
    polyad_context_destroy(context);
    ck_assert_int_eq(mock.live_objects, 0);
}

static polyad_status count_windows(void *user, const polyad_qr_batch *batch)
{
    *(int64_t *)user += batch->queue ? batch->count : 0;
    return POLYAD_OK;
}

START_TEST(a_batch_is_one_graph_and_stays_on_the_device)
{
    enum {
        BATCH = 8,
        BATCHES = 5,
        STEPWISE_RUNS = 2
    };
    static const double rows[BATCHES * BATCH + 15][2] = {{1}};
    polyad_qr_options options = options_of(2, 16);
    options.on_device = options.pivot = true;
    options.max_latency = BATCH - 1;
    polyad_context *context = mock_context();
    polyad_qr_plan *plan = NULL;
    polyad_qr_stream *stream = NULL;
    int64_t windows = 0;
    assert_ok(polyad_qr_plan_create(context, &options, &plan));
    assert_ok(polyad_qr_stream_create(plan, &(polyad_qr_receiver){.receive_batch = count_windows, .user = &windows},
                                      &stream));
    assert_ok(polyad_qr_push(stream, rows, NULL, LENGTH(rows)));
    ck_assert_int_eq(windows, BATCHES * BATCH);
    ck_assert_int_eq(mock.graph_launches, BATCHES - STEPWISE_RUNS);
    ck_assert_int_le(mock.bytes_to_host, BATCHES * (int64_t)sizeof(int32_t));
    polyad_qr_stream_destroy(stream);
    polyad_qr_plan_destroy(plan);
    polyad_context_destroy(context);
}

void add_cases(Suite *suite)
{
    TCase *tests = add_case(suite, "mock");
    tcase_add_test(tests, whole_groups_agree_with_lapack);
    tcase_add_test(tests, a_batch_is_one_graph_and_stays_on_the_device);
}
