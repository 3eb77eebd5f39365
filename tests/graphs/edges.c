/* Exact fits, singular systems, extreme scales, callbacks and wrong requests, through the C call. */
#include "tests/graphs/cases.h"

#include <math.h>
#include <string.h>

static const struct {
    polyad_tensor like;
    int64_t planted_rank, rank;
    polyad_type type;
    double scale, noise;
    double error; /* of the reported fit */
} planted[] = {
    {{.order = 3, .shape = {9, 8, 7}}, 2, 2, POLYAD_F64, 1, 1e-7, 1e-10},
    {{.order = 4, .shape = {14, 12, 15, 13}}, 3, 3, POLYAD_F64, 1, 1e-6, 1e-10},
    {{.order = 4, .shape = {14, 12, 15, 13}}, 3, 3, POLYAD_F32, 1, 1e-4, 1e-6},
    {{.order = 3, .shape = {9, 8, 7}}, 2, 2, POLYAD_F64, 1e300, 0, 1e-8},
    {{.order = 3, .shape = {9, 8, 7}}, 2, 2, POLYAD_F64, 1e-300, 0, 1e-8},
    {{.order = 3, .shape = {9, 8, 7}}, 2, 2, POLYAD_F32, 1e100, 0, 1e-6},
    {{.order = 3, .shape = {9, 8, 7}}, 1, 6, POLYAD_F64, 1, 0, 1e-8},
    {{.order = 3, .shape = {2, 2, 2}}, 4, 9, POLYAD_F64, 1, 0, 1e-8},
    {{.order = 3, .shape = {2, 2, 2}}, 4, 9, POLYAD_F32, 1, 0, 1e-6},
    {{.order = 2, .shape = {30, 4}}, 4, 20, POLYAD_F64, 1, 0, 1e-8},
    {{.order = 2, .shape = {1, 1}}, 1, 3, POLYAD_F64, 1, 0, 1e-8},
};

START_TEST(the_fit_is_true_near_one)
{
    seed_random(5);
    polyad_tensor tensor = all_cells(&planted[_i].like, planted[_i].planted_rank, planted[_i].scale, planted[_i].noise);
    polyad_context *context = test_context(2);
    polyad_cp_model model = new_model(&tensor, planted[_i].rank, planted[_i].type);
    polyad_cp_options options = exact_options(NULL, 100);
    options.starts = 2;
    polyad_cp_report report;
    assert_ok(polyad_cp(context, &tensor, &options, &model, &report));
    ck_assert_double_ge(report.fit, 1 - planted[_i].noise - (planted[_i].type == POLYAD_F32 ? 1e-4 : 1e-8));
    ck_assert_double_eq_tol(report.fit, direct_fit(context, &tensor, &model), planted[_i].error);
    ck_assert_int_eq(report.singular, planted[_i].rank > planted[_i].planted_rank);
    assert_normalised(&model);
    polyad_cp_model_free(&model);
    free_tensor(&tensor);
}
END_TEST

/* A random start's components then weigh 1e-20 of the tensor, whose square is lost in f32. */
START_TEST(many_long_modes_stay_in_the_range_of_f32)
{
    int64_t shape[10];
    for (int mode = 0; mode < LENGTH(shape); mode++)
        shape[mode] = 30000;
    seed_random(1);
    polyad_tensor tensor = random_tensor(LENGTH(shape), shape, 20000, true);
    polyad_cp_model model = new_model(&tensor, 2, POLYAD_F32);
    polyad_cp_options options = exact_options(NULL, 8);
    polyad_cp_report report;
    assert_ok(polyad_cp(test_context(2), &tensor, &options, &model, &report));
    ck_assert_double_ge(model.weights[1], 0.99);
    ck_assert_double_eq_tol(report.fit, textbook_fit(&tensor, &model), 1e-6);
    polyad_cp_model_free(&model);
    free_tensor(&tensor);
}
END_TEST

START_TEST(a_start_with_a_zero_column_and_wild_scales_works)
{
    seed_random(2);
    polyad_tensor tensor = random_tensor(3, (int64_t[]){20, 30, 10}, 500, false);
    polyad_cp_model start = random_model(&tensor, 3);
    polyad_cp_model tame = new_model(&tensor, 3, POLYAD_F64);
    polyad_cp_options options = exact_options(&start, 5);
    for (int64_t row = 0; row < 30; row++)
        ((double *)start.factors[1])[3 * row + 1] = 0;
    polyad_context *context = test_context(1);
    assert_ok(polyad_cp(context, &tensor, &options, &tame, NULL));
    ck_assert_double_eq(tame.weights[2], 0);
    assert_normalised(&tame);

    for (int mode = 0; mode < 3; mode++)
        for (int64_t i = 0; i < tensor.shape[mode] * 3; i++)
            ((double *)start.factors[mode])[i] *= i % 3 ? 1e-250 : 1e250;
    /* The result may overwrite its own start. */
    assert_ok(polyad_cp(context, &tensor, &options, &start, NULL));
    ck_assert_double_le(model_distance(&tame, &start), 1e-8);
    polyad_cp_model_free(&tame);
    polyad_cp_model_free(&start);
    free_tensor(&tensor);
}
END_TEST

