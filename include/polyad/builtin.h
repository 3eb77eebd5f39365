/*
 * The built-in codelets that are of use in other graphs. Each runs on the CPU, CUDA and OpenCL. Comments give the
 * operands in order.
 *
 * A padded matrix is f32 or f64, and has polyad_padded_columns columns; those that are not needed hold zeros. A small
 * matrix is f64 and symmetric, and may have spare columns after its square.
 */
#ifndef POLYAD_BUILTIN_H
#define POLYAD_BUILTIN_H

#include <polyad/codelet.h>

/* Rounds up to rows of 16 or 32 bytes, or of whole cache lines, so that fetching a row touches few lines. */
POLYAD_API int64_t polyad_padded_columns(int64_t columns, polyad_type type);

/* (out): all bytes zero. */
POLYAD_API const polyad_codelet polyad_codelet_zero;

/* (total, parts), padded: `parts` is matrices of the shape of `total`, one below another, added in a fixed order. */
POLYAD_API const polyad_codelet polyad_codelet_sum;

/* (out, a, b), of one type: out = a b, with as many columns of a as b has rows. `out` and b are padded. */
POLYAD_API const polyad_codelet polyad_codelet_gemm;

/*
 * (sum, a): sum += aᵀa on and below the diagonal, for as many columns as `sum` has rows. Above it is unspecified. a is
 * padded, and `sum` is f64 with the same columns.
 */
POLYAD_API const polyad_codelet polyad_codelet_gram;

/* (sum, a, b), with a and b padded: the one f64 row of `sum` += the dot product of each column of a with that of b. */
POLYAD_API const polyad_codelet polyad_codelet_column_dots;

/* (out, in, scale), with the first two padded: out = in with each column times the one f64 row of `scale`. */
POLYAD_API const polyad_codelet polyad_codelet_scale_columns;

/* (out, a, b), padded: row i * (rows of b) + j of `out` is the element-wise product of row i of a and row j of b. */
POLYAD_API const polyad_codelet polyad_codelet_khatri_rao;

/* (out, inputs...), small: the product element by element. Reads lower triangles; writes both, and zero spares. */
POLYAD_API const polyad_codelet polyad_codelet_hadamard;

/* The arguments of the two inverses. */
typedef struct polyad_inverse_arguments {
    /* With the matrix scaled to a unit diagonal, eigenvalues below this count as zero. */
    double tolerance;
} polyad_inverse_arguments;

/*
 * (inverse, singular, matrix), with those arguments: the inverse of a small positive semi-definite matrix, of which
 * both triangles are read. If it is singular, the one i32 in `singular` is set, and the result is the pseudo-inverse of
 * the scaled matrix, scaled back: it gives a least-squares solution that does not depend on how the columns are scaled.
 */
POLYAD_API const polyad_codelet polyad_codelet_cholesky_inverse;

/* The same, by an LU factorization. */
POLYAD_API const polyad_codelet polyad_codelet_lu_inverse;

#endif
