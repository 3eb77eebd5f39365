/* Entries at one place. Everything but the norm is linear in the values, so only the norm has to find them. */
#ifndef GRAPHS_CP_DUPLICATES_H
#define GRAPHS_CP_DUPLICATES_H

#include "graphs/tensor.h"

/* Counts the entries that repeat a place, and sums the square of each place's total. Observed ones may not repeat. */
polyad_status polyad_sum_duplicates(polyad_context *context, const polyad_tensor *tensor, struct value_reading reading,
                                    int64_t *duplicates, long double *squared_norm);

#endif
