/* What the host and the kernels agree on. This is C, CUDA and OpenCL C at once, so `long` stands for 64 bits. */
#ifndef BACKENDS_KERNELS_INTERFACE_H
#define BACKENDS_KERNELS_INTERFACE_H

/* The OpenCL source is the files one after another, and has these already. */
#ifndef __OPENCL_VERSION__
#include "codelets/als_tally.h"
#include "codelets/qr_arguments.h"
#include "codelets/solvers/constants.h"
#endif

#define FOR_EACH_KERNEL(X) \
    X(zero) \
    X(sum) \
    X(mttkrp) \
    X(mttkrp_carries) \
    X(partial_mttkrp) \
    X(multi_ttv) \
    X(sum_few) \
    X(khatri_rao) \
    X(row_systems) \
    X(row_systems_baseline) \
    X(row_systems_batched) \
    X(row_systems_staged) \
    X(row_systems_vectors) \
    X(row_solve) \
    X(als_solve) \
    X(als_solve_unclear) \
    X(als_cg) \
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
    X(cp_system) \
    X(cp_scales) \
    X(cp_unscale) \
    X(scale_columns) \
    X(relax) \
    X(copy_system) \
    X(shifted_inverse) \
    X(commit) \
    X(mu) \
    X(hals) \
    X(bpp) \
    X(admm) \
    X(nesterov_prepare) \
    X(nesterov) \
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
    INVERSE_INFO
};

/* A group's tile of a partial MTTKRP, and how many terms it takes at a time. */
enum {
    DENSE_THREAD_SIDE = 4,
    DENSE_THREADS_ACROSS = 8,
    DENSE_THREADS_DOWN = GROUP_SIZE / DENSE_THREADS_ACROSS,
    DENSE_TILE_ROWS = DENSE_THREADS_DOWN * DENSE_THREAD_SIDE,
    DENSE_TILE_COLUMNS = DENSE_THREADS_ACROSS * DENSE_THREAD_SIDE,
    DENSE_TERMS = GROUP_SIZE / DENSE_TILE_COLUMNS, /* so each thread loads one element of the factor */
    DENSE_LOADS = DENSE_TILE_ROWS * DENSE_TERMS / GROUP_SIZE
};

/* The operand after BPP's own. */
enum {
    BPP_WORKSPACE = 4
};

/* A thread's column of BPP's workspace: these vectors, and then a triangle. */
enum {
    BPP_SIDES,
    BPP_PASSIVE,
    BPP_WRONG,
    BPP_MEMBERS,
    BPP_VALUES,
    BPP_VECTORS
};

enum {
    SYSTEM_TILE = 4,
    /* A thread's share of the local memory in which its team stages entries. */
    STAGE_SCALARS = 12
};
/* A staged entry is its `rank` elements, its target and its weight, in whole tiles. */
#define STAGE_LINE(rank) (((rank) + 1) / SYSTEM_TILE * SYSTEM_TILE + SYSTEM_TILE)

/* What steps[] hold for the kernels that read entries by rows. reals[0] is alpha. */
enum {
    ROWS_TEAM,
    ROWS_OFFSET,
    ROWS_IMPLICIT,
    ROWS_CG_STEPS
};

/* The operands of als.cl. The solvers have the first four in common, and then their own. */
enum {
    ALS_KERNEL_FACTOR,
    ALS_KERNEL_TALLIES,
    ALS_KERNEL_ENDS,
    ALS_KERNEL_SHARED,
    ALS_KERNEL_SYSTEMS,
    ALS_KERNEL_TRIANGLES,
    ALS_KERNEL_ROOMS,
    ALS_KERNEL_ENTRIES = ALS_KERNEL_SYSTEMS,
    ALS_KERNEL_FIXED,
    ALS_KERNEL_VECTORS,
    ALS_KERNEL_MULTIPLES
};

/* A row's vectors in conjugate gradients. */
enum {
    CG_SOLUTION,
    CG_RESIDUAL,
    CG_DIRECTION,
    CG_PRODUCT,
    CG_VECTORS
};

enum {
    ROWS_FACTOR,
    ROWS_SYSTEMS,
    ROWS_TO_SOLVER,
    ROWS_OF_MTTKRP,
    ROWS_FROM_SOLVER,
    ROWS_STEERING,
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

/* The room in which row_cholesky.cl solves one: the system, its pivots' reciprocals and a panel. */
enum {
    CHOLESKY_PANEL = 4
};
#define TRIANGLE(rows) ((rows) * ((rows) + 1) / 2)
#define CHOLESKY_ROOM(rank) (TRIANGLE((rank) + 1) + (1 + CHOLESKY_PANEL) * (rank))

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
    long steps[4];
    double reals[3];
    int integers[4];
    int operand_count;
    struct qr_arguments qr;
};

#endif
