/* Non-negativity, penalties, missing values and acceleration, judged by the conditions that an optimum meets. */
#include "tests/graphs/cases.h"

#include <math.h>

enum form {
    SPARSE,
    DENSE,
    HOLES, /* dense with NaN */
    SAMPLE /* the same observed entries, as a list */
};

struct data {
    polyad_tensor listed; /* every cell, with NaN in the holes */
    polyad_tensor given;
};

static struct data make_data(enum form form, int order)
{
    seed_random(11);
    struct data data = {all_cells(&(polyad_tensor){.order = order, .shape = {13, 11, 9}}, 3, 1, 1), {0}};
    double *values = (double *)data.listed.values;
    for (int64_t entry = 0; entry < data.listed.entries; entry++)
        values[entry] = form >= HOLES && random_real() < 0.25 ? NAN : fabs(values[entry]);
    data.given = data.listed;
    data.given.storage = form == SAMPLE ? POLYAD_OBSERVED : POLYAD_SPARSE;
    if (form == DENSE || form == HOLES)
        data.given = dense_copy(&data.listed, POLYAD_DENSE_C, POLYAD_F64);
    return data;
}

static void free_data(struct data *data)
{
    if (data->given.values != data->listed.values)
        free_tensor(&data->given);
    free_tensor(&data->listed);
}

/* Of half the squared error, by the value in one row and column of a mode that carries the weights. */
static double gradient(const polyad_tensor *listed, const double *errors, const polyad_cp_model *model, int mode,
                       int64_t row, int64_t r)
{
    double sum = 0;
    for (int64_t entry = 0; entry < listed->entries; entry++) {
        double term = index_at(listed, mode, entry) == row && !isnan(errors[entry]) ? errors[entry] : 0;
        for (int other = 0; other < model->order && term != 0; other++)
            term *=
                other == mode ? 1 : ((double *)model->factors[other])[index_at(listed, other, entry) * model->rank + r];
        sum += term;
    }
    return sum;
}

/* How far a mode is from the conditions of Karush, Kuhn and Tucker, relative to the largest weight. */
static double violation(polyad_context *context, const polyad_tensor *listed, const polyad_cp_model *model,
                        const polyad_cp_options *options, int mode)
{
    static double errors[13 * 11 * 9];
    assert_ok(polyad_cp_predict(context, model, listed, errors));
    for (int64_t entry = 0; entry < listed->entries; entry++)
        errors[entry] -= ((const double *)listed->values)[entry];
    bool nonnegative = options->nonnegative_modes >> mode & 1;
    double l1 = options->l1[mode];
    double worst = 0;
    for (int64_t i = 0; i < model->shape[mode] * model->rank; i++) {
        double value = ((double *)model->factors[mode])[i] * model->weights[i % model->rank];
        double slope =
            gradient(listed, errors, model, mode, i / model->rank, i % model->rank) + options->l2[mode] * value;
        double moved = value - slope;
        double best = nonnegative ? fmax(moved - l1, 0) : copysign(fmax(fabs(moved) - l1, 0), moved);
        ck_assert(!nonnegative || value >= 0);
        worst = fmax(worst, fabs(best - value));
    }
    return worst / model->weights[0];
}

static bool never_falls(void *slack, const polyad_cp_progress *progress)
{
    ck_assert(!(progress->change < -*(const double *)slack));
    return true;
}

static polyad_cp_options thorough_options(polyad_cp_solver solver, uint32_t nonnegative_modes)
{
    static const double slack = 1e-12;
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.solver = solver;
    options.nonnegative_modes = nonnegative_modes;
    options.tolerance = 1e-14;
    options.max_iterations = 5000;
    options.progress = never_falls;
    options.user = (void *)&slack;
    return options;
}

static void assert_stationary(enum form form, int order, const polyad_cp_options *options, int first_checked,
                              double limit)
{
    struct data data = make_data(form, order);
    polyad_context *context = test_context(1);
    polyad_cp_model model = new_model(&data.listed, 3, POLYAD_F64);
    polyad_cp_report report;
    assert_ok(polyad_cp(context, &data.given, options, &model, &report));
    ck_assert_double_eq_tol(report.fit, direct_fit(context, &data.listed, &model), 1e-10);
    for (int mode = first_checked; mode < order; mode++)
        ck_assert_double_le(violation(context, &data.listed, &model, options, mode), limit);
    assert_normalised(&model);
    polyad_cp_model_free(&model);
    free_data(&data);
}

