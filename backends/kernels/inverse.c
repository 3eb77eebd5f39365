/* Launching the kernels of inverse.cl. */
#include "backends/kernels/launch.h"

#include "codelets/small.h"

enum {
    /* One group would take seconds over a larger singular matrix. */
    LARGEST_INVERSE = 512
};

size_t polyad_gpu_inverse_operands(const polyad_call *call, struct launch *launch)
{
    int64_t size = call->operands[0].rows;
    size_t used = 0;
    *launch = polyad_launch_of(call);
    launch->arguments.reals[0] = ((const polyad_inverse_arguments *)call->arguments)->tolerance;
    for (int square = INVERSE_SCALED; square <= INVERSE_VECTORS; square++)
        polyad_launch_add_temporary(launch, call, POLYAD_F64, size, size, &used);
    polyad_launch_add_temporary(launch, call, POLYAD_F64, size, 2, &used);
    polyad_launch_add_temporary(launch, call, POLYAD_I32, 1, 2, &used);
    return used;
}

static size_t inverse_workspace(const polyad_call *call)
{
    return polyad_gpu_inverse_operands(call, &(struct launch){0});
}

polyad_status polyad_gpu_invert(const polyad_call *call, bool pivoting, inverse_solver *solver)
{
    struct launch launch;
    polyad_gpu_inverse_operands(call, &launch);
    POLYAD_TRY(
        polyad_launch_run(call, &launch, KERNEL_inverse_load, elements(launch.arguments.operands[INVERSE_SCALED])));
    POLYAD_TRY(solver(call, &launch, pivoting));
    return polyad_launch_run(call, &launch, KERNEL_inverse_finish, GROUP_SIZE);
}

polyad_status polyad_gpu_solve_in_one_group(const polyad_call *call, struct launch *launch, bool pivoting)
{
    launch->arguments.integers[0] = pivoting;
    return polyad_launch_run(call, launch, KERNEL_inverse_solve, GROUP_SIZE);
}

static polyad_status cholesky_inverse(const polyad_call *call)
{
    return polyad_gpu_invert(call, false, polyad_gpu_solve_in_one_group);
}

static polyad_status lu_inverse(const polyad_call *call)
{
    return polyad_gpu_invert(call, true, polyad_gpu_solve_in_one_group);
}

static bool is_small_enough(const polyad_call *call)
{
    return call->operands[0].rows <= LARGEST_INVERSE;
}

const struct gpu_entry polyad_gpu_inverses[] = {
    {&polyad_codelet_cholesky_inverse, {cholesky_inverse, inverse_workspace, true}, is_small_enough},
    {&polyad_codelet_lu_inverse, {lu_inverse, inverse_workspace, true}, is_small_enough},
    {0},
};
