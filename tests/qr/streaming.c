/* When results arrive, how much memory they take, and what is refused. */
#include "tests/qr/cases.h"

#include <math.h>

struct listener {
    polyad_qr_stream *stream;
    int64_t windows, fails_at;
    double corners[256]; /* of each R */
};

static polyad_status listen(void *user, const polyad_qr_window *window)
{
    struct listener *listener = user;
    if (listener->fails_at && window->index == listener->fails_at)
        return polyad_fail(POLYAD_CANCELLED, "enough");
    listener->corners[listener->windows++] = *(const double *)window->r;
    return POLYAD_OK;
}

static polyad_qr_plan *plan_for(polyad_qr_options options)
{
    polyad_qr_plan *plan = NULL;
    assert_ok(polyad_qr_plan_create(test_context(1), &options, &plan));
    return plan;
}

static void open_stream(polyad_qr_plan *plan, struct listener *listener)
{
    assert_ok(
        polyad_qr_stream_create(plan, &(polyad_qr_receiver){.receive = listen, .user = listener}, &listener->stream));
}

START_TEST(the_latency_is_bounded)
{
    polyad_qr_options options = options_of(1, 40);
    options.stride = 1 + _i % 3;
    options.max_latency = _i;
    polyad_qr_plan *plan = plan_for(options);
    struct listener listener = {0};
    open_stream(plan, &listener);
    for (int64_t rows = 1; rows <= 200; rows++) {
        assert_ok(polyad_qr_push(listener.stream, &(double){1}, NULL, 1));
        int64_t overdue = rows - options.window - options.max_latency;
        ck_assert_int_ge(listener.windows, overdue < 0 ? 0 : overdue / options.stride + 1);
    }
    polyad_qr_stream_destroy(listener.stream);
    polyad_qr_plan_destroy(plan);
}

/* With a short latency, each keeps factors between its batches. */
START_TEST(streams_share_a_plan)
{
    polyad_qr_options options = options_of(1, 16);
    options.shared_windows = 8;
    options.max_latency = _i - 1;
    polyad_qr_plan *plan = plan_for(options);
    ck_assert_int_eq(polyad_qr_plan_report(plan)->shared_windows, 8);
    struct listener listeners[3] = {0};
    for (int i = 0; i < LENGTH(listeners); i++)
        open_stream(plan, &listeners[i]);
    for (int row = 0; row < 300; row++)
        assert_ok(polyad_qr_push(listeners[row % 3].stream, &(double){1 + row % 3}, NULL, 1));
    for (int i = 0; i < LENGTH(listeners); i++) {
        assert_ok(polyad_qr_finish(listeners[i].stream));
        ck_assert_int_eq(listeners[i].windows, 85);
        for (int k = 0; k < listeners[i].windows; k++)
            ck_assert_double_eq_tol(listeners[i].corners[k], 4 * (1 + i), 1e-13);
        polyad_qr_stream_destroy(listeners[i].stream);
    }
    polyad_qr_plan_destroy(plan);
}

START_TEST(a_stream_can_fail_and_begin_again)
{
    polyad_qr_options options = options_of(1, 4);
    options.max_latency = 8;
    polyad_qr_plan *plan = plan_for(options);
    struct listener listener = {.fails_at = 2};
    const double rows[100] = {3, 4};
    open_stream(plan, &listener);
    assert_fails(polyad_qr_push(listener.stream, rows, rows, 1), POLYAD_ERROR_ARGUMENT, "0 right-hand sides");
    assert_ok(polyad_qr_push(listener.stream, rows, NULL, 3));
    assert_fails(polyad_qr_finish(listener.stream), POLYAD_ERROR_INPUT, "3 rows, fewer than the window of 4");
    assert_fails(polyad_qr_push(listener.stream, rows, NULL, 100), POLYAD_CANCELLED, "enough");
    assert_fails(polyad_qr_push(listener.stream, rows, NULL, 1), POLYAD_ERROR_ARGUMENT, "has failed");
    assert_fails(polyad_qr_finish(listener.stream), POLYAD_ERROR_ARGUMENT, "has failed");
    assert_ok(polyad_qr_push(listener.stream, rows, NULL, 4));
    assert_ok(polyad_qr_finish(listener.stream));
    ck_assert_int_eq(listener.windows, 3);
    ck_assert_double_eq_tol(listener.corners[2], 5, 1e-14);
    polyad_qr_stream_destroy(listener.stream);
    polyad_qr_plan_destroy(plan);
}

START_TEST(block_works_within_twice_the_window)
{
    polyad_qr_options options = options_of(128, 384 + 128 * _i);
    options.method = POLYAD_QR_BLOCK;
    options.shared_windows = 23;
    options.adapted_windows = 16;
    options.pivot = true;
    polyad_qr_plan *plan = plan_for(options);
    const polyad_qr_report *report = polyad_qr_plan_report(plan);
    ck_assert(report->shared_windows == 23 && report->adapted_windows == 16 && report->latency == 22);
    ck_assert_int_le(report->working_bytes, 2 * options.window * options.columns * (int64_t)sizeof(double));
    polyad_qr_plan_destroy(plan);
}

START_TEST(auto_follows_the_stride)
{
    polyad_qr_options options = options_of(32, 256);
    options.stride = _i ? 256 : 1;
    polyad_qr_plan *plan = plan_for(options);
    ck_assert_int_eq(polyad_qr_plan_report(plan)->method, _i ? POLYAD_QR_PLAIN : POLYAD_QR_TREE);
    polyad_qr_plan_destroy(plan);
}

#define assert_refused(change, words) \
    do { \
        polyad_qr_options options = options_of(1, 4); \
        (change); \
        ck_assert_int_ne(polyad_qr_plan_create(context, &options, &plan), POLYAD_OK); \
        assert_contains(polyad_error_message(), (words)); \
    } while (0)

START_TEST(bad_options_are_named)
{
    polyad_context *context = test_context(1);
    polyad_qr_plan *plan = NULL;
    const double not_finite = NAN;
    assert_refused(options.columns = 0, "columns is 0");
    assert_refused(options.window = INT64_MAX, "window is");
    assert_refused(options.stride = 0, "stride is 0");
    assert_refused(options.type = POLYAD_I32, "f64 or f32");
    assert_refused(options.rank_tolerance = NAN, "must be finite");
    assert_refused(options.rank_tolerance = options.noise_floor = 1, "not both");
    assert_refused((options.with_q = true, options.method = POLYAD_QR_GRAM), "no Q");
    assert_refused((options.with_q = true, options.loading = 1), "loading");
    assert_refused(options.steering_count = 1, "NULL");
    assert_refused((options.steering_count = 1, options.steering = &not_finite), "not finite");
    assert_refused((options.window = POLYAD_QR_MAX_WINDOW, options.columns = POLYAD_QR_MAX_COLUMNS), "memory");
}

void add_streaming_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "streaming");
    tcase_add_loop_test(tests, the_latency_is_bounded, 0, 12);
    tcase_add_loop_test(tests, streams_share_a_plan, 0, 3);
    tcase_add_test(tests, a_stream_can_fail_and_begin_again);
    tcase_add_loop_test(tests, block_works_within_twice_the_window, 0, 3);
    tcase_add_loop_test(tests, auto_follows_the_stride, 0, 2);
    tcase_add_test(tests, bad_options_are_named);
}
