#include "runtime/engine.h"

#include <polyad/memory.h>

#include <time.h>

void polyad_context_options_init(polyad_context_options *options)
{
    *options = (polyad_context_options){0};
}

polyad_status polyad_context_create(const polyad_context_options *options, polyad_context **context)
{
    polyad_context_options defaults;
    polyad_context_options_init(&defaults);
    if (!options)
        options = &defaults;
    *context = NULL;
    if (options->threads < 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the number of threads is %d, but cannot be negative",
                           options->threads);
    POLYAD_TRY(polyad_allocate(context, 1, sizeof **context, "a context"));
    polyad_status status = polyad_engine_join(options, *context);
    if (status != POLYAD_OK) {
        polyad_free(*context);
        *context = NULL;
    }
    return status;
}

void polyad_context_destroy(polyad_context *context)
{
    if (context)
        polyad_engine_leave();
    polyad_free(context);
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
