/* Products of tall, padded matrices in f32 or f64. Sums over rows are kept in f64. */
#include "codelets/padded.h"

#include <polyad/builder.h>

static int64_t at_most(int64_t count, int64_t limit)
{
    return count < limit ? count : limit;
}

static polyad_status check_gemm(const polyad_call *call)
{
    const polyad_view *out = &call->operands[0];
    POLYAD_TRY(polyad_expect_padded(call, 0));
    POLYAD_TRY(polyad_expect(call, 1, out->type, out->rows, -1));
    POLYAD_TRY(polyad_expect_apart(call, 0));
    return polyad_expect(call, 2, out->type, at_most(call->operands[2].rows, call->operands[1].columns), out->columns);
}

static polyad_cost gemm_cost(const polyad_call *call)
{
    const polyad_view *out = &call->operands[0];
    return (polyad_cost){.flops = 2 * view_elements(out) * (double)call->operands[2].rows, .bytes = view_bytes(out)};
}

const polyad_codelet polyad_codelet_gemm = {
    .name = "gemm",
    .parameters = {{"out", POLYAD_WRITE}, {"a", POLYAD_READ}, {"b", POLYAD_READ}},
    .check = check_gemm,
    .cost = gemm_cost};

static polyad_status check_gram(const polyad_call *call)
{
    int64_t columns = call->operands[1].columns;
    POLYAD_TRY(polyad_expect_padded(call, 1));
    POLYAD_TRY(polyad_expect_apart(call, 0));
    return polyad_expect(call, 0, POLYAD_F64, at_most(call->operands[0].rows, columns), columns);
}

static polyad_cost gram_cost(const polyad_call *call)
{
    return (polyad_cost){.flops = view_elements(&call->operands[1]) * (double)call->operands[0].rows,
                         .bytes = view_bytes(&call->operands[0])};
}

const polyad_codelet polyad_codelet_gram = {
    .name = "gram", .parameters = {{"sum", POLYAD_UPDATE}, {"a", POLYAD_READ}}, .check = check_gram, .cost = gram_cost};

static polyad_status check_column_dots(const polyad_call *call)
{
    const polyad_view *a = &call->operands[1];
    POLYAD_TRY(polyad_expect_padded(call, 1));
    POLYAD_TRY(polyad_expect(call, 2, a->type, a->rows, a->columns));
    POLYAD_TRY(polyad_expect_apart(call, 0));
    return polyad_expect(call, 0, POLYAD_F64, 1, a->columns);
}

const polyad_codelet polyad_codelet_column_dots = {
    .name = "column dots",
    .parameters = {{"sum", POLYAD_UPDATE}, {"a", POLYAD_READ}, {"b", POLYAD_READ}},
    .check = check_column_dots};
