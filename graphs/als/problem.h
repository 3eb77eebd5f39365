/*
 * Ratings as the solver keeps them. Users and items are the two sides, and are treated alike. A side's rows are
 * renumbered into places, the longest first: rows of a block then take equally long, and the most fetched lie together.
 * Ratings and biases are divided by the loss's scale, and factors by its root, so the codelets know nothing of it.
 */
#ifndef GRAPHS_ALS_PROBLEM_H
#define GRAPHS_ALS_PROBLEM_H

#include "codelets/als.h"
#include "graphs/als/request.h"
#include "graphs/ranges.h"
#include "graphs/tensor.h"

#include <polyad/als.h>
#include <polyad/ranks.h>

enum als_side_name {
    ALS_USERS,
    ALS_ITEMS,
    ALS_SIDES
};

/* The rows of `totals`: each side's last update, and then the users' evaluation. */
enum {
    ALS_EVALUATION = ALS_SIDES,
    ALS_TOTALS
};

/* Rows that one node solves. The ranges count from the first of this rank's. */
struct als_block {
    struct range rows, entries, segments;
    int64_t longest; /* of its rows */
    bool is_exact;
};

struct als_side {
    int64_t rows;
    int64_t used;         /* places; the rest have no rating, and stay out of the graph */
    int32_t *places;      /* of each row */
    int64_t *rank_starts; /* the first place that each rank solves, and then `used` */
    struct range own;     /* the places that this rank solves */
    void *factor;         /* by place, and padded as in codelets/als.h */

    /* For the own places, unless the side is held. */
    char *entries;
    int64_t *starts; /* of each one's entries, and then their count */
    int32_t *ends;   /* the same from the beginning of its block */
    struct segment *segments;
    struct als_block *blocks;
    int64_t segment_count, block_count;
};

/* How the rows are solved. */
struct als_choice {
    polyad_placement placement;
    polyad_als_variant variant;
    enum systems_method method; /* for the rows that are solved exactly */
    int team, cg_team;          /* see the codelets' arguments */
    int cg_steps;
    int64_t longest_for_cg;
    int64_t block_entries; /* at most, but for a block of one row, which is summed in pieces of so many */
    int64_t block_systems; /* at most */
};

struct polyad_als_problem {
    polyad_context *context;
    polyad_als_options options;
    polyad_type type;
    int64_t rank;
    int64_t unknowns, columns;      /* of a row, with its bias; and as it is stored */
    int64_t given_entries, entries; /* on all ranks: as given, and distinct */
    double mean;
    double typical_weight; /* in the loss, of an entry whose rating is the root mean square */
    struct als_side sides[ALS_SIDES];
    struct als_choice choice;
    double totals[ALS_TOTALS][TALLY_COLUMNS];
};

static inline int64_t als_entry_bytes(const polyad_als_problem *problem)
{
    return entry_bytes(als_entry_format(problem->type), 1);
}

static inline int64_t als_own_entries(const struct als_side *side)
{
    return side->starts ? side->starts[range_length(side->own)] : 0;
}

/* A sum of squares from `totals`, in the ratings' own unit. */
static inline double als_unscaled(const polyad_als_problem *problem, double squares)
{
    return squares * problem->options.loss.scale * problem->options.loss.scale;
}

static inline bool als_is_held(const polyad_als_problem *problem, int side)
{
    return side == ALS_ITEMS && problem->options.hold_items;
}

/* What solving a row costs besides its entries, in entries. */
static inline int64_t als_row_cost(const polyad_als_problem *problem)
{
    return 8 + problem->unknowns / 2;
}

static inline int64_t als_row_of(const polyad_ratings *ratings, int side, int64_t entry)
{
    return side == ALS_USERS ? user_of_entry(ratings, entry) : item_of_entry(ratings, entry);
}

/* order.c: checks the entries, gives the rows their places, and shares those out among the ranks. */
polyad_status polyad_als_order_rows(polyad_als_problem *problem, const polyad_ratings *ratings);

/* deal.c: sends each entry to the rank that solves its row of this side. Free the three arrays of `dealt`. */
polyad_status polyad_als_deal(const polyad_als_problem *problem, int side, const polyad_ratings *ratings,
                              polyad_ratings *dealt);

/* entries.c: sorts the entries by place for each side, and merges repeats. */
polyad_status polyad_als_sort_entries(polyad_als_problem *problem, const polyad_ratings *ratings);

/* scale.c: settles the defaults that follow the ratings, and takes the mean and the scale off the entries. */
polyad_status polyad_als_scale_entries(polyad_als_problem *problem);

/* choice.c */
polyad_status polyad_als_choose(polyad_als_problem *problem);

/* blocks.c */
polyad_status polyad_als_cut_blocks(const polyad_als_problem *problem, struct als_side *side);

/* factors.c: allocates the factors and gives them their first values. */
polyad_status polyad_als_start(polyad_als_problem *problem);

#endif
