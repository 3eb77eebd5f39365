/* Naming workers and memories by their hardware, since StarPU numbers them anew when it restarts for a GPU. */
#include "runtime/submit.h"
#include "runtime/trace/trace.h"

#include <starpu.h>
#include <stdio.h>
#include <string.h>

enum {
    LABEL_BYTES = 32
};

static int32_t add_lane(struct trace *trace, const char *name, polyad_device device)
{
    if (!TRACE_RESERVE(trace, lanes, 1) || !TRACE_RESERVE(trace, lane_threads, 1))
        return -1;
    trace->lane_threads.items[trace->lane_threads.count++] = pthread_self();
    return TRACE_APPEND(trace, lanes, (polyad_trace_lane){.name = polyad_trace_name(trace, name), .device = device});
}

static int32_t worker_lane(struct trace *trace, int worker, polyad_device gpu_kind)
{
    polyad_device device = polyad_executor_of(worker).gpu < 0 ? POLYAD_DEVICE_CPU : gpu_kind;
    char name[LABEL_BYTES];
    snprintf(name, sizeof name, "%s %d", polyad_device_name(device), starpu_worker_get_devid(worker) + 1);
    for (int32_t lane = 0; lane < trace->lanes.count; lane++)
        if (strcmp(trace->text.items + trace->lanes.items[lane].name, name) == 0)
            return lane;
    return add_lane(trace, name, device);
}

bool polyad_trace_add_workers(struct trace *trace, const polyad_plan *plan)
{
    for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++) {
        if (!polyad_worker_serves(plan, worker, ON_CPU | ON_GPU))
            continue;
        int32_t lane = worker_lane(trace, worker, plan->placement.info.kind);
        if (lane < 0)
            return false;
        /* Another plan's tasks may be reading it, but not after a restart, which alone changes it. */
        if (trace->worker_lanes[worker] != lane)
            trace->worker_lanes[worker] = lane;
    }
    return true;
}

int32_t polyad_trace_caller_lane(struct trace *trace)
{
    int callers = 0;
    for (int32_t lane = 0; lane < trace->lanes.count; lane++) {
        if (trace->lanes.items[lane].device != POLYAD_DEVICE_AUTO)
            continue;
        if (pthread_equal(trace->lane_threads.items[lane], pthread_self()))
            return lane;
        callers++;
    }
    char name[LABEL_BYTES];
    snprintf(name, sizeof name, "caller %d", callers + 1);
    return add_lane(trace, callers ? name : "caller", POLYAD_DEVICE_AUTO);
}

int32_t polyad_trace_memory_name(struct trace *trace, unsigned memory)
{
    enum starpu_node_kind kind = starpu_node_get_kind(memory);
    const char *word = kind == STARPU_CPU_RAM
                           ? "host"
                           : polyad_device_name(kind == STARPU_CUDA_RAM ? POLYAD_DEVICE_CUDA : POLYAD_DEVICE_OPENCL);
    char name[LABEL_BYTES];
    snprintf(name, sizeof name, "%s %d", word, starpu_memory_node_get_devid(memory) + 1);
    return polyad_trace_name(trace, memory == STARPU_MAIN_RAM ? word : name);
}
