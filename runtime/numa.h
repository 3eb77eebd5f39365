/*
 * Keeping tasks beside their memory. The rows of large data are divided in order among the NUMA nodes, in proportion to
 * their workers, and a task belongs to the node that has most of its tiles. Here such a node is called a domain.
 */
#ifndef RUNTIME_NUMA_H
#define RUNTIME_NUMA_H

#include "runtime/plan.h"

/* Gives each task its domain, once the plan is attached. */
void polyad_assign_domains(polyad_plan *plan);

/*
 * Calls `offer` for each place, to submit the tasks that become ready together. Meanwhile a task suits only the workers
 * of its domain, so StarPU queues it for one of them, and no other takes it for want of its own. Afterwards any worker
 * may steal it.
 */
void polyad_deal(polyad_plan *plan, struct span places, void (*offer)(polyad_plan *plan, int64_t place));

/* Whether the task must leave a worker alone for now. */
bool polyad_is_kept_from(const struct task *task, int worker);

#endif
