#include "codelets/cp.h"

#include "codelets/small.h"

static polyad_status check_residual(const polyad_call *call)
{
    int64_t columns = call->operands[4].columns;
    POLYAD_TRY(polyad_expect(call, 0, POLYAD_F64, 1, 1));
    POLYAD_TRY(polyad_expect(call, 1, POLYAD_I32, 1, 1));
    POLYAD_TRY(polyad_expect(call, 2, POLYAD_F64, 1, columns));
    POLYAD_TRY(polyad_expect(call, 3, POLYAD_F64, 1, columns));
    return polyad_expect_small(call, 4, 4);
}

const polyad_codelet polyad_codelet_cp_residual = {.name = "cp residual",
                                                   .parameters = {{"residual", POLYAD_WRITE},
                                                                  {"cancelled", POLYAD_WRITE},
                                                                  {"weights", POLYAD_READ},
                                                                  {"dots", POLYAD_READ},
                                                                  {"product", POLYAD_READ}},
                                                   .argument_bytes = sizeof(struct residual_arguments),
                                                   .check = check_residual};
