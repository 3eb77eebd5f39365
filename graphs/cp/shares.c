#include "graphs/cp/solver.h"

enum {
    /* Rows with this share of the entries come first whoever owns them, since only a first few can be split up. */
    HOT_SHARE = 4096
};

static polyad_row_set as_row_set(struct range rows)
{
    return (polyad_row_set){rows.begin, range_length(rows), NULL};
}

/* Whether two blocks differ only along one mode. */
static bool in_line(const polyad_block *a, const polyad_block *b, int order, int along)
{
    bool same = a->shape[along] > 0 && b->shape[along] > 0;
    for (int mode = 0; mode < order; mode++)
        same &= mode == along || a->first[mode] == b->first[mode];
    return same;
}

/* The ranks on one line of the grid divide the rows that they have owned together so far, in the line's order. */
static void add_stage(const struct problem *problem, int along, struct row_share *share)
{
    const polyad_block *blocks = problem->spread.blocks;
    int rank = polyad_context_rank(problem->context);
    polyad_peer *peers = share->peers + share->peer_count;
    int count = 0;
    int place = 0;
    for (int step = 1; step < problem->ranks; step++) {
        int other = (rank + step) % problem->ranks;
        if (in_line(&blocks[rank], &blocks[other], problem->order, along)) {
            peers[count++].rank = other;
            place += blocks[other].first[along] < blocks[rank].first[along];
        }
    }
    struct range rows = share->owned[0];
    struct parts parts = {.items = range_length(rows), .count = count + 1};
    share->owned[0] = part_of(rows, parts, place);
    for (polyad_peer *peer = peers; peer < peers + count; peer++) {
        int64_t first = blocks[peer->rank].first[along];
        int before = blocks[rank].first[along] < first;
        for (int i = 0; i < count; i++)
            before += blocks[peers[i].rank].first[along] < first;
        peer->mine = as_row_set(share->owned[0]);
        peer->theirs = as_row_set(part_of(rows, parts, before));
    }
    share->peer_count += count;
    if (count > 0)
        share->stage_starts[++share->stages] = share->peer_count;
}

/* A slice's ranks have the same rows. Line by line takes as many words as going directly, but few messages. */
static polyad_status share_in_slice(const struct problem *problem, int mode, struct row_share *share)
{
    share->first_index = problem->spread.part.block->first[mode];
    POLYAD_TRY(polyad_allocate(&share->peers, problem->ranks, sizeof *share->peers, "a grid"));
    for (int along = 0; along < problem->order; along++)
        if (along != mode)
            add_stage(problem, along, share);
    share->shared_rows = share->stages ? problem->shape[mode] : 0;
    return POLYAD_OK;
}

polyad_status polyad_cp_share_dense_rows(struct problem *problem)
{
    for (int mode = 0; mode < problem->order; mode++) {
        struct row_share *share = &problem->shares[mode];
        int64_t rows = problem->shape[mode];
        *share = (struct row_share){
            .whole_rows = problem->census.shape[mode], .given_rows = rows, .owned = {{0, rows}, {rows, rows}}};
        if (problem->ranks > 1)
            POLYAD_TRY(share_in_slice(problem, mode, share));
    }
    return POLYAD_OK;
}

struct auction {
    int64_t *bids; /* for each index: a number by chance, over 1 + the rank that bid it; 0 if none has entries there */
    int64_t *counts; /* of the indices that each rank owns for this one; of those that this owns for each; cursors */
};

static int winner(int64_t bid)
{
    return (int)(bid & INT32_MAX) - 1;
}

/* A row goes by chance to one of the ranks that have it, which evens out the solves and the words. */
static polyad_status bid_for_rows(const struct problem *problem, int mode, struct auction *auction)
{
    int rank = polyad_context_rank(problem->context);
    POLYAD_TRY(polyad_allocate(&auction->bids, problem->shape[mode], sizeof(int64_t), "choosing the rows' owners"));
    for (int64_t index = 0; index < problem->shape[mode]; index++) {
        uint64_t chance = scramble(scramble((uint64_t)index) + (uint64_t)rank) >> 33;
        if (problem->census.slice_counts[mode][index])
            auction->bids[index] = (int64_t)(chance << 32) | (rank + 1);
    }
    return polyad_ranks_reduce(problem->context, POLYAD_MAX, POLYAD_I64, auction->bids, problem->shape[mode]);
}

static enum row_kind kind_of(const struct problem *problem, int mode, int64_t index, int owner)
{
    int rank = polyad_context_rank(problem->context);
    int64_t entries = problem->census.slice_counts[mode][index];
    bool hot = entries > problem->census.tensor.entries / HOT_SHARE;
    if (entries == 0)
        return owner < 0 && index % problem->ranks == rank ? ROW_EMPTY : ROW_ELSEWHERE;
    if (owner != rank)
        return hot ? ROW_HOT_COPY : ROW_COPY;
    return hot ? ROW_HOT : ROW_PRIVATE;
}

