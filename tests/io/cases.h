#ifndef TESTS_IO_CASES_H
#define TESTS_IO_CASES_H

#include "tests/io/files.h"

/* A matrix's value at a place, from 0, whatever its storage. Duplicates are summed. */
double matrix_at(const polyad_tensor *matrix, int64_t row, int64_t column);

void add_frostt_case(Suite *suite);
void add_large_case(Suite *suite);
void add_market_case(Suite *suite);
void add_model_case(Suite *suite);
void add_npy_case(Suite *suite);
void add_scan_case(Suite *suite);

#endif
