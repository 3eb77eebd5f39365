/* The solvers' operands and constants. The GPU kernels read this too, so it is C, CUDA and OpenCL C at once. */
#ifndef CODELETS_SOLVERS_CONSTANTS_H
#define CODELETS_SOLVERS_CONSTANTS_H

enum {
    SOLVE_SOLUTION,
    SOLVE_START,
    SOLVE_M,
    SOLVE_PREPARED,
    SOLVE_STATE
};

enum {
    COMMIT_FACTOR,
    COMMIT_SOLUTION,
    COMMIT_START,
    COMMIT_M,
    COMMIT_SYSTEM,
    COMMIT_SCALE,
    COMMIT_RELAXATION
};

/* The columns of the last row of `prepared`. */
enum {
    ADMM_PENALTY = 0,
    NESTEROV_STEP = 0,
    NESTEROV_MOMENTUM = 1
};

/* A product cannot leave zero, so MU replaces a start that is not positive by this share of |m|. */
#define MU_REVIVAL (1.0 / 1024)

/* Nesterov's method adds this times |v - start|² / 2 to f, which makes it strongly convex whatever G is. */
#define NESTEROV_PROXIMITY (1.0 / 128)

/* So does BPP, whose pivoting only ends on a definite matrix; but with just enough to outweigh the rounding in G. */
#define BPP_PROXIMITY(scalar_bytes) ((scalar_bytes) == 4 ? 1e-6 : 1e-12)

/* `commit` leaves no exact zeros, so the first guess takes for zero what is below this share of the row's largest. */
#define BPP_NEGLIGIBLE 1e-7

/* A slope above minus this share of the row's largest m is rounding, and does not free a variable. */
#define BPP_SLACK 1e-13

/* Rounding could still make it cycle. It then stops here, and cuts off what is negative. */
#define BPP_MOST_ROUNDS(rank) (100 + 50 * (rank))

enum {
    /* Exchanges of all wrong variables that may fail to lessen their number, before single exchanges take over. */
    BPP_CHANCES = 3,
    /* Power iterations that tighten the bound on an eigenvalue. */
    BOUND_ITERATIONS = 8
};

#endif
