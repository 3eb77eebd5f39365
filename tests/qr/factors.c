/* Factors, Q, solutions and weights against LAPACK. */
#include "tests/qr/cases.h"

#include <math.h>
#include <stdlib.h>

static const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};

START_TEST(every_method_agrees_with_lapack)
{
    polyad_qr_method method = (polyad_qr_method)_i;
    polyad_context *context = test_context(1);
    for (int seed = 0; seed < 60; seed++) {
        seed_random(1000 * (uint64_t)_i + (uint64_t)seed);
        setenv("POLYAD_ISA", instruction_sets[seed % LENGTH(instruction_sets)], 1);
        run_random_trial(context, method, seed % 4 ? POLYAD_F64 : POLYAD_F32);
    }
}

START_TEST(the_size_of_the_talk_on_several_workers)
{
    polyad_qr_options options = options_of(128, 384);
    options.pivot = true;
    options.right_hand_sides = 1;
    options.method = _i ? POLYAD_QR_BLOCK : POLYAD_QR_AUTO;
    options.stream_rows = 700;
    struct trial trial = new_trial(options, options.stream_rows);
    fill_stream(&trial, 0, 115, 1);
    trial.verified_every = 157;
    run_trial(test_context(2), &trial);
    for (int64_t i = 0; i < trial.windows; i++)
        ck_assert_int_eq(trial.ranks[i], 115);
    free_trial(&trial);
}

START_TEST(nothing_drifts_in_a_million_steps)
{
    polyad_qr_options options = options_of(4, 16);
    options.pivot = true;
    struct trial trial = new_trial(options, 1000000 + options.window);
    fill_stream(&trial, 0, 4, 1e9);
    fill_stream(&trial, 500000, 4, 1e-3);
    trial.verified_every = 1000;
    run_trial(test_context(1), &trial);
    free_trial(&trial);
}

START_TEST(a_bad_sample_touches_only_its_windows)
{
    polyad_qr_options options = options_of(5, 20);
    options.method = (polyad_qr_method)(_i / 2);
    options.pivot = _i % 2;
    options.right_hand_sides = 1;
    options.rank_tolerance = 1e-6;
    struct trial trial = new_trial(options, 200);
    fill_stream(&trial, 0, 5, 1);
    trial.stream[30 * 5 + 2] = NAN;
    trial.stream[70 * 5] = -INFINITY;
    trial.sides[110] = NAN;
    trial.stream[150 * 5 + 4] = options.method == POLYAD_QR_GRAM ? 1e150 : 1e300;
    run_trial(test_context(1), &trial);
    ck_assert_int_eq(trial.non_finite, 3 * options.window);
    free_trial(&trial);
}

START_TEST(extreme_scales_keep_their_digits)
{
    static const double scales[] = {1e170, 1e-170, 1e25, 1e-25};
    polyad_qr_options options = options_of(11, 30);
    options.type = _i < 2 ? POLYAD_F64 : POLYAD_F32;
    options.pivot = options.with_q = options.is_complex = true;
    options.right_hand_sides = 1;
    struct trial trial = new_trial(options, 100);
    fill_stream(&trial, 0, 11, scales[_i]);
    fill_stream(&trial, 50, 7, scales[_i]);
    trial.options.rank_tolerance = 1e-4;
    run_trial(test_context(1), &trial);
    ck_assert_int_eq(trial.ranks[trial.windows - 1], 7);
    free_trial(&trial);
}

void add_factors_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "factors");
    tcase_add_loop_test(tests, every_method_agrees_with_lapack, POLYAD_QR_AUTO, POLYAD_QR_PLAIN + 1);
    tcase_add_loop_test(tests, the_size_of_the_talk_on_several_workers, 0, 2);
    tcase_add_test(tests, nothing_drifts_in_a_million_steps);
    tcase_add_loop_test(tests, a_bad_sample_touches_only_its_windows, 2 * POLYAD_QR_TREE, 2 * (POLYAD_QR_PLAIN + 1));
    tcase_add_loop_test(tests, extreme_scales_keep_their_digits, 0, 4);
}
