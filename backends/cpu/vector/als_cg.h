/*
 * Conjugate gradients on a recommender's rows. A row's entries go in batches of one for each lane, so that a batch's
 * dot products fold into one vector, and its fixed rows are still in the first cache when their multiples are added.
 * The second cache sets the pace, so odd passes go backwards, and begin with what the last pass left in the first.
 * At high ranks short rows take their steps in groups, which then read the shared matrix only once for each.
 */
#include "backends/cpu/vector/row_lanes.h"

enum {
    /*
     * A short row's fixed rows stay in the second cache, and each of so many passes over them fetches a share of the
     * next row's. A pass over a long row fetches its own, some batches ahead.
     */
    FETCHING_PASSES = VECTOR_LANES < 4 ? VECTOR_LANES : 4,
    SHORT_ROW_BYTES = 384 << 10,
    BATCHES_AHEAD = 2,
    CG_PANEL = 4,
    CG_GROUP = 4,
    GROUP_PANEL = REGISTERS / 8,
    /* Of a shared matrix that stays in the first cache, and of a group's fixed rows, which must stay in the second. */
    CACHED_SHARED_BYTES = 32 << 10,
    GROUP_BYTES = 512 << 10
};

typedef const vector *batch_rows[VECTOR_LANES];

/* One row's. */
struct cg_state {
    int64_t vectors; /* in a row */
    vector *solution, *residual, *direction, *product;
    vector *constant; /* the part of the product that does not come from the entries */

    /* These are the whole group's. */
    vector *zeros;    /* the fixed row of the entries that fill up a last batch */
    vector *unknowns; /* 1 for each, and 0 for the offset and the padding */
    int64_t shared_batches;
    vector *shared;
    batch_rows *shared_rows;

    struct als_row row;
    int64_t batches;
    vector *weights, *targets;
    batch_rows *rows; /* and after them those of as many later entries, to fetch */
    bool is_short, has_ended;
    double loss, first_squares, squares;
    scalar curvature;
};

static int cg_group_size(const polyad_call *call)
{
    int64_t row_bytes = call->operands[ALS_FIXED].columns * (int64_t)sizeof(scalar);
    int64_t longest = ((const struct als_arguments *)call->arguments)->longest;
    bool gains = call->operands[ALS_SHARED].rows * row_bytes > CACHED_SHARED_BYTES;
    return gains && CG_GROUP * longest * row_bytes <= GROUP_BYTES ? CG_GROUP : 1;
}

/* Returns the bytes that the group's states take. `workspace` may be NULL. */
static size_t cg_states_in(const polyad_call *call, char *workspace, struct cg_state *group)
{
    int64_t columns = call->operands[ALS_FIXED].columns, vectors = columns / VECTOR_LANES;
    int64_t most_batches = ((const struct als_arguments *)call->arguments)->longest / VECTOR_LANES + 1;
    int64_t shared_batches = call->operands[ALS_SHARED].rows ? vectors : 0, size = cg_group_size(call);
    int64_t common_vectors = 2 * vectors + shared_batches * columns;
    int64_t own_vectors = (CG_VECTORS + 1) * vectors + 2 * most_batches, own_batches = 2 * most_batches + BATCHES_AHEAD;
    for (int i = 0; workspace && i < size; i++) {
        struct cg_state *cg = &group[i];
        *cg = (struct cg_state){.vectors = vectors, .zeros = (vector *)workspace, .shared_batches = shared_batches};
        cg->unknowns = cg->zeros + vectors;
        cg->shared = cg->unknowns + vectors;
        cg->solution = cg->zeros + common_vectors + i * own_vectors;
        cg->residual = cg->solution + vectors;
        cg->direction = cg->residual + vectors;
        cg->product = cg->direction + vectors;
        cg->constant = cg->product + vectors;
        cg->weights = cg->constant + vectors;
        cg->targets = cg->weights + most_batches;
        cg->shared_rows = (batch_rows *)(cg->zeros + common_vectors + size * own_vectors);
        cg->rows = cg->shared_rows + shared_batches + i * own_batches;
    }
    return (size_t)(common_vectors + size * own_vectors) * sizeof(vector) +
           (size_t)(shared_batches + size * own_batches) * sizeof(batch_rows);
}

size_t ROW_KERNEL(als_cg_bytes)(const polyad_call *call)
{
    return cg_states_in(call, NULL, NULL);
}

