/* The GPUs' methods for rows' normal equations, on the CPU: the quick one with a row in each lane of a vector. */
#ifndef BACKENDS_CPU_VECTOR_ROW_LANES_H
#define BACKENDS_CPU_VECTOR_ROW_LANES_H

#include "backends/cpu/vector/masks.h"
#include "backends/cpu/vector/rows.h"
#include "backends/cpu/vector/shuffles.h"
#include "backends/kernels/interface.h"

#include <float.h>
#include <math.h>

#define DEVICE static inline
#define OUTLINED static __attribute__((noinline))
#define GLOBAL
#define UNROLL _Pragma("GCC unroll 8")
#define ROW_SPACING 1
#define LANES vector
#define LANEWISE_CHOICE choose_lanes
#define CHOLESKY_ROWS (REGISTERS / 8)
/* clang-format off */
#include "backends/kernels/row_method.cl"
#include "backends/kernels/row_cholesky.cl"
#include "backends/kernels/als_method.cl"
/* clang-format on */

/* Loading copies the systems' padding too. */
static inline int64_t lanes_room(int64_t rank)
{
    return CHOLESKY_ROOM(rank) + CACHE_LINE / (int64_t)sizeof(scalar);
}

/* A workspace has the lanes' room, and then that of the careful method. */
static inline size_t row_rooms_bytes(int64_t rank)
{
    return (size_t)lanes_room(rank) * sizeof(vector) + (size_t)ROW_ROOM(rank) * sizeof(double);
}

static inline double *careful_room(vector *workspace, int64_t rank)
{
    return (double *)(workspace + lanes_room(rank));
}

/* Puts a system in each lane. Lanes beyond the last system repeat it. */
static void load_lanes(const polyad_view *systems, int64_t first, vector *room)
{
    const vector *rows[VECTOR_LANES];
    for (int lane = 0; lane < VECTOR_LANES; lane++)
        rows[lane] = vectors_at(systems, lesser(first + lane, systems->rows - 1));
    for (int64_t v = 0; v < systems->columns / VECTOR_LANES; v++) {
        vector square[VECTOR_LANES];
        UNROLLED (int lane = 0; lane < VECTOR_LANES; lane++)
            square[lane] = rows[lane][v];
        transpose_square(square);
        UNROLLED (int i = 0; i < VECTOR_LANES; i++)
            room[v * VECTOR_LANES + i] = square[i];
    }
}

/* For the values of some entries: their weights in A. Their targets replace them. */
INLINE vector weigh_values(const struct row_targets *targets, vector *values)
{
    const vector zero = {0};
    if (!targets->implicit)
        return zero + 1;
    vector sizes = choose_lanes(*values < zero, -*values, *values);
    *values = choose_lanes(*values > zero, zero + 1, zero);
    return (scalar)targets->alpha * sizes;
}

INLINE scalar sum_of_lanes(vector terms)
{
    UNROLLED (int round = 0; round < __builtin_ctz(VECTOR_LANES); round++)
        terms = interleave(terms, terms, 0) + interleave(terms, terms, VECTOR_LANES / 2);
    return terms[0];
}

/* Into the second cache, since the first is full of what is in use. */
INLINE void fetch_soon(const void *address)
{
    __builtin_prefetch(address, 0, 2);
}

static inline int64_t als_begin(const polyad_call *call, int64_t row)
{
    const polyad_view *ends = &call->operands[ALS_ENDS];
    return row ? ((const int32_t *)ends->address)[(row - 1) * ends->stride] : 0;
}

static inline struct als_row als_row_at(const polyad_call *call, int64_t index)
{
    const struct als_arguments *given = call->arguments;
    double count = given->weighted ? (double)(als_begin(call, index + 1) - als_begin(call, index)) : 1;
    return (struct als_row){(int)given->rank, given->targets.offset, given->lambda * count,
                            row_at(&call->operands[ALS_FACTOR], index), call->operands[ALS_TALLY].address};
}

#endif
