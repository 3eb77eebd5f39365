/*
 * A program that uses CUDA itself, and hands polyad its device memory and its stream.
 * Build: cc host_cuda.c $(pkg-config --cflags --libs polyad) -I$CUDA_HOME/include -L$CUDA_HOME/lib64 -lcudart
 */
#include <polyad/polyad.h>

#include <cuda_runtime_api.h>
#include <stdio.h>

enum {
    ROWS = 1000,
    COLUMNS = 4
};

struct device_arrays {
    cudaStream_t stream;
    void *samples, *gram;
};

static polyad_status check(cudaError_t error)
{
    return error == cudaSuccess ? POLYAD_OK : polyad_fail(POLYAD_ERROR_DEVICE, "%s", cudaGetErrorString(error));
}

/* A codelet with only a CUDA function: it queues its work and returns. */
static polyad_status copy_with_cuda(const polyad_call *call)
{
    const polyad_view *to = &call->operands[0];
    size_t bytes = (size_t)(to->rows * to->columns) * polyad_type_size(to->type);
    return check(cudaMemcpyAsync(to->address, call->operands[1].address, bytes, cudaMemcpyDeviceToDevice, call->queue));
}

static const polyad_codelet copy = {.name = "copy",
                                    .parameters = {{"to", POLYAD_WRITE}, {"from", POLYAD_READ}},
                                    .cuda = {.run = copy_with_cuda, .capturable = true}};

/* The graph keeps its first error for polyad_plan_create, so none is checked here. */
static void build(polyad_graph *graph, const struct device_arrays *arrays)
{
    polyad_data *samples = NULL;
    polyad_data *gram = NULL;
    polyad_data *sum = NULL;
    polyad_graph_wrap_cuda(graph, "samples", (polyad_view){arrays->samples, POLYAD_F64, ROWS, COLUMNS, COLUMNS},
                           arrays->stream, &samples);
    polyad_graph_wrap_cuda(graph, "gram", (polyad_view){arrays->gram, POLYAD_F64, COLUMNS, COLUMNS, COLUMNS},
                           arrays->stream, &gram);
    polyad_graph_scratch(graph, "sum", POLYAD_F64, COLUMNS, COLUMNS, &sum);
    POLYAD_GRAPH_ADD(graph, &polyad_codelet_zero, NULL, polyad_whole(sum));
    POLYAD_GRAPH_ADD(graph, &polyad_codelet_gram, NULL, polyad_whole(sum), polyad_whole(samples));
    POLYAD_GRAPH_ADD(graph, &copy, NULL, polyad_whole(gram), polyad_whole(sum));
}

static polyad_status compute(polyad_plan *plan, const struct device_arrays *arrays)
{
    static double samples[ROWS * COLUMNS];
    double gram[COLUMNS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        samples[i] = 2;
    /* The run waits for this copy, as for anything else in the stream. */
    POLYAD_TRY(
        check(cudaMemcpyAsync(arrays->samples, samples, sizeof samples, cudaMemcpyHostToDevice, arrays->stream)));
    POLYAD_TRY(polyad_plan_run(plan));
    POLYAD_TRY(check(cudaMemcpyAsync(gram, arrays->gram, sizeof gram, cudaMemcpyDeviceToHost, arrays->stream)));
    POLYAD_TRY(check(cudaStreamSynchronize(arrays->stream)));
    printf("the first column's squares add up to %.0f\n", gram[0]);
    return gram[0] == 4 * ROWS ? POLYAD_OK : polyad_fail(POLYAD_ERROR_NUMERIC, "that is wrong");
}

static polyad_status allocate(struct device_arrays *arrays)
{
    POLYAD_TRY(check(cudaStreamCreateWithFlags(&arrays->stream, cudaStreamNonBlocking)));
    POLYAD_TRY(check(cudaMalloc(&arrays->samples, sizeof(double[ROWS][COLUMNS]))));
    return check(cudaMalloc(&arrays->gram, sizeof(double[COLUMNS][COLUMNS])));
}

int main(void)
{
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
        puts("SKIPPED: there is no CUDA device");
        return 0;
    }
    struct device_arrays arrays = {0};
    polyad_context *context = NULL;
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    polyad_status status = allocate(&arrays);
    if (status == POLYAD_OK)
        status = polyad_context_create(NULL, &context);
    if (status == POLYAD_OK)
        status = polyad_graph_create(context, &graph);
    if (status == POLYAD_OK) {
        build(graph, &arrays);
        status = polyad_plan_create(graph, NULL, &plan);
    }
    if (status == POLYAD_OK)
        status = compute(plan, &arrays);
    if (status != POLYAD_OK)
        fprintf(stderr, "%s\n", polyad_error_message());
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    polyad_context_destroy(context);
    cudaFree(arrays.samples);
    cudaFree(arrays.gram);
    if (arrays.stream)
        cudaStreamDestroy(arrays.stream);
    return status != POLYAD_OK;
}
