#include "graphs/cp/observed.h"

#include <math.h>

struct gathering {
    const polyad_tensor *from;
    const int64_t *firsts;
    int32_t *indices[POLYAD_MAX_ORDER];
    void *values;
};

static polyad_status gather_part(void *argument, int64_t part, struct range entries)
{
    const struct gathering *gathering = argument;
    const polyad_tensor *from = gathering->from;
    int64_t next = gathering->firsts[part];
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        double value = real_at(from->values, from->value_type, entry);
        if (isnan(value))
            continue;
        int64_t rest = entry;
        for (int place = from->order - 1; place >= 0; place--) {
            int mode = mode_at(from, place);
            uint64_t index = is_dense(from) ? (uint64_t)(rest % from->shape[mode]) : tensor_index(from, mode, entry);
            if (index >= (uint64_t)from->shape[mode])
                return polyad_refuse_index(from, mode, entry, from->shape[mode]);
            int64_t first = has_block(from) ? from->block->first[mode] : 0;
            gathering->indices[mode][next] = (int32_t)((int64_t)index + first) + from->index_base;
            rest /= from->shape[mode];
        }
        set_real(gathering->values, from->value_type, next++, value);
    }
    return POLYAD_OK;
}

polyad_status polyad_gather_observed(polyad_context *context, struct parts parts, const int64_t *firsts,
                                     polyad_tensor *tensor, void **block)
{
    int64_t count = firsts[parts.count];
    size_t value_bytes = polyad_type_size(tensor->value_type);
    POLYAD_TRY(
        polyad_allocate(block, count, value_bytes + (size_t)tensor->order * sizeof(int32_t), "the observed entries"));
    struct gathering gathering = {.from = tensor, .firsts = firsts, .values = *block};
    for (int mode = 0; mode < tensor->order; mode++)
        gathering.indices[mode] = (int32_t *)((char *)*block + (size_t)count * value_bytes) + mode * count;
    POLYAD_TRY(polyad_for_each_part(context, "gather observed entries", parts, gather_part, &gathering));

    tensor->storage = POLYAD_OBSERVED;
    tensor->entries = count;
    tensor->index_type = POLYAD_I32;
    tensor->values = gathering.values;
    for (int mode = 0; mode < tensor->order; mode++)
        tensor->indices[mode] = gathering.indices[mode];
    return POLYAD_OK;
}
