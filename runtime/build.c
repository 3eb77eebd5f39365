#include "runtime/backend.h"

#include <polyad/build.h>
#include <starpu.h>

bool polyad_has_backend(polyad_device kind)
{
    return backend_of(kind) != NULL;
}

bool polyad_has_mpi(void)
{
#ifdef HAVE_MPI
    return true;
#else
    return false;
#endif
}

void polyad_starpu_version(int numbers[3])
{
    starpu_get_version(&numbers[0], &numbers[1], &numbers[2]);
}
