/* For codelets and algorithms that are written for other programs' graphs, as the built-in ones are. */
#ifndef POLYAD_BUILDER_H
#define POLYAD_BUILDER_H

#include <polyad/graph.h>

/* For the `check` of a codelet that cannot work in place: fails if the operand shares a row with another. */
POLYAD_API polyad_status polyad_expect_apart(const polyad_call *call, int operand);

/* How many data have been added to the graph. */
POLYAD_API int64_t polyad_graph_data_count(const polyad_graph *graph);

/* Keeps the data that were added since the count was `first` from specs and polyad_graph_find. Their names are free. */
POLYAD_API void polyad_graph_hide_data(polyad_graph *graph, int64_t first);

/* How many NUMA nodes the context keeps tasks on. It is 1 where it does not place them. */
POLYAD_API int polyad_context_numa_nodes(const polyad_context *context);

/*
 * polyad_allocate for rows that will be wrapped and worked on in tiles. With several NUMA nodes, each page of a large
 * block is first touched here, on the node that plans will prefer for its tile.
 */
POLYAD_API polyad_status polyad_allocate_rows(polyad_context *context, void *pointer_address, int64_t rows,
                                              size_t row_size, const char *what);

#endif
