#include "runtime/engine.h"
#include "runtime/mpi/world.h"
#include "runtime/trace/hooks.h"

#include <polyad/memory.h>

#include <time.h>

void polyad_context_options_init(polyad_context_options *options)
{
    *options = (polyad_context_options){0};
}

polyad_status polyad_context_create_in(struct world *world, const polyad_context_options *options,
                                       polyad_context **context)
{
    polyad_context_options defaults;
    polyad_context_options_init(&defaults);
    if (!options)
        options = &defaults;
    *context = NULL;
    if (options->threads < 0 || options->gpu_memory_bytes < 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the number of threads and the GPU memory cannot be negative");
    if (options->cpu_count < 0 || !options->cpus != !options->cpu_count)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "choosing CPUs needs both their numbers and a positive count");
    if ((unsigned)options->device > POLYAD_DEVICE_ALL || options->gpus >> POLYAD_MAX_GPUS)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the device is unknown, or a GPU's number is above %d",
                           POLYAD_MAX_GPUS);
    if (options->gpus && options->device <= POLYAD_DEVICE_CPU)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "choosing GPUs by number needs the device cuda, opencl or all");
    polyad_context *made = NULL;
    POLYAD_TRY(polyad_allocate(&made, 1, sizeof *made, "a context"));
    made->world = world;
    polyad_status status = polyad_engine_join(options, made);
    if (status != POLYAD_OK) {
        polyad_free(made);
        return status;
    }
    /* An absent device should not be found only after the input has been read. */
    polyad_placement placement;
    status = polyad_context_place(made, &(polyad_job_size){0}, &placement);
    if (status == POLYAD_OK) {
        *context = made;
    } else {
        made->world = NULL;
        polyad_context_destroy(made);
    }
    return status;
}

polyad_status polyad_context_create(const polyad_context_options *options, polyad_context **context)
{
    POLYAD_TRY(polyad_context_create_in(NULL, options, context));
    return polyad_trace_open_context(context);
}

void polyad_context_destroy(polyad_context *context)
{
    if (!context)
        return;
    polyad_trace_close_context(context);
    polyad_engine_leave();
    if (context->world)
        context->world->setup->destroy(context->world);
    polyad_free(context);
}

polyad_status polyad_context_add_backend(polyad_context *context, const polyad_backend *backend)
{
    if (!backend || !backend->find || backend->device < POLYAD_DEVICE_CPU || backend->device >= POLYAD_DEVICE_ALL)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a backend needs a `find`, and the device cpu, cuda or opencl");
    if (context->backend_count == POLYAD_MAX_BACKENDS)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a context can have only %d backends", POLYAD_MAX_BACKENDS);
    context->backends[context->backend_count++] = *backend;
    return POLYAD_OK;
}

int polyad_context_threads(const polyad_context *context)
{
    return context->threads;
}

int64_t polyad_context_cache_bytes(const polyad_context *context)
{
    return context->cache_bytes;
}

double polyad_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
