/* Reading a caller's ratings and model, whatever their types. */
#ifndef GRAPHS_ALS_LISTS_ENTRIES_H
#define GRAPHS_ALS_LISTS_ENTRIES_H

#include "graphs/als/request.h"
#include "graphs/cp/ranges.h"
#include "graphs/cp/tensor.h"

#include <polyad/recommend.h>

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

static inline bool is_among(int64_t row, int64_t rows)
{
    return row >= 0 && row < rows;
}

/* 0 where the model has no biases, or no such row. */
static inline double bias_at(const polyad_als_model *model, const void *biases, int64_t row, int64_t rows)
{
    return biases && is_among(row, rows) ? real_at(biases, model->type, row) : 0;
}

#endif
