/* chain --device cuda|opencl: times a loop whose body is a chain of tiny kernels, each waiting for the one before. */
#include "bench/words.h"

#include <polyad/builtin.h>

enum {
    KERNELS = 50,
    PASSES = 500
};

static double pass_seconds[PASSES];
static int passes;

/* The loop's stop test, on the CPU as a real one is. */
static polyad_status tick(const polyad_call *call)
{
    static double before;
    double now = polyad_clock();
    pass_seconds[passes++] = now - before;
    before = now;
    *(int32_t *)call->operands[0].address = passes == PASSES;
    return POLYAD_OK;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_pass(polyad_context *context, int kernels)
{
    static const polyad_codelet stop_test = {
        .name = "tick", .parameters = {{"stop", POLYAD_WRITE}}, .cpu = {.run = tick}};
    double number = 1;
    polyad_graph *graph = NULL;
    polyad_data *data = NULL;
    polyad_data *stop = NULL;
    polyad_plan *plan = NULL;
    require(polyad_graph_create(context, &graph));
    polyad_graph_wrap(graph, "number", (polyad_view){&number, POLYAD_F64, 1, 1, 1}, &data);
    polyad_graph_scratch(graph, "stop", POLYAD_I32, 1, 1, &stop);
    polyad_graph_loop(graph);
    for (int kernel = 0; kernel < kernels; kernel++)
        POLYAD_GRAPH_ADD(graph, &polyad_codelet_zero, NULL, polyad_whole(data));
    POLYAD_GRAPH_ADD(graph, &stop_test, NULL, polyad_whole(stop));
    polyad_graph_break_if(graph, polyad_whole(stop));
    polyad_graph_end(graph);
    require(polyad_plan_create(graph, NULL, &plan));
    passes = 0;
    require(polyad_plan_run(plan));
    if (number != 0)
        require(polyad_fail(POLYAD_ERROR_DEVICE, "the kernels did not run"));
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    qsort(pass_seconds, PASSES, sizeof *pass_seconds, compare);
    return pass_seconds[PASSES / 2];
}

int main(int argc, char **argv)
{
    (void)argc;
    polyad_context *context = context_for(argv);
    double chain = median_pass(context, KERNELS);
    double single = median_pass(context, 1);
    printf("{\"kernels\": %d, \"seconds\": {\"chain\": %g, \"single\": %g}}\n", KERNELS, chain, single);
    polyad_context_destroy(context);
    return 0;
}
