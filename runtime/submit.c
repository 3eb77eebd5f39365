#include "runtime/submit.h"

#include "runtime/numa.h"
#include "runtime/replicas.h"

#include <math.h>
#include <string.h>

enum {
    PRIORITY_LEVELS = 1000000
};

struct executor polyad_executor_of(int worker)
{
    bool on_cpu = starpu_worker_get_type(worker) == STARPU_CPU_WORKER;
    return (struct executor){worker, starpu_worker_get_memory_node((unsigned)worker),
                             on_cpu ? -1 : starpu_worker_get_devid(worker)};
}

static uint32_t worker_types(const polyad_plan *plan, unsigned ways)
{
    uint32_t gpu = plan->placement.info.kind == POLYAD_DEVICE_CUDA ? STARPU_CUDA : STARPU_OPENCL;
    return (ways & ON_CPU ? STARPU_CPU : 0) | (ways & ON_GPU && plan->placement.gpus ? gpu : 0);
}

bool polyad_worker_serves(const polyad_plan *plan, int worker, unsigned ways)
{
    enum starpu_worker_archtype type = starpu_worker_get_type(worker);
    return worker_types(plan, ways) & STARPU_WORKER_TO_MASK(type) &&
           (type == STARPU_CPU_WORKER || plan->placement.gpus >> starpu_worker_get_devid(worker) & 1);
}

static int can_execute(unsigned worker, struct starpu_task *submitted, unsigned variant)
{
    const struct task *task = submitted->cl_arg;
    return variant == 0 && worker < starpu_worker_get_count() &&
           polyad_worker_serves(task->plan, (int)worker, task->ways) && !polyad_is_kept_from(task, (int)worker);
}

static void run_task(void *buffers[], void *task)
{
    (void)buffers;
    struct executor executor = polyad_executor_of(starpu_worker_get_id());
    if (executor.gpu < 0)
        polyad_execute(task, executor);
    else
        polyad_execute_on_gpu(task, executor);
}

static void after_run(void *task)
{
    polyad_task_finished(task);
}

/* With a cost that needs no calibration, schedulers that use one place the very first run well. */
static double microseconds(struct starpu_task *submitted, struct starpu_perfmodel_arch *arch, unsigned variant)
{
    (void)variant;
    const struct task *task = submitted->cl_arg;
    return 1e6 * task->seconds[arch->devices[0].type == STARPU_CPU_WORKER ? CPU_SIDE : GPU_SIDE];
}

/* StarPU writes to these, and still reads them after a task's plan may be gone. */
static struct starpu_perfmodel model = {.type = STARPU_PER_ARCH, .arch_cost_function = microseconds};
static struct starpu_codelet codelet = {.name = "polyad",
                                        .cpu_funcs = {run_task},
                                        .cuda_funcs = {run_task},
                                        .opencl_funcs = {run_task},
                                        .can_execute = can_execute,
                                        .nbuffers = STARPU_VARIABLE_NBUFFERS,
                                        .model = &model};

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
    submitted->where = (int32_t)worker_types(plan, task->ways);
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
