/*
 * A task on a GPU. Its first two runs go node by node: one lets libraries load, which they cannot during a capture, and
 * one times each node. Then it is captured, and every later run is one call. The task waits for its work, so that a
 * failure comes back as a status. Only a fault that poisons the whole CUDA context makes StarPU abort afterwards.
 */
#include "runtime/plan.h"
#include "runtime/residence.h"

struct visit {
    struct task *task;
    polyad_plan *plan;
    struct executor executor;
    struct gpu *gpu;
    const struct gpu_operations *operations;
};

/* A unit follows a predecessor that is last in its lane, or else takes the lane that has been idle longest. */
void polyad_assign_lanes(struct task *task)
{
    polyad_plan *plan = task->plan;
    int64_t last_units[LANES];
    for (int lane = 0; lane < LANES; lane++)
        last_units[lane] = -1;
    FOR_SPAN (i, task->units) {
        int64_t unit = plan->task_units[i];
        int chosen = 0;
        for (int lane = 1; lane < LANES; lane++)
            chosen = last_units[lane] < last_units[chosen] ? lane : chosen;
        FOR_SPAN (j, plan->dependencies.of[unit]) {
            int64_t predecessor = plan->dependencies.predecessors.items[j];
            if (last_units[plan->units[predecessor].lane] == predecessor)
                chosen = plan->units[predecessor].lane;
        }
        plan->units[unit].lane = chosen;
        last_units[chosen] = unit;
    }
}

static polyad_status queue_node(const struct visit *visit, int64_t node, int lane)
{
    POLYAD_TRY(polyad_residence_locate(visit->plan, node, visit->executor));
    polyad_call call = {.workspace = polyad_residence_workspace(visit->plan, visit->executor, lane)};
    visit->operations->enter_lane(visit->gpu, lane, &call);
    return polyad_call_node(visit->plan, node, GPU_SIDE, call);
}

/* Waits also after a failure, so that nothing is left running on the plan's memory. */
static polyad_status finish(const struct visit *visit, int lane, polyad_status queued)
{
    if (queued != POLYAD_OK)
        polyad_run_fail(&visit->plan->run, queued);
    polyad_status status = visit->operations->finish(visit->gpu, lane);
    if (status != POLYAD_OK)
        polyad_run_fail(&visit->plan->run, status);
    return visit->plan->run.status;
}

/* The time of the first run goes to loading kernels and libraries, so it has records but is no codelet's. */
static void run_stepwise(const struct visit *visit, bool is_first)
{
    polyad_plan *plan = visit->plan;
    FOR_SPAN (i, visit->task->units) {
        /* Each lane's libraries must load before the capture. A task that streams has none: its uploads use lane 0. */
        int lane = visit->task->ways & CAPTURABLE ? plan->units[plan->task_units[i]].lane : 0;
        FOR_SPAN (node, plan->graph->units.items[plan->task_units[i]]) {
            double start = polyad_clock();
            if (finish(visit, lane, queue_node(visit, node, lane)) != POLYAD_OK)
                return;
            double end = polyad_clock();
            plan->steps[node].alone_seconds = end - start;
            polyad_record_node(visit->task, node, visit->executor, start, end);
            plan->steps[node].seconds -= is_first ? end - start : 0;
        }
    }
}

static polyad_status queue_in_order(const struct visit *visit)
{
    FOR_NODES (node, visit->task)
        POLYAD_TRY(queue_node(visit, node, 0));
    return POLYAD_OK;
}

static polyad_status queue_in_lanes(const struct visit *visit)
{
    polyad_plan *plan = visit->plan;
    const struct capture_operations *capture = visit->operations->capture;
    FOR_SPAN (i, visit->task->units) {
        int64_t index = plan->task_units[i];
        struct unit *unit = &plan->units[index];
        FOR_SPAN (j, plan->dependencies.of[index]) {
            const struct unit *predecessor = &plan->units[plan->dependencies.predecessors.items[j]];
            if (predecessor->task == unit->task && predecessor->lane != unit->lane)
                POLYAD_TRY(capture->await(visit->gpu, unit->lane, predecessor->mark));
        }
        FOR_SPAN (node, plan->graph->units.items[index])
            POLYAD_TRY(queue_node(visit, node, unit->lane));
        POLYAD_TRY(capture->mark(visit->gpu, unit->lane, &unit->mark));
    }
    return POLYAD_OK;
}

/* NULL if it fails, as when a library will not be captured. The nodes are then queued each time. */
static void *try_capture(const struct visit *visit)
{
    const struct capture_operations *capture = visit->operations->capture;
    void *recording = NULL;
    bool queued = capture->begin(visit->gpu) == POLYAD_OK && queue_in_lanes(visit) == POLYAD_OK;
    if (capture->end(visit->gpu, &recording) == POLYAD_OK && !queued)
        capture->forget(recording);
    return queued ? recording : NULL;
}

static void share_out(const struct visit *visit, double start, double end)
{
    double alone_seconds = 0;
    FOR_NODES (node, visit->task)
        alone_seconds += visit->plan->steps[node].alone_seconds;
    double scale = alone_seconds > 0 ? (end - start) / alone_seconds : 0;
    FOR_NODES (node, visit->task) {
        double seconds = scale * visit->plan->steps[node].alone_seconds;
        polyad_record_node(visit->task, node, visit->executor, start, start + seconds);
        start += seconds;
    }
}

void polyad_execute_on_gpu(struct task *task, struct executor executor)
{
    polyad_plan *plan = task->plan;
    const struct visit visit = {task, plan, executor, plan->gpus[executor.gpu], plan->gpu_operations};
    struct region *region = &task->regions[executor.gpu];
    if (plan->run.status != POLYAD_OK)
        return;
    if (region->runs < STEPWISE_RUNS) {
        run_stepwise(&visit, region->runs == 0);
        region->runs += plan->run.status == POLYAD_OK;
        return;
    }
    if (region->runs == STEPWISE_RUNS && task->ways & CAPTURABLE)
        region->recording = try_capture(&visit);
    region->runs = STEPWISE_RUNS + 1;

    double start = polyad_clock();
    polyad_status queued =
        region->recording ? visit.operations->capture->replay(visit.gpu, region->recording) : queue_in_order(&visit);
    if (finish(&visit, 0, queued) == POLYAD_OK)
        share_out(&visit, start, polyad_clock());
}
