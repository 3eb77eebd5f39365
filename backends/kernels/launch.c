#include "backends/kernels/launch.h"

enum {
    ALIGNMENT = 256
};

_Static_assert(sizeof(long) == 8, "the kernels take long for 64 bits");

void polyad_launch_add_view(struct launch *launch, polyad_view view, size_t offset)
{
    int index = launch->arguments.operand_count++;
    launch->blocks[index] = view.address;
    launch->arguments.operands[index] = (struct kernel_operand){offset, view.rows, (int)view.columns, (int)view.stride};
}

void polyad_launch_add_operands(struct launch *launch, const polyad_call *call, int first, int end)
{
    for (int i = first; i < end; i++)
        polyad_launch_add_view(launch, call->operands[i], call->offsets ? call->offsets[i] : 0);
}

void polyad_launch_add_temporary(struct launch *launch, const polyad_call *call, polyad_type type, int64_t rows,
                                 int64_t columns, size_t *used)
{
    polyad_launch_add_view(launch, (polyad_view){call->workspace, type, rows, columns, columns}, *used);
    *used += (size_t)divide_up(rows * columns * (int64_t)polyad_type_size(type), ALIGNMENT) * ALIGNMENT;
}

struct launch polyad_launch_of(const polyad_call *call)
{
    struct launch launch = {.type = call->operands[0].type};
    polyad_launch_add_operands(&launch, call, 0, call->operand_count);
    return launch;
}

polyad_status polyad_launch_run(const polyad_call *call, struct launch *launch, enum kernel_id kernel, int64_t threads)
{
    launch->kernel = kernel;
    launch->groups = divide_up(threads, GROUP_SIZE);
    return threads ? ((const struct launcher *)call->backend)->launch(call, launch) : POLYAD_OK;
}

static const struct gpu_entry *const tables[] = {
    polyad_gpu_sums,    polyad_gpu_mttkrp, polyad_gpu_tall, polyad_gpu_small, polyad_gpu_inverses,
    polyad_gpu_solvers, polyad_gpu_dense,  polyad_gpu_rows, polyad_gpu_qr,    polyad_gpu_als,
};

const polyad_implementation *polyad_gpu_find(const polyad_codelet *codelet, const polyad_call *call)
{
    for (size_t i = 0; i < sizeof tables / sizeof(const struct gpu_entry *); i++)
        for (const struct gpu_entry *entry = tables[i]; entry->codelet; entry++)
            if (entry->codelet == codelet && call->operand_count <= KERNEL_OPERANDS &&
                (!entry->takes || entry->takes(call)))
                return &entry->implementation;
    return NULL;
}
