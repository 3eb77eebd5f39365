#include "graphs/cp/census.h"

#include "graphs/cp/duplicates.h"
#include "graphs/cp/observed.h"

#include <polyad/ranks.h>

#include <math.h>
#include <string.h>

/* Dense values are taken a run at a time, in strands that the compiler makes vectors of. */
enum {
    STRANDS = 8,
    RUN = 512
};

struct findings {
    double largest;
    int64_t missing, negatives;
    bool needs_f64;
    bool unsorted; /* not in strictly rising order, so there may be duplicates */
    long double squares;
    double magnitude;
};

struct survey {
    const polyad_tensor *tensor;
    struct census *census;
    struct parts parts;
    struct findings *findings; /* of each part */
    int64_t *firsts;           /* for gathering */
};

static polyad_status count_slices(void *argument, int64_t index)
{
    const struct survey *survey = argument;
    const polyad_tensor tensor = *survey->tensor;
    int mode = (int)index;
    int64_t size = tensor.shape[mode];
    POLYAD_TRY(polyad_allocate(&survey->census->slice_counts[mode], size, sizeof(int64_t), "counting a mode's slices"));
    int64_t *counts = survey->census->slice_counts[mode];
    int64_t empty = size;
    for (int64_t entry = 0; entry < tensor.entries; entry++) {
        uint64_t slice = tensor_index(&tensor, mode, entry);
        if (slice >= (uint64_t)size)
            return polyad_refuse_index(survey->tensor, mode, entry, size);
        empty -= counts[slice]++ == 0;
    }
    survey->census->summary.empty_slices[mode] = empty;
    return POLYAD_OK;
}

static bool follows_previous(const polyad_tensor *tensor, int64_t entry)
{
    /* No early exit: which mode decides cannot be predicted. */
    bool follows = false;
    for (int mode = tensor->order - 1; mode >= 0; mode--)
        follows = tensor_index(tensor, mode, entry) + follows > tensor_index(tensor, mode, entry - 1);
    return follows;
}

/* Returns false, and notes nothing, if a value is not finite. */
static bool inspect_run(const polyad_tensor *tensor, int64_t first, struct findings *found)
{
    double largest[STRANDS] = {0};
    double negatives[STRANDS] = {0};
    for (int64_t i = first; i < first + RUN; i += STRANDS) {
#pragma GCC unroll 1
        for (int strand = 0; strand < STRANDS; strand++) {
            double value = real_at(tensor->values, tensor->value_type, i + strand);
            largest[strand] = fabs(value) > largest[strand] ? fabs(value) : largest[strand];
            negatives[strand] += (value < 0 ? 1 : 0) + 0 * value;
        }
    }
    for (int strand = 1; strand < STRANDS; strand++) {
        largest[0] = fmax(largest[0], largest[strand]);
        negatives[0] += negatives[strand];
    }
    if (isnan(negatives[0]))
        return false;
    found->largest = fmax(found->largest, largest[0]);
    found->negatives += (int64_t)negatives[0];
    return true;
}

/* What the caller would call an entry of this rank's part. */
static int64_t number_in_whole(const struct census *census, int64_t entry)
{
    const polyad_tensor *tensor = &census->tensor;
    if (!has_block(tensor))
        return entry + tensor->index_base;
    int64_t number = 0;
    for (int64_t place = tensor->order - 1, stride = 1; place >= 0; place--) {
        int mode = mode_at(tensor, (int)place);
        number += (tensor->block->first[mode] + entry % tensor->shape[mode]) * stride;
        entry /= tensor->shape[mode];
        stride *= census->shape[mode];
    }
    return number;
}

static polyad_status inspect_entries(void *argument, int64_t part, struct range entries)
{
    const struct survey *survey = argument;
    const polyad_tensor *tensor = survey->tensor;
    const bool dense = is_dense(tensor);
    struct findings found = {0};
    int64_t entry = entries.begin;
    while (dense && entry + RUN <= entries.end && inspect_run(tensor, entry, &found))
        entry += RUN;
    for (; entry < entries.end; entry++) {
        double value = real_at(tensor->values, tensor->value_type, entry);
        if (!is_allowed_value(tensor, value))
            return polyad_refuse_value(number_in_whole(survey->census, entry), value);
        if (fabs(value) > found.largest)
            found.largest = fabs(value);
        found.missing += isnan(value) != 0;
        found.negatives += value < 0;
        found.needs_f64 |= !dense && (float)value != value;
        found.unsorted |= !dense && entry > 0 && !follows_previous(tensor, entry);
    }
    survey->findings[part] = found;
    return POLYAD_OK;
}

