/* A plan's task as a StarPU task. */
#ifndef RUNTIME_SUBMIT_H
#define RUNTIME_SUBMIT_H

#include "runtime/plan.h"

/* Hands over a task that is ready. Unless this fails, polyad_task_finished follows on a worker. */
polyad_status polyad_submit(struct task *task);

struct executor polyad_executor_of(int worker);

/* Whether a worker may run the plan's tasks that have these ways. */
bool polyad_worker_serves(const polyad_plan *plan, int worker, unsigned ways);

#endif
