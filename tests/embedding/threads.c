/*
 * Host threads that use the library at once. The runtime is compiled into this program with ThreadSanitizer, which
 * fails a test that has a race. StarPU and the kernels are not, but their locks are seen.
 */
#include "tests/embedding/jobs.h"
#include "tests/support.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    THREADS = 4,
    ROUNDS = 3
};

/* StarPU orders its copies with spin locks of its own, which the sanitizer cannot see. */
__attribute__((visibility("default"))) const char *suppressions(void) __asm__("__tsan_default_suppressions");
const char *suppressions(void)
{
    return "race:_starpu_cpu_copy_data";
}

struct guest {
    pthread_t thread;
    polyad_context *context; /* NULL: it makes its own, in each round */
    char failure[256];
};

static polyad_status run_jobs(polyad_context *context)
{
    POLYAD_TRY(run_own_graph(context));
    POLYAD_TRY(run_cp_plan(context));
    POLYAD_TRY(run_sparse_cp(context));
    POLYAD_TRY(run_als(context));
    return run_qr(context);
}

static void *visit(void *argument)
{
    struct guest *guest = argument;
    for (int round = 0; round < ROUNDS; round++) {
        polyad_context *own = NULL;
        if ((!guest->context && polyad_context_create(NULL, &own)) || run_jobs(own ? own : guest->context))
            snprintf(guest->failure, sizeof guest->failure, "%s", polyad_error_message());
        polyad_context_destroy(own);
    }
    return NULL;
}

START_TEST(plans_run_from_several_threads)
{
    setenv("HWLOC_SYNTHETIC", "core:2 pu:1", 1);
    polyad_context *shared = _i == 0 ? test_context(2) : _i == 1 ? two_memory_context() : NULL;
    struct guest guests[THREADS] = {0};
    for (struct guest *guest = guests; guest < guests + THREADS; guest++) {
        guest->context = shared;
        ck_assert_int_eq(pthread_create(&guest->thread, NULL, visit, guest), 0);
    }
    for (struct guest *guest = guests; guest < guests + THREADS; guest++) {
        ck_assert_int_eq(pthread_join(guest->thread, NULL), 0);
        ck_assert_str_eq(guest->failure, "");
    }
}
END_TEST

void add_cases(Suite *suite)
{
    tcase_add_loop_test(add_case(suite, "threads"), plans_run_from_several_threads, 0, 3);
}
