/* Replaying a plan of tiny nodes, against submitting the same nodes to StarPU one by one. */
#include "bench/require.h"

#include <math.h>
#include <starpu.h>

enum {
    NODES = 1000,
    CHAINS = 10,
    REPEATS = 200
};

static int64_t counters[CHAINS][8];

static polyad_status count(const polyad_call *call)
{
    ++*(int64_t *)call->operands[0].address;
    return POLYAD_OK;
}

static void count_in_starpu(void *buffers[], void *argument)
{
    (void)argument;
    ++*(int64_t *)STARPU_VARIABLE_GET_PTR(buffers[0]); /* NOLINT(performance-no-int-to-ptr): StarPU's way */
}

static polyad_status run_in_background(polyad_plan *plan)
{
    POLYAD_TRY(polyad_plan_start(plan));
    return polyad_plan_wait(plan);
}

static double time_plan(polyad_plan *plan, polyad_status (*run)(polyad_plan *))
{
    double best = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double start = polyad_clock();
        require(run(plan));
        best = fmin(best, polyad_clock() - start);
    }
    return best;
}

/* On the workers that the context has started. */
static double time_starpu(void)
{
    static struct starpu_codelet codelet = {.cpu_funcs = {count_in_starpu}, .nbuffers = 1, .modes = {STARPU_RW}};
    starpu_resume();
    starpu_data_handle_t handles[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++)
        starpu_variable_data_register(&handles[chain], STARPU_MAIN_RAM, (uintptr_t)counters[chain], sizeof(int64_t));
    double best = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double start = polyad_clock();
        for (int node = 0; node < NODES; node++) {
            struct starpu_task *task = starpu_task_create();
            task->cl = &codelet;
            task->handles[0] = handles[node % CHAINS];
            if (starpu_task_submit(task) != 0)
                require(polyad_fail(POLYAD_ERROR_DEVICE, "StarPU refused a task"));
        }
        starpu_task_wait_for_all();
        best = fmin(best, polyad_clock() - start);
    }
    for (int chain = 0; chain < CHAINS; chain++)
        starpu_data_unregister(handles[chain]);
    starpu_pause();
    return best;
}

int main(void)
{
    static const polyad_codelet codelet = {
        .name = "count", .parameters = {{"counter", POLYAD_UPDATE}}, .cpu = {.run = count}};
    polyad_context *context = NULL;
    polyad_graph *graph = NULL;
    polyad_data *data = NULL;
    polyad_plan *plan = NULL;
    require(polyad_context_create(NULL, &context));
    require(polyad_graph_create(context, &graph));
    polyad_graph_wrap(graph, "counters", (polyad_view){counters, POLYAD_I64, CHAINS, 1, 8}, &data);
    for (int node = 0; node < NODES; node++)
        POLYAD_GRAPH_ADD(graph, &codelet, NULL, polyad_rows(data, node % CHAINS, 1));
    require(polyad_plan_create(graph, NULL, &plan));

    double blocking = time_plan(plan, polyad_plan_run);
    double background = time_plan(plan, run_in_background);
    double direct = time_starpu();
    if (counters[0][0] != 3 * REPEATS * NODES / CHAINS)
        require(polyad_fail(POLYAD_ERROR_DEVICE, "the nodes did not all run"));
    printf("| %d tiny nodes | µs | share of StarPU's |\n|---|---|---|\n", NODES);
    printf("| submitted to StarPU one by one | %.0f | 1 |\n", 1e6 * direct);
    printf("| `polyad_plan_run` | %.0f | 1/%.0f |\n", 1e6 * blocking, direct / blocking);
    printf("| `polyad_plan_start` and `wait` | %.0f | 1/%.0f |\n", 1e6 * background, direct / background);

    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    polyad_context_destroy(context);
    return 0;
}
