#ifndef TESTS_IO_CASES_H
#define TESTS_IO_CASES_H

#include "tests/io/files.h"

/* A matrix's value at a place, from 0, whatever its storage. Duplicates are summed. */
double matrix_at(const polyad_tensor *matrix, int64_t row, int64_t column);

void add_frostt_tests(Suite *suite);
void add_large_tests(Suite *suite);
void add_market_tests(Suite *suite);
void add_model_tests(Suite *suite);
void add_npy_tests(Suite *suite);
void add_scan_tests(Suite *suite);

#endif
