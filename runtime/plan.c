/* Making a plan: its kernels, its memory, and its tasks. */
#include "runtime/plan.h"

#include "runtime/backend.h"
#include "runtime/engine.h"
#include "runtime/replicas.h"

void polyad_plan_options_init(polyad_plan_options *options)
{
    *options = (polyad_plan_options){.task_seconds = 20e-6};
}

static polyad_status choose_kernels(polyad_plan *plan)
{
    const polyad_graph *graph = plan->graph;
    POLYAD_TRY(polyad_allocate(&plan->steps, graph->nodes.count, sizeof *plan->steps, "a plan"));
    for (int64_t i = 0; i < graph->nodes.count; i++) {
        const struct node *node = &graph->nodes.items[i];
        polyad_call call = polyad_graph_call(graph, node);
        plan->steps[i].implementation = polyad_backends[BACKEND_CPU]->find(node->codelet, &call);
        if (!plan->steps[i].implementation)
            return polyad_blame(polyad_fail(POLYAD_ERROR_ARGUMENT, "no backend can run it"), i, node->codelet, -1);
    }
    return POLYAD_OK;
}

static void point_views_home(polyad_plan *plan)
{
    for (int64_t i = 0; i < plan->graph->operands.count; i++) {
        struct operand operand = plan->graph->operands.items[i];
        char *home = plan->homes[operand.data->index];
        plan->views[i] = plan->graph->shapes.items[i];
        plan->views[i].address = home ? home + operand.rows.begin * stride_bytes(&operand.data->view) : NULL;
    }
}

static polyad_status allocate_data(polyad_plan *plan)
{
    const polyad_graph *graph = plan->graph;
    POLYAD_TRY(polyad_allocate(&plan->homes, graph->data.count, sizeof *plan->homes, "a plan"));
    for (int64_t i = 0; i < graph->data.count; i++) {
        const polyad_data *data = graph->data.items[i];
        if (data->scratch)
            POLYAD_TRY(polyad_allocate(&plan->homes[i], data->view.rows, (size_t)row_bytes(&data->view), data->name));
        else
            plan->homes[i] = data->view.address;
    }
    POLYAD_TRY(polyad_allocate(&plan->views, graph->operands.count, sizeof *plan->views, "a plan"));
    point_views_home(plan);
    return POLYAD_OK;
}

static polyad_status allocate_workspace(polyad_plan *plan, struct task *task)
{
    size_t most = 0;
    FOR_SPAN (i, task->units) {
        FOR_SPAN (node, plan->graph->units.items[plan->task_units[i]]) {
            const polyad_implementation *implementation = plan->steps[node].implementation;
            polyad_call call = polyad_graph_call(plan->graph, &plan->graph->nodes.items[node]);
            size_t bytes = implementation->workspace ? implementation->workspace(&call) : 0;
            most = bytes > most ? bytes : most;
        }
    }
    return most ? polyad_allocate(&task->workspace, 1, most, "a codelet's workspace") : POLYAD_OK;
}

polyad_status polyad_plan_attach(polyad_plan *plan)
{
    if (plan->attached)
        return POLYAD_OK;
    POLYAD_TRY(polyad_engine_start());
    POLYAD_TRY(polyad_replicas_create(plan));
    plan->attached = true;
    return POLYAD_OK;
}

static polyad_status prepare(polyad_plan *plan)
{
    POLYAD_TRY(choose_kernels(plan));
    POLYAD_TRY(polyad_pieces_cut(plan->graph, &plan->pieces));
    POLYAD_TRY(polyad_plan_make_tasks(plan));
    POLYAD_TRY(allocate_data(plan));
    for (int64_t task = 0; task < plan->task_count; task++)
        POLYAD_TRY(allocate_workspace(plan, &plan->tasks[task]));
    POLYAD_TRY(polyad_allocate(&plan->records, plan->options.max_records, sizeof *plan->records, "a plan's records"));
    return plan->needs_workers ? polyad_plan_attach(plan) : POLYAD_OK;
}

polyad_status polyad_plan_create(polyad_graph *graph, const polyad_plan_options *options, polyad_plan **plan)
{
    *plan = NULL;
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

    polyad_status status = prepare(made);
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
    polyad_replicas_destroy(plan);
    for (int64_t i = 0; plan->homes && i < plan->graph->data.count; i++)
        if (plan->graph->data.items[i]->scratch)
            polyad_free(plan->homes[i]);
    for (int64_t i = 0; plan->tasks && i < plan->task_count; i++)
        polyad_free(plan->tasks[i].workspace);
    polyad_pieces_free(&plan->pieces);
    polyad_free(plan->homes);
    polyad_free(plan->views);
    polyad_free(plan->steps);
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
    plan->homes[data->index] = address;
    point_views_home(plan);
    polyad_replicas_rebind(plan, data);
    return POLYAD_OK;
}

int64_t polyad_plan_task_count(const polyad_plan *plan)
{
    return plan->task_count;
}
