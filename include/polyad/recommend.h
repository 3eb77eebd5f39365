/* What an ALS model is for: predictions, each user's best items, similar items, and judging those. All on the CPU. */
#ifndef POLYAD_RECOMMEND_H
#define POLYAD_RECOMMEND_H

#include <polyad/als.h>

/* Who rated what: user u has items[starts[u]] up to, but not including, items[starts[u + 1]], ascending. */
typedef struct polyad_rated {
    int64_t users; /* later users have rated nothing */
    int64_t *starts;
    int32_t *items;
    int64_t mapped_bytes; /* unless this is 0, `items` is a mapped file, which can only be read */
    int64_t reserved[7];
} polyad_rated;

/* Fills in `rated` with new arrays. On failure it is zeroed. */
POLYAD_API polyad_status polyad_rated_gather(polyad_context *context, const polyad_ratings *ratings,
                                             polyad_rated *rated);

/* Frees such arrays, and zeroes it. */
POLYAD_API void polyad_rated_free(polyad_rated *rated);

/* The place of a pair in `items`, or -1. */
POLYAD_API int64_t polyad_rated_find(const polyad_rated *rated, int64_t user, int64_t item);

/*
 * Stores the score of each pair, whose ratings are ignored. A user or item whose row is outside the model is unseen:
 * the pair then gets the mean, or `unseen_mean`, and any bias that is known.
 */
POLYAD_API polyad_status polyad_als_predict(polyad_context *context, const polyad_als_model *model,
                                            const polyad_ratings *pairs, double *scores);

/* Where lists go: `length` places for each, best first. Of equal scores the lower row comes first. */
typedef struct polyad_item_lists {
    int64_t length;
    int32_t *items; /* -1 where no item is left */
    double *scores; /* 0 there; may be NULL */
    int64_t reserved[8];
} polyad_item_lists;

/*
 * Finds the best items of `count` users, or of the first `count` if `users` is NULL. It leaves out those in `rated`,
 * which may be NULL. An unseen user has a factor of zeros if the model has biases, and otherwise the users' mean.
 */
POLYAD_API polyad_status polyad_als_recommend(polyad_context *context, const polyad_als_model *model,
                                              const int32_t *users, int64_t count, const polyad_rated *rated,
                                              const polyad_item_lists *lists);

/* Likewise finds the other items whose factors have the largest cosines with each item's. An unseen item has none. */
POLYAD_API polyad_status polyad_als_similar(polyad_context *context, const polyad_als_model *model,
                                            const int32_t *items, int64_t count, const polyad_item_lists *lists);

/*
 * Gives factors and biases to the users of `ratings` that lie past the model's, without retraining. Its items are the
 * model's. The model must be one that the library allocated, since its arrays are replaced. It is collective, like
 * polyad_als: each rank passes a part of the ratings.
 */
POLYAD_API polyad_status polyad_als_add_users(polyad_context *context, const polyad_ratings *ratings,
                                              polyad_als_model *model);

/* How well a model predicts held-out ratings. A mean over nothing is NaN. */
typedef struct polyad_als_accuracy {
    int64_t pairs, unseen;   /* all of them, and those with an unseen user or item */
    double rmse, rmse_known; /* over all, and without the unseen; with implicit feedback, from their 1 or 0 */
    /* A user's relevant items are those of the known pairs that are rated above 0. These are over users with one. */
    int64_t ranked_users;
    double precision; /* the relevant items in a list, over its length */
    double ndcg;      /* the sum of 1 / log2(1 + place) over them, as a share of the most that it could be */
    int64_t reserved[8];
} polyad_als_accuracy;

/* Judges a model by held-out ratings. Unless `length` is 0, it also judges lists that leave out `rated`. */
POLYAD_API polyad_status polyad_als_evaluate(polyad_context *context, const polyad_als_model *model,
                                             const polyad_ratings *test, const polyad_rated *rated, int64_t length,
                                             polyad_als_accuracy *accuracy);

#endif