struct watcher {
    polyad_tensor *tensor;
    polyad_cp_progress last;
    int calls, stop_after;
};

static void spoil_tensor(void *user, const polyad_tensor_summary *summary)
{
    polyad_tensor *tensor = ((struct watcher *)user)->tensor;
    ck_assert_int_eq(summary->entries + summary->duplicates, tensor->entries);
    free_tensor(tensor);
    memset(tensor, 0xff, sizeof *tensor);
}

static bool watch(void *user, const polyad_cp_progress *progress)
{
    struct watcher *watcher = user;
    if (progress->iteration > 1) {
        ck_assert_double_eq(progress->change, progress->fit - watcher->last.fit);
        ck_assert_double_ge(progress->change, -1e-12);
    }
    watcher->last = *progress;
    return ++watcher->calls < watcher->stop_after;
}

START_TEST(callbacks_may_free_the_tensor_and_end_the_run)
{
    const int64_t shape[] = {500, 400, 300};
    seed_random(3);
    polyad_tensor tensor = random_tensor(3, shape, 50000, true);
    polyad_cp_model model = new_model(&tensor, 4, POLYAD_F64);
    struct watcher watcher = {.tensor = &tensor, .stop_after = 22};
    double fits[5] = {0};
    polyad_cp_options options = exact_options(NULL, 10);
    options.starts = 5;
    options.start_fits = fits;
    options.prepared = spoil_tensor;
    options.progress = watch;
    options.user = &watcher;
    polyad_cp_report report;
    assert_ok(polyad_cp(test_context(1), &tensor, &options, &model, &report));
    ck_assert(report.interrupted && !report.converged && report.starts == 3);
    ck_assert(watcher.last.start == 3 && watcher.last.iteration == 2 && fits[2] == watcher.last.fit && fits[3] == 0);
    ck_assert(report.fit == fmax(fits[0], fmax(fits[1], fits[2])) && report.fit == fits[report.best_start - 1]);
    ck_assert_double_le(report.mttkrp_seconds + report.gemm_seconds + report.inverse_seconds, report.solve_seconds);

    seed_random(3);
    tensor = random_tensor(3, shape, 50000, true);
    ck_assert_double_eq_tol(textbook_fit(&tensor, &model), report.fit, 1e-10);
    polyad_cp_model_free(&model);
    free_tensor(&tensor);
}
END_TEST

START_TEST(wrong_requests_are_refused)
{
    seed_random(4);
    polyad_tensor tensor = random_tensor(3, (int64_t[]){4, 5, 6}, 20, true);
    polyad_context *context = test_context(1);
    polyad_cp_model model = new_model(&tensor, 2, POLYAD_F64);
    polyad_cp_model start = random_model(&tensor, 2);
    polyad_cp_options options = exact_options(NULL, 1);

    options.held_modes = 1;
    assert_fails(polyad_cp(context, &tensor, &options, &model, NULL), POLYAD_ERROR_ARGUMENT, "needs a start");
    options.initial = &start;
    options.held_modes = 7;
    assert_fails(polyad_cp(context, &tensor, &options, &model, NULL), POLYAD_ERROR_ARGUMENT, "every mode is held");
    options.held_modes = 8;
    assert_fails(polyad_cp(context, &tensor, &options, &model, NULL), POLYAD_ERROR_ARGUMENT, "mode 4 cannot be held");
    options.held_modes = 0;
    start.shape[1] = 3;
    assert_fails(polyad_cp(context, &tensor, &options, &model, NULL), POLYAD_ERROR_INPUT,
                 "mode 2 of the start has size 3, but that of the tensor 5");
    start.shape[1] = 5;
    start.rank = 1;
    assert_fails(polyad_cp(context, &tensor, &options, &model, NULL), POLYAD_ERROR_INPUT, "the start has rank 1");
    start.rank = 2;
    ((double *)start.factors[2])[5] = NAN;
    assert_fails(polyad_cp(context, &tensor, &options, &model, NULL), POLYAD_ERROR_INPUT, "row 3 of mode 3");
    memset((void *)tensor.values, 0, 20 * sizeof(double));
    assert_fails(polyad_cp(context, &tensor, NULL, &model, NULL), POLYAD_ERROR_INPUT,
                 "every value of the tensor is zero");
    polyad_cp_model_free(&model);
    assert_fails(polyad_cp_model_allocate(&model, 2, (int64_t[]){INT32_MAX, INT32_MAX}, 4096, POLYAD_F64),
                 POLYAD_ERROR_MEMORY, "GB needed");
    polyad_cp_model_free(&start);
    free_tensor(&tensor);
}
END_TEST

void add_edge_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "edges");
    tcase_add_loop_test(tests, the_fit_is_true_near_one, 0, LENGTH(planted));
    tcase_add_test(tests, many_long_modes_stay_in_the_range_of_f32);
    tcase_add_test(tests, a_start_with_a_zero_column_and_wild_scales_works);
    tcase_add_test(tests, callbacks_may_free_the_tensor_and_end_the_run);
    tcase_add_test(tests, wrong_requests_are_refused);
}
