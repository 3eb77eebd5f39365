#ifndef TESTS_CLI_CASES_H
#define TESTS_CLI_CASES_H

#include "tests/cli/run.h"

/* Writes d.tns, which has 3 at (1,1,1) and 4 at (2,2,2), and m.npz, its exact model. */
void write_diagonal(void);

void add_cp_case(Suite *suite);
void add_devices_case(Suite *suite);
void add_failures_case(Suite *suite);
void add_info_case(Suite *suite);
void add_numpy_case(Suite *suite);
void add_predict_case(Suite *suite);
void add_signals_case(Suite *suite);
void add_usage_case(Suite *suite);

#endif
