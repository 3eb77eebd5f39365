#include "runtime/devices.h"

#include "runtime/aside.h"
#include "runtime/backend.h"
#include "runtime/engine.h"
#include "runtime/mpi/world.h"

#include <math.h>
#include <stdio.h>

/* Starting a GPU's driver, its libraries and our kernels. */
#define GPU_START_SECONDS 1.0
/* What a plan adds to a job's own data, and what the driver and its libraries take later. */
#define MEMORY_MARGIN 1.25
#define USABLE_MEMORY_SHARE 0.9

const char *polyad_device_name(polyad_device device)
{
    static const char *const names[] = {"auto", "cpu", "cuda", "opencl", "all"};
    return (size_t)device < sizeof names / sizeof *names ? names[device] : "an unknown device";
}

double polyad_device_seconds(const polyad_device_info *device, polyad_cost cost)
{
    const polyad_cost *rate = &device->per_second;
    return device->seconds_per_call +
           fmax(0, cost.flops / rate->flops + cost.bytes / rate->bytes + cost.fetched_bytes / rate->fetched_bytes);
}

polyad_placement polyad_cpu_placement(const polyad_context *context)
{
    polyad_placement placement = {.device = POLYAD_DEVICE_CPU,
                                  .workers = context->threads,
                                  .info = {.kind = POLYAD_DEVICE_CPU,
                                           .number = 1,
                                           .is_processor = true,
                                           .per_second = {50e9, 10e9, 10e9},
                                           .seconds_per_call = 50e-9}};
    snprintf(placement.info.name, sizeof placement.info.name, "%s", context->processor);
    return placement;
}

struct inquiry {
    const struct backend *backend;
    int index;
    polyad_device_info *info;
};

static polyad_status inquire(void *argument)
{
    const struct inquiry *inquiry = argument;
    return inquiry->backend->gpus->describe(inquiry->index, inquiry->info);
}

/* The GPU of this index, or with -1 the reason why there is none. Says whether it is usable. */
static bool describe(const polyad_context *context, polyad_device kind, int index, polyad_device_info *info)
{
    const struct backend *backend = backend_of(kind);
    *info = (polyad_device_info){.kind = kind, .number = index + 1};
    polyad_status status = POLYAD_ERROR_DEVICE;
    if (!backend)
        polyad_fail(status, "polyad or its StarPU was built without %s", polyad_device_name(kind));
    else if (index >= 0 && (status = polyad_engine_check_gpu(kind, index)) == POLYAD_OK)
        status = polyad_aside(inquire, &(struct inquiry){backend, index, info});
    if (status != POLYAD_OK)
        snprintf(info->problem, sizeof info->problem, "%s", polyad_error_message());
    info->memory_bytes = (int64_t)(USABLE_MEMORY_SHARE * (double)info->memory_bytes);
    if (context->options.gpu_memory_bytes && context->options.gpu_memory_bytes < info->memory_bytes)
        info->memory_bytes = context->options.gpu_memory_bytes;
    return status == POLYAD_OK;
}

static int gpu_count(polyad_device kind)
{
    return backend_of(kind) ? backend_of(kind)->gpus->count() : 0;
}

int polyad_context_devices(const polyad_context *context, polyad_device_info *devices, int capacity)
{
    int count = 0;
    if (count < capacity)
        devices[count++] = polyad_cpu_placement(context).info;
    for (polyad_device kind = POLYAD_DEVICE_CUDA; kind < POLYAD_DEVICE_ALL; kind++) {
        int gpus = gpu_count(kind);
        for (int index = gpus ? 0 : -1; index < gpus && count < capacity; index++)
            describe(context, kind, index, &devices[count++]);
    }
    return count;
}

static polyad_status refuse(const polyad_device_info *info)
{
    const char *kind = polyad_device_name(info->kind);
    if (info->number == 0)
        return polyad_fail(POLYAD_ERROR_DEVICE, "there is no %s device: %s", kind, info->problem);
    return polyad_fail(POLYAD_ERROR_DEVICE, "%s device %d cannot be used: %s", kind, info->number, info->problem);
}

static void add_gpu(polyad_placement *placement, const polyad_device_info *info)
{
    if (!placement->gpus || info->memory_bytes < placement->info.memory_bytes)
        placement->info = *info;
    placement->gpus |= 1U << (info->number - 1);
    placement->workers++;
}

