/* cuBLAS and cuSOLVER are loaded when a call first needs them: linking them would cost every run 250 MB. */
#ifndef BACKENDS_CUDA_LOADER_H
#define BACKENDS_CUDA_LOADER_H

#include <polyad/status.h>

#include <cublas_v2.h>
#include <cusolverDn.h>

#define BLAS_FUNCTIONS(X) \
    X(cublasCreate_v2) \
    X(cublasDestroy_v2) \
    X(cublasSetStream_v2) \
    X(cublasSetWorkspace_v2) \
    X(cublasDgemmStridedBatched) \
    X(cublasSgemmStridedBatched) \
    X(cublasDgemm_v2) \
    X(cublasSgemm_v2)

#define SOLVER_FUNCTIONS(X) \
    X(cusolverDnCreate) \
    X(cusolverDnDestroy) \
    X(cusolverDnSetStream) \
    X(cusolverDnDpotrf_bufferSize) \
    X(cusolverDnDpotrf) \
    X(cusolverDnDpotrs) \
    X(cusolverDnDgetrf_bufferSize) \
    X(cusolverDnDgetrf) \
    X(cusolverDnDgetrs)

#define FUNCTION_MEMBER(name) __typeof__(name) *(name);

struct libraries {
    BLAS_FUNCTIONS(FUNCTION_MEMBER)
    SOLVER_FUNCTIONS(FUNCTION_MEMBER)
};

/* Each fills in its own functions. The library stays loaded. */
polyad_status polyad_cuda_load_blas(struct libraries *libraries);
polyad_status polyad_cuda_load_solver(struct libraries *libraries);

#endif
