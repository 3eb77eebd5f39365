/* Ranks with known answers: made by hand, and of recorded streams. */
#include "tests/qr/cases.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const polyad_qr_method orthogonal_methods[] = {POLYAD_QR_AUTO, POLYAD_QR_TREE, POLYAD_QR_BLOCK, POLYAD_QR_PLAIN};

/* By each orthogonal method, with both kinds of norms. Every window is also held against LAPACK. */
static void assert_ranks(polyad_qr_options options, double tolerance, const double *rows, int64_t count, double scale,
                         const int64_t *ranks)
{
    options.pivot = true;
    options.rank_tolerance = tolerance;
    for (int i = 0; i < 2 * LENGTH(orthogonal_methods); i++) {
        options.method = orthogonal_methods[i / 2];
        options.recompute_norms = i % 2;
        struct trial trial = new_trial(options, count);
        copy_stream(&trial, rows, scale);
        run_trial(test_context(1), &trial);
        ck_assert_mem_eq(trial.ranks, ranks, (size_t)trial.windows * sizeof *ranks);
        free_trial(&trial);
    }
}

START_TEST(degenerate_updates)
{
    const double rows[] = {1, 0, 0, 1, 0, 0, 0, 0, 2, 0, 0, 3};
    assert_ranks(options_of(2, 2), 1e-10, rows, 6, 1, (const int64_t[]){2, 1, 0, 1, 2});
}

/* The last column is 100 times the difference of the others, so rounding leaves its diagonal above the threshold. */
START_TEST(unpivoted_solutions_respect_a_rank_that_the_diagonal_hides)
{
    enum {
        ROWS = 60
    };
    seed_random(4);
    double rows[ROWS][3];
    for (int i = 0; i < ROWS; i++) {
        rows[i][0] = random_real() - 0.5;
        rows[i][2] = random_real() - 0.5;
        rows[i][1] = rows[i][0] + 0.01 * rows[i][2];
    }
    polyad_qr_options options = options_of(3, 20);
    options.right_hand_sides = 1;
    struct trial trial = new_trial(options, ROWS);
    copy_stream(&trial, &rows[0][0], _i ? 1e170 : 1);
    run_trial(test_context(1), &trial);
    free_trial(&trial);
}

/* On one worker and on two, and then with a tree that outlasts its batches. */
START_TEST(unpivoted_solutions_follow_a_changing_rank)
{
    polyad_qr_options options = options_of(32, 80);
    options.right_hand_sides = options.steering_count = 1;
    options.is_complex = _i == 1;
    options.max_latency = _i == 2 ? 3 : -1;
    options.rank_tolerance = 1e-9;
    options.method = POLYAD_QR_TREE;
    options.shared_windows = 32;
    struct trial trial = new_trial(options, 500);
    fill_stream(&trial, 0, 32, 1);
    fill_stream(&trial, 120, 25, 1);
    trial.sides[400] = NAN;
    trial.verified_every = 13;
    run_trial(test_context(1 + _i % 2), &trial);
    ck_assert_int_eq(trial.non_finite, options.window);
    free_trial(&trial);
}

/* The burst puts the other singular values under the threshold. A NaN in a later window must not hide it. */
START_TEST(unpivoted_solutions_see_a_burst_that_the_shared_factor_lacks)
{
    polyad_qr_options options = options_of(4, 32);
    options.right_hand_sides = 1;
    options.rank_tolerance = 1e-6;
    options.method = POLYAD_QR_TREE;
    options.shared_windows = 16;
    struct trial trial = new_trial(options, 120);
    fill_stream(&trial, 0, 4, 1);
    fill_stream(&trial, 66, 4, 1e20);
    fill_stream(&trial, 67, 4, 1);
    trial.stream[66 * options.columns] = 0; /* so that the first column cannot lead */
    if (_i)
        trial.stream[70 * options.columns] = NAN;
    run_trial(test_context(1), &trial);
    free_trial(&trial);
}

START_TEST(an_outlier_leaves)
{
    const double rows[] = {1e12, 1e12, 1, 0, 0, 1, 1, 1, 1, -1};
    assert_ranks(options_of(2, 3), 1e-8, rows, 5, 1, (const int64_t[]){1, 2, 2});
}

START_TEST(the_threshold_is_relative)
{
    const double rows[] = {1, 0, 0, 0, 1e-4, 0, 0, 0, 1e-9};
    const double tolerances[] = {1e-2, 1e-6, 1e-12}, scales[] = {1, 1e170, 1e-170};
    for (int64_t rank = 1; rank <= 3; rank++)
        assert_ranks(options_of(3, 3), tolerances[rank - 1], rows, 3, scales[_i], &rank);
}

START_TEST(column_pivoting_alone_misses_it)
{
    double rows[40][40] = {{0}};
    for (int i = 0; i < 40; i++)
        for (int j = i; j < 40; j++)
            rows[i][j] = (i == j ? 1 : -0.6) * pow(0.8, i) * pow(1 - 1e-10, j);
    assert_ranks(options_of(40, 40), 1e-8, (const double *)rows, 40, 1, (const int64_t[]){39});
}

