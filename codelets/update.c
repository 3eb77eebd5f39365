#include "codelets/update.h"

#include "codelets/padded.h"
#include "codelets/small.h"
#include "codelets/solvers/solver.h"

static polyad_status check_equilibrate(const polyad_call *call)
{
    int64_t columns = call->operands[0].columns;
    POLYAD_TRY(polyad_expect_small(call, 0, 0));
    POLYAD_TRY(polyad_expect(call, 1, POLYAD_F64, SCALE_ROWS, columns));
    POLYAD_TRY(polyad_expect(call, 2, POLYAD_F64, 1, columns));
    POLYAD_TRY(polyad_expect_small(call, 3, 0));
    return polyad_expect_small(call, 4, 0);
}

const polyad_codelet polyad_codelet_cp_equilibrate = {.name = "cp equilibrate",
                                                      .parameters = {{"system", POLYAD_WRITE},
                                                                     {"scales", POLYAD_WRITE},
                                                                     {"weights", POLYAD_UPDATE},
                                                                     {"product", POLYAD_READ},
                                                                     {"gram", POLYAD_READ}},
                                                      .argument_bytes = sizeof(struct equilibrate_arguments),
                                                      .check = check_equilibrate};

static polyad_status check_scale_columns(const polyad_call *call)
{
    POLYAD_TRY(polyad_expect_blocks(call, 2));
    return polyad_expect(call, 2, POLYAD_F64, 1, call->operands[0].columns);
}

const polyad_codelet polyad_codelet_scale_columns = {
    .name = "scale columns",
    .parameters = {{"out", POLYAD_WRITE}, {"in", POLYAD_READ}, {"scale", POLYAD_READ}},
    .check = check_scale_columns};

static polyad_status check_commit(const polyad_call *call)
{
    int64_t columns = call->operands[COMMIT_FACTOR].columns;
    POLYAD_TRY(polyad_expect_blocks(call, COMMIT_SYSTEM));
    POLYAD_TRY(polyad_expect(call, COMMIT_SYSTEM, POLYAD_F64, -1, columns));
    POLYAD_TRY(polyad_expect_small(call, COMMIT_SYSTEM, COMMIT_SYSTEM));
    POLYAD_TRY(polyad_expect(call, COMMIT_SCALE, POLYAD_F64, 1, columns));
    return polyad_expect(call, COMMIT_RELAXATION, POLYAD_F64, 1, 1);
}

static polyad_cost commit_cost(const polyad_call *call)
{
    const polyad_view *factor = &call->operands[COMMIT_FACTOR];
    return (polyad_cost){.flops = 3 * view_elements(factor) * (double)call->operands[COMMIT_SYSTEM].rows,
                         .bytes = 2 * view_bytes(factor)};
}

const polyad_codelet polyad_codelet_commit = {.name = "commit",
                                              .parameters = {{"factor", POLYAD_WRITE},
                                                             {"solution", POLYAD_READ},
                                                             {"start", POLYAD_READ},
                                                             {"m", POLYAD_READ},
                                                             {"system", POLYAD_READ},
                                                             {"scale", POLYAD_READ},
                                                             {"relaxation", POLYAD_READ}},
                                              .argument_bytes = sizeof(struct solve_arguments),
                                              .check = check_commit,
                                              .cost = commit_cost};

static polyad_status check_relax(const polyad_call *call)
{
    POLYAD_TRY(polyad_expect_blocks(call, 2));
    POLYAD_TRY(polyad_expect(call, 2, POLYAD_F64, SCALE_ROWS, call->operands[0].columns));
    return polyad_expect(call, 3, POLYAD_F64, 1, 1);
}

const polyad_codelet polyad_codelet_relax = {.name = "relax",
                                             .parameters = {{"factor", POLYAD_UPDATE},
                                                            {"solution", POLYAD_READ},
                                                            {"scales", POLYAD_READ},
                                                            {"relaxation", POLYAD_READ}},
                                             .check = check_relax};

static polyad_status check_unscale(const polyad_call *call)
{
    POLYAD_TRY(polyad_expect_padded(call, 0));
    POLYAD_TRY(polyad_expect_small(call, 1, 0));
    return polyad_expect(call, 2, POLYAD_F64, SCALE_ROWS, call->operands[0].columns);
}

const polyad_codelet polyad_codelet_cp_unscale = {
    .name = "cp unscale",
    .parameters = {{"solver", POLYAD_WRITE}, {"inverse", POLYAD_READ}, {"scales", POLYAD_READ}},
    .check = check_unscale};
