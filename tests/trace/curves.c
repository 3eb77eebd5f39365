/* The plots of a trace. */
#include "tests/trace/cases.h"

#include <math.h>
#include <string.h>

static const polyad_plot plot = {"title", "x", "y"};

static polyad_context *traced_context(void)
{
    polyad_context *context = test_context(1);
    assert_ok(polyad_trace_begin(context, NULL));
    return context;
}

static const polyad_trace_curve *curve_of(polyad_context *context, const char *title, const char *name)
{
    polyad_trace_log log;
    assert_ok(polyad_trace_read(context, &log));
    for (const polyad_trace_curve *curve = log.curves; curve < log.curves + log.curve_count; curve++)
        if (strcmp(log.text + curve->title, title) == 0 && strcmp(log.text + curve->name, name) == 0)
            return curve;
    ck_abort_msg("there is no curve %s in %s", name, title);
    return NULL;
}

START_TEST(a_long_curve_keeps_its_spikes)
{
    static const int lengths[] = {1023, 1024, 1025, 4097, 100000};
    polyad_context *context = traced_context();
    int length = lengths[_i], up = length / 3, down = length - 2;
    seed_random((uint64_t)_i);
    for (int x = 0; x < length; x++)
        polyad_trace_point(context, &plot, x, x == up ? 5 : (x == down ? -5 : random_real()), "curve");
    const polyad_trace_curve *curve = curve_of(context, "title", "curve");
    ck_assert(length <= POLYAD_TRACE_MAX_POINTS ? curve->count == length : curve->count > POLYAD_TRACE_MAX_POINTS / 2);
    int spikes = 0, steps_back = 0;
    for (int i = 0; i < curve->count; i++) {
        const double *point = curve->points[i];
        steps_back += i > 0 && point[0] <= curve->points[i - 1][0];
        spikes += (point[0] == up && point[1] == 5) || (point[0] == down && point[1] == -5);
    }
    ck_assert(spikes == 2 && steps_back == 0);
}

START_TEST(a_curve_starts_again_and_skips_what_is_not_finite)
{
    polyad_context *context = traced_context();
    const double points[][2] = {{1, 1}, {2, 1}, {3, 1}, {1, 7}, {2, NAN}, {3, 8}};
    for (int i = 0; i < LENGTH(points); i++)
        polyad_trace_point(context, &plot, points[i][0], points[i][1], "curve %d", 4);
    const polyad_trace_curve *curve = curve_of(context, "title", "curve 4");
    ck_assert(curve->count == 2 && curve->points[0][1] == 7 && curve->points[1][1] == 8);
}

START_TEST(the_number_of_curves_is_limited)
{
    polyad_context *context = traced_context();
    for (int i = 0; i < 300; i++)
        polyad_trace_point(context, &(polyad_plot){0}, 0, 0, "%d", i);
    polyad_trace_log log;
    assert_ok(polyad_trace_read(context, &log));
    ck_assert_int_eq(log.curve_count, 256);
}

START_TEST(cp_plots_its_fit_and_its_factors)
{
    polyad_context *context = traced_context();
    double values[4 * 5 * 6];
    seed_random(1);
    for (int i = 0; i < LENGTH(values); i++)
        values[i] = random_real();
    write_npy("x.npy", "(4, 5, 6)", values, LENGTH(values));
    polyad_tensor_file file;
    polyad_cp_model model;
    polyad_cp_report report;
    assert_ok(polyad_tensor_read(context, "x.npy", NULL, &file));
    assert_ok(polyad_cp_model_allocate(&model, 3, file.tensor.shape, 2, POLYAD_F32));
    assert_ok(polyad_cp(context, &file.tensor, NULL, &model, &report));

    const polyad_trace_curve *fits = curve_of(context, "Convergence", "rank 2, start 1");
    ck_assert(fits->count == report.iterations && fits->points[fits->count - 1][1] == report.fit);
    const polyad_trace_curve *column = curve_of(context, "Factor of mode 3, rank 2", "column 2");
    ck_assert_int_eq(column->count, 6);
    for (int row = 0; row < 6; row++)
        ck_assert(column->points[row][0] == row + 1 &&
                  column->points[row][1] == ((float *)model.factors[2])[2 * row + 1]);
    polyad_cp_model_free(&model);
    polyad_tensor_file_free(&file);
}

START_TEST(the_sample_that_starts_cp_is_not_plotted)
{
    enum {
        SIDE = 170
    };
    static float values[SIDE * SIDE * SIDE];
    for (int i = 0; i < LENGTH(values); i++)
        values[i] = (float)(1 + i % SIDE);
    polyad_context *context = traced_context();
    const polyad_tensor tensor = {
        .order = 3, .shape = {SIDE, SIDE, SIDE}, .storage = POLYAD_DENSE_C, .value_type = POLYAD_F32, .values = values};
    polyad_cp_model model;
    assert_ok(polyad_cp_model_allocate(&model, 3, tensor.shape, 1, POLYAD_F32));
    assert_ok(polyad_cp(context, &tensor, NULL, &model, NULL));
    polyad_cp_model_free(&model);
    polyad_trace_log log;
    assert_ok(polyad_trace_read(context, &log));
    ck_assert_ptr_nonnull(memmem(log.text, (size_t)log.text_count, "take a sample", 13));
    ck_assert_int_eq(log.curve_count, 1 + 3);
}

START_TEST(qr_plots_the_rank_of_each_window)
{
    const double rows[][2] = {{1, 0}, {2, 0}, {0, 1}, {0, 0}, {0, 0}};
    const double ranks[] = {1, 2, 1, 0};
    polyad_context *context = traced_context();
    polyad_qr_options options;
    polyad_qr_options_init(&options);
    options.columns = options.window = 2;
    options.pivot = true;
    polyad_qr_plan *plan = NULL;
    polyad_qr_stream *stream = NULL;
    assert_ok(polyad_qr_plan_create(context, &options, &plan));
    assert_ok(polyad_qr_stream_create(plan, &(polyad_qr_receiver){0}, &stream));
    assert_ok(polyad_qr_push(stream, rows, NULL, LENGTH(rows)));
    assert_ok(polyad_qr_finish(stream));
    polyad_qr_stream_destroy(stream);
    polyad_qr_plan_destroy(plan);
    const polyad_trace_curve *curve = curve_of(context, "Rank over time", "rank");
    ck_assert_int_eq(curve->count, LENGTH(ranks));
    for (int i = 0; i < LENGTH(ranks); i++)
        ck_assert(curve->points[i][0] == i && curve->points[i][1] == ranks[i]);
}

void add_curve_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "curves");
    tcase_add_loop_test(tests, a_long_curve_keeps_its_spikes, 0, 5);
    tcase_add_test(tests, a_curve_starts_again_and_skips_what_is_not_finite);
    tcase_add_test(tests, the_number_of_curves_is_limited);
    tcase_add_test(tests, cp_plots_its_fit_and_its_factors);
    tcase_add_test(tests, the_sample_that_starts_cp_is_not_plotted);
    tcase_add_test(tests, qr_plots_the_rank_of_each_window);
}
