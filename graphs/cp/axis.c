#include "graphs/cp/axis.h"

enum {
    /* Counts are compared by their leading bits only, which lets one counting sort order them. */
    COUNT_BITS = 5,
    COUNT_CLASSES = 64 << COUNT_BITS
};

static int count_class(int64_t count)
{
    int dropped = (int)larger(0, 63 - __builtin_clzll((uint64_t)count | 1) - COUNT_BITS);
    return (dropped << COUNT_BITS) + (int)(count >> dropped);
}

static polyad_status order_rows(struct axis *axis, const int64_t *counts, int64_t size)
{
    POLYAD_TRY(polyad_allocate(&axis->row_of, size, sizeof *axis->row_of, "ordering a mode's slices"));
    uint32_t next_row[COUNT_CLASSES] = {0};
    for (int64_t i = 0; i < size; i++)
        next_row[count_class(counts[i])]++;
    axis->rows = size - next_row[0];
    uint32_t row = 0;
    for (int class = COUNT_CLASSES - 1; class >= 0; class --) {
        row += next_row[class];
        next_row[class] = row - next_row[class];
    }
    for (int64_t i = 0; i < size; i++)
        axis->row_of[i] = next_row[count_class(counts[i])]++;
    return POLYAD_OK;
}

/* Rows of one kind keep their order. */
static polyad_status group_by_kind(struct axis *axis, const uint8_t *kinds, int64_t size)
{
    uint32_t *moved = NULL; /* each row's kind, and then its new number */
    POLYAD_TRY(polyad_allocate(&moved, size, sizeof *moved, "ordering a mode's slices"));
    int64_t next_row[ROW_KINDS] = {0};
    for (int64_t i = 0; i < size; i++)
        next_row[moved[axis->row_of[i]] = kinds[i]]++;
    for (int kind = 0; kind < ROW_KINDS; kind++) {
        axis->kind_starts[kind + 1] = axis->kind_starts[kind] + next_row[kind];
        next_row[kind] = axis->kind_starts[kind];
    }
    for (int64_t row = 0; row < size; row++)
        moved[row] = (uint32_t)next_row[moved[row]]++;
    for (int64_t i = 0; i < size; i++)
        axis->row_of[i] = moved[axis->row_of[i]];
    polyad_free(moved);
    return POLYAD_OK;
}

polyad_status polyad_axis_from_counts(struct axis *axis, int mode, const int64_t *counts, const uint8_t *kinds,
                                      int64_t size)
{
    *axis = (struct axis){.mode_count = 1, .modes = {mode}};
    POLYAD_TRY(order_rows(axis, counts, size));
    axis->kind_starts[ROW_EMPTY] = axis->rows;
    axis->kind_starts[ROW_ELSEWHERE] = axis->kind_starts[ROW_KINDS] = size;
    return kinds ? group_by_kind(axis, kinds, size) : POLYAD_OK;
}

double polyad_axis_cells(const struct axis *axis, const polyad_tensor *tensor)
{
    double cells = 1;
    for (int i = 0; i < axis->mode_count; i++)
        cells *= (double)tensor->shape[axis->modes[i]];
    return cells;
}

static int64_t word_count(const struct axis *axis, const polyad_tensor *tensor)
{
    return (int64_t)(polyad_axis_cells(axis, tensor) / 64) + 1;
}

static struct range batch_at(const polyad_tensor *tensor, int64_t entry)
{
    return (struct range){entry, smaller(entry + AXIS_BATCH, tensor->entries)};
}

/* Each entry's place among all tuples that the modes could form. */
static void read_cells(const struct axis *axis, const polyad_tensor *tensor, struct range entries,
                       uint64_t *restrict cells)
{
    for (int64_t i = 0; i < range_length(entries); i++)
        cells[i] = tensor_index(tensor, axis->modes[0], entries.begin + i);
    for (int m = 1; m < axis->mode_count; m++)
        for (int64_t i = 0; i < range_length(entries); i++)
            cells[i] = cells[i] * (uint64_t)tensor->shape[axis->modes[m]] +
                       tensor_index(tensor, axis->modes[m], entries.begin + i);
}

