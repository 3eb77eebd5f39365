/* The one record of StarPU in this process, shared by all contexts. Each call takes its lock. */
#ifndef RUNTIME_ENGINE_H
#define RUNTIME_ENGINE_H

#include "runtime/backend.h"

#include <polyad/backend.h>

struct polyad_context {
    polyad_context_options options; /* without the scheduler and the CPUs */
    int threads;
    int numa_nodes;
    int64_t cache_bytes;
    const char *processor;
    polyad_backend backends[POLYAD_MAX_BACKENDS]; /* the program's own */
    int backend_count;
    struct world *world; /* NULL with one rank */
    struct trace *trace; /* NULL unless it is being traced */
    char *trace_path;    /* from POLYAD_TRACE, or NULL */
};

/* Settles the CPU workers, or checks the options against those settled, and fills in all but the context's world. */
polyad_status polyad_engine_join(const polyad_context_options *options, polyad_context *context);

/* Keeps the calling thread on the workers' cores, if those are this process's alone. */
void polyad_engine_bind_caller(void);

/* The last context to leave stops StarPU. */
void polyad_engine_leave(void);

/*
 * Starts StarPU for a plan, unless it runs with the workers needed, and gives the plan's GPUs by index. GPUs start only
 * with the first plan that uses them; that restarts StarPU, so no other plan may be attached then. The workers sleep
 * until they are woken.
 */
polyad_status polyad_engine_attach(const polyad_placement *placement, struct gpu **gpus);
void polyad_engine_detach(void);

/* Whether a plan with this placement could attach now. */
bool polyad_engine_can_serve(const polyad_placement *placement);

/* Fails if StarPU can never have a worker for this GPU. */
polyad_status polyad_engine_check_gpu(polyad_device kind, int index);

/* The CPU workers that remain beside these GPUs, each of which keeps a core busy. */
int polyad_engine_cpu_workers(uint32_t gpus);

/* The NUMA nodes of the running workers, or NULL if tasks are not placed. It holds while a plan is attached. */
const struct domains *polyad_engine_domains(void);

/* Bracket anything that needs the workers, unregistering data included. Awake, they spin when idle. */
void polyad_engine_wake(void);
void polyad_engine_rest(void);

/*
 * polyad_engine_wake in two halves, for submitting tasks in between. A worker that wakes takes the core from a caller
 * that shares it, and would spin for a whole time slice if it had nothing to do yet.
 */
void polyad_engine_announce_work(void);
void polyad_engine_wake_for_work(void);

/* Bracket every run, also one on the calling thread. */
void polyad_engine_begin_run(void);
void polyad_engine_end_run(void);

/* The calling thread's number as a worker, or -1. */
int polyad_engine_worker(void);

#endif
