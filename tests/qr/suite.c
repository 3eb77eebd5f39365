#include "tests/qr/cases.h"

void add_cases(Suite *suite)
{
    add_factors_tests(suite);
    add_ranks_tests(suite);
    add_streaming_tests(suite);
    add_subgraph_tests(suite);
    add_devices_tests(suite);
    add_command_tests(suite);
}