START_TEST(every_solver_reaches_a_stationary_point_and_never_lowers_the_fit)
{
    polyad_cp_solver solver = POLYAD_SOLVER_ALS + _i % 6;
    polyad_cp_options options = thorough_options(solver, solver == POLYAD_SOLVER_ALS ? 0 : UINT32_MAX);
    options.accelerate = _i / 6 % 2;
    assert_stationary(_i / 12 % 2, 2 + _i / 24, &options, 0, solver == POLYAD_SOLVER_MU ? 1e-3 : 1e-5);
}
END_TEST

START_TEST(so_do_missing_values_and_mixed_signs)
{
    const uint32_t modes[] = {0, 7, 5};
    polyad_cp_options options = thorough_options(POLYAD_SOLVER_AUTO, modes[_i % 3]);
    options.accelerate = _i % 2;
    assert_stationary(_i / 3, 3, &options, 0, 1e-5);
}
END_TEST

/* The last mode's penalties are met exactly; another's weights have moved on since its update. */
START_TEST(penalties_are_those_documented)
{
    const polyad_cp_solver solvers[] = {POLYAD_SOLVER_ALS, POLYAD_SOLVER_ALS,  POLYAD_SOLVER_HALS,
                                        POLYAD_SOLVER_BPP, POLYAD_SOLVER_ADMM, POLYAD_SOLVER_NESTEROV};
    polyad_cp_options options = thorough_options(solvers[_i % 6], _i % 6 < 2 ? 0 : 7);
    options.progress = NULL;
    options.tolerance = 0;
    options.max_iterations = 3000;
    for (int mode = 0; mode < 3; mode++) {
        options.l1[mode] = _i % 6 ? 0.05 : 0;
        options.l2[mode] = 0.1;
    }
    /* The weights thus move in every update, and Nesterov's proximal term keeps it a little behind them. */
    assert_stationary(1 + _i / 6, 3, &options, 2, options.solver == POLYAD_SOLVER_NESTEROV ? 1e-4 : 1e-5);
}
END_TEST

START_TEST(every_form_of_the_same_data_gives_the_same_iterates)
{
    polyad_cp_options options = thorough_options(POLYAD_SOLVER_ALS + _i % 6, _i % 6 ? 7 : 0);
    options.max_iterations = 6;
    options.accelerate = false;
    polyad_cp_model models[2];
    for (int i = 0; i < 2; i++) {
        struct data data = make_data((_i < 6 ? SPARSE : HOLES) + i, 3);
        models[i] = new_model(&data.listed, 4, POLYAD_F64);
        assert_ok(polyad_cp(test_context(1 + i), &data.given, &options, &models[i], NULL));
        free_data(&data);
    }
    ck_assert_double_le(model_distance(&models[0], &models[1]), 1e-8);
    polyad_cp_model_free(&models[0]);
    polyad_cp_model_free(&models[1]);
}
END_TEST

START_TEST(the_holes_of_a_matrix_with_few_observations_are_recovered)
{
    seed_random((uint64_t)_i);
    polyad_tensor whole = all_cells(&(polyad_tensor){.order = 2, .shape = {100, 80}}, 3, 1, 0);
    polyad_tensor holed = dense_copy(&whole, POLYAD_DENSE_C, POLYAD_F64);
    for (int64_t cell = 0; cell < whole.entries; cell++)
        if (random_real() > 0.16)
            ((double *)holed.values)[cell] = NAN;
    polyad_context *context = test_context(1);
    polyad_cp_model model = new_model(&whole, 3, POLYAD_F64);
    assert_ok(polyad_cp(context, &holed, NULL, &model, NULL));
    ck_assert_double_ge(direct_fit(context, &whole, &model), 0.99);
    polyad_cp_model_free(&model);
    free_tensor(&holed);
    free_tensor(&whole);
}
END_TEST

START_TEST(acceleration_saves_iterations)
{
    seed_random(3);
    polyad_tensor tensor = all_cells(&(polyad_tensor){.order = 3, .shape = {20, 18, 16}}, 3, 1, 0.02);
    /* A large common part makes the components alike, which is where alternating is slow. */
    for (int64_t entry = 0; entry < tensor.entries; entry++)
        ((double *)tensor.values)[entry] += 1;
    polyad_context *context = test_context(1);
    polyad_cp_model model = new_model(&tensor, 4, POLYAD_F64);
    polyad_cp_options options = thorough_options(POLYAD_SOLVER_ALS, 0);
    options.tolerance = 1e-10;
    polyad_cp_report reports[2];
    for (int accelerate = 0; accelerate < 2; accelerate++) {
        options.accelerate = accelerate;
        assert_ok(polyad_cp(context, &tensor, &options, &model, &reports[accelerate]));
    }
    ck_assert_double_ge(reports[1].fit, reports[0].fit - 1e-8);
    ck_assert_int_le(2 * reports[1].iterations, reports[0].iterations);
    polyad_cp_model_free(&model);
    free_tensor(&tensor);
}
END_TEST

