/* Merging units into tasks that are worth StarPU's few microseconds each. */
#ifndef RUNTIME_MERGE_H
#define RUNTIME_MERGE_H

#include "runtime/dependencies.h"

struct unit_estimate {
    double seconds;
    unsigned kind;       /* only units of one kind can share a task */
    bool has_one_worker; /* a GPU: nothing is gained by keeping such units apart */
};

struct merge_rules {
    const struct unit_estimate *units;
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
