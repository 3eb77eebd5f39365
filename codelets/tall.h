/* Products of tall, padded matrices in f32 or f64. Sums over rows are kept in f64. */
#ifndef CODELETS_TALL_H
#define CODELETS_TALL_H

#include <polyad/codelet.h>

/* (out, a, b): out = a b, with as many columns of a as b has rows. */
extern const polyad_codelet polyad_codelet_gemm;

/* (sum, a): sum += aᵀa on and below the diagonal, for as many columns as `sum` has rows. Above it is unspecified. */
extern const polyad_codelet polyad_codelet_gram;

/* (sum, a, b): the one row of `sum` += the dot product of each column of a with the same of b. */
extern const polyad_codelet polyad_codelet_column_dots;

#endif
