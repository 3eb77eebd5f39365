/* Checking the entries, and ordering each side's rows by their length. */
#include "graphs/als/problem.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

struct checking {
    const polyad_ratings *ratings;
    polyad_type type;
};

static polyad_status check_part(void *argument, int64_t part, struct range entries)
{
    (void)part;
    const struct checking *checking = argument;
    const polyad_ratings *ratings = checking->ratings;
    double largest = checking->type == POLYAD_F32 ? FLT_MAX : DBL_MAX;
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        int64_t user = als_row_of(ratings, ALS_USERS, entry);
        int64_t item = als_row_of(ratings, ALS_ITEMS, entry);
        if (user < 0 || user >= ratings->users || item < 0 || item >= ratings->items)
            return polyad_fail(POLYAD_ERROR_INPUT,
                               "entry %" PRId64 " has user row %" PRId64 " and item row %" PRId64
                               ", but they must be 0 to %" PRId64 " and 0 to %" PRId64,
                               entry + 1, user, item, ratings->users - 1, ratings->items - 1);
        if (!(fabs(rating_of_entry(ratings, entry)) <= largest))
            return polyad_fail(POLYAD_ERROR_INPUT, "the rating of entry %" PRId64 " is not finite in %s", entry + 1,
                               polyad_type_name(checking->type));
    }
    return POLYAD_OK;
}

struct counting {
    const polyad_ratings *ratings;
    int64_t *counts[ALS_SIDES];
};

static polyad_status count_side(void *argument, int64_t side)
{
    const struct counting *counting = argument;
    const polyad_ratings ratings = *counting->ratings;
    int64_t *counts = counting->counts[side];
    for (int64_t entry = 0; entry < ratings.entries; entry++)
        counts[als_row_of(&ratings, (int)side, entry)]++;
    return POLYAD_OK;
}

static int compare_keys(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* Leaves the counts in the order of the places. */
static void find_places(struct als_side *side, int64_t *counts)
{
    for (int64_t row = 0; row < side->rows; row++)
        counts[row] = (INT32_MAX - smaller(counts[row], INT32_MAX)) << 32 | row;
    qsort(counts, (size_t)side->rows, sizeof *counts, compare_keys);
    for (int64_t place = 0; place < side->rows; place++) {
        side->places[counts[place] & UINT32_MAX] = (int32_t)place;
        counts[place] = INT32_MAX - (counts[place] >> 32);
        side->used += counts[place] > 0;
    }
}

static void share_places(const polyad_als_problem *problem, struct als_side *side, const int64_t *counts)
{
    int ranks = polyad_context_ranks(problem->context);
    int own = polyad_context_rank(problem->context);
    double total = (double)(problem->given_entries + side->used * als_row_cost(problem));
    double cost = 0;
    int64_t place = 0;
    for (int rank = 1; rank < ranks; rank++) {
        for (; place < side->used && cost < total * rank / ranks; place++)
            cost += (double)(counts[place] + als_row_cost(problem));
        side->rank_starts[rank] = place;
    }
    side->rank_starts[ranks] = side->used;
    side->own = (struct range){side->rank_starts[own], side->rank_starts[own + 1]};
}

static polyad_status order_side(polyad_als_problem *problem, int name, int64_t *counts)
{
    struct als_side *side = &problem->sides[name];
    POLYAD_TRY(polyad_ranks_reduce(problem->context, POLYAD_SUM, POLYAD_I64, counts, side->rows));
    POLYAD_TRY(polyad_allocate(&side->places, side->rows, sizeof *side->places, "the order of the rows"));
    POLYAD_TRY(polyad_allocate(&side->rank_starts, polyad_context_ranks(problem->context) + 1, sizeof(int64_t),
                               "the order of the rows"));
    find_places(side, counts);
    if (als_is_held(problem, name))
        side->used = side->rows;
    share_places(problem, side, counts);
    return POLYAD_OK;
}

static polyad_status count_and_order(polyad_als_problem *problem, struct counting *counting)
{
    for (int side = 0; side < ALS_SIDES; side++)
        POLYAD_TRY(
            polyad_allocate(&counting->counts[side], problem->sides[side].rows, sizeof(int64_t), "the rows' lengths"));
    POLYAD_TRY(polyad_for_each(problem->context, "count ratings", ALS_SIDES, 16 * (double)counting->ratings->entries,
                               count_side, counting));
    for (int side = 0; side < ALS_SIDES; side++)
        POLYAD_TRY(order_side(problem, side, counting->counts[side]));
    return POLYAD_OK;
}

polyad_status polyad_als_order_rows(polyad_als_problem *problem, const polyad_ratings *ratings)
{
    POLYAD_TRY(polyad_for_each_part(problem->context, "check ratings",
                                    polyad_parts(problem->context, ratings->entries, 12), check_part,
                                    &(struct checking){ratings, problem->type}));
    problem->given_entries = ratings->entries;
    POLYAD_TRY(polyad_ranks_reduce(problem->context, POLYAD_SUM, POLYAD_I64, &problem->given_entries, 1));
    if (problem->given_entries == 0 && !problem->options.hold_items)
        return polyad_fail(POLYAD_ERROR_INPUT, "there are no ratings, so there is nothing to fit");

    struct counting counting = {.ratings = ratings};
    polyad_status status = count_and_order(problem, &counting);
    for (int side = 0; side < ALS_SIDES; side++)
        polyad_free(counting.counts[side]);
    return status;
}
