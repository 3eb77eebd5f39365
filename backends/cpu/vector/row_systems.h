/* Each row's normal equations: runs of its Khatri-Rao rows are gathered once, and summed in blocks of registers. */
#include "backends/cpu/vector/row_lanes.h"

enum {
    /* Entries that are summed in the working precision, from the first-level cache. Longer rows are summed in f64. */
    SHORT_RUN = 64,
    LONG_RUN = 128,
    LONG_RUN_ROW_BYTES = 128,
    /* Divides every padded width. */
    SYSTEM_ROWS = VECTOR_LANES < REGISTERS / 4 ? VECTOR_LANES : REGISTERS / 4,
    SYSTEM_VECTORS = 3
};

/* The row in hand. */
struct row_sums {
    int64_t rank, vectors;  /* in a row of the factors */
    int64_t most, count;    /* entries in a run, and in this one */
    vector *run, *weighted; /* their products, and those times their weights in A */
    vector *square;         /* the run's A, with b in the row after it */
    scalar corner;          /* its c */
    scalar *packed;         /* the same as a system, with room to overrun */
    double *totals;         /* of the runs so far */
    vector values[LONG_RUN / VECTOR_LANES];
    const char *upcoming[LONG_RUN]; /* the longest factor's rows for as many entries after the run */
};

/* Returns the bytes that the sums take. `workspace` may be NULL. */
static size_t row_sums_in(const polyad_call *call, char *workspace, struct row_sums *sums)
{
    const struct row_systems_arguments *given = call->arguments;
    int64_t columns = call->operands[MTTKRP_FACTORS].columns;
    int64_t system_vectors = call->operands[MTTKRP_OUT].columns / VECTOR_LANES + 2;
    sums->rank = given->rank;
    sums->vectors = columns / VECTOR_LANES;
    sums->most = sums->vectors * VECTOR_BYTES <= LONG_RUN_ROW_BYTES ? LONG_RUN : SHORT_RUN;
    if (workspace) {
        sums->run = (vector *)workspace;
        sums->weighted = sums->run + (given->targets.implicit ? sums->most * sums->vectors : 0);
        sums->square = sums->run + 2 * sums->most * sums->vectors;
        sums->packed = (scalar *)(sums->square + (columns + 1) * sums->vectors);
        sums->totals = (double *)(sums->packed + system_vectors * VECTOR_LANES);
    }
    return (size_t)((2 * sums->most + columns + 1) * sums->vectors + system_vectors) * sizeof(vector) +
           (size_t)system_vectors * sizeof(f64_vector);
}

size_t ROW_KERNEL(systems_bytes)(const polyad_call *call)
{
    return row_sums_in(call, NULL, &(struct row_sums){0});
}

INLINE void gather_with(const polyad_call *call, struct entry_format format, int factor_count, int64_t vectors,
                        int64_t first, struct row_sums *sums)
{
    const polyad_view longest = call->operands[MTTKRP_FACTORS];
    const int64_t step = entry_bytes(format, factor_count);
    const int64_t count = sums->count;
    const int64_t ahead = (first + 2 * count <= call->operands[MTTKRP_ENTRIES].rows ? count : 0) * step;
    const char *entry = (const char *)call->operands[MTTKRP_ENTRIES].address + first * step;
    vector *run = sums->run;
    for (int64_t k = 0; k < count; k++, entry += step) {
        const vector *rows[MTTKRP_MAX_FACTORS];
        sums->upcoming[k] = (const char *)row_at(&longest, entry_row(entry + ahead, format, 0));
        rows[0] = vectors_at(&longest, entry_row(entry, format, 0));
        for (int f = 1; f < factor_count; f++)
            rows[f] = vectors_at(&call->operands[MTTKRP_FACTORS + f], entry_row(entry, format, f));
        ((scalar *)sums->values)[k] = (scalar)entry_value(entry, format);
        for (int64_t v = 0; v < vectors; v++) {
            vector product = rows[0][v];
            for (int f = 1; f < factor_count; f++)
                product *= rows[f][v];
            *run++ = product;
        }
    }
}

static void gather_run(const polyad_call *call, int64_t first, struct row_sums *sums)
{
    const struct entry_format format = ((const struct row_systems_arguments *)call->arguments)->format;
    const struct entry_format plain = {sizeof(scalar), sizeof(uint32_t), true};
    int factor_count = call->operand_count - MTTKRP_FACTORS;
    bool is_plain =
        factor_count == 1 && format.value_bytes == plain.value_bytes && format.index_bytes == plain.index_bytes;
    sums->values[(sums->count - 1) / VECTOR_LANES] = (vector){0};
    if (is_plain && sums->vectors == 1)
        gather_with(call, plain, 1, 1, first, sums);
    else if (is_plain)
        gather_with(call, plain, 1, sums->vectors, first, sums);
    else if (factor_count == 2)
        gather_with(call, format, 2, sums->vectors, first, sums);
    else
        gather_with(call, format, factor_count, sums->vectors, first, sums);
}

