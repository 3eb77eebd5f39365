/* What a caller asks of ALS, checked and with its defaults settled. */
#ifndef GRAPHS_ALS_REQUEST_H
#define GRAPHS_ALS_REQUEST_H

#include "graphs/tensor.h"

#include <polyad/als.h>

static inline int64_t row_of_entry(const polyad_ratings *ratings, const void *rows, int64_t entry)
{
    return ratings->index_type == POLYAD_I32 ? ((const int32_t *)rows)[entry] : ((const int64_t *)rows)[entry];
}

static inline int64_t user_of_entry(const polyad_ratings *ratings, int64_t entry)
{
    return row_of_entry(ratings, ratings->user_rows, entry);
}

static inline int64_t item_of_entry(const polyad_ratings *ratings, int64_t entry)
{
    return row_of_entry(ratings, ratings->item_rows, entry);
}

static inline double rating_of_entry(const polyad_ratings *ratings, int64_t entry)
{
    return ratings->values ? real_at(ratings->values, ratings->value_type, entry) : 1;
}

/* Checks the description of the arrays, not their content. */
polyad_status polyad_als_check_entries(const polyad_ratings *ratings);

/* Checks all but the entries themselves. `given` may be NULL. */
polyad_status polyad_als_settle(const polyad_ratings *ratings, const polyad_als_options *given,
                                const polyad_als_model *model, polyad_als_options *options);

/* Collective, inside a bracket: fails on a rank that does not ask for the same as the first. */
polyad_status polyad_als_check_unanimity(polyad_context *context, const polyad_als_options *options,
                                         const polyad_als_model *model);

/* 0, which leaves the choice open, is one. */
bool polyad_als_is_group_size(int size);

#endif
