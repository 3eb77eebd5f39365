/* Choosing a trace's format by the file's name. */
#include "io/replace.h"
#include "io/trace/writers.h"

#include <errno.h>
#include <polyad/ranks.h>
#include <string.h>

static const struct {
    const char *ending;
    polyad_trace_writer *write;
} formats[] = {
    {".html", polyad_trace_write_html},
    {".json", polyad_trace_write_perfetto},
    {".dot", polyad_trace_write_dot},
};

struct request {
    polyad_trace_log log;
    polyad_trace_writer *write;
};

static polyad_status choose_writer(const char *path, polyad_trace_writer **write)
{
    if (!path)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the trace's path is NULL");
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < sizeof formats / sizeof *formats; i++) {
        *write = formats[i].write;
        if (strcasecmp(ending, formats[i].ending) == 0)
            return POLYAD_OK;
    }
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "a trace's name must end in .html, .json or .dot, unlike '%s'", path);
}

static polyad_status write_draft(const char *draft, const void *content)
{
    const struct request *request = content;
    FILE *file = fopen(draft, "we");
    if (!file)
        return polyad_fail(POLYAD_ERROR_FILE, "%s", strerror(errno));
    polyad_status status = request->write(&request->log, file);
    bool failed = ferror(file);
    return fclose(file) != 0 || failed ? polyad_fail(POLYAD_ERROR_FILE, "%s", strerror(errno)) : status;
}

polyad_status polyad_trace_check_path(const char *path)
{
    polyad_trace_writer *write = NULL;
    POLYAD_TRY(choose_writer(path, &write));
    return polyad_check_writable(path);
}

polyad_status polyad_trace_write(polyad_context *context, const char *path)
{
    struct request request = {0};
    POLYAD_TRY(polyad_trace_read(context, &request.log));
    polyad_status status = choose_writer(path, &request.write);
    if (status == POLYAD_OK && polyad_context_rank(context) == 0)
        status = polyad_replace_file(path, write_draft, &request);
    return polyad_ranks_agree(context, status);
}
