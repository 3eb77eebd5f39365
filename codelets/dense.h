/* Contractions of a dense tensor, and of the partial results that they leave. Matrices are padded, without gaps. */
#ifndef CODELETS_DENSE_H
#define CODELETS_DENSE_H

#include <polyad/builtin.h>

/*
 * The input as a three-way array whose middle index is summed over, with as many values as `factor` has rows. Item
 * (a, k, b) is at a * outer_stride + k * inner_stride + b, for b below `width`; it goes to row a * width + b of `out`.
 */
struct contraction_shape {
    int64_t width, outer_stride, inner_stride;
    double scale; /* of the tensor's values: a power of two that brings them into range */
    int64_t rank; /* the factor's columns from here on are zero */
};

/* The item (a, 0, b) of a row of `out`. */
static inline int64_t first_item(const struct contraction_shape *shape, int64_t row)
{
    return row / shape->width * shape->outer_stride + row % shape->width;
}

/* The unscaled values are so far within range that a kernel may scale their sums instead. */
static inline bool has_mild_scale(const struct contraction_shape *shape)
{
    return shape->scale >= 0x1p-40 && shape->scale <= 0x1p40;
}

/*
 * (out, tensor, factor): each row of `out` is the sum over k of a value of the tensor times row k of `factor`. The
 * tensor is one column of values, in f32 or f64 whatever the type of the others, and is the caller's memory.
 */
extern const polyad_codelet polyad_codelet_partial_mttkrp;

/* (out, partial, factor): the same where each item is a row, multiplied element by element, and without `scale`. */
extern const polyad_codelet polyad_codelet_multi_ttv;

#endif
