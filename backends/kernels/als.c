/* Launching the kernels of als.cl. */
#include "backends/kernels/launch.h"

#include "codelets/als.h"

/* With the operands that both solvers have. The rows' tallies begin the workspace. */
static struct launch begin_launch(const polyad_call *call, size_t *used)
{
    const struct als_arguments *given = call->arguments;
    const polyad_view *factor = &call->operands[ALS_FACTOR];
    struct entry_format format = als_entry_format(factor->type);
    struct launch launch = {.type = factor->type,
                            .arguments.integers = {format.value_bytes, format.index_bytes, 0, (int)given->rank},
                            .arguments.steps = {[ROWS_TEAM] = given->team,
                                                [ROWS_OFFSET] = given->targets.offset,
                                                [ROWS_IMPLICIT] = given->targets.implicit,
                                                [ROWS_CG_STEPS] = given->steps},
                            .arguments.reals = {given->targets.alpha, given->weighted ? 0 : given->lambda,
                                                given->weighted ? given->lambda : 0}};
    polyad_launch_add_operands(&launch, call, ALS_FACTOR, ALS_FACTOR + 1);
    polyad_launch_add_temporary(&launch, call, POLYAD_F64, factor->rows, TALLY_COLUMNS, used);
    polyad_launch_add_operands(&launch, call, ALS_ENDS, call->operand_count);
    return launch;
}

static size_t solve_operands(const polyad_call *call, struct launch *launch)
{
    int64_t rank = ((const struct als_arguments *)call->arguments)->rank;
    int64_t rows = call->operands[ALS_FACTOR].rows;
    size_t used = 0;
    *launch = begin_launch(call, &used);
    /* The second kernel's rooms take the place of the first's. */
    size_t carefully_used = used;
    polyad_launch_add_temporary(launch, call, launch->type, divide_up(rows, ROW_LANES), CHOLESKY_ROOM(rank) * ROW_LANES,
                                &used);
    polyad_launch_add_rooms(launch, call, rank, rows, &carefully_used);
    return used > carefully_used ? used : carefully_used;
}

static size_t solve_workspace(const polyad_call *call)
{
    return solve_operands(call, &(struct launch){0});
}

static polyad_status solve(const polyad_call *call)
{
    int64_t rows = call->operands[ALS_FACTOR].rows;
    struct launch launch;
    solve_operands(call, &launch);
    POLYAD_TRY(polyad_launch_run(call, &launch, KERNEL_als_solve, rows));
    POLYAD_TRY(polyad_launch_run(call, &launch, KERNEL_als_solve_unclear,
                                 launch.arguments.operands[ALS_KERNEL_ROOMS].rows * ROW_LANES));
    return polyad_launch_add_up(call, ALS_TALLY, rows, TALLY_COLUMNS);
}

static bool takes_solve(const polyad_call *call)
{
    const struct als_arguments *given = call->arguments;
    return given->rank - given->targets.offset <= LARGEST_ROW_RANK;
}

static size_t cg_operands(const polyad_call *call, struct launch *launch)
{
    const polyad_view *factor = &call->operands[ALS_FACTOR];
    size_t used = 0;
    *launch = begin_launch(call, &used);
    polyad_launch_add_temporary(launch, call, factor->type, factor->rows * CG_VECTORS, factor->columns, &used);
    polyad_launch_add_temporary(launch, call, factor->type, call->operands[ALS_ENTRIES].rows, 1, &used);
    return used;
}

static size_t cg_workspace(const polyad_call *call)
{
    return cg_operands(call, &(struct launch){0});
}

static polyad_status cg(const polyad_call *call)
{
    int64_t rows = call->operands[ALS_FACTOR].rows;
    struct launch launch;
    cg_operands(call, &launch);
    POLYAD_TRY(polyad_launch_run(call, &launch, KERNEL_als_cg, rows * launch.arguments.steps[ROWS_TEAM]));
    return polyad_launch_add_up(call, ALS_TALLY, rows, TALLY_COLUMNS);
}

const struct gpu_entry polyad_gpu_als[] = {
    {&polyad_codelet_als_solve, {solve, solve_workspace, true}, takes_solve},
    {&polyad_codelet_als_cg, {cg, cg_workspace, true}, NULL},
    {0},
};
