/* A context on an MPI communicator. This is the only header with an MPI type, and polyad.h does not include it. */
#ifndef POLYAD_MPI_H
#define POLYAD_MPI_H

#include <polyad/ranks.h>

#include <mpi.h>

/* How a context shares MPI with its host. */
typedef struct polyad_mpi_options {
    bool host_runs_starpu_mpi; /* the host keeps StarPU-MPI running for as long as it uses the context */
    int64_t reserved[8];
} polyad_mpi_options;

/* Fills in the defaults. */
POLYAD_API void polyad_mpi_options_init(polyad_mpi_options *options);

/*
 * Makes a context on each rank of the communicator, which polyad duplicates. Every rank calls this, and later
 * polyad_context_destroy, before MPI_Finalize. Either options may be NULL. MPI must have been started by
 * MPI_Init_thread with MPI_THREAD_MULTIPLE, unless the communicator has one rank.
 *
 * Ranks of the communicator that are on one machine and are allowed the same cores share those out, and the GPUs.
 */
POLYAD_API polyad_status polyad_context_create_mpi(MPI_Comm communicator, const polyad_context_options *options,
                                                   const polyad_mpi_options *mpi_options, polyad_context **context);

#endif
