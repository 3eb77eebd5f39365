/* Tiny cases with known answers, and what is refused. */
#include "tests/als/cases.h"

#include <math.h>

static polyad_ratings ratings_of(int64_t users, int64_t items, int64_t entries, const int32_t *user_rows,
                                 const int32_t *item_rows, const float *values)
{
    return (polyad_ratings){users, items, entries, user_rows, item_rows, POLYAD_I32, values, POLYAD_F32, {0}};
}

START_TEST(more_factors_than_users)
{
    const int32_t rows[] = {0, 1, 2};
    polyad_context *context = test_context(1);
    polyad_ratings ratings = ratings_of(3, 3, 3, rows, rows, NULL);
    polyad_als_model model = new_als_model(&ratings, 8, _i % 2 ? POLYAD_F32 : POLYAD_F64);
    for (int heavy = 0; heavy < 2; heavy++) {
        polyad_als_options options;
        polyad_als_options_init(&options);
        options.loss = (polyad_als_loss){.lambda = heavy ? 1e6 : 0.01, .implicit = true, .alpha = 1};
        options.max_iterations = 300;
        options.variant = _i / 2 ? POLYAD_ALS_CG : POLYAD_ALS_AUTO;
        assert_ok(polyad_als(context, &ratings, &options, &model, NULL));
        for (int cell = 0; cell < 9; cell++)
            ck_assert_double_eq_tol(als_score(&model, cell / 3, cell % 3), !heavy && cell % 4 == 0 ? 0.995 : 0, 1e-3);
    }
    polyad_als_model_free(&model);
}
END_TEST

START_TEST(zero_and_negative_feedback)
{
    static const struct {
        int64_t entries;
        float values[2];
        double factor;
    } cases[] = {{1, {2}, 3.0 / 17}, {2, {2, 0}, 3.0 / 17}, {2, {2, -1}, 1.0 / 7}, {0, {0}, 0}};
    polyad_ratings ratings =
        ratings_of(1, 3, cases[_i].entries, (int32_t[]){0, 0}, (int32_t[]){0, 1}, cases[_i].values);
    polyad_als_model model = new_als_model(&ratings, 1, POLYAD_F64);
    polyad_als_options options = als_options_for((polyad_als_loss){.lambda = 1, .implicit = true, .alpha = 1}, 20);
    options.initial =
        &(polyad_als_model){.items = 3, .rank = 1, .type = POLYAD_F32, .item_factors = (float[]){1, 2, 3}};
    options.hold_items = true;
    assert_ok(polyad_als(test_context(1), &ratings, &options, &model, NULL));
    ck_assert_double_eq_tol(*(double *)model.user_factors, cases[_i].factor, 1e-15);
    polyad_als_model_free(&model);
}
END_TEST

START_TEST(a_perfect_fit_without_a_ridge_stays_finite)
{
    polyad_ratings ratings =
        ratings_of(2, 2, 4, (int32_t[]){0, 0, 1, 1}, (int32_t[]){0, 1, 0, 1}, (float[]){1, 2, 2, 4});
    polyad_als_model model = new_als_model(&ratings, _i % 2 ? 40 : 1, POLYAD_F32);
    polyad_als_options options = als_options_for((polyad_als_loss){0}, 30);
    options.variant = _i / 2 ? POLYAD_ALS_CG : POLYAD_ALS_VECTOR;
    polyad_als_report report;
    assert_ok(polyad_als(test_context(1), &ratings, &options, &model, &report));
    ck_assert_double_lt(report.train_rmse, 1e-5);
    polyad_als_model_free(&model);
}
END_TEST

START_TEST(rows_of_one_rating_are_solved_exactly_at_a_low_rank)
{
    const int32_t rows[] = {0, 1, 2};
    polyad_ratings ratings = ratings_of(3, 3, 3, rows, rows, NULL);
    polyad_als_model model = new_als_model(&ratings, 16, POLYAD_F32);
    polyad_als_report report;
    assert_ok(polyad_als(test_context(1), &ratings, NULL, &model, &report));
    ck_assert_int_eq(report.variant, POLYAD_ALS_VECTOR);
    polyad_als_model_free(&model);
}
END_TEST

