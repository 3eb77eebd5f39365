/*
 * The best items of each query. A block of queries passes over one panel while that is in the first cache. Scores stay
 * in registers unless one reaches the worst of a query's list, which is a heap with that one on top.
 */
#include "backends/cpu/vector/vector.h"
#include "codelets/best_items.h"

#include <math.h>
#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

enum {
    SEEKERS_TOGETHER = 6,
    SEEKER_VECTORS = REGISTERS / 8,
    SEEKER_LANES = SEEKER_VECTORS * VECTOR_LANES,
    MOST_SEEKERS = 32 * SEEKERS_TOGETHER,
    EXCLUSION_WORDS = 1 << 15 /* of a block, if the items allow: they should stay in the second cache */
};

struct seeker {
    const scalar *query;
    scalar threshold; /* the worst score of a full list */
    int64_t found;
    int32_t *items;
    scalar *scores;
    const uint64_t *excluded; /* a word for each panel */
};

struct search {
    const polyad_view *order;
    int64_t rank, length;
};

/* A bit for each lane that is at least the threshold. */
INLINE uint64_t lanes_reaching(vector scores, scalar threshold)
{
    vector least = threshold - (vector){0};
#if defined __SSE2__ && VECTOR_BYTES == 64
    return sizeof(scalar) == 4 ? _mm512_cmp_ps_mask((__m512)scores, (__m512)least, _CMP_GE_OQ)
                               : _mm512_cmp_pd_mask((__m512d)scores, (__m512d)least, _CMP_GE_OQ);
#elif defined __SSE2__ && VECTOR_BYTES == 32
    return (uint64_t)(sizeof(scalar) == 4 ? _mm256_movemask_ps((__m256)(scores >= least))
                                          : _mm256_movemask_pd((__m256d)(scores >= least)));
#elif defined __SSE2__
    return (uint64_t)(sizeof(scalar) == 4 ? _mm_movemask_ps((__m128)(scores >= least))
                                          : _mm_movemask_pd((__m128d)(scores >= least)));
#else
    uint64_t lanes = 0;
    for (int lane = 0; lane < VECTOR_LANES; lane++)
        lanes |= (uint64_t)(scores[lane] >= least[lane]) << lane;
    return lanes;
#endif
}

INLINE bool ranks_below(scalar score, int32_t item, scalar other_score, int32_t other_item)
{
    return (score < other_score) | ((score == other_score) & (item > other_item));
}

/* Puts an item in the free `place` of a heap of `count`, or further down. */
static void sink_item(const struct seeker *seeker, int64_t place, int64_t count, scalar score, int32_t item)
{
    scalar *scores = seeker->scores;
    int32_t *items = seeker->items;
    for (int64_t child; (child = 2 * place + 1) < count; place = child) {
        if (child + 1 < count)
            child += ranks_below(scores[child + 1], items[child + 1], scores[child], items[child]);
        if (ranks_below(score, item, scores[child], items[child]))
            break;
        scores[place] = scores[child];
        items[place] = items[child];
    }
    scores[place] = score;
    items[place] = item;
}

/* The heap is built from its end, so each of the first items only has to sink. */
static void offer_item(struct seeker *seeker, int64_t length, scalar score, int32_t item)
{
    if (seeker->found < length)
        sink_item(seeker, length - ++seeker->found, length, score, item);
    else if (ranks_below(seeker->scores[0], seeker->items[0], score, item))
        sink_item(seeker, 0, length, score, item);
    if (seeker->found == length)
        seeker->threshold = seeker->scores[0];
}

static __attribute__((noinline)) void offer_lanes(const struct search *search, struct seeker *seeker, int64_t first,
                                                  const scalar *scores, uint64_t lanes)
{
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctzll(lanes);
        const int32_t *item = (const int32_t *)search->order->address + (first + lane) * search->order->stride;
        offer_item(seeker, search->length, scores[lane], *item);
    }
}

/* Scores the items from place `first` on, whose elements are at `columns`. Seekers past `count` only repeat one. */
INLINE void score_lanes(const struct search *search, struct seeker *seekers, int count, int64_t first,
                        const scalar *columns, int64_t stride)
{
    vector sums[SEEKERS_TOGETHER][SEEKER_VECTORS];
    const scalar *queries[SEEKERS_TOGETHER];
    UNROLLED (int s = 0; s < SEEKERS_TOGETHER; s++) {
        queries[s] = seekers[s < count ? s : 0].query;
        UNROLLED (int v = 0; v < SEEKER_VECTORS; v++)
            sums[s][v] = ((const vector *)(columns + search->rank * stride))[v];
    }
    for (int64_t r = 0; r < search->rank; r++)
        UNROLLED (int s = 0; s < SEEKERS_TOGETHER; s++)
            UNROLLED (int v = 0; v < SEEKER_VECTORS; v++)
                sums[s][v] += queries[s][r] * ((const vector *)(columns + r * stride))[v];

    vector scores[SEEKERS_TOGETHER][SEEKER_VECTORS];
    uint64_t lanes[SEEKERS_TOGETHER] = {0}, any = 0;
    UNROLLED (int s = 0; s < SEEKERS_TOGETHER; s++) {
        const struct seeker *seeker = &seekers[s < count ? s : 0];
        UNROLLED (int v = 0; v < SEEKER_VECTORS; v++)
            lanes[s] |= lanes_reaching(sums[s][v], seeker->threshold) << v * VECTOR_LANES;
        lanes[s] &= ~seeker->excluded[first / PANEL_ITEMS] >> first % PANEL_ITEMS;
        any |= lanes[s];
    }
    if (!any)
        return;
    UNROLLED (int s = 0; s < SEEKERS_TOGETHER; s++)
        UNROLLED (int v = 0; v < SEEKER_VECTORS; v++)
            scores[s][v] = sums[s][v];
    for (int s = 0; s < count; s++)
        if (lanes[s])
            offer_lanes(search, &seekers[s], first, (const scalar *)scores[s], lanes[s]);
}

