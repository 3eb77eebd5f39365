/* A dense tensor's blocks stay where they are if they form a suitable grid, and are otherwise moved into one. */
#include "graphs/cp/spread.h"
#include "graphs/ranges.h"
#include "graphs/tensor.h"

#include <polyad/ranks.h>

#include <inttypes.h>
#include <string.h>

static polyad_block overlap_of(const polyad_block *a, const polyad_block *b, int order)
{
    polyad_block overlap = {0};
    for (int mode = 0; mode < order; mode++) {
        overlap.first[mode] = larger(a->first[mode], b->first[mode]);
        int64_t end = smaller(a->first[mode] + a->shape[mode], b->first[mode] + b->shape[mode]);
        overlap.shape[mode] = larger(0, end - overlap.first[mode]);
    }
    return overlap;
}

/* Copies the cells that two blocks' arrays have in common, fibre by fibre. Returns their bytes. */
static size_t copy_overlap(const polyad_tensor *tensor, const polyad_block *to, char *target, const polyad_block *from,
                           const char *source)
{
    polyad_block overlap = overlap_of(to, from, tensor->order);
    int64_t cells = block_cells(&overlap, tensor->order);
    int64_t length = overlap.shape[mode_at(tensor, tensor->order - 1)];
    size_t size = polyad_type_size(tensor->value_type);
    for (int64_t cell = 0; cell < cells; cell += length) {
        int64_t offsets[2] = {0, 0};
        int64_t strides[2] = {1, 1};
        for (int64_t place = tensor->order - 1, rest = cell; place >= 0; place--) {
            int mode = mode_at(tensor, (int)place);
            imaxdiv_t digits = imaxdiv(rest, overlap.shape[mode]);
            int64_t index = overlap.first[mode] + digits.rem;
            rest = digits.quot;
            for (int side = 0; side < 2; side++) {
                const polyad_block *block = side ? from : to;
                offsets[side] += (index - block->first[mode]) * strides[side];
                strides[side] *= block->shape[mode];
            }
        }
        memcpy(target + (size_t)offsets[0] * size, source + (size_t)offsets[1] * size, (size_t)length * size);
    }
    return (size_t)cells * size;
}

/* Also gives every empty block one form. */
static polyad_status check_block(const polyad_tensor *tensor, polyad_block *block)
{
    *block = (polyad_block){0};
    for (int mode = 0; mode < tensor->order; mode++) {
        int64_t first = block->first[mode] = tensor->block->first[mode];
        int64_t size = block->shape[mode] = tensor->block->shape[mode];
        if (first < 0 || size < 0 || first > tensor->shape[mode] - size)
            return polyad_fail(POLYAD_ERROR_ARGUMENT,
                               "the block's %" PRId64 " indices from %" PRId64
                               " do not lie in mode %d, of size %" PRId64,
                               size, first, mode + 1, tensor->shape[mode]);
    }
    if (block_cells(block, tensor->order) == 0)
        *block = (polyad_block){0};
    else if (!tensor->values)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the block has no values");
    return POLYAD_OK;
}

static polyad_status check_cover(const polyad_context *context, const polyad_tensor *tensor, const polyad_block *blocks)
{
    int rank = polyad_context_rank(context);
    int64_t cells = 0;
    for (int other = 0; other < polyad_context_ranks(context); other++) {
        polyad_block overlap = overlap_of(&blocks[rank], &blocks[other], tensor->order);
        if (other != rank && block_cells(&overlap, tensor->order) > 0)
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "the blocks of ranks %d and %d overlap", rank, other);
        cells += block_cells(&blocks[other], tensor->order);
    }
    if (cells != polyad_cells_of(tensor, UINT32_MAX))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the ranks' blocks have %" PRId64 " values, but the tensor %" PRId64,
                           cells, polyad_cells_of(tensor, UINT32_MAX));
    return POLYAD_OK;
}

/* Blocks that cover the tensor form a grid if, in each mode, any two have the same indices or none in common. */
static bool is_aligned(const polyad_block *blocks, int ranks, int rank, int order)
{
    const polyad_block *own = &blocks[rank];
    for (const polyad_block *other = blocks; other < blocks + ranks; other++) {
        polyad_block overlap = overlap_of(own, other, order);
        for (int mode = 0; mode < order; mode++)
            if (overlap.shape[mode] && overlap.shape[mode] != larger(own->shape[mode], other->shape[mode]))
                return false;
    }
    return true;
}

/* How many of a grid's blocks lie along the edge that starts at the origin. */
static int cuts_along(const polyad_block *blocks, int ranks, int order, int mode)
{
    int cuts = 0;
    for (const polyad_block *block = blocks; block < blocks + ranks; block++) {
        bool on_edge = block->shape[mode] > 0;
        for (int other = 0; other < order; other++)
            on_edge &= other == mode || block->first[other] == 0;
        cuts += on_edge;
    }
    return cuts;
}

