#include "runtime/startup.h"

#include "runtime/aside.h"
#include "runtime/backend.h"
#include "runtime/bus_model.h"
#include "runtime/environment.h"

#include <starpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Why one of StarPU's schedulers cannot be used, or NULL. */
static const char *objection_to(const char *scheduler)
{
    static const char *const objections[][2] = {
        {"graph_test", "it holds tasks back until all have been submitted"},
        {"heteroprio", "it keeps files between runs, and prints a warning without them"},
        {"modular-gemm", "it gives a GPU only the tasks of one example"}};
    for (size_t i = 0; i < sizeof objections / sizeof *objections; i++)
        if (strcmp(scheduler, objections[i][0]) == 0)
            return objections[i][1];
    return NULL;
}

polyad_status polyad_find_scheduler(const char *name, const char **found)
{
    if (objection_to(name))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the scheduler %s cannot be used: %s", name, objection_to(name));
    char known[900] = "";
    for (struct starpu_sched_policy **policy = starpu_sched_get_predefined_policies(); *policy; policy++) {
        const char *candidate = (*policy)->policy_name;
        if (strcmp(candidate, name) == 0) {
            *found = candidate;
            return POLYAD_OK;
        }
        size_t length = strlen(known);
        if (!objection_to(candidate))
            snprintf(known + length, sizeof known - length, "%s%s", length ? ", " : "", candidate);
    }
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "StarPU has no scheduler \"%.40s\"; these work: %s", name, known);
}

int polyad_most_gpus(polyad_device kind)
{
    const int most[] = {[POLYAD_DEVICE_CUDA] = STARPU_MAXCUDADEVS, [POLYAD_DEVICE_OPENCL] = STARPU_MAXOPENCLDEVS};
    return most[kind];
}

uint32_t polyad_running_gpus(polyad_device kind)
{
    enum starpu_worker_archtype type = kind == POLYAD_DEVICE_CUDA ? STARPU_CUDA_WORKER : STARPU_OPENCL_WORKER;
    uint32_t gpus = 0;
    for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++)
        if (starpu_worker_get_type(worker) == type)
            gpus |= 1U << starpu_worker_get_devid(worker);
    return gpus;
}

void *polyad_gpu_context(polyad_device kind, int index)
{
#ifdef STARPU_USE_OPENCL
    if (kind == POLYAD_DEVICE_OPENCL) {
        cl_context context = NULL;
        starpu_opencl_get_context(index, &context);
        return context;
    }
#endif
    (void)kind, (void)index;
    return NULL;
}

/* What StarPU will count when it checks its bus model. */
static int devices_counted(struct workers workers, polyad_device kind)
{
#ifdef STARPU_COUNTS_ONLY_USED_DEVICES
    if (!workers.gpus || workers.gpu_kind != kind)
        return 0;
#endif
    (void)workers;
    int count = backend_of(kind) ? backend_of(kind)->gpus->count() : 0;
    return count < polyad_most_gpus(kind) ? count : polyad_most_gpus(kind);
}

static void adjust_environment(struct environment *environment, const struct cores *cores, struct workers workers)
{
    polyad_environment_suggest(environment, "STARPU_SILENT", "1");
    /* These would beat the context's options, or abort if they are not numbers. */
    const char *overruled[] = {"STARPU_SCHED",
                               "STARPU_NCPU",
                               "STARPU_NCPUS",
                               "STARPU_NCUDA",
                               "STARPU_WORKERS_CUDAID",
                               "STARPU_NWORKER_PER_CUDA",
                               "STARPU_NOPENCL",
                               "STARPU_WORKERS_OPENCLID",
                               "STARPU_OPENCL_ONLY_ON_CPUS"};
    for (size_t i = 0; i < sizeof overruled / sizeof *overruled; i++)
        polyad_environment_set(environment, overruled[i], NULL);
    /* Submitting would wait for workers that sleep until it is done, or for the worker that is submitting. */
    polyad_environment_set(environment, "STARPU_LIMIT_MAX_SUBMITTED_TASKS", NULL);
    /* StarPU lists OpenCL devices once in a process. With all of them listed, the numbers are the backend's. */
    polyad_environment_set(environment, "STARPU_OPENCL_ON_CPUS", "1");
    /* StarPU misreads masks that have gaps or half cores; it is told the hardware threads instead. */
    polyad_environment_set(environment, "STARPU_WORKERS_GETBIND", "0");
    /* Jobs that each take part of a machine would all pin themselves to its first cores. */
    int threads = workers.cpus + __builtin_popcount(workers.gpus);
    if (!cores->bindable || threads < cores->core_count || threads > cores->thread_count)
        polyad_environment_suggest(environment, "STARPU_WORKERS_NOBIND", "1");
    /* StarPU has hwloc look for all devices. These parts of it contact displays, load compilers, leak, or are slow. */
    polyad_environment_suggest(environment, "HWLOC_PLUGINS_BLACKLIST",
                               "hwloc_gl,hwloc_opencl,hwloc_pci,hwloc_xml_libxml");
    /* Only GPUs need it to read the buses. Naming components would undo a made-up machine. */
    if (!workers.gpus && cores->bindable)
        polyad_environment_suggest(environment, "HWLOC_COMPONENTS", "-linux:pci,-linux:io");
}

