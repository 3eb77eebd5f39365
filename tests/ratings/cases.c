#include "tests/ratings/cases.h"

void add_cases(Suite *suite)
{
    add_labels_case(suite);
    add_table_case(suite);
    add_reading_case(suite);
    add_lists_case(suite);
    add_command_case(suite);
    add_real_data_case(suite);
}
