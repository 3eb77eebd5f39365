/* A tall matrix times a small one. OpenBLAS keeps up only where it has kernels for small matrices. */
#include "backends/cpu/vector/vector.h"

enum {
    GEMM_ROWS = REGISTERS == 32 ? 6 : 4,
    GEMM_VECTORS = REGISTERS == 32 ? 4 : 3,
    /* Rows that pass all panels before the next do, so that they stay in the first-level cache. */
    GEMM_RUN = 4 * GEMM_ROWS
};

INLINE void gemm_block(const polyad_view *operands, int64_t first_row, int rows, int64_t first_vector, int vectors)
{
    const polyad_view out = operands[0];
    const polyad_view a = operands[1];
    const polyad_view b = operands[2];
    vector sums[GEMM_ROWS][GEMM_VECTORS];
    UNROLLED (int i = 0; i < rows; i++)
        UNROLLED (int v = 0; v < vectors; v++)
            sums[i][v] = (vector){0};
    for (int64_t k = 0; k < b.rows; k++)
        UNROLLED (int i = 0; i < rows; i++)
            UNROLLED (int v = 0; v < vectors; v++)
                sums[i][v] += row_at(&a, first_row + i)[k] * vectors_at(&b, k)[first_vector + v];
    UNROLLED (int i = 0; i < rows; i++) {
        UNROLLED (int v = 0; v < vectors; v++) {
            vectors_at(&out, first_row + i)[first_vector + v] = sums[i][v];
            /* The output is usually in no cache. */
            __builtin_prefetch(&vectors_at(&out, first_row + i + GEMM_RUN)[first_vector + v], 1);
        }
    }
}

INLINE void gemm_panel(const polyad_view *operands, int64_t row, int64_t end, int64_t first_vector, int vectors)
{
    for (; row + GEMM_ROWS <= end; row += GEMM_ROWS)
        gemm_block(operands, row, GEMM_ROWS, first_vector, vectors);
    for (; row < end; row++)
        gemm_block(operands, row, 1, first_vector, vectors);
}

static polyad_status gemm(const polyad_call *call)
{
    const polyad_view *out = &call->operands[0];
    int64_t vectors = out->columns / VECTOR_LANES;
    unsigned mode = flush_subnormals();
    for (int64_t first = 0; first < out->rows; first += GEMM_RUN) {
        int64_t end = lesser(first + GEMM_RUN, out->rows);
        for (int64_t v = 0, width = 0; v < vectors; v += width) {
            width = panel_width(vectors - v, GEMM_VECTORS);
            UNROLLED (int constant = 1; constant <= GEMM_VECTORS; constant++)
                if (width == constant)
                    gemm_panel(call->operands, first, end, v, constant);
        }
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}
