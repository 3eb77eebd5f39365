#include "runtime/engine.h"

#include "runtime/aside.h"
#include "runtime/startup.h"

#include <pthread.h>
#include <starpu.h>
#include <stdlib.h>
#include <string.h>

static struct {
    pthread_mutex_t lock;
    int contexts;
    struct cores cores;
    int threads;
    struct domains domains;
    const char *scheduler; /* StarPU's own string, or NULL for the best */
    bool started;
    bool hosted; /* the host started StarPU, so it is not ours to pause or restart */
    bool asleep;
    int plans, wakers, runs;
    int host_settings[MOST_BACKENDS];
    struct gpu *gpus[POLYAD_DEVICE_ALL][POLYAD_MAX_GPUS]; /* by kind and index, opened on first use */
} engine = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int threads_obtained(int asked)
{
    if (asked == 0)
        return engine.cores.core_count;
    return asked < engine.cores.thread_count ? asked : engine.cores.thread_count;
}

static int cpu_workers(uint32_t gpus)
{
    int spare_cores = engine.cores.core_count - __builtin_popcount(gpus);
    if (!gpus || engine.hosted || engine.threads <= spare_cores)
        return engine.threads;
    return spare_cores > 1 ? spare_cores : 1;
}

static const char *scheduler_for(uint32_t gpus)
{
    if (engine.scheduler)
        return engine.scheduler;
    return gpus ? "dmdas" : "lws";
}

/* Schedulers that do not steal work would ignore a task's place, or let workers stand idle for it. */
static int numa_nodes_used(void)
{
    bool steals = strcmp(scheduler_for(0), "lws") == 0 || strcmp(scheduler_for(0), "ws") == 0;
    return !engine.hosted && steals ? engine.domains.count : 1;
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

static polyad_status settle(const polyad_context_options *options, const struct world *world)
{
    POLYAD_TRY(polyad_find_cores(options, world, &engine.cores));
    if (starpu_is_initialized())
        return share_with_host();
    engine.threads = threads_obtained(options->threads);
    /* Fewer workers than cores are not pinned, and that variable has StarPU copy data to each NUMA node. */
    bool places = engine.threads >= engine.cores.core_count && !getenv("STARPU_USE_NUMA");
    polyad_find_domains(&engine.cores, places ? engine.threads : 1, &engine.domains);
    engine.scheduler = NULL;
    const char *scheduler = options->scheduler ? options->scheduler : getenv("STARPU_SCHED");
    return scheduler && *scheduler ? polyad_find_scheduler(scheduler, &engine.scheduler) : POLYAD_OK;
}

static polyad_status check_same_cpus(const polyad_context_options *options)
{
    struct cores cores;
    POLYAD_TRY(polyad_find_cores(options, NULL, &cores));
    if (!CPU_EQUAL(&cores.mask, &engine.cores.mask))
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "another context already has other CPUs, and StarPU exists only once in a process");
    return POLYAD_OK;
}

static polyad_status check_agreement(const polyad_context_options *options)
{
    if (options->cpu_count && !engine.hosted)
        POLYAD_TRY(check_same_cpus(options));
    bool other_threads = options->threads && threads_obtained(options->threads) != engine.threads;
    bool other_scheduler = options->scheduler && strcmp(options->scheduler, scheduler_for(0)) != 0;
    if (!engine.hosted && (other_threads || other_scheduler))
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "another context already has %d threads under the scheduler %s, and StarPU exists only once "
                           "in a process",
                           engine.threads, scheduler_for(0));
    return POLYAD_OK;
}

polyad_status polyad_engine_join(const polyad_context_options *options, polyad_context *context)
{
    pthread_mutex_lock(&engine.lock);
    polyad_status status = engine.contexts ? check_agreement(options) : settle(options, context->world);
    if (status == POLYAD_OK) {
        engine.contexts++;
        *context = (polyad_context){.options = *options,
                                    .threads = engine.threads,
                                    .numa_nodes = numa_nodes_used(),
                                    .cache_bytes = engine.cores.cache_bytes,
                                    .processor = engine.cores.processor,
                                    .world = context->world};
        context->options.scheduler = NULL;
        context->options.cpus = NULL;
    }
    pthread_mutex_unlock(&engine.lock);
    return status;
}

void polyad_engine_bind_caller(void)
{
    pthread_mutex_lock(&engine.lock);
    if (engine.cores.bindable)
        sched_setaffinity(0, sizeof engine.cores.mask, &engine.cores.mask);
    pthread_mutex_unlock(&engine.lock);
}

static void set_asleep(bool asleep)
{
    if (engine.hosted || asleep == engine.asleep)
        return;
    engine.asleep = asleep;
    if (asleep)
        starpu_pause();
    else
        starpu_resume();
}

static polyad_status close_gpu(void *gpu)
{
    struct gpu **place = gpu;
    backend_of((polyad_device)((place - engine.gpus[0]) / POLYAD_MAX_GPUS))->gpus->close(*place);
    *place = NULL;
    return POLYAD_OK;
}

static void stop(void)
{
    for (polyad_device kind = 0; kind < POLYAD_DEVICE_ALL; kind++)
        for (int index = 0; index < POLYAD_MAX_GPUS; index++)
            if (engine.gpus[kind][index])
                polyad_aside(close_gpu, &engine.gpus[kind][index]);
    if (engine.hosted)
        starpu_shutdown();
    else
        polyad_stop_starpu();
    engine.started = engine.hosted = false;
}

