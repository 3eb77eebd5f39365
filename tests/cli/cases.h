#ifndef TESTS_CLI_CASES_H
#define TESTS_CLI_CASES_H

#include "tests/cli/run.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
static const bool memory_is_inflated = true;
#else
static const bool memory_is_inflated = false;
#endif

/* Writes d.tns, which has 3 at (1,1,1) and 4 at (2,2,2), and m.npz, its exact model. */
void write_diagonal(void);

/* Asserts the fit in the last JSON report. */
void assert_fit(double expected);

/* The warnings that the last line printed. */
int count_warnings(void);

/* Runs polyad predict on a line of indices. */
double predict(const char *model, const char *place);

void add_about_tests(Suite *suite);
void add_choosing_tests(Suite *suite);
void add_cp_tests(Suite *suite);
void add_dense_tests(Suite *suite);
void add_devices_tests(Suite *suite);
void add_failures_tests(Suite *suite);
void add_info_tests(Suite *suite);
void add_missing_tests(Suite *suite);
void add_nonneg_tests(Suite *suite);
void add_numpy_tests(Suite *suite);
void add_predict_tests(Suite *suite);
void add_random_tests(Suite *suite);
void add_signals_tests(Suite *suite);
void add_usage_tests(Suite *suite);

#endif
