/* Which hardware threads the CPU workers get. */
#ifndef RUNTIME_CORES_H
#define RUNTIME_CORES_H

#include "runtime/mpi/world.h"

#include <sched.h>
#include <starpu_config.h>

struct cores {
    unsigned threads[STARPU_MAXCPUS]; /* allowed, by hwloc's logical number: one of each core, then their siblings */
    cpu_set_t mask;                   /* the same, by the system's numbers */
    int numa_nodes[STARPU_MAXCPUS];   /* of each of those threads, by the system's numbers */
    int thread_count;
    int core_count;
    bool bindable;                         /* false on a made-up machine */
    int machine_cores, machine_numa_nodes; /* allowed or not */
    int64_t cache_bytes;
    char processor[100];
};

/* Unless the options name CPUs, a rank of a world gets only its share. `world` may be NULL. */
polyad_status polyad_find_cores(const polyad_context_options *options, const struct world *world, struct cores *cores);

/* The NUMA nodes that have workers, numbered from 0. */
struct domains {
    int count, workers;
    int of_worker[STARPU_MAXCPUS];
    int of_share[STARPU_MAXCPUS]; /* the same in ascending order: of each of `workers` equal shares of some data */
};

/* For workers on the first so many threads. */
void polyad_find_domains(const struct cores *cores, int workers, struct domains *domains);

#endif
