/* Running a task's nodes, and the record of that. */
#include "runtime/mpi/sharing.h"
#include "runtime/plan.h"
#include "runtime/residence.h"
#include "runtime/trace/hooks.h"

#include <stdio.h>

static _Thread_local int tasks_in_progress;

void polyad_run_fail(struct run *run, polyad_status status)
{
    polyad_status expected = POLYAD_OK;
    if (atomic_compare_exchange_strong(&run->status, &expected, status))
        snprintf(run->message, sizeof run->message, "%s", polyad_error_message());
}

polyad_status polyad_call_node(polyad_plan *plan, int64_t index, enum side side, polyad_call call)
{
    const struct node *node = &plan->graph->nodes.items[index];
    call.operands = &plan->views[node->operands.begin];
    call.offsets = &plan->offsets[node->operands.begin];
    call.operand_count = (int)(node->operands.end - node->operands.begin);
    call.arguments = node->arguments;
    if (is_exchange(node->codelet))
        call.backend = plan;
    if (plan->steps[index].backend_states[side])
        call.backend = plan->steps[index].backend_states[side];
    polyad_status status = plan->steps[index].implementations[side]->run(&call);
    if (node->codelet == &polyad_test_flag)
        plan->run.flag = *(const int32_t *)call.operands[0].address != 0;
    return status == POLYAD_OK || plan->hides_nodes ? status : polyad_blame(status, index, node->codelet, -1);
}

void polyad_record_node(const struct task *task, int64_t node, struct executor executor, double start, double end)
{
    polyad_plan *plan = task->plan;
    plan->steps[node].seconds += end - start;
    polyad_trace_add_span(task, node, executor, start, end);
    int64_t slot = plan->options.max_records ? plan->run.record_count++ : 0;
    if (slot < plan->options.max_records)
        plan->records[slot] =
            (polyad_record){.codelet = plan->graph->nodes.items[node].codelet,
                            .node = node,
                            .task = task - plan->tasks,
                            .worker = executor.worker,
                            .device = executor.gpu < 0 ? POLYAD_DEVICE_CPU : plan->placement.info.kind,
                            .memory = (int)executor.memory,
                            .start = start,
                            .end = end};
}

static void run_nodes(struct task *task, struct executor executor)
{
    polyad_plan *plan = task->plan;
    double start = polyad_clock();
    FOR_NODES (node, task) {
        if (atomic_load_explicit(&plan->run.status, memory_order_relaxed) != POLYAD_OK &&
            !is_exchange(plan->graph->nodes.items[node].codelet))
            continue;
        polyad_status status = plan->residence ? polyad_residence_locate(plan, node, executor) : POLYAD_OK;
        if (status == POLYAD_OK)
            status = polyad_call_node(plan, node, CPU_SIDE, (polyad_call){.workspace = task->workspace});
        if (status != POLYAD_OK)
            polyad_run_fail(&plan->run, status);
        double end = polyad_clock();
        polyad_record_node(task, node, executor, start, end);
        start = end;
    }
}

void polyad_execute(struct task *task, struct executor executor)
{
    const struct backend *cpu = backend_of(POLYAD_DEVICE_CPU);
    int entered = cpu->enter_task();
    tasks_in_progress++;
    run_nodes(task, executor);
    tasks_in_progress--;
    cpu->leave_task(entered);
}

bool polyad_is_executing(void)
{
    return tasks_in_progress > 0;
}

double polyad_plan_seconds_in(const polyad_plan *plan, const polyad_codelet *codelet)
{
    double seconds = 0;
    for (int64_t node = 0; node < plan->graph->nodes.count; node++)
        if (!codelet || plan->graph->nodes.items[node].codelet == codelet)
            seconds += plan->steps[node].seconds;
    return seconds;
}

const polyad_record *polyad_plan_records(const polyad_plan *plan, int64_t *count)
{
    *count = plan->run.record_count < plan->options.max_records ? plan->run.record_count : plan->options.max_records;
    return plan->records;
}
