/* The sparse MTTKRP: a segment's sum stays in registers while the rows of its entries are fetched. */
#include "backends/cpu/vector/vector.h"
#include "codelets/mttkrp.h"
#include "codelets/padded.h"

enum {
    MTTKRP_VECTORS = 8,
    /* With more factors than this, their number is not made a constant. */
    MTTKRP_UNROLLED_FACTORS = 3,
    /* Prefetching rows that a cache holds anyway slows the loop by half. */
    PREFETCH_ABOVE_BYTES = 24 << 20,
    ROW_LOOKAHEAD = 16,
    ENTRY_LOOKAHEAD_BYTES = 1024
};

/* One panel of the columns. */
struct mttkrp_panel {
    char *out;
    const char *factors[MTTKRP_MAX_FACTORS];
    int64_t row_bytes;
    const struct segment *segments, *segments_end;
    const char *entries;
    int64_t prefetching_entries; /* the first so many look ahead */
    bool prefetches_second;
    struct entry_format format;
    int factor_count;
};

/* What the switches make constant. */
struct mttkrp_shape {
    struct entry_format format;
    int factors, vectors;
};

INLINE const vector *fetch(const struct mttkrp_panel *panel, struct mttkrp_shape shape, const char *entry, int factor)
{
    const char *row = panel->factors[factor] + entry_row(entry, shape.format, factor) * panel->row_bytes;
    /* Keeps the address in one register: loads from base plus index cost more, and GCC spills for them. */
    __asm__("" : "+r"(row));
    return (const vector *)row;
}

INLINE void prefetch_row(const vector *row, int vectors)
{
    UNROLLED (int byte = 0; byte < vectors * VECTOR_BYTES; byte += CACHE_LINE)
        __builtin_prefetch((const char *)row + byte);
}

INLINE void add_entry(const struct mttkrp_panel *panel, struct mttkrp_shape shape, const char *entry, vector *sums)
{
    __builtin_prefetch(entry + ENTRY_LOOKAHEAD_BYTES);
    vector terms[MTTKRP_VECTORS];
    UNROLLED (int v = 0; v < shape.vectors; v++)
        terms[v] = (scalar)entry_value(entry, shape.format) - (vector){0};
#pragma GCC unroll 2
    for (int factor = shape.factors - 1; factor > 0; factor--) {
        const vector *row = fetch(panel, shape, entry, factor);
        UNROLLED (int v = 0; v < shape.vectors; v++)
            terms[v] *= row[v];
    }
    const vector *row = fetch(panel, shape, entry, 0);
    UNROLLED (int v = 0; v < shape.vectors; v++)
        sums[v] += terms[v] * row[v];
}

INLINE void mttkrp_loop(const struct mttkrp_panel *restrict panel, struct mttkrp_shape shape)
{
    const int64_t step = entry_bytes(shape.format, shape.factors);
    const char *entry = panel->entries;
    const char *const prefetching_end = entry + panel->prefetching_entries * step;
    for (const struct segment *segment = panel->segments; segment < panel->segments_end; segment++) {
        vector sums[MTTKRP_VECTORS];
        UNROLLED (int v = 0; v < shape.vectors; v++)
            sums[v] = (vector){0};
        const char *end = panel->entries + segment->end * step;
        if (end <= prefetching_end) {
            for (; entry < end; entry += step) {
                prefetch_row(fetch(panel, shape, entry + ROW_LOOKAHEAD * step, 0), shape.vectors);
                if (shape.factors > 1 && panel->prefetches_second)
                    prefetch_row(fetch(panel, shape, entry + ROW_LOOKAHEAD * step, 1), shape.vectors);
                add_entry(panel, shape, entry, sums);
            }
        } else {
            for (; entry < end; entry += step)
                add_entry(panel, shape, entry, sums);
        }
        vector *out = (vector *)(panel->out + segment->row * panel->row_bytes);
        UNROLLED (int v = 0; v < shape.vectors; v++)
            out[v] += sums[v];
    }
}

