/* The iterates on the CPU, against the textbook's. */
#include "tests/als/cases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

START_TEST(each_model_follows_the_textbook)
{
    static const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};
    static const int64_t ranks[] = {1, 3, 7, 15, 18, 33};
    setenv("POLYAD_ISA", instruction_sets[_i], 1);
    polyad_context *context = test_context(1);
    polyad_ratings ratings = new_ratings(37, 21, 400);
    for (int r = 0; r < LENGTH(ranks); r++) {
        for (polyad_type type = POLYAD_F64; type <= POLYAD_F32; type++) {
            polyad_als_options options = als_options_for(sample_losses[(r + _i + 2 * type) % 4], 2);
            options.variant = (r + _i) % 5 ? POLYAD_ALS_VECTOR : POLYAD_ALS_BASELINE;
            assert_textbook_als(context, &ratings, options, ranks[r], type);
        }
    }
    assert_textbook_als(context, &ratings, als_options_for(sample_losses[3], 3), 0, _i % 2 ? POLYAD_F32 : POLYAD_F64);
    free_ratings(&ratings);
}
END_TEST

START_TEST(without_a_ridge_a_short_row_is_the_shortest_solution)
{
    polyad_ratings ratings = new_ratings(30, 40, 200);
    assert_textbook_als(test_context(1), &ratings, als_options_for((polyad_als_loss){.biases = _i}, 1), 6, POLYAD_F64);
    free_ratings(&ratings);
}
END_TEST

START_TEST(workers_share_a_row_that_is_longer_than_a_block)
{
    polyad_ratings ratings = new_ratings(9000, 4, 30000);
    polyad_als_report report =
        assert_textbook_als(test_context(2), &ratings, als_options_for(sample_losses[2 * _i], 1), 2, POLYAD_F64);
    ck_assert_int_gt(report.repeats, 0);
    ck_assert_int_eq(report.entries + report.repeats, ratings.entries);
    free_ratings(&ratings);
}
END_TEST

/* The options must lead to conjugate gradients. It frees the ratings. */
static void assert_cg_reaches_exact_loss(polyad_ratings ratings, int64_t rank, polyad_als_options options)
{
    polyad_context *context = test_context(1);
    polyad_als_model model = new_als_model(&ratings, rank, POLYAD_F32);
    polyad_als_report iterated, exact;
    assert_ok(polyad_als(context, &ratings, &options, &model, &iterated));
    ck_assert_int_eq(iterated.variant, POLYAD_ALS_CG);
    ck_assert_double_eq_tol(textbook_objective(&ratings, &model, &(double){0}) / iterated.objective, 1, 1e-4);
    options.variant = POLYAD_ALS_VECTOR;
    assert_ok(polyad_als(context, &ratings, &options, &model, &exact));
    ck_assert_double_lt(iterated.objective, 1.01 * exact.objective);
    polyad_als_model_free(&model);
    free_ratings(&ratings);
}

START_TEST(conjugate_gradients_reach_the_exact_loss)
{
    assert_cg_reaches_exact_loss(new_ratings(150, 80, 5000), 70, als_options_for(sample_losses[_i], 15));
}
END_TEST

/* At this rank short rows go in groups of four, and some are left over. */
START_TEST(groups_of_rows_reach_the_exact_loss)
{
    static const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};
    setenv("POLYAD_ISA", instruction_sets[_i], 1);
    polyad_als_options options = als_options_for(sample_losses[2], 15);
    options.variant = POLYAD_ALS_CG;
    assert_cg_reaches_exact_loss(new_ratings(63, 42, 700), 101, options);
}
END_TEST

START_TEST(large_confidences_get_more_steps_and_huge_ones_exact_solves)
{
    polyad_context *context = test_context(1);
    polyad_ratings ratings = new_ratings(150, 80, 3000);
    polyad_als_model model = new_als_model(&ratings, 70, POLYAD_F32);
    polyad_als_options options = als_options_for((polyad_als_loss){.lambda = 10, .implicit = true, .alpha = 40}, 10);
    polyad_als_report iterated, exact;
    options.variant = POLYAD_ALS_CG;
    assert_ok(polyad_als(context, &ratings, &options, &model, &iterated));
    options.variant = POLYAD_ALS_VECTOR;
    assert_ok(polyad_als(context, &ratings, &options, &model, &exact));
    ck_assert_double_lt(iterated.objective, 1.02 * exact.objective);

    options = als_options_for((polyad_als_loss){.lambda = 10, .implicit = true, .alpha = 1e4}, 1);
    assert_ok(polyad_als(context, &ratings, &options, &model, &exact));
    ck_assert_int_eq(exact.variant, POLYAD_ALS_VECTOR);
    polyad_als_model_free(&model);
    free_ratings(&ratings);
}
END_TEST

START_TEST(the_seed_decides_the_bits)
{
    polyad_context *context = test_context(2);
    polyad_ratings ratings = new_ratings(900, 200, 20000);
    polyad_als_model models[3];
    polyad_als_options options = als_options_for(sample_losses[2], 2);
    for (int i = 0; i < 3; i++) {
        models[i] = new_als_model(&ratings, 5, POLYAD_F32);
        options.seed = 1 + (uint64_t)i / 2;
        assert_ok(polyad_als(context, &ratings, &options, &models[i], NULL));
    }
    size_t bytes = (size_t)ratings.users * 5 * sizeof(float);
    ck_assert(memcmp(models[0].user_factors, models[1].user_factors, bytes) == 0);
    ck_assert(memcmp(models[0].user_factors, models[2].user_factors, bytes) != 0);
    for (int i = 0; i < 3; i++)
        polyad_als_model_free(&models[i]);
    free_ratings(&ratings);
}
END_TEST

void add_cases(Suite *suite)
{
    TCase *tests = add_case(suite, "iterates");
    tcase_add_loop_test(tests, each_model_follows_the_textbook, 0, 3);
    tcase_add_loop_test(tests, without_a_ridge_a_short_row_is_the_shortest_solution, 0, 2);
    tcase_add_loop_test(tests, workers_share_a_row_that_is_longer_than_a_block, 0, 2);
    tcase_add_loop_test(tests, conjugate_gradients_reach_the_exact_loss, 0, 3);
    tcase_add_loop_test(tests, groups_of_rows_reach_the_exact_loss, 0, 3);
    tcase_add_test(tests, large_confidences_get_more_steps_and_huge_ones_exact_solves);
    tcase_add_test(tests, the_seed_decides_the_bits);
    add_control_tests(suite);
    add_edge_tests(suite);
}
