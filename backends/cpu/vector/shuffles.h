/* Moving values between the lanes of as many vectors as there are lanes. */
#ifndef BACKENDS_CPU_VECTOR_SHUFFLES_H
#define BACKENDS_CPU_VECTOR_SHUFFLES_H

#include "backends/cpu/vector/vector.h"

/* The lanes of a and b in turn, from lane `first` of each. */
INLINE vector interleave(vector a, vector b, int first)
{
#ifdef __clang__
    vector both = {0};
    UNROLLED (int lane = 0; lane < VECTOR_LANES; lane++)
        both[lane] = (lane % 2 ? b : a)[first + lane / 2];
    return both;
#else
    __typeof__((a < b)[0]) __attribute__((vector_size(VECTOR_BYTES))) sources = {0};
    UNROLLED (int lane = 0; lane < VECTOR_LANES; lane++)
        sources[lane] = lane % 2 * VECTOR_LANES + first + lane / 2;
    return __builtin_shuffle(a, b, sources);
#endif
}

INLINE void transpose_square(vector square[VECTOR_LANES])
{
    UNROLLED (int round = 0; round < __builtin_ctz(VECTOR_LANES); round++) {
        vector mixed[VECTOR_LANES];
        UNROLLED (int i = 0; i < VECTOR_LANES; i++)
            mixed[i] = interleave(square[i / 2], square[(i + VECTOR_LANES) / 2], i % 2 * VECTOR_LANES / 2);
        UNROLLED (int i = 0; i < VECTOR_LANES; i++)
            square[i] = mixed[i];
    }
}

/* Lane i gets the sum of the lanes of vector i. The square is used up. */
INLINE vector fold_square(vector square[VECTOR_LANES])
{
    UNROLLED (int round = 1; round <= __builtin_ctz(VECTOR_LANES); round++) {
        int count = VECTOR_LANES >> round;
        UNROLLED (int i = 0; i < VECTOR_LANES / 2; i++)
            if (i < count)
                square[i] = interleave(square[i], square[i + count], 0) +
                            interleave(square[i], square[i + count], VECTOR_LANES / 2);
    }
    return square[0];
}

#endif
