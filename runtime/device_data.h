/*
 * The caller's data in a GPU's memory. That is its home, and the plan's kernels use it where it is. For nodes on the
 * CPU the plan has a mirror of it, which takes no memory until one of them touches it.
 */
#ifndef RUNTIME_DEVICE_DATA_H
#define RUNTIME_DEVICE_DATA_H

#include "runtime/plan.h"

/* Moves the plan to the GPUs that hold its data, unless it has them. Fails if the context may not use them. */
polyad_status polyad_place_with_data(polyad_plan *plan);

/* Waits for what the caller has queued in the data's streams. */
polyad_status polyad_await_streams(const polyad_plan *plan);

/* Points the data at other memory of its GPU. */
polyad_status polyad_bind_on_gpu(polyad_plan *plan, const polyad_data *data, void *address);

#endif