/* Zero slices, and six components for data that holds one, from a start in which one is dead. */
START_TEST(degenerate_problems_give_finite_results)
{
    const double values[3][4] = {{1, 0, 2, 3}, {0, 0, 0, 0}, {2, 0, 4, 6}};
    polyad_tensor tensor = {.order = 2, .shape = {3, 4}, .values = values, .storage = POLYAD_DENSE_C};
    polyad_cp_options options = thorough_options(POLYAD_SOLVER_MU + _i % 5, 3);
    options.progress = NULL;
    options.max_iterations = 200;
    seed_random(1);
    polyad_cp_model start = random_model(&tensor, 6);
    for (int64_t row = 0; row < 4; row++)
        ((double *)start.factors[1])[6 * row] = 0;
    options.initial = _i / 5 % 2 ? &start : NULL;
    polyad_cp_model model = new_model(&tensor, 6, _i < 10 ? POLYAD_F64 : POLYAD_F32);
    polyad_cp_report report;
    assert_ok(polyad_cp(test_context(1), &tensor, &options, &model, &report));
    ck_assert_double_ge(report.fit, 1 - 1e-3);
    assert_normalised(&model);
    polyad_cp_model_free(&model);
    polyad_cp_model_free(&start);
}
END_TEST

/* Three positive blocks that share no slice, in a negative background. The best model is those blocks. */
START_TEST(mostly_negative_data_is_fitted_where_it_is_positive)
{
    const polyad_cp_solver solvers[] = {POLYAD_SOLVER_HALS, POLYAD_SOLVER_BPP, POLYAD_SOLVER_ADMM};
    seed_random(4);
    struct data data = {all_cells(&(polyad_tensor){.order = 2 + _i % 2, .shape = {19, 24, 21}}, 1, 1, 0), {0}};
    double squares[2] = {0};
    for (int64_t entry = 0; entry < data.listed.entries; entry++) {
        int64_t block = index_at(&data.listed, 0, entry) / 3;
        bool inside = block < 3;
        for (int mode = 1; mode < data.listed.order; mode++)
            inside &= index_at(&data.listed, mode, entry) / 3 == 2 * block + 1;
        double value = inside ? 1 + (double)block : -3;
        bool is_hole = _i / 2 % 3 == HOLES && entry % 17 == 0;
        ((double *)data.listed.values)[entry] = is_hole ? NAN : value;
        squares[inside] += is_hole ? 0 : value * value;
    }
    data.given = _i / 2 % 3 == SPARSE ? data.listed : dense_copy(&data.listed, POLYAD_DENSE_FORTRAN, POLYAD_F64);
    polyad_cp_options options = thorough_options(solvers[_i % 3], UINT32_MAX);
    options.tolerance = _i == 1 ? 0 : 1e-9;
    options.max_iterations = 100;
    options.progress = NULL;
    polyad_cp_model model = new_model(&data.listed, 3, _i == 3 ? POLYAD_F32 : POLYAD_F64);
    polyad_cp_report report;
    assert_ok(polyad_cp(test_context(1), &data.given, &options, &model, &report));
    ck_assert_double_eq_tol(report.fit, 1 - sqrt(squares[0] / (squares[0] + squares[1])), 1e-6);
    ck_assert_double_eq_tol(report.fit, direct_fit(test_context(1), &data.listed, &model), 1e-6);
    assert_normalised(&model);
    polyad_cp_model_free(&model);
    free_data(&data);
}
END_TEST

START_TEST(without_a_tolerance_a_dead_model_runs_every_iteration)
{
    const double values[] = {-1, -2, -3, -4, -5, -6, -7, -8};
    polyad_tensor tensor = {
        .order = 3, .shape = {2, 2, 2}, .values = values, .value_type = POLYAD_F64, .storage = POLYAD_DENSE_C};
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.nonnegative_modes = 7;
    options.tolerance = 0;
    options.max_iterations = 9;
    polyad_cp_model model = new_model(&tensor, 2, POLYAD_F64);
    polyad_cp_report report;
    assert_ok(polyad_cp(test_context(1), &tensor, &options, &model, &report));
    ck_assert_int_eq(report.iterations, 9);
    ck_assert(!report.converged);
    polyad_cp_model_free(&model);
}
END_TEST