/* Turns each value into its weight times its target, and finds c and the weighted products. */
static void weigh_run(const struct row_targets *targets, struct row_sums *sums)
{
    const int64_t count = sums->count;
    const int64_t vectors = sums->vectors;
    const vector *run = sums->run;
    vector *weighted = sums->weighted;
    const scalar *offsets = (const scalar *)run + sums->rank;
    for (int64_t k = 0; targets->offset && k < count; k++)
        ((scalar *)sums->values)[k] -= offsets[k * vectors * VECTOR_LANES];

    vector weights[LONG_RUN / VECTOR_LANES];
    vector corners = {0};
    for (int64_t b = 0; b * VECTOR_LANES < count; b++) {
        vector values = sums->values[b];
        weights[b] = weigh_values(targets, &values);
        sums->values[b] = (weights[b] + (scalar)targets->implicit) * values;
        corners += sums->values[b] * values;
    }
    sums->corner = sum_of_lanes(corners);
    for (int64_t v = 0; targets->implicit && v < vectors; v++)
        for (int64_t k = 0; k < count; k++)
            weighted[k * vectors + v] = ((const scalar *)weights)[k] * run[k * vectors + v];
}

/* Meanwhile block number n fetches the nth cache line of each upcoming row, so that waiting and arithmetic overlap. */
INLINE void sum_block(const struct row_sums *sums, int64_t number, int64_t first_row, int rows, int64_t first_vector,
                      int vectors)
{
    const int64_t fetched = number * CACHE_LINE < sums->vectors * VECTOR_BYTES ? number * CACHE_LINE : 0;
    const int64_t step = sums->vectors;
    const vector *across = sums->weighted + first_vector;
    const scalar *down = (const scalar *)sums->run + first_row;
    vector block[VECTOR_LANES][SYSTEM_VECTORS];
    UNROLLED (int i = 0; i < rows; i++)
        UNROLLED (int v = 0; v < vectors; v++)
            block[i][v] = (vector){0};
    for (int64_t k = 0; k < sums->count; k++, across += step, down += step * VECTOR_LANES) {
        fetch_soon(sums->upcoming[k] + fetched);
        UNROLLED (int i = 0; i < rows; i++)
            UNROLLED (int v = 0; v < vectors; v++)
                block[i][v] += down[i] * across[v];
    }
    vector *square = sums->square + first_row * step + first_vector;
    UNROLLED (int i = 0; i < rows; i++)
        UNROLLED (int v = 0; v < vectors; v++)
            square[i * step + v] = block[i][v];
}

/* The rows that need only their first vector are one block, of just their height. */
static void sum_square(const struct row_sums *sums)
{
    int64_t first_rows = sums->rank < VECTOR_LANES ? sums->rank + sums->rank % 2 : VECTOR_LANES;
    UNROLLED (int constant = 2; constant <= VECTOR_LANES; constant += 2)
        if (first_rows == constant)
            sum_block(sums, 0, 0, constant, 0, 1);
    for (int64_t row = VECTOR_LANES, number = 1; row < sums->rank; row += SYSTEM_ROWS) {
        int64_t vectors = row / VECTOR_LANES + 1;
        for (int64_t v = 0, width = 0; v < vectors; v += width, number++) {
            width = panel_width(vectors - v, SYSTEM_VECTORS);
            UNROLLED (int constant = 2; constant <= SYSTEM_VECTORS; constant++)
                if (width == constant)
                    sum_block(sums, number, row, SYSTEM_ROWS, v, constant);
        }
    }
}

static void sum_right_side(const struct row_sums *sums)
{
    const scalar *values = (const scalar *)sums->values;
    for (int64_t v = 0; v < sums->vectors; v++) {
        /* Several sums, so that one addition need not wait for the last. */
        vector parts[4] = {{0}};
        int64_t k = 0;
        for (; k + 4 <= sums->count; k += 4)
            UNROLLED (int part = 0; part < 4; part++)
                parts[part] += values[k + part] * sums->run[(k + part) * sums->vectors + v];
        for (; k < sums->count; k++)
            parts[0] += values[k] * sums->run[k * sums->vectors + v];
        sums->square[sums->rank * sums->vectors + v] = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    }
}

/* Each row is copied in whole vectors, and the next one overwrites what was too much. */
static void pack_square(const struct row_sums *sums)
{
    const int64_t rank = sums->rank;
    const vector *from = sums->square;
    scalar *to = sums->packed;
    for (int64_t i = 0; i <= rank; to += ++i, from += sums->vectors)
        for (int64_t j = 0; j <= i && j < rank; j += VECTOR_LANES)
            *(vector *)(to + j) = from[j / VECTOR_LANES];
    to[-1] = sums->corner;
    *(vector *)to = (vector){0};
}

