/* Least squares over observed entries only, where each row of a factor has normal equations of its own. */
#ifndef CODELETS_ROWS_H
#define CODELETS_ROWS_H

#include "codelets/mttkrp.h"

struct row_systems_arguments {
    struct entry_format format;
    int64_t rank;
};

/* A system is the lower triangle of A, row after row, and then b as one more row. This is where a row begins. */
static inline int64_t system_row_start(int64_t row)
{
    return row * (row + 1) / 2;
}

/* The columns of a matrix with one system to a row. It is padded, so that the codelet `sum` can add such matrices. */
int64_t polyad_system_columns(int64_t rank, polyad_type type);

/*
 * (systems, segments, entries, factors...), with the operands of the MTTKRP: with k the product of an entry's rows of
 * the factors and x its value, each row of `systems` becomes A = the sum of k kᵀ and b = the sum of x k over its
 * entries. It has the factors' type.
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