static polyad_als_model fit_multiplied(const polyad_ratings *ratings, double by, const polyad_als_options *options)
{
    for (int64_t e = 0; e < ratings->entries; e++)
        ((double *)ratings->values)[e] *= by;
    polyad_als_model model = new_als_model(ratings, 3, POLYAD_F64);
    polyad_als_report report;
    double rmse = 0;
    assert_ok(polyad_als(test_context(1), ratings, options, &model, &report));
    ck_assert_double_eq_tol(textbook_objective(ratings, &model, &rmse) / report.objective, 1, 1e-9);
    ck_assert_double_eq_tol(rmse / report.train_rmse, 1, 1e-9);
    return model;
}

START_TEST(the_defaults_do_not_depend_on_the_unit_of_the_ratings)
{
    polyad_ratings ratings = new_ratings(30, 20, 300);
    polyad_als_options options;
    polyad_als_options_init(&options);
    options.loss.biases = _i == 0;
    options.loss.implicit = _i == 2;
    polyad_als_model tens = fit_multiplied(&ratings, 20, &options);
    polyad_als_model thousands = fit_multiplied(&ratings, 100, &options);
    for (int item = 0; item < ratings.items; item++)
        ck_assert_double_eq_tol(als_score(&thousands, 1, item) / (options.loss.implicit ? 1 : 100),
                                als_score(&tens, 1, item), 1e-6);

    options.initial = &thousands;
    options.max_iterations = 0;
    polyad_als_model again = fit_multiplied(&ratings, 1, &options);
    assert_same_scores(&again, &thousands, 1e-9);
    polyad_als_model_free(&tens);
    polyad_als_model_free(&thousands);
    polyad_als_model_free(&again);
    free_ratings(&ratings);
}
END_TEST

START_TEST(bad_requests_are_refused_by_name)
{
    polyad_context *context = test_context(1);
    int32_t users[] = {0, 1}, items[] = {1, 2};
    float values[] = {1, NAN};
    polyad_ratings ratings = ratings_of(2, 2, 2, users, items, values);
    polyad_als_model model = new_als_model(&ratings, 2, POLYAD_F32);
    polyad_als_options options = als_options_for(sample_losses[1], 2);
#define assert_refused(status, words) assert_fails(polyad_als(context, &ratings, &options, &model, NULL), status, words)
    assert_refused(POLYAD_ERROR_INPUT, "entry 2 has user row 1 and item row 2");
    items[1] = 0;
    assert_refused(POLYAD_ERROR_INPUT, "entry 2 is not finite");
    values[1] = 1e30F;
    assert_refused(POLYAD_ERROR_NUMERIC, "too large for f32");
    values[1] = 2;
    options.initial = &(polyad_als_model){2, 2, 2, POLYAD_F64, (double[4]){0}, (double[4]){0, 0, 1e300}, .mean = 0};
    assert_refused(POLYAD_ERROR_INPUT, "item 2 of the starting model");
    options.initial = NULL;
    options.hold_items = true;
    assert_refused(POLYAD_ERROR_ARGUMENT, "need a starting model");
    options.hold_items = false;
    options.group_size = 12;
    assert_refused(POLYAD_ERROR_ARGUMENT, "group size is 12");
    options.group_size = 0;
    ratings.entries = 0;
    assert_refused(POLYAD_ERROR_INPUT, "no ratings");
    ratings.users = 3;
    assert_refused(POLYAD_ERROR_ARGUMENT, "the model has 2 users");
    polyad_als_model_free(&model);
}
END_TEST

void add_edge_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "edges");
    tcase_add_loop_test(tests, more_factors_than_users, 0, 4);
    tcase_add_loop_test(tests, zero_and_negative_feedback, 0, 4);
    tcase_add_loop_test(tests, a_perfect_fit_without_a_ridge_stays_finite, 0, 4);
    tcase_add_test(tests, rows_of_one_rating_are_solved_exactly_at_a_low_rank);
    tcase_add_loop_test(tests, the_defaults_do_not_depend_on_the_unit_of_the_ratings, 0, 3);
    tcase_add_test(tests, bad_requests_are_refused_by_name);
}
