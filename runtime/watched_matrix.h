/* StarPU's matrix, with copies that a trace hears of. Nothing else in StarPU tells of each copy and its two ends. */
#ifndef RUNTIME_WATCHED_MATRIX_H
#define RUNTIME_WATCHED_MATRIX_H

#include "runtime/plan.h"

#include <starpu.h>

/* Registers a piece whose first row is at `home`, in this memory. */
starpu_data_handle_t polyad_register_watched(const polyad_plan *plan, struct piece piece, unsigned memory, void *home);

#endif
