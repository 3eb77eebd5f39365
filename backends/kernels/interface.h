/* What the host and the kernels agree on. This is C, CUDA and OpenCL C at once, so `long` stands for 64 bits. */
#ifndef BACKENDS_KERNELS_INTERFACE_H
#define BACKENDS_KERNELS_INTERFACE_H

#ifndef __OPENCL_VERSION__ /* whose source begins with it */
#include "codelets/qr_arguments.h"
#endif

#define FOR_EACH_KERNEL(X) \
    X(zero) \
    X(sum) \
    X(mttkrp) \
    X(mttkrp_carries) \
    X(gemm) \
    X(gram) \
    X(column_dots) \
    X(qr_start) \
    X(qr_sweep) \
    X(qr_gram) \
    X(qr_cholesky) \
    X(qr_count) \
    X(qr_reveal) \
    X(qr_solve) \
    X(qr_basis) \
    X(hadamard) \
    X(inverse_load) \
    X(inverse_solve) \
    X(inverse_finish) \
    X(cp_rescale) \
    X(cp_residual)

enum {
    GROUP_SIZE = 256,
    KERNEL_OPERANDS = 21,

    SUM_GROUP_ELEMENTS = 8,
    GEMM_THREAD_ROWS = 4,
    GRAM_TILE = 4
};

/* The operands of the kernels that are not simply their codelet's. */
enum {
    SPARSE_OUT,
    SPARSE_SEGMENTS,
    SPARSE_ENTRIES,
    SPARSE_CARRIES,
    SPARSE_CARRY_ROWS,
    SPARSE_FACTORS
};

enum {
    INVERSE_OUT,
    INVERSE_SINGULAR,
    INVERSE_IN,
    INVERSE_SCALED,
    INVERSE_SOLUTION,
    INVERSE_VECTORS,
    INVERSE_ROTATIONS,
    INVERSE_INFO,
    INVERSE_OPERANDS
};

enum {
    QR_WORKSPACE = QR_PARENT_BOUNDS + 1, /* an operand, with a row for each factor */
    QR_LEAST_TEAM = 16,
    QR_REFLECTOR_SCALARS = QR_SWEEP_ROWS + 2
};

struct kernel_operand {
    unsigned long address; /* with OpenCL, an offset into the buffer that is passed beside it */
    long rows;
    int columns, stride;
};

/* Every kernel takes just this. */
struct kernel_arguments {
    struct kernel_operand operands[KERNEL_OPERANDS];
    double reals[2];
    int integers[3];
    int operand_count;
    struct qr_arguments qr;
};

#endif
