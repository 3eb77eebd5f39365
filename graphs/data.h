/* Making a graph's data. An error is left in the graph, for the plan to report, and the data is then NULL. */
#ifndef GRAPHS_DATA_H
#define GRAPHS_DATA_H

#include "graphs/ranges.h"

#include <polyad/graph.h>

static inline polyad_data *new_scratch(polyad_graph *graph, const char *name, polyad_type type, int64_t rows,
                                       int64_t columns)
{
    polyad_data *data = NULL;
    polyad_graph_scratch(graph, name, type, rows, columns, &data);
    return data;
}

/* A matrix without gaps between its rows. */
static inline polyad_data *wrap_matrix(polyad_graph *graph, const char *name, void *address, polyad_type type,
                                       int64_t rows, int64_t columns)
{
    polyad_data *data = NULL;
    polyad_graph_wrap(graph, name, (polyad_view){address, type, rows, columns, columns}, &data);
    return data;
}

static inline polyad_tile rows_of(polyad_data *data, struct range rows)
{
    return polyad_rows(data, rows.begin, range_length(rows));
}

#endif
