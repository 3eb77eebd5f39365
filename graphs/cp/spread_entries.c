/*
 * Sparse entries are cut along the first mode into parts with equally many, each of those along the second, and so on.
 * The cuts come from a sample. They may fall inside a slice, so that heavy slices and short modes are shared out too;
 * but entries at one place always stay together.
 */
#include "graphs/cp/spread.h"
#include "graphs/ranges.h"
#include "graphs/tensor.h"

#include <polyad/ranks.h>

#include <stdlib.h>
#include <string.h>

enum {
    /* A part then misses its share by about 3%, and by far less with few ranks. */
    SAMPLES_PER_RANK = 1024,
    LEAST_SAMPLES = 1 << 15
};

/* Where an entry lies along a mode: its index, over a hash of its place. */
typedef uint64_t position;

struct router {
    polyad_context *context;
    const polyad_tensor *tensor;
    const int *grid;
    int64_t *counts;    /* of each rank's entries; then of those sent to each, received from each, and cursors */
    int32_t *samples;   /* places, one after another */
    position *cuts;     /* where each rank's part begins, along the first mode that sets it apart from the one before */
    int32_t *addressee; /* of each entry */
    char *sorted;       /* one array of the entries, by addressee */
};

static position position_of(const int32_t *place, int order, int mode)
{
    uint64_t hash = 0;
    for (int other = 0; other < order; other++)
        hash = scramble(hash + (uint64_t)place[other] + 1);
    return (uint64_t)place[mode] << 32 | hash >> 32;
}

static polyad_status read_place(const polyad_tensor *tensor, int64_t entry, int32_t *place)
{
    for (int mode = 0; mode < tensor->order; mode++) {
        uint64_t index = tensor_index(tensor, mode, entry);
        if (index >= (uint64_t)tensor->shape[mode])
            return polyad_refuse_index(tensor, mode, entry, tensor->shape[mode]);
        place[mode] = (int32_t)index;
    }
    return POLYAD_OK;
}

/* One entry by chance from each of equal stretches of all the ranks' entries. */
static polyad_status take_samples(struct router *router, int64_t *count)
{
    const polyad_tensor *tensor = router->tensor;
    int ranks = polyad_context_ranks(router->context);
    POLYAD_TRY(polyad_ranks_gather(router->context, &tensor->entries, sizeof(int64_t), router->counts));
    struct parts stretches = {0};
    int64_t before = 0;
    for (int rank = 0; rank < ranks; rank++) {
        before += rank < polyad_context_rank(router->context) ? router->counts[rank] : 0;
        stretches.items += router->counts[rank];
    }
    *count = stretches.count = smaller(stretches.items, larger(LEAST_SAMPLES, (int64_t)SAMPLES_PER_RANK * ranks));
    POLYAD_TRY(polyad_allocate(&router->samples, *count * tensor->order, sizeof(int32_t), "a sample"));
    for (int64_t i = 0; i < *count; i++) {
        struct range stretch = polyad_part(stretches, i);
        int64_t entry =
            stretch.begin + (int64_t)(scramble(scramble((uint64_t)i + 1)) % (uint64_t)range_length(stretch)) - before;
        if (entry >= 0 && entry < tensor->entries)
            POLYAD_TRY(read_place(tensor, entry, router->samples + i * tensor->order));
    }
    return polyad_ranks_reduce(router->context, POLYAD_SUM, POLYAD_I32, router->samples, *count * tensor->order);
}

struct along {
    int order, mode;
};

static int compare_places(const void *left, const void *right, void *argument)
{
    const struct along *along = argument;
    int32_t difference = ((const int32_t *)left)[along->mode] - ((const int32_t *)right)[along->mode];
    if (difference)
        return difference;
    position a = position_of(left, along->order, along->mode);
    position b = position_of(right, along->order, along->mode);
    return (a > b) - (a < b);
}

/* Cuts the samples of some ranks, along this mode and the later ones. */
static void find_cuts(const struct router *router, int mode, struct range ranks, int32_t *samples, int64_t count)
{
    int order = router->tensor->order;
    if (range_length(ranks) == 1)
        return;
    if (router->grid[mode] > 1)
        qsort_r(samples, (size_t)count, (size_t)order * sizeof *samples, compare_places, &(struct along){order, mode});
    int64_t step = range_length(ranks) / router->grid[mode];
    for (int part = 0; part < router->grid[mode]; part++) {
        struct range own = polyad_part((struct parts){.items = count, .count = router->grid[mode]}, part);
        int64_t first = ranks.begin + part * step;
        if (part > 0)
            router->cuts[first] =
                own.begin < count ? position_of(samples + own.begin * order, order, mode) : UINT64_MAX;
        find_cuts(router, mode + 1, (struct range){first, first + step}, samples + own.begin * order,
                  range_length(own));
    }
}

