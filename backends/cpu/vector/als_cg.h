/*
 * Conjugate gradients on a recommender's rows. A row's entries go in batches of one for each lane, so that a batch's
 * dot products fold into one vector, and its fixed rows are still in the first cache when their multiples are added.
 * The second cache sets the pace, so odd passes go backwards, and begin with what the last pass left in the first.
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
    CG_PANEL = 4
};

typedef const vector *batch_rows[VECTOR_LANES];

struct cg_state {
    int64_t vectors; /* in a row */
    vector *solution, *residual, *direction, *product;
    vector *constant; /* the part of the product that does not come from the entries */
    vector *zeros;    /* the fixed row of the entries that fill up a last batch */
    vector *unknowns; /* 1 for each, and 0 for the offset and the padding */

    int64_t shared_batches;
    vector *shared;
    batch_rows *shared_rows;

    int64_t batches; /* of the row in hand */
    vector *weights, *targets;
    batch_rows *rows; /* and after them those of as many later entries, to fetch */
    bool is_short;
};

/* Returns the bytes that the state takes. `workspace` may be NULL. */
static size_t cg_state_in(const polyad_call *call, char *workspace, struct cg_state *cg)
{
    int64_t columns = call->operands[ALS_FIXED].columns;
    int64_t most_batches = ((const struct als_arguments *)call->arguments)->longest / VECTOR_LANES + 1;
    cg->vectors = columns / VECTOR_LANES;
    cg->shared_batches = call->operands[ALS_SHARED].rows ? cg->vectors : 0;
    size_t vectors = (size_t)((CG_VECTORS + 3) * cg->vectors + cg->shared_batches * columns + 2 * most_batches);
    if (workspace) {
        cg->solution = (vector *)workspace;
        cg->residual = cg->solution + cg->vectors;
        cg->direction = cg->residual + cg->vectors;
        cg->product = cg->direction + cg->vectors;
        cg->constant = cg->product + cg->vectors;
        cg->zeros = cg->constant + cg->vectors;
        cg->unknowns = cg->zeros + cg->vectors;
        cg->shared = cg->unknowns + cg->vectors;
        cg->weights = cg->shared + cg->shared_batches * columns;
        cg->targets = cg->weights + most_batches;
        cg->shared_rows = (batch_rows *)(cg->targets + most_batches);
        cg->rows = cg->shared_rows + cg->shared_batches;
    }
    return vectors * sizeof(vector) +
           (size_t)(cg->shared_batches + 2 * most_batches + BATCHES_AHEAD) * sizeof(batch_rows);
}

size_t ROW_KERNEL(als_cg_bytes)(const polyad_call *call)
{
    return cg_state_in(call, NULL, &(struct cg_state){0});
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
        for (int64_t j = 0; j < shared->columns; j++)
            row[j] = i < rank && j < rank ? (scalar)((const double *)shared->address)[i * shared->stride + j] : 0;
    }
}

static void cg_load_row(const polyad_call *call, int64_t index, const struct als_row *row, struct cg_state *cg)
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
    cg->batches = (count + VECTOR_LANES - 1) / VECTOR_LANES;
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
    for (int64_t e = 0, left = entries->rows - als_begin(call, index + 1);
         e < (cg->is_short ? cg->batches : BATCHES_AHEAD) * VECTOR_LANES; e++)
        rows[e] = e < left ? vectors_at(&fixed, entry_row(entry + e * step, format, 0)) : cg->zeros;
    for (int64_t b = 0; b < cg->batches; b++)
        cg->weights[b] = weigh_values(&given->targets, &cg->targets[b]);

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

/* constant = (shared + ridge I) x. Returns its dot product with x. */
static scalar cg_multiply_constant(const struct cg_state *cg, int pass, const vector *x, scalar ridge)
{
    for (int64_t v = 0; v < cg->vectors; v++)
        cg->constant[v] = ridge * x[v] * cg->unknowns[v];
    for (int64_t turn = 0; turn < cg->shared_batches; turn++) {
        int64_t b = in_turn(pass, turn, cg->shared_batches);
        batch_add(cg->shared_rows[b], &x[b], cg->constant, cg->vectors);
    }
    return cg_dot(cg, cg->constant, x);
}

static void cg_clear_product(const struct cg_state *cg)
{
    for (int64_t v = 0; v < cg->vectors; v++)
        cg->product[v] = cg->zeros[v];
}

/* Returns the row's loss. */
static double cg_find_residual(const struct cg_state *cg, const struct als_row *row, scalar implicit)
{
    double loss = cg_multiply_constant(cg, 0, cg->solution, (scalar)row->ridge);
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
    row->tally[TALLY_ERROR] += sum_of_lanes(errors);
    return loss + sum_of_lanes(losses);
}

/* Returns the curvature along the direction. The last step needs no more than that. */
static scalar cg_multiply(const struct cg_state *cg, scalar ridge, int step, bool is_last)
{
    scalar curvature = step % 2 ? 0 : cg_multiply_constant(cg, step, cg->direction, ridge);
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
    if (step % 2)
        curvature = cg_multiply_constant(cg, step, cg->direction, ridge);
    return curvature + sum_of_lanes(curvatures);
}

/* Returns how far the loss falls. */
static double cg_descend(const struct cg_state *cg, scalar ridge, int steps)
{
    double first_squares = cg_dot(cg, cg->residual, cg->residual);
    double squares = first_squares;
    double gain = 0;
    for (int step = 1; step <= steps; step++) {
        scalar length = (scalar)als_step_length(squares, first_squares, cg_multiply(cg, ridge, step, step == steps));
        gain += length * squares;
        for (int64_t v = 0; v < cg->vectors; v++)
            cg->solution[v] += length * cg->direction[v];
        if (step == steps || length == 0)
            break;
        for (int64_t v = 0; v < cg->vectors; v++)
            cg->residual[v] -= length * (cg->product[v] + cg->constant[v]) * cg->unknowns[v];
        double next_squares = cg_dot(cg, cg->residual, cg->residual);
        for (int64_t v = 0; v < cg->vectors; v++)
            cg->direction[v] = cg->residual[v] + (scalar)(next_squares / squares) * cg->direction[v];
        squares = next_squares;
    }
    return gain;
}

polyad_status ROW_KERNEL(als_cg)(const polyad_call *call)
{
    const struct als_arguments *given = call->arguments;
    struct cg_state cg = {0};
    cg_state_in(call, call->workspace, &cg);
    cg_load_constants(call, &cg);
    unsigned mode = flush_subnormals();
    for (int64_t index = 0; index < call->operands[ALS_FACTOR].rows; index++) {
        struct als_row row = als_row_at(call, index);
        cg_load_row(call, index, &row, &cg);
        double loss = cg_find_residual(&cg, &row, given->targets.implicit);
        loss -= cg_descend(&cg, (scalar)row.ridge, given->steps);
        als_store(&row, (const scalar *)cg.solution, 1, loss);
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}
