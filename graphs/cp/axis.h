/*
 * An axis is one mode, or several taken as one, with a row for each index, or tuple of indices, that has entries. Rows
 * are numbered from the most used to the least: the hot ones then share cache blocks, and the empty ones come last.
 */
#ifndef GRAPHS_CP_AXIS_H
#define GRAPHS_CP_AXIS_H

#include "graphs/ranges.h"
#include "graphs/tensor.h"

/* Which of 64 tuples occur, and how many before them do. */
struct tuple_word {
    uint64_t present;
    uint32_t before;
};

/* On several ranks a mode's rows are ordered by kind first. On one, all are private or empty. */
enum row_kind {
    ROW_HOT_COPY, /* has many entries here, and another rank owns it */
    ROW_HOT,
    ROW_COPY,
    ROW_SHARED, /* this rank owns it, and another has a copy */
    ROW_PRIVATE,
    ROW_EMPTY,     /* has no entry on any rank; this one keeps a given start's values */
    ROW_ELSEWHERE, /* this rank does not have it */
    ROW_KINDS
};

static inline bool is_copy(enum row_kind kind)
{
    return kind == ROW_HOT_COPY || kind == ROW_COPY;
}

struct axis {
    int mode_count;
    int modes[POLYAD_MAX_ORDER];
    int64_t rows;     /* with entries */
    uint32_t *row_of; /* each index of one mode, or each tuple that occurs; NULL for a dense tensor */
    int64_t kind_starts[ROW_KINDS + 1];

    /* With several modes: */
    struct tuple_word *words;
    uint32_t *members[POLYAD_MAX_ORDER]; /* for each of its modes, each row's row on that mode's own axis */
};

enum {
    AXIS_BATCH = 256
};

static inline int64_t row_of_index(const struct axis *axis, int64_t index)
{
    return axis->row_of ? axis->row_of[index] : index;
}

/* Makes the axis of one mode from the number of entries with each index, and their kinds or NULL. */
polyad_status polyad_axis_from_counts(struct axis *axis, int mode, const int64_t *counts, const uint8_t *kinds,
                                      int64_t size);

/* How many tuples the axis's modes could form. */
double polyad_axis_cells(const struct axis *axis, const polyad_tensor *tensor);

/* For an axis that has only its modes: counts its rows, but gives up soon after there are more than `most`. */
polyad_status polyad_axis_count_tuples(struct axis *axis, const polyad_tensor *tensor, int64_t most);

/* Completes an axis of several modes, given each mode's own axis. */
polyad_status polyad_axis_from_tuples(struct axis *axis, const polyad_tensor *tensor, const struct axis *mode_axes);

/* The rows of up to AXIS_BATCH entries. */
void polyad_axis_read(const struct axis *axis, const polyad_tensor *tensor, struct range entries, uint32_t *rows);

void polyad_axis_free(struct axis *axis);

#endif
