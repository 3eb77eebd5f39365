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

void add_about_case(Suite *suite);
void add_choosing_case(Suite *suite);
void add_cp_case(Suite *suite);
void add_dense_case(Suite *suite);
void add_devices_case(Suite *suite);
void add_failures_case(Suite *suite);
void add_info_case(Suite *suite);
void add_missing_case(Suite *suite);
void add_nonneg_case(Suite *suite);
void add_numpy_case(Suite *suite);
void add_predict_case(Suite *suite);
void add_random_case(Suite *suite);
void add_signals_case(Suite *suite);
void add_usage_case(Suite *suite);

#endif
