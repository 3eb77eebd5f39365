#include "runtime/device_data.h"

#include "runtime/engine.h"
#include "runtime/replicas.h"
#include "runtime/residence.h"

/* The number of the GPU that has this address. */
static polyad_status find_owner(const char *name, const void *address, int *gpu)
{
    const struct backend *cuda = backend_of(POLYAD_DEVICE_CUDA);
    if (!cuda)
        return polyad_fail(POLYAD_ERROR_DEVICE, "polyad or its StarPU was built without cuda");
    *gpu = 1 + cuda->gpus->owner(address);
    if (*gpu < 1 || *gpu > POLYAD_MAX_GPUS)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "data \"%s\" is not in the memory of a cuda device", name);
    return POLYAD_OK;
}

static polyad_status move_to_gpu(polyad_graph *graph, polyad_data *data, void *stream)
{
    if (data->view.stride != data->view.columns)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "data \"%s\" is on a GPU, so its rows must have no gaps", data->name);
    POLYAD_TRY(find_owner(data->name, data->view.address, &data->gpu));
    data->stream = stream;
    graph->data_gpus |= 1U << (data->gpu - 1);
    return POLYAD_OK;
}

polyad_status polyad_graph_wrap_cuda(polyad_graph *graph, const char *name, polyad_view memory, void *stream,
                                     polyad_data **data)
{
    POLYAD_TRY(polyad_graph_wrap(graph, name, memory, data));
    return polyad_graph_remember(graph, move_to_gpu(graph, *data, stream));
}

polyad_status polyad_place_with_data(polyad_plan *plan)
{
    uint32_t needed = plan->graph->data_gpus;
    uint32_t present = plan->placement.info.kind == POLYAD_DEVICE_CUDA ? plan->placement.gpus : 0;
    if (!(needed & ~present))
        return POLYAD_OK;
    polyad_context narrowed = *plan->graph->context;
    polyad_context_options *options = &narrowed.options;
    bool allows_cuda = options->device != POLYAD_DEVICE_CPU && options->device != POLYAD_DEVICE_OPENCL;
    uint32_t forbidden = !allows_cuda ? needed : options->gpus ? needed & ~options->gpus : 0;
    if (forbidden)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the graph has data on cuda device %d, which the context may not use",
                           1 + __builtin_ctz(forbidden));
    options->device = POLYAD_DEVICE_CUDA;
    options->gpus = needed;
    return polyad_context_place(&narrowed, &(polyad_job_size){0}, &plan->placement);
}

polyad_status polyad_await_streams(const polyad_plan *plan)
{
    const polyad_graph *graph = plan->graph;
    for (int64_t i = 0; graph->data_gpus && i < graph->data.count; i++)
        if (graph->data.items[i]->gpu)
            POLYAD_TRY(plan->gpu_operations->await_stream(graph->data.items[i]->stream));
    return POLYAD_OK;
}

polyad_status polyad_bind_on_gpu(polyad_plan *plan, const polyad_data *data, void *address)
{
    int gpu = 0;
    POLYAD_TRY(find_owner(data->name, address, &gpu));
    if (gpu != data->gpu)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "data \"%s\" is on cuda device %d, and cannot be bound to device %d",
                           data->name, data->gpu, gpu);
    POLYAD_TRY(polyad_residence_rebind(plan, data, address));
    polyad_replicas_rebind(plan, data);
    return POLYAD_OK;
}
