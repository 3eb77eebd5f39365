#include "tests/ratings/cases.h"

void add_cases(Suite *suite)
{
    add_labels_case(suite);
    add_table_case(suite);
}
