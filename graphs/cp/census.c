#include "graphs/cp/census.h"

#include "graphs/cp/duplicates.h"
#include "graphs/cp/ranges.h"

#include <inttypes.h>
#include <math.h>

struct findings {
    double largest;
    bool needs_f64;
    bool unsorted; /* not in strictly rising order, so there may be duplicates */
    long double squares;
};

struct survey {
    const polyad_tensor *tensor;
    struct census *census;
    struct findings *findings; /* of each part */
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

static polyad_status inspect_entries(void *argument, int64_t part, struct range entries)
{
    const struct survey *survey = argument;
    const polyad_tensor *tensor = survey->tensor;
    struct findings found = {0};
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        double value = real_at(tensor->values, tensor->value_type, entry);
        if (!isfinite(value))
            return polyad_fail(POLYAD_ERROR_INPUT, "entry %" PRId64 " has the value %g, which is not a finite number",
                               entry + tensor->index_base, value);
        found.largest = fabs(value) > found.largest ? fabs(value) : found.largest;
        found.needs_f64 |= (float)value != value;
        found.unsorted |= entry > 0 && !follows_previous(tensor, entry);
    }
    survey->findings[part] = found;
    return POLYAD_OK;
}

static polyad_status sum_squares(void *argument, int64_t part, struct range entries)
{
    const struct survey *survey = argument;
    long double squares = 0;
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        long double value = tensor_value(survey->tensor, survey->census->reading, entry);
        squares += value * value;
    }
    survey->findings[part].squares = squares;
    return POLYAD_OK;
}

static polyad_status measure(polyad_context *context, struct survey *survey, struct parts parts, polyad_type precision)
{
    struct census *census = survey->census;
    POLYAD_TRY(polyad_for_each_part(context, "inspect entries", parts, inspect_entries, survey));
    struct findings all = {0};
    for (int64_t part = 0; part < parts.count; part++) {
        all.largest = fmax(all.largest, survey->findings[part].largest);
        all.needs_f64 |= survey->findings[part].needs_f64;
        all.unsorted |= survey->findings[part].unsorted;
    }
    census->reading = (struct value_reading){polyad_scale_for(all.largest), all.needs_f64 ? precision : POLYAD_F32};
    if (all.unsorted)
        return polyad_sum_duplicates(context, survey->tensor, census->reading, &census->summary.duplicates,
                                     &census->squared_norm);
    POLYAD_TRY(polyad_for_each_part(context, "sum squares", parts, sum_squares, survey));
    for (int64_t part = 0; part < parts.count; part++)
        census->squared_norm += survey->findings[part].squares;
    return POLYAD_OK;
}

polyad_status polyad_census_take(polyad_context *context, const polyad_tensor *tensor, polyad_type precision,
                                 struct census *census)
{
    POLYAD_TRY(polyad_check_coordinates(tensor));
    POLYAD_TRY(polyad_check_shape(tensor->order, tensor->shape));
    if ((tensor->value_type != POLYAD_F32 && tensor->value_type != POLYAD_F64) || (tensor->entries && !tensor->values))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the tensor's values must be an array of f32 or f64");

    struct survey survey = {.tensor = tensor, .census = census};
    struct parts parts = polyad_parts(context, tensor->entries, 8.0 * tensor->order);
    POLYAD_TRY(polyad_for_each(context, "count slices", tensor->order, (double)parts.items * parts.bytes_per_item,
                               count_slices, &survey));
    POLYAD_TRY(polyad_allocate(&survey.findings, parts.count, sizeof *survey.findings, "a tensor's summary"));
    polyad_status status = measure(context, &survey, parts, precision);
    polyad_free(survey.findings);
    POLYAD_TRY(status);

    census->summary.entries = tensor->entries - census->summary.duplicates;
    census->summary.norm = sqrt((double)census->squared_norm) / census->reading.scale;
    if (!isfinite(census->summary.norm))
        return polyad_fail(POLYAD_ERROR_NUMERIC,
                           "the tensor's norm is beyond the largest double: scale its values down");
    return POLYAD_OK;
}

void polyad_census_free(struct census *census)
{
    for (int mode = 0; mode < POLYAD_MAX_ORDER; mode++) {
        polyad_free(census->slice_counts[mode]);
        census->slice_counts[mode] = NULL;
    }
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