/* A dense tensor's precise residual does not need the norm, so there short sums in double will do. */
static polyad_status sum_values(void *argument, int64_t part, struct range entries)
{
    const struct survey *survey = argument;
    const struct value_reading reading = survey->census->reading;
    struct findings *found = &survey->findings[part];
    int64_t entry = entries.begin;
    for (; is_dense(survey->tensor) && entry + RUN <= entries.end; entry += RUN) {
        double squares[STRANDS] = {0};
        double magnitudes[STRANDS] = {0};
        for (int64_t i = entry; i < entry + RUN; i += STRANDS) {
            for (int strand = 0; strand < STRANDS; strand++) {
                double value = tensor_value(survey->tensor, reading, i + strand);
                squares[strand] += value * value;
                magnitudes[strand] += fabs(value);
            }
        }
        for (int strand = 0; strand < STRANDS; strand++) {
            found->squares += squares[strand];
            found->magnitude += magnitudes[strand];
        }
    }
    long double squares = found->squares;
    double magnitude = found->magnitude;
    for (; entry < entries.end; entry++) {
        double value = tensor_value(survey->tensor, reading, entry);
        squares += (long double)value * value;
        magnitude += fabs(value);
    }
    found->squares = squares;
    found->magnitude = magnitude;
    return POLYAD_OK;
}

static struct findings combine(const struct survey *survey)
{
    struct findings all = {0};
    for (int64_t part = 0; part < survey->parts.count; part++) {
        const struct findings *found = &survey->findings[part];
        all.largest = fmax(all.largest, found->largest);
        all.missing += found->missing;
        all.negatives += found->negatives;
        all.needs_f64 |= found->needs_f64;
        all.unsorted |= found->unsorted;
        all.squares += found->squares;
        all.magnitude += found->magnitude;
        survey->firsts[part + 1] = polyad_part(survey->parts, part).end - all.missing;
    }
    return all;
}

static polyad_status leave_out_missing(polyad_context *context, struct survey *survey, double scale)
{
    struct census *census = survey->census;
    if (census->allows_holes && is_dense(&census->tensor))
        POLYAD_TRY(polyad_holes_find(context, &census->tensor, survey->parts, survey->firsts, scale, &census->holes));
    if (census->holes.count) {
        census->tensor.values = census->holes.filled;
        return POLYAD_OK;
    }
    POLYAD_TRY(polyad_gather_observed(context, survey->parts, survey->firsts, &census->tensor, &census->copy));
    memcpy(census->tensor.shape, census->shape, sizeof census->shape);
    survey->parts.items = census->tensor.entries;
    return POLYAD_OK;
}

static polyad_status measure(polyad_context *context, struct survey *survey, polyad_type precision)
{
    struct census *census = survey->census;
    const polyad_tensor *tensor = survey->tensor;
    POLYAD_TRY(polyad_for_each_part(context, "inspect entries", survey->parts, inspect_entries, survey));
    struct findings all = combine(survey);
    double most[] = {(double)all.missing, all.largest};
    if (census->is_spread)
        POLYAD_TRY(polyad_ranks_reduce(context, POLYAD_MAX, POLYAD_F64, most, 2));
    if (most[0] > 0) {
        census->summary.missing = all.missing;
        POLYAD_TRY(leave_out_missing(context, survey, polyad_scale_for(most[1])));
        return measure(context, survey, precision);
    }
    if (!is_dense(tensor))
        POLYAD_TRY(polyad_for_each(context, "count slices", tensor->order,
                                   8.0 * tensor->order * (double)tensor->entries, count_slices, survey));

    census->reading =
        (struct value_reading){polyad_scale_for(most[1]), all.needs_f64 || is_dense(tensor) ? precision : POLYAD_F32};
    POLYAD_TRY(polyad_for_each_part(context, "sum values", survey->parts, sum_values, survey));
    all = combine(survey);
    census->summary.negatives = all.negatives;
    census->squared_norm = all.squares;
    census->magnitude = all.magnitude;
    return all.unsorted ? polyad_sum_duplicates(context, tensor, census->reading, &census->summary.duplicates,
                                                &census->squared_norm)
                        : POLYAD_OK;
}

