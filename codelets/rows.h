/* Least squares over observed entries only, where each row of a factor has normal equations of its own. */
#ifndef CODELETS_ROWS_H
#define CODELETS_ROWS_H

#include "codelets/mttkrp.h"

struct row_systems_arguments {
    struct entry_format format;
    int64_t rank;
};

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
 * (factor, explained, systems, scales, relaxation): replaces each row of the factor by the minimiser of the f of
 * codelets/update.h, in its units: G is A with SCALE_OF_MTTKRP on both sides plus l2 on the diagonal, and m is b times
 * SCALE_OF_MTTKRP. It is then relaxed, safeguarded and scaled as by `commit`. A singular system gives a finite, small
 * solution, and a row without entries zero. The first of the two f64 in `explained` grows by 2 m v - v (G - l2) v for
 * the row as written: the squared norm of its entries less its squared error.
 */
extern const polyad_codelet polyad_codelet_row_solve;

#endif
