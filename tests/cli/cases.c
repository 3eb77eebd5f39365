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
    add_usage_case(suite);
    add_about_case(suite);
    add_info_case(suite);
    add_cp_case(suite);
    add_dense_case(suite);
    add_nonneg_case(suite);
    add_missing_case(suite);
    add_choosing_case(suite);
    add_random_case(suite);
    add_predict_case(suite);
    add_failures_case(suite);
    add_signals_case(suite);
    add_devices_case(suite);
    add_numpy_case(suite);
}