/* Each sample of the burst raises the threshold over columns that the shared factor counted. */
START_TEST(a_burst_lowers_the_rank)
{
    polyad_qr_options options = options_of(12, 64);
    options.pivot = true;
    options.rank_tolerance = 1e-6;
    struct trial trial = new_trial(options, 250);
    fill_stream(&trial, 0, 12, 1);
    fill_stream(&trial, 100, 12, 1e12);
    fill_stream(&trial, 103, 12, 1);
    run_trial(test_context(1), &trial);
    for (int64_t i = 0; i < trial.windows; i++) {
        int64_t held = (i > 36 && i <= 100) + (i > 37 && i <= 101) + (i > 38 && i <= 102);
        ck_assert_int_eq(trial.ranks[i], held ? held : 12);
    }
    free_trial(&trial);
}

/* Returns false if the file is absent. */
static bool run_recording(const char *name, int64_t window, double noise_floor, struct trial *trial)
{
    const char *path = shared_data(name);
    if (!path)
        return false;
    polyad_row_file file;
    assert_ok(polyad_row_file_open(path, &file));
    polyad_qr_options options = options_of(file.columns, window);
    options.is_complex = file.is_complex;
    options.pivot = true;
    options.noise_floor = noise_floor;
    *trial = new_trial(options, file.rows);
    assert_ok(polyad_row_file_read(&file, file.rows, POLYAD_F64, true, trial->stream));
    polyad_row_file_close(&file);
    trial->verified_every = 101;
    run_trial(test_context(1), trial);
    return true;
}

START_TEST(eeg_has_an_exact_rank)
{
    struct trial trial;
    if (!run_recording(_i ? "streams/eeg-avgref.npy" : "streams/eeg.npy", 128, 1e-3, &trial))
        return;
    ck_assert_int_eq(trial.windows, 3969);
    for (int64_t i = 0; i < trial.windows; i++)
        ck_assert_int_eq(trial.ranks[i], 32 - _i);
    free_trial(&trial);
}

static const struct recording {
    const char *stream, *ranks;
    int64_t window;
    double noise_floor, largest, smallest; /* the singular values are the last window's */
} recordings[] = {
    {"streams/eeg.npy", "streams/eeg.ranks.txt", 128, 50, 1458.541879, 6.148917209},
    {"streams/mics.npy", "streams/mics.ranks.txt", 256, 1000, 10585.73942, 79.88833089},
    {"streams/mics-1khz.npy", "streams/mics-1khz.ranks.txt", 32, 1500, 1899.873658, 243.8985671},
};

static void assert_last_singular_values(const struct trial *trial, const struct recording *recording)
{
    int64_t size = trial->options.columns;
    double values[32];
    singular_values(trial->last_r, size, size, values, NULL);
    ck_assert_double_eq_tol(values[0] / recording->largest, 1, 1e-9);
    ck_assert_double_eq_tol(values[size - 1] / recording->smallest, 1, 1e-9);
}

START_TEST(without_a_gap_ranks_stay_near_the_svd)
{
    const struct recording *recording = &recordings[_i];
    struct trial trial;
    if (!run_recording(recording->stream, recording->window, recording->noise_floor, &trial))
        return;
    FILE *file = fopen(shared_data(recording->ranks), "r");
    char line[256];
    int64_t windows = 0, outside = 0;
    while (fgets(line, sizeof line, file)) {
        char *next = line;
        int64_t fields[4]; /* the last row, and the ranks at once, twice and half the floor */
        for (int i = 0; i < LENGTH(fields); i++)
            fields[i] = strtol(next, &next, 10);
        if (*line != '#') {
            int64_t rank = trial.ranks[windows++];
            outside += rank < fields[2] || rank > fields[3];
        }
    }
    fclose(file);
    ck_assert_int_eq(windows, trial.windows);
    ck_assert_int_le(outside, windows / 100);
    assert_last_singular_values(&trial, recording);
    free_trial(&trial);
}

void add_ranks_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "ranks");
    tcase_add_test(tests, degenerate_updates);
    tcase_add_loop_test(tests, unpivoted_solutions_respect_a_rank_that_the_diagonal_hides, 0, 2);
    tcase_add_loop_test(tests, unpivoted_solutions_follow_a_changing_rank, 0, 3);
    tcase_add_loop_test(tests, unpivoted_solutions_see_a_burst_that_the_shared_factor_lacks, 0, 2);
    tcase_add_test(tests, an_outlier_leaves);
    tcase_add_loop_test(tests, the_threshold_is_relative, 0, 3);
    tcase_add_test(tests, column_pivoting_alone_misses_it);
    tcase_add_test(tests, a_burst_lowers_the_rank);
    tcase_add_loop_test(tests, eeg_has_an_exact_rank, 0, 2);
    tcase_add_loop_test(tests, without_a_gap_ranks_stay_near_the_svd, 0, LENGTH(recordings));
}
