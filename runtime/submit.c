#include "runtime/submit.h"

#include "runtime/replicas.h"

#include <math.h>
#include <string.h>

enum {
    PRIORITY_LEVELS = 1000000
};

static void run_on_cpu(void *buffers[], void *argument)
{
    (void)buffers;
    struct task *task = argument;
    unsigned memory = starpu_worker_get_local_memory_node();
    polyad_replicas_locate(task, memory);
    polyad_execute(task, starpu_worker_get_id(), (int)memory);
}

static void after_run(void *task)
{
    polyad_task_finished(task);
}

/* With a cost that needs no calibration, schedulers that use one place the very first run well. */
static double microseconds(struct starpu_task *submitted, struct starpu_perfmodel_arch *arch, unsigned variant)
{
    (void)arch, (void)variant;
    return 1e6 * ((const struct task *)submitted->cl_arg)->seconds;
}

/* StarPU writes to these, and still reads them after a task's plan may be gone. */
static struct starpu_perfmodel model = {.type = STARPU_PER_ARCH, .arch_cost_function = microseconds};
static struct starpu_codelet codelet = {
    .name = "polyad", .cpu_funcs = {run_on_cpu}, .nbuffers = STARPU_VARIABLE_NBUFFERS, .model = &model};

static int priority(const struct task *task)
{
    double lowest = fmax(starpu_sched_get_min_priority(), -PRIORITY_LEVELS);
    double highest = fmin(starpu_sched_get_max_priority(), PRIORITY_LEVELS);
    return (int)(lowest + (highest - lowest) * task->urgency);
}

polyad_status polyad_submit(struct task *task)
{
    const polyad_plan *plan = task->plan;
    struct starpu_task *submitted = starpu_task_create();
    submitted->cl = &codelet;
    submitted->name =
        plan->graph->nodes.items[plan->graph->units.items[plan->task_units[task->units.begin]].begin].codelet->name;
    submitted->cl_arg = task;
    submitted->callback_func = after_run;
    submitted->callback_arg = task;
    submitted->priority = priority(task);
    submitted->sequential_consistency = 0;
    polyad_status status = polyad_replicas_attach_buffers(task, submitted);
    int error = status == POLYAD_OK ? starpu_task_submit(submitted) : 0;
    if (error)
        status = polyad_fail(POLYAD_ERROR_DEVICE, "StarPU refused a task: %s", strerror(-error));
    if (status != POLYAD_OK) {
        submitted->destroy = 0;
        starpu_task_destroy(submitted);
    }
    return status;
}
