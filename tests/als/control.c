/* Starting, watching and stopping a run, choosing its variant, and running it in a graph of one's own. */
#include "tests/als/cases.h"

#include <math.h>
#include <string.h>

enum {
    RANK = 4
};

static polyad_context *context;
static polyad_ratings ratings;
static polyad_als_model model, expected;
static polyad_als_report report;

static void set_up(void)
{
    context = test_context(1);
    ratings = new_ratings(40, 25, 500);
    model = new_als_model(&ratings, RANK, POLYAD_F64);
    expected = new_als_model(&ratings, RANK, POLYAD_F64);
}

static void tear_down(void)
{
    polyad_als_model_free(&model);
    polyad_als_model_free(&expected);
    free_ratings(&ratings);
}

static double expect_iterations(int loss, int64_t iterations)
{
    polyad_als_options options = als_options_for(sample_losses[loss], iterations);
    polyad_als_report outcome;
    assert_ok(polyad_als(context, &ratings, &options, &expected, &outcome));
    return outcome.objective;
}

START_TEST(a_warm_start_goes_on_where_the_model_ended)
{
    polyad_als_options options = als_options_for(sample_losses[_i], 2);
    assert_ok(polyad_als(context, &ratings, &options, &model, NULL));
    options.initial = &model;
    assert_ok(polyad_als(context, &ratings, &options, &model, NULL));
    double objective = expect_iterations(_i, 4);
    assert_same_scores(&model, &expected, 1e-12);

    options.max_iterations = 0;
    assert_ok(polyad_als(context, &ratings, &options, &model, &report));
    ck_assert_int_eq(report.iterations, 0);
    ck_assert_double_eq_tol(report.objective, objective, 1e-9);
    assert_same_scores(&model, &expected, 1e-12);
}
END_TEST

static bool keep_progress(void *user, const polyad_als_progress *progress)
{
    polyad_als_progress *last = user;
    ck_assert_int_eq(progress->iteration, last->iteration + 1);
    ck_assert(last->iteration ? progress->change >= 0 && progress->objective <= last->objective
                              : isnan(progress->change));
    *last = *progress;
    return true;
}

START_TEST(the_loss_falls_until_the_tolerance)
{
    polyad_als_progress last = {0};
    polyad_als_options options = als_options_for(sample_losses[_i], 500);
    options.tolerance = 1e-3;
    options.progress = keep_progress;
    options.user = &last;
    assert_ok(polyad_als(context, &ratings, &options, &model, &report));
    ck_assert(report.converged && report.iterations == last.iteration && last.change < 1e-3);
    ck_assert_double_eq_tol(last.objective, report.objective, 1e-8);
    ck_assert(options.loss.implicit ? isnan(last.train_rmse) : fabs(last.train_rmse - report.train_rmse) < 1e-9);
    ck_assert_double_eq_tol(report.gram_seconds + report.right_side_seconds + report.row_solve_seconds,
                            report.iterate_seconds, 1e-9);
}
END_TEST

static bool stop_at_two(void *user, const polyad_als_progress *progress)
{
    (void)user;
    return progress->iteration < 2;
}

START_TEST(progress_can_end_the_run)
{
    polyad_als_options options = als_options_for(sample_losses[0], 9);
    options.progress = stop_at_two;
    assert_ok(polyad_als(context, &ratings, &options, &model, &report));
    ck_assert(report.interrupted && report.iterations == 2);
    expect_iterations(0, 2);
    assert_same_scores(&model, &expected, 0);
}
END_TEST

/* It runs plans of its own, to see that the model is that of this iteration. */
static polyad_status best_at_three(void *user, const polyad_als_model *scored, double *score)
{
    int *calls = user;
    expect_iterations(0, ++*calls);
    assert_same_scores(scored, &expected, 0);
    *score = fabs(*calls - 3.0);
    return *calls < 7 ? POLYAD_OK : polyad_fail(POLYAD_ERROR_INPUT, "no more scores");
}

START_TEST(early_stopping_keeps_the_best_model)
{
    int calls = 0;
    polyad_als_options options = als_options_for(sample_losses[0], 20);
    options.score = best_at_three;
    options.user = &calls;
    options.patience = 2;
    assert_ok(polyad_als(context, &ratings, &options, &model, &report));
    ck_assert(report.stopped_early && report.iterations == 5 && report.kept_iteration == 3);
    ck_assert_double_eq(report.objective, expect_iterations(0, 3));
    assert_same_scores(&model, &expected, 0);

    calls = options.patience = 0;
    assert_fails(polyad_als(context, &ratings, &options, &model, &report), POLYAD_ERROR_INPUT, "no more scores");
}
END_TEST

static polyad_status check_checkpoint(void *user, const polyad_als_model *so_far)
{
    int *calls = user;
    expect_iterations(0, ++*calls);
    assert_same_scores(so_far, &expected, 0);
    return *calls < 5 ? POLYAD_OK : polyad_fail(POLYAD_ERROR_FILE, "the disk is full");
}

