#include "tests/embedding/cases.h"

void add_cases(Suite *suite)
{
    add_allocation_tests(suite);
    add_backend_tests(suite);
    add_host_tests(suite);
    add_spec_tests(suite);
}
