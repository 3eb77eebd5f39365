#include "graphs/cp/tiling.h"

#include <polyad/memory.h>

#include <math.h>

enum {
    /* The smallest tile, and the lightest row that is split, as shares of one worker's work. */
    SMALLEST_TILE_SHARE = 32,
    HEAVY_ROW_SHARE = 16
};

struct cutter {
    const struct tiling_rules *rules;
    struct tiling *tiling;
    double remaining_work, numa_node_work;
    double least_work, most_work; /* of a tile */
};

/*
 * Large tiles come first, because they reuse more of what they fetch. Each takes half of a worker's share of what
 * remains, so that the workers finish together whatever the estimates are worth. Each NUMA node works on
 * a stretch of its own, so each stretch is cut like that.
 */
static double next_tile_work(const struct cutter *cutter)
{
    double later_stretches = ceil(cutter->remaining_work / cutter->numa_node_work) - 1;
    double remaining = cutter->remaining_work - later_stretches * cutter->numa_node_work;
    double share = remaining * cutter->rules->numa_nodes / (2 * cutter->rules->workers);
    bool last = cutter->rules->workers == 1 || cutter->remaining_work < 1.5 * cutter->least_work;
    return fmin(cutter->most_work, last ? INFINITY : fmax(share, cutter->least_work));
}

static struct block *add_block(struct tiling *tiling, struct range rows, bool begins_tile)
{
    int64_t entry = tiling->block_count ? tiling->blocks[tiling->block_count - 1].entries.end : 0;
    struct block *block = &tiling->blocks[tiling->block_count++];
    *block = (struct block){.rows = rows, .entries = {entry, entry}, .begins_tile = begins_tile};
    return block;
}

static void cut_head(struct cutter *cutter, int64_t entries)
{
    struct tiling *tiling = cutter->tiling;
    while (entries > 0) {
        int64_t taken = smaller(entries, (int64_t)ceil(next_tile_work(cutter)));
        add_block(tiling, (struct range){0, tiling->head_rows}, true)->entries.end += taken;
        entries -= taken;
        cutter->remaining_work -= (double)taken;
    }
    tiling->head_blocks = tiling->block_count;
}

static void cut_tail(struct cutter *cutter, const int64_t *row_entries, int64_t rows)
{
    struct block *block = NULL;
    double room = 0;
    int64_t tile_row = 0;
    for (int64_t row = cutter->tiling->head_rows; row < rows; row++) {
        bool begins_tile = room <= 0 || row - tile_row == cutter->rules->most_tile_rows;
        if (begins_tile) {
            room = next_tile_work(cutter);
            tile_row = row;
        }
        if (!block || begins_tile || range_length(block->rows) == cutter->rules->most_block_rows)
            block = add_block(cutter->tiling, (struct range){row, row}, begins_tile);
        block->rows.end++;
        block->entries.end += row_entries[row];
        double work = (double)row_entries[row] + cutter->rules->row_work;
        room -= work;
        cutter->remaining_work -= work;
    }
}

polyad_status polyad_tiling_cut(const int64_t *row_entries, int64_t rows, const struct tiling_rules *rules,
                                struct tiling *tiling)
{
    double work = (double)rows * rules->row_work;
    for (int64_t row = 0; row < rows; row++)
        work += (double)row_entries[row];
    /* Half, because a tile ends after the row that fills it. */
    double most = floor((double)rules->most_block_entries / 2);
    double share = work / rules->workers;
    double least = fmin(most, fmax(rules->least_tile_work, share / SMALLEST_TILE_SHARE));
    struct cutter cutter = {rules, tiling, work, work / rules->numa_nodes, least, most};
    double heavy = rules->workers == 1 ? most : fmin(most, fmax(rules->least_tile_work, share / HEAVY_ROW_SHARE));

    *tiling = (struct tiling){0};
    int64_t head_entries = 0;
    for (int64_t row = 0, entries = 0; row < rows; row++) {
        entries += row_entries[row];
        if ((double)row_entries[row] > heavy) {
            tiling->head_rows = row + 1;
            head_entries = entries;
        }
    }
    int64_t capacity =
        (int64_t)(work / cutter.least_work) + rows / rules->most_block_rows + rows / rules->most_tile_rows + 3;
    POLYAD_TRY(polyad_allocate(&tiling->blocks, capacity, sizeof *tiling->blocks, "a tensor's tiles"));
    cut_head(&cutter, head_entries);
    cut_tail(&cutter, row_entries, rows);
    return POLYAD_OK;
}
