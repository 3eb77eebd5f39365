/* Launching the kernels of rows.cl. */
#include "backends/kernels/launch.h"

#include "codelets/rows.h"
#include "codelets/update.h"

enum {
    /* Above it one thread would take longer over a row than the CPU over hundreds. */
    LARGEST_RANK = 128,
    /* With more rows than have room in this, a thread solves several. */
    MOST_ROOM_BYTES = 128 << 20
};

_Static_assert(offsetof(struct row_systems_arguments, format) == 0, "the arguments begin as the MTTKRP's do");

static size_t row_systems_workspace(const polyad_call *call)
{
    return polyad_gpu_mttkrp_operands(call, &(struct launch){0});
}

static polyad_status row_systems(const polyad_call *call)
{
    int64_t rank = ((const struct row_systems_arguments *)call->arguments)->rank;
    int64_t tiles = system_row_start(rank / SYSTEM_TILE + 1);
    struct launch launch;
    polyad_gpu_mttkrp_operands(call, &launch);
    launch.arguments.integers[3] = (int)rank;
    POLYAD_TRY(polyad_launch_zero(call));
    POLYAD_TRY(polyad_launch_run(call, &launch, KERNEL_row_systems, call->operands[MTTKRP_SEGMENTS].rows * tiles));
    return polyad_launch_run(call, &launch, KERNEL_mttkrp_carries,
                             launch.arguments.operands[SPARSE_CARRIES].rows * GROUP_SIZE);
}

static bool takes_systems(const polyad_call *call)
{
    const struct row_systems_arguments *given = call->arguments;
    return given->format.ordered && given->rank <= LARGEST_RANK;
}

static void add_scale(struct launch *launch, const polyad_call *call, int64_t row)
{
    polyad_view scales = call->operands[ROW_SOLVE_SCALES];
    size_t offset = call->offsets ? call->offsets[ROW_SOLVE_SCALES] : 0;
    scales.rows = 1;
    polyad_launch_add_view(launch, scales, offset + (size_t)(row * scales.stride) * sizeof(double));
}

static size_t row_solve_operands(const polyad_call *call, struct launch *launch)
{
    const struct row_solve_arguments *given = call->arguments;
    const polyad_view *factor = &call->operands[ROW_SOLVE_FACTOR];
    int64_t room = ROW_ROOM(given->rank) * ROW_LANES;
    int64_t most_threads = MOST_ROOM_BYTES / (int64_t)sizeof(double) / room * ROW_LANES;
    int64_t threads = factor->rows < most_threads ? factor->rows : most_threads;
    size_t used = 0;
    *launch = (struct launch){.type = factor->type,
                              .arguments.integers = {(int)given->rank, given->nonnegative},
                              .arguments.reals = {given->l1, given->l2, polyad_least_value(factor->type)}};
    polyad_launch_add_operands(launch, call, ROW_SOLVE_FACTOR, ROW_SOLVE_FACTOR + 1);
    polyad_launch_add_operands(launch, call, ROW_SOLVE_SYSTEMS, ROW_SOLVE_SYSTEMS + 1);
    add_scale(launch, call, SCALE_TO_SOLVER);
    add_scale(launch, call, SCALE_OF_MTTKRP);
    add_scale(launch, call, SCALE_FROM_SOLVER);
    polyad_launch_add_operands(launch, call, ROW_SOLVE_STEERING, ROW_SOLVE_STEERING + 1);
    polyad_launch_add_temporary(launch, call, POLYAD_F64, threads, 1, &used);
    polyad_launch_add_temporary(launch, call, POLYAD_F64, divide_up(threads, ROW_LANES), room, &used);
    return used;
}

static size_t row_solve_workspace(const polyad_call *call)
{
    return row_solve_operands(call, &(struct launch){0});
}

static polyad_status row_solve(const polyad_call *call)
{
    struct launch launch;
    row_solve_operands(call, &launch);
    int64_t threads = launch.arguments.operands[ROWS_EXPLAINED].rows;
    POLYAD_TRY(polyad_launch_run(call, &launch, KERNEL_row_solve, threads));

    struct launch onto_explained = {.type = POLYAD_F64, .arguments.integers = {true}};
    polyad_launch_add_operands(&onto_explained, call, ROW_SOLVE_EXPLAINED, ROW_SOLVE_EXPLAINED + 1);
    onto_explained.arguments.operands[0].columns = 1;
    polyad_launch_add_temporary(&onto_explained, call, POLYAD_F64, threads, 1, &(size_t){0});
    return polyad_launch_sum(call, &onto_explained);
}

static bool takes_solve(const polyad_call *call)
{
    return ((const struct row_solve_arguments *)call->arguments)->rank <= LARGEST_RANK;
}

const struct gpu_entry polyad_gpu_rows[] = {
    {&polyad_codelet_row_systems, {row_systems, row_systems_workspace, true}, takes_systems},
    {&polyad_codelet_row_solve, {row_solve, row_solve_workspace, true}, takes_solve},
    {0},
};
