/* A trace as it grows. Spans go to slots that were set aside, without the lock; all else is rare, and takes it. */
#ifndef RUNTIME_TRACE_TRACE_H
#define RUNTIME_TRACE_TRACE_H

#include "runtime/engine.h"
#include "runtime/plan.h"

#include <polyad/trace.h>
#include <starpu_config.h>

enum {
    MOST_CURVES = 256,
    NAME_SLOTS = 1024
};

/* Each pair of a curve's points stands for `stretch` of those that it was given. */
struct thinning {
    int64_t given, stretch;
    double last_x;
};

/* The arrays of a log. */
enum array {
    TEXT,
    TRACE_LANES,
    PLANS,
    STAGES,
    NODES,
    OPERANDS,
    PREDECESSORS,
    RUNS,
    SPANS,
    TRANSFERS,
    CURVES,
    ARRAYS
};

/* Those of all ranks, as they were last read. */
struct gathered {
    void *arrays[ARRAYS];
};

struct trace {
    pthread_mutex_t lock;
    int64_t serial; /* differs from that of every other trace of the process */
    double began;
    double filled; /* when something first had to be left out, or infinity */
    int64_t room;  /* the bytes that the lists may still grow by */
    int running;   /* plans */
    int graphs;    /* that were given a number as their name */
    int32_t title;

    LIST(char) text;
    int32_t recent_names[NAME_SLOTS]; /* by their hash, so that few are stored twice */
    LIST(polyad_trace_lane) lanes;
    LIST(pthread_t) lane_threads; /* of each lane; only a caller's means something */
    LIST(polyad_trace_plan) plans;
    LIST(polyad_trace_stage) stages;
    LIST(polyad_trace_node) nodes;
    LIST(polyad_trace_operand) operands;
    LIST(int32_t) predecessors;
    LIST(polyad_trace_run) runs;
    LIST(polyad_trace_transfer) transfers;
    LIST(polyad_trace_curve) curves;
    struct thinning thinnings[MOST_CURVES];

    int32_t worker_lanes[STARPU_NMAXWORKERS]; /* as StarPU numbers them now */
    polyad_trace_span *spans;
    int64_t max_spans;
    _Atomic int64_t spans_offered; /* for a slot */
    _Atomic int64_t spans_of_runs_left_out;

    struct gathered gathered;
};

/* Collective, for several ranks. On rank 0 the log, which is its own, becomes that of all. */
polyad_status polyad_trace_gather(polyad_context *context, polyad_trace_log *log);
void polyad_trace_free_gathered(struct gathered *all);

/* The rest needs the lock. */

/* Makes room for `more` items in a list. If there is none, the trace is full from now on. */
#define TRACE_RESERVE(trace, list, more) \
    polyad_trace_reserve(trace, &(trace)->list.items, &(trace)->list.capacity, (trace)->list.count, more, \
                         sizeof *(trace)->list.items)

bool polyad_trace_reserve(struct trace *trace, void *items_address, int64_t *capacity, int64_t count, int64_t more,
                          size_t size);

/* Appends to a list that has room, and gives the place. */
#define TRACE_APPEND(trace, list, ...) \
    ((trace)->list.items[(trace)->list.count] = (__VA_ARGS__), (int32_t)(trace)->list.count++)

/* Where a copy of the name begins in the text. It is the empty name if there is no room. */
int32_t polyad_trace_name(struct trace *trace, const char *name);

/* Adds the plan's stages and nodes. Returns its place, or -1 if there is no room. */
int32_t polyad_trace_describe(struct trace *trace, const polyad_plan *plan);

/* Gives each of the plan's workers a lane. Returns whether there was room. */
bool polyad_trace_add_workers(struct trace *trace, const polyad_plan *plan);

/* The calling thread's lane, or -1 if there is no room. */
int32_t polyad_trace_caller_lane(struct trace *trace);

int32_t polyad_trace_memory_name(struct trace *trace, unsigned memory);

#endif