static void cg_load_constants(const polyad_call *call, const struct cg_state *cg)
{
    const polyad_view *shared = &call->operands[ALS_SHARED];
    int64_t rank = ((const struct als_arguments *)call->arguments)->rank;
    for (int64_t i = 0; i < shared->columns; i++) {
        ((scalar *)cg->zeros)[i] = 0;
        ((scalar *)cg->unknowns)[i] = i < rank ? 1 : 0;
    }
    for (int64_t i = 0; i < cg->shared_batches * VECTOR_LANES; i++) {
        scalar *row = (scalar *)(cg->shared + i * cg->vectors);
        cg->shared_rows[i / VECTOR_LANES][i % VECTOR_LANES] = (const vector *)row;
        int64_t known = i < rank ? rank : 0;
        for (int64_t j = 0; j < known; j++)
            row[j] = (scalar)((const double *)shared->address)[i * shared->stride + j];
        memset(row + known, 0, (size_t)(shared->columns - known) * sizeof *row);
    }
}

/* `next` is the row that will take its place. */
static void cg_load_row(const polyad_call *call, int64_t index, int64_t next, struct cg_state *cg)
{
    const struct als_arguments *given = call->arguments;
    const polyad_view fixed = call->operands[ALS_FIXED];
    const polyad_view *entries = &call->operands[ALS_ENTRIES];
    const struct entry_format format = als_entry_format(sizeof(scalar) == 4 ? POLYAD_F32 : POLYAD_F64);
    int64_t count = als_begin(call, index + 1) - als_begin(call, index);
    int64_t step = entries->stride * (int64_t)sizeof(int32_t);
    const char *entry = (const char *)entries->address + als_begin(call, index) * step;
    const vector **rows = (const vector **)cg->rows;
    scalar *values = (scalar *)cg->targets;
    cg->batches = pieces_of(count, VECTOR_LANES);
    for (int64_t e = 0; e < count; e++, entry += step) {
        rows[e] = vectors_at(&fixed, entry_row(entry, format, 0));
        values[e] = (scalar)entry_value(entry, format);
    }
    for (int64_t e = count; e < cg->batches * VECTOR_LANES; e++) {
        rows[e] = cg->zeros;
        values[e] = 0;
    }
    cg->is_short = given->steps > 0 && count * cg->vectors * VECTOR_BYTES <= SHORT_ROW_BYTES;
    rows += cg->batches * VECTOR_LANES;
    int64_t later = als_begin(call, lesser(next, call->operands[ALS_FACTOR].rows));
    entry = (const char *)entries->address + later * step;
    for (int64_t e = 0; e < (cg->is_short ? cg->batches : BATCHES_AHEAD) * VECTOR_LANES; e++)
        rows[e] = later + e < entries->rows ? vectors_at(&fixed, entry_row(entry + e * step, format, 0)) : cg->zeros;
    for (int64_t b = 0; b < cg->batches; b++)
        cg->weights[b] = weigh_values(&given->targets, &cg->targets[b]);

    cg->row = als_row_at(call, index);
    const struct als_row *row = &cg->row;
    /* In the order of the unknowns, and with a 1 to take in each entry's offset. */
    scalar *solution = (scalar *)cg->solution;
    memcpy(solution, row->values, (size_t)cg->vectors * sizeof(vector));
    if (row->biases) {
        solution[row->rank - 1] = row->values[row->rank];
        solution[row->rank] = 1;
    }
}

/* Without this the compiler keeps a whole batch's addresses, in vector registers, and moving them out is slow. */
INLINE const vector *read_afresh(const vector *const *address)
{
    return *(const vector *const volatile *)address;
}

INLINE void dots_in_panel(const batch_rows rows, const vector *with, int64_t first, int width, vector *sums,
                          const vector *const *upcoming, int fetched)
{
    UNROLLED (int e = 0; e < VECTOR_LANES; e++) {
        const vector *row = read_afresh(&rows[e]) + first;
        UNROLLED (int v = 0; v < width; v++)
            sums[e] += row[v] * with[first + v];
        if (e % (VECTOR_LANES / fetched) == 0) {
            const vector *later = read_afresh(&upcoming[e / (VECTOR_LANES / fetched)]) + first;
            UNROLLED (int v = 0; v < width; v += CACHE_LINE / VECTOR_BYTES)
                fetch_soon(later + v);
        }
    }
}

/* Also fetches so many of the upcoming rows. */
INLINE vector batch_dots(const batch_rows rows, const vector *with, int64_t vectors, const vector *const *upcoming,
                         int fetched)
{
    vector sums[VECTOR_LANES];
    UNROLLED (int e = 0; e < VECTOR_LANES; e++)
        sums[e] = (vector){0};
    int64_t v = 0;
    for (; v + CG_PANEL <= vectors; v += CG_PANEL)
        dots_in_panel(rows, with, v, CG_PANEL, sums, upcoming, fetched);
    for (; v < vectors; v++)
        dots_in_panel(rows, with, v, 1, sums, upcoming, fetched);
    return fold_square(sums);
}

