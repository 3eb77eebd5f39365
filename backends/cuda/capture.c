/* A region as a CUDA graph. Lane 0 begins the capture; the others fork from it, and join it at the end. */
#include "backends/cuda/backend.h"

static polyad_status mark(struct gpu *gpu, int lane, void **made)
{
    POLYAD_TRY(LIST_APPEND(gpu->marks, NULL));
    cudaEvent_t *event = &gpu->marks.items[gpu->marks.count - 1];
    POLYAD_TRY(polyad_cuda_check(cudaEventCreateWithFlags(event, cudaEventDisableTiming), "making an event"));
    *made = *event;
    return polyad_cuda_check(cudaEventRecord(*event, gpu->lanes[lane].stream), "capturing");
}

static polyad_status await(struct gpu *gpu, int lane, void *event)
{
    return polyad_cuda_check(cudaStreamWaitEvent(gpu->lanes[lane].stream, event, 0), "capturing");
}

/* Thread-local mode, so that the host's other threads may go on using CUDA. */
static polyad_status begin(struct gpu *gpu)
{
    POLYAD_TRY(
        polyad_cuda_check(cudaStreamBeginCapture(gpu->lanes[0].stream, cudaStreamCaptureModeThreadLocal), "capturing"));
    void *start = NULL;
    POLYAD_TRY(mark(gpu, 0, &start));
    for (int lane = 1; lane < LANES; lane++)
        POLYAD_TRY(await(gpu, lane, start));
    return POLYAD_OK;
}

static polyad_status end(struct gpu *gpu, void **recording)
{
    /* If joining fails, so does ending the capture. */
    for (int lane = 1; lane < LANES; lane++) {
        void *tail = NULL;
        if (mark(gpu, lane, &tail) == POLYAD_OK)
            await(gpu, 0, tail);
    }
    cudaGraph_t graph = NULL;
    cudaGraphExec_t executable = NULL;
    cudaError_t error = cudaStreamEndCapture(gpu->lanes[0].stream, &graph);
    if (error == cudaSuccess) {
        error = cudaGraphInstantiateWithFlags(&executable, graph, 0);
        cudaGraphDestroy(graph);
    }
    for (; gpu->marks.count > 0; gpu->marks.count--)
        if (gpu->marks.items[gpu->marks.count - 1])
            cudaEventDestroy(gpu->marks.items[gpu->marks.count - 1]);
    *recording = error == cudaSuccess ? executable : NULL;
    return polyad_cuda_check(error, "capturing");
}

static polyad_status replay(struct gpu *gpu, void *recording)
{
    return polyad_cuda_check(cudaGraphLaunch(recording, gpu->lanes[0].stream), "replaying a graph");
}

static void forget(void *recording)
{
    cudaGraphExecDestroy(recording);
}

const struct capture_operations polyad_cuda_capture = {begin, mark, await, end, replay, forget};