START_TEST(checkpoints_come_between_iterations_when_due)
{
    int calls = 0;
    polyad_als_options options = als_options_for(sample_losses[0], 4);
    options.checkpoint = check_checkpoint;
    options.checkpoint_seconds = _i ? 1e-12 : INFINITY;
    options.user = &calls;
    assert_ok(polyad_als(context, &ratings, &options, &model, &report));
    ck_assert_int_eq(calls, _i ? 3 : 1);
    expect_iterations(0, 4);
    assert_same_scores(&model, &expected, 0);
}
END_TEST

START_TEST(a_checkpoint_that_fails_ends_the_run)
{
    int calls = 0;
    polyad_als_options options = als_options_for(sample_losses[0], 9);
    options.checkpoint = check_checkpoint;
    options.checkpoint_seconds = 1e-12;
    options.user = &calls;
    assert_fails(polyad_als(context, &ratings, &options, &model, NULL), POLYAD_ERROR_FILE, "the disk is full");
    options.checkpoint_seconds = -1;
    assert_fails(polyad_als(context, &ratings, &options, &model, NULL), POLYAD_ERROR_ARGUMENT, "cannot be negative");
}
END_TEST

/* Once it has converged, a model's users are the best for its items. */
START_TEST(held_items_give_the_users_back)
{
    expect_iterations(_i, 400);
    polyad_als_model items = expected;
    items.users = 0;
    items.user_factors = items.user_bias = NULL;
    polyad_als_options options = als_options_for(expected.loss, 20);
    options.initial = &items;
    options.hold_items = true;
    options.variant = POLYAD_ALS_CG;
    assert_ok(polyad_als(context, &ratings, &options, &model, &report));
    ck_assert_int_eq(report.iterations, 1);
    ck_assert_mem_eq(model.item_factors, expected.item_factors, (size_t)ratings.items * RANK * sizeof(double));
    assert_same_scores(&model, &expected, 1e-3);
}
END_TEST

START_TEST(a_graph_of_the_callers_iterates_once_in_each_run)
{
    polyad_als_options options = als_options_for(sample_losses[2 * _i], 20);
    polyad_als_problem *problem = NULL;
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    polyad_data *data = NULL;
    double objective = 0;
    assert_ok(polyad_als_problem_create(context, &ratings, &options, &model, &problem));
    assert_ok(polyad_graph_create(context, &graph));
    assert_ok(polyad_graph_wrap(graph, "loss", (polyad_view){&objective, POLYAD_F64, 1, 1, 1}, &data));
    assert_ok(polyad_als_problem_add(problem, graph, polyad_whole(data)));
    assert_ok(polyad_plan_create(graph, NULL, &plan));
    for (int run = 0; run < 3; run++)
        assert_ok(polyad_plan_run(plan));
    assert_ok(polyad_als_problem_export(problem, &model));
    ck_assert_double_eq_tol(objective, expect_iterations(2 * _i, 3), 1e-8);
    assert_same_scores(&model, &expected, 0);
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    polyad_als_problem_destroy(problem);
}
END_TEST

START_TEST(a_tuning_moves_the_choice_but_f64_stays_exact)
{
    polyad_als_model single = new_als_model(&ratings, RANK, POLYAD_F32);
    polyad_als_options options = als_options_for(sample_losses[0], 1);
    assert_ok(polyad_als(context, &ratings, &options, &single, &report));
    ck_assert_int_eq(report.variant, POLYAD_ALS_VECTOR);

    polyad_als_tuning tuning = {.device = POLYAD_DEVICE_CPU, .exact = POLYAD_ALS_VECTOR, .cg_from_rank = 1};
    memcpy(tuning.name, report.placement.info.name, sizeof tuning.name);
    options.tunings = &tuning;
    options.tuning_count = 1;
    assert_ok(polyad_als(context, &ratings, &options, &single, &report));
    ck_assert_int_eq(report.variant, POLYAD_ALS_CG);
    assert_ok(polyad_als(context, &ratings, &options, &model, &report));
    ck_assert_int_eq(report.variant, POLYAD_ALS_VECTOR);
    polyad_als_model_free(&single);
}
END_TEST

void add_control_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "control");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_warm_start_goes_on_where_the_model_ended, 0, 3);
    tcase_add_loop_test(tests, the_loss_falls_until_the_tolerance, 0, 3);
    tcase_add_test(tests, progress_can_end_the_run);
    tcase_add_test(tests, early_stopping_keeps_the_best_model);
    tcase_add_loop_test(tests, checkpoints_come_between_iterations_when_due, 0, 2);
    tcase_add_test(tests, a_checkpoint_that_fails_ends_the_run);
    tcase_add_loop_test(tests, held_items_give_the_users_back, 0, 3);
    tcase_add_loop_test(tests, a_graph_of_the_callers_iterates_once_in_each_run, 0, 2);
    tcase_add_test(tests, a_tuning_moves_the_choice_but_f64_stays_exact);
}
