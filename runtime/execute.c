/* Running a task's nodes, and the record of that. */
#include "runtime/plan.h"

#include <stdio.h>

void polyad_run_fail(struct run *run, polyad_status status)
{
    polyad_status expected = POLYAD_OK;
    if (atomic_compare_exchange_strong(&run->status, &expected, status))
        snprintf(run->message, sizeof run->message, "%s", polyad_error_message());
}

static void execute_node(polyad_plan *plan, int64_t index, void *workspace)
{
    const struct node *node = &plan->graph->nodes.items[index];
    polyad_call call = {&plan->views[node->operands.begin], (int)(node->operands.end - node->operands.begin),
                        node->arguments, workspace};
    polyad_status status = plan->steps[index].implementation->run(&call);
    if (status != POLYAD_OK)
        polyad_run_fail(&plan->run, plan->hides_nodes ? status : polyad_blame(status, index, node->codelet, -1));
    else if (node->codelet == &polyad_test_flag)
        plan->run.flag = *(const int32_t *)call.operands[0].address != 0;
}

void polyad_execute(struct task *task, int worker, int memory)
{
    polyad_plan *plan = task->plan;
    double start = polyad_clock();
    FOR_SPAN (i, task->units) {
        FOR_SPAN (node, plan->graph->units.items[plan->task_units[i]]) {
            if (atomic_load_explicit(&plan->run.status, memory_order_relaxed) != POLYAD_OK)
                return;
            execute_node(plan, node, task->workspace);
            double end = polyad_clock();
            plan->steps[node].seconds += end - start;
            int64_t slot = plan->options.max_records ? plan->run.record_count++ : 0;
            if (slot < plan->options.max_records)
                plan->records[slot] = (polyad_record){
                    plan->graph->nodes.items[node].codelet, node, task - plan->tasks, worker, memory, start, end};
            start = end;
        }
    }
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
