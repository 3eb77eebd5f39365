/* A layout holds every entry once, in blocks that keep to their limits. Low limits stand in for 2^32 entries. */
#include "graphs/cp/layout.h"
#include "tests/graphs/cases.h"

enum {
    ENTRIES = 120000
};

static uint64_t fingerprint(uint64_t out, uint64_t first, uint64_t second)
{
    uint64_t hash = (out * 1000003 + first) * UINT64_C(0x9e3779b97f4a7c15) + second;
    return (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

static uint64_t block_fingerprint(const struct layout *layout, const struct block *block)
{
    uint64_t sum = 0;
    int64_t entry = 0;
    for (int64_t s = block->segments.begin; s < block->segments.end; s++) {
        struct segment segment = layout->segments[s];
        ck_assert(segment.end > entry && segment.end - entry <= MTTKRP_MAX_SEGMENT &&
                  segment.row < range_length(block->rows));
        for (; entry < segment.end; entry++) {
            const char *bytes = layout->entries + (block->entries.begin + entry) * layout->entry_bytes;
            sum += fingerprint((uint64_t)block->rows.begin + segment.row, entry_row(bytes, layout->format, 0),
                               entry_row(bytes, layout->format, 1));
        }
    }
    ck_assert_int_eq(entry, range_length(block->entries));
    return sum;
}

START_TEST(holds_every_entry_once)
{
    const int64_t out_rows[] = {1, 7, 300, 50000};
    seed_random((uint64_t)_i);
    const int64_t shape[] = {out_rows[_i % 4], _i % 3 ? 65536 : 65537, 1 + random_below(5000)};
    polyad_tensor tensor = random_tensor(3, shape, ENTRIES, true);
    static uint32_t rows[3][ENTRIES];
    uint64_t expected = 0;
    for (int64_t entry = 0; entry < ENTRIES; entry++) {
        for (int mode = 0; mode < 3; mode++)
            rows[mode][entry] = (uint32_t)(entry ? index_at(&tensor, mode, entry) : shape[mode] - 1);
        expected += fingerprint(rows[0][entry], rows[1][entry], rows[2][entry]);
    }
    struct layout_request request = {
        .entries = ENTRIES,
        .out = {.rows = shape[0], .list = rows[0]},
        .factors = {{.rows = shape[1], .list = rows[1]}, {.rows = shape[2], .list = rows[2]}},
        .factor_count = 2,
        .row_bytes = 256,
        .result_row_bytes = 256,
        .row_cost = 100,
        .style = {1 + _i % 5, _i % 7 < 3, 1 + _i % 2 * 7, _i < 12 ? 1 << 23 : 2 + random_below(3000), 1 << 20}};
    struct layout layout = {0};
    assert_ok(polyad_layout_make(test_context(1 + _i % 5), &request, &layout));

    uint64_t found = 0;
    int64_t next_row = layout.tiling.head_rows;
    for (int64_t i = 0; i < layout.tiling.block_count; i++) {
        const struct block *block = &layout.tiling.blocks[i];
        bool in_head = i < layout.tiling.head_blocks;
        ck_assert_int_le(range_length(block->entries), request.style.most_block_entries);
        ck_assert_int_eq(in_head ? block->rows.end : block->rows.begin, next_row);
        next_row = block->rows.end;
        found += block_fingerprint(&layout, block);
    }
    ck_assert_int_eq(next_row, shape[0]);
    ck_assert_uint_eq(found, expected);
    polyad_layout_free(&layout);
    free_tensor(&tensor);
}
END_TEST

START_TEST(tiles_count_past_32_bits)
{
    const int64_t row_entries[] = {INT64_C(5) << 32, 1000, INT64_C(1) << 33, 7, 0, 3};
    struct tiling_rules rules = {.numa_nodes = 1,
                                 .workers = 4,
                                 .least_tile_work = 100,
                                 .most_block_entries = 1 << 23,
                                 .most_block_rows = 2,
                                 .most_tile_rows = 6};
    struct tiling tiling;
    assert_ok(polyad_tiling_cut(row_entries, LENGTH(row_entries), &rules, &tiling));
    ck_assert_int_eq(tiling.head_rows, 3);
    int64_t next = 0;
    for (int64_t i = 0; i < tiling.block_count; i++) {
        ck_assert(tiling.blocks[i].entries.begin == next && range_length(tiling.blocks[i].entries) <= 1 << 23);
        next = tiling.blocks[i].entries.end;
    }
    ck_assert_int_eq(next, (INT64_C(7) << 32) + 1010);
    polyad_free(tiling.blocks);
}
END_TEST

void add_layout_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "layout");
    tcase_add_loop_test(tests, holds_every_entry_once, 0, 24);
    tcase_add_test(tests, tiles_count_past_32_bits);
}