void polyad_engine_leave(void)
{
    pthread_mutex_lock(&engine.lock);
    if (--engine.contexts == 0 && engine.started)
        stop();
    pthread_mutex_unlock(&engine.lock);
}

static bool has_workers_for(const polyad_placement *placement)
{
    return engine.started && (!placement->gpus || !(placement->gpus & ~polyad_running_gpus(placement->info.kind)));
}

static bool can_serve(const polyad_placement *placement)
{
    return has_workers_for(placement) || (!engine.hosted && engine.plans == 0);
}

static polyad_status provide_workers(const polyad_placement *placement)
{
    if (!engine.started && starpu_is_initialized())
        POLYAD_TRY(share_with_host());
    if (!can_serve(placement))
        return polyad_fail(POLYAD_ERROR_DEVICE, "StarPU is running without this %s device, for %s",
                           polyad_device_name(placement->info.kind),
                           engine.hosted ? "the host" : "other plans: make this plan first, or destroy them");
    if (has_workers_for(placement))
        return POLYAD_OK;
    if (engine.started)
        stop();
    struct workers workers = {cpu_workers(placement->gpus), placement->info.kind, placement->gpus};
    POLYAD_TRY(polyad_start_starpu(&engine.cores, workers, scheduler_for(placement->gpus)));
    engine.started = engine.asleep = true;
    return POLYAD_OK;
}

static polyad_status open_gpus(void *argument)
{
    const polyad_placement *placement = argument;
    polyad_device kind = placement->info.kind;
    for (int index = 0; index < POLYAD_MAX_GPUS; index++) {
        struct gpu **gpu = &engine.gpus[kind][index];
        if (*gpu || !(placement->gpus >> index & 1))
            continue;
        polyad_status status = backend_of(kind)->gpus->open(index, polyad_gpu_context(kind, index), gpu);
        if (status != POLYAD_OK && *gpu)
            close_gpu(gpu);
        POLYAD_TRY(status);
    }
    return POLYAD_OK;
}

polyad_status polyad_engine_attach(const polyad_placement *placement, struct gpu **gpus)
{
    pthread_mutex_lock(&engine.lock);
    polyad_status status = provide_workers(placement);
    if (status == POLYAD_OK && placement->gpus)
        status = polyad_aside(open_gpus, (void *)placement);
    engine.plans += status == POLYAD_OK;
    memcpy(gpus, engine.gpus[placement->info.kind], sizeof engine.gpus[0]);
    pthread_mutex_unlock(&engine.lock);
    return status;
}

void polyad_engine_detach(void)
{
    pthread_mutex_lock(&engine.lock);
    engine.plans--;
    pthread_mutex_unlock(&engine.lock);
}

bool polyad_engine_can_serve(const polyad_placement *placement)
{
    pthread_mutex_lock(&engine.lock);
    bool can = can_serve(placement);
    pthread_mutex_unlock(&engine.lock);
    return can;
}

polyad_status polyad_engine_check_gpu(polyad_device kind, int index)
{
    if (index >= polyad_most_gpus(kind) || index >= POLYAD_MAX_GPUS)
        return polyad_fail(POLYAD_ERROR_DEVICE, "StarPU was built for %d of these", polyad_most_gpus(kind));
    pthread_mutex_lock(&engine.lock);
    bool left_out = engine.hosted && !(polyad_running_gpus(kind) >> index & 1);
    pthread_mutex_unlock(&engine.lock);
    return left_out ? polyad_fail(POLYAD_ERROR_DEVICE, "the host started StarPU without it") : POLYAD_OK;
}

int polyad_engine_cpu_workers(uint32_t gpus)
{
    pthread_mutex_lock(&engine.lock);
    int count = cpu_workers(gpus);
    pthread_mutex_unlock(&engine.lock);
    return count;
}

const struct domains *polyad_engine_domains(void)
{
    pthread_mutex_lock(&engine.lock);
    bool are_used = numa_nodes_used() > 1 && starpu_worker_get_count() == starpu_cpu_worker_get_count();
    pthread_mutex_unlock(&engine.lock);
    return are_used ? &engine.domains : NULL;
}

void polyad_engine_announce_work(void)
{
    pthread_mutex_lock(&engine.lock);
    engine.wakers++;
    pthread_mutex_unlock(&engine.lock);
}

void polyad_engine_wake_for_work(void)
{
    pthread_mutex_lock(&engine.lock);
    set_asleep(engine.wakers == 0);
    pthread_mutex_unlock(&engine.lock);
}

void polyad_engine_wake(void)
{
    polyad_engine_announce_work();
    polyad_engine_wake_for_work();
}

void polyad_engine_rest(void)
{
    pthread_mutex_lock(&engine.lock);
    set_asleep(--engine.wakers == 0);
    pthread_mutex_unlock(&engine.lock);
}

void polyad_engine_begin_run(void)
{
    pthread_mutex_lock(&engine.lock);
    if (engine.runs++ == 0)
        for (int i = 0; polyad_backends[i]; i++)
            if (polyad_backends[i]->enter)
                engine.host_settings[i] = polyad_backends[i]->enter();
    pthread_mutex_unlock(&engine.lock);
}

void polyad_engine_end_run(void)
{
    pthread_mutex_lock(&engine.lock);
    if (--engine.runs == 0)
        for (int i = 0; polyad_backends[i]; i++)
            if (polyad_backends[i]->leave)
                polyad_backends[i]->leave(engine.host_settings[i]);
    pthread_mutex_unlock(&engine.lock);
}

int polyad_engine_worker(void)
{
    return starpu_worker_get_id();
}
