/*
 * Choosing a dimension tree. Modes that are updated one after another, the last and the first included, can form a
 * group. One pass over the entries then gives a partial result for each of the group's tuples, which serves all its
 * modes; and other passes may fetch one row of a table of its Khatri-Rao products instead of a row of each factor.
 * That pays when tuples are few. With every mode alone, the tree is the flat method.
 */
#ifndef GRAPHS_CP_GROUPING_H
#define GRAPHS_CP_GROUPING_H

#include "graphs/cp/axis.h"

struct group {
    int first_mode, mode_count;
    bool tabled;
};

struct grouping {
    int count;
    struct group groups[POLYAD_MAX_ORDER];
    double cost;  /* of a sweep's contractions, as fetched bytes */
    double bytes; /* of the partial results and tables */
};

/* The cheapest grouping whose partial results and tables fit `most_bytes`, and the room of a copy of the entries. */
polyad_status polyad_choose_grouping(polyad_context *context, const polyad_tensor *tensor, const struct axis *mode_axes,
                                     int64_t row_bytes, double most_bytes, struct grouping *grouping);

/* An axis with the group's modes and nothing else. */
struct axis polyad_group_axis(struct group group, int order);

#endif
