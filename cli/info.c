#include "cli/command.h"
#include "cli/common.h"
#include "cli/report.h"

static polyad_status report(polyad_context *context, const char *path, const polyad_tensor_file *file)
{
    polyad_tensor_summary summary;
    POLYAD_TRY(blame_file(polyad_tensor_summarize(context, &file->tensor, &summary), path));
    if (common.json)
        return print_json(tensor_json(path, file, &summary), json_object());
    describe_tensor(stdout, file, &summary);
    return POLYAD_OK;
}

static polyad_status run(polyad_context *context, char *const *operands)
{
    polyad_read_options options = read_options();
    polyad_tensor_file file;
    POLYAD_TRY(polyad_tensor_read(context, operands[0], &options, &file));
    polyad_status status = report(context, operands[0], &file);
    polyad_tensor_file_free(&file);
    return status;
}

const command info_command = {
    .name = "info",
    .summary = "check a tensor file and describe it",
    .operands = {"FILE"},
    .description = "Reads a tensor as the solvers do, and prints its format, index base, shape, entries,\n"
                   "duplicates, missing and negative values, empty slices and norm. FILE may be gzipped,\n"
                   "or - for standard input.\n",
    .examples = "  polyad info data.tns.gz\n"
                "  xzcat data.tns.xz | polyad info - --json\n",
    .options = {absent_options, reading_options, json_options, general_options},
    .run = run,
};
