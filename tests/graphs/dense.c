/* Dense tensors: whatever chain of passes is chosen, the iterates are the textbook's. */
#include "graphs/cp/chain.h"
#include "tests/graphs/cases.h"

#include <math.h>
#include <stdlib.h>

static const struct {
    polyad_tensor like;
    int64_t rank;
    uint32_t held_modes;
} problems[] = {
    {{.order = 2, .shape = {300, 210}}, 7, 0},
    {{.order = 2, .shape = {3, 50000}}, 1, 0},
    {{.order = 2, .shape = {90, 120}}, 33, 2},
    {{.order = 3, .shape = {50, 41, 60}}, 10, 0},
    {{.order = 3, .shape = {50, 41, 60}}, 3, 2},
    {{.order = 3, .shape = {50, 41, 60}}, 3, 5},
    {{.order = 3, .shape = {2, 20000, 3}}, 4, 0},
    {{.order = 3, .shape = {1, 30, 1}}, 1, 0},
    {{.order = 4, .shape = {17, 20, 15, 19}}, 18, 0},
    {{.order = 4, .shape = {17, 20, 15, 19}}, 5, 4},
    {{.order = 5, .shape = {9, 4, 11, 3, 25}}, 6, 0},
    {{.order = 8, .shape = {4, 3, 5, 2, 4, 3, 4, 5}}, 5, 0},
    {{.order = 12, .shape = {2, 3, 2, 2, 3, 2, 2, 2, 3, 2, 2, 2}}, 3, 0x30},
};

static void assert_textbook_iterates(int index, polyad_storage storage, polyad_type values, polyad_type type,
                                     bool two_memories)
{
    const int sweeps = 5;
    seed_random((uint64_t)index);
    polyad_tensor listed = all_cells(&problems[index].like, 3, 1, 1.5);
    polyad_tensor dense = dense_copy(&listed, storage, values);
    polyad_cp_model expected = random_model(&listed, problems[index].rank);
    polyad_cp_model model = new_model(&listed, problems[index].rank, type);
    polyad_cp_options options = exact_options(&expected, sweeps);
    options.held_modes = problems[index].held_modes;
    options.schedule = (polyad_cp_schedule)(index % 4);
    polyad_context *context = two_memories ? two_memory_context() : test_context(1 + index % 3);
    polyad_cp_report report;
    if (context) {
        assert_ok(polyad_cp(context, &dense, &options, &model, &report));
        for (int sweep = 0; sweep < sweeps; sweep++)
            textbook_sweep(&listed, &expected, options.held_modes);
        bool single = type == POLYAD_F32 || values == POLYAD_F32;
        ck_assert_int_eq(report.iterations, sweeps);
        ck_assert_double_eq_tol(report.fit, direct_fit(context, &listed, &expected), single ? 1e-4 : 1e-10);
        ck_assert_double_le(model_distance(&expected, &model), single ? 5e-3 : 1e-8);
        assert_normalised(&model);
    }
    polyad_cp_model_free(&model);
    polyad_cp_model_free(&expected);
    free_tensor(&dense);
    free_tensor(&listed);
}

START_TEST(c_order)
{
    assert_textbook_iterates(_i, POLYAD_DENSE_C, POLYAD_F64, POLYAD_F64, false);
}
END_TEST

START_TEST(fortran_order)
{
    setenv("STARPU_SCHED", "random", 1);
    assert_textbook_iterates(_i, POLYAD_DENSE_FORTRAN, POLYAD_F64, POLYAD_F64, _i % 2);
}
END_TEST

START_TEST(single_precision)
{
    assert_textbook_iterates(_i, POLYAD_DENSE_C, _i % 3 ? POLYAD_F32 : POLYAD_F64,
                             _i % 3 == 1 ? POLYAD_F64 : POLYAD_F32, false);
}
END_TEST

