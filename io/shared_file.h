/* Whether a path names one file for all ranks, and not a different one on each machine's own disk. */
#ifndef IO_SHARED_FILE_H
#define IO_SHARED_FILE_H

#include "io/input.h"

/*
 * Collective. Rank 0 has opened the input. If that is a plain file, and all other ranks find the same, they open it
 * too; otherwise theirs stay zeroed.
 */
polyad_status polyad_input_share(polyad_context *context, const char *path, polyad_input *input, bool *is_shared);

#endif
