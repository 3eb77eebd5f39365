/* Moving the ratings of some pairs from a training file to those pairs. */
#include "io/ratings/file.h"

#include <math.h>
#include <polyad/ranks.h>

/* Gives every rank the pairs of rank 0. */
static polyad_status share_pairs(polyad_context *context, const polyad_ratings_file *pairs, polyad_rated *wanted)
{
    bool is_first = polyad_context_rank(context) == 0;
    POLYAD_TRY(is_first ? polyad_rated_gather(context, &pairs->ratings, wanted) : POLYAD_OK);
    POLYAD_TRY(polyad_ranks_broadcast(context, 0, &wanted->users, sizeof wanted->users));
    if (!is_first)
        POLYAD_TRY(polyad_allocate(&wanted->starts, wanted->users + 1, sizeof *wanted->starts, "the held-out pairs"));
    POLYAD_TRY(polyad_ranks_broadcast(context, 0, wanted->starts, (size_t)(wanted->users + 1) * sizeof(int64_t)));
    int64_t count = wanted->starts[wanted->users];
    if (!is_first)
        POLYAD_TRY(polyad_allocate(&wanted->items, count, sizeof *wanted->items, "the held-out pairs"));
    return polyad_ranks_broadcast(context, 0, wanted->items, (size_t)count * sizeof *wanted->items);
}

/* `*taken` gets a rating for each of the wanted pairs, or minus infinity. */
static polyad_status take_ratings(polyad_context *context, polyad_ratings_file *file, const polyad_rated *wanted,
                                  double **taken)
{
    int64_t count = wanted->starts[wanted->users], entries = file->ratings.entries;
    POLYAD_TRY(polyad_allocate(taken, count, sizeof **taken, "the held-out ratings"));
    for (int64_t place = 0; place < count; place++)
        (*taken)[place] = -INFINITY;
    file->ratings.entries = 0;
    for (int64_t e = 0; e < entries; e++) {
        int64_t place = polyad_rated_find(wanted, user_rows(file)[e], item_rows(file)[e]);
        if (place >= 0)
            (*taken)[place] = stored_rating(file, e);
        else
            polyad_ratings_file_pull(file, e, 1);
    }
    return polyad_ranks_reduce(context, POLYAD_MAX, POLYAD_F64, *taken, count);
}

static polyad_status give_ratings(const polyad_rated *wanted, const double *taken, polyad_ratings_file *pairs)
{
    POLYAD_TRY(polyad_ratings_file_reserve(pairs, pairs->ratings.entries, true, "the held-out ratings"));
    for (int64_t e = 0; e < pairs->ratings.entries; e++) {
        int32_t user = user_rows(pairs)[e], item = item_rows(pairs)[e];
        double value = taken[polyad_rated_find(wanted, user, item)];
        if (isinf(value))
            return polyad_fail(POLYAD_ERROR_INPUT,
                               "it gives no ratings, and the training file has none for user %.100s and item %.100s",
                               polyad_labels_text(pairs->user_ids, user), polyad_labels_text(pairs->item_ids, item));
        store_rating(pairs, e, value);
    }
    return POLYAD_OK;
}

polyad_status polyad_ratings_file_hold_out(polyad_context *context, polyad_ratings_file *file,
                                           polyad_ratings_file *pairs)
{
    if (!context || !file || !pairs)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "holding out needs a context, ratings and pairs");
    polyad_rated wanted = {0};
    double *taken = NULL;
    polyad_ranks_begin(context);
    polyad_status status = share_pairs(context, pairs, &wanted);
    if (status == POLYAD_OK)
        status = take_ratings(context, file, &wanted, &taken);
    if (status == POLYAD_OK && polyad_context_rank(context) == 0)
        status = give_ratings(&wanted, taken, pairs);
    polyad_free(taken);
    polyad_rated_free(&wanted);
    return polyad_ranks_end(context, status);
}