/* In turn: scattered holes; one hole, so that blocks have none; an empty slice; and a model that is only evaluated. */
START_TEST(holes_give_the_iterates_of_the_observed_entries)
{
    static const polyad_tensor shapes[] = {{.order = 4, .shape = {7, 12, 5, 9}},
                                           {.order = 2, .shape = {66000, 3}},
                                           {.order = 3, .shape = {30, 9, 41}},
                                           {.order = 3, .shape = {30, 9, 41}}};
    int kind = _i % LENGTH(shapes);
    seed_random((uint64_t)_i);
    polyad_tensor listed = all_cells(&shapes[kind], 3, 1, 0.5);
    for (int64_t entry = 0; entry < listed.entries; entry++)
        if (kind == 1 ? entry == 65999 : random_real() < 0.3 || (kind == 2 && index_at(&listed, 1, entry) == 4))
            ((double *)listed.values)[entry] = NAN;
    listed.storage = POLYAD_OBSERVED;
    bool single = _i == LENGTH(shapes);
    polyad_tensor dense =
        dense_copy(&listed, _i % 2 ? POLYAD_DENSE_C : POLYAD_DENSE_FORTRAN, single ? POLYAD_F32 : POLYAD_F64);
    polyad_cp_model start = random_model(&listed, kind == 1 ? 1 : 5);
    polyad_cp_options options = exact_options(&start, kind == 3 ? 0 : 4);
    options.held_modes = _i == 0 ? 2 : 0;
    polyad_cp_model models[2];
    polyad_cp_report reports[2];
    for (int i = 0; i < 2; i++) {
        models[i] = new_model(&listed, start.rank, i && single ? POLYAD_F32 : POLYAD_F64);
        assert_ok(polyad_cp(test_context(_i ? 1 : 2), i ? &dense : &listed, &options, &models[i], &reports[i]));
    }
    ck_assert_double_eq_tol(reports[0].fit, reports[1].fit, single ? 1e-4 : 1e-10);
    ck_assert_double_le(model_distance(&models[0], &models[1]), single ? 5e-3 : 1e-7);
    for (int i = 0; i < 2; i++)
        polyad_cp_model_free(&models[i]);
    polyad_cp_model_free(&start);
    free_tensor(&dense);
    free_tensor(&listed);
}
END_TEST

/* A matrix of rank one without its first value. In turn: that one's column dwarfs the others; the start dwarfs all. */
START_TEST(a_hole_is_filled_at_extreme_scales)
{
    enum {
        ROWS = 6,
        COLUMNS = 5
    };
    double values[ROWS][COLUMNS];
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            values[i][j] = (i + 1) * (j + 2) * (_i ? 1e-300 : j ? 1 : 1e9);
    double hidden = values[0][0];
    values[0][0] = NAN;
    polyad_tensor tensor = {
        .order = 2, .shape = {ROWS, COLUMNS}, .values = values, .value_type = POLYAD_F64, .storage = POLYAD_DENSE_C};
    seed_random(1);
    polyad_cp_model start = random_model(&tensor, 1);
    polyad_cp_options options = exact_options(_i ? &start : NULL, 50);
    polyad_cp_model model = new_model(&tensor, 1, POLYAD_F64);
    assert_ok(polyad_cp(test_context(1), &tensor, &options, &model, NULL));
    ck_assert_double_eq_tol(model.weights[0] / hidden * *(double *)model.factors[0] * *(double *)model.factors[1], 1,
                            1e-6);
    polyad_cp_model_free(&model);
    polyad_cp_model_free(&start);
}
END_TEST

START_TEST(chains_save_passes_within_their_memory)
{
    static const struct {
        polyad_tensor tensor;
        int64_t columns;
        double passes; /* in a sweep */
    } cases[] = {
        {{.order = 3, .shape = {400, 400, 400}}, 32, 1.5}, {{.order = 4, .shape = {200, 200, 200, 200}}, 16, 4.0 / 3},
        {{.order = 4, .shape = {90, 90, 90, 90}}, 16, 2},  {{.order = 4, .shape = {90, 90, 90, 90}}, 104, 2},
        {{.order = 3, .shape = {2000, 500, 40}}, 32, 2},   {{.order = 2, .shape = {8000, 4000}}, 32, 2}};
    const polyad_tensor *tensor = &cases[_i].tensor;
    struct chain chain;
    polyad_chain_choose(tensor, UINT32_MAX, cases[_i].columns, 8 * cases[_i].columns, &chain);
    int passes = 0;
    for (int update = 0; update < chain.sweeps * tensor->order; update++)
        passes += chain.summed[update] != 0;
    ck_assert_double_eq_tol((double)passes / chain.sweeps, cases[_i].passes, 1e-12);
    ck_assert_int_le(2 * (chain.most_partial_rows + chain.most_table_rows) * cases[_i].columns,
                     polyad_cells_of(tensor, UINT32_MAX));
}
END_TEST

