/* A dense tensor's slices: their norms, and drawing by those, so that a component which lies in few is not missed. */
#ifndef GRAPHS_CP_SLICES_H
#define GRAPHS_CP_SLICES_H

#include "graphs/cp/census.h"

struct slice {
    int64_t index; /* in the whole tensor */
    double scale;  /* at most 1. Times these, the sample's squared errors estimate the tensor's without bias. */
};

/*
 * Collective: the squared norms of the slices of a dense tensor times `scale`, mode after mode. `shape` is the whole
 * tensor's. Free `squares`, also after a failure.
 */
polyad_status polyad_weigh_slices(polyad_context *context, const polyad_tensor *tensor, const int64_t *shape,
                                  double scale, double **squares);

/* Collective: fills each mode's list with as many slices as `counts` says, in rising order. */
polyad_status polyad_draw_slices(polyad_context *context, const struct census *census, uint64_t seed,
                                 const int64_t *counts, struct slice *const *lists);

#endif