/* Sorts a heap in place, or the end of one that never filled. */
static void finish_list(const struct seeker *seeker, int64_t length)
{
    const int32_t none = INT32_MAX; /* ranks below every item */
    for (int64_t place = length - seeker->found - 1; place >= 0; place--)
        sink_item(seeker, place, length, -INFINITY, none);
    for (int64_t last = length - 1; last >= 0; last--) {
        scalar score = seeker->scores[0];
        int32_t item = seeker->items[0];
        sink_item(seeker, 0, last, seeker->scores[last], seeker->items[last]);
        seeker->scores[last] = item == none ? 0 : score;
        seeker->items[last] = item == none ? -1 : item;
    }
}

static struct seeker start_seeker(const polyad_call *call, int64_t row, uint64_t *excluded)
{
    const polyad_view *items = &call->operands[BEST_ITEMS], *order = &call->operands[BEST_ORDER];
    const polyad_view *spans = &call->operands[BEST_SPANS], *listed = &call->operands[BEST_EXCLUDED];
    int64_t panels = call->operands[BEST_BOUNDS].rows;
    memset(excluded, 0, (size_t)panels * sizeof *excluded);
    if (order->rows % PANEL_ITEMS)
        excluded[panels - 1] = UINT64_MAX << order->rows % PANEL_ITEMS;
    const int64_t *span = (const int64_t *)spans->address + row * spans->stride;
    for (int64_t e = span[0], end = span[1]; e < end; e++) {
        uint32_t item = ((const uint32_t *)listed->address)[e * listed->stride];
        if (item >= order->rows)
            continue;
        uint32_t place = ((const uint32_t *)order->address)[item * order->stride + 1];
        excluded[place / PANEL_ITEMS] |= UINT64_C(1) << place % PANEL_ITEMS;
    }
    return (struct seeker){.query = row_at(&call->operands[BEST_QUERIES], row),
                           .threshold = -INFINITY,
                           .items = (int32_t *)items->address + row * items->stride,
                           .scores = row_at(&call->operands[BEST_SCORES], row),
                           .excluded = excluded};
}

/* Finishes the seekers to whom the remaining items are of no use, and returns how many are left. */
static int retire_seekers(const struct search *search, const scalar *bounds, struct seeker *seekers, int count)
{
    for (int s = count - 1; s >= 0; s--)
        if (seekers[s].query[search->rank] * bounds[0] + bounds[1] < seekers[s].threshold) {
            finish_list(&seekers[s], search->length);
            seekers[s] = seekers[--count];
        }
    return count;
}

static void search_block(const polyad_call *call, struct seeker *seekers, int count)
{
    const polyad_view *bounds = &call->operands[BEST_BOUNDS], *panels = &call->operands[BEST_PANELS];
    const struct search search = {&call->operands[BEST_ORDER], call->operands[BEST_QUERIES].columns - 1,
                                  call->operands[BEST_ITEMS].columns};
    for (int64_t panel = 0; panel < bounds->rows && count; panel++) {
        count = retire_seekers(&search, row_at(bounds, panel), seekers, count);
        for (int lane = 0; lane < PANEL_ITEMS; lane += SEEKER_LANES)
            for (int s = 0; s < count; s += SEEKERS_TOGETHER)
                score_lanes(&search, seekers + s, count - s < SEEKERS_TOGETHER ? count - s : SEEKERS_TOGETHER,
                            panel * PANEL_ITEMS + lane, row_at(panels, panel * (search.rank + 1)) + lane,
                            panels->stride);
    }
    for (int s = 0; s < count; s++)
        finish_list(&seekers[s], search.length);
}

static int seekers_in_block(const polyad_call *call)
{
    int64_t groups = EXCLUSION_WORDS / SEEKERS_TOGETHER / call->operands[BEST_BOUNDS].rows + 1;
    return groups < MOST_SEEKERS / SEEKERS_TOGETHER ? (int)groups * SEEKERS_TOGETHER : MOST_SEEKERS;
}

static size_t best_items_workspace(const polyad_call *call)
{
    return (size_t)(seekers_in_block(call) * call->operands[BEST_BOUNDS].rows) * sizeof(uint64_t);
}

static polyad_status best_items(const polyad_call *call)
{
    unsigned mode = flush_subnormals();
    struct seeker seekers[MOST_SEEKERS];
    uint64_t *excluded = call->workspace;
    int64_t rows = call->operands[BEST_QUERIES].rows, panels = call->operands[BEST_BOUNDS].rows;
    for (int64_t row = 0; row < rows;) {
        int count = 0;
        for (int most = seekers_in_block(call); count < most && row < rows; count++)
            seekers[count] = start_seeker(call, row++, excluded + count * panels);
        search_block(call, seekers, count);
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}
