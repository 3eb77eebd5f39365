/* Adding up parts, and the products of columns. */
#include "backends/cpu/vector/vector.h"

enum {
    /* How many rows are summed in the working precision before the sum moves to f64. */
    DOT_RUN = 32
};

static polyad_status sum(const polyad_call *call)
{
    const polyad_view *total = &call->operands[0];
    const polyad_view *parts = &call->operands[1];
    for (int64_t i = 0; i < total->rows; i++) {
        for (int64_t v = 0; v < total->columns / VECTOR_LANES; v++) {
            vector partial = {0};
            for (int64_t row = i; row < parts->rows; row += total->rows)
                partial += vectors_at(parts, row)[v];
            vectors_at(total, i)[v] = partial;
        }
    }
    return POLYAD_OK;
}

static polyad_status column_dots(const polyad_call *call)
{
    const polyad_view *a = &call->operands[1];
    const polyad_view *b = &call->operands[2];
    unsigned mode = flush_subnormals();
    for (int64_t first = 0; first < a->rows; first += DOT_RUN) {
        int64_t end = lesser(first + DOT_RUN, a->rows);
        for (int64_t v = 0; v < a->columns / VECTOR_LANES; v++) {
            vector dots = {0};
            for (int64_t i = first; i < end; i++)
                dots += vectors_at(a, i)[v] * vectors_at(b, i)[v];
            add_to_f64((double *)call->operands[0].address + v * VECTOR_LANES, dots);
        }
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}
