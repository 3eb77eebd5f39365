/* Launching the kernels of small.cl. */
#include "backends/kernels/launch.h"

#include "codelets/cp.h"
#include "codelets/small.h"

static polyad_status hadamard(const polyad_call *call)
{
    struct launch launch = polyad_launch_of(call);
    return polyad_launch_run(call, &launch, KERNEL_hadamard, elements(launch.arguments.operands[0]));
}

static polyad_status cp_residual(const polyad_call *call)
{
    const struct residual_arguments *given = call->arguments;
    struct launch launch = polyad_launch_of(call);
    launch.arguments.reals[0] = given->squared_norm;
    launch.arguments.reals[1] = given->least_share;
    return polyad_launch_run(call, &launch, KERNEL_cp_residual, GROUP_SIZE);
}

const struct gpu_entry polyad_gpu_small[] = {
    {&polyad_codelet_hadamard, {hadamard, NULL, true}, NULL},
    {&polyad_codelet_cp_residual, {cp_residual, NULL, true}, NULL},
    {0},
};
