#include "codelets/dense.h"

#include "codelets/padded.h"

#include <polyad/builder.h>

#include <inttypes.h>
#include <math.h>

/* Counted in f64, which cannot overflow, and is exact for whatever fits in memory. */
static double items_spanned(const struct contraction_shape *shape, int64_t rows, int64_t depth)
{
    if (rows == 0)
        return 0;
    int64_t last_outer = (rows - 1) / shape->width;
    double end = (double)last_outer * (double)shape->outer_stride + (double)(rows - last_outer * shape->width);
    if (last_outer > 0)
        end = fmax(end, (double)(last_outer - 1) * (double)shape->outer_stride + (double)shape->width);
    return end + (double)(depth - 1) * (double)shape->inner_stride;
}

static polyad_status check_contraction(const polyad_call *call, polyad_type item_type, int64_t item_columns)
{
    const struct contraction_shape *shape = call->arguments;
    const polyad_view *out = &call->operands[0];
    const polyad_view *items = &call->operands[1];
    POLYAD_TRY(polyad_expect_padded(call, 0));
    POLYAD_TRY(polyad_expect(call, 1, item_type, -1, item_columns));
    POLYAD_TRY(polyad_expect(call, 2, out->type, -1, out->columns));
    if (shape->width < 1 || shape->outer_stride < 0 || shape->inner_stride < 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the width must be positive, and no stride may be negative");
    if (call->operands[2].rows == 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the factor has no rows");
    double spanned = items_spanned(shape, out->rows, call->operands[2].rows);
    if (spanned > (double)items->rows)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the shape spans %.0f items, but the input has %" PRId64, spanned,
                           items->rows);
    return POLYAD_OK;
}

static polyad_cost contraction_cost(const polyad_call *call)
{
    const polyad_view *out = &call->operands[0];
    const polyad_view *factor = &call->operands[2];
    polyad_view items_read = call->operands[1];
    items_read.rows = out->rows;
    return (polyad_cost){.flops = 2 * view_elements(out) * (double)factor->rows,
                         .bytes = view_bytes(&items_read) * (double)factor->rows + view_bytes(out)};
}

static polyad_status check_partial_mttkrp(const polyad_call *call)
{
    const struct contraction_shape *shape = call->arguments;
    const polyad_view *tensor = &call->operands[1];
    POLYAD_TRY(check_contraction(call, tensor->type == POLYAD_F32 ? POLYAD_F32 : POLYAD_F64, 1));
    if (tensor->rows > 1 && tensor->stride != 1)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the tensor's values must have no gaps between them");
    if (!(shape->scale > 0 && isfinite(shape->scale)))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the scale must be positive and finite, not %g", shape->scale);
    if (shape->rank < 1 || shape->rank > call->operands[0].columns)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the rank must be between 1 and the number of columns");
    return POLYAD_OK;
}

const polyad_codelet polyad_codelet_partial_mttkrp = {
    .name = "partial mttkrp",
    .parameters = {{"out", POLYAD_WRITE}, {"tensor", POLYAD_READ}, {"factor", POLYAD_READ}},
    .argument_bytes = sizeof(struct contraction_shape),
    .check = check_partial_mttkrp,
    .cost = contraction_cost};

static polyad_status check_multi_ttv(const polyad_call *call)
{
    return check_contraction(call, call->operands[0].type, call->operands[0].columns);
}

const polyad_codelet polyad_codelet_multi_ttv = {
    .name = "multi-ttv",
    .parameters = {{"out", POLYAD_WRITE}, {"partial", POLYAD_READ}, {"factor", POLYAD_READ}},
    .argument_bytes = sizeof(struct contraction_shape),
    .check = check_multi_ttv,
    .cost = contraction_cost};

static polyad_status check_khatri_rao(const polyad_call *call)
{
    const polyad_view *a = &call->operands[1];
    POLYAD_TRY(polyad_expect_padded(call, 1));
    POLYAD_TRY(polyad_expect(call, 2, a->type, -1, a->columns));
    POLYAD_TRY(polyad_expect_apart(call, 0));
    return polyad_expect(call, 0, a->type, a->rows * call->operands[2].rows, a->columns);
}

const polyad_codelet polyad_codelet_khatri_rao = {
    .name = "khatri-rao",
    .parameters = {{"out", POLYAD_WRITE}, {"a", POLYAD_READ}, {"b", POLYAD_READ}},
    .check = check_khatri_rao};
