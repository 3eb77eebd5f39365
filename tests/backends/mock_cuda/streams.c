/* The mock's streams, events and graphs. */
#include "tests/backends/mock_cuda/mock.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NODES = 4096,
    MOST_BRANCHES = 32,
    WORDS = MOST_NODES / 64
};

struct node_set {
    uint64_t words[WORDS];
};

struct work {
    struct work *next;     /* in its stream */
    struct node_set after; /* in a graph: every node that must have run, however indirectly */
    int depth;
    void (*run)(const void *arguments);
    max_align_t arguments[];
};

struct CUgraph_st {
    int device, users, count;
    struct work *nodes[MOST_NODES];
    /* During the capture. The first stream began it. */
    bool invalid;
    int stream_count;
    cudaStream_t streams[MOST_BRANCHES];
};

struct CUgraphExec_st {
    cudaGraph_t graph;
};

struct CUstream_st {
    int device;
    struct work *first, *last;
    cudaGraph_t capture;
    struct node_set after;
};

struct CUevent_st {
    int device;
    cudaStream_t stream;
    cudaGraph_t capture;
    struct node_set after;
};

static _Thread_local cudaGraph_t threads_capture;

static bool holds(const struct node_set *set, int node)
{
    return set->words[node / 64] >> node % 64 & 1;
}

static void insert(struct node_set *set, int node)
{
    set->words[node / 64] |= UINT64_C(1) << node % 64;
}

static cudaError_t invalidate(cudaGraph_t capture)
{
    capture->invalid = true;
    return mock_fail(cudaErrorStreamCaptureUnsupported);
}

cudaError_t mock_forbid_in_capture(void)
{
    return threads_capture ? invalidate(threads_capture) : cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned flags)
{
    REQUIRE(flags == cudaStreamNonBlocking, "a stream would wait for the host's default stream");
    *pStream = mock_create(sizeof **pStream);
    (*pStream)->device = mock_current_device();
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    REQUIRE(!stream->first && !stream->capture, "a stream is destroyed with work that nobody waited for");
    return mock_destroy(stream);
}

static void add_node(cudaStream_t stream, struct work *work)
{
    cudaGraph_t graph = stream->capture;
    REQUIRE(graph->count < MOST_NODES, "a graph has more nodes than the mock can hold");
    work->after = stream->after;
    for (int node = 0; node < graph->count; node++)
        if (holds(&work->after, node) && graph->nodes[node]->depth >= work->depth)
            work->depth = graph->nodes[node]->depth + 1;
    insert(&stream->after, graph->count);
    graph->nodes[graph->count++] = work;
}

cudaError_t mock_queue(cudaStream_t stream, void (*run)(const void *arguments), const void *arguments, size_t bytes)
{
    LOCKED;
    REQUIRE(stream && stream->device == mock_current_device(), "work goes to the default or another device's stream");
    if (stream->capture && stream->capture->invalid)
        return mock_fail(cudaErrorStreamCaptureInvalidated);
    struct work *work = mock_create(sizeof *work + bytes);
    work->run = run;
    memcpy(work->arguments, arguments, bytes);
    if (stream->capture) {
        add_node(stream, work);
    } else {
        *(stream->first ? &stream->last->next : &stream->first) = work;
        stream->last = work;
    }
    return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    LOCKED;
    if (stream->capture)
        return invalidate(stream->capture);
    while (stream->first) {
        struct work *work = stream->first;
        stream->first = work->next;
        work->run(work->arguments);
        mock_destroy(work);
    }
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return threads_capture ? mock_forbid_in_capture() : cudaStreamQuery(stream);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    (void)flags;
    *event = mock_create(sizeof **event);
    (*event)->device = mock_current_device();
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return mock_destroy(event);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    LOCKED;
    if (event->device != stream->device)
        return mock_fail(cudaErrorInvalidResourceHandle);
    if (stream->capture && stream->capture->invalid)
        return mock_fail(cudaErrorStreamCaptureInvalidated);
    *event = (struct CUevent_st){event->device, stream, stream->capture, stream->after};
    return cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    REQUIRE(!event->capture, "the host asks about a captured event");
    return event->stream ? cudaStreamQuery(event->stream) : cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return cudaEventQuery(event);
}

