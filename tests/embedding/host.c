/* What a host gives the library, and what it keeps. tests/runtime/context.c has more. */
#include "tests/embedding/cases.h"

#include "runtime/environment.h"

#include <dirent.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int entries_in(const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, NULL);
    ck_assert_int_gt(count, 0);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return count;
}

/* A thread that has been joined may be listed for a moment longer. */
static void assert_threads_fall_to(int count)
{
    for (int try = 0; try < 1000 && entries_in("/proc/self/task") > count; try++)
        usleep(1000);
    ck_assert_int_le(entries_in("/proc/self/task"), count);
}

static void live_once(host_job *job)
{
    polyad_context *context = NULL;
    assert_ok(polyad_context_create(NULL, &context));
    assert_ok(job(context));
    polyad_context_destroy(context);
}

/* Under a sanitizer the heap's figure stays at zero, and the sanitizer finds leaks. */
START_TEST(a_thousand_contexts_leak_nothing)
{
    setenv("HWLOC_SYNTHETIC", "core:1 pu:1", 1);
    live_once(run_own_graph);
    live_once(run_qr);
    int threads = entries_in("/proc/self/task");
    int files = entries_in("/proc/self/fd");
    size_t heap = 0;
    for (int life = 0; life < 1000; life++) {
        live_once(life % 25 ? run_qr : run_own_graph);
        /* By then the allocator's caches are full. */
        heap = life == 500 ? mallinfo2().uordblks : heap;
    }
    ck_assert_uint_le(mallinfo2().uordblks, heap + 16384);
    ck_assert_int_eq(entries_in("/proc/self/fd"), files);
    assert_threads_fall_to(threads);
}
END_TEST

/* StarPU is given another folder at each start. */
START_TEST(a_variable_with_ever_new_values_leaks_nothing)
{
    static char assignment[32];
    size_t heap = mallinfo2().uordblks;
    for (int value = 0; value < 1000; value++) {
        struct environment environment = {0};
        snprintf(assignment, sizeof assignment, "FOLDER=%d", value);
        polyad_environment_put(&environment, "FOLDER", assignment);
        ck_assert_str_eq(getenv("FOLDER"), assignment + strlen("FOLDER="));
        polyad_environment_restore(&environment);
    }
    ck_assert_ptr_null(getenv("FOLDER"));
    ck_assert_uint_le(mallinfo2().uordblks, heap + 16384);
}
END_TEST

static void handle(int number)
{
    (void)number;
}

static char *copy_environment(void)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    for (char **variable = environ; *variable; variable++)
        fprintf(file, "%s\n", *variable);
    fclose(file);
    return text;
}

static void assert_unchanged(const char *environment, const struct sigaction *actions)
{
    char *now = copy_environment();
    ck_assert_uint_eq(strlen(now), strlen(environment));
    for (char *rest = now, *line = NULL; (line = strtok_r(rest, "\n", &rest));)
        assert_contains(environment, line);
    free(now);
    for (int number = 1; number < SIGSYS; number++) {
        struct sigaction action;
        ck_assert_int_eq(sigaction(number, NULL, &action), 0);
        ck_assert_msg(action.sa_handler == actions[number].sa_handler, "signal %d has another handler", number);
    }
}

START_TEST(handlers_and_environment_stay_and_nothing_is_printed)
{
    ck_assert(signal(SIGINT, handle) != SIG_ERR && signal(SIGTRAP, handle) != SIG_ERR);
    struct sigaction actions[SIGSYS];
    for (int number = 1; number < SIGSYS; number++)
        ck_assert_int_eq(sigaction(number, NULL, &actions[number]), 0);
    unsetenv("HOME");
    unsetenv("XDG_CACHE_HOME");
    setenv("STARPU_SCHED", "eager", 1);
    setenv("STARPU_CATCH_SIGNALS", "1", 1);
    char *environment = copy_environment();
    ck_assert(freopen("output", "w", stdout) && freopen("errors", "w", stderr));

    polyad_context *context = NULL;
    assert_ok(polyad_context_create(NULL, &context));
    assert_ok(run_own_graph(context));
    assert_ok(run_sparse_cp(context));
    assert_unchanged(environment, actions);
    polyad_context_destroy(context);
    assert_unchanged(environment, actions);
    ck_assert(ftell(stdout) == 0 && ftell(stderr) == 0);
    ck_assert_int_eq(entries_in("."), 4);
    free(environment);
}
END_TEST

