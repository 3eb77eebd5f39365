/* Least squares over observed entries only, where each row of a factor has normal equations of its own. */
#ifndef CODELETS_ROWS_H
#define CODELETS_ROWS_H

#include "codelets/mttkrp.h"

/* What an entry with the value x asks for: a target t, and a weight w. By default t = x and w = 1. */
struct row_targets {
    bool offset;   /* t = x - the element after the first `rank` of the entry's row of the one factor */
    bool implicit; /* t = 1 if x > 0, else 0; w = 1 + alpha |x|, of which the caller accounts for the 1 in A */
    double alpha;
};

/* How the sums are made. The CPU tells only the baseline from the others. All but the first take one factor. */
enum systems_method {
    SYSTEMS_IN_REGISTERS,
    SYSTEMS_BASELINE,
    SYSTEMS_BATCHED,
    SYSTEMS_STAGED,
    SYSTEMS_STAGED_VECTORS
};

struct row_systems_arguments {
    struct entry_format format;
    int64_t rank;
    struct row_targets targets;
    enum systems_method method;
    int team; /* a GPU's threads for each segment: a power of two up to 128, or 0 for a thread to each tile */
};

/* A system is the lower triangle of A, row after row, and then b and c as one more row. This is where a row begins. */
static inline int64_t system_row_start(int64_t row)
{
    return row * (row + 1) / 2;
}

/* The columns of a matrix with one system to a row. It is padded, so that the codelet `sum` can add such matrices. */
int64_t polyad_system_columns(int64_t rank, polyad_type type);

/* For `check`: the operand is so many systems of this rank, in the type of the first operand. */
polyad_status polyad_expect_systems(const polyad_call *call, int operand, int64_t rank, int64_t rows);

/*
 * (systems, segments, entries, factors...), with the operands of the MTTKRP: with k the product of an entry's rows of
 * the factors, each row of `systems` becomes the sums over its entries A of w k kᵀ, b of w t k and c of w t². It has
 * the factors' type.
 */
extern const polyad_codelet polyad_codelet_row_systems;

struct row_solve_arguments {
    int64_t rank;
    bool nonnegative;
    double l1, l2;
};

/*
 * (factor, explained, systems, scales, steering): replaces each row of the factor by the minimiser of the f of
 * codelets/update.h, in its units: G is A with SCALE_OF_MTTKRP on both sides plus l2 on the diagonal, and m is b times
 * SCALE_OF_MTTKRP. It is then relaxed, safeguarded and scaled as by `commit`. A singular system gives a finite, small
 * solution, and a row without entries zero. The first of the two f64 in `explained` grows by 2 m v - v (G - l2) v for
 * the row as written: the squared norm of its entries less its squared error.
 *
 * `explained` is 1 by 2, as is `steering`: the relaxation, and a ridge that adds to l2. A row without entries is
 * exactly zero, whatever the relaxation and the least value. Without constraint or l1, a singular system's solution is
 * the shortest.
 */
extern const polyad_codelet polyad_codelet_row_solve;

enum {
    ROW_SOLVE_FACTOR,
    ROW_SOLVE_EXPLAINED,
    ROW_SOLVE_SYSTEMS,
    ROW_SOLVE_SCALES,
    ROW_SOLVE_STEERING
};

#endif
