/* polyad inside another program. */
#ifndef TESTS_EMBEDDING_CASES_H
#define TESTS_EMBEDDING_CASES_H

#include "tests/embedding/jobs.h"
#include "tests/support.h"

void add_allocation_tests(Suite *suite);
void add_backend_tests(Suite *suite);
void add_host_tests(Suite *suite);
void add_spec_tests(Suite *suite);

#endif
