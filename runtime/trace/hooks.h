/* What the rest of the runtime tells a context's trace. Without one, these do nothing. */
#ifndef RUNTIME_TRACE_HOOKS_H
#define RUNTIME_TRACE_HOOKS_H

#include "runtime/plan.h"

/*
 * The first begins a trace if POLYAD_TRACE names a file, and destroys the context if that fails. The second writes that
 * trace, and frees any. Both are collective.
 */
polyad_status polyad_trace_open_context(polyad_context **context);
void polyad_trace_close_context(polyad_context *context);

/* On the calling thread. The first run of a plan in a trace also describes it there. */
void polyad_trace_begin_run(polyad_plan *plan);
void polyad_trace_end_run(polyad_plan *plan);

void polyad_trace_add_span(const struct task *task, int64_t node, struct executor executor, double start, double end);

struct transfer {
    struct piece piece;
    unsigned from, to; /* memories, as StarPU numbers them */
    double start;      /* it ends now */
    bool only_queued;
};

void polyad_trace_add_transfer(const polyad_plan *plan, struct transfer transfer);

/* What this rank sent in a round of a shared graph, which ends now. */
void polyad_trace_add_messages(const polyad_plan *plan, int64_t round, const char *data, double start);

#endif
