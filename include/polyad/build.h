/* What this copy of the library was built with. polyad_context_devices says what the machine has. */
#ifndef POLYAD_BUILD_H
#define POLYAD_BUILD_H

#include <polyad/device.h>

/* Whether it has the backend for the CPU, for CUDA or for OpenCL. */
POLYAD_API bool polyad_has_backend(polyad_device kind);

/* Whether it can run on several ranks. */
POLYAD_API bool polyad_has_mpi(void);

/* The release of the StarPU that is loaded: its major, minor and patch numbers. */
POLYAD_API void polyad_starpu_version(int numbers[3]);

#endif
