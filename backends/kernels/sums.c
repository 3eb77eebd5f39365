/* Launching the kernels of sums.cl. */
#include "backends/kernels/launch.h"

#include <polyad/builtin.h>

polyad_status polyad_launch_zero(const polyad_call *call)
{
    polyad_view bytes = call->operands[0];
    bytes.columns *= (int64_t)polyad_type_size(bytes.type);
    bytes.stride *= (int64_t)polyad_type_size(bytes.type);
    struct launch launch = {.type = POLYAD_F64};
    polyad_launch_add_view(&launch, bytes, call->offsets[0]);
    return polyad_launch_run(call, &launch, KERNEL_zero, bytes.rows * bytes.columns);
}

polyad_status polyad_launch_sum(const polyad_call *call, struct launch *launch)
{
    return polyad_launch_run(call, launch, KERNEL_sum,
                             divide_up(elements(launch->arguments.operands[0]), SUM_GROUP_ELEMENTS) * GROUP_SIZE);
}

static polyad_status sum(const polyad_call *call)
{
    struct launch launch = polyad_launch_of(call);
    return polyad_launch_sum(call, &launch);
}

const struct gpu_entry polyad_gpu_sums[] = {
    {&polyad_codelet_zero, {polyad_launch_zero, NULL, true}, NULL},
    {&polyad_codelet_sum, {sum, NULL, true}, NULL},
    {0},
};
