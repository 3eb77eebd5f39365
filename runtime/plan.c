/* Making a plan: its kernels, its memory, and its tasks. */
#include "runtime/plan.h"

#include "runtime/device_data.h"
#include "runtime/engine.h"
#include "runtime/mpi/traffic.h"
#include "runtime/numa.h"
#include "runtime/replicas.h"
#include "runtime/residence.h"

void polyad_plan_options_init(polyad_plan_options *options)
{
    *options = (polyad_plan_options){.task_seconds = 20e-6};
}

polyad_view polyad_home_view(const polyad_plan *plan, int64_t index)
{
    struct operand operand = plan->graph->operands.items[index];
    char *home = plan->homes[operand.data->index];
    polyad_view view = plan->graph->shapes.items[index];
    view.address = home ? home + operand.rows.begin * stride_bytes(&view) : NULL;
    return view;
}

static void point_views_home(polyad_plan *plan)
{
    for (int64_t i = 0; i < plan->graph->operands.count; i++)
        plan->views[i] = polyad_home_view(plan, i);
}

static polyad_status allocate_data(polyad_plan *plan)
{
    const polyad_graph *graph = plan->graph;
    POLYAD_TRY(polyad_allocate(&plan->homes, graph->data.count, sizeof *plan->homes, "a plan"));
    for (int64_t i = 0; i < graph->data.count; i++) {
        const polyad_data *data = graph->data.items[i];
        if (data->scratch || data->gpu)
            POLYAD_TRY(polyad_allocate(&plan->homes[i], data->view.rows, (size_t)row_bytes(&data->view), data->name));
        else
            plan->homes[i] = data->view.address;
    }
    POLYAD_TRY(polyad_allocate(&plan->views, graph->operands.count, sizeof *plan->views, "a plan"));
    POLYAD_TRY(polyad_allocate(&plan->offsets, graph->operands.count, sizeof *plan->offsets, "a plan"));
    point_views_home(plan);
    return POLYAD_OK;
}

static size_t workspace_bytes(const struct task *task)
{
    size_t most = 0;
    FOR_NODES (node, task) {
        size_t bytes = task->ways & ON_CPU ? polyad_node_workspace(task->plan, node, CPU_SIDE) : 0;
        most = bytes > most ? bytes : most;
    }
    return most;
}

/* Without a need for workers, tasks run one at a time. */
static polyad_status share_workspace(polyad_plan *plan)
{
    size_t most = 0;
    for (int64_t task = 0; task < plan->task_count; task++) {
        size_t bytes = workspace_bytes(&plan->tasks[task]);
        most = bytes > most ? bytes : most;
    }
    POLYAD_TRY(polyad_allocate(&plan->shared_workspace, 1, most, "a codelet's workspace"));
    for (int64_t task = 0; task < plan->task_count; task++)
        plan->tasks[task].workspace = plan->shared_workspace;
    return POLYAD_OK;
}

static polyad_status prepare_tasks(polyad_plan *plan)
{
    if (!plan->needs_workers)
        return share_workspace(plan);
    for (struct task *task = plan->tasks; task < plan->tasks + plan->task_count; task++) {
        if (task->ways & CAPTURABLE)
            polyad_assign_lanes(task);
        size_t bytes = workspace_bytes(task);
        if (bytes)
            POLYAD_TRY(polyad_allocate(&task->workspace, 1, bytes, "a codelet's workspace"));
    }
    return POLYAD_OK;
}

static void detach(polyad_plan *plan)
{
    polyad_replicas_destroy(plan);
    polyad_residence_destroy(plan);
    if (plan->attached)
        polyad_engine_detach();
    plan->attached = false;
}

polyad_status polyad_plan_attach(polyad_plan *plan)
{
    if (plan->attached)
        return POLYAD_OK;
    POLYAD_TRY(polyad_engine_attach(&plan->placement, plan->gpus));
    plan->attached = true;
    polyad_assign_domains(plan);
    polyad_status status = polyad_residence_create(plan);
    if (status == POLYAD_OK && plan->residence)
        status = polyad_replicas_create(plan);
    if (status != POLYAD_OK)
        detach(plan);
    return status;
}

