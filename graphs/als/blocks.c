/* Cutting a side's rows into blocks of about equal work, each for one way of solving. */
#include "graphs/als/problem.h"

static int64_t length_of(const struct als_side *side, int64_t row)
{
    return side->starts[row + 1] - side->starts[row];
}

/* Only sums can be cut into pieces, so a row that is too long for a block is solved exactly. */
static bool is_exact(const struct als_choice *choice, int64_t length)
{
    return length > smaller(choice->longest_for_cg, choice->block_entries);
}

static struct als_block block_from(const polyad_als_problem *problem, const struct als_side *side, int64_t first)
{
    const struct als_choice *choice = &problem->choice;
    struct als_block block = {.rows = {first, first}, .is_exact = is_exact(choice, length_of(side, first))};
    for (int64_t row = first, cost = 0; row < range_length(side->own); row++) {
        int64_t length = length_of(side, row);
        bool is_full =
            cost + length > choice->block_entries || (block.is_exact && row - first == choice->block_systems);
        /* Rows were ordered before their repeats were merged, so a short one can come among the exact ones. */
        if (row > first && (is_full || is_exact(choice, length) != block.is_exact))
            break;
        cost += length + als_row_cost(problem);
        block.longest = larger(block.longest, length);
        block.rows.end++;
    }
    block.entries = (struct range){side->starts[first], side->starts[block.rows.end]};
    return block;
}

static int64_t segments_in(const struct als_side *side, const struct als_block *block)
{
    int64_t count = 0;
    for (int64_t row = block->rows.begin; block->is_exact && row < block->rows.end; row++)
        count += divide_up(length_of(side, row), MTTKRP_ORDERED_SEGMENT);
    return count;
}

/* A segment's end counts from the beginning of its piece, which is a whole number of segments long. */
static void describe_rows(struct als_side *side, const struct als_block *block, int64_t piece_entries)
{
    struct segment *segment = side->segments + block->segments.begin;
    for (int64_t row = block->rows.begin; row < block->rows.end; row++) {
        int64_t end = side->starts[row + 1] - block->entries.begin;
        side->ends[row] = (int32_t)end;
        for (int64_t at = end - length_of(side, row); block->is_exact && at < end; at += MTTKRP_ORDERED_SEGMENT)
            *segment++ = (struct segment){(uint32_t)(row - block->rows.begin),
                                          (uint32_t)(at % piece_entries + smaller(MTTKRP_ORDERED_SEGMENT, end - at))};
    }
}

polyad_status polyad_als_cut_blocks(const polyad_als_problem *problem, struct als_side *side)
{
    int64_t rows = range_length(side->own);
    for (int64_t row = 0; row < rows; side->block_count++) {
        struct als_block block = block_from(problem, side, row);
        side->segment_count += segments_in(side, &block);
        row = block.rows.end;
    }
    POLYAD_TRY(polyad_allocate(&side->blocks, side->block_count, sizeof *side->blocks, "the blocks of rows"));
    POLYAD_TRY(polyad_allocate(&side->segments, side->segment_count, sizeof *side->segments, "the blocks of rows"));
    POLYAD_TRY(polyad_allocate(&side->ends, rows, sizeof *side->ends, "the blocks of rows"));
    int64_t segment = 0;
    for (struct als_block *block = side->blocks; block < side->blocks + side->block_count; block++) {
        *block = block_from(problem, side, block == side->blocks ? 0 : block[-1].rows.end);
        block->segments = (struct range){segment, segment + segments_in(side, block)};
        segment = block->segments.end;
        describe_rows(side, block, problem->choice.block_entries);
    }
    return POLYAD_OK;
}
