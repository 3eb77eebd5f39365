/* Which hardware threads the CPU workers get. */
#ifndef RUNTIME_CORES_H
#define RUNTIME_CORES_H

#include "runtime/mpi/world.h"

#include <sched.h>
#include <starpu_config.h>

struct cores {
    unsigned threads[STARPU_MAXCPUS]; /* allowed, by hwloc's logical number: one of each core, then their siblings */
    cpu_set_t mask;                   /* the same, by the system's numbers */
    int thread_count;
    int core_count;
    bool bindable;                         /* false on a made-up machine */
    int machine_cores, machine_numa_nodes; /* allowed or not */
    int64_t cache_bytes;
    char processor[100];
};

/* Unless the options name CPUs, a rank of a world gets only its share. `world` may be NULL. */
polyad_status polyad_find_cores(const polyad_context_options *options, const struct world *world, struct cores *cores);

#endif
