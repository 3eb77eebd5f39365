/* From the dependencies between nodes to those between their spans, and the longest chain of those. */
#ifndef IO_TRACE_LINKS_H
#define IO_TRACE_LINKS_H

#include "io/trace/writers.h"

struct linked_span {
    int32_t span;
    /* The spans of its node's predecessors. If there are none, the one on the longest chain in the stage before. */
    int32_t *predecessors;
    int32_t predecessor_count;
    /* The span before it on the longest chain that leads to it, or -1. A run follows those that ended before it. */
    int32_t cause;
};

/* Visits each span in order. The visitor may reorder the predecessors. */
polyad_status polyad_trace_link(const polyad_trace_log *log, void (*visit)(void *user, const struct linked_span *span),
                                void *user);

#endif
