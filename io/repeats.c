#include "io/repeats.h"

#include "io/cells.h"

#include <inttypes.h>
#include <math.h>

static uint64_t hash_place(const polyad_tensor *sparse, int64_t entry)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = 0;
    for (int n = 0; n < sparse->order; n++) {
        hash = (hash + (uint64_t)polyad_index_at(sparse, n, entry)) * golden_ratio;
        hash ^= hash >> 32;
    }
    return hash;
}

static bool share_place(const polyad_tensor *sparse, int64_t entry, int64_t other)
{
    for (int n = 0; n < sparse->order; n++)
        if (polyad_index_at(sparse, n, entry) != polyad_index_at(sparse, n, other))
            return false;
    return true;
}

polyad_status polyad_link_repeats(const polyad_tensor *sparse, int64_t **earlier)
{
    int64_t slots = 2 * sparse->entries;
    POLYAD_TRY(polyad_allocate(earlier, sparse->entries + slots, sizeof **earlier, "finding repeats"));
    int64_t *latest = *earlier + sparse->entries; /* an open hash table of entries, from 1 */
    for (int64_t e = 0; e < sparse->entries; e++) {
        (*earlier)[e] = -1;
        if (isnan(polyad_value_at(sparse, e)))
            continue;
        int64_t slot = (int64_t)(hash_place(sparse, e) % (uint64_t)slots);
        while (latest[slot] && !share_place(sparse, e, latest[slot] - 1))
            slot = slot + 1 < slots ? slot + 1 : 0;
        (*earlier)[e] = latest[slot] - 1;
        latest[slot] = e + 1;
    }
    return POLYAD_OK;
}

polyad_status polyad_tensor_file_find_repeat(const polyad_tensor_file *file)
{
    if (!file || !file->line_numbers)
        return POLYAD_OK;
    int64_t *earlier;
    POLYAD_TRY(polyad_link_repeats(&file->tensor, &earlier));
    polyad_status status = POLYAD_OK;
    for (int64_t e = 0; e < file->tensor.entries && status == POLYAD_OK; e++)
        if (earlier[e] >= 0)
            status =
                polyad_fail(POLYAD_ERROR_INPUT,
                            "lines %" PRId64 " and %" PRId64 " are duplicates: where absent entries are missing, a "
                            "place can be observed only once",
                            file->line_numbers[earlier[e]], file->line_numbers[e]);
    polyad_free(earlier);
    return status;
}
