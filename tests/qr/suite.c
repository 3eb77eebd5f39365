#include "tests/qr/cases.h"

void add_cases(Suite *suite)
{
    add_factors_case(suite);
    add_ranks_case(suite);
    add_streaming_case(suite);
    add_subgraph_case(suite);
    add_devices_case(suite);
    add_command_case(suite);
}
