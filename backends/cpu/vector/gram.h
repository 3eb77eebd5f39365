/* The lower triangle of aᵀa, in blocks of rows of the result. */
#ifndef BACKENDS_CPU_VECTOR_GRAM_H
#define BACKENDS_CPU_VECTOR_GRAM_H

#include "backends/cpu/vector/vector.h"

enum {
    /* Divides every padded width. */
    GRAM_ROWS = VECTOR_BYTES / 8,
    GRAM_VECTORS = 3,
    /* Rows of a that are summed in the working precision, from the first-level cache, before the sum moves to f64. */
    GRAM_RUN = 64
};

INLINE void gram_block(const polyad_view *sum, const polyad_view *a, int64_t first_row, int64_t first_vector,
                       int vectors)
{
    vector sums[GRAM_ROWS][GRAM_VECTORS];
    UNROLLED (int i = 0; i < GRAM_ROWS; i++)
        UNROLLED (int v = 0; v < vectors; v++)
            sums[i][v] = (vector){0};
    for (int64_t k = 0; k < a->rows; k++)
        UNROLLED (int i = 0; i < GRAM_ROWS; i++)
            UNROLLED (int v = 0; v < vectors; v++)
                sums[i][v] += row_at(a, k)[first_row + i] * vectors_at(a, k)[first_vector + v];
    UNROLLED (int i = 0; i < GRAM_ROWS; i++)
        UNROLLED (int v = 0; v < vectors; v++)
            if (first_row + i < sum->rows)
                add_to_f64((double *)sum->address + (first_row + i) * sum->stride + (first_vector + v) * VECTOR_LANES,
                           sums[i][v]);
}

static void gram_run(const polyad_view sum, const polyad_view a)
{
    for (int64_t row = 0; row < sum.rows; row += GRAM_ROWS) {
        int64_t vectors = (row + GRAM_ROWS - 1) / VECTOR_LANES + 1;
        for (int64_t v = 0, width = 0; v < vectors; v += width) {
            width = panel_width(vectors - v, GRAM_VECTORS);
            UNROLLED (int constant = 1; constant <= GRAM_VECTORS; constant++)
                if (width == constant)
                    gram_block(&sum, &a, row, v, constant);
        }
    }
}

static polyad_status gram(const polyad_call *call)
{
    const polyad_view *a = &call->operands[1];
    unsigned mode = flush_subnormals();
    for (int64_t first = 0; first < a->rows; first += GRAM_RUN) {
        polyad_view run = *a;
        run.address = row_at(a, first);
        run.rows = lesser(a->rows - first, GRAM_RUN);
        gram_run(call->operands[0], run);
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}

#endif
