/* Entries of a sparse tensor that give the same place. */
#ifndef IO_REPEATS_H
#define IO_REPEATS_H

#include <polyad/io.h>

/* Stores for each entry the last before it at the same place, or -1. NaN is no entry. Free it with polyad_free. */
polyad_status polyad_link_repeats(const polyad_tensor *sparse, int64_t **earlier);

#endif
