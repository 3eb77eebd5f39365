/* Sliding QR in a caller's graph: every window of some rows that the graph has. */
#ifndef POLYAD_QR_GRAPH_H
#define POLYAD_QR_GRAPH_H

#include <polyad/graph.h>
#include <polyad/qr.h>

/*
 * With n for `columns` and w = (rows - window) / stride + 1 windows. A complex element takes two of a data's columns.
 * Each result may be NULL, and holds those of the windows one under another.
 */
typedef struct polyad_qr_operands {
    polyad_data *rows;    /* the stream: in each row n elements, and then its right-hand sides */
    polyad_data *labels;  /* w by 2 + n, i32: the rank, whether the window is finite, and the permutation */
    polyad_data *r;       /* w n by n */
    polyad_data *q;       /* w window by n */
    polyad_data *vectors; /* w (right_hand_sides + steering_count) by n: the solutions, and then the weights */
    int64_t reserved[16];
} polyad_qr_operands;

/*
 * Adds the nodes, anywhere but in a fused block. The operands take the place of the options `with_r`, `with_q`,
 * `on_device` and `stream_rows`. The plans of this graph must take turns.
 */
POLYAD_API polyad_status polyad_graph_add_qr(polyad_graph *graph, const polyad_qr_options *options,
                                             const polyad_qr_operands *operands);

#endif
