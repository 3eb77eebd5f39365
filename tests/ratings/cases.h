#ifndef TESTS_RATINGS_CASES_H
#define TESTS_RATINGS_CASES_H

#include "tests/cli/run.h"

void add_command_case(Suite *suite);
void add_labels_case(Suite *suite);
void add_lists_case(Suite *suite);
void add_reading_case(Suite *suite);
void add_real_data_case(Suite *suite);
void add_table_case(Suite *suite);

#endif