/* They may if they form the settled grid; or, when none was asked for, any grid that leaves no rank out. */
static polyad_status may_stay(polyad_context *context, bool is_asked, struct spread *spread, int32_t *stays)
{
    const polyad_tensor *tensor = &spread->part;
    int ranks = polyad_context_ranks(context);
    *stays = is_aligned(spread->blocks, ranks, polyad_context_rank(context), tensor->order);
    POLYAD_TRY(polyad_ranks_reduce(context, POLYAD_MIN, POLYAD_I32, stays, 1));
    int found[POLYAD_MAX_ORDER] = {0};
    int64_t busy = 1;
    bool is_settled = true;
    for (int mode = 0; *stays && mode < tensor->order; mode++) {
        busy *= found[mode] = cuts_along(spread->blocks, ranks, tensor->order, mode);
        is_settled &= found[mode] == smaller(spread->grid[mode], tensor->shape[mode]);
    }
    *stays &= is_settled || (!is_asked && busy == ranks);
    if (*stays && !is_settled)
        memcpy(spread->grid, found, sizeof found);
    return POLYAD_OK;
}

struct move {
    int64_t *counts; /* sent to each rank, and then received from each */
    char *sent, *received;
};

static polyad_status send_overlaps(polyad_context *context, struct spread *spread, struct move *move)
{
    const polyad_tensor *tensor = &spread->part;
    int ranks = polyad_context_ranks(context);
    const polyad_block *own = &spread->blocks[polyad_context_rank(context)];
    size_t size = polyad_type_size(tensor->value_type);
    POLYAD_TRY(polyad_allocate(&move->counts, INT64_C(2) * ranks, sizeof(int64_t), "moving the tensor"));
    POLYAD_TRY(polyad_allocate(&move->sent, block_cells(own, tensor->order), size, "moving the tensor"));
    char *next = move->sent;
    for (int rank = 0; rank < ranks; rank++) {
        polyad_block wanted = polyad_grid_block(tensor, spread->grid, rank);
        polyad_block overlap = overlap_of(own, &wanted, tensor->order);
        move->counts[rank] = block_cells(&overlap, tensor->order);
        next += copy_overlap(tensor, &overlap, next, own, tensor->values);
    }
    return polyad_ranks_exchange(context, size, move->sent, move->counts, &move->received, move->counts + ranks);
}

/* From `received`, which has each rank's overlap in turn; or if that is NULL, from the whole tensor. */
static polyad_status assemble(const polyad_context *context, struct spread *spread, const char *received)
{
    polyad_tensor *tensor = &spread->part;
    polyad_block own = polyad_grid_block(tensor, spread->grid, polyad_context_rank(context));
    POLYAD_TRY(polyad_allocate(&spread->arrays[0], block_cells(&own, tensor->order),
                               polyad_type_size(tensor->value_type), "this rank's block of the tensor"));
    polyad_block whole = {0};
    memcpy(whole.shape, tensor->shape, sizeof whole.shape);
    if (!received)
        copy_overlap(tensor, &own, spread->arrays[0], &whole, tensor->values);
    for (int rank = 0; rank < polyad_context_ranks(context); rank++) {
        polyad_block overlap = overlap_of(&own, &spread->blocks[rank], tensor->order);
        if (received)
            received += copy_overlap(tensor, &own, spread->arrays[0], &overlap, received);
        spread->blocks[rank] = polyad_grid_block(tensor, spread->grid, rank);
    }
    tensor->values = spread->arrays[0];
    return POLYAD_OK;
}

static polyad_status move_blocks(polyad_context *context, struct spread *spread)
{
    struct move move = {0};
    polyad_status status = send_overlaps(context, spread, &move);
    polyad_free(move.sent);
    if (status == POLYAD_OK)
        status = assemble(context, spread, move.received);
    polyad_free(move.received);
    polyad_free(move.counts);
    return status;
}

polyad_status polyad_spread_dense(polyad_context *context, const polyad_tensor *tensor, bool grid_was_asked,
                                  struct spread *spread)
{
    POLYAD_TRY(polyad_allocate(&spread->blocks, polyad_context_ranks(context), sizeof *spread->blocks, "a grid"));
    spread->part.block = &spread->blocks[polyad_context_rank(context)];
    if (!tensor->block)
        return assemble(context, spread, NULL);
    polyad_block own;
    POLYAD_TRY(check_block(tensor, &own));
    POLYAD_TRY(polyad_ranks_gather(context, &own, sizeof own, spread->blocks));
    POLYAD_TRY(check_cover(context, tensor, spread->blocks));
    int32_t stays = false;
    POLYAD_TRY(may_stay(context, grid_was_asked, spread, &stays));
    return stays ? POLYAD_OK : move_blocks(context, spread);
}
