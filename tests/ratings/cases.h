#ifndef TESTS_RATINGS_CASES_H
#define TESTS_RATINGS_CASES_H

#include "tests/cli/run.h"

void add_command_tests(Suite *suite);
void add_labels_tests(Suite *suite);
void add_lists_tests(Suite *suite);
void add_reading_tests(Suite *suite);
void add_real_data_tests(Suite *suite);
void add_table_tests(Suite *suite);

#endif