static vector cg_scores(const struct cg_state *cg, int pass, int64_t batch, const vector *with)
{
    const int share = VECTOR_LANES / FETCHING_PASSES;
    const vector *const *later = (const vector *const *)(cg->rows + cg->batches);
    if (cg->is_short)
        return batch_dots(cg->rows[batch], with, cg->vectors,
                          later + (pass % FETCHING_PASSES * cg->batches + batch) * share, share);
    int64_t ahead = batch + (pass % 2 ? -BATCHES_AHEAD : BATCHES_AHEAD);
    return batch_dots(cg->rows[batch], with, cg->vectors, cg->rows[ahead < 0 ? 0 : ahead], VECTOR_LANES);
}

INLINE void add_in_panel(const batch_rows rows, const scalar *multiples, vector *sums, int64_t first, int width)
{
    /* Two sums, so that one addition need not wait for the last. */
    vector halves[2][CG_PANEL];
    UNROLLED (int v = 0; v < width; v++) {
        halves[0][v] = sums[first + v];
        halves[1][v] = (vector){0};
    }
    UNROLLED (int e = 0; e < VECTOR_LANES; e++) {
        const vector *row = read_afresh(&rows[e]) + first;
        UNROLLED (int v = 0; v < width; v++)
            halves[e % 2][v] += multiples[e] * row[v];
    }
    UNROLLED (int v = 0; v < width; v++)
        sums[first + v] = halves[0][v] + halves[1][v];
}

/* Adds each row times its lane of `multiples`. */
static void batch_add(const batch_rows rows, const vector *multiples, vector *sums, int64_t vectors)
{
    int64_t v = 0;
    for (; v + CG_PANEL <= vectors; v += CG_PANEL)
        add_in_panel(rows, (const scalar *)multiples, sums, v, CG_PANEL);
    for (; v < vectors; v++)
        add_in_panel(rows, (const scalar *)multiples, sums, v, 1);
}

static scalar cg_dot(const struct cg_state *cg, const vector *a, const vector *b)
{
    vector sum = {0};
    for (int64_t v = 0; v < cg->vectors; v++)
        sum += a[v] * b[v];
    return sum_of_lanes(sum);
}

static inline int64_t in_turn(int pass, int64_t turn, int64_t count)
{
    return pass % 2 ? count - 1 - turn : turn;
}

/* What pass 0 multiplies, and what the later ones do. */
static inline const vector *cg_operand(const struct cg_state *cg, int pass)
{
    return pass ? cg->direction : cg->solution;
}

INLINE void add_shared_in_panel(const struct cg_state *group, int pass, int64_t first, int width)
{
    const scalar *x[CG_GROUP];
    vector sums[CG_GROUP][GROUP_PANEL];
    UNROLLED (int i = 0; i < CG_GROUP; i++) {
        x[i] = (const scalar *)cg_operand(&group[i], pass);
        UNROLLED (int v = 0; v < width; v++)
            sums[i][v] = group[i].constant[first + v];
    }
    const vector *shared = group->shared + first;
    for (int k = 0; k < group->row.rank; k++, shared += group->vectors)
        UNROLLED (int i = 0; i < CG_GROUP; i++)
            UNROLLED (int v = 0; v < width; v++)
                sums[i][v] += x[i][k] * shared[v];
    UNROLLED (int i = 0; i < CG_GROUP; i++)
        UNROLLED (int v = 0; v < width; v++)
            group[i].constant[first + v] = sums[i][v];
}

static void cg_add_shared_to_group(const struct cg_state *group, int pass)
{
    for (int64_t v = 0, width = 0; v < group->vectors; v += width) {
        width = panel_width(group->vectors - v, GROUP_PANEL);
        UNROLLED (int constant = 1; constant <= GROUP_PANEL; constant++)
            if (width == constant)
                add_shared_in_panel(group, pass, v, constant);
    }
}

/* constant = (shared + ridge I) x, for each of a whole group or for one row. */
static void cg_multiply_constants(const struct cg_state *group, int count, int pass)
{
    for (const struct cg_state *cg = group; cg < group + count; cg++)
        for (int64_t v = 0; v < cg->vectors; v++)
            cg->constant[v] = (scalar)cg->row.ridge * cg_operand(cg, pass)[v] * cg->unknowns[v];
    if (count == CG_GROUP)
        cg_add_shared_to_group(group, pass);
    for (int64_t turn = 0; count == 1 && turn < group->shared_batches; turn++) {
        int64_t b = in_turn(pass, turn, group->shared_batches);
        batch_add(group->shared_rows[b], &cg_operand(group, pass)[b], group->constant, group->vectors);
    }
}

