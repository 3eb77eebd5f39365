/*
 * Replaying a plan. Each task goes to StarPU when its last predecessor ends, from that worker, and so does the next
 * stage: the calling thread sleeps through the whole run. StarPU's own dependencies are not used, because finding them
 * again for every iteration costs more than small tasks do.
 */
#include "runtime/device_data.h"
#include "runtime/engine.h"
#include "runtime/mpi/traffic.h"
#include "runtime/numa.h"
#include "runtime/replicas.h"
#include "runtime/submit.h"
#include "runtime/trace/hooks.h"

static bool stages_remain(const polyad_plan *plan)
{
    bool is_over = plan->traffic ? plan->traffic->is_over : plan->run.status != POLYAD_OK;
    return !is_over && plan->run.stage < plan->graph->stages.count;
}

static void advance_stage(polyad_plan *plan)
{
    const int64_t *next = plan->graph->stages.items[plan->run.stage].next;
    if (plan->traffic && next[0] != next[1])
        polyad_traffic_vote(plan);
    plan->run.stage = next[plan->run.flag];
}

static void submit(struct task *task)
{
    task->unfinished_predecessors = task->predecessor_count;
    polyad_status status = polyad_submit(task);
    if (status != POLYAD_OK) {
        polyad_run_fail(&task->plan->run, status);
        polyad_execute(task, (struct executor){POLYAD_CALLING_THREAD, 0, -1});
        polyad_task_finished(task);
    }
}

static void submit_if_first(polyad_plan *plan, int64_t task)
{
    if (plan->tasks[task].predecessor_count == 0)
        submit(&plan->tasks[task]);
}

static void release_successor(polyad_plan *plan, int64_t edge)
{
    struct task *successor = &plan->tasks[plan->successors[edge]];
    if (--successor->unfinished_predecessors == 0)
        submit(successor);
}

static void submit_stages(polyad_plan *plan)
{
    struct run *run = &plan->run;
    for (; stages_remain(plan); advance_stage(plan)) {
        struct span tasks = plan->stage_tasks[run->stage];
        /* The one extra keeps the stage, and so the plan, alive until this loop is done with it. */
        run->unfinished_tasks = tasks.end - tasks.begin + 1;
        polyad_deal(plan, tasks, submit_if_first);
        if (--run->unfinished_tasks > 0)
            return;
    }
    polyad_engine_rest();
    polyad_engine_end_run();
    pthread_mutex_lock(&run->lock);
    run->finished = true;
    pthread_cond_signal(&run->ended);
    pthread_mutex_unlock(&run->lock);
}

void polyad_task_finished(struct task *task)
{
    polyad_plan *plan = task->plan;
    polyad_deal(plan, task->successors, release_successor);
    if (--plan->run.unfinished_tasks == 0) {
        advance_stage(plan);
        submit_stages(plan);
    }
}

/* `status` says whether this rank is ready. */
static polyad_status begin_run(polyad_plan *plan, polyad_status status)
{
    struct run *run = &plan->run;
    if (run->busy)
        status = polyad_fail(POLYAD_ERROR_ARGUMENT, "the plan is already running");
    POLYAD_TRY(polyad_traffic_begin_run(plan, status));
    run->busy = true;
    run->finished = false;
    run->status = POLYAD_OK;
    run->message[0] = '\0';
    run->stage = 0;
    run->record_count = 0;
    for (int64_t node = 0; node < plan->graph->nodes.count; node++)
        plan->steps[node].seconds = 0;
    polyad_engine_begin_run();
    polyad_trace_begin_run(plan);
    return POLYAD_OK;
}

static polyad_status outcome(polyad_plan *plan)
{
    polyad_status status = plan->run.status;
    polyad_trace_end_run(plan);
    plan->run.busy = false;
    if (status == POLYAD_CANCELLED && !plan->run.message[0])
        polyad_fail(status, "the run was cancelled");
    else if (status != POLYAD_OK)
        polyad_fail(status, "%s", plan->run.message);
    return polyad_traffic_end_run(plan, status);
}

polyad_status polyad_plan_start(polyad_plan *plan)
{
    if (polyad_engine_worker() >= 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a plan that needs workers cannot be run from inside a task");
    POLYAD_TRY(polyad_plan_attach(plan));
    POLYAD_TRY(begin_run(plan, polyad_await_streams(plan)));
    polyad_engine_announce_work();
    submit_stages(plan);
    polyad_engine_wake_for_work();
    return POLYAD_OK;
}

polyad_status polyad_plan_wait(polyad_plan *plan)
{
    struct run *run = &plan->run;
    if (!run->busy)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the plan was not started");
    pthread_mutex_lock(&run->lock);
    while (!run->finished)
        pthread_cond_wait(&run->ended, &run->lock);
    pthread_mutex_unlock(&run->lock);
    polyad_replicas_bring_home(plan);
    return outcome(plan);
}

polyad_status polyad_plan_run(polyad_plan *plan)
{
    if (plan->needs_workers || plan->replicas) {
        POLYAD_TRY(polyad_plan_start(plan));
        return polyad_plan_wait(plan);
    }
    POLYAD_TRY(begin_run(plan, POLYAD_OK));
    for (; stages_remain(plan); advance_stage(plan))
        FOR_SPAN (i, plan->stage_tasks[plan->run.stage])
            polyad_execute(&plan->tasks[i], (struct executor){POLYAD_CALLING_THREAD, 0, -1});
    polyad_engine_end_run();
    return outcome(plan);
}

void polyad_plan_cancel(polyad_plan *plan)
{
    polyad_status expected = POLYAD_OK;
    atomic_compare_exchange_strong(&plan->run.status, &expected, POLYAD_CANCELLED);
}
