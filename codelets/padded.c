#include "codelets/padded.h"

int64_t polyad_padded_columns(int64_t columns, polyad_type type)
{
    int64_t size = (int64_t)polyad_type_size(type);
    if (size == 0)
        return columns;
    int64_t bytes = columns * size;
    int64_t unit = bytes <= 32 ? 16 : 64;
    return (bytes + unit - 1) / unit * unit / size;
}

polyad_status polyad_expect_padded(const polyad_call *call, int operand)
{
    const polyad_view *view = &call->operands[operand];
    polyad_type type = view->type == POLYAD_F32 ? POLYAD_F32 : POLYAD_F64;
    return polyad_expect(call, operand, type, -1, polyad_padded_columns(view->columns, type));
}
