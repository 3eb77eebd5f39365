/* Non-negative factors and penalties, on small inputs whose answers are known. */
#include "tests/cli/cases.h"

#include <math.h>

/* MU is last, because it refuses negative data. */
static const char *const solvers[] = {"auto", "hals", "bpp", "admm", "nesterov", "mu"};
static const char *const files[] = {"t.npy", "t.tns"};

static double least_of_factor(const char *path, int mode)
{
    polyad_cp_model model;
    assert_ok(polyad_cp_model_read(path, &model, NULL));
    double least = INFINITY;
    for (int64_t i = 0; i < model.shape[mode] * model.rank; i++)
        least = fmin(least, ((const double *)model.factors[mode])[i]);
    polyad_cp_model_free(&model);
    return least;
}

START_TEST(a_zero_row_and_column_stay_zero)
{
    write_npy("t.npy", "(3, 3)", (double[]){1, 0, 2, 0, 0, 0, 2, 0, 4}, 9);
    write_text("t.tns", "1 1 1\n1 3 2\n3 1 2\n3 3 4\n");
    run(0, "polyad nmf %s --rank 1 --solver %s --output t.npz --json", files[_i % 2], solvers[_i / 2]);
    assert_fit(1);
    ck_assert_double_eq_tol(element("weights", 0), 5, 1e-6);
    ck_assert_int_eq(count_warnings(), 0);
    assert_member("nonneg_modes", "[1,2]");
    const char *solver = json_string_value(json_object_get(last.json, "solver"));
    ck_assert(_i < 2 ? strcmp(solver, "auto") != 0 : strcmp(solver, solvers[_i / 2]) == 0);
    polyad_cp_model model;
    assert_ok(polyad_cp_model_read("t.npz", &model, NULL));
    for (int n = 0; n < 2; n++) {
        ck_assert_int_eq(model.shape[n], 3);
        ck_assert_double_eq_tol(((const double *)model.factors[n])[1], 0, 1e-6);
    }
    polyad_cp_model_free(&model);
}

static void write_with_negatives(void)
{
    write_npy("t.npy", "(2, 2)", (double[]){3, 4, -1, -1}, 4);
    write_text("t.tns", "1 1 3\n1 2 -1\n2 1 4\n2 2 -1\n");
}

START_TEST(negative_data_is_fitted_as_given)
{
    write_with_negatives();
    run(0, "polyad nmf %s --rank 1 --solver %s --output t.npz --json --quiet", files[_i % 2], solvers[_i / 2]);
    assert_contains(last.err, "warning: the data has 2 negative entries");
    ck_assert_int_eq(count_warnings(), 1);
    ck_assert_double_eq_tol(number("relative_error"), 0.272166, 1e-6);
    static const char *const places[] = {"1 1", "1 2", "2 1", "2 2"};
    static const double expected[] = {3, 0, 4, 0};
    for (int p = 0; p < LENGTH(places); p++)
        ck_assert_double_eq_tol(predict("t.npz", places[p]), expected[p], 1e-3);
}

START_TEST(the_report_names_the_error_and_the_constraint)
{
    write_with_negatives();
    run(0, "polyad nmf t.npy --rank 1");
    assert_contains(last.out, "error         0.27216");
    run(0, "polyad cp t.npy --rank 1 --solver bpp");
    assert_contains(last.out, "solver        bpp, non-negative\n");
    run(0, "polyad cp t.npy --rank 1 --solver hals --nonneg-modes 1 --output t.npz");
    assert_contains(last.out, "solver        hals, non-negative in mode 1\n");
    ck_assert_int_eq(count_warnings(), 0);
    ck_assert_double_gt(least_of_factor("t.npz", 0), 0);
    ck_assert_double_lt(least_of_factor("t.npz", 1), 0);
    run(0, "polyad cp t.npy --rank 1");
    assert_contains(last.out, "solver        als\n");
}

/* The first factor of (3, 4) x (1), with the second held, is max((3, 4) - l1, 0) / (1 + l2). */
static const struct {
    const char *options;
    double first, second;
} penalties[] = {
    {"--l2 1", 1.5, 2},
    {"--l2 0,1", 3, 4},
    {"--l1 1,0", 2, 3},
    {"--l1 3.5 --nonneg", 0, 0.5},
    {"--l1 1 --l2 3,0 --solver bpp", 0.5, 0.75},
};

START_TEST(penalties_reach_their_modes)
{
    write_text("t.tns", "1 1 3\n2 1 4\n");
    double ones[] = {1, 1};
    assert_ok(polyad_cp_model_write(
        "m.npz", &(polyad_cp_model){.order = 2, .shape = {2, 1}, .rank = 1, .factors = {ones, ones}}, NULL));
    run(0, "polyad cp t.tns --init m.npz --hold 2 %s --output t.npz", penalties[_i].options);
    ck_assert_double_eq_tol(predict("t.npz", "1 1"), penalties[_i].first, 1e-6);
    ck_assert_double_eq_tol(predict("t.npz", "2 1"), penalties[_i].second, 1e-6);
}

void add_nonneg_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "nonneg");
    tcase_add_loop_test(tests, a_zero_row_and_column_stay_zero, 0, 2 * LENGTH(solvers));
    tcase_add_loop_test(tests, negative_data_is_fitted_as_given, 0, 2 * (LENGTH(solvers) - 1));
    tcase_add_test(tests, the_report_names_the_error_and_the_constraint);
    tcase_add_loop_test(tests, penalties_reach_their_modes, 0, LENGTH(penalties));
}
