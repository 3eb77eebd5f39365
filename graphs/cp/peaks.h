/* Where a tensor's large positive values are. A non-negative component that has died can start again at one of them. */
#ifndef GRAPHS_CP_PEAKS_H
#define GRAPHS_CP_PEAKS_H

#include "graphs/cp/census.h"

struct peak {
    double value; /* 0: there is none */
    int32_t place[POLYAD_MAX_ORDER];
};

/* The slices of the longest mode are dealt into `count` groups, and each group has its largest value here. */
struct peaks {
    struct peak *highest;
    int64_t count;
};

/* Collective if the census is spread; the result does not depend on how. Free `highest`, also after a failure. */
polyad_status polyad_find_peaks(polyad_context *context, const struct census *census, int64_t least_count,
                                struct peaks *peaks);

#endif
