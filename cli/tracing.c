#include "cli/tracing.h"

#include "cli/common.h"
#include "cli/files.h"
#include "cli/report.h"

#include <inttypes.h>
#include <polyad/ranks.h>
#include <polyad/trace.h>
#include <string.h>

static polyad_status check_differs(const char *path)
{
    if (strcmp(common.trace, path) != 0 && !is_same_file(common.trace, path))
        return POLYAD_OK;
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "--trace %s is also an input or output, which would be lost",
                       common.trace);
}

static polyad_status check_trace_path(const command *c, char *const *operands)
{
    POLYAD_TRY(polyad_trace_check_path(common.trace));
    for (; *operands; operands++)
        POLYAD_TRY(check_differs(*operands));
    for (const command_option *const *table = c->options; *table; table++)
        for (const command_option *o = *table; o->name; o++)
            POLYAD_TRY(o->text && *o->text && o->text != &common.trace ? check_differs(*o->text) : POLYAD_OK);
    return POLYAD_OK;
}

static polyad_status begin_trace(const command *c, polyad_context *context, char *const *operands)
{
    POLYAD_TRY(polyad_ranks_agree(context, is_first_rank(context) ? check_trace_path(c, operands) : POLYAD_OK));
    polyad_trace_options options;
    polyad_trace_options_init(&options);
    char title[256];
    snprintf(title, sizeof title, "polyad %s %s", c->name, *operands ? basename(*operands) : "");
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
    POLYAD_TRY(common.trace ? begin_trace(c, context, operands) : POLYAD_OK);
    POLYAD_TRY(c->run(context, operands));
    return common.trace ? write_trace(context) : POLYAD_OK;
}
