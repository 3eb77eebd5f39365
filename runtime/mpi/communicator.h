/* A world as the two files that call MPI see it. */
#ifndef RUNTIME_MPI_COMMUNICATOR_H
#define RUNTIME_MPI_COMMUNICATOR_H

#include "runtime/mpi/world.h"

#include <polyad/mpi.h>

struct communicator {
    struct world world;
    MPI_Comm for_setup;
    MPI_Comm for_plans; /* StarPU-MPI receives from any source on it, and replaces its error handler */
    polyad_mpi_options options;
};

static inline struct communicator *communicator_of(struct world *world)
{
    return (struct communicator *)world;
}

extern const struct courier_operations polyad_starpu_courier;

#endif
