/* A contraction whose summed index is contiguous: vectors run along the factor's rows. */
#include "backends/cpu/vector/contraction.h"
#include "backends/cpu/vector/shuffles.h"

#include <string.h>

enum {
    /* A piece of the factor and these rows of `out` stay in the second-level cache. */
    FIBER_TERMS = 256,
    LONG_FIBER_TERMS = 1024,
    FIBER_ROWS = 576,
    FIBER_LOOKAHEAD_BYTES = 8192
};

/* Some rows further on in this slab; at its end, the first rows of the next. */
static struct lookahead look_along_fibers(const struct contraction *job, struct slab slab, struct slab next,
                                          int64_t row, int64_t bursts)
{
    int64_t block_bytes = PRODUCT_ROWS * slab.terms * job->value_bytes;
    row += pieces_of(FIBER_LOOKAHEAD_BYTES, block_bytes) * PRODUCT_ROWS;
    if (row >= slab.row + slab.rows) {
        row += next.row - slab.row - pieces_of(slab.rows, PRODUCT_ROWS) * PRODUCT_ROWS;
        slab = next;
    }
    int64_t stride = job->shape.outer_stride * job->value_bytes;
    return look_ahead((uintptr_t)job->tensor.address + (uintptr_t)(row * stride + slab.term * job->value_bytes),
                      PRODUCT_ROWS, slab.terms * job->value_bytes, stride, bursts);
}

/* A few columns after the last whole vector are cheaper as dot products, if those are long. */
static int64_t stray_columns(const struct contraction *job)
{
    const int64_t folding = 8; /* what ending a dot product costs, in multiply-adds */
    int64_t strays = job->shape.rank % VECTOR_LANES;
    int64_t terms = lesser(job->factor.rows, job->slab_terms);
    bool pays = (strays + strays % 2) * (terms * 5 / 4 / VECTOR_LANES + folding) < terms;
    return pays || is_narrow(job) ? strays : 0;
}

typedef scalar scalar_pair __attribute__((vector_size(2 * sizeof(scalar)), aligned(sizeof(scalar)), may_alias));

/* Transposes the stray columns, in pairs. The last vector overlaps the one before, and is zero where it does. */
static void pack_strays(const struct contraction *job, struct slab slab, int64_t strays)
{
    int64_t whole = slab.terms / VECTOR_LANES * VECTOR_LANES;
    int64_t overlap = VECTOR_LANES - slab.terms % VECTOR_LANES;
    for (int64_t c = 0; c < strays + strays % 2; c++)
        memset(job->sums + c * LONG_FIBER_TERMS, 0, (size_t)(pieces_of(slab.terms, VECTOR_LANES) * VECTOR_BYTES));
    for (int64_t c = 0; c < strays; c++)
        for (int64_t k = 0; k < slab.terms; k++)
            job->sums[c * LONG_FIBER_TERMS + k + (k < whole ? 0 : overlap)] =
                row_at(&job->factor, slab.term + k)[job->shape.rank - strays + c];
}

/* The product for two packed columns. */
static void multiply_stray_pair(struct block_product *product, int rows, const scalar *pair, scalar *out)
{
    vector sums[PRODUCT_ROWS][2] = {0};
    for (int64_t k = 0; k < product->terms; k += VECTOR_LANES) {
        const scalar *left = product->left + lesser(k, product->terms - VECTOR_LANES);
        fetch_burst(&product->ahead);
        UNROLLED (int i = 0; i < PRODUCT_ROWS; i++)
            UNROLLED (int c = 0; c < 2; c++)
                sums[i][c] += *(const vector *)(left + lesser(i, rows - 1) * product->left_row_stride) *
                              *(const vector *)(pair + c * LONG_FIBER_TERMS + k);
    }
    UNROLLED (int first = 0; first < PRODUCT_ROWS; first += VECTOR_LANES / 2) {
        vector square[VECTOR_LANES];
        UNROLLED (int i = 0; i < VECTOR_LANES; i++)
            square[i] = sums[first + i / 2][i % 2];
        vector totals = fold_square(square) * product->scale;
        UNROLLED (int i = 0; i < VECTOR_LANES; i += 2) {
            if (first + i / 2 < rows) {
                scalar_pair *sum = (scalar_pair *)(out + (first + i / 2) * product->out_stride);
                *sum = (scalar_pair){totals[i], totals[i + 1]} + (product->adds ? *sum : (scalar_pair){0});
            }
        }
    }
}

static void contract_along_factor(const struct contraction *job, struct slab slab, struct slab next)
{
    int64_t strays = stray_columns(job);
    int64_t vectors = pieces_of(job->shape.rank - strays, VECTOR_LANES);
    int64_t bursts = pieces_of(vectors, PRODUCT_VECTORS) * pieces_of(slab.terms, PRODUCT_BURST) +
                     pieces_of(strays, 2) * pieces_of(slab.terms, VECTOR_LANES);
    struct block_product product = {.left = job->packed,
                                    .out_stride = job->out.stride,
                                    .left_row_stride = job->is_plain ? job->shape.outer_stride : FIBER_TERMS,
                                    .left_term_stride = 1,
                                    .right_stride = job->factor.stride,
                                    .terms = slab.terms,
                                    .scale = job->sum_scale,
                                    .adds = slab.term > 0};
    pack_strays(job, slab, strays);
    for (int64_t row = slab.row; row < slab.row + slab.rows; row += PRODUCT_ROWS) {
        int rows = (int)lesser(PRODUCT_ROWS, slab.row + slab.rows - row);
        int64_t item = row * job->shape.outer_stride + slab.term;
        if (job->is_plain)
            product.left = (const scalar *)value_at(job, item);
        else
            pack_runs(job, job->packed, FIBER_TERMS, item, job->shape.outer_stride, rows, slab.terms);
        if (!product.adds) {
            fetch_rows(&job->out, row + 2 * PRODUCT_ROWS, PRODUCT_ROWS);
            zero_vectors_from(job, vectors, row, rows);
        }
        product.ahead = look_along_fibers(job, slab, next, row, bursts);
        product.out = row_at(&job->out, row);
        product.right = row_at(&job->factor, slab.term);
        multiply_panels(&product, rows, vectors);
        for (int64_t c = 0; c < strays; c += 2)
            multiply_stray_pair(&product, rows, job->sums + c * LONG_FIBER_TERMS,
                                row_at(&job->out, row) + vectors * VECTOR_LANES + c);
        fetch_factor(job, next, (row - slab.row) / PRODUCT_ROWS, pieces_of(slab.rows, PRODUCT_ROWS));
    }
}

/* Memory comes faster in long runs, but a plain sum of so many terms would lose too much in f32. */
static void size_slabs_along_factor(struct contraction *job)
{
    bool is_accurate = sizeof(scalar) == sizeof(double) || is_narrow(job);
    job->slab_rows = FIBER_ROWS;
    job->slab_terms = job->is_plain && has_low_rank(job) && is_accurate ? LONG_FIBER_TERMS : FIBER_TERMS;
}
