#include "codelets/small.h"

#include "codelets/padded.h"

#include <polyad/builder.h>

polyad_status polyad_expect_small(const polyad_call *call, int operand, int like)
{
    const polyad_view *model = &call->operands[like];
    return polyad_expect(call, operand, POLYAD_F64, model->rows,
                         model->columns > model->rows ? model->columns : model->rows);
}

static polyad_status check_hadamard(const polyad_call *call)
{
    for (int i = 0; i < call->operand_count; i++)
        POLYAD_TRY(polyad_expect_small(call, i, 0));
    return polyad_expect_apart(call, 0);
}

const polyad_codelet polyad_codelet_hadamard = {.name = "hadamard",
                                                .parameters = {{"out", POLYAD_WRITE}, {"input", POLYAD_READ}},
                                                .variadic = true,
                                                .check = check_hadamard};

static polyad_status check_inverse(const polyad_call *call)
{
    if (call->operands[0].rows == 0 || !(((const polyad_inverse_arguments *)call->arguments)->tolerance > 0))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected a matrix with rows, and a tolerance above zero");
    POLYAD_TRY(polyad_expect_small(call, 0, 0));
    POLYAD_TRY(polyad_expect_apart(call, 0));
    POLYAD_TRY(polyad_expect(call, 1, POLYAD_I32, 1, 1));
    return polyad_expect_small(call, 2, 0);
}

/* At these sizes LAPACK reaches about a tenth of the speed of a product. */
static polyad_cost inverse_cost(const polyad_call *call)
{
    const polyad_view *matrix = &call->operands[2];
    return (polyad_cost){.flops = 10 * view_elements(matrix) * (double)matrix->rows, .bytes = 4 * view_bytes(matrix)};
}

#define INVERSE_CODELET(codelet_name) \
    { \
        .name = (codelet_name), \
        .parameters = {{"inverse", POLYAD_WRITE}, {"singular", POLYAD_UPDATE}, {"matrix", POLYAD_READ}}, \
        .argument_bytes = sizeof(polyad_inverse_arguments), .check = check_inverse, .cost = inverse_cost \
    }

const polyad_codelet polyad_codelet_cholesky_inverse = INVERSE_CODELET("cholesky inverse");
const polyad_codelet polyad_codelet_lu_inverse = INVERSE_CODELET("lu inverse");
