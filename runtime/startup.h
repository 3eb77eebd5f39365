/* Starting StarPU without disturbing the host. */
#ifndef RUNTIME_STARTUP_H
#define RUNTIME_STARTUP_H

#include "runtime/cores.h"

#include <polyad/device.h>

struct workers {
    int cpus;
    polyad_device gpu_kind;
    uint32_t gpus;
};

/* Sets `found` to StarPU's own string. */
polyad_status polyad_find_scheduler(const char *name, const char **found);

/* It is paused after the first of these, and must be before the second. */
polyad_status polyad_start_starpu(const struct cores *cores, struct workers workers, const char *scheduler);
void polyad_stop_starpu(void);

/* How many GPUs of a kind this StarPU was built for. */
int polyad_most_gpus(polyad_device kind);

/* The GPUs of a kind that the running StarPU has workers for. */
uint32_t polyad_running_gpus(polyad_device kind);

/* What StarPU made for a GPU that its backend must share, or NULL. */
void *polyad_gpu_context(polyad_device kind, int index);

#endif
