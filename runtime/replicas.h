/*
 * Keeping the copies of a plan's data in step: StarPU gets a handle for each piece, and moves them. When all workers
 * share the caller's memory the plan has no replicas, and all of these but the first do nothing.
 */
#ifndef RUNTIME_REPLICAS_H
#define RUNTIME_REPLICAS_H

#include "runtime/plan.h"

#include <starpu.h>

polyad_status polyad_replicas_create(polyad_plan *plan);
void polyad_replicas_destroy(polyad_plan *plan);

/* Follows a change of the data's home address. */
void polyad_replicas_rebind(polyad_plan *plan, const polyad_data *data);

polyad_status polyad_replicas_attach_buffers(const struct task *task, struct starpu_task *submitted);

/* Leaves the caller's memory up to date and the only valid copy, since the caller may now change it. */
void polyad_replicas_bring_home(polyad_plan *plan);

#endif
