#include "codelets/solvers/solver.h"

#include "codelets/padded.h"
#include "codelets/small.h"

static polyad_status expect_like_first(const polyad_call *call, int operand)
{
    const polyad_view *first = &call->operands[0];
    return polyad_expect(call, operand, first->type, first->rows, first->columns);
}

polyad_status polyad_expect_blocks(const polyad_call *call, int count)
{
    POLYAD_TRY(polyad_expect_padded(call, 0));
    for (int i = 1; i < count; i++)
        POLYAD_TRY(expect_like_first(call, i));
    return POLYAD_OK;
}

polyad_status polyad_check_prepare(const polyad_call *call)
{
    const polyad_view *system = &call->operands[1];
    POLYAD_TRY(polyad_expect_padded(call, 1));
    POLYAD_TRY(polyad_expect_small(call, 1, 1));
    return polyad_expect(call, 0, POLYAD_F64, prepared_rows(system->rows), system->columns);
}

polyad_status polyad_check_signed_solve(const polyad_call *call)
{
    int64_t columns = call->operands[SOLVE_SOLUTION].columns;
    int64_t rank = solve_rank(call);
    POLYAD_TRY(polyad_expect_blocks(call, SOLVE_PREPARED));
    if (call->operand_count > SOLVE_STATE)
        POLYAD_TRY(expect_like_first(call, SOLVE_STATE));
    return polyad_expect(call, SOLVE_PREPARED, POLYAD_F64, prepared_rows(rank >= 1 && rank <= columns ? rank : columns),
                         columns);
}

polyad_status polyad_check_nonnegative_solve(const polyad_call *call)
{
    if (!((const struct solve_arguments *)call->arguments)->nonnegative)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "this solver gives only non-negative factors; HALS takes any sign");
    return polyad_check_signed_solve(call);
}

polyad_cost polyad_inverting_cost(const polyad_call *call)
{
    const polyad_view *system = &call->operands[1];
    return (polyad_cost){.flops = 10 * view_elements(system) * (double)system->rows, .bytes = 2 * view_bytes(system)};
}

polyad_cost polyad_stepping_cost(const polyad_call *call)
{
    const polyad_view *solution = &call->operands[SOLVE_SOLUTION];
    int steps = ((const struct solve_arguments *)call->arguments)->steps;
    return (polyad_cost){.flops = 2 * view_elements(solution) * (double)solve_rank(call) * steps,
                         .bytes = view_bytes(solution)};
}

const polyad_codelet polyad_codelet_copy_system = {
    .name = "copy system", .parameters = {PREPARE_PARAMETERS}, .check = polyad_check_prepare};
