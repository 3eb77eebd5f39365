#ifndef TESTS_IO_CASES_H
#define TESTS_IO_CASES_H

#include "tests/io/files.h"

void add_frostt_case(Suite *suite);
void add_large_case(Suite *suite);
void add_model_case(Suite *suite);
void add_scan_case(Suite *suite);

#endif
