#include "backends/cpu/vector/vector.h"
#include "codelets/update.h"

INLINE const f64_vector *scales_at(const polyad_view *scales, int row)
{
    return (const f64_vector *)((const double *)scales->address + row * scales->stride);
}

/* In f64, because a scale may lie outside the range of f32 when the results do not. */
static polyad_status scale_columns(const polyad_call *call)
{
    const polyad_view out = call->operands[0];
    const polyad_view in = call->operands[1];
    const f64_vector *scale = scales_at(&call->operands[2], 0);
    unsigned mode = flush_subnormals();
    for (int64_t i = 0; i < out.rows; i++)
        for (int64_t v = 0; v < out.columns / VECTOR_LANES; v++)
            vectors_at(&out, i)[v] =
                __builtin_convertvector(__builtin_convertvector(vectors_at(&in, i)[v], f64_vector) * scale[v], vector);
    restore_subnormals(mode);
    return POLYAD_OK;
}

static polyad_status relax(const polyad_call *call)
{
    enum {
        RUN = 32 /* rows that stay in the first-level cache while their columns pass */
    };
    const polyad_view factor = call->operands[0];
    const polyad_view solution = call->operands[1];
    const f64_vector *to_solver = scales_at(&call->operands[2], SCALE_TO_SOLVER);
    const f64_vector *from_solver = scales_at(&call->operands[2], SCALE_FROM_SOLVER);
    double w = *(const double *)call->operands[3].address;
    unsigned mode = flush_subnormals();
    for (int64_t first = 0; first < factor.rows; first += RUN) {
        int64_t end = lesser(first + RUN, factor.rows);
        for (int64_t v = 0; v < factor.columns / VECTOR_LANES; v++) {
            vector kept = __builtin_convertvector(to_solver[v] * from_solver[v] * (1 - w), vector);
            for (int64_t i = first; i < end; i++) {
                vector *out = &vectors_at(&factor, i)[v];
                vector solved = vectors_at(&solution, i)[v];
                if (w != 1)
                    solved = kept * *out + (scalar)w * solved;
                *out = solved;
            }
        }
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}