/* Baseline x86-64 has no instruction for this, and the compiler's routine is a call. */
static uint32_t count_bits(uint64_t bits)
{
    bits -= bits >> 1 & UINT64_C(0x5555555555555555);
    bits = (bits & UINT64_C(0x3333333333333333)) + (bits >> 2 & UINT64_C(0x3333333333333333));
    return (uint32_t)(((bits + (bits >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f)) * UINT64_C(0x0101010101010101) >> 56);
}

/* Each entry's place among the tuples that occur. */
static void read_tuples(const struct axis *axis, const polyad_tensor *tensor, struct range entries,
                        uint64_t *restrict tuples)
{
    read_cells(axis, tensor, entries, tuples);
    for (int64_t i = 0; i < range_length(entries); i++) {
        struct tuple_word word = axis->words[tuples[i] / 64];
        tuples[i] = word.before + count_bits(word.present & ((UINT64_C(1) << tuples[i] % 64) - 1));
    }
}

void polyad_axis_read(const struct axis *axis, const polyad_tensor *tensor, struct range entries,
                      uint32_t *restrict rows)
{
    if (axis->mode_count == 1) {
        for (int64_t i = 0; i < range_length(entries); i++)
            rows[i] = axis->row_of[tensor_index(tensor, axis->modes[0], entries.begin + i)];
        return;
    }
    uint64_t tuples[AXIS_BATCH];
    read_tuples(axis, tensor, entries, tuples);
    for (int64_t i = 0; i < range_length(entries); i++)
        rows[i] = axis->row_of[tuples[i]];
}

static polyad_status mark_tuples(struct axis *axis, const polyad_tensor *tensor, int64_t most)
{
    POLYAD_TRY(polyad_allocate(&axis->words, word_count(axis, tensor), sizeof *axis->words, "counting fibres"));
    int64_t found = 0;
    for (int64_t entry = 0; entry < tensor->entries && found <= most; entry += AXIS_BATCH) {
        struct range batch = batch_at(tensor, entry);
        uint64_t cells[AXIS_BATCH];
        read_cells(axis, tensor, batch, cells);
        for (int64_t i = 0; i < range_length(batch); i++) {
            uint64_t *present = &axis->words[cells[i] / 64].present;
            found += (int64_t)(~*present >> cells[i] % 64 & 1);
            *present |= UINT64_C(1) << cells[i] % 64;
        }
    }
    axis->rows = found;
    return POLYAD_OK;
}

polyad_status polyad_axis_count_tuples(struct axis *axis, const polyad_tensor *tensor, int64_t most)
{
    polyad_status status = mark_tuples(axis, tensor, most);
    polyad_free(axis->words);
    axis->words = NULL;
    return status;
}

static polyad_status order_tuples(struct axis *axis, const polyad_tensor *tensor)
{
    for (int64_t word = 1; word < word_count(axis, tensor); word++)
        axis->words[word].before = axis->words[word - 1].before + count_bits(axis->words[word - 1].present);
    int64_t *counts = NULL;
    POLYAD_TRY(polyad_allocate(&counts, axis->rows, sizeof *counts, "counting fibres"));
    for (int64_t entry = 0; entry < tensor->entries; entry += AXIS_BATCH) {
        struct range batch = batch_at(tensor, entry);
        uint64_t tuples[AXIS_BATCH];
        read_tuples(axis, tensor, batch, tuples);
        for (int64_t i = 0; i < range_length(batch); i++)
            counts[tuples[i]]++;
    }
    polyad_status status = order_rows(axis, counts, axis->rows);
    polyad_free(counts);
    return status;
}

static void list_members(struct axis *axis, const polyad_tensor *tensor, const struct axis *mode_axes)
{
    const uint32_t *row = axis->row_of;
    int64_t words = word_count(axis, tensor);
    for (int64_t word = 0; word < words; word++) {
        for (uint64_t left = axis->words[word].present; left; left &= left - 1, row++) {
            int64_t cell = word * 64 + __builtin_ctzll(left);
            for (int m = axis->mode_count - 1; m >= 0; m--) {
                int mode = axis->modes[m];
                axis->members[m][*row] = mode_axes[mode].row_of[cell % tensor->shape[mode]];
                cell /= tensor->shape[mode];
            }
        }
    }
}

polyad_status polyad_axis_from_tuples(struct axis *axis, const polyad_tensor *tensor, const struct axis *mode_axes)
{
    POLYAD_TRY(mark_tuples(axis, tensor, tensor->entries));
    POLYAD_TRY(order_tuples(axis, tensor));
    for (int m = 0; m < axis->mode_count; m++)
        POLYAD_TRY(polyad_allocate(&axis->members[m], axis->rows, sizeof(uint32_t), "listing fibres"));
    list_members(axis, tensor, mode_axes);
    return POLYAD_OK;
}

void polyad_axis_free(struct axis *axis)
{
    polyad_free(axis->row_of);
    polyad_free(axis->words);
    for (int m = 0; m < axis->mode_count; m++)
        polyad_free(axis->members[m]);
    *axis = (struct axis){0};
}
