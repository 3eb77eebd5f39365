#include "runtime/engine.h"

#include "runtime/backend.h"
#include "runtime/bus_model.h"
#include "runtime/cores.h"
#include "runtime/environment.h"

#include <pthread.h>
#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    pthread_mutex_t lock;
    int contexts;
    struct cores cores;
    int threads;
    const char *scheduler; /* StarPU's own string */
    bool started;
    bool hosted; /* the host started StarPU, so it is not ours to pause */
    int wakers, runs;
    int host_settings[BACKEND_COUNT];
} engine = {.lock = PTHREAD_MUTEX_INITIALIZER};

static polyad_status find_scheduler(const char *name, const char **found)
{
    char known[900] = "";
    for (struct starpu_sched_policy **policy = starpu_sched_get_predefined_policies(); *policy; policy++) {
        const char *candidate = (*policy)->policy_name;
        if (strcmp(candidate, name) == 0) {
            *found = candidate;
            return POLYAD_OK;
        }
        size_t length = strlen(known);
        snprintf(known + length, sizeof known - length, "%s%s", length ? ", " : "", candidate);
    }
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "StarPU has no scheduler \"%.40s\"; it has %s", name, known);
}

static int threads_obtained(int asked)
{
    if (asked == 0)
        return engine.cores.core_count;
    return asked < engine.cores.thread_count ? asked : engine.cores.thread_count;
}

/* StarPU counts its users, so a second start only keeps it alive for us. */
static polyad_status share_with_host(void)
{
    if (starpu_cpu_worker_get_count() == 0)
        return polyad_fail(POLYAD_ERROR_DEVICE, "the host started StarPU without a CPU worker");
    if (starpu_init(NULL) != 0)
        return polyad_fail(POLYAD_ERROR_DEVICE, "the host's StarPU refused another user");
    engine.started = engine.hosted = true;
    engine.threads = (int)starpu_cpu_worker_get_count();
    return POLYAD_OK;
}

static polyad_status settle(const polyad_context_options *options)
{
    POLYAD_TRY(polyad_find_cores(&engine.cores));
    if (starpu_is_initialized())
        return share_with_host();
    engine.threads = threads_obtained(options->threads);
    const char *scheduler = options->scheduler ? options->scheduler : getenv("STARPU_SCHED");
    return find_scheduler(scheduler && *scheduler ? scheduler : "lws", &engine.scheduler);
}

static polyad_status check_agreement(const polyad_context_options *options)
{
    bool other_threads = options->threads && threads_obtained(options->threads) != engine.threads;
    if (!engine.hosted && (other_threads || (options->scheduler && strcmp(options->scheduler, engine.scheduler) != 0)))
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "another context already has %d threads under the scheduler %s, and StarPU exists only once "
                           "in a process",
                           engine.threads, engine.scheduler);
    return POLYAD_OK;
}

polyad_status polyad_engine_join(const polyad_context_options *options, polyad_context *context)
{
    pthread_mutex_lock(&engine.lock);
    polyad_status status = engine.contexts ? check_agreement(options) : settle(options);
    if (status == POLYAD_OK) {
        engine.contexts++;
        *context = (polyad_context){.threads = engine.threads, .cache_bytes = engine.cores.cache_bytes};
    }
    pthread_mutex_unlock(&engine.lock);
    return status;
}

void polyad_engine_leave(void)
{
    pthread_mutex_lock(&engine.lock);
    if (--engine.contexts == 0 && engine.started) {
        if (!engine.hosted)
            starpu_resume();
        starpu_shutdown();
        engine.started = engine.hosted = false;
    }
    pthread_mutex_unlock(&engine.lock);
}

