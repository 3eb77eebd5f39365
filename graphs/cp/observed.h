#ifndef GRAPHS_CP_OBSERVED_H
#define GRAPHS_CP_OBSERVED_H

#include "graphs/ranges.h"
#include "graphs/tensor.h"

/*
 * Replaces a tensor by a POLYAD_OBSERVED one of its entries that are not NaN, all in one block that the caller frees.
 * `firsts` holds, for each part of the entries and then for their end, how many such come before it.
 */
polyad_status polyad_gather_observed(polyad_context *context, struct parts parts, const int64_t *firsts,
                                     polyad_tensor *tensor, void **block);

#endif
