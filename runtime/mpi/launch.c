/* Starting and ending MPI for a program that mpirun or srun may have launched. */
#include "runtime/engine.h"

#include <polyad/ranks.h>

#include <stdlib.h>
#include <string.h>

/* Starting MPI takes tenths of a second, so a process by itself does not. */
static bool is_one_of_several(void)
{
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        const char *size = getenv(sizes[i]);
        if (size)
            return strcmp(size, "1") != 0;
    }
    return getenv("PMIX_RANK") != NULL;
}

#ifdef HAVE_MPI

#include <polyad/mpi.h>

polyad_status polyad_launch_join(int *rank)
{
    *rank = 0;
    if (!is_one_of_several())
        return POLYAD_OK;
    int level;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level) != MPI_SUCCESS)
        return polyad_fail(POLYAD_ERROR_DEVICE, "MPI did not start");
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    return POLYAD_OK;
}

polyad_status polyad_launch_context(const polyad_context_options *options, polyad_context **context)
{
    if (!is_one_of_several())
        return polyad_context_create(options, context);
    POLYAD_TRY(polyad_context_create_mpi(MPI_COMM_WORLD, options, NULL, context));
    /* This thread touches the rank's part of the input first, which decides the NUMA node that it lies on. */
    polyad_engine_bind_caller();
    return POLYAD_OK;
}

void polyad_launch_leave(void)
{
    int started;
    MPI_Initialized(&started);
    if (started && is_one_of_several())
        MPI_Finalize();
}

#else

polyad_status polyad_launch_join(int *rank)
{
    *rank = 0;
    if (!is_one_of_several())
        return POLYAD_OK;
    return polyad_fail(POLYAD_ERROR_DEVICE, "polyad was built without MPI, so it cannot run on several ranks");
}

polyad_status polyad_launch_context(const polyad_context_options *options, polyad_context **context)
{
    return polyad_context_create(options, context);
}

void polyad_launch_leave(void)
{
}

#endif
