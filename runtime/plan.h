/* A plan and the state of its run. */
#ifndef RUNTIME_PLAN_H
#define RUNTIME_PLAN_H

#include "runtime/backend.h"
#include "runtime/dependencies.h"

#include <polyad/plan.h>

#include <pthread.h>
#include <stdatomic.h>

enum side {
    CPU_SIDE,
    GPU_SIDE,
    SIDES
};

/* Where a unit or task may run. Only units whose ways are all the same are merged. */
enum way {
    ON_CPU = 1 << CPU_SIDE,
    ON_GPU = 1 << GPU_SIDE,
    CAPTURABLE = 1 << SIDES
};

/* A node made ready. */
struct step {
    const polyad_implementation *implementations[SIDES];
    void *backend_states[SIDES]; /* where a backend of the program's supplied those */
    double seconds;              /* spent in it in this run */
    double alone_seconds;        /* on a GPU, when it was timed by itself */
};

struct unit {
    unsigned ways;
    int64_t task;
    int lane;
    void *mark; /* during a capture */
};

enum {
    STEPWISE_RUNS = 2 /* of a task on a GPU, which go node by node */
};

/* A task's history on one GPU. */
struct region {
    int runs; /* counted only up to the capture */
    void *recording;
};

/* What is handed to StarPU as one task. */
struct task {
    polyad_plan *plan;
    unsigned ways;
    int domain;             /* if the plan has domains */
    struct span units;      /* in `task_units` */
    struct span successors; /* in `successors` */
    int64_t predecessor_count;
    double seconds[SIDES]; /* estimated */
    double urgency;        /* the longest path from its start to the stage's end, as a share of the longest of all */
    void *workspace;       /* on the CPU */
    struct region regions[POLYAD_MAX_GPUS];
    _Atomic int64_t unfinished_predecessors;
};

struct run {
    _Atomic polyad_status status;
    char message[1024]; /* written by whoever changed the status, if a codelet failed */
    int64_t stage;
    bool flag;
    _Atomic int64_t unfinished_tasks;
    _Atomic int dealers;          /* the threads that are in polyad_deal */
    _Atomic int64_t record_count; /* may pass the limit */

    pthread_mutex_t lock;
    pthread_cond_t ended;
    bool busy; /* from the start until the wait returns */
    bool finished;
};

/* A plan's place in its context's trace. */
struct traced {
    struct trace *trace; /* NULL except during a run that is traced */
    int64_t serial;      /* of the trace that the rest is about */
    int32_t plan, run;   /* -1: there was no room for it */
    int32_t first_node, caller_lane;
    bool has_workers;
};

struct polyad_plan {
    const polyad_graph *graph;
    polyad_plan_options options;
    polyad_placement placement;
    const struct gpu_operations *gpu_operations; /* NULL without GPUs */
    struct gpu *gpus[POLYAD_MAX_GPUS];

    struct pieces pieces;
    struct dependencies dependencies;
    char **homes;       /* each data's address in the caller's memory */
    polyad_view *views; /* of each operand, where its node last ran */
    size_t *offsets;    /* that go with them */
    struct step *steps; /* of each node */
    struct unit *units;

    struct task *tasks;
    int64_t task_count;
    struct span *stage_tasks;
    int64_t *task_units;
    int64_t *successors;
    bool needs_workers;
    void *shared_workspace;        /* of all tasks, unless it needs workers */
    const struct domains *domains; /* NUMA nodes, or NULL: see numa.h */
    bool hides_nodes;              /* from messages, when the caller does not know that there is a graph */

    struct residence *residence; /* these two are NULL unless a worker has a memory of its own */
    struct replicas *replicas;
    bool attached;           /* to a started StarPU */
    struct traffic *traffic; /* NULL unless the graph is shared with other ranks */
    polyad_record *records;
    struct traced traced;
    struct run run;
};

/* Each node of a task, in order. */
#define FOR_NODES(node, task) \
    FOR_SPAN (node##_unit, (task)->units) \
        FOR_SPAN (node, (task)->plan->graph->units.items[(task)->plan->task_units[node##_unit]])

/* Places the plan, and finds each node's kernels and each unit's ways. */
polyad_status polyad_plan_choose_kernels(polyad_plan *plan);

polyad_cost polyad_node_cost(const polyad_graph *graph, int64_t index);
size_t polyad_node_workspace(const polyad_plan *plan, int64_t node, enum side side);

/* An operand in the caller's memory. */
polyad_view polyad_home_view(const polyad_plan *plan, int64_t index);

/* Merges the units into tasks and links them. */
polyad_status polyad_plan_make_tasks(polyad_plan *plan);

/* Starts StarPU and tells it of the data, unless that is done. */
polyad_status polyad_plan_attach(polyad_plan *plan);

/* Who runs a task. */
struct executor {
    int worker;
    unsigned memory;
    int gpu; /* its index, or -1 */
};

/* Runs a task's nodes on this thread. After a failure or cancellation these run only exchanges with other ranks. */
void polyad_execute(struct task *task, struct executor executor);
void polyad_execute_on_gpu(struct task *task, struct executor executor);

/* Whether this thread is inside polyad_execute. */
bool polyad_is_executing(void);

/* Calls a node's kernel with the operands at the plan's views. `call` gives the workspace and the queue. */
polyad_status polyad_call_node(polyad_plan *plan, int64_t index, enum side side, polyad_call call);

void polyad_record_node(const struct task *task, int64_t node, struct executor executor, double start, double end);

/* Spreads the independent branches of a task that can be captured over a GPU's lanes. */
void polyad_assign_lanes(struct task *task);

/* Makes this thread's message the run's, if nothing has failed before. */
void polyad_run_fail(struct run *run, polyad_status status);

/* Submits what was waiting for this task. After it the plan may be gone. */
void polyad_task_finished(struct task *task);

#endif