START_TEST(the_fit_is_true_near_one_at_any_scale)
{
    const double scales[] = {1, 1e250, 1e-250, 1e100};
    seed_random(5);
    polyad_tensor listed = all_cells(&(polyad_tensor){.order = 3, .shape = {20, 9, 150}}, 2, scales[_i], 1e-7);
    polyad_tensor dense = dense_copy(&listed, _i % 2 ? POLYAD_DENSE_C : POLYAD_DENSE_FORTRAN, POLYAD_F64);
    polyad_context *context = test_context(2);
    polyad_cp_model model = new_model(&listed, 2, _i == 3 ? POLYAD_F32 : POLYAD_F64);
    polyad_cp_options options = exact_options(NULL, 60);
    polyad_cp_report report;
    assert_ok(polyad_cp(context, &dense, &options, &model, &report));
    ck_assert_double_ge(report.fit, 1 - (_i == 3 ? 1e-5 : 1e-7));
    ck_assert_double_eq_tol(report.fit, direct_fit(context, &listed, &model), _i == 3 ? 1e-6 : 1e-12);
    polyad_cp_model_free(&model);
    free_tensor(&dense);
    free_tensor(&listed);
}
END_TEST

START_TEST(a_summary_counts_what_is_missing_and_negative)
{
    double values[] = {3, NAN, -4, NAN, 0, NAN};
    polyad_tensor tensor = {.order = 2, .shape = {3, 2}, .values = values, .storage = POLYAD_DENSE_C};
    polyad_context *context = test_context(1);
    polyad_tensor_summary summary;
    assert_ok(polyad_tensor_summarize(context, &tensor, &summary));
    ck_assert(summary.entries == 3 && summary.missing == 3 && summary.negatives == 1 && summary.norm == 5);
    ck_assert(summary.empty_slices[0] == 0 && summary.empty_slices[1] == 1);
    values[4] = INFINITY;
    assert_fails(polyad_tensor_summarize(context, &tensor, &summary), POLYAD_ERROR_INPUT, "entry 4 has the value inf");
}
END_TEST

START_TEST(a_long_summary_sees_every_value)
{
    static double values[3001];
    polyad_tensor tensor = {.order = 2, .shape = {3001, 1}, .values = values, .storage = POLYAD_DENSE_C};
    polyad_context *context = test_context(1);
    polyad_tensor_summary summary;
    for (int at = 0; at < LENGTH(values); at += 75) {
        values[at] = -1e300;
        assert_ok(polyad_tensor_summarize(context, &tensor, &summary));
        ck_assert(summary.negatives == 1 && summary.missing == 0 && fabs(summary.norm / 1e300 - 1) < 1e-15);
        values[at] = NAN;
        assert_ok(polyad_tensor_summarize(context, &tensor, &summary));
        ck_assert(summary.negatives == 0 && summary.missing == 1);
        values[at] = -INFINITY;
        assert_fails(polyad_tensor_summarize(context, &tensor, &summary), POLYAD_ERROR_INPUT, "-inf");
        values[at] = 0;
    }
}
END_TEST

void add_dense_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "dense");
    tcase_add_loop_test(tests, c_order, 0, LENGTH(problems));
    tcase_add_loop_test(tests, fortran_order, 0, LENGTH(problems));
    tcase_add_loop_test(tests, single_precision, 0, LENGTH(problems));
    tcase_add_loop_test(tests, holes_give_the_iterates_of_the_observed_entries, 0, 5);
    tcase_add_loop_test(tests, a_hole_is_filled_at_extreme_scales, 0, 2);
    tcase_add_loop_test(tests, chains_save_passes_within_their_memory, 0, 6);
    tcase_add_loop_test(tests, the_fit_is_true_near_one_at_any_scale, 0, 4);
    tcase_add_test(tests, a_summary_counts_what_is_missing_and_negative);
    tcase_add_test(tests, a_long_summary_sees_every_value);
}
