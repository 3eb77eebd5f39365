/* Summaries and predictions. */
#include "tests/graphs/cases.h"

#include <math.h>
#include <polyad/sizes.h>

START_TEST(duplicates_are_summed_before_the_norm)
{
    const int64_t shapes[][3] = {{1, 1, 1}, {5, 4, 3}, {300, 20, 100}, {100000, 100000, 100000}};
    seed_random((uint64_t)_i);
    polyad_tensor tensor = random_tensor(3, shapes[_i], 150000, false);
    polyad_tensor_summary summary;
    assert_ok(polyad_tensor_summarize(test_context(2), &tensor, &summary));
    int64_t distinct = 0;
    ck_assert_double_eq_tol(summary.norm / sqrt(textbook_squared_norm(&tensor, &distinct)), 1, 1e-12);
    ck_assert_int_eq(summary.entries, distinct);
    ck_assert_int_eq(summary.duplicates, tensor.entries - distinct);
    free_tensor(&tensor);
}
END_TEST

/* The only duplicate in sorted entries falls where two workers' parts meet, or not. */
START_TEST(a_duplicate_in_sorted_entries_is_found)
{
    enum {
        ENTRIES = 1 << 18
    };
    static int32_t rows[ENTRIES];
    static int32_t columns[ENTRIES];
    static float values[ENTRIES];
    const int repeated[] = {0, 1, ENTRIES / 2, ENTRIES - 1};
    for (int entry = 0; entry < ENTRIES; entry++) {
        int place = entry - (_i && entry == repeated[_i]);
        rows[entry] = 1 + place / 512;
        columns[entry] = 1 + place % 512;
        values[entry] = 1;
    }
    polyad_tensor tensor = {.order = 2,
                            .shape = {515, 512},
                            .entries = ENTRIES,
                            .indices = {rows, columns},
                            .index_type = POLYAD_I32,
                            .index_base = 1,
                            .values = values,
                            .value_type = POLYAD_F32};
    polyad_tensor_summary summary;
    assert_ok(polyad_tensor_summarize(test_context(2), &tensor, &summary));
    ck_assert_int_eq(summary.duplicates, _i > 0);
    ck_assert_double_eq_tol(summary.norm, sqrt(ENTRIES + (_i ? 2 : 0)), 1e-10);
    ck_assert(summary.empty_slices[0] == 3 && summary.empty_slices[1] == 0);
}
END_TEST

START_TEST(bad_entries_are_named)
{
    int64_t rows[] = {0, 1, 2};
    int64_t columns[] = {0, 0, 1};
    double values[] = {1, 2, 3};
    polyad_tensor tensor = {.order = 2,
                            .shape = {3, 2},
                            .entries = 3,
                            .indices = {rows, columns},
                            .index_type = POLYAD_I64,
                            .values = values};
    polyad_context *context = test_context(1);
    polyad_tensor_summary summary;
    columns[2] = 2;
    assert_fails(polyad_tensor_summarize(context, &tensor, &summary), POLYAD_ERROR_INPUT,
                 "entry 2 has the index 2 in mode 2");
    columns[2] = -1;
    assert_fails(polyad_tensor_summarize(context, &tensor, &summary), POLYAD_ERROR_INPUT, "index -1 in mode 2");
    columns[2] = 1;
    values[1] = INFINITY;
    assert_fails(polyad_tensor_summarize(context, &tensor, &summary), POLYAD_ERROR_INPUT, "entry 1 has the value inf");
    values[0] = values[1] = 1.7e308;
    assert_fails(polyad_tensor_summarize(context, &tensor, &summary), POLYAD_ERROR_NUMERIC, "norm");
    tensor.order = 1;
    assert_fails(polyad_tensor_summarize(context, &tensor, &summary), POLYAD_ERROR_INPUT, "order is 1");
}
END_TEST

START_TEST(predictions_are_the_models_values)
{
    seed_random(1);
    polyad_tensor places = random_tensor(3, (int64_t[]){40, 30, 20}, 30000, true);
    polyad_cp_model model = random_model(&places, 5);
    static double values[30000];
    polyad_context *context = test_context(2);
    assert_ok(polyad_cp_predict(context, &model, &places, values));
    double worst = 0;
    for (int64_t entry = 0; entry < places.entries; entry++) {
        const double *a = (double *)model.factors[0] + 5 * index_at(&places, 0, entry);
        const double *b = (double *)model.factors[1] + 5 * index_at(&places, 1, entry);
        const double *c = (double *)model.factors[2] + 5 * index_at(&places, 2, entry);
        double expected = 0;
        for (int r = 0; r < 5; r++)
            expected += model.weights[r] * a[r] * b[r] * c[r];
        worst += fabs(values[entry] - expected);
    }
    ck_assert_double_le(worst, 1e-10);
    model.shape[2] = 19;
    assert_fails(polyad_cp_predict(context, &model, &places, values), POLYAD_ERROR_INPUT, "index 19 in mode 3");
    polyad_cp_model_free(&model);
    free_tensor(&places);
}
END_TEST

START_TEST(few_holes_are_foreseen_to_take_one_copy)
{
    polyad_tensor tensor = {.order = 3, .shape = {50, 60, 70}, .value_type = POLYAD_F64, .storage = POLYAD_DENSE_C};
    const int64_t cells = 50 * 60 * 70;
    double *values = NULL;
    assert_ok(polyad_allocate(&values, cells, sizeof *values, "a tensor"));
    for (int64_t cell = 0; cell < cells; cell++)
        values[cell] = cell % 101 ? 1 : NAN;
    tensor.values = values;
    double bytes = 0;
    assert_ok(polyad_cp_estimate_memory(test_context(1), &tensor, 1, POLYAD_F64, &bytes));
    ck_assert_double_eq_tol(bytes / (double)cells / sizeof *values, 2.1, 0.1);
    polyad_free(values);
}
END_TEST

void add_summary_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "summary");
    tcase_add_loop_test(tests, duplicates_are_summed_before_the_norm, 0, 4);
    tcase_add_loop_test(tests, a_duplicate_in_sorted_entries_is_found, 0, 4);
    tcase_add_test(tests, few_holes_are_foreseen_to_take_one_copy);
    tcase_add_test(tests, bad_entries_are_named);
    tcase_add_test(tests, predictions_are_the_models_values);
}
