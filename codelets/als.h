/*
 * Updating the rows of a recommender's factor while the other factor is fixed. Each row x minimises the loss
 * c - 2 b x + x (A + shared + ridge I) x, where A, b and c are its system of rows.h.
 *
 * With biases, a row of either factor ends in a 1 and its bias. The fixed row's 1 is then the last of the `rank`
 * elements that the unknowns multiply, and its bias is the offset; the last unknown is the new row's bias.
 */
#ifndef CODELETS_ALS_H
#define CODELETS_ALS_H

#include "codelets/als_tally.h"
#include "codelets/rows.h"

struct als_arguments {
    int64_t rank; /* of the systems */
    struct row_targets targets;
    double lambda;
    bool weighted; /* the ridge is lambda times the row's count of entries */

    /* For conjugate gradients. */
    int steps;
    int team;        /* a GPU's threads for each row: a power of two up to 128 */
    int64_t longest; /* of the rows, in entries */
};

/*
 * (factor, tally, ends, shared, systems): replaces each row by its minimiser, or the shortest of them. `tally` is one
 * row of f64, and grows. `ends` is one i32 for each row: where its entries end, counted from the first row's beginning.
 * `shared` is symmetric and f64, and has no rows unless the feedback is implicit.
 */
extern const polyad_codelet polyad_codelet_als_solve;

/*
 * (factor, tally, ends, shared, entries, fixed): takes each row through `steps` steps of conjugate gradients, without
 * forming its system. With none it only evaluates the rows. The entries have the format below.
 */
extern const polyad_codelet polyad_codelet_als_cg;

enum {
    ALS_FACTOR,
    ALS_TALLY,
    ALS_ENDS,
    ALS_SHARED,
    ALS_SYSTEMS,
    ALS_ENTRIES = ALS_SYSTEMS,
    ALS_FIXED
};

static inline struct entry_format als_entry_format(polyad_type type)
{
    return (struct entry_format){type == POLYAD_F32 ? sizeof(float) : sizeof(double), sizeof(uint32_t), true};
}

#endif