static polyad_status note_affinity(const polyad_call *call)
{
    sched_getaffinity(0, sizeof(cpu_set_t), *(cpu_set_t *const *)call->arguments);
    return POLYAD_OK;
}

static cpu_set_t affinity_of_a_worker(polyad_context *context)
{
    static const polyad_codelet note = {
        .name = "note", .argument_bytes = sizeof(cpu_set_t *), .cpu.run = note_affinity};
    cpu_set_t affinity;
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    assert_ok(polyad_graph_create(context, &graph));
    polyad_graph_add(graph, &note, NULL, 0, &(cpu_set_t *){&affinity});
    assert_ok(polyad_plan_create(graph, &(polyad_plan_options){.task_seconds = 0}, &plan));
    assert_ok(polyad_plan_run(plan));
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    return affinity;
}

/* The host keeps the first CPU, and gives the library the second, or both for one worker. */
START_TEST(workers_get_the_chosen_cpus_and_the_host_keeps_its_own)
{
    cpu_set_t own;
    int cpus[2];
    int count = 0;
    ck_assert_int_eq(sched_getaffinity(0, sizeof own, &own), 0);
    for (int cpu = 0; cpu < CPU_SETSIZE && count < 2; cpu++)
        if (CPU_ISSET(cpu, &own))
            cpus[count++] = cpu;
    if (count < 2) {
        puts("SKIPPED: choosing CPUs needs two");
        return;
    }
    CPU_ZERO(&own);
    CPU_SET(cpus[0], &own);
    ck_assert_int_eq(sched_setaffinity(0, sizeof own, &own), 0);

    polyad_context *context = NULL;
    polyad_context *second = NULL;
    /* The two may be threads of one core, which one worker would fill, and so be pinned. */
    if (_i)
        setenv("STARPU_WORKERS_NOBIND", "1", 1);
    polyad_context_options options = {.threads = _i, .cpus = &cpus[1 - _i], .cpu_count = 1 + _i};
    assert_ok(polyad_context_create(&options, &context));
    ck_assert_int_eq(polyad_context_threads(context), 1);
    cpu_set_t workers = affinity_of_a_worker(context);
    ck_assert(CPU_ISSET(cpus[1], &workers));
    ck_assert_int_eq(CPU_COUNT(&workers), 1 + _i);
    options.cpus = cpus;
    options.cpu_count = 1;
    assert_fails(polyad_context_create(&options, &second), POLYAD_ERROR_ARGUMENT, "other CPUs");
    polyad_context_destroy(context);

    cpu_set_t after;
    ck_assert_int_eq(sched_getaffinity(0, sizeof after, &after), 0);
    ck_assert(CPU_EQUAL(&after, &own));
}
END_TEST

START_TEST(chosen_cpus_count_by_their_cores_and_must_exist)
{
    setenv("HWLOC_SYNTHETIC", "core:4 pu:2", 1);
    polyad_context *context = NULL;
    assert_fails(polyad_context_create(&(polyad_context_options){.cpus = (int[]){3, 8}, .cpu_count = 2}, &context),
                 POLYAD_ERROR_ARGUMENT, "no CPU 8");
    assert_fails(polyad_context_create(&(polyad_context_options){.cpus = (int[]){-1}, .cpu_count = 1}, &context),
                 POLYAD_ERROR_ARGUMENT, "no CPU -1");
    assert_fails(polyad_context_create(&(polyad_context_options){.cpu_count = 1}, &context), POLYAD_ERROR_ARGUMENT,
                 "their numbers");
    assert_ok(polyad_context_create(&(polyad_context_options){.cpus = (int[]){7, 2, 3, 2}, .cpu_count = 4}, &context));
    ck_assert_int_eq(polyad_context_threads(context), 2);
    polyad_context_destroy(context);
}
END_TEST

void add_host_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "host");
    tcase_add_test(tests, a_thousand_contexts_leak_nothing);
    tcase_add_test(tests, a_variable_with_ever_new_values_leaks_nothing);
    tcase_add_test(tests, handlers_and_environment_stay_and_nothing_is_printed);
    tcase_add_loop_test(tests, workers_get_the_chosen_cpus_and_the_host_keeps_its_own, 0, 2);
    tcase_add_test(tests, chosen_cpus_count_by_their_cores_and_must_exist);
}