/* Tells each owner which of its rows this rank has copies of. Until the axes are made, the lists hold indices. */
static polyad_status tell_owners(struct problem *problem, int mode, struct auction *auction)
{
    struct row_share *share = &problem->shares[mode];
    const uint8_t *kinds = problem->census.slice_kinds[mode];
    POLYAD_TRY(polyad_allocate(&auction->counts, INT64_C(3) * problem->ranks, sizeof(int64_t), "a grid"));
    int64_t *counts = auction->counts;
    int64_t *cursors = counts + INT64_C(2) * problem->ranks;
    for (int64_t index = 0; index < problem->shape[mode]; index++)
        if (is_copy(kinds[index]))
            counts[winner(auction->bids[index])]++;
    int64_t copies = 0;
    for (int rank = 0; rank < problem->ranks; copies += counts[rank++])
        cursors[rank] = copies;
    POLYAD_TRY(polyad_allocate(&share->lists[1], copies, sizeof(uint32_t), "the rows that other ranks own"));
    for (int64_t index = 0; index < problem->shape[mode]; index++)
        if (is_copy(kinds[index]))
            share->lists[1][cursors[winner(auction->bids[index])]++] = (uint32_t)index;
    return polyad_ranks_exchange(problem->context, sizeof(uint32_t), share->lists[1], counts, &share->lists[0],
                                 counts + problem->ranks);
}

static polyad_status list_peers(struct problem *problem, int mode, const int64_t *counts)
{
    struct row_share *share = &problem->shares[mode];
    uint8_t *kinds = problem->census.slice_kinds[mode];
    POLYAD_TRY(polyad_allocate(&share->peers, problem->ranks, sizeof *share->peers, "a grid"));
    const uint32_t *mine = share->lists[0];
    const uint32_t *theirs = share->lists[1];
    for (int rank = 0; rank < problem->ranks; rank++) {
        polyad_peer peer = {rank, {0, counts[problem->ranks + rank], mine}, {0, counts[rank], theirs}};
        for (int64_t i = 0; i < peer.mine.count; i++)
            kinds[mine[i]] = kinds[mine[i]] == ROW_PRIVATE ? ROW_SHARED : kinds[mine[i]];
        if (peer.mine.count + peer.theirs.count > 0)
            share->peers[share->peer_count++] = peer;
        mine += peer.mine.count;
        theirs += peer.theirs.count;
    }
    share->stages = share->peer_count > 0;
    share->stage_starts[1] = share->peer_count;
    return POLYAD_OK;
}

static polyad_status choose_owners(struct problem *problem, int mode, struct auction *auction)
{
    struct census *census = &problem->census;
    POLYAD_TRY(bid_for_rows(problem, mode, auction));
    POLYAD_TRY(polyad_allocate(&census->slice_kinds[mode], problem->shape[mode], 1, "choosing the rows' owners"));
    census->summary.empty_slices[mode] = 0;
    for (int64_t index = 0; index < problem->shape[mode]; index++) {
        census->slice_kinds[mode][index] = (uint8_t)kind_of(problem, mode, index, winner(auction->bids[index]));
        census->summary.empty_slices[mode] += auction->bids[index] == 0;
    }
    POLYAD_TRY(tell_owners(problem, mode, auction));
    return list_peers(problem, mode, auction->counts);
}

polyad_status polyad_cp_choose_owners(struct problem *problem)
{
    for (int mode = 0; mode < problem->order; mode++) {
        struct auction auction = {0};
        polyad_status status = problem->ranks > 1 ? choose_owners(problem, mode, &auction) : POLYAD_OK;
        polyad_free(auction.bids);
        polyad_free(auction.counts);
        POLYAD_TRY(status);
        problem->shares[mode].whole_rows = problem->shape[mode] - problem->census.summary.empty_slices[mode];
    }
    return POLYAD_OK;
}

void polyad_cp_number_shared_rows(struct problem *problem)
{
    for (int mode = 0; mode < problem->order; mode++) {
        struct row_share *share = &problem->shares[mode];
        const struct axis *axis = &problem->tree.modes[mode];
        const int64_t *starts = axis->kind_starts;
        share->given_rows = starts[ROW_ELSEWHERE];
        share->owned[0] = (struct range){starts[ROW_HOT], starts[ROW_COPY]};
        share->owned[1] = (struct range){starts[ROW_SHARED], starts[ROW_ELSEWHERE]};
        share->shared_rows = share->peer_count ? starts[ROW_PRIVATE] : 0;
        int64_t counts[2] = {0, 0};
        for (int i = 0; i < share->peer_count; i++) {
            counts[0] += share->peers[i].mine.count;
            counts[1] += share->peers[i].theirs.count;
        }
        for (int side = 0; side < 2; side++)
            for (int64_t i = 0; i < counts[side]; i++)
                share->lists[side][i] = axis->row_of[share->lists[side][i]];
    }
}

void polyad_cp_free_shares(struct problem *problem)
{
    for (struct row_share *share = problem->shares; share < problem->shares + POLYAD_MAX_ORDER; share++) {
        polyad_free(share->peers);
        polyad_free(share->lists[0]);
        polyad_free(share->lists[1]);
    }
}
