#include "cli/tracing.h"

#include "cli/common.h"
#include "cli/report.h"

#include <inttypes.h>
#include <polyad/ranks.h>
#include <polyad/trace.h>
#include <string.h>

static polyad_status check_trace_path(char *const *operands)
{
    POLYAD_TRY(polyad_trace_check_path(common.trace));
    if (common.output && strcmp(common.output, common.trace) == 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--trace and --output cannot both be %s", common.trace);
    for (; *operands; operands++)
        if (is_same_file(common.trace, *operands))
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "--trace %s is the input file, which would be lost",
                               common.trace);
    return POLYAD_OK;
}

static polyad_status begin_trace(polyad_context *context, const char *name, char *const *operands)
{
    POLYAD_TRY(polyad_ranks_agree(context, polyad_context_rank(context) == 0 ? check_trace_path(operands) : POLYAD_OK));
    polyad_trace_options options;
    polyad_trace_options_init(&options);
    char title[256];
    snprintf(title, sizeof title, "polyad %s %s", name, *operands ? basename(*operands) : "");
    options.title = title;
    return polyad_trace_begin(context, &options);
}

static polyad_status write_trace(polyad_context *context)
{
    POLYAD_TRY(polyad_trace_write(context, common.trace));
    polyad_trace_log log;
    POLYAD_TRY(polyad_trace_read(context, &log));
    if (log.spans_left_out)
        warning("the trace has the first %" PRId64 " of %" PRId64 " spans; POLYAD_TRACE_SPANS raises the limit",
                log.span_count, log.span_count + log.spans_left_out);
    return POLYAD_OK;
}

polyad_status run_traced(const command *c, polyad_context *context, char *const *operands)
{
    POLYAD_TRY(common.trace ? begin_trace(context, c->name, operands) : POLYAD_OK);
    POLYAD_TRY(c->run(context, operands));
    return common.trace ? write_trace(context) : POLYAD_OK;
}