static polyad_status prepare(polyad_plan *plan)
{
    POLYAD_TRY(polyad_plan_choose_kernels(plan));
    POLYAD_TRY(polyad_pieces_cut(plan->graph, &plan->pieces));
    POLYAD_TRY(polyad_dependencies_find(plan->graph, &plan->pieces, &plan->dependencies));
    POLYAD_TRY(polyad_plan_make_tasks(plan));
    POLYAD_TRY(allocate_data(plan));
    POLYAD_TRY(prepare_tasks(plan));
    POLYAD_TRY(polyad_allocate(&plan->records, plan->options.max_records, sizeof *plan->records, "a plan's records"));
    if (plan->needs_workers && polyad_engine_worker() >= 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a plan that needs a GPU cannot be made inside a task");
    return plan->needs_workers ? polyad_plan_attach(plan) : POLYAD_OK;
}

static polyad_status create(polyad_graph *graph, const polyad_plan_options *options, polyad_plan **plan)
{
    if (options && (!(options->task_seconds >= 0) || options->max_records < 0))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a plan's task_seconds and max_records cannot be negative");
    POLYAD_TRY(polyad_graph_seal(graph));
    polyad_plan *made = NULL;
    POLYAD_TRY(polyad_allocate(&made, 1, sizeof *made, "a plan"));
    made->graph = graph;
    if (options)
        made->options = *options;
    else
        polyad_plan_options_init(&made->options);
    pthread_mutex_init(&made->run.lock, NULL);
    pthread_cond_init(&made->run.ended, NULL);
    *plan = made;
    return prepare(made);
}

polyad_status polyad_plan_create(polyad_graph *graph, const polyad_plan_options *options, polyad_plan **plan)
{
    *plan = NULL;
    polyad_plan *made = NULL;
    polyad_status status = create(graph, options, &made);
    status = polyad_traffic_create(graph, made, status);
    if (status == POLYAD_OK)
        *plan = made;
    else
        polyad_plan_destroy(made);
    return status;
}

void polyad_plan_destroy(polyad_plan *plan)
{
    if (!plan)
        return;
    if (plan->run.busy) {
        polyad_plan_cancel(plan);
        polyad_plan_wait(plan);
    }
    polyad_traffic_destroy(plan);
    detach(plan);
    for (int64_t i = 0; plan->homes && i < plan->graph->data.count; i++)
        if (plan->graph->data.items[i]->scratch || plan->graph->data.items[i]->gpu)
            polyad_free(plan->homes[i]);
    for (int64_t i = 0; plan->tasks && !plan->shared_workspace && i < plan->task_count; i++)
        polyad_free(plan->tasks[i].workspace);
    polyad_free(plan->shared_workspace);
    polyad_pieces_free(&plan->pieces);
    polyad_dependencies_free(&plan->dependencies);
    polyad_free(plan->homes);
    polyad_free(plan->views);
    polyad_free(plan->offsets);
    polyad_free(plan->steps);
    polyad_free(plan->units);
    polyad_free(plan->tasks);
    polyad_free(plan->stage_tasks);
    polyad_free(plan->task_units);
    polyad_free(plan->successors);
    polyad_free(plan->records);
    pthread_mutex_destroy(&plan->run.lock);
    pthread_cond_destroy(&plan->run.ended);
    polyad_free(plan);
}

polyad_status polyad_plan_bind(polyad_plan *plan, const polyad_data *data, void *address)
{
    if (!data || data->graph != plan->graph || data->scratch || !address)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "only wrapped data of the plan's graph can be bound, to an address");
    if (plan->run.busy)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "data cannot be bound while the plan runs");
    if (data->gpu)
        return polyad_bind_on_gpu(plan, data, address);
    plan->homes[data->index] = address;
    point_views_home(plan);
    polyad_replicas_rebind(plan, data);
    return POLYAD_OK;
}

int64_t polyad_plan_task_count(const polyad_plan *plan)
{
    return plan->task_count;
}
