#include "backends/table.h"

const struct backend *const polyad_backends[MOST_BACKENDS + 1] = {
    &polyad_cpu_backend,
#ifdef HAVE_CUDA
    &polyad_cuda_backend,
#endif
#ifdef HAVE_OPENCL
    &polyad_opencl_backend,
#endif
};
