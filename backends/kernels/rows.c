/* Launching the kernels of rows.cl. */
#include "backends/kernels/launch.h"

#include "codelets/rows.h"
#include "codelets/update.h"

enum {
    /* With more rows than have room in this, a thread solves several. */
    MOST_ROOM_BYTES = 128 << 20
};

_Static_assert(offsetof(struct row_systems_arguments, format) == 0, "the arguments begin as the MTTKRP's do");

static size_t row_systems_workspace(const polyad_call *call)
{
    return polyad_gpu_mttkrp_operands(call, &(struct launch){0});
}

/* A team that stages entries must have room for one. */
static int64_t team_size(const struct row_systems_arguments *given, int64_t tiles)
{
    if (given->method == SYSTEMS_IN_REGISTERS)
        return given->team ? given->team : tiles;
    int64_t team = given->team ? given->team : 1;
    while (given->method >= SYSTEMS_STAGED && team * STAGE_SCALARS < STAGE_LINE(given->rank))
        team *= 2;
    return team;
}

static enum kernel_id team_kernel(enum systems_method method, int64_t factor_columns)
{
    if (method == SYSTEMS_IN_REGISTERS)
        return KERNEL_row_systems;
    if (method == SYSTEMS_BATCHED)
        return KERNEL_row_systems_batched;
    return method == SYSTEMS_STAGED_VECTORS && factor_columns % SYSTEM_TILE == 0 ? KERNEL_row_systems_vectors
                                                                                 : KERNEL_row_systems_staged;
}

static polyad_status row_systems(const polyad_call *call)
{
    const struct row_systems_arguments *given = call->arguments;
    int64_t tiles = system_row_start(given->rank / SYSTEM_TILE + 1);
    int64_t team = team_size(given, tiles);
    struct launch launch;
    polyad_gpu_mttkrp_operands(call, &launch);
    launch.arguments.integers[3] = (int)given->rank;
    launch.arguments.steps[ROWS_TEAM] = team;
    launch.arguments.steps[ROWS_OFFSET] = given->targets.offset;
    launch.arguments.steps[ROWS_IMPLICIT] = given->targets.implicit;
    launch.arguments.reals[0] = given->targets.alpha;
    if (given->method == SYSTEMS_BASELINE)
        return polyad_launch_run(call, &launch, KERNEL_row_systems_baseline, call->operands[MTTKRP_OUT].rows);

    int64_t teams =
        call->operands[MTTKRP_SEGMENTS].rows * (given->method >= SYSTEMS_STAGED ? divide_up(tiles, team) : 1);
    POLYAD_TRY(polyad_launch_zero(call));
    POLYAD_TRY(polyad_launch_run(call, &launch, team_kernel(given->method, call->operands[MTTKRP_FACTORS].columns),
                                 teams * team));
    return polyad_launch_run(call, &launch, KERNEL_mttkrp_carries,
                             launch.arguments.operands[SPARSE_CARRIES].rows * GROUP_SIZE);
}

static bool takes_systems(const polyad_call *call)
{
    const struct row_systems_arguments *given = call->arguments;
    return given->format.ordered && given->rank - given->targets.offset <= LARGEST_ROW_RANK;
}

static int64_t room_threads(int64_t rank, int64_t rows)
{
    int64_t most = MOST_ROOM_BYTES / (int64_t)sizeof(double) / (ROW_ROOM(rank) * ROW_LANES) * ROW_LANES;
    return rows < most ? rows : most;
}

void polyad_launch_add_rooms(struct launch *launch, const polyad_call *call, int64_t rank, int64_t rows, size_t *used)
{
    polyad_launch_add_temporary(launch, call, POLYAD_F64, divide_up(room_threads(rank, rows), ROW_LANES),
                                ROW_ROOM(rank) * ROW_LANES, used);
}

polyad_status polyad_launch_add_up(const polyad_call *call, int operand, int64_t rows, int columns)
{
    struct launch launch = {.type = POLYAD_F64, .arguments.integers = {true}};
    polyad_launch_add_operands(&launch, call, operand, operand + 1);
    launch.arguments.operands[0].columns = columns;
    polyad_launch_add_temporary(&launch, call, POLYAD_F64, rows, columns, &(size_t){0});
    return polyad_launch_sum(call, &launch);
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
    polyad_launch_add_temporary(launch, call, POLYAD_F64, room_threads(given->rank, factor->rows), 1, &used);
    polyad_launch_add_rooms(launch, call, given->rank, factor->rows, &used);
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
    return polyad_launch_add_up(call, ROW_SOLVE_EXPLAINED, threads, 1);
}

static bool takes_solve(const polyad_call *call)
{
    return ((const struct row_solve_arguments *)call->arguments)->rank <= LARGEST_ROW_RANK;
}

const struct gpu_entry polyad_gpu_rows[] = {
    {&polyad_codelet_row_systems, {row_systems, row_systems_workspace, true}, takes_systems},
    {&polyad_codelet_row_solve, {row_solve, row_solve_workspace, true}, takes_solve},
    {0},
};
