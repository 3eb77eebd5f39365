/* What the tests of sliding QR share: a stream, and holding each of its windows against LAPACK. */
#ifndef TESTS_QR_CASES_H
#define TESTS_QR_CASES_H

#include "tests/support.h"

#include <complex.h>

/* Matrices here are complex, row after row. Their values are exact in the options' type. */
struct trial {
    polyad_qr_options options;
    int64_t rows;
    double complex *stream, *sides, *steering;
    int64_t verified_every; /* 1: every window is compared with LAPACK; 0: none */

    /* What a run leaves. */
    int64_t windows, non_finite;
    int64_t *ranks;
    double complex *last_r;
    polyad_qr_report report;
};

polyad_qr_options options_of(int64_t columns, int64_t window);

/* With a stream of zeros, and random right-hand sides and steering vectors. */
struct trial new_trial(polyad_qr_options options, int64_t rows);
void free_trial(struct trial *trial);

/* Sets rows from `first` on to random combinations of `rank` random rows. */
void fill_stream(struct trial *trial, int64_t first, int64_t rank, double scale);
void copy_stream(struct trial *trial, const double *rows, double scale);

/* Pushes the stream in pieces of random lengths, and asserts that every window arrives, in order. */
void run_trial(polyad_context *context, struct trial *trial);

/* Random small shapes and options for a method, on streams whose rank changes. */
void run_random_trial(polyad_context *context, polyad_qr_method method, polyad_type type);

/* Of one of a window's matrices. */
double complex element_in(const polyad_qr_options *options, const void *matrix, int64_t index);

void assert_agrees_with_lapack(const struct trial *trial, const polyad_qr_window *window);

/* Stores a matrix's singular values, descending. `right` is NULL or gets Vᴴ, columns by columns. */
void singular_values(const double complex *matrix, int64_t rows, int64_t columns, double *values,
                     double complex *right);

/* Random trials of each method, and one that is wider than a group of threads. */
void run_device_trials(polyad_context *context, polyad_device device, int count);

void add_factors_tests(Suite *suite);
void add_ranks_tests(Suite *suite);
void add_streaming_tests(Suite *suite);
void add_subgraph_tests(Suite *suite);
void add_devices_tests(Suite *suite);
void add_command_tests(Suite *suite);

#endif
