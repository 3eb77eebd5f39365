/* The first look at a tensor: checking every entry, and counting. */
#ifndef GRAPHS_CP_CENSUS_H
#define GRAPHS_CP_CENSUS_H

#include "graphs/cp/holes.h"
#include "graphs/tensor.h"

struct census {
    bool is_spread;    /* the tensor is this rank's part, and the figures are to be those of the whole */
    bool allows_holes; /* a dense tensor with few NaN is to stay dense; `holes` must then be freed */
    /* The caller's, with a dense block's shape and `entries`; or, if that has NaN, a copy without them. */
    polyad_tensor tensor;
    int64_t shape[POLYAD_MAX_ORDER]; /* of the whole */
    void *copy;
    struct holes holes;
    polyad_tensor_summary summary;
    int64_t *slice_counts[POLYAD_MAX_ORDER]; /* the entries with each index, unless it is dense */
    uint8_t *slice_kinds[POLYAD_MAX_ORDER];  /* each index's row_kind, on several ranks */
    struct value_reading reading;            /* f32 also when that loses nothing, as with counts */
    long double squared_norm;                /* of the values as read */
    double magnitude;                        /* their absolute sum */
};

/* `census` starts zeroed but for its two flags, and must be freed after a failure too. Its figures outlast that. */
polyad_status polyad_census_take(polyad_context *context, const polyad_tensor *tensor, polyad_type precision,
                                 struct census *census);
void polyad_census_free_counts(struct census *census);
void polyad_census_free(struct census *census);

#endif
