#include "tests/cli/cases.h"

void write_diagonal(void)
{
    write_text("d.tns", "1 1 1 3\n2 2 2 4\n");
    double weights[] = {3, 4}, identity[] = {1, 0, 0, 1};
    polyad_cp_model model = {
        .order = 3, .shape = {2, 2, 2}, .rank = 2, .weights = weights, .factors = {identity, identity, identity}};
    assert_ok(polyad_cp_model_write("m.npz", &model, NULL));
}

void add_cases(Suite *suite)
{
    add_usage_case(suite);
    add_info_case(suite);
    add_cp_case(suite);
    add_predict_case(suite);
    add_failures_case(suite);
    add_signals_case(suite);
    add_devices_case(suite);
    add_numpy_case(suite);
}
