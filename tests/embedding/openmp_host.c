/* A host with OpenMP, which tests/installed runs with and without binding. It prints how many workers it got. */
#include "runtime/openmp.h"
#include "tests/embedding/jobs.h"

#include <cblas.h>
#include <sched.h>
#include <stdio.h>

enum {
    THREADS = 2
};

/* These two are as in an OpenBLAS that is built on OpenMP, whichever this one is. */
int openblas_get_parallel(void)
{
    return OPENBLAS_OPENMP;
}

void openblas_set_num_threads(int num_threads)
{
    goto_set_num_threads(num_threads);
    omp_set_num_threads(num_threads);
}

/* What a thread of the host must keep. */
struct settings {
    cpu_set_t affinity;
    int openmp_threads;
};

static struct settings settings_now(void)
{
    struct settings settings = {.openmp_threads = omp_get_max_threads()};
    sched_getaffinity(0, sizeof settings.affinity, &settings.affinity);
    return settings;
}

static polyad_status expect_one_thread(void *argument, int64_t index)
{
    (void)argument, (void)index;
    return omp_get_max_threads() == 1 ? POLYAD_OK : polyad_fail(POLYAD_ERROR_DEVICE, "BLAS would start threads");
}

static bool leaves_the_thread_alone(polyad_context *context)
{
    struct settings before = settings_now();
    if (run_own_graph(context) || run_cp_plan(context) ||
        polyad_for_each(context, "ask", 2, 1e9, expect_one_thread, NULL)) {
        puts(polyad_error_message());
        return false;
    }
    struct settings after = settings_now();
    return CPU_EQUAL(&before.affinity, &after.affinity) && before.openmp_threads == after.openmp_threads;
}

int main(void)
{
    omp_set_num_threads(3);
    int blas_threads = openblas_get_num_threads();
    polyad_context *context = NULL;
    if (polyad_context_create(NULL, &context))
        return 1;
    /* First before OpenMP has made any thread, and then from each of its threads at once. */
    int failures = !leaves_the_thread_alone(context);
#pragma omp parallel num_threads(THREADS) reduction(+ : failures)
    failures += !leaves_the_thread_alone(context);
    failures += openblas_get_num_threads() != blas_threads;
    printf("%d workers, %d failures\n", polyad_context_threads(context), failures);
    polyad_context_destroy(context);
    return failures;
}
