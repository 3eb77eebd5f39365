#include "graphs/cp/peaks.h"

#include "graphs/ranges.h"

#include <polyad/ranks.h>

#include <string.h>

struct search {
    const polyad_tensor *tensor;
    int mode;                          /* the longest */
    int64_t strides[POLYAD_MAX_ORDER]; /* of a dense tensor */
    int64_t count;                     /* a power of two */
    struct peak *found;                /* so many for each part */
};

static int64_t index_in_whole(const struct search *search, int mode, int64_t entry)
{
    const polyad_tensor *tensor = search->tensor;
    if (!is_dense(tensor))
        return (int64_t)tensor_index(tensor, mode, entry);
    return entry / search->strides[mode] % tensor->shape[mode] + (has_block(tensor) ? tensor->block->first[mode] : 0);
}

/* Between equal values the place decides, so that the order of the entries does not. */
static void keep_higher(struct peak *kept, const struct peak *other)
{
    if (other->value > kept->value ||
        (other->value == kept->value && memcmp(other->place, kept->place, sizeof kept->place) < 0))
        *kept = *other;
}

static polyad_status search_part(void *argument, int64_t part, struct range entries)
{
    const struct search *search = argument;
    const polyad_tensor *tensor = search->tensor;
    struct peak *found = search->found + part * search->count;
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        double value = real_at(tensor->values, tensor->value_type, entry);
        if (value <= 0)
            continue;
        struct peak *kept = &found[index_in_whole(search, search->mode, entry) & (search->count - 1)];
        if (value < kept->value)
            continue;
        struct peak peak = {.value = value};
        for (int mode = 0; mode < tensor->order; mode++)
            peak.place[mode] = (int32_t)index_in_whole(search, mode, entry);
        keep_higher(kept, &peak);
    }
    return POLYAD_OK;
}

static void merge(struct peaks *peaks, const struct peak *lists, int64_t list_count)
{
    for (int64_t i = 0; i < list_count * peaks->count; i++)
        keep_higher(&peaks->highest[i % peaks->count], &lists[i]);
}

static polyad_status search_tensor(polyad_context *context, const struct census *census, struct peaks *peaks)
{
    const polyad_tensor *tensor = &census->tensor;
    struct search search = {.tensor = tensor, .count = peaks->count};
    for (int mode = 0; mode < tensor->order; mode++)
        search.mode = census->shape[mode] > census->shape[search.mode] ? mode : search.mode;
    for (int64_t place = tensor->order - 1, stride = 1; is_dense(tensor) && place >= 0; place--) {
        search.strides[mode_at(tensor, (int)place)] = stride;
        stride *= tensor->shape[mode_at(tensor, (int)place)];
    }
    struct parts parts = polyad_parts(context, tensor->entries, 16);
    POLYAD_TRY(polyad_allocate(&search.found, parts.count * peaks->count, sizeof *search.found, "a tensor's peaks"));
    polyad_status status = polyad_for_each_part(context, "find peaks", parts, search_part, &search);
    merge(peaks, search.found, parts.count);
    polyad_free(search.found);
    return status;
}

static polyad_status merge_ranks(polyad_context *context, struct peaks *peaks)
{
    struct peak *lists = NULL;
    int ranks = polyad_context_ranks(context);
    POLYAD_TRY(polyad_allocate(&lists, ranks * peaks->count, sizeof *lists, "a tensor's peaks"));
    polyad_status status = polyad_ranks_gather(context, peaks->highest, (size_t)peaks->count * sizeof *lists, lists);
    merge(peaks, lists, ranks);
    polyad_free(lists);
    return status;
}

polyad_status polyad_find_peaks(polyad_context *context, const struct census *census, int64_t least_count,
                                struct peaks *peaks)
{
    for (peaks->count = 1; peaks->count < least_count;)
        peaks->count *= 2;
    POLYAD_TRY(polyad_allocate(&peaks->highest, peaks->count, sizeof *peaks->highest, "a tensor's peaks"));
    POLYAD_TRY(search_tensor(context, census, peaks));
    return census->is_spread ? merge_ranks(context, peaks) : POLYAD_OK;
}
