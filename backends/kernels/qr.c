/* Launching the kernels of qr.cl. */
#include "backends/kernels/launch.h"

#include "codelets/qr.h"

#include <sys/param.h>

struct qr_launch {
    struct launch launch;
    int64_t count; /* of factors */
    size_t workspace;
};

static struct qr_launch plan_launch(const polyad_call *call, int factors, bool with_square)
{
    const struct qr_arguments *arguments = call->arguments;
    const polyad_view *view = &call->operands[factors];
    struct qr_launch planned = {polyad_launch_of(call), view->rows / arguments->columns, 0};
    int64_t scalars = polyad_qr_work_scalars(arguments, view, with_square);
    if (view->columns / arguments->parts > GROUP_SIZE)
        scalars = MAX(scalars, arguments->columns * QR_REFLECTOR_SCALARS);
    planned.launch.arguments.qr = *arguments;
    planned.launch.arguments.operand_count = QR_WORKSPACE;
    polyad_launch_add_temporary(&planned.launch, call, view->type, planned.count, scalars, &planned.workspace);
    return planned;
}

static polyad_status run_groups(const polyad_call *call, struct qr_launch planned, enum kernel_id kernel)
{
    return polyad_launch_run(call, &planned.launch, kernel, planned.count * GROUP_SIZE);
}

static struct qr_launch plan_factors(const polyad_call *call)
{
    return plan_launch(call, QR_FACTORS, false);
}

static size_t factors_workspace(const polyad_call *call)
{
    return plan_factors(call).workspace;
}

static polyad_status add_samples(const polyad_call *call)
{
    struct qr_launch planned = plan_factors(call);
    POLYAD_TRY(run_groups(call, planned, KERNEL_qr_start));
    int members = QR_LEAST_TEAM;
    while (members < GROUP_SIZE && members * planned.launch.arguments.qr.parts < call->operands[QR_FACTORS].columns)
        members *= 2;
    planned.launch.arguments.integers[0] = members;
    return polyad_launch_run(call, &planned.launch, KERNEL_qr_sweep, planned.count * members);
}

static polyad_status gram(const polyad_call *call)
{
    return run_groups(call, plan_factors(call), KERNEL_qr_gram);
}

static polyad_status cholesky(const polyad_call *call)
{
    return run_groups(call, plan_factors(call), KERNEL_qr_cholesky);
}

static bool pivots(const polyad_call *call)
{
    return ((const struct qr_arguments *)call->arguments)->pivoting != QR_UNPIVOTED;
}

static size_t reveal_workspace(const polyad_call *call)
{
    return plan_launch(call, QR_FACTORS, pivots(call)).workspace;
}

static polyad_status reveal(const polyad_call *call)
{
    struct qr_launch planned = plan_launch(call, QR_FACTORS, pivots(call));
    POLYAD_TRY(run_groups(call, planned, KERNEL_qr_count));
    return pivots(call) ? run_groups(call, planned, KERNEL_qr_reveal) : POLYAD_OK;
}

static size_t solve_workspace(const polyad_call *call)
{
    return plan_launch(call, QR_SOLVE_FACTORS, true).workspace;
}

static polyad_status solve(const polyad_call *call)
{
    return run_groups(call, plan_launch(call, QR_SOLVE_FACTORS, true), KERNEL_qr_solve);
}

static polyad_status basis(const polyad_call *call)
{
    return run_groups(call, plan_launch(call, 1, false), KERNEL_qr_basis);
}

const struct gpu_entry polyad_gpu_qr[] = {
    {&polyad_codelet_qr_panel, {add_samples, factors_workspace, true}, NULL},
    {&polyad_codelet_qr_adapt, {add_samples, factors_workspace, true}, NULL},
    {&polyad_codelet_qr_gram, {gram, factors_workspace, true}, NULL},
    {&polyad_codelet_qr_gram_adapt, {gram, factors_workspace, true}, NULL},
    {&polyad_codelet_qr_cholesky, {cholesky, factors_workspace, true}, NULL},
    {&polyad_codelet_qr_reveal, {reveal, reveal_workspace, true}, NULL},
    {&polyad_codelet_qr_solve, {solve, solve_workspace, true}, NULL},
    {&polyad_codelet_qr_basis, {basis, NULL, true}, NULL},
    {0},
};
