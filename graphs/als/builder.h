/* Adding the nodes of ALS to a graph. The graph keeps the first error, so nothing here returns one. */
#ifndef GRAPHS_ALS_BUILDER_H
#define GRAPHS_ALS_BUILDER_H

#include "graphs/als/problem.h"

struct als_builder {
    const polyad_als_problem *problem;
    polyad_graph *graph;
    struct als_data {
        polyad_data *factor, *entries, *ends, *segments;
    } sides[ALS_SIDES];
    polyad_data *totals;
    polyad_data *shared; /* the fixed factor's Gram matrix */
};

/* Wraps the problem's memory. */
struct als_builder polyad_als_begin_graph(polyad_als_problem *problem, polyad_graph *graph);

/* Updates the users, and then the items unless they are held. */
void polyad_als_add_iteration(const struct als_builder *builder);

/* Tallies a side's rows as they are, into a row of the totals. */
void polyad_als_add_evaluation(const struct als_builder *builder, int side, int total);

/* The loss after an iteration, from the totals. */
double polyad_als_objective(const polyad_als_problem *problem, const double totals[][TALLY_COLUMNS]);

#endif
