/* Tests that start ranks. Starting takes most of the time, so each start tries many things. */
#include "tests/mpi/launch.h"

START_TEST(graphs_work_on_communicators_of_any_size)
{
    run(0, MPIRUN "8 " HOST "runtime 3 4 8");
}

START_TEST(a_host_with_plain_init_is_told_what_to_change)
{
    run(0, MPIRUN "2 " HOST "plain-init");
}

START_TEST(cp_gives_the_model_of_one_process)
{
    run(0, MPIRUN "8 " HOST "cp 3 4 8");
}

START_TEST(a_fault_on_one_rank_ends_cp_on_all)
{
    run(0, MPIRUN "3 " HOST "faults 3");
}

START_TEST(a_host_may_run_starpu_mpi_itself)
{
    run(0, MPIRUN "2 " HOST "own-starpu-mpi");
}

void add_cases(Suite *suite)
{
    TCase *tests = add_case(suite, "runtime");
    tcase_add_test(tests, graphs_work_on_communicators_of_any_size);
    tcase_add_test(tests, a_host_with_plain_init_is_told_what_to_change);
    tcase_add_test(tests, a_host_may_run_starpu_mpi_itself);
    tcase_add_test(tests, cp_gives_the_model_of_one_process);
    tcase_add_test(tests, a_fault_on_one_rank_ends_cp_on_all);
    add_cp_tests(suite);
    add_files_tests(suite);
    add_als_tests(suite);
    add_qr_tests(suite);
}
