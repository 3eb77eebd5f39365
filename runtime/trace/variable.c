/* POLYAD_TRACE, which traces a program that was not written for it. A launcher may pass it only to rank 0. */
#include "runtime/environment.h"
#include "runtime/trace/hooks.h"
#include "runtime/trace/trace.h"

#include <limits.h>
#include <polyad/ranks.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct request {
    char path[PATH_MAX];
    int64_t max_spans;
};

/* The path is checked now, since destroying the context has no way to report a failure. */
static polyad_status read_request(struct request *request)
{
    const char *path = polyad_getenv("POLYAD_TRACE");
    if (!path || !*path)
        return POLYAD_OK;
    polyad_trace_options options;
    polyad_trace_options_init(&options);
    request->max_spans = options.max_spans;
    snprintf(request->path, sizeof request->path, "%s", path);
    polyad_status status = polyad_trace_check_path(path);
    return status == POLYAD_OK ? status : polyad_fail(status, "POLYAD_TRACE: %s", polyad_error_message());
}

static polyad_status grant(polyad_context *context, const struct request *request)
{
    POLYAD_TRY(polyad_trace_begin(context, &(polyad_trace_options){.max_spans = request->max_spans}));
    context->trace_path = strdup(request->path);
    return context->trace_path ? POLYAD_OK : polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory for a trace");
}

static polyad_status open_trace(polyad_context *context)
{
    struct request request = {0};
    POLYAD_TRY(polyad_ranks_agree(context, polyad_context_rank(context) == 0 ? read_request(&request) : POLYAD_OK));
    POLYAD_TRY(polyad_ranks_broadcast(context, 0, &request, sizeof request));
    return *request.path ? polyad_ranks_agree(context, grant(context, &request)) : POLYAD_OK;
}

polyad_status polyad_trace_open_context(polyad_context **context)
{
    polyad_status status = open_trace(*context);
    if (status != POLYAD_OK) {
        free((*context)->trace_path);
        (*context)->trace_path = NULL;
        polyad_context_destroy(*context);
        *context = NULL;
    }
    return status;
}

/* A context that ran nothing does not replace the trace of one that did. */
void polyad_trace_close_context(polyad_context *context)
{
    int64_t runs = context->trace ? context->trace->runs.count : 0;
    if (context->trace_path && polyad_ranks_reduce(context, POLYAD_MAX, POLYAD_I64, &runs, 1) == POLYAD_OK && runs)
        polyad_trace_write(context, context->trace_path);
    free(context->trace_path);
    polyad_trace_end(context);
}
