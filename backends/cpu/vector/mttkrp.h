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
    polyad_view out, segments, entries;
    struct entry_format format;
    int factor_count;
    int distant_factors; /* how many of the first are prefetched */
    const scalar *factors[MTTKRP_MAX_FACTORS];
    int64_t strides[MTTKRP_MAX_FACTORS];
};

INLINE const vector *fetch(const struct mttkrp_panel *panel, const char *entry, struct entry_format format, int factor)
{
    return (const vector *)(panel->factors[factor] + entry_row(entry, format, factor) * panel->strides[factor]);
}

INLINE void prefetch_rows(const struct mttkrp_panel *panel, const char *entry, struct entry_format format, int vectors)
{
    for (int factor = 0; factor < panel->distant_factors; factor++)
        UNROLLED (int byte = 0; byte < vectors * VECTOR_BYTES; byte += CACHE_LINE)
            __builtin_prefetch((const char *)fetch(panel, entry, format, factor) + byte);
}

INLINE void add_entry(const struct mttkrp_panel *panel, const char *entry, struct entry_format format, int factors,
                      int vectors, vector *sums)
{
    scalar value = (scalar)entry_value(entry, format);
    vector terms[MTTKRP_VECTORS];
    const vector *row = fetch(panel, entry, format, 0);
    UNROLLED (int v = 0; v < vectors; v++)
        terms[v] = row[v];
    for (int factor = 1; factor < factors; factor++) {
        row = fetch(panel, entry, format, factor);
        UNROLLED (int v = 0; v < vectors; v++)
            terms[v] *= row[v];
    }
    UNROLLED (int v = 0; v < vectors; v++)
        sums[v] += value * terms[v];
}

INLINE void mttkrp_loop(const struct mttkrp_panel *restrict panel, struct entry_format format, int factors, int vectors)
{
    const int64_t step = panel->entries.stride * 4;
    const char *const first = panel->entries.address;
    const char *const last_with_lookahead = panel->distant_factors && panel->entries.rows > ROW_LOOKAHEAD
                                                ? first + (panel->entries.rows - ROW_LOOKAHEAD) * step
                                                : first;
    const char *entry = first;
    for (int64_t s = 0; s < panel->segments.rows; s++) {
        const struct segment *segment =
            (const void *)((const int32_t *)panel->segments.address + s * panel->segments.stride);
        vector sums[MTTKRP_VECTORS];
        UNROLLED (int v = 0; v < vectors; v++)
            sums[v] = (vector){0};
        for (const char *end = first + segment->end * step; entry < end; entry += step) {
            __builtin_prefetch(entry + ENTRY_LOOKAHEAD_BYTES);
            if (__builtin_expect(entry < last_with_lookahead, 0))
                prefetch_rows(panel, entry + ROW_LOOKAHEAD * step, format, vectors);
            add_entry(panel, entry, format, factors, vectors, sums);
        }
        vector *out = vectors_at(&panel->out, segment->row);
        UNROLLED (int v = 0; v < vectors; v++)
            out[v] += sums[v];
    }
}

INLINE void mttkrp_with_format(const struct mttkrp_panel *panel, int factors, int vectors)
{
    struct entry_format format = panel->format;
    bool narrow_values = format.value_bytes == 4;
    if (format.index_bytes == 2 && narrow_values)
        mttkrp_loop(panel, (struct entry_format){4, 2}, factors, vectors);
    else if (format.index_bytes == 2)
        mttkrp_loop(panel, (struct entry_format){8, 2}, factors, vectors);
    else if (narrow_values)
        mttkrp_loop(panel, (struct entry_format){4, 4}, factors, vectors);
    else
        mttkrp_loop(panel, (struct entry_format){8, 4}, factors, vectors);
}

INLINE void mttkrp_with_width(const struct mttkrp_panel *panel, int vectors)
{
    UNROLLED (int constant = 1; constant <= MTTKRP_UNROLLED_FACTORS; constant++)
        if (panel->factor_count == constant)
            mttkrp_with_format(panel, constant, vectors);
    if (panel->factor_count > MTTKRP_UNROLLED_FACTORS)
        mttkrp_loop(panel, panel->format, panel->factor_count, vectors);
}

static struct mttkrp_panel make_panel(const polyad_call *call, int64_t first_column)
{
    struct mttkrp_panel panel = {.out = call->operands[MTTKRP_OUT],
                                 .segments = call->operands[MTTKRP_SEGMENTS],
                                 .entries = call->operands[MTTKRP_ENTRIES],
                                 .format = *(const struct entry_format *)call->arguments,
                                 .factor_count = call->operand_count - MTTKRP_FACTORS};
    panel.out.address = row_at(&panel.out, 0) + first_column;
    for (int i = 0; i < panel.factor_count; i++) {
        const polyad_view *factor = &call->operands[MTTKRP_FACTORS + i];
        panel.factors[i] = row_at(factor, 0) + first_column;
        panel.strides[i] = factor->stride;
        if (view_bytes(factor) > PREFETCH_ABOVE_BYTES)
            panel.distant_factors = i + 1;
    }
    return panel;
}

static polyad_status mttkrp(const polyad_call *call)
{
    const polyad_view *out = &call->operands[MTTKRP_OUT];
    int64_t vectors = out->columns / LANES;
    for (int64_t row = 0; row < out->rows; row++)
        memset(row_at(out, row), 0, (size_t)vectors * VECTOR_BYTES);
    unsigned mode = flush_subnormals();
    for (int64_t v = 0, width = 0; v < vectors; v += width) {
        width = panel_width(vectors - v, MTTKRP_VECTORS);
        struct mttkrp_panel panel = make_panel(call, v * LANES);
        UNROLLED (int constant = 1; constant <= MTTKRP_VECTORS; constant++)
            if (width == constant)
                mttkrp_with_width(&panel, constant);
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}
