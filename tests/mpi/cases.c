/* Tests that start ranks. Starting takes most of the time, so each start tries many things. */
#include "tests/mpi/launch.h"

#define HOST "\"${POLYAD_COMMAND%%/*}/tests/mpi/host\" "

START_TEST(graphs_work_on_communicators_of_any_size)
{
    run(0, MPIRUN "8 " HOST "runtime 3 7 8");
}

START_TEST(a_host_with_plain_init_is_told_what_to_change)
{
    run(0, MPIRUN "2 " HOST "plain-init");
}

START_TEST(only_one_rank_speaks)
{
    run(2, MPIRUN "2 polyad cp --no-such-option");
    assert_contains(last.err, "no-such-option");
    ck_assert_ptr_null(strstr(strstr(last.err, "polyad: ") + 1, "polyad: "));
}

void add_cases(Suite *suite)
{
    TCase *tests = add_case(suite, "runtime");
    tcase_add_test(tests, graphs_work_on_communicators_of_any_size);
    tcase_add_test(tests, a_host_with_plain_init_is_told_what_to_change);
    tcase_add_test(tests, only_one_rank_speaks);
    add_qr_case(suite);
}