static polyad_status adopt(const polyad_tensor *tensor, struct census *census)
{
    polyad_tensor *adopted = &census->tensor;
    *adopted = *tensor;
    POLYAD_TRY(polyad_check_tensor(tensor));
    if (has_block(tensor) && !census->is_spread)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "this call takes a whole tensor, not a block of one");
    memcpy(census->shape, tensor->shape, sizeof census->shape);
    if (has_block(tensor))
        memcpy(adopted->shape, tensor->block->shape, sizeof adopted->shape);
    if (is_dense(tensor)) {
        adopted->entries = polyad_cells_of(adopted, UINT32_MAX);
        adopted->index_base = 0;
    }
    return POLYAD_OK;
}

static polyad_status add_up_ranks(polyad_context *context, struct census *census)
{
    struct figures {
        int64_t entries, duplicates, missing, negatives;
        long double squared_norm;
        double magnitude;
    } *all = NULL;
    polyad_tensor_summary *summary = &census->summary;
    struct figures own = {summary->entries,   summary->duplicates,  summary->missing,
                          summary->negatives, census->squared_norm, census->magnitude};
    POLYAD_TRY(polyad_allocate(&all, polyad_context_ranks(context), sizeof *all, "a tensor's summary"));
    polyad_status status = polyad_ranks_gather(context, &own, sizeof own, all);
    summary->entries = summary->duplicates = summary->missing = summary->negatives = 0;
    census->squared_norm = census->magnitude = 0;
    for (const struct figures *rank = all; rank < all + polyad_context_ranks(context); rank++) {
        summary->entries += rank->entries;
        summary->duplicates += rank->duplicates;
        summary->missing += rank->missing;
        summary->negatives += rank->negatives;
        census->squared_norm += rank->squared_norm;
        census->magnitude += rank->magnitude;
    }
    polyad_free(all);
    return status;
}

polyad_status polyad_census_take(polyad_context *context, const polyad_tensor *tensor, polyad_type precision,
                                 struct census *census)
{
    POLYAD_TRY(adopt(tensor, census));
    struct survey survey = {.tensor = &census->tensor,
                            .census = census,
                            .parts = polyad_parts(context, census->tensor.entries, 8.0 * tensor->order)};
    polyad_status status =
        polyad_allocate(&survey.findings, survey.parts.count, sizeof *survey.findings, "a tensor's summary");
    if (status == POLYAD_OK)
        status = polyad_allocate(&survey.firsts, survey.parts.count + 1, sizeof *survey.firsts, "a tensor's summary");
    if (status == POLYAD_OK)
        status = measure(context, &survey, precision);
    polyad_free(survey.findings);
    polyad_free(survey.firsts);
    POLYAD_TRY(status);

    census->summary.entries = census->tensor.entries - census->summary.duplicates - census->holes.count;
    if (census->is_spread)
        POLYAD_TRY(add_up_ranks(context, census));
    census->summary.norm = sqrt((double)census->squared_norm) / census->reading.scale;
    if (!isfinite(census->summary.norm))
        return polyad_fail(POLYAD_ERROR_NUMERIC,
                           "the tensor's norm is beyond the largest double: scale its values down");
    return POLYAD_OK;
}

void polyad_census_free_counts(struct census *census)
{
    for (int mode = 0; mode < POLYAD_MAX_ORDER; mode++) {
        polyad_free(census->slice_counts[mode]);
        polyad_free(census->slice_kinds[mode]);
        census->slice_counts[mode] = NULL;
        census->slice_kinds[mode] = NULL;
    }
}

void polyad_census_free(struct census *census)
{
    polyad_census_free_counts(census);
    polyad_free(census->copy);
    census->copy = NULL;
}

polyad_status polyad_tensor_summarize(polyad_context *context, const polyad_tensor *tensor,
                                      polyad_tensor_summary *summary)
{
    struct census census = {0};
    polyad_status status = polyad_census_take(context, tensor, POLYAD_F64, &census);
    polyad_census_free(&census);
    *summary = census.summary;
    return status;
}
