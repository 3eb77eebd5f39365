/* The CUDA backend. */
#ifndef BACKENDS_CUDA_BACKEND_H
#define BACKENDS_CUDA_BACKEND_H

#include "backends/kernels/launch.h"
#include "runtime/list.h"

#include <cuda_runtime_api.h>

struct lane {
    struct launcher launcher;
    struct gpu *gpu;
    cudaStream_t stream;
    void *blas, *solver; /* the libraries' handles, made on first use */
};

struct gpu {
    int index;
    struct lane lanes[LANES];
    LIST(cudaEvent_t) marks; /* of the capture in progress */
    struct libraries *libraries;
};

/* By kernel, then f64 and f32. */
extern const void *const polyad_cuda_kernels[KERNEL_COUNT][2];

extern const struct capture_operations polyad_cuda_capture;

polyad_status polyad_cuda_check(cudaError_t error, const char *doing);

/* Where cuBLAS or cuSOLVER should be faster than the shared kernels; otherwise NULL. */
const polyad_implementation *polyad_cuda_find_in_libraries(const polyad_codelet *codelet, const polyad_call *call);
void polyad_cuda_close_libraries(struct gpu *gpu);

#endif
