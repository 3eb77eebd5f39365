/* Operations on small symmetric matrices in f64. They have one row for each component, and may have spare columns. */
#ifndef CODELETS_SMALL_H
#define CODELETS_SMALL_H

#include <polyad/codelet.h>

/* (out, inputs...): the product element by element. Reads lower triangles; writes both, and zero spare columns. */
extern const polyad_codelet polyad_codelet_hadamard;

struct inverse_arguments {
    /* With the matrix scaled to a unit diagonal, eigenvalues below this count as zero. */
    double tolerance;
};

/*
 * (inverse, singular, matrix): the inverse of a positive semi-definite matrix. If it is singular, the flag `singular`
 * is set, and the result is the pseudo-inverse of the scaled matrix, scaled back: it gives a least-squares solution
 * that does not depend on how the components are scaled.
 */
extern const polyad_codelet polyad_codelet_cholesky_inverse;
extern const polyad_codelet polyad_codelet_lu_inverse;

/* For `check`: the operand has the type and shape of a small matrix, and those of operand `like`. */
polyad_status polyad_expect_small(const polyad_call *call, int operand, int like);

#endif
