/* Reading a caller's model, whatever its type. */
#ifndef GRAPHS_ALS_LISTS_ENTRIES_H
#define GRAPHS_ALS_LISTS_ENTRIES_H

#include "graphs/als/request.h"
#include "graphs/ranges.h"
#include "graphs/tensor.h"

#include <polyad/recommend.h>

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
