/*
 * Triangular factors of the samples (rows) that runs of windows share. A call works on several factors, stacked. Each
 * has a row for each column of the stream, a row of labels and a row of bounds: see qr_arguments.h. A complex element
 * is two scalars. All but the labels have rows of whole cache lines. Diagonals are real and not negative.
 */
#ifndef CODELETS_QR_H
#define CODELETS_QR_H

#include "codelets/qr_arguments.h"

#include <polyad/codelet.h>

/* (factors, labels, bounds, samples): Householder QR from scratch. */
extern const polyad_codelet polyad_codelet_qr_panel;

/*
 * (factors, labels, bounds, samples, and the first three of the parents): each parent, with the samples it lacks. The
 * children of an unneeded parent are unneeded; only the CPU takes such parents.
 */
extern const polyad_codelet polyad_codelet_qr_adapt;

/* The same two for Gram matrices, which are held whole, in place of factors. */
extern const polyad_codelet polyad_codelet_qr_gram, polyad_codelet_qr_gram_adapt;

/* With the operands of qr_adapt, and Gram matrices as parents. A pivot that rounding could explain gives a zero row. */
extern const polyad_codelet polyad_codelet_qr_cholesky;

/*
 * (factors, labels, bounds): finds the ranks. With pivoting, columns move until each of the first `rank` is further
 * than the threshold from the span of the others among them, and no later one is. Without, it counts the diagonal
 * entries above the threshold. A result that holds a sample that is not finite becomes NaN, with rank 0.
 */
extern const polyad_codelet polyad_codelet_qr_reveal;

/*
 * (out, labels, steering, factors, plain labels, plain factors): for each factor, cut to its rank, a row with the
 * shortest least-squares solution for each right-hand side, and then as many as `out` has room for with (RᴴR)⁺s, for
 * the rows s of `steering`. The plain factor stands in if it is not finite, or the other is unneeded.
 */
extern const polyad_codelet polyad_codelet_qr_solve;

/* (out, factors): the Q of each window, with a row for each of its samples. */
extern const polyad_codelet polyad_codelet_qr_basis;

/* The scalars in a row that holds so many. */
int64_t polyad_qr_padded(int64_t scalars, polyad_type type);

/* The scalars in a row of factors. */
int64_t polyad_qr_factor_columns(const struct qr_arguments *arguments, polyad_type type);

enum {
    QR_MOST_SWEPT = 4
};

/* How many of `factors` the CPU adds samples to at once. Narrow ones have less work to hide each other's waits. */
static inline int polyad_qr_swept_together(const polyad_view *factors)
{
    return factors->columns <= 72 ? QR_MOST_SWEPT : 2;
}

/* The scalars of workspace for one of `factors`. */
int64_t polyad_qr_work_scalars(const struct qr_arguments *arguments, const polyad_view *factors, bool with_square);

#endif
