/* What the files that call cuBLAS share. */
#ifndef BACKENDS_CUDA_LIBRARIES_H
#define BACKENDS_CUDA_LIBRARIES_H

#include "backends/cuda/backend.h"
#include "backends/cuda/loader.h"

polyad_status polyad_cuda_check_blas(cublasStatus_t status);

/* The handle of the call's lane, set to use the call's workspace, which has polyad_cuda_blas_workspace bytes. */
polyad_status polyad_cuda_open_blas(const polyad_call *call, struct libraries **libraries, cublasHandle_t *handle);
size_t polyad_cuda_blas_workspace(const polyad_call *call);

/* For a partial MTTKRP: NULL unless cuBLAS can take it, and should be faster than the shared kernel. */
const polyad_implementation *polyad_cuda_find_dense(const polyad_call *call);

#endif
