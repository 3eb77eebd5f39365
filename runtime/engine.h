/* The one record of StarPU in this process, shared by all contexts. Each call takes its lock. */
#ifndef RUNTIME_ENGINE_H
#define RUNTIME_ENGINE_H

#include <polyad/context.h>

struct polyad_context {
    int threads;
    int64_t cache_bytes;
};

/* Settles the workers, or checks the options against those already settled, and fills in the context. */
polyad_status polyad_engine_join(const polyad_context_options *options, polyad_context *context);

/* The last context to leave stops StarPU. */
void polyad_engine_leave(void);

/* Starts StarPU unless it runs already. Its workers sleep until they are woken. */
polyad_status polyad_engine_start(void);

/* Bracket anything that needs the workers, unregistering data included. Awake, they spin when idle. */
void polyad_engine_wake(void);
void polyad_engine_rest(void);

/* Bracket every run, also one on the calling thread. */
void polyad_engine_begin_run(void);
void polyad_engine_end_run(void);

/* The calling thread's number as a worker, or -1. */
int polyad_engine_worker(void);

#endif