static bool is_before(const int32_t *place, int order, int mode, position cut)
{
    uint64_t index = (uint64_t)place[mode];
    return index == cut >> 32 ? position_of(place, order, mode) < cut : index < cut >> 32;
}

static int find_rank(const struct router *router, const int32_t *place, int ranks)
{
    int first = 0;
    for (int mode = 0; ranks > 1; mode++) {
        ranks /= router->grid[mode];
        for (int parts = router->grid[mode]; parts > 1;) {
            int lower = parts / 2;
            bool before = is_before(place, router->tensor->order, mode, router->cuts[first + lower * ranks]);
            first += before ? 0 : lower * ranks;
            parts = before ? lower : parts - lower;
        }
    }
    return first;
}

/* Entries are checked here, while they still have the caller's numbers. */
static polyad_status address_entries(void *argument, int64_t part, struct range entries)
{
    (void)part;
    const struct router *router = argument;
    const polyad_tensor *tensor = router->tensor;
    int ranks = polyad_context_ranks(router->context);
    int32_t place[POLYAD_MAX_ORDER] = {0};
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        POLYAD_TRY(read_place(tensor, entry, place));
        double value = real_at(tensor->values, tensor->value_type, entry);
        if (!is_allowed_value(tensor, value))
            return polyad_refuse_value(entry + tensor->index_base, value);
        router->addressee[entry] = find_rank(router, place, ranks);
    }
    return POLYAD_OK;
}

/* Sends the indices of a mode, or with the order for a mode the values. The entries keep their order. */
static polyad_status send_array(const struct router *router, int mode, void **received)
{
    const polyad_tensor *tensor = router->tensor;
    int ranks = polyad_context_ranks(router->context);
    int64_t *cursors = router->counts + INT64_C(2) * ranks;
    for (int rank = 0; rank < ranks; rank++)
        cursors[rank] = rank ? cursors[rank - 1] + router->counts[rank - 1] : 0;
    for (int64_t entry = 0; entry < tensor->entries; entry++) {
        int64_t slot = cursors[router->addressee[entry]]++;
        if (mode < tensor->order)
            ((int32_t *)router->sorted)[slot] = (int32_t)tensor_index(tensor, mode, entry) + tensor->index_base;
        else
            set_real(router->sorted, tensor->value_type, slot, real_at(tensor->values, tensor->value_type, entry));
    }
    size_t size = polyad_type_size(mode < tensor->order ? POLYAD_I32 : tensor->value_type);
    return polyad_ranks_exchange(router->context, size, router->sorted, router->counts, received,
                                 router->counts + ranks);
}

static polyad_status send_entries(struct router *router, struct spread *spread)
{
    const polyad_tensor *tensor = router->tensor;
    int ranks = polyad_context_ranks(router->context);
    memset(router->counts, 0, (size_t)ranks * sizeof *router->counts);
    for (int64_t entry = 0; entry < tensor->entries; entry++)
        router->counts[router->addressee[entry]]++;
    POLYAD_TRY(
        polyad_allocate(&router->sorted, tensor->entries, polyad_type_size(tensor->value_type), "moving the tensor"));
    polyad_tensor *part = &spread->part;
    for (int mode = 0; mode <= tensor->order; mode++) {
        POLYAD_TRY(send_array(router, mode, &spread->arrays[mode]));
        *(mode < tensor->order ? &part->indices[mode] : &part->values) = spread->arrays[mode];
    }
    part->index_type = POLYAD_I32;
    part->entries = 0;
    for (int rank = 0; rank < ranks; rank++)
        part->entries += router->counts[ranks + rank];
    return POLYAD_OK;
}

static polyad_status route(struct router *router, struct spread *spread)
{
    const polyad_tensor *tensor = router->tensor;
    int ranks = polyad_context_ranks(router->context);
    POLYAD_TRY(polyad_allocate(&router->counts, INT64_C(3) * ranks, sizeof *router->counts, "a grid"));
    POLYAD_TRY(polyad_allocate(&router->cuts, ranks, sizeof *router->cuts, "a grid"));
    int64_t samples = 0;
    POLYAD_TRY(take_samples(router, &samples));
    find_cuts(router, 0, (struct range){0, ranks}, router->samples, samples);
    POLYAD_TRY(polyad_allocate(&router->addressee, tensor->entries, sizeof *router->addressee, "moving the tensor"));
    POLYAD_TRY(polyad_for_each_part(router->context, "address entries",
                                    polyad_parts(router->context, tensor->entries, 16.0 * tensor->order),
                                    address_entries, router));
    return send_entries(router, spread);
}

polyad_status polyad_spread_entries(polyad_context *context, const polyad_tensor *tensor, struct spread *spread)
{
    struct router router = {.context = context, .tensor = tensor, .grid = spread->grid};
    polyad_status status = route(&router, spread);
    polyad_free(router.counts);
    polyad_free(router.samples);
    polyad_free(router.cuts);
    polyad_free(router.addressee);
    polyad_free(router.sorted);
    return status;
}
