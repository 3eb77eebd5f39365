#include "cli/files.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_same_file(const char *output, const char *input)
{
    struct stat in, out;
    int found = strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &in) : stat(input, &in);
    return found == 0 && stat(output, &out) == 0 && in.st_dev == out.st_dev && in.st_ino == out.st_ino;
}

polyad_status check_output(const polyad_context *context, const char *output, const char *input)
{
    if (!output || !is_first_rank(context))
        return POLYAD_OK;
    if (strcmp(output, "-") == 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the output must be a file: results cannot go to standard output");
    if (is_same_file(output, input))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the output %s is the input file, which would be lost", output);
    return polyad_check_npz_path(output);
}

const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

polyad_status blame_file(polyad_status status, const char *path)
{
    if (status != POLYAD_ERROR_INPUT)
        return status;
    return polyad_fail(status, "%s: %s", input_name(path), polyad_error_message());
}

polyad_status blame_tensor(polyad_status status, const char *path, const polyad_tensor_file *file)
{
    polyad_status repeat = status == POLYAD_ERROR_INPUT ? polyad_tensor_file_find_repeat(file) : POLYAD_OK;
    return blame_file(repeat == POLYAD_OK ? status : repeat, path);
}
