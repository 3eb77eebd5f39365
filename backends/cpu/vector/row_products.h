/* Element-wise products of rows, which memory bounds. */
#include "backends/cpu/vector/block_product.h"
#include "codelets/dense.h"

#include <string.h>

enum {
    /* So many rows of `out` stay in a cache while their terms stream by, a few at a time. */
    TTV_BYTES = 1 << 17,
    TTV_TERMS = 8,
    TTV_LOOKAHEAD_BYTES = 1024,
    /* The sum so far takes a run of terms at once, which keeps it accurate. */
    TTV_RUN = 32 * TTV_TERMS
};

/* Adds some terms to neighbouring rows of one outer index. */
INLINE void add_ttv_terms(const polyad_call *call, scalar *sums, int64_t row, int64_t rows, int64_t term, int terms)
{
    const struct contraction_shape shape = *(const struct contraction_shape *)call->arguments;
    const polyad_view partial = call->operands[1];
    const polyad_view factor = call->operands[2];
    int64_t item = first_item(&shape, row) + term * shape.inner_stride;
    /* Where the terms adjoin they are one stream, and otherwise each is its own. */
    int64_t ahead = rows == shape.inner_stride && rows * partial.stride * (int64_t)sizeof(scalar) < TTV_LOOKAHEAD_BYTES
                        ? 2 * TTV_TERMS * rows * partial.stride
                        : TTV_LOOKAHEAD_BYTES / (int64_t)sizeof(scalar);
    for (int64_t i = 0; i < rows; i++) {
        for (int64_t v = 0; v < factor.columns / VECTOR_LANES; v++) {
            vector sum = {0};
            UNROLLED (int k = 0; k < terms; k++) {
                const vector *value = &vectors_at(&partial, item + k * shape.inner_stride + i)[v];
                __builtin_prefetch((const scalar *)value + ahead);
                sum += *value * vectors_at(&factor, term + k)[v];
            }
            ((vector *)(sums + i * factor.columns))[v] += sum;
        }
    }
}

static void contract_partial_rows(const polyad_call *call, int64_t row, int64_t rows)
{
    const polyad_view out = call->operands[0];
    int64_t depth = call->operands[2].rows;
    scalar *sums = call->workspace;
    for (int64_t first = 0; first < depth; first += TTV_RUN) {
        int64_t end = lesser(first + TTV_RUN, depth);
        memset(sums, 0, (size_t)(rows * out.columns) * sizeof *sums);
        int64_t term = first;
        for (; term + TTV_TERMS <= end; term += TTV_TERMS)
            add_ttv_terms(call, sums, row, rows, term, TTV_TERMS);
        for (; term < end; term++)
            add_ttv_terms(call, sums, row, rows, term, 1);
        for (int64_t i = 0; i < rows; i++) {
            vector *total = vectors_at(&out, row + i);
            for (int64_t v = 0; v < out.columns / VECTOR_LANES; v++)
                total[v] = ((vector *)(sums + i * out.columns))[v] + (first ? total[v] : (vector){0});
        }
    }
}

static int64_t ttv_rows_at_once(const polyad_call *call)
{
    const struct contraction_shape *shape = call->arguments;
    return lesser(shape->width, 1 + TTV_BYTES / (1 + call->operands[0].columns * (int64_t)sizeof(scalar)));
}

static size_t multi_ttv_workspace(const polyad_call *call)
{
    return (size_t)(ttv_rows_at_once(call) * call->operands[0].columns) * sizeof(scalar);
}

static polyad_status multi_ttv(const polyad_call *call)
{
    const struct contraction_shape *shape = call->arguments;
    int64_t end = call->operands[0].rows;
    int64_t most = ttv_rows_at_once(call);
    unsigned mode = flush_subnormals();
    for (int64_t row = 0, rows = 0; row < end; row += rows) {
        rows = lesser(most, lesser(end - row, shape->width - row % shape->width));
        contract_partial_rows(call, row, rows);
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}

static polyad_status khatri_rao(const polyad_call *call)
{
    const polyad_view out = call->operands[0];
    const polyad_view a = call->operands[1];
    const polyad_view b = call->operands[2];
    unsigned mode = flush_subnormals();
    for (int64_t i = 0; i < a.rows; i++)
        for (int64_t j = 0; j < b.rows; j++)
            for (int64_t v = 0; v < out.columns / VECTOR_LANES; v++)
                vectors_at(&out, i * b.rows + j)[v] = vectors_at(&a, i)[v] * vectors_at(&b, j)[v];
    restore_subnormals(mode);
    return POLYAD_OK;
}
