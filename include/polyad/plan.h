/* A plan is a graph made ready to run: dependencies, scratch, kernels and tasks are settled once, then replayed. */
#ifndef POLYAD_PLAN_H
#define POLYAD_PLAN_H

#include <polyad/graph.h>

/* One graph's tasks, kernels and scratch. */
typedef struct polyad_plan polyad_plan;

/* How a graph is cut into tasks, where they run, and what is recorded of them. */
typedef struct polyad_plan_options {
    /*
     * Nodes estimated to take less are merged into tasks of about this length (default 20e-6), and a graph that gains
     * nothing from workers runs on the calling thread. With 0, each node or fused block is a task of its own.
     */
    double task_seconds;
    int64_t max_records;               /* how many records to keep of each run: the first so many; default 0 */
    const polyad_placement *placement; /* from polyad_context_place; NULL: placed as a job of one pass over the nodes */
    int64_t reserved[12];
} polyad_plan_options;

/* Fills in the defaults. */
POLYAD_API void polyad_plan_options_init(polyad_plan_options *options);

/* `options` may be NULL. The graph must outlive the plan, and takes no more nodes. It can have several plans. */
POLYAD_API polyad_status polyad_plan_create(polyad_graph *graph, const polyad_plan_options *options,
                                            polyad_plan **plan);

/* Frees the plan, after it has cancelled and waited for a run in progress. */
POLYAD_API void polyad_plan_destroy(polyad_plan *plan);

/* Points wrapped data to other memory of the same shape and stride, for this plan's later runs. */
POLYAD_API polyad_status polyad_plan_bind(polyad_plan *plan, const polyad_data *data, void *address);

/*
 * Runs the graph to its end. If a codelet fails, nodes that have not begun are skipped, written data is undefined, and
 * the message names the node. The plan can run again. Different plans may run at once, from any threads.
 */
POLYAD_API polyad_status polyad_plan_run(polyad_plan *plan);

/* Begins such a run in the background. The wrapped memory is the plan's until the wait returns. */
POLYAD_API polyad_status polyad_plan_start(polyad_plan *plan);

/* Waits for the run that was started, and returns its status. */
POLYAD_API polyad_status polyad_plan_wait(polyad_plan *plan);

/* Ends the run in progress, with POLYAD_CANCELLED, before any further node. Safe in a codelet or signal handler. */
POLYAD_API void polyad_plan_cancel(polyad_plan *plan);

/* How many tasks the nodes were merged into. */
POLYAD_API int64_t polyad_plan_task_count(const polyad_plan *plan);

/*
 * The time that the last run spent in a codelet, or in all if it is NULL, summed over the workers. A node's very first
 * run on a GPU, which loads its kernels, is left out.
 */
POLYAD_API double polyad_plan_seconds_in(const polyad_plan *plan, const polyad_codelet *codelet);

/* The worker of a record whose node ran on the thread that ran the plan. */
#define POLYAD_CALLING_THREAD (-1)

/* One run of one node. On a GPU, from its third run, the times are its share of its task by the second. */
typedef struct polyad_record {
    const polyad_codelet *codelet;
    int64_t node; /* from 0, in the order added; each break and condition counts as a node */
    int64_t task; /* from 0; nodes that were merged share it */
    int worker;   /* from 0, or POLYAD_CALLING_THREAD */
    polyad_device device;
    int memory;   /* the memory node that held the operands; 0 is the caller's */
    double start; /* on polyad_clock */
    double end;
} polyad_record;

/* The records of the last run, and their number. They hold until the next run. */
POLYAD_API const polyad_record *polyad_plan_records(const polyad_plan *plan, int64_t *count);

#endif
