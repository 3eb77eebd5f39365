/* The best of some candidates, for each of many queries: what recommending and finding similar items share. */
#ifndef GRAPHS_ALS_LISTS_SEARCH_H
#define GRAPHS_ALS_LISTS_SEARCH_H

#include "graphs/als/lists/entries.h"

/* Query q is row rows[q] of `factors`, or row q if `rows` is NULL. It may lie outside them. */
struct item_search {
    const polyad_als_model *candidates; /* only its items count */
    const void *factors;                /* of the same type and rank */
    int64_t factor_rows;
    const void *unseen_factor; /* for a row outside them; NULL: zeros */
    const int32_t *rows;
    int64_t count;
    const polyad_rated *excluded; /* by row; or NULL */
};

static inline int64_t row_of_query(const struct item_search *search, int64_t query)
{
    return search->rows ? search->rows[query] : query;
}

/* A score is the item's bias and the dot product. */
polyad_status polyad_search_items(polyad_context *context, const struct item_search *search,
                                  const polyad_item_lists *lists);

double polyad_factor_norm(const polyad_als_model *model, const void *factors, int64_t row);

#endif