static void enter_capture(cudaStream_t stream, cudaGraph_t capture)
{
    REQUIRE(capture->stream_count < MOST_BRANCHES, "a capture has more streams than the mock can hold");
    capture->streams[capture->stream_count++] = stream;
    stream->capture = capture;
    stream->after = (struct node_set){{0}};
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    LOCKED;
    REQUIRE(flags == 0, "external events are not modelled");
    if (stream->capture && stream->capture != event->capture)
        return invalidate(stream->capture);
    if (!event->capture)
        return cudaEventQuery(event);
    REQUIRE(event->capture == threads_capture, "an event is used after its capture has ended");
    if (event->capture->invalid)
        return mock_fail(cudaErrorStreamCaptureInvalidated);
    if (!stream->capture)
        enter_capture(stream, event->capture);
    for (int word = 0; word < WORDS; word++)
        stream->after.words[word] |= event->after.words[word];
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    LOCKED;
    REQUIRE(mode == cudaStreamCaptureModeThreadLocal, "this capture would forbid calls on the host's other threads");
    if (stream->capture || threads_capture)
        return mock_fail(cudaErrorIllegalState);
    threads_capture = mock_create(sizeof *threads_capture);
    threads_capture->device = stream->device;
    threads_capture->users = 1;
    enter_capture(stream, threads_capture);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    LOCKED;
    if (--graph->users > 0)
        return cudaSuccess;
    for (int node = 0; node < graph->count; node++)
        mock_destroy(graph->nodes[node]);
    return mock_destroy(graph);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    LOCKED;
    cudaGraph_t graph = threads_capture;
    *pGraph = NULL;
    if (!graph || graph->streams[0] != stream)
        return mock_fail(cudaErrorIllegalState);
    threads_capture = NULL;
    for (int i = 0; i < graph->stream_count; i++)
        graph->streams[i]->capture = NULL;
    bool joined = true;
    mock.graph_nodes = graph->count;
    mock.graph_depth = 0;
    for (int node = 0; node < graph->count; node++) {
        joined &= holds(&stream->after, node);
        mock.graph_depth += graph->nodes[node]->depth == mock.graph_depth;
    }
    if (joined && !graph->invalid) {
        *pGraph = graph;
        return cudaSuccess;
    }
    cudaError_t error = graph->invalid ? cudaErrorStreamCaptureInvalidated : cudaErrorStreamCaptureUnjoined;
    mock.failed_captures++;
    cudaGraphDestroy(graph);
    return mock_fail(error);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph, unsigned long long flags)
{
    REQUIRE(flags == 0, "a graph's flags are not modelled");
    *pGraphExec = mock_create(sizeof **pGraphExec);
    (*pGraphExec)->graph = graph;
    graph->users++;
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec)
{
    cudaGraphDestroy(graphExec->graph);
    return mock_destroy(graphExec);
}

/* Runs a node as early as its edges allow. */
static void hurry(const struct CUgraph_st *graph, int wanted, struct node_set *done)
{
    for (int node = 0; node <= wanted; node++) {
        if (!holds(done, node) && (node == wanted || holds(&graph->nodes[wanted]->after, node))) {
            graph->nodes[node]->run(graph->nodes[node]->arguments);
            insert(done, node);
        }
    }
}

/* Nodes are hurried in an order that differs from launch to launch, so that a missing edge shows. */
static void run_graph(const void *arguments)
{
    static uint64_t state = 1;
    const struct CUgraph_st *graph = ((const struct CUgraphExec_st *)arguments)->graph;
    struct node_set done = {{0}};
    for (int step = 0; step < graph->count; step++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        int ahead = step + (int)(state >> 33) % 32;
        hurry(graph, ahead < graph->count ? ahead : graph->count - 1, &done);
    }
    for (int node = graph->count - 1; node >= 0; node--)
        hurry(graph, node, &done);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    LOCKED;
    REQUIRE(graphExec->graph->device == stream->device, "a graph is launched on another device");
    mock.graph_launches++;
    return mock_queue(stream, run_graph, graphExec, sizeof *graphExec);
}
