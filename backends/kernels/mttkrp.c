/* Launching the kernels of mttkrp.cl. */
#include "backends/kernels/launch.h"

#include "codelets/mttkrp.h"

_Static_assert(SPARSE_FACTORS + MTTKRP_MAX_FACTORS <= KERNEL_OPERANDS, "a launch has room for every factor");

size_t polyad_gpu_mttkrp_operands(const polyad_call *call, struct launch *launch)
{
    const polyad_view *out = &call->operands[MTTKRP_OUT];
    const struct entry_format *format = call->arguments;
    int64_t slots = call->operands[MTTKRP_ENTRIES].rows / MTTKRP_ORDERED_SEGMENT;
    size_t used = 0;
    *launch = (struct launch){.type = out->type,
                              .arguments.integers = {format->value_bytes, format->index_bytes, MTTKRP_ORDERED_SEGMENT}};
    polyad_launch_add_operands(launch, call, MTTKRP_OUT, MTTKRP_FACTORS);
    polyad_launch_add_temporary(launch, call, out->type, slots, out->columns, &used);
    polyad_launch_add_temporary(launch, call, POLYAD_I32, slots, 1, &used);
    polyad_launch_add_operands(launch, call, MTTKRP_FACTORS, call->operand_count);
    return used;
}

static size_t mttkrp_workspace(const polyad_call *call)
{
    return polyad_gpu_mttkrp_operands(call, &(struct launch){0});
}

static polyad_status mttkrp(const polyad_call *call)
{
    int64_t segments = call->operands[MTTKRP_SEGMENTS].rows;
    if (segments == 0)
        return polyad_launch_zero(call);
    struct launch launch;
    polyad_gpu_mttkrp_operands(call, &launch);
    POLYAD_TRY(polyad_launch_run(call, &launch, KERNEL_mttkrp, segments * call->operands[MTTKRP_OUT].columns));
    return polyad_launch_run(call, &launch, KERNEL_mttkrp_carries,
                             launch.arguments.operands[SPARSE_CARRIES].rows * GROUP_SIZE);
}

static bool is_ordered(const polyad_call *call)
{
    return ((const struct entry_format *)call->arguments)->ordered;
}

const struct gpu_entry polyad_gpu_mttkrp[] = {
    {&polyad_codelet_mttkrp, {mttkrp, mttkrp_workspace, true}, is_ordered},
    {0},
};