START_TEST(concurrent_starts_give_what_they_give_in_turn)
{
    enum {
        STARTS = 7
    };
    seed_random(2);
    polyad_tensor tensor = random_tensor(3, (int64_t[]){90, 80, 70}, 15000, true);
    double fits[2][STARTS];
    double agreements[2][STARTS];
    for (int i = 0; i < 2; i++) {
        polyad_cp_model model = new_model(&tensor, 3, POLYAD_F64);
        polyad_cp_options options = exact_options(NULL, 8);
        options.starts = STARTS;
        options.start_fits = fits[i];
        options.start_agreements = agreements[i];
        polyad_cp_report report;
        assert_ok(polyad_cp(test_context(1 + i), &tensor, &options, &model, &report));
        ck_assert_int_eq(report.placement.workers, 1);
        ck_assert_double_eq_tol(textbook_fit(&tensor, &model), report.fit, 1e-10);
        ck_assert_double_eq_tol(agreements[i][report.best_start - 1], 1, 1e-12);
        polyad_cp_model_free(&model);
    }
    for (int start = 0; start < STARTS; start++) {
        ck_assert_double_eq_tol(fits[0][start], fits[1][start], 1e-12);
        ck_assert_double_eq_tol(agreements[0][start], agreements[1][start], 1e-9);
        ck_assert(start == 0 || fits[0][start] != fits[0][start - 1]);
    }
    free_tensor(&tensor);
}
END_TEST

START_TEST(what_cannot_be_done_is_refused)
{
    const int64_t rows[] = {0, 1, 0};
    const int64_t columns[] = {1, 1, 1};
    const double values[] = {1, -2, 3};
    polyad_tensor tensor = {.order = 2,
                            .shape = {2, 2},
                            .entries = 3,
                            .indices = {rows, columns},
                            .index_type = POLYAD_I64,
                            .values = values};
    polyad_context *context = test_context(1);
    polyad_cp_model model = new_model(&tensor, 1, POLYAD_F64);
    polyad_cp_options options = thorough_options(POLYAD_SOLVER_MU, 3);
    assert_fails(polyad_cp(context, &tensor, &options, &model, NULL), POLYAD_ERROR_INPUT, "hals can");
    options.nonnegative_modes = 1;
    assert_fails(polyad_cp(context, &tensor, &options, &model, NULL), POLYAD_ERROR_ARGUMENT, "every mode");
    options.solver = POLYAD_SOLVER_ALS;
    assert_fails(polyad_cp(context, &tensor, &options, &model, NULL), POLYAD_ERROR_ARGUMENT,
                 "cannot keep factors non-negative");
    options.solver = POLYAD_SOLVER_AUTO;
    options.l2[1] = -1;
    assert_fails(polyad_cp(context, &tensor, &options, &model, NULL), POLYAD_ERROR_ARGUMENT, "penalties of mode 2");
    tensor.storage = POLYAD_OBSERVED;
    assert_fails(polyad_cp(context, &tensor, NULL, &model, NULL), POLYAD_ERROR_INPUT,
                 "entries 0 and 2 are duplicates, both at 0 1");
    polyad_cp_model_free(&model);
}
END_TEST

void add_constraint_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "constraints");
    tcase_add_loop_test(tests, every_solver_reaches_a_stationary_point_and_never_lowers_the_fit, 0, 48);
    tcase_add_loop_test(tests, so_do_missing_values_and_mixed_signs, 0, 12);
    tcase_add_loop_test(tests, penalties_are_those_documented, 0, 12);
    tcase_add_loop_test(tests, every_form_of_the_same_data_gives_the_same_iterates, 0, 8);
    tcase_add_loop_test(tests, the_holes_of_a_matrix_with_few_observations_are_recovered, 1, 6);
    tcase_add_test(tests, acceleration_saves_iterations);
    tcase_add_loop_test(tests, degenerate_problems_give_finite_results, 0, 20);
    tcase_add_loop_test(tests, mostly_negative_data_is_fitted_where_it_is_positive, 0, 6);
    tcase_add_test(tests, without_a_tolerance_a_dead_model_runs_every_iteration);
    tcase_add_test(tests, concurrent_starts_give_what_they_give_in_turn);
    tcase_add_test(tests, what_cannot_be_done_is_refused);
}
