/*
 * A plan's memory on the nodes other than the caller's. All of it is allocated with the plan: addresses then never
 * change under a captured graph, and a lack of memory is an error, where StarPU would wait for ever. Constant data
 * that does not fit a GPU is streamed: each node's rows are copied in just before it.
 */
#ifndef RUNTIME_RESIDENCE_H
#define RUNTIME_RESIDENCE_H

#include "runtime/plan.h"

/* Leaves the plan without one if all its workers share the caller's memory. */
polyad_status polyad_residence_create(polyad_plan *plan);
void polyad_residence_destroy(polyad_plan *plan);

/* Where a data's rows lie, without gaps, on a memory node; NULL if they never do. */
void *polyad_residence_block(const polyad_plan *plan, const polyad_data *data, unsigned memory);

/* The memory node that holds a data between runs. */
unsigned polyad_residence_home(const polyad_plan *plan, const polyad_data *data);

/* Follows a change of address of the caller's data on a GPU. What was captured has the old one, and is forgotten. */
polyad_status polyad_residence_rebind(polyad_plan *plan, const polyad_data *data, void *address);

/* Points a node's views at the executor's memory, and queues the copies of what is streamed. */
polyad_status polyad_residence_locate(polyad_plan *plan, int64_t node, struct executor executor);

void *polyad_residence_workspace(const polyad_plan *plan, struct executor executor, int lane);

#endif
