/* Which units must wait for which, within each stage. */
#ifndef RUNTIME_DEPENDENCIES_H
#define RUNTIME_DEPENDENCIES_H

#include "runtime/pieces.h"

struct dependencies {
    LIST(int64_t) predecessors; /* by unit */
    struct span *of;            /* each unit */
};

/* `dependencies` starts zeroed. */
polyad_status polyad_dependencies_find(const polyad_graph *graph, const struct pieces *pieces,
                                       struct dependencies *dependencies);
void polyad_dependencies_free(struct dependencies *dependencies);

#endif
