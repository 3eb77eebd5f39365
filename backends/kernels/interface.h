/* What the host and the kernels agree on. This is C, CUDA and OpenCL C at once, so `long` stands for 64 bits. */
#ifndef BACKENDS_KERNELS_INTERFACE_H
#define BACKENDS_KERNELS_INTERFACE_H

#define FOR_EACH_KERNEL(X) \
    X(zero) \
    X(sum) \
    X(mttkrp) \
    X(mttkrp_carries) \
    X(row_systems) \
    X(row_solve) \
    X(gemm) \
    X(gram) \
    X(column_dots) \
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
    SYSTEM_TILE = 4
};

enum {
    ROWS_FACTOR,
    ROWS_SYSTEMS,
    ROWS_TO_SOLVER,
    ROWS_OF_MTTKRP,
    ROWS_FROM_SOLVER,
    ROWS_RELAXATION,
    ROWS_EXPLAINED,
    ROWS_ROOMS
};

/* The room in which row_method.cl solves one row, in f64: two squares and some vectors, all of whole blocks. */
enum {
    ROW_BLOCK = 8,
    ROW_VECTORS = 12,
    /* So many of a GPU's threads interleave their rooms, so that they read whole cache lines together. */
    ROW_LANES = 32
};
#define ROW_WIDTH(rank) (((rank) + ROW_BLOCK - 1) / ROW_BLOCK * ROW_BLOCK)
#define ROW_ROOM(rank) ((2 * (rank) + ROW_VECTORS) * ROW_WIDTH(rank))

struct kernel_operand {
    unsigned long address; /* with OpenCL, an offset into the buffer that is passed beside it */
    long rows;
    int columns, stride;
};

/* Every kernel takes just this. */
struct kernel_arguments {
    struct kernel_operand operands[KERNEL_OPERANDS];
    double reals[3];
    int integers[4];
    int operand_count;
};

#endif
