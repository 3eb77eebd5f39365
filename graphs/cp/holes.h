/*
 * A dense tensor with few missing values. A row's normal equations are then those of the whole tensor, with zeros in
 * its holes, less the terms of the holes. So only those are listed.
 */
#ifndef GRAPHS_CP_HOLES_H
#define GRAPHS_CP_HOLES_H

#include "codelets/mttkrp.h"
#include "graphs/cp/tiling.h"

#include <polyad/tensor.h>

/* The holes by their row of one mode, as entries of value zero. */
struct hole_list {
    int64_t *row_ends; /* until it is laid out */
    char *entries;
    struct segment *segments;
    int64_t segment_count;
    struct block *blocks;
    struct parts rows; /* one part for each block */
};

struct holes {
    int64_t count;      /* 0: there are none, or too many */
    const void *values; /* the caller's, with NaN */
    void *filled;       /* their copy, with zeros */
    int64_t *cells;     /* until the lists are laid out */
    struct entry_format format;
    struct hole_list lists[POLYAD_MAX_ORDER];
};

/*
 * Leaves `holes` zeroed unless they are few, in the whole and in every slice. Each part has `firsts[part]` observed
 * values before it, and `scale` brings the values into range. Free them also after a failure.
 */
polyad_status polyad_holes_find(polyad_context *context, const polyad_tensor *tensor, struct parts parts,
                                const int64_t *firsts, double scale, struct holes *holes);

/* Lists the holes for each mode, in at least so many blocks of at most so many rows. */
polyad_status polyad_holes_lay_out(polyad_context *context, const polyad_tensor *tensor, int64_t least_blocks,
                                   int64_t most_block_rows, struct holes *holes);

void polyad_holes_free(struct holes *holes);

#endif
