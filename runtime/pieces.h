/*
 * Data is cut wherever a unit's rows begin or end, so that each unit uses each piece whole or not at all. Pieces are
 * what dependencies are about, and what StarPU moves.
 */
#ifndef RUNTIME_PIECES_H
#define RUNTIME_PIECES_H

#include "runtime/graph.h"

struct piece {
    const polyad_data *data;
    struct span rows;
};

/* A unit's access to consecutive pieces of one data. It is a read only if the unit reads what was there before it. */
struct use {
    struct span pieces;
    polyad_access access;
};

struct pieces {
    LIST(struct piece) all; /* by data, then by row */
    LIST(struct use) uses;  /* by unit; those of one unit may overlap */
    struct span *uses_of;   /* each unit */
};

/* Also refuses a graph that reads scratch before any node has written it. `pieces` starts zeroed. */
polyad_status polyad_pieces_cut(const polyad_graph *graph, struct pieces *pieces);
void polyad_pieces_free(struct pieces *pieces);

#endif
