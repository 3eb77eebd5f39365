/* The residual as a sum of parts in long double, for when the cheap formula has cancelled. */
#ifndef GRAPHS_CP_PRECISE_H
#define GRAPHS_CP_PRECISE_H

#include "graphs/cp/builder.h"

/* The operands of a part: where it goes, the weights, every factor, and a dense tensor. */
enum {
    PART,
    WEIGHTS,
    FACTORS
};

#define PART_PARAMETERS \
    { \
        {"part", POLYAD_WRITE}, {"weights", POLYAD_READ}, \
        { \
            "factor", POLYAD_READ \
        } \
    }

static inline double factor_element(const polyad_call *call, int mode, int64_t row, int64_t column)
{
    const polyad_view *factor = &call->operands[FACTORS + mode];
    return real_at(factor->address, factor->type, row * factor->stride + column);
}

static inline polyad_status store_part(const polyad_call *call, long double part)
{
    memcpy(call->operands[PART].address, &part, sizeof part);
    return POLYAD_OK;
}

static inline long double sum_of_parts(const polyad_view *parts)
{
    long double sum = 0;
    for (int64_t i = 0; i < parts->rows; i++) {
        long double part = 0;
        memcpy(&part, (const char *)parts->address + i * parts->stride, sizeof part);
        sum += part;
    }
    return sum;
}

/*
 * Between ranks a long double travels as a pair of doubles. The first is a multiple of 2^-32 of `unit`, a power of two
 * near the size of the sums, so those add up exactly; the second is the small rest.
 */
static inline void store_pair(double *pair, long double value, double unit)
{
    pair[0] = rint((double)value / unit * 0x1p32) * 0x1p-32 * unit;
    pair[1] = (double)(value - pair[0]);
}

static inline long double load_pair(const double *pair)
{
    return (long double)pair[0] + pair[1];
}

/* How many parts keep the workers busy; none without entries. */
int64_t polyad_cp_precise_parts(const struct problem *problem);

polyad_data *polyad_cp_precise_sums(const struct builder *builder, int64_t parts);
void polyad_cp_add_precise_part(const struct builder *builder, const polyad_codelet *codelet, const void *arguments,
                                polyad_tile part);

/* Sums pairs over the ranks, if there are several. */
void polyad_cp_add_pairs_over_ranks(const struct builder *builder, polyad_data *pairs);

/* The sum of all ranks' parts: as a pair, or rounded into the residual. */
polyad_data *polyad_cp_add_precise_total(const struct builder *builder, polyad_tile parts);
void polyad_cp_add_squared_errors(const struct builder *builder, polyad_tile parts, polyad_data *residual);

#endif