static void adjust_environment(struct environment *environment)
{
    polyad_environment_suggest(environment, "STARPU_SILENT", "1");
    /* These would beat the context's options, or abort if they are not numbers. */
    const char *overruled[] = {"STARPU_SCHED", "STARPU_NCPU", "STARPU_NCPUS", "STARPU_NCUDA", "STARPU_NOPENCL"};
    for (size_t i = 0; i < sizeof overruled / sizeof *overruled; i++)
        polyad_environment_set(environment, overruled[i], NULL);
    /* StarPU misreads masks that have gaps or half cores; it is told the hardware threads instead. */
    polyad_environment_set(environment, "STARPU_WORKERS_GETBIND", "0");
    /* Jobs that each take part of a machine would all pin themselves to its first cores. */
    if (!engine.cores.bindable || engine.threads < engine.cores.core_count)
        polyad_environment_suggest(environment, "STARPU_WORKERS_NOBIND", "1");
    /* StarPU has hwloc look for all devices. These parts of it contact displays, load compilers, and leak. */
    polyad_environment_suggest(environment, "HWLOC_PLUGINS_BLACKLIST", "hwloc_gl,hwloc_opencl,hwloc_pci");
}

static polyad_status initialize(void)
{
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    starpu_conf_noworker(&conf);
    conf.precedence_over_environment_variables = 1;
    conf.catch_signals = 0;
    conf.sched_policy_name = engine.scheduler;
    conf.ncpus = engine.threads;
    conf.use_explicit_workers_bindid = 1;
    for (int worker = 0; worker < STARPU_NMAXWORKERS; worker++)
        conf.workers_bindid[worker] = engine.cores.threads[worker % engine.cores.thread_count];
    int error = starpu_init(&conf);
    if (error)
        return polyad_fail(POLYAD_ERROR_DEVICE, "StarPU did not start: %s", strerror(-error));
    starpu_pause();
    engine.started = true;
    return POLYAD_OK;
}

static polyad_status start(void)
{
    if (starpu_is_initialized())
        return share_with_host();
    struct bus_model bus = {.cores = engine.cores.machine_cores, .numa_nodes = engine.cores.machine_numa_nodes};
    POLYAD_TRY(polyad_bus_model_write(&bus));
    struct environment environment = {0};
    adjust_environment(&environment);
    if (!getenv("STARPU_PERF_MODEL_DIR")) {
        polyad_environment_set(&environment, "STARPU_PERF_MODEL_DIR", bus.folder);
        polyad_environment_set(&environment, "STARPU_HOSTNAME", BUS_MODEL_HOST);
    }
    polyad_status status = environment.status == POLYAD_OK ? initialize() : environment.status;
    polyad_environment_restore(&environment);
    polyad_bus_model_remove(&bus);
    return status;
}

polyad_status polyad_engine_start(void)
{
    pthread_mutex_lock(&engine.lock);
    polyad_status status = engine.started ? POLYAD_OK : start();
    pthread_mutex_unlock(&engine.lock);
    return status;
}

void polyad_engine_wake(void)
{
    pthread_mutex_lock(&engine.lock);
    if (engine.wakers++ == 0 && !engine.hosted)
        starpu_resume();
    pthread_mutex_unlock(&engine.lock);
}

void polyad_engine_rest(void)
{
    pthread_mutex_lock(&engine.lock);
    if (--engine.wakers == 0 && !engine.hosted)
        starpu_pause();
    pthread_mutex_unlock(&engine.lock);
}

void polyad_engine_begin_run(void)
{
    pthread_mutex_lock(&engine.lock);
    if (engine.runs++ == 0)
        for (int i = 0; i < BACKEND_COUNT; i++)
            if (polyad_backends[i]->enter)
                engine.host_settings[i] = polyad_backends[i]->enter();
    pthread_mutex_unlock(&engine.lock);
}

void polyad_engine_end_run(void)
{
    pthread_mutex_lock(&engine.lock);
    if (--engine.runs == 0)
        for (int i = 0; i < BACKEND_COUNT; i++)
            if (polyad_backends[i]->leave)
                polyad_backends[i]->leave(engine.host_settings[i]);
    pthread_mutex_unlock(&engine.lock);
}

int polyad_engine_worker(void)
{
    return starpu_worker_get_id();
}
