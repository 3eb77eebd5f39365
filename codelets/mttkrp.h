/* The sparse MTTKRP, and the layout of the entries that it reads. */
#ifndef CODELETS_MTTKRP_H
#define CODELETS_MTTKRP_H

#include <polyad/codelet.h>

#include <string.h>

enum {
    MTTKRP_MAX_FACTORS = 16,
    /* Longer sums would lose too much in f32. */
    MTTKRP_MAX_SEGMENT = 1024,
    /* Short enough that even a small tensor has one for every team of a GPU's threads. */
    MTTKRP_ORDERED_SEGMENT = 128
};

/* Entries that follow one another and go to the same row. A row can have any number of segments, anywhere. */
struct segment {
    uint32_t row;
    uint32_t end; /* of its entries; they begin where the previous segment's end */
};

/* An entry is its value, then its row of each factor, padded to 32-bit words. */
struct entry_format {
    int value_bytes; /* 4 or 8: a float, or the type of the factors */
    int index_bytes; /* 2 or 4 */
    /* For GPUs: segments in the order of their rows, each but a row's last with MTTKRP_ORDERED_SEGMENT entries. */
    bool ordered;
};

/*
 * (out, segments, entries, factors...), with an entry_format as arguments: each row of `out` becomes the sum, over its
 * entries, of the value times the element-wise product of the entry's rows of the factors. With partial results and
 * Khatri-Rao products among the factors, this is every step of a dimension tree. The longest factors should come first.
 */
extern const polyad_codelet polyad_codelet_mttkrp;

enum {
    MTTKRP_OUT,
    MTTKRP_SEGMENTS,
    MTTKRP_ENTRIES,
    MTTKRP_FACTORS
};

/* For `check`: the operands of an MTTKRP, or of a codelet like it whose factors have this many columns. */
polyad_status polyad_expect_entries(const polyad_call *call, const struct entry_format *format, int64_t columns);

/* What fetching one row of a matrix of this size costs, in bytes of a pass over memory. */
double polyad_fetch_cost(double rows, double row_bytes);

/* What an entry costs besides its fetches, in the same unit. */
#define MTTKRP_ENTRY_COST 8.0

static inline int entry_bytes(struct entry_format format, int factor_count)
{
    return (format.value_bytes + factor_count * format.index_bytes + 3) / 4 * 4;
}

static inline double entry_value(const char *entry, struct entry_format format)
{
    float narrow = 0;
    double wide = 0;
    if (format.value_bytes == sizeof narrow)
        return memcpy(&narrow, entry, sizeof narrow), narrow;
    return memcpy(&wide, entry, sizeof wide), wide;
}

static inline uint32_t entry_row(const char *entry, struct entry_format format, int factor)
{
    const void *rows = entry + format.value_bytes;
    return format.index_bytes == sizeof(uint16_t) ? ((const uint16_t *)rows)[factor] : ((const uint32_t *)rows)[factor];
}

static inline void set_entry_value(char *entry, struct entry_format format, double value)
{
    if (format.value_bytes == sizeof(float))
        memcpy(entry, &(float){(float)value}, sizeof(float));
    else
        memcpy(entry, &value, sizeof value);
}

static inline void set_entry_row(char *entry, struct entry_format format, int factor, uint32_t row)
{
    void *rows = entry + format.value_bytes;
    if (format.index_bytes == sizeof(uint16_t))
        ((uint16_t *)rows)[factor] = (uint16_t)row;
    else
        ((uint32_t *)rows)[factor] = row;
}

#endif
