/* The device tests on what this machine has. */
#include "tests/backends/cases.h"

#include <link.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A real driver keeps no accounts. */
void check_device_is_clean(void)
{
}

/* Asked in a child, because drivers do not survive the fork that begins each test. */
static bool is_present(polyad_device kind)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        polyad_context *context = NULL;
        bool present = polyad_context_create(&(polyad_context_options){.device = kind}, &context) == POLYAD_OK;
        if (!present)
            dprintf(STDOUT_FILENO, "SKIPPED: the tests on %s: %s\n", polyad_device_name(kind), polyad_error_message());
        _exit(!present);
    }
    int status = 0;
    /* After a crash the tests run, and show it. */
    return waitpid(child, &status, 0) != child || !WIFEXITED(status) || WEXITSTATUS(status) == 0;
}

static int is_driver(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    return strstr(library->dlpi_name, "libpocl") || strstr(library->dlpi_name, "libcuda.so");
}

static polyad_status note_worker(void *worker, int64_t index)
{
    ((int *)worker)[index] = starpu_worker_get_id();
    return POLYAD_OK;
}

START_TEST(a_small_job_starts_no_driver)
{
    polyad_context *context = test_context(2);
    polyad_placement placement;
    assert_ok(polyad_context_place(context, &(polyad_job_size){.cost.flops = 1e9, .passes = 10}, &placement));
    ck_assert_int_eq(placement.device, POLYAD_DEVICE_CPU);
    ck_assert(!dl_iterate_phdr(is_driver, NULL));

    int workers[2] = {-1, -1};
    assert_ok(polyad_for_each(context, "a small job", LENGTH(workers), 1e9, note_worker, workers));
    ck_assert_int_ge(workers[0], 0);
#ifdef STARPU_COUNTS_ONLY_USED_DEVICES
    ck_assert(!dl_iterate_phdr(is_driver, NULL));
#endif
}
END_TEST

START_TEST(auto_never_picks_the_processor_through_opencl)
{
    polyad_placement placement;
    polyad_job_size endless = {.cost = {1e18, 1e18, 1e18}, .passes = 1};
    assert_ok(polyad_context_place(context_for(POLYAD_DEVICE_AUTO), &endless, &placement));
    ck_assert(placement.device == POLYAD_DEVICE_CPU || !placement.info.is_processor);
}
END_TEST

#ifdef HAVE_CUDA
#include "backends/cuda/loader.h"

/* This needs the toolkit, but no GPU. */
START_TEST(the_loader_finds_every_function)
{
    struct libraries libraries = {0};
    assert_ok(polyad_cuda_load_blas(&libraries));
    assert_ok(polyad_cuda_load_solver(&libraries));
#define ASSERT_FOUND(name) ck_assert(libraries.name != NULL);
    BLAS_FUNCTIONS(ASSERT_FOUND)
    SOLVER_FUNCTIONS(ASSERT_FOUND)
}
END_TEST
#endif

void add_cases(Suite *suite)
{
    TCase *tests = add_device_case(suite, POLYAD_DEVICE_CPU, "choices");
    tcase_add_test(tests, a_small_job_starts_no_driver);
    tcase_add_test(tests, auto_never_picks_the_processor_through_opencl);
#ifdef HAVE_CUDA
    tcase_add_test(tests, the_loader_finds_every_function);
#endif
    for (polyad_device kind = POLYAD_DEVICE_CPU; kind < POLYAD_DEVICE_ALL; kind++) {
        if (!is_present(kind))
            continue;
        add_codelet_tests(suite, kind);
        add_iterate_tests_on(suite, kind);
        if (kind != POLYAD_DEVICE_CPU) {
            add_plan_tests(suite, kind);
            add_als_tests_on(suite, kind);
        }
    }
}
