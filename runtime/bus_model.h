/*
 * Unless it finds files that describe this machine's buses, StarPU measures them at start-up. That takes seconds,
 * writes to the home folder, and resets every GPU, which destroys a host's CUDA state. So it is given nominal figures
 * in a folder that exists only while it starts.
 */
#ifndef RUNTIME_BUS_MODEL_H
#define RUNTIME_BUS_MODEL_H

#include <polyad/status.h>

/* For STARPU_HOSTNAME. */
#define BUS_MODEL_HOST "polyad"

/* The counts must be those that StarPU will find, or it measures after all. */
struct bus_model {
    int cores, numa_nodes, cuda_devices, opencl_devices;
    char folder[200]; /* for STARPU_PERF_MODEL_DIR, which StarPU cuts at 255 bytes with the file names */
};

polyad_status polyad_bus_model_write(struct bus_model *model);
void polyad_bus_model_remove(const struct bus_model *model);

#endif
