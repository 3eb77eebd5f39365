#ifndef BACKENDS_TABLE_H
#define BACKENDS_TABLE_H

#include "runtime/backend.h"

extern const struct backend polyad_cpu_backend, polyad_cuda_backend, polyad_opencl_backend;

#endif
