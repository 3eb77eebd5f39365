/* Launching the kernels of this folder. */
#include "backends/kernels/launch.h"

#include "codelets/solvers/solver.h"

enum {
    /* Fewer threads than rows run if their workspace would exceed this. */
    BPP_WORKSPACE_BYTES = 64 << 20
};

static struct launch launch_with_scales(const polyad_call *call)
{
    struct launch launch = polyad_launch_of(call);
    launch.arguments.integers[0] = SCALE_TO_SOLVER;
    launch.arguments.integers[1] = SCALE_OF_MTTKRP;
    launch.arguments.integers[2] = SCALE_FROM_SOLVER;
    return launch;
}

static polyad_status run_on_elements(const polyad_call *call, struct launch launch, enum kernel_id kernel)
{
    return polyad_launch_run(call, &launch, kernel, elements(launch.arguments.operands[0]));
}

static polyad_status cp_equilibrate(const polyad_call *call)
{
    const struct equilibrate_arguments *given = call->arguments;
    struct launch launch = launch_with_scales(call);
    launch.arguments.reals[0] = given->l2;
    POLYAD_TRY(run_on_elements(call, launch, KERNEL_cp_system));
    launch.arguments.reals[0] = given->least_weight;
    launch.arguments.reals[1] = given->greatest_weight;
    return polyad_launch_run(call, &launch, KERNEL_cp_scales, call->operands[0].columns);
}

static polyad_status cp_unscale(const polyad_call *call)
{
    return run_on_elements(call, launch_with_scales(call), KERNEL_cp_unscale);
}

static polyad_status scale_columns(const polyad_call *call)
{
    return run_on_elements(call, polyad_launch_of(call), KERNEL_scale_columns);
}

static polyad_status relax(const polyad_call *call)
{
    return run_on_elements(call, launch_with_scales(call), KERNEL_relax);
}

static polyad_status copy_system(const polyad_call *call)
{
    return run_on_elements(call, polyad_launch_of(call), KERNEL_copy_system);
}

static polyad_status invert_shifted(const polyad_call *call, double shift)
{
    struct launch launch = polyad_launch_of(call);
    launch.arguments.reals[0] = shift;
    POLYAD_TRY(copy_system(call));
    return polyad_launch_run(call, &launch, KERNEL_shifted_inverse, GROUP_SIZE);
}

static polyad_status admm_prepare(const polyad_call *call)
{
    return invert_shifted(call, 0);
}

static polyad_status nesterov_prepare(const polyad_call *call)
{
    struct launch launch = polyad_launch_of(call);
    POLYAD_TRY(invert_shifted(call, NESTEROV_PROXIMITY));
    return polyad_launch_run(call, &launch, KERNEL_nesterov_prepare, GROUP_SIZE);
}

/* A thread for each column must fit in a group. */
static bool fits_a_team(const polyad_call *call)
{
    return call->operands[0].columns <= GROUP_SIZE;
}

static int64_t team_groups(const polyad_call *call)
{
    return divide_up(call->operands[0].rows, GROUP_SIZE / call->operands[0].columns);
}

static struct launch launch_with_arguments(const polyad_call *call)
{
    const struct solve_arguments *given = call->arguments;
    struct launch launch = polyad_launch_of(call);
    launch.arguments.integers[0] = given->steps;
    launch.arguments.integers[1] = given->nonnegative;
    launch.arguments.reals[0] = given->l1;
    launch.arguments.reals[1] = polyad_least_value(launch.type);
    return launch;
}

static polyad_status run_teams(const polyad_call *call, enum kernel_id kernel)
{
    struct launch launch = launch_with_arguments(call);
    return polyad_launch_run(call, &launch, kernel, team_groups(call) * GROUP_SIZE);
}

static polyad_status commit(const polyad_call *call)
{
    return run_teams(call, KERNEL_commit);
}

static polyad_status mu(const polyad_call *call)
{
    return run_teams(call, KERNEL_mu);
}

static polyad_status hals(const polyad_call *call)
{
    return run_teams(call, KERNEL_hals);
}

static polyad_status admm(const polyad_call *call)
{
    return run_teams(call, KERNEL_admm);
}

static polyad_status nesterov(const polyad_call *call)
{
    return run_teams(call, KERNEL_nesterov);
}

/* Returns the bytes of workspace. */
static size_t plan_bpp(const polyad_call *call, struct launch *launch)
{
    int64_t rank = solve_rank(call);
    int64_t length = BPP_VECTORS * rank + rank * (rank + 1) / 2;
    int64_t threads = divide_up(BPP_WORKSPACE_BYTES, length * (int64_t)sizeof(double));
    threads = threads < call->operands[0].rows ? threads : call->operands[0].rows;
    size_t bytes = 0;
    *launch = launch_with_arguments(call);
    polyad_launch_add_temporary(launch, call, POLYAD_F64, length, threads, &bytes);
    return bytes;
}

static size_t bpp_workspace(const polyad_call *call)
{
    struct launch launch;
    return plan_bpp(call, &launch);
}

static polyad_status bpp(const polyad_call *call)
{
    struct launch launch;
    plan_bpp(call, &launch);
    return polyad_launch_run(call, &launch, KERNEL_bpp, launch.arguments.operands[BPP_WORKSPACE].columns);
}

const struct gpu_entry polyad_gpu_solvers[] = {
    {&polyad_codelet_cp_equilibrate, {cp_equilibrate, NULL, true}, NULL},
    {&polyad_codelet_cp_unscale, {cp_unscale, NULL, true}, NULL},
    {&polyad_codelet_scale_columns, {scale_columns, NULL, true}, NULL},
    {&polyad_codelet_relax, {relax, NULL, true}, NULL},
    {&polyad_codelet_copy_system, {copy_system, NULL, true}, NULL},
    {&polyad_codelet_admm_prepare, {admm_prepare, NULL, true}, fits_a_team},
    {&polyad_codelet_nesterov_prepare, {nesterov_prepare, NULL, true}, fits_a_team},
    {&polyad_codelet_commit, {commit, NULL, true}, fits_a_team},
    {&polyad_codelet_mu, {mu, NULL, true}, fits_a_team},
    {&polyad_codelet_hals, {hals, NULL, true}, fits_a_team},
    {&polyad_codelet_bpp, {bpp, bpp_workspace, true}, NULL},
    {&polyad_codelet_admm, {admm, NULL, true}, fits_a_team},
    {&polyad_codelet_nesterov, {nesterov, NULL, true}, fits_a_team},
    {0},
};
