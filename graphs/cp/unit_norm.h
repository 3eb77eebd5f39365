/* A copy of some values, scaled to a norm of one. Whatever they become, the graph that fits it stays the same. */
#ifndef GRAPHS_CP_UNIT_NORM_H
#define GRAPHS_CP_UNIT_NORM_H

#include <polyad/graph.h>

/* Adds the nodes, which write their multiplier to the one f64 of `scale`. Returns the copy: one column of `type`. */
polyad_data *polyad_cp_add_unit_copy(polyad_graph *graph, polyad_data *values, polyad_type type, polyad_data *scale);

#endif
