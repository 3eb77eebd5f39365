/* Where a plan's nodes can run, and with which kernels. */
#include "runtime/device_data.h"
#include "runtime/devices.h"
#include "runtime/engine.h"
#include "runtime/plan.h"

polyad_cost polyad_node_cost(const polyad_graph *graph, int64_t index)
{
    const struct node *node = &graph->nodes.items[index];
    polyad_call call = polyad_graph_call(graph, node);
    if (node->codelet->cost)
        return node->codelet->cost(&call);
    polyad_cost cost = {0};
    for (int i = 0; i < call.operand_count; i++)
        cost.bytes += (double)(call.operands[i].rows * row_bytes(&call.operands[i]));
    return cost;
}

size_t polyad_node_workspace(const polyad_plan *plan, int64_t node, enum side side)
{
    const polyad_implementation *implementation = plan->steps[node].implementations[side];
    polyad_call call = polyad_graph_call(plan->graph, &plan->graph->nodes.items[node]);
    call.backend = plan->steps[node].backend_states[side];
    return implementation->workspace ? implementation->workspace(&call) : 0;
}

/* Asks the program's own backends, the latest first. Leaves the state of the one that answers in the call. */
static const polyad_implementation *find_outside(const polyad_context *context, polyad_device kind,
                                                 const polyad_codelet *codelet, polyad_call *call)
{
    for (int i = context->backend_count - 1; i >= 0; i--) {
        const polyad_backend *backend = &context->backends[i];
        call->backend = backend->state;
        const polyad_implementation *found = backend->device == kind ? backend->find(codelet, call) : NULL;
        if (found && found->run)
            return found;
    }
    call->backend = NULL;
    return NULL;
}

static void find_kernels(polyad_plan *plan, enum side side, const struct backend *backend)
{
    for (int64_t i = 0; i < plan->graph->nodes.count; i++) {
        const struct node *node = &plan->graph->nodes.items[i];
        polyad_call call = polyad_graph_call(plan->graph, node);
        const polyad_implementation *found = find_outside(plan->graph->context, backend->kind, node->codelet, &call);
        plan->steps[i].implementations[side] = found ? found : backend->find(node->codelet, &call);
        plan->steps[i].backend_states[side] = call.backend;
    }
}

static polyad_status place(polyad_plan *plan)
{
    const polyad_graph *graph = plan->graph;
    if (plan->options.placement) {
        plan->placement = *plan->options.placement;
        return POLYAD_OK;
    }
    const double endless = 1e30;
    polyad_job_size job = {.passes = 1};
    for (int64_t node = 0; node < graph->nodes.count; node++) {
        polyad_cost cost = polyad_node_cost(graph, node);
        job.cost.flops += plan->steps[node].implementations[CPU_SIDE] ? cost.flops : 0;
        job.cost.bytes += plan->steps[node].implementations[CPU_SIDE] ? cost.bytes : endless;
        job.cost.fetched_bytes += cost.fetched_bytes;
    }
    for (int64_t i = 0; i < graph->data.count; i++)
        job.written_bytes += (double)data_bytes(graph->data.items[i]);
    return polyad_context_place(graph->context, &job, &plan->placement);
}

static polyad_status find_ways(polyad_plan *plan, int64_t unit)
{
    unsigned ways = ON_CPU | ON_GPU | (plan->gpu_operations && plan->gpu_operations->capture ? CAPTURABLE : 0);
    FOR_SPAN (node, plan->graph->units.items[unit]) {
        const polyad_implementation *const *found = plan->steps[node].implementations;
        ways &= (found[CPU_SIDE] ? ON_CPU : 0) | (found[GPU_SIDE] ? ON_GPU : 0) |
                (found[GPU_SIDE] && found[GPU_SIDE]->capturable ? CAPTURABLE : 0);
        if (!ways)
            return polyad_blame(
                polyad_fail(POLYAD_ERROR_ARGUMENT, "no backend can run it%s on the device %s",
                            found[CPU_SIDE] || found[GPU_SIDE] ? " with the rest of its fused block" : "",
                            polyad_device_name(plan->placement.device)),
                node, plan->graph->nodes.items[node].codelet, -1);
    }
    bool shared = plan->placement.device == POLYAD_DEVICE_ALL;
    plan->units[unit].ways = ways & ON_GPU && !shared ? ways & ~(unsigned)ON_CPU : ways;
    return POLYAD_OK;
}

polyad_status polyad_plan_choose_kernels(polyad_plan *plan)
{
    const polyad_graph *graph = plan->graph;
    POLYAD_TRY(polyad_allocate(&plan->steps, graph->nodes.count, sizeof *plan->steps, "a plan"));
    POLYAD_TRY(polyad_allocate(&plan->units, graph->units.count, sizeof *plan->units, "a plan"));
    find_kernels(plan, CPU_SIDE, backend_of(POLYAD_DEVICE_CPU));
    POLYAD_TRY(place(plan));
    POLYAD_TRY(polyad_place_with_data(plan));
    if (plan->placement.gpus) {
        const struct backend *backend = backend_of(plan->placement.info.kind);
        plan->gpu_operations = backend->gpus;
        find_kernels(plan, GPU_SIDE, backend);
    }
    unsigned all_ways = 0;
    for (int64_t unit = 0; unit < graph->units.count; unit++) {
        POLYAD_TRY(find_ways(plan, unit));
        all_ways |= plan->units[unit].ways;
    }
    if (!(all_ways & ON_GPU) && !graph->data_gpus) {
        plan->placement = polyad_cpu_placement(graph->context);
        plan->gpu_operations = NULL;
    }
    return POLYAD_OK;
}
