/* The innermost product of a dense contraction: a block of sums in registers, while later input is being fetched. */
#ifndef BACKENDS_CPU_VECTOR_BLOCK_PRODUCT_H
#define BACKENDS_CPU_VECTOR_BLOCK_PRODUCT_H

#include "backends/cpu/vector/vector.h"

enum {
    PRODUCT_ROWS = REGISTERS == 32 ? 8 : 4,
    PRODUCT_VECTORS = 3,
    PANEL_LANES = PRODUCT_VECTORS * VECTOR_LANES,
    /* Terms of a sum between two bursts of prefetches. */
    PRODUCT_BURST = 8,
    /* That are fetched at one step. */
    FETCHED_BYTES = 4 * CACHE_LINE
};

/* Evenly spaced runs of memory that are needed next. Fetching them a little at a time hides that behind arithmetic. */
struct lookahead {
    uintptr_t run;
    int64_t offset, run_bytes, stride;
    int64_t steps_left, steps_per_burst;
};

INLINE struct lookahead look_ahead(uintptr_t first, int64_t runs, int64_t run_bytes, int64_t stride, int64_t bursts)
{
    if (run_bytes == stride) {
        run_bytes *= runs;
        runs = 1;
    }
    /* A run may begin within a line. */
    int64_t run_steps = pieces_of(run_bytes + CACHE_LINE, FETCHED_BYTES);
    return (struct lookahead){
        first, 0, run_steps * FETCHED_BYTES, stride, runs * run_steps, pieces_of(runs * run_steps, bursts)};
}

INLINE void fetch_burst(struct lookahead *ahead)
{
    int64_t steps = lesser(ahead->steps_per_burst, ahead->steps_left);
    uintptr_t run = ahead->run;
    int64_t offset = ahead->offset;
    ahead->steps_left -= steps;
    for (; steps > 0; steps--) {
        UNROLLED (int line = 0; line < FETCHED_BYTES; line += CACHE_LINE)
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the operand, where no pointer may. */
            __builtin_prefetch((const void *)(run + (uintptr_t)(offset + line)), 0, 2);
        offset += FETCHED_BYTES;
        if (offset == ahead->run_bytes) {
            offset = 0;
            run += (uintptr_t)ahead->stride;
        }
    }
    ahead->run = run;
    ahead->offset = offset;
}

/* Row i of `out` gets `scale` times the sum over k of left(i, k) times row k of `right`. Strides count scalars. */
struct block_product {
    scalar *out;
    const scalar *left, *right;
    int64_t out_stride, left_row_stride, left_term_stride, right_stride, terms;
    int64_t right_gaps[PRODUCT_VECTORS]; /* by how much each vector of a row of `right` lies beyond its place */
    scalar scale;
    bool adds; /* to what is in `out` */
    struct lookahead ahead;
};

/* With `copies`, it also leaves the rows of `right` in `copy`, without gaps. */
INLINE void multiply_fixed_block(struct block_product *product, int rows, int vectors, bool copies, vector *copy)
{
    /* Two bases share their offsets, or the addresses of eight rows would not fit in the registers. */
    const int half = PRODUCT_ROWS / 2;
    const int64_t row_stride = product->left_row_stride;
    const int64_t term_stride = product->left_term_stride;
    const int64_t right_stride = product->right_stride;
    const scalar *left[] = {product->left, product->left + (rows > half ? half * row_stride : 0)};
    const scalar *right = product->right;
    int64_t offsets[PRODUCT_VECTORS] = {0};
    UNROLLED (int v = 1; v < vectors; v++)
        offsets[v] = v * VECTOR_LANES + product->right_gaps[v];
    vector sums[PRODUCT_ROWS][PRODUCT_VECTORS];
    UNROLLED (int i = 0; i < rows; i++)
        UNROLLED (int v = 0; v < vectors; v++)
            sums[i][v] = (vector){0};
    for (int64_t remaining = product->terms; remaining > 0; remaining--) {
        if (__builtin_expect(remaining % PRODUCT_BURST == 1, 0))
            fetch_burst(&product->ahead);
        /* Hides how the bases are related. */
        __asm__("" : "+r"(left[0]), "+r"(left[1]));
        UNROLLED (int i = 0; i < rows; i++)
            UNROLLED (int v = 0; v < vectors; v++)
                sums[i][v] += left[i / half][i % half * row_stride] * *(const vector *)(right + offsets[v]);
        UNROLLED (int v = 0; v < copies * vectors; v++)
            *copy++ = *(const vector *)(right + offsets[v]);
        left[0] += term_stride;
        left[1] += term_stride;
        right += right_stride;
    }
    const struct block_product ending = *product;
    UNROLLED (int i = 0; i < rows; i++) {
        vector *out = (vector *)(ending.out + i * ending.out_stride);
        UNROLLED (int v = 0; v < vectors; v++)
            out[v] = sums[i][v] * ending.scale + (ending.adds ? out[v] : (vector){0});
    }
}

static __attribute__((noinline)) void multiply_block(struct block_product *product, int rows, int vectors)
{
    UNROLLED (int fixed_rows = PRODUCT_ROWS; fixed_rows > 0; fixed_rows--)
        UNROLLED (int fixed_vectors = PRODUCT_VECTORS; fixed_vectors > 0; fixed_vectors--)
            if (rows == fixed_rows && vectors == fixed_vectors)
                multiply_fixed_block(product, fixed_rows, fixed_vectors, false, NULL);
}

/* For rows of any number of vectors. */
INLINE void multiply_panels(struct block_product *product, int rows, int64_t vectors)
{
    for (int64_t left = vectors, width = 0; left > 0; left -= width) {
        width = panel_width(left, PRODUCT_VECTORS);
        multiply_block(product, rows, (int)width);
        product->out += width * VECTOR_LANES;
        product->right += width * VECTOR_LANES;
    }
}

#endif
