/* Bringing a tensor from the parts that the ranks were given to those that they work on. It never moves again. */
#ifndef GRAPHS_CP_SPREAD_H
#define GRAPHS_CP_SPREAD_H

#include "graphs/cp/grid.h"

struct spread {
    int grid[POLYAD_MAX_ORDER];
    polyad_tensor part;                 /* this rank's */
    polyad_block *blocks;               /* each rank's, of a dense tensor */
    void *arrays[POLYAD_MAX_ORDER + 1]; /* that the part is in, unless it is in the caller's */
};

/* Collective. `grid` is as in the options. `spread` starts zeroed, and must be freed after a failure too. */
polyad_status polyad_spread(polyad_context *context, const polyad_tensor *tensor, const int *grid,
                            struct spread *spread);
void polyad_spread_free(struct spread *spread);

/* Its two cases, once the grid is settled. */
polyad_status polyad_spread_dense(polyad_context *context, const polyad_tensor *tensor, bool grid_was_asked,
                                  struct spread *spread);
polyad_status polyad_spread_entries(polyad_context *context, const polyad_tensor *tensor, struct spread *spread);

#endif
