#include "codelets/mttkrp.h"

#include "codelets/padded.h"

#include <math.h>

double polyad_fetch_cost(double rows, double row_bytes)
{
    /* Rows that come from a cache are cheaper than a pass over memory, and scattered ones from memory dearer. */
    static const struct {
        double bytes, cost;
    } levels[] = {{32e3, 0.022}, {1e6, 0.03}, {16e6, 0.055}, {INFINITY, 0.2}};
    int level = 0;
    while (rows * row_bytes > levels[level].bytes)
        level++;
    return levels[level].cost * fmax(row_bytes, 64);
}

polyad_status polyad_expect_entries(const polyad_call *call, const struct entry_format *format, int64_t columns)
{
    const polyad_view *out = &call->operands[MTTKRP_OUT];
    int factor_count = call->operand_count - MTTKRP_FACTORS;
    if (factor_count > MTTKRP_MAX_FACTORS)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected at most %d factors", MTTKRP_MAX_FACTORS);
    if ((format->index_bytes != 2 && format->index_bytes != 4) ||
        (format->value_bytes != 4 && format->value_bytes != (int)polyad_type_size(out->type)))
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "expected indices of 2 or 4 bytes, and values in f32 or the result's type");
    for (int i = 0; i < call->operand_count; i++)
        if (call->operands[i].stride != call->operands[i].columns)
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected no gaps between the rows of operand %d", i);
    POLYAD_TRY(polyad_expect_padded(call, MTTKRP_OUT));
    POLYAD_TRY(polyad_expect(call, MTTKRP_SEGMENTS, POLYAD_I32, -1, 2));
    POLYAD_TRY(polyad_expect(call, MTTKRP_ENTRIES, POLYAD_I32, -1, entry_bytes(*format, factor_count) / 4));
    for (int i = MTTKRP_FACTORS; i < call->operand_count; i++)
        POLYAD_TRY(polyad_expect(call, i, out->type, -1, columns));
    return POLYAD_OK;
}

static polyad_status check_mttkrp(const polyad_call *call)
{
    return polyad_expect_entries(call, call->arguments, call->operands[MTTKRP_OUT].columns);
}

static polyad_cost mttkrp_cost(const polyad_call *call)
{
    const polyad_view *out = &call->operands[MTTKRP_OUT];
    double row_bytes = (double)out->columns * (double)polyad_type_size(out->type);
    double entries = (double)call->operands[MTTKRP_ENTRIES].rows;
    double entry_cost = MTTKRP_ENTRY_COST;
    for (int i = MTTKRP_FACTORS; i < call->operand_count; i++)
        entry_cost += polyad_fetch_cost((double)call->operands[i].rows, row_bytes);
    /* The arithmetic hides behind the fetches. */
    return (polyad_cost){.bytes = view_bytes(out) / 4, .fetched_bytes = entries * entry_cost};
}

const polyad_codelet polyad_codelet_mttkrp = {
    .name = "mttkrp",
    .parameters = {{"out", POLYAD_WRITE}, {"segments", POLYAD_READ}, {"entries", POLYAD_READ}, {"factor", POLYAD_READ}},
    .variadic = true,
    .argument_bytes = sizeof(struct entry_format),
    .check = check_mttkrp,
    .cost = mttkrp_cost};