static void cg_clear_product(const struct cg_state *cg)
{
    for (int64_t v = 0; v < cg->vectors; v++)
        cg->product[v] = cg->zeros[v];
}

/* And the row's loss. The constant part must have been multiplied. */
static void cg_find_residual(struct cg_state *cg, scalar implicit)
{
    cg_clear_product(cg);
    vector losses = {0};
    vector errors = {0};
    for (int64_t b = 0; b < cg->batches; b++) {
        vector scores = cg_scores(cg, 0, b, cg->solution);
        vector error = scores - cg->targets[b];
        vector weighted = (cg->weights[b] + implicit) * error;
        vector multiples = weighted - implicit * scores;
        losses += weighted * error - implicit * scores * scores;
        errors += error * error;
        batch_add(cg->rows[b], &multiples, cg->product, cg->vectors);
    }
    for (int64_t v = 0; v < cg->vectors; v++)
        cg->direction[v] = cg->residual[v] = -(cg->product[v] + cg->constant[v]) * cg->unknowns[v];
    cg->row.tally[TALLY_ERROR] += sum_of_lanes(errors);
    cg->loss = (double)cg_dot(cg, cg->constant, cg->solution) + sum_of_lanes(losses);
    cg->first_squares = cg->squares = cg_dot(cg, cg->residual, cg->residual);
    cg->has_ended = false;
}

/* Finds the entries' part of the curvature along the direction. The last step needs no more than that. */
static void cg_multiply_entries(struct cg_state *cg, int step, bool is_last)
{
    cg_clear_product(cg);
    vector curvatures = {0};
    for (int64_t turn = 0; turn < cg->batches; turn++) {
        int64_t b = in_turn(step, turn, cg->batches);
        vector scores = cg_scores(cg, step, b, cg->direction);
        vector multiples = cg->weights[b] * scores;
        curvatures += multiples * scores;
        if (!is_last)
            batch_add(cg->rows[b], &multiples, cg->product, cg->vectors);
    }
    cg->curvature = sum_of_lanes(curvatures);
}

static void cg_take_step(struct cg_state *cg, bool is_last)
{
    scalar curvature = cg->curvature + cg_dot(cg, cg->constant, cg->direction);
    scalar length = (scalar)als_step_length(cg->squares, cg->first_squares, curvature);
    cg->loss -= length * cg->squares;
    for (int64_t v = 0; v < cg->vectors; v++)
        cg->solution[v] += length * cg->direction[v];
    cg->has_ended = is_last || length == 0;
    if (cg->has_ended)
        return;
    for (int64_t v = 0; v < cg->vectors; v++)
        cg->residual[v] -= length * (cg->product[v] + cg->constant[v]) * cg->unknowns[v];
    double next_squares = cg_dot(cg, cg->residual, cg->residual);
    scalar kept = (scalar)(next_squares / cg->squares);
    for (int64_t v = 0; v < cg->vectors; v++)
        cg->direction[v] = cg->residual[v] + kept * cg->direction[v];
    cg->squares = next_squares;
}

static void cg_descend(struct cg_state *group, int count, int steps)
{
    for (int step = 1, going = count; going && step <= steps; step++) {
        if (step % 2 == 0)
            cg_multiply_constants(group, count, step);
        for (int i = 0; i < count; i++)
            if (!group[i].has_ended)
                cg_multiply_entries(&group[i], step, step == steps);
        if (step % 2)
            cg_multiply_constants(group, count, step);
        for (int i = 0; i < count; i++)
            if (!group[i].has_ended) {
                cg_take_step(&group[i], step == steps);
                going -= group[i].has_ended;
            }
    }
}

polyad_status ROW_KERNEL(als_cg)(const polyad_call *call)
{
    const struct als_arguments *given = call->arguments;
    const int64_t rows = call->operands[ALS_FACTOR].rows;
    struct cg_state group[CG_GROUP] = {0};
    cg_states_in(call, call->workspace, group);
    cg_load_constants(call, group);
    unsigned mode = flush_subnormals();
    int count = cg_group_size(call);
    for (int64_t first = 0; first < rows; first += count) {
        count = first + count <= rows ? count : 1;
        for (int i = 0; i < count; i++)
            cg_load_row(call, first + i, first + i + count, &group[i]);
        cg_multiply_constants(group, count, 0);
        for (int i = 0; i < count; i++)
            cg_find_residual(&group[i], given->targets.implicit);
        cg_descend(group, count, given->steps);
        for (int i = 0; i < count; i++)
            als_store(&group[i].row, (const scalar *)group[i].solution, 1, group[i].loss);
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}
