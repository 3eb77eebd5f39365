/* Tensors large enough to start from a sample. */
#include "tests/graphs/cases.h"

#include <math.h>

enum {
    RANK = 4
};

/*
 * Exactly of rank RANK, in f32. The slowest mode is shorter than a sample's side. With `spiky`, all components but one
 * lie in a single slice.
 */
static polyad_tensor large_tensor(polyad_storage storage, bool spiky)
{
    const int64_t sizes[] = {20, 420, 500};
    polyad_tensor tensor = {.order = 3, .value_type = POLYAD_F32, .storage = storage};
    for (int place = 0; place < 3; place++)
        tensor.shape[storage == POLYAD_DENSE_C ? place : 2 - place] = sizes[place];
    float *values = NULL;
    assert_ok(polyad_allocate(&values, sizes[0] * sizes[1] * sizes[2], sizeof *values, "values"));
    seed_random(3);
    for (int r = 0; r < RANK; r++) {
        float columns[3][500];
        for (int i = 0; i < 3 * 500; i++)
            columns[i / 500][i % 500] = (float)pow(random_real(), 2);
        for (int i = 0; spiky && r > 0 && i < 500; i++)
            columns[1 + r % 2][i] = i == 101 * r ? 10 : 0;
        for (int64_t fibre = 0; fibre < sizes[0] * sizes[1]; fibre++) {
            float height = columns[0][fibre / sizes[1]] * columns[1][fibre % sizes[1]];
            for (int64_t k = 0; k < sizes[2]; k++)
                values[fibre * sizes[2] + k] += height * columns[2][k];
        }
    }
    tensor.values = values;
    return tensor;
}

static double fit_after_one_sweep(const polyad_tensor *tensor, bool accelerate, uint32_t nonnegative_modes)
{
    polyad_cp_model model = new_model(tensor, RANK, POLYAD_F64);
    polyad_cp_options options = exact_options(NULL, 1);
    options.accelerate = accelerate;
    options.nonnegative_modes = nonnegative_modes;
    polyad_cp_report report;
    assert_ok(polyad_cp(test_context(1), tensor, &options, &model, &report));
    ck_assert_int_eq(report.iterations, 1);
    assert_normalised(&model);
    polyad_cp_model_free(&model);
    return report.fit;
}

START_TEST(one_sweep_finds_a_planted_model)
{
    polyad_tensor tensor = large_tensor(_i ? POLYAD_DENSE_FORTRAN : POLYAD_DENSE_C, false);
    ck_assert_double_ge(fit_after_one_sweep(&tensor, true, _i ? 7 : 0), 0.999);
    ck_assert_double_le(fit_after_one_sweep(&tensor, false, _i ? 7 : 0), 0.9);
    free_tensor(&tensor);
}
END_TEST

START_TEST(components_in_single_slices_are_sampled)
{
    polyad_tensor tensor = large_tensor(POLYAD_DENSE_C, true);
    ck_assert_double_ge(fit_after_one_sweep(&tensor, true, 7), 0.999);
    free_tensor(&tensor);
}
END_TEST

START_TEST(a_single_value_is_fitted)
{
    polyad_tensor tensor = {.order = 3, .shape = {170, 170, 170}, .value_type = POLYAD_F32, .storage = POLYAD_DENSE_C};
    float *values = NULL;
    assert_ok(polyad_allocate(&values, INT64_C(170) * 170 * 170, sizeof *values, "values"));
    values[1234567] = 3;
    tensor.values = values;
    ck_assert_double_ge(fit_after_one_sweep(&tensor, true, 0), 0.9999);
    free_tensor(&tensor);
}
END_TEST

void add_sample_start_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "sample start");
    tcase_add_loop_test(tests, one_sweep_finds_a_planted_model, 0, 2);
    tcase_add_test(tests, components_in_single_slices_are_sampled);
    tcase_add_test(tests, a_single_value_is_fitted);
}
