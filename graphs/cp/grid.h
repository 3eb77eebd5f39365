/* The ranks as a grid over a tensor's modes. The last mode's coordinate runs fastest. */
#ifndef GRAPHS_CP_GRID_H
#define GRAPHS_CP_GRID_H

#include <polyad/tensor.h>

/* Checks the grid that was asked for or, if that is NULL or all zero, finds the one that sends the fewest words. */
polyad_status polyad_grid_settle(const polyad_tensor *tensor, int ranks, const int *asked, int *grid);

/* A rank's block of a dense tensor. Where a mode is shorter than the grid, the last ranks along it have none. */
polyad_block polyad_grid_block(const polyad_tensor *tensor, const int *grid, int rank);

static inline int64_t block_cells(const polyad_block *block, int order)
{
    int64_t cells = 1;
    for (int mode = 0; mode < order; mode++)
        cells *= block->shape[mode];
    return cells;
}

#endif
