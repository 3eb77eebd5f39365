#include "tests/ratings/cases.h"

void add_cases(Suite *suite)
{
    add_labels_tests(suite);
    add_table_tests(suite);
    add_reading_tests(suite);
    add_lists_tests(suite);
    add_command_tests(suite);
    add_real_data_tests(suite);
}
