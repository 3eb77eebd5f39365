/*
 * Which rows of each factor a rank has, and which it owns. It has those that its part of the tensor touches. One rank
 * owns each: it is sent the others' parts of the row's MTTKRP, solves for the row, and sends it back.
 */
#ifndef GRAPHS_CP_SHARES_H
#define GRAPHS_CP_SHARES_H

#include "graphs/ranges.h"

#include <polyad/ranks.h>
#include <polyad/tensor.h>

enum {
    OWNED_RANGES = 2
};

/* Rows are numbered as on the mode's axis. */
struct row_share {
    int64_t first_index; /* of a dense block, in the whole tensor */
    int64_t whole_rows;  /* that have entries, on any rank */
    int64_t given_rows;  /* that this rank keeps of a given start, which also has rows without entries */
    struct range owned[OWNED_RANGES];
    int64_t shared_rows; /* the rows from here on are on no other rank */
    polyad_peer *peers;
    int peer_count;
    /* A reduce-scatter takes the peers in these stages, and an all-gather takes the stages backwards. */
    int stages, stage_starts[POLYAD_MAX_ORDER + 1];
    uint32_t *lists[2]; /* behind the peers' `mine` and `theirs` */
};

struct problem;

/* All three steps do nothing collective on one rank. */
polyad_status polyad_cp_share_dense_rows(struct problem *problem);

/* For sparse entries: first, from the census, the kind of each row; and once the axes are made, the rest. */
polyad_status polyad_cp_choose_owners(struct problem *problem);
void polyad_cp_number_shared_rows(struct problem *problem);

void polyad_cp_free_shares(struct problem *problem);

#endif
