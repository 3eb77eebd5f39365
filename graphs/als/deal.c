/* Sending entries to the ranks that solve their rows. They keep their order, so a pair's last rating stays last. */
#include "graphs/als/problem.h"

struct dealing {
    int64_t *counts, *next, *received_counts; /* for each rank */
    int32_t *rows[ALS_SIDES];
    void *values;
};

static int owner_of(const polyad_als_problem *problem, int name, int64_t row)
{
    const struct als_side *side = &problem->sides[name];
    int first = 0;
    for (int end = polyad_context_ranks(problem->context); end - first > 1;) {
        int middle = (first + end) / 2;
        if (side->rank_starts[middle] <= side->places[row])
            first = middle;
        else
            end = middle;
    }
    return first;
}

static void group_by_owner(const polyad_als_problem *problem, int side, const polyad_ratings *ratings,
                           const struct dealing *dealing)
{
    for (int64_t entry = 0; entry < ratings->entries; entry++)
        dealing->counts[owner_of(problem, side, als_row_of(ratings, side, entry))]++;
    for (int rank = 1; rank < polyad_context_ranks(problem->context); rank++)
        dealing->next[rank] = dealing->next[rank - 1] + dealing->counts[rank - 1];
    for (int64_t entry = 0; entry < ratings->entries; entry++) {
        int64_t slot = dealing->next[owner_of(problem, side, als_row_of(ratings, side, entry))]++;
        for (int each = 0; each < ALS_SIDES; each++)
            dealing->rows[each][slot] = (int32_t)als_row_of(ratings, each, entry);
        set_real(dealing->values, problem->type, slot, rating_of_entry(ratings, entry));
    }
}

static polyad_status deal(const polyad_als_problem *problem, int side, const polyad_ratings *ratings,
                          struct dealing *dealing, polyad_ratings *dealt)
{
    polyad_context *context = problem->context;
    int ranks = polyad_context_ranks(context);
    size_t value_bytes = polyad_type_size(problem->type);
    POLYAD_TRY(polyad_allocate(&dealing->counts, 3 * (int64_t)ranks, sizeof(int64_t), "the ratings for other ranks"));
    dealing->next = dealing->counts + ranks;
    dealing->received_counts = dealing->next + ranks;
    for (int each = 0; each < ALS_SIDES; each++)
        POLYAD_TRY(
            polyad_allocate(&dealing->rows[each], ratings->entries, sizeof(int32_t), "the ratings for other ranks"));
    POLYAD_TRY(polyad_allocate(&dealing->values, ratings->entries, value_bytes, "the ratings for other ranks"));
    group_by_owner(problem, side, ratings, dealing);

    POLYAD_TRY(polyad_ranks_exchange(context, sizeof(int32_t), dealing->rows[ALS_USERS], dealing->counts,
                                     &dealt->user_rows, dealing->received_counts));
    POLYAD_TRY(polyad_ranks_exchange(context, sizeof(int32_t), dealing->rows[ALS_ITEMS], dealing->counts,
                                     &dealt->item_rows, dealing->received_counts));
    POLYAD_TRY(polyad_ranks_exchange(context, value_bytes, dealing->values, dealing->counts, &dealt->values,
                                     dealing->received_counts));
    for (int rank = 0; rank < ranks; rank++)
        dealt->entries += dealing->received_counts[rank];
    return POLYAD_OK;
}

polyad_status polyad_als_deal(const polyad_als_problem *problem, int side, const polyad_ratings *ratings,
                              polyad_ratings *dealt)
{
    *dealt = (polyad_ratings){
        .users = ratings->users, .items = ratings->items, .index_type = POLYAD_I32, .value_type = problem->type};
    struct dealing dealing = {0};
    polyad_status status = deal(problem, side, ratings, &dealing, dealt);
    polyad_free(dealing.counts);
    for (int each = 0; each < ALS_SIDES; each++)
        polyad_free(dealing.rows[each]);
    polyad_free(dealing.values);
    return status;
}