/* The GPUs that the options name; else the first usable one, or each. Processors count only with `processors`. */
static polyad_status find_gpus(const polyad_context *context, polyad_device kind, bool processors,
                               polyad_placement *placement)
{
    uint32_t named = context->options.gpus;
    bool several = named || context->options.device == POLYAD_DEVICE_ALL;
    *placement = (polyad_placement){.device = kind};
    polyad_device_info info;
    int count = gpu_count(kind);
    if (count == 0 && !describe(context, kind, -1, &info))
        return refuse(&info);
    if (count < POLYAD_MAX_GPUS && named >> count)
        return polyad_fail(POLYAD_ERROR_DEVICE, "there is no %s device %d; the last is %d", polyad_device_name(kind),
                           32 - __builtin_clz(named), count);
    polyad_fail(POLYAD_ERROR_DEVICE, "there is no %s device but the processor", polyad_device_name(kind));
    /* The ranks on a machine share out its GPUs. */
    struct span own = context->world && !named ? share_of(context->world->machine, count) : (struct span){0, count};
    for (int index = (int)own.begin; index < own.end && index < POLYAD_MAX_GPUS && (several || !placement->gpus);
         index++) {
        if (named && !(named >> index & 1))
            continue;
        if (!describe(context, kind, index, &info)) {
            refuse(&info);
            if (named)
                return POLYAD_ERROR_DEVICE;
        } else if (processors || !info.is_processor) {
            add_gpu(placement, &info);
        }
    }
    return placement->gpus ? POLYAD_OK : POLYAD_ERROR_DEVICE;
}

static bool find_any_gpus(const polyad_context *context, bool processors, polyad_placement *placement)
{
    for (const struct backend *const *backend = polyad_backends + 1; *backend; backend++)
        if (find_gpus(context, (*backend)->kind, processors, placement) == POLYAD_OK)
            return true;
    return false;
}

static double gpu_seconds(const polyad_job_size *job, const polyad_placement *gpu)
{
    double memory = (double)gpu->info.memory_bytes / MEMORY_MARGIN;
    if (job->written_bytes > memory)
        return INFINITY;
    double bytes = job->written_bytes + job->constant_bytes;
    double moved = 2 * job->written_bytes + job->constant_bytes * (bytes > memory ? job->passes : 1);
    return GPU_START_SECONDS + moved / BUS_BYTES_PER_SECOND +
           job->passes * polyad_device_seconds(&gpu->info, job->cost) / gpu->workers;
}

static void place_fastest(const polyad_context *context, const polyad_job_size *job, polyad_placement *placement)
{
    double cpu_seconds = job->passes * polyad_device_seconds(&placement->info, job->cost) / placement->workers;
    polyad_placement gpu;
    if (cpu_seconds > GPU_START_SECONDS && find_any_gpus(context, false, &gpu) && polyad_engine_can_serve(&gpu) &&
        gpu_seconds(job, &gpu) < cpu_seconds)
        *placement = gpu;
}

static polyad_status place_everywhere(const polyad_context *context, polyad_placement *placement)
{
    polyad_placement gpus;
    if (!find_any_gpus(context, false, &gpus) && !find_any_gpus(context, true, &gpus))
        return context->options.gpus ? POLYAD_ERROR_DEVICE : POLYAD_OK;
    *placement = gpus;
    placement->device = POLYAD_DEVICE_ALL;
    placement->workers += polyad_engine_cpu_workers(gpus.gpus);
    return POLYAD_OK;
}

polyad_status polyad_context_place(const polyad_context *context, const polyad_job_size *job,
                                   polyad_placement *placement)
{
    polyad_device device = context->options.device;
    *placement = polyad_cpu_placement(context);
    if (device == POLYAD_DEVICE_AUTO)
        place_fastest(context, job, placement);
    if (device == POLYAD_DEVICE_AUTO || device == POLYAD_DEVICE_CPU)
        return POLYAD_OK;
    if (device == POLYAD_DEVICE_ALL)
        return place_everywhere(context, placement);
    return find_gpus(context, device, false, placement) == POLYAD_OK ? POLYAD_OK
                                                                     : find_gpus(context, device, true, placement);
}