static int list_gpus(uint32_t gpus, unsigned *indices)
{
    int count = __builtin_popcount(gpus);
    uint32_t left = 0;
    for (int i = 0; count && i < STARPU_NMAXWORKERS; i++, left &= left - 1) {
        left = left ? left : gpus;
        indices[i] = (unsigned)__builtin_ctz(left);
    }
    return count;
}

/* Spinning workers would keep the thread that starts or stops them off the cores for a time slice at each step. */
static unsigned give_way(void *unused)
{
    (void)unused;
    sched_yield();
    return 1;
}

struct launch {
    const struct cores *cores;
    struct starpu_conf *conf;
};

/* Workers that are not pinned inherit this thread's affinity. The caller's may be one core, and must not change. */
static polyad_status launch_workers(void *argument)
{
    const struct launch *launch = argument;
    if (launch->cores->bindable)
        sched_setaffinity(0, sizeof launch->cores->mask, &launch->cores->mask);
    int hook = starpu_idle_hook_register(give_way, NULL);
    int error = starpu_init(launch->conf);
    if (!error)
        starpu_pause();
    starpu_idle_hook_deregister(hook);
    return error ? polyad_fail(POLYAD_ERROR_DEVICE, "StarPU did not start: %s", strerror(-error)) : POLYAD_OK;
}

static polyad_status initialize(const struct cores *cores, struct workers workers, const char *scheduler)
{
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    starpu_conf_noworker(&conf);
    conf.precedence_over_environment_variables = 1;
    conf.catch_signals = 0;
    conf.sched_policy_name = scheduler;
    conf.ncpus = workers.cpus;
    conf.use_explicit_workers_bindid = 1;
    for (int worker = 0; worker < STARPU_NMAXWORKERS; worker++)
        conf.workers_bindid[worker] = cores->threads[worker % cores->thread_count];
    conf.ncuda = list_gpus(workers.gpu_kind == POLYAD_DEVICE_CUDA ? workers.gpus : 0, conf.workers_cuda_gpuid);
    conf.nopencl = list_gpus(workers.gpu_kind == POLYAD_DEVICE_OPENCL ? workers.gpus : 0, conf.workers_opencl_gpuid);
    conf.use_explicit_workers_cuda_gpuid = conf.ncuda > 0;
    conf.use_explicit_workers_opencl_gpuid = conf.nopencl > 0;
    /* OpenCL does not allow a copy into one part of a buffer while a kernel writes another. */
    conf.disable_asynchronous_opencl_copy = 1;
    /* A synchronous CUDA copy waits for the whole device, which is an error while another thread captures. */
    conf.disable_asynchronous_copy = conf.disable_asynchronous_cuda_copy = 0;
    return polyad_aside(launch_workers, &(struct launch){cores, &conf});
}

polyad_status polyad_start_starpu(const struct cores *cores, struct workers workers, const char *scheduler)
{
    struct bus_model bus = {.cores = cores->machine_cores,
                            .numa_nodes = cores->machine_numa_nodes,
                            .cuda_devices = devices_counted(workers, POLYAD_DEVICE_CUDA),
                            .opencl_devices = devices_counted(workers, POLYAD_DEVICE_OPENCL)};
    POLYAD_TRY(polyad_bus_model_write(&bus));
    struct environment environment = {0};
    adjust_environment(&environment, cores, workers);
    if (!getenv("STARPU_PERF_MODEL_DIR")) {
        static char assignment[sizeof "STARPU_PERF_MODEL_DIR=" + sizeof bus.folder];
        snprintf(assignment, sizeof assignment, "STARPU_PERF_MODEL_DIR=%s", bus.folder);
        polyad_environment_put(&environment, "STARPU_PERF_MODEL_DIR", assignment);
        polyad_environment_set(&environment, "STARPU_HOSTNAME", BUS_MODEL_HOST);
    }
    polyad_status status = environment.status == POLYAD_OK ? initialize(cores, workers, scheduler) : environment.status;
    polyad_environment_restore(&environment);
    polyad_bus_model_remove(&bus);
    return status;
}

void polyad_stop_starpu(void)
{
    int hook = starpu_idle_hook_register(give_way, NULL);
    starpu_resume();
    starpu_shutdown();
    starpu_idle_hook_deregister(hook);
}
