/* The files on the command line: keeping inputs from being overwritten, and naming them in messages. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include <polyad/io.h>
#include <polyad/ranks.h>

/* Under mpirun, that one alone writes files. */
static inline bool is_first_rank(const polyad_context *context)
{
    return polyad_context_rank(context) == 0;
}

/* Whether `output` exists and is the file `input`, which may be "-". */
bool is_same_file(const char *output, const char *input);

/* Fails on the first rank if `output` is not NULL, and cannot be written as a .npz file or is the file `input`. */
polyad_status check_output(const polyad_context *context, const char *output, const char *input);

/* What messages call a path. */
const char *input_name(const char *path);

/* Puts the file's name before the message if `status` says that its content is at fault. */
polyad_status blame_file(polyad_status status, const char *path);

/* The same for a tensor that was refused. If that is for two entries at one place, it names their lines. */
polyad_status blame_tensor(polyad_status status, const char *path, const polyad_tensor_file *file);

#endif
