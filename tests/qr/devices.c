/* The GPU kernels, on whatever CUDA or OpenCL finds. */
#include "tests/qr/cases.h"

#include <math.h>
#include <stdio.h>

#ifdef HAVE_OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#endif

/* NULL, after saying that the test is skipped, if there is no such device. */
static polyad_context *device_context(polyad_device device)
{
    polyad_context_options options;
    polyad_context_options_init(&options);
    options.device = device;
    options.threads = 1;
    polyad_context *context = NULL;
    if (polyad_context_create(&options, &context) != POLYAD_OK)
        printf("SKIPPED: %s\n", polyad_error_message());
    return context;
}

/* Wider than a group, so that the sweeps go in slabs, and with a sample that is not finite. */
static void run_wide_trial(polyad_context *context, polyad_device device)
{
    polyad_qr_options options = options_of(3, 270);
    options.with_q = true;
    options.stream_rows = 274;
    struct trial trial = new_trial(options, options.stream_rows);
    fill_stream(&trial, 0, 3, 1e200);
    trial.stream[0] = NAN;
    run_trial(context, &trial);
    ck_assert_int_eq(trial.report.placement.device, device);
    ck_assert_int_eq(trial.non_finite, 1);
    free_trial(&trial);
}

void run_device_trials(polyad_context *context, polyad_device device, int count)
{
    for (int seed = 0; seed < count; seed++) {
        seed_random((uint64_t)seed);
        run_random_trial(context, (polyad_qr_method)(POLYAD_QR_TREE + seed % 4), seed % 5 ? POLYAD_F64 : POLYAD_F32);
    }
    run_wide_trial(context, device);
}

START_TEST(a_device_agrees_with_lapack)
{
    polyad_context *context = device_context((polyad_device)_i);
    if (!context)
        return;
    run_device_trials(context, (polyad_device)_i, 40);
    polyad_context_destroy(context);
}

#ifdef HAVE_OPENCL
static polyad_status read_corners(void *user, const polyad_qr_batch *batch)
{
    cl_int error = CL_SUCCESS;
    for (int64_t i = 0; error == CL_SUCCESS && i < batch->count; i++)
        error = clEnqueueReadBuffer(batch->queue, batch->r.address, CL_TRUE,
                                    batch->r.offset + (size_t)(i * batch->r.stride) * sizeof(double), sizeof(double),
                                    (double *)user + batch->first + i, 0, NULL, NULL);
    return error == CL_SUCCESS ? POLYAD_OK : polyad_fail(POLYAD_ERROR_DEVICE, "OpenCL error %d", error);
}

START_TEST(results_can_stay_on_the_device)
{
    polyad_context *context = device_context(POLYAD_DEVICE_OPENCL);
    if (!context)
        return;
    polyad_qr_options options = options_of(1, 2);
    options.on_device = true;
    options.max_latency = 1;
    polyad_qr_plan *plan = NULL;
    assert_ok(polyad_qr_plan_create(context, &options, &plan));
    for (int scale = 1; scale <= 2; scale++) {
        const double rows[] = {3 * scale, 4 * scale, 0, 5 * scale, 12 * scale, 9 * scale}, norms[] = {5, 4, 5, 13, 15};
        double corners[LENGTH(norms)] = {0};
        polyad_qr_stream *stream = NULL;
        assert_ok(polyad_qr_stream_create(plan, &(polyad_qr_receiver){.receive_batch = read_corners, .user = corners},
                                          &stream));
        assert_ok(polyad_qr_push(stream, rows, NULL, LENGTH(rows)));
        assert_ok(polyad_qr_finish(stream));
        for (int i = 0; i < LENGTH(norms); i++)
            ck_assert_double_eq_tol(corners[i], scale * norms[i], 1e-13);
        polyad_qr_stream_destroy(stream);
    }
    polyad_qr_plan_destroy(plan);
    polyad_context_destroy(context);
}
#endif

void add_devices_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "devices");
    tcase_add_loop_test(tests, a_device_agrees_with_lapack, POLYAD_DEVICE_CUDA, POLYAD_DEVICE_OPENCL + 1);
#ifdef HAVE_OPENCL
    tcase_add_test(tests, results_can_stay_on_the_device);
#endif
}
