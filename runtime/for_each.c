/* Independent jobs on the caller's memory, as a graph without data. */
#include "runtime/devices.h"
#include "runtime/plan.h"

struct job_call {
    polyad_job *job;
    void *argument;
    int64_t index;
    double bytes;
};

static polyad_status run_job(const polyad_call *call)
{
    const struct job_call *job = call->arguments;
    return job->job(job->argument, job->index);
}

static polyad_cost job_cost(const polyad_call *call)
{
    return (polyad_cost){.bytes = ((const struct job_call *)call->arguments)->bytes};
}

polyad_status polyad_for_each(polyad_context *context, const char *name, int64_t count, double bytes, polyad_job *job,
                              void *argument)
{
    const polyad_codelet codelet = {
        .name = name, .argument_bytes = sizeof(struct job_call), .cost = job_cost, .cpu = {.run = run_job}};
    polyad_graph *graph = NULL;
    POLYAD_TRY(polyad_graph_create(context, &graph));
    for (int64_t index = 0; index < count; index++)
        polyad_graph_add(graph, &codelet, NULL, 0, &(struct job_call){job, argument, index, bytes / (double)count});

    /* The workers are asleep, and this plan runs only once, so tasks must be longer than usual to pay. */
    polyad_plan_options options;
    polyad_plan_options_init(&options);
    options.task_seconds *= 5;
    polyad_placement cpu = polyad_cpu_placement(context);
    options.placement = &cpu;
    polyad_plan *plan = NULL;
    polyad_status status = polyad_plan_create(graph, &options, &plan);
    if (status == POLYAD_OK) {
        plan->hides_nodes = true;
        status = polyad_plan_run(plan);
    }
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    return status;
}