/* Leaves the sums in `packed`, up to the end of the vector that holds c. */
static void sum_entries(const polyad_call *call, int64_t first, int64_t end, struct row_sums *sums)
{
    int64_t length = end - first > sums->most ? system_row_start(sums->rank + 1) : 0;
    for (int64_t j = 0; j < length; j += VECTOR_LANES)
        *(f64_vector *)(sums->totals + j) = (f64_vector){0};
    /* The runs are even, since each fetches as many entries for the next. */
    for (; first < end; first += sums->count) {
        sums->count = panel_width(end - first, (int)sums->most);
        gather_run(call, first, sums);
        weigh_run(&((const struct row_systems_arguments *)call->arguments)->targets, sums);
        sum_square(sums);
        sum_right_side(sums);
        pack_square(sums);
        for (int64_t j = 0; j < length; j += VECTOR_LANES)
            add_to_f64(sums->totals + j, *(const vector *)(sums->packed + j));
    }
    for (int64_t j = 0; j < length; j += VECTOR_LANES)
        *(vector *)(sums->packed + j) = __builtin_convertvector(*(const f64_vector *)(sums->totals + j), vector);
}

static void add_entries(const polyad_call *call, int64_t first, int64_t end, struct row_sums *sums, scalar *system)
{
    sum_entries(call, first, end, sums);
    int64_t length = system_row_start(sums->rank + 1);
    int64_t j = 0;
    for (; j < length && j + VECTOR_LANES <= call->operands[MTTKRP_OUT].columns; j += VECTOR_LANES)
        *(vector *)(system + j) += *(const vector *)(sums->packed + j);
    for (; j < length; j++)
        system[j] += sums->packed[j];
}

/* Element (i, j) of a system, as the baseline finds it: by a plain loop over the entries. */
INLINE scalar sum_element(const polyad_call *call, int64_t first, int64_t end, int64_t i, int64_t j)
{
    const struct row_systems_arguments given = *(const struct row_systems_arguments *)call->arguments;
    const polyad_view factor = call->operands[MTTKRP_FACTORS];
    const int64_t step = entry_bytes(given.format, 1);
    scalar sum = 0;
    for (int64_t e = first; e < end; e++) {
        const char *entry = (const char *)call->operands[MTTKRP_ENTRIES].address + e * step;
        const scalar *row = row_at(&factor, entry_row(entry, given.format, 0));
        if (i < given.rank && !given.targets.implicit) {
            sum += row[i] * row[j];
            continue;
        }
        scalar value = (scalar)entry_value(entry, given.format);
        scalar weight =
            given.targets.implicit ? (scalar)(given.targets.alpha * fabs((double)value) + (i == given.rank)) : 1;
        scalar target =
            given.targets.implicit ? (scalar)(value > 0) : value - (given.targets.offset ? row[given.rank] : 0);
        sum += weight * (i < given.rank ? row[i] : target) * (j < given.rank ? row[j] : target);
    }
    return sum;
}

static void add_entries_plainly(const polyad_call *call, int64_t first, int64_t end, int64_t rank, scalar *system)
{
    for (int64_t i = 0; i < rank; i++)
        for (int64_t j = 0; j <= i; j++)
            *system++ += sum_element(call, first, end, i, j);
    for (int64_t j = 0; j <= rank; j++)
        *system++ += sum_element(call, first, end, rank, j);
}

polyad_status ROW_KERNEL(systems)(const polyad_call *call)
{
    const polyad_view *systems = &call->operands[MTTKRP_OUT];
    const struct segment *segments = call->operands[MTTKRP_SEGMENTS].address;
    int64_t segment_count = call->operands[MTTKRP_SEGMENTS].rows;
    bool is_baseline = ((const struct row_systems_arguments *)call->arguments)->method == SYSTEMS_BASELINE;
    struct row_sums sums = {0};
    row_sums_in(call, call->workspace, &sums);
    memset(systems->address, 0, (size_t)(systems->rows * systems->columns) * sizeof(scalar));
    unsigned mode = flush_subnormals();
    for (int64_t s = 0, first = 0; s < segment_count; s++) {
        int64_t end = segments[s].end;
        if (end == first || (s + 1 < segment_count && segments[s + 1].row == segments[s].row))
            continue;
        if (is_baseline)
            add_entries_plainly(call, first, end, sums.rank, row_at(systems, segments[s].row));
        else
            add_entries(call, first, end, &sums, row_at(systems, segments[s].row));
        first = end;
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}
