#include "tests/io/cases.h"

void add_cases(Suite *suite)
{
    add_scan_case(suite);
    add_frostt_case(suite);
    add_large_case(suite);
    add_model_case(suite);
}
