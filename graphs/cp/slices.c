/* Priority sampling, after Duffield, Lund and Thorup: the slices with the largest weight over a uniform number. */
#include "graphs/cp/slices.h"

#include "graphs/ranges.h"

#include <polyad/ranks.h>

#include <stdlib.h>

enum {
    /* Values are taken in strands that the compiler makes vectors of. */
    STRANDS = 8,
    CELLS_PER_SUM = 64
};

/* The squared norms of all modes' slices in one row, for each part. */
struct weighing {
    const polyad_tensor *tensor;
    double scale;
    int64_t firsts[POLYAD_MAX_ORDER]; /* where this rank's slices of a mode begin in the row */
    int64_t length;
    double *squares;
};

/* Adds each value's square to its own sum, and returns their total. */
static inline double add_squares(const void *values, polyad_type type, double scale, int64_t count,
                                 double *restrict sums)
{
    double totals[STRANDS] = {0};
    int64_t i = 0;
    for (; i + STRANDS <= count; i += STRANDS) {
#pragma GCC unroll 1
        for (int strand = 0; strand < STRANDS; strand++) {
            double value = real_at(values, type, i + strand) * scale;
            sums[i + strand] += value * value;
            totals[strand] += value * value;
        }
    }
    double total = 0;
    for (; i < count; i++) {
        double value = real_at(values, type, i) * scale;
        sums[i] += value * value;
        total += value * value;
    }
    for (int strand = 0; strand < STRANDS; strand++)
        total += totals[strand];
    return total;
}

static polyad_status weigh_fibres(void *argument, int64_t part, struct range fibres)
{
    const struct weighing *weighing = argument;
    const polyad_tensor *tensor = weighing->tensor;
    const double scale = weighing->scale;
    double *squares = weighing->squares + part * weighing->length;
    int fastest = mode_at(tensor, tensor->order - 1);
    int64_t length = tensor->shape[fastest];
    double *sums = squares + weighing->firsts[fastest];
    for (int64_t fibre = fibres.begin; fibre < fibres.end; fibre++) {
        double total =
            tensor->value_type == POLYAD_F32
                ? add_squares((const float *)tensor->values + fibre * length, POLYAD_F32, scale, length, sums)
                : add_squares((const double *)tensor->values + fibre * length, POLYAD_F64, scale, length, sums);
        for (int64_t place = tensor->order - 2, rest = fibre; place >= 0; place--) {
            int mode = mode_at(tensor, (int)place);
            squares[weighing->firsts[mode] + rest % tensor->shape[mode]] += total;
            rest /= tensor->shape[mode];
        }
    }
    return POLYAD_OK;
}

polyad_status polyad_weigh_slices(polyad_context *context, const polyad_tensor *tensor, const int64_t *shape,
                                  double scale, double **squares)
{
    struct weighing weighing = {.tensor = tensor, .scale = scale};
    for (int mode = 0; mode < tensor->order; mode++) {
        weighing.firsts[mode] = weighing.length + (has_block(tensor) ? tensor->block->first[mode] : 0);
        weighing.length += shape[mode];
    }
    int64_t fibre = larger(1, tensor->shape[mode_at(tensor, tensor->order - 1)]);
    struct parts parts = polyad_parts(context, tensor->entries / fibre, 8 * (double)fibre);
    parts.count = smaller(parts.count, 1 + tensor->entries / CELLS_PER_SUM / larger(1, weighing.length));
    POLYAD_TRY(polyad_allocate(squares, parts.count * weighing.length, sizeof **squares, "the slices' norms"));
    weighing.squares = *squares;
    POLYAD_TRY(polyad_for_each_part(context, "weigh slices", parts, weigh_fibres, &weighing));
    for (int64_t i = weighing.length; i < parts.count * weighing.length; i++)
        weighing.squares[i % weighing.length] += weighing.squares[i];
    return polyad_ranks_reduce(context, POLYAD_SUM, POLYAD_F64, weighing.squares, weighing.length);
}

struct candidate {
    int64_t index;
    double weight, priority;
};

static int by_priority(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static int by_index(const void *left, const void *right)
{
    return ((const struct slice *)left)->index < ((const struct slice *)right)->index ? -1 : 1;
}

/* Steps of the golden ratio spread evenly, and fall in with no period of the data. */
static double uniform_at(uint64_t offset, int64_t index)
{
    return (double)(((offset + (uint64_t)index * UINT64_C(0x9e3779b97f4a7c15)) >> 11) + 1) * 0x1p-53;
}

/* A slice is taken with the chance weight / threshold, or for certain. Light ones keep some, for their rows' sake. */
static polyad_status draw_mode(const double *squares, int64_t size, double squared_norm, uint64_t offset, int64_t count,
                               struct slice *slices)
{
    const double least_weight = 0.1; /* where the mean slice adds 1 */
    struct candidate *candidates = NULL;
    POLYAD_TRY(polyad_allocate(&candidates, size + 1, sizeof *candidates, "a sample"));
    for (int64_t i = 0; i < size; i++) {
        double weight = least_weight + squares[i] * (double)size / squared_norm;
        candidates[i] = (struct candidate){i, weight, weight / uniform_at(offset, i)};
    }
    qsort(candidates, (size_t)size, sizeof *candidates, by_priority);
    double threshold = fmax(candidates[count].priority, least_weight);
    for (int64_t i = 0; i < count; i++)
        slices[i] = (struct slice){candidates[i].index, sqrt(least_weight / fmin(candidates[i].weight, threshold))};
    qsort(slices, (size_t)count, sizeof *slices, by_index);
    polyad_free(candidates);
    return POLYAD_OK;
}

static polyad_status draw_modes(polyad_context *context, const struct census *census, const double *squares,
                                uint64_t seed, const int64_t *counts, struct slice *const *lists)
{
    for (int mode = 0; mode < census->tensor.order; squares += census->shape[mode++]) {
        seed = scramble(scramble(seed + 1));
        POLYAD_TRY(
            draw_mode(squares, census->shape[mode], (double)census->squared_norm, seed, counts[mode], lists[mode]));
        /* Ranks on different hardware may round differently. */
        POLYAD_TRY(polyad_ranks_broadcast(context, 0, lists[mode], (size_t)counts[mode] * sizeof **lists));
    }
    return POLYAD_OK;
}

polyad_status polyad_draw_slices(polyad_context *context, const struct census *census, uint64_t seed,
                                 const int64_t *counts, struct slice *const *lists)
{
    double *squares = NULL;
    polyad_status status =
        polyad_weigh_slices(context, &census->tensor, census->shape, census->reading.scale, &squares);
    if (status == POLYAD_OK)
        status = draw_modes(context, census, squares, seed, counts, lists);
    polyad_free(squares);
    return status;
}
