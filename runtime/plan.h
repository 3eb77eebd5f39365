/* A plan and the state of its run. */
#ifndef RUNTIME_PLAN_H
#define RUNTIME_PLAN_H

#include "runtime/dependencies.h"

#include <polyad/plan.h>

#include <pthread.h>
#include <stdatomic.h>

/* A node made ready. */
struct step {
    const polyad_implementation *implementation;
    double seconds; /* spent in it in this run */
};

/* What is handed to StarPU as one task. */
struct task {
    polyad_plan *plan;
    struct span units;      /* in `task_units` */
    struct span successors; /* in `successors` */
    int64_t predecessor_count;
    double seconds; /* estimated */
    double urgency; /* the longest path from its start to the stage's end, as a share of the longest of all */
    void *workspace;
    _Atomic int64_t unfinished_predecessors;
};

struct run {
    _Atomic polyad_status status;
    char message[1024]; /* written by whoever changed the status, if a codelet failed */
    int64_t stage;
    bool flag;
    _Atomic int64_t unfinished_tasks;
    _Atomic int64_t record_count; /* may pass the limit */

    pthread_mutex_t lock;
    pthread_cond_t ended;
    bool busy; /* from the start until the wait returns */
    bool finished;
};

struct polyad_plan {
    const polyad_graph *graph;
    polyad_plan_options options;
    struct pieces pieces;
    char **homes;       /* each data's address in the caller's memory */
    polyad_view *views; /* of each operand, where its node last ran */
    struct step *steps; /* of each node */

    struct task *tasks;
    int64_t task_count;
    struct span *stage_tasks;
    int64_t *task_units;
    int64_t *successors;
    bool needs_workers;
    bool hides_nodes; /* from messages, when the caller does not know that there is a graph */

    struct replicas *replicas; /* NULL unless StarPU has several memory nodes */
    bool attached;             /* to a started StarPU */
    polyad_record *records;
    struct run run;
};

/* Merges the units into tasks and links them. */
polyad_status polyad_plan_make_tasks(polyad_plan *plan);

/* Starts StarPU and tells it of the data, unless that is done. */
polyad_status polyad_plan_attach(polyad_plan *plan);

/* Runs a task's nodes on this thread, with the operands at `views`. After a failure or cancellation it does nothing. */
void polyad_execute(struct task *task, int worker, int memory);

/* Makes this thread's message the run's, if nothing has failed before. */
void polyad_run_fail(struct run *run, polyad_status status);

/* Submits what was waiting for this task. After it the plan may be gone. */
void polyad_task_finished(struct task *task);

#endif
