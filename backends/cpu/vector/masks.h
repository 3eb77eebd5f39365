/* Choosing between two vectors, lane by lane. */
#ifndef BACKENDS_CPU_VECTOR_MASKS_H
#define BACKENDS_CPU_VECTOR_MASKS_H

#include "backends/cpu/vector/vector.h"

typedef __typeof__(_Generic((scalar)0, float : (int32_t)0, default : (int64_t)0)) lane_bits;
/* What comparing two vectors gives: all of a lane's bits set where it holds. */
typedef lane_bits lane_mask __attribute__((vector_size(VECTOR_BYTES)));

INLINE vector choose_lanes(lane_mask condition, vector yes, vector no)
{
    return (vector)((condition & (lane_mask)yes) | (~condition & (lane_mask)no));
}

#endif
