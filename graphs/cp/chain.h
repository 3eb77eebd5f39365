/*
 * Choosing the dimension tree of a dense tensor. A pass sums over modes that are neighbours in memory, and its result
 * serves every update until one of those modes changes, also into the next sweep. Summing over one mode at a time, N
 * passes serve N - 1 sweeps; but that leaves the largest results, so the choice goes by cost and memory.
 */
#ifndef GRAPHS_CP_CHAIN_H
#define GRAPHS_CP_CHAIN_H

#include "graphs/tensor.h"

enum {
    MOST_CHAIN_UPDATES = POLYAD_MAX_ORDER * POLYAD_MAX_ORDER
};

struct chain {
    int sweeps;                          /* after which the passes repeat */
    uint32_t summed[MOST_CHAIN_UPDATES]; /* for each update, the modes that a new pass sums over; 0: none is made */
    int64_t most_partial_rows;
    int64_t most_table_rows; /* of the Khatri-Rao product of several summed modes */
    polyad_cost cost;        /* of a sweep */
};

void polyad_chain_choose(const polyad_tensor *tensor, uint32_t updated_modes, int64_t columns, int64_t row_bytes,
                         struct chain *chain);

#endif
