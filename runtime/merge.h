/* Merging units into tasks that are worth StarPU's few microseconds each. */
#ifndef RUNTIME_MERGE_H
#define RUNTIME_MERGE_H

#include "runtime/dependencies.h"

struct merge_rules {
    const double *unit_seconds;
    double task_seconds; /* as in the plan's options */
    int workers;
};

/*
 * Gives each unit of a stage its task, numbered from `*task_count`, which is advanced. A task only ever waits for
 * tasks with lower numbers.
 */
polyad_status polyad_merge_stage(const struct dependencies *dependencies, const struct merge_rules *rules,
                                 struct span units, int64_t *task_of, int64_t *task_count);

#endif
