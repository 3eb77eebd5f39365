/* Cutting a contraction's entries into tiles, which are tasks, and tiles into blocks, which fit a cache. */
#ifndef GRAPHS_CP_TILING_H
#define GRAPHS_CP_TILING_H

#include "graphs/ranges.h"

/* One call of the MTTKRP codelet. */
struct block {
    struct range rows, segments, entries;
    bool begins_tile;
};

/*
 * Most blocks own their rows. But rows too heavy for one task, and all before them, are the head: their entries are
 * spread over the first `head_blocks` blocks, each a tile whose result is one part of a sum.
 */
struct tiling {
    struct block *blocks;
    int64_t block_count;
    int64_t head_rows, head_blocks;
};

/* Work is counted in entries. */
struct tiling_rules {
    int workers, numa_nodes;
    double row_work;        /* what is done with each row of the result */
    double least_tile_work; /* that is worth a task */
    int64_t most_block_entries, most_block_rows, most_tile_rows;
};

/* Fills in all but the blocks' segments, from the number of entries in each row. */
polyad_status polyad_tiling_cut(const int64_t *row_entries, int64_t rows, const struct tiling_rules *rules,
                                struct tiling *tiling);

#endif
