#include "tests/cli/cases.h"

#include <stdlib.h>

void write_diagonal(void)
{
    write_text("d.tns", "1 1 1 3\n2 2 2 4\n");
    double weights[] = {3, 4}, identity[] = {1, 0, 0, 1};
    polyad_cp_model model = {
        .order = 3, .shape = {2, 2, 2}, .rank = 2, .weights = weights, .factors = {identity, identity, identity}};
    assert_ok(polyad_cp_model_write("m.npz", &model, NULL));
}

void assert_fit(double expected)
{
    ck_assert_double_eq_tol(number("fit"), expected, 1e-6);
}

int count_warnings(void)
{
    int count = 0;
    for (const char *next = last.err; (next = strstr(next, "warning")); next++)
        count++;
    return count;
}

double predict(const char *model, const char *place)
{
    run(0, "echo %s | polyad predict %s -", place, model);
    return strtod(last.out + strlen(place), NULL);
}

void add_cases(Suite *suite)
{
    add_usage_tests(suite);
    add_about_tests(suite);
    add_info_tests(suite);
    add_cp_tests(suite);
    add_dense_tests(suite);
    add_nonneg_tests(suite);
    add_missing_tests(suite);
    add_choosing_tests(suite);
    add_random_tests(suite);
    add_predict_tests(suite);
    add_failures_tests(suite);
    add_signals_tests(suite);
    add_devices_tests(suite);
    add_numpy_tests(suite);
}
