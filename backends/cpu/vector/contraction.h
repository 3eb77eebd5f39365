/* What the ways of contracting a dense tensor share. */
#ifndef BACKENDS_CPU_VECTOR_CONTRACTION_H
#define BACKENDS_CPU_VECTOR_CONTRACTION_H

#include "backends/cpu/vector/block_product.h"
#include "codelets/dense.h"

#include <string.h>

enum {
    /* A factor with more rows may have left the cache before its turn comes again. */
    CACHED_FACTOR_ROWS = 512
};

typedef float f32_vector __attribute__((vector_size(VECTOR_LANES * sizeof(float)), aligned(sizeof(float)), may_alias));

struct contraction {
    struct contraction_shape shape;
    polyad_view out, tensor, factor;
    int64_t value_bytes;
    bool is_plain; /* the values can be used as they are, and their sums scaled instead */
    double value_scale;
    scalar sum_scale;
    int64_t slab_rows, slab_terms; /* at most */
    scalar *packed;
    scalar *sums; /* of a slab along the tensor; along the factor, room for its stray columns */
};

/* Some rows of `out`, and some terms of their sums. */
struct slab {
    int64_t row, rows, term, terms;
};

/* The rows of `out` and of the factor are shorter than a vector. */
INLINE bool is_narrow(const struct contraction *job)
{
    return job->out.columns < VECTOR_LANES;
}

INLINE bool has_contiguous_terms(const struct contraction *job)
{
    return job->shape.width == 1 && job->shape.inner_stride == 1;
}

/* Memory then bounds the speed, and packing the tensor gains nothing. */
INLINE bool has_low_rank(const struct contraction *job)
{
    return job->shape.rank <= 2 * PRODUCT_ROWS;
}

INLINE const char *value_at(const struct contraction *job, int64_t item)
{
    return (const char *)job->tensor.address + item * job->value_bytes;
}

INLINE void pack_vector(const struct contraction *job, scalar *to, const char *from)
{
    if (job->is_plain)
        *(vector *)to = *(const vector *)from;
    else if (job->tensor.type == POLYAD_F64)
        *(vector *)to = __builtin_convertvector(*(const f64_vector *)from * job->value_scale, vector);
    else
        *(vector *)to = __builtin_convertvector(
            __builtin_convertvector(*(const f32_vector *)from, f64_vector) * job->value_scale, vector);
}

/* Copies runs of `count` values, in the working precision. */
static void pack_runs(const struct contraction *shared, scalar *to, int64_t to_stride, int64_t item,
                      int64_t item_stride, int64_t runs, int64_t count)
{
    /* A copy, which no store can alias. */
    const struct contraction job = *shared;
    if (count >= VECTOR_LANES) {
        for (int64_t run = 0; run < runs; run++) {
            for (int64_t i = 0; i < count; i += VECTOR_LANES) {
                int64_t start = lesser(i, count - VECTOR_LANES);
                pack_vector(&job, to + run * to_stride + start, value_at(&job, item + run * item_stride + start));
            }
        }
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        for (int64_t run = 0; run < runs; run++) {
            int64_t at = item + run * item_stride + i;
            double value = job.tensor.type == POLYAD_F32 ? ((const float *)job.tensor.address)[at]
                                                         : ((const double *)job.tensor.address)[at];
            to[run * to_stride + i] = (scalar)(value * job.value_scale);
        }
    }
}

/* Some rows of `out`, or of a long factor, which are seldom in a cache before their turn. */
INLINE void fetch_rows(const polyad_view *matrix, int64_t row, int64_t count)
{
    for (int64_t end = lesser(row + count, matrix->rows); row < end; row++)
        for (int64_t column = 0; column < matrix->columns; column += CACHE_LINE / sizeof(scalar))
            __builtin_prefetch(row_at(matrix, row) + column, 0, 2);
}

/* One of `shares` shares of the next slab's rows of the factor, if they may have left the cache. */
INLINE void fetch_factor(const struct contraction *job, struct slab next, int64_t share, int64_t shares)
{
    if (job->factor.rows > CACHED_FACTOR_ROWS) {
        int64_t rows = pieces_of(next.terms, shares);
        fetch_rows(&job->factor, next.term + share * rows, rows);
    }
}

INLINE void zero_vectors_from(const struct contraction *job, int64_t first_vector, int64_t row, int64_t rows)
{
    if (is_narrow(job))
        memset(row_at(&job->out, row), 0, (size_t)(rows * job->out.stride) * sizeof(scalar));
    for (int64_t v = first_vector; v < job->out.columns / VECTOR_LANES; v++)
        for (int64_t i = row; i < row + rows; i++)
            vectors_at(&job->out, i)[v] = (vector){0};
}

#endif