INLINE void mttkrp_with_factors(const struct mttkrp_panel *panel, int factors, int vectors)
{
    UNROLLED (int value_bytes = 4; value_bytes <= (int)sizeof(scalar); value_bytes += 4)
        UNROLLED (int index_bytes = 2; index_bytes <= 4; index_bytes += 2)
            if (panel->format.value_bytes == value_bytes && panel->format.index_bytes == index_bytes)
                mttkrp_loop(panel, (struct mttkrp_shape){
                                       {.value_bytes = value_bytes, .index_bytes = index_bytes}, factors, vectors});
}

INLINE void mttkrp_with_width(const struct mttkrp_panel *panel, int vectors)
{
    UNROLLED (int constant = 1; constant <= MTTKRP_UNROLLED_FACTORS; constant++)
        if (panel->factor_count == constant)
            mttkrp_with_factors(panel, constant, vectors);
    if (panel->factor_count > MTTKRP_UNROLLED_FACTORS)
        mttkrp_loop(panel, (struct mttkrp_shape){panel->format, panel->factor_count, vectors});
}

/* A function each, because registers are allocated badly in one as large as all of them together. */
#define MTTKRP_OF_WIDTH(vectors) \
    static void mttkrp_of_width_##vectors(const struct mttkrp_panel *restrict panel) \
    { \
        mttkrp_with_width(panel, vectors); \
    }
MTTKRP_OF_WIDTH(1)
MTTKRP_OF_WIDTH(2)
MTTKRP_OF_WIDTH(3)
MTTKRP_OF_WIDTH(4)
MTTKRP_OF_WIDTH(5)
MTTKRP_OF_WIDTH(6)
MTTKRP_OF_WIDTH(7)
MTTKRP_OF_WIDTH(8)

static struct mttkrp_panel make_panel(const polyad_call *call, int64_t first_column)
{
    const polyad_view *factors = &call->operands[MTTKRP_FACTORS];
    const polyad_view *segments = &call->operands[MTTKRP_SEGMENTS];
    struct mttkrp_panel panel = {.out = (char *)(row_at(&call->operands[MTTKRP_OUT], 0) + first_column),
                                 .row_bytes = factors->columns * (int64_t)sizeof(scalar),
                                 .segments = segments->address,
                                 .segments_end = (const struct segment *)segments->address + segments->rows,
                                 .entries = call->operands[MTTKRP_ENTRIES].address,
                                 .format = *(const struct entry_format *)call->arguments,
                                 .factor_count = call->operand_count - MTTKRP_FACTORS};
    for (int i = 0; i < panel.factor_count; i++)
        panel.factors[i] = (const char *)(row_at(&factors[i], 0) + first_column);
    if (view_bytes(&factors[0]) > PREFETCH_ABOVE_BYTES && call->operands[MTTKRP_ENTRIES].rows > ROW_LOOKAHEAD)
        panel.prefetching_entries = call->operands[MTTKRP_ENTRIES].rows - ROW_LOOKAHEAD;
    panel.prefetches_second = panel.factor_count > 1 && view_bytes(&factors[1]) > PREFETCH_ABOVE_BYTES;
    return panel;
}

static polyad_status mttkrp(const polyad_call *call)
{
    static void (*const of_width[MTTKRP_VECTORS])(const struct mttkrp_panel *) = {
        mttkrp_of_width_1, mttkrp_of_width_2, mttkrp_of_width_3, mttkrp_of_width_4,
        mttkrp_of_width_5, mttkrp_of_width_6, mttkrp_of_width_7, mttkrp_of_width_8};
    const polyad_view *out = &call->operands[MTTKRP_OUT];
    int64_t vectors = out->columns / VECTOR_LANES;
    memset(out->address, 0, (size_t)(out->rows * vectors) * VECTOR_BYTES);
    unsigned mode = flush_subnormals();
    for (int64_t v = 0, width = 0; v < vectors; v += width) {
        width = panel_width(vectors - v, MTTKRP_VECTORS);
        struct mttkrp_panel panel = make_panel(call, v * VECTOR_LANES);
        of_width[width - 1](&panel);
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}
