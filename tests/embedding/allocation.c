/* Each of the library's allocations fails in turn. The linker sends them here; those inside StarPU are not seen. */
#include "tests/embedding/cases.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Check allocates too, so nothing may be asserted while this is positive. */
static atomic_long until_failure;

static bool fails_now(void)
{
    if (until_failure <= 0 || --until_failure != 0)
        return false;
    errno = ENOMEM;
    return true;
}

#define FAILING(type, name, failure, parameters, arguments) \
    type real_##name parameters __asm__("__real_" #name); \
    type failing_##name parameters __asm__("__wrap_" #name); \
    type failing_##name parameters \
    { \
        return fails_now() ? (failure) : real_##name arguments; \
    }

FAILING(void *, malloc, NULL, (size_t size), (size))
FAILING(void *, calloc, NULL, (size_t count, size_t size), (count, size))
FAILING(void *, realloc, NULL, (void *block, size_t size), (block, size))
FAILING(void *, reallocarray, NULL, (void *block, size_t count, size_t size), (block, count, size))
FAILING(char *, strdup, NULL, (const char *text), (text))
FAILING(int, pthread_create, EAGAIN, (pthread_t * thread, const pthread_attr_t *how, void *(*run)(void *), void *with),
        (thread, how, run, with))

/* Returns how many allocations the job has. The sanitized build finds what a failure leaks. */
static long fail_each_allocation(host_job *job, polyad_context *context)
{
    for (long turn = 1;; turn++) {
        until_failure = turn;
        polyad_status status = job(context);
        bool has_failed = atomic_exchange(&until_failure, 0) == 0;
        ck_assert_msg(status == POLYAD_OK || (has_failed && status == POLYAD_ERROR_MEMORY),
                      "allocation %ld gave the status %d: %s", turn, (int)status, polyad_error_message());
        if (!has_failed)
            return turn - 1;
    }
}

static host_job *const jobs[] = {run_own_graph, run_sparse_cp, run_cp_with_holes, run_cp_plan, run_als, run_qr};

START_TEST(a_failed_allocation_is_a_status)
{
    ck_assert_int_gt(fail_each_allocation(jobs[_i], test_context(2)), 20);
}
END_TEST

START_TEST(so_it_is_where_data_moves)
{
    polyad_context *context = two_memory_context();
    if (context)
        ck_assert_int_gt(fail_each_allocation(run_own_graph, context), 20);
}
END_TEST

static polyad_status do_nothing(void *argument, int64_t index)
{
    (void)argument, (void)index;
    return POLYAD_OK;
}

static polyad_status start_and_stop(polyad_context *context)
{
    POLYAD_TRY(polyad_context_create(NULL, &context));
    polyad_status status = polyad_for_each(context, "nothing", 2, 1e9, do_nothing, NULL);
    polyad_context_destroy(context);
    return status;
}

START_TEST(so_it_is_while_starpu_starts)
{
    setenv("HWLOC_SYNTHETIC", "core:2 pu:1", 1);
    setenv("STARPU_NCPU", "5", 1);
    ck_assert_int_gt(fail_each_allocation(start_and_stop, NULL), 20);
    ck_assert_str_eq(getenv("STARPU_NCPU"), "5");
    ck_assert_ptr_null(getenv("STARPU_SILENT"));
}
END_TEST

START_TEST(a_warm_run_allocates_nothing)
{
    static double values[2][6 * 5 * 4];
    for (int i = 0; i < 2 * LENGTH(values[0]); i++)
        values[i % 2][i / 2] = random_real();
    const polyad_tensor tensor = {.order = 3, .shape = {6, 5, 4}, .values = values, .storage = POLYAD_DENSE_C};
    polyad_cp_model model;
    polyad_cp_plan *plan = NULL;
    assert_ok(polyad_cp_model_allocate(&model, tensor.order, tensor.shape, 2, POLYAD_F64));
    assert_ok(polyad_cp_plan_create(test_context(2), &tensor, NULL, &model, &plan));
    until_failure = 1;
    bool failed = polyad_cp_plan_run(plan, values[0], NULL) || polyad_cp_plan_run(plan, values[1], NULL);
    long left = atomic_exchange(&until_failure, 0);
    ck_assert(!failed && left == 1);
    polyad_cp_plan_destroy(plan);
    polyad_cp_model_free(&model);
}
END_TEST

void add_allocation_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "allocation");
    tcase_add_loop_test(tests, a_failed_allocation_is_a_status, 0, LENGTH(jobs));
    tcase_add_test(tests, so_it_is_where_data_moves);
    tcase_add_test(tests, so_it_is_while_starpu_starts);
    tcase_add_test(tests, a_warm_run_allocates_nothing);
}
