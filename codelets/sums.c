/* Sums in a fixed order: each task adds to a part of its own, and one node adds the parts. */
#include "codelets/padded.h"

#include <polyad/builder.h>

const polyad_codelet polyad_codelet_zero = {.name = "zero", .parameters = {{"out", POLYAD_WRITE}}};

static polyad_status check_sum(const polyad_call *call)
{
    const polyad_view *total = &call->operands[0];
    int64_t parts = total->rows ? call->operands[1].rows / total->rows : 0;
    POLYAD_TRY(polyad_expect_padded(call, 0));
    POLYAD_TRY(polyad_expect_apart(call, 0));
    return polyad_expect(call, 1, total->type, (parts ? parts : 1) * total->rows, total->columns);
}

const polyad_codelet polyad_codelet_sum = {
    .name = "sum", .parameters = {{"total", POLYAD_WRITE}, {"parts", POLYAD_READ}}, .check = check_sum};
