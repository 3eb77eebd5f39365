/* Contexts, and what starting StarPU does to the process. */
#include "tests/runtime/cases.h"

#include <cblas.h>
#include <signal.h>
#include <starpu.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static polyad_status create(int threads, const char *scheduler, polyad_context **context)
{
    polyad_context_options options;
    polyad_context_options_init(&options);
    options.threads = threads;
    options.scheduler = scheduler;
    return polyad_context_create(&options, context);
}

static polyad_status expect_one_blas_thread(void *argument, int64_t index)
{
    (void)argument, (void)index;
    return openblas_get_num_threads() == 1 ? POLYAD_OK : polyad_fail(POLYAD_ERROR_DEVICE, "BLAS has threads");
}

static void use_workers(polyad_context *context)
{
    assert_ok(polyad_for_each(context, "work", 8, 1e9, expect_one_blas_thread, NULL));
    ck_assert(starpu_is_initialized());
}

START_TEST(a_second_context_shares_the_workers_or_is_refused)
{
    test_context(3);
    polyad_context *second = NULL;
    assert_fails(create(2, NULL, &second), POLYAD_ERROR_ARGUMENT, "already has 3 threads");
    assert_fails(create(0, "eager", &second), POLYAD_ERROR_ARGUMENT, "scheduler lws");
    assert_ok(create(0, NULL, &second));
    use_workers(second);
    ck_assert_uint_eq(starpu_cpu_worker_get_count(), 3);
    polyad_context_destroy(second);
    ck_assert(starpu_is_initialized());

    /* With the last context gone, other workers can be had. */
    use_workers(test_context(2));
    ck_assert_uint_eq(starpu_cpu_worker_get_count(), 2);
}
END_TEST

START_TEST(bad_options_are_refused)
{
    polyad_context *context = NULL;
    assert_fails(create(-1, NULL, &context), POLYAD_ERROR_ARGUMENT, "negative");
    assert_fails(create(1, "fastest", &context), POLYAD_ERROR_ARGUMENT, "dmdas");
    ck_assert_ptr_null(context);
}
END_TEST

START_TEST(threads_are_cores_unless_more_are_asked_for)
{
    const int asked[] = {0, 5, 100};
    const int obtained[] = {3, 5, 6};
    setenv("HWLOC_SYNTHETIC", "core:3 pu:2", 1);
    polyad_context *context = NULL;
    assert_ok(create(asked[_i], NULL, &context));
    ck_assert_int_eq(polyad_context_threads(context), obtained[_i]);
    use_workers(context);
    ck_assert_int_eq((int)starpu_cpu_worker_get_count(), obtained[_i]);
    polyad_context_destroy(context);
}
END_TEST

START_TEST(the_host_is_left_as_it_was)
{
    ck_assert_int_eq(mkdir("temporary", S_IRWXU), 0);
    char *temporary = realpath("temporary", NULL);
    setenv("TMPDIR", temporary, 1);
    setenv("HOME", "/nonexistent", 1);
    setenv("STARPU_NCPU", "many", 1);
    /* Not silenced, StarPU would say so if it rejected the bus model and measured the machine. */
    setenv("STARPU_SILENT", "0", 1);
    openblas_set_num_threads(2);
    int blas_threads = openblas_get_num_threads();
    ck_assert_ptr_nonnull(freopen("errors", "w", stderr));

    polyad_context *context = test_context(2);
    use_workers(context);
    ck_assert_int_eq(ftell(stderr), 0);
    ck_assert_int_eq(rmdir(temporary), 0);
    ck_assert_str_eq(getenv("STARPU_NCPU"), "many");
    ck_assert_ptr_null(getenv("STARPU_PERF_MODEL_DIR"));
    ck_assert_int_eq(openblas_get_num_threads(), blas_threads);
    struct sigaction action;
    ck_assert_int_eq(sigaction(SIGTRAP, NULL, &action), 0);
    ck_assert(action.sa_handler == SIG_DFL);
    free(temporary);
}
END_TEST

START_TEST(a_limit_on_submitted_tasks_does_not_hang_a_run)
{
    setenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS", "0", 1);
    setenv("STARPU_LIMIT_MIN_SUBMITTED_TASKS", "0", 1);
    use_workers(test_context(2));
}
END_TEST

START_TEST(workers_sleep_between_calls)
{
    use_workers(test_context(2));
    /* Spinning workers would use the whole interval, on every try. */
    clock_t used = CLOCKS_PER_SEC;
    for (int try = 0; try < 20 && used > CLOCKS_PER_SEC / 200; try++) {
        used = clock();
        usleep(100000);
        used = clock() - used;
    }
    ck_assert_int_le(used, CLOCKS_PER_SEC / 200);
}
END_TEST

START_TEST(a_hosts_starpu_is_used_and_left_running)
{
    setenv("STARPU_SILENT", "1", 1);
    setenv("STARPU_PERF_MODEL_DIR", "models", 1);
    setenv("HWLOC_PLUGINS_BLACKLIST", "hwloc_gl,hwloc_opencl,hwloc_pci", 1);
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    starpu_conf_noworker(&conf);
    conf.ncpus = 2;
    ck_assert_int_eq(starpu_init(&conf), 0);
    polyad_context *context = NULL;
    assert_ok(create(1, NULL, &context));
    ck_assert_int_eq(polyad_context_threads(context), 2);
    /* A task of the host's, which cannot end before the host says so. The library must not wait for it. */
    struct starpu_task *task = starpu_task_create();
    task->cl = &starpu_codelet_nop;
    task->use_tag = 1;
    task->tag_id = 1;
    starpu_tag_declare_deps(1, 1, (starpu_tag_t)2);
    ck_assert_int_eq(starpu_task_submit(task), 0);
    use_workers(context);
    ck_assert(!starpu_is_paused());
    polyad_context_destroy(context);
    ck_assert(starpu_is_initialized());
    starpu_tag_notify_from_apps(2);
    ck_assert_int_eq(starpu_task_wait_for_all(), 0);
    starpu_shutdown();
    ck_assert(!starpu_is_initialized());
}
END_TEST

void add_context_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "context");
    tcase_add_test(tests, a_second_context_shares_the_workers_or_is_refused);
    tcase_add_test(tests, bad_options_are_refused);
    tcase_add_loop_test(tests, threads_are_cores_unless_more_are_asked_for, 0, 3);
    tcase_add_test(tests, the_host_is_left_as_it_was);
    tcase_add_test(tests, a_limit_on_submitted_tasks_does_not_hang_a_run);
    tcase_add_test(tests, workers_sleep_between_calls);
    tcase_add_test(tests, a_hosts_starpu_is_used_and_left_running);
}
