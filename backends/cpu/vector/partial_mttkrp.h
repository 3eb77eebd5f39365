/*
 * A tensor in memory times a factor. Where the summed index is contiguous, the vectors run along the factor's rows and
 * the tensor is read in place. Otherwise they run along the tensor, a panel of which is packed at a time. Either way a
 * sum is made of short sums, which keeps it accurate.
 */
#include "backends/cpu/vector/block_product.h"
#include "backends/cpu/vector/shuffles.h"
#include "codelets/dense.h"

#include <string.h>

enum {
    /* Along the factor: a piece of it and these rows of `out` stay in the second-level cache. */
    FIBER_TERMS = 256,
    FIBER_ROWS = 384,
    FIBER_LOOKAHEAD_BYTES = 8192,
    /* Along the tensor: a panel stays in the first-level cache, and two slabs and their sums in the second. */
    PANEL_ROWS = PRODUCT_VECTORS * VECTOR_LANES,
    SLAB_TERMS = 96,
    SLAB_ROWS = 1920 / sizeof(scalar),
    PACKED_SCALARS = SLAB_TERMS * PANEL_ROWS + FIBER_TERMS * PRODUCT_ROWS
};

typedef float f32_vector __attribute__((vector_size(VECTOR_LANES * sizeof(float)), aligned(sizeof(float)), may_alias));

struct contraction {
    struct contraction_shape shape;
    polyad_view out, tensor, factor;
    int64_t value_bytes;
    int64_t rank;  /* the factor's columns before those that are all zero */
    bool is_plain; /* the values can be used as they are, and scaled in the working precision */
    scalar *packed;
    scalar *sums; /* of a slab along the tensor; along the factor, room for its stray columns */
};

/* Some rows of `out`, and some terms of their sums. */
struct slab {
    int64_t row, rows, term, terms;
};

static size_t partial_mttkrp_workspace(const polyad_call *call)
{
    return (size_t)(PACKED_SCALARS + SLAB_ROWS * call->operands[0].columns) * sizeof(scalar);
}

static int64_t columns_in_use(const polyad_view *factor)
{
    int64_t used = 1;
    for (int64_t k = 0; k < factor->rows; k++)
        for (int64_t column = factor->columns; column > used; column--)
            if (row_at(factor, k)[column - 1] != 0)
                used = column;
    return used;
}

INLINE const char *value_at(const struct contraction *job, int64_t item)
{
    return (const char *)job->tensor.address + item * job->value_bytes;
}

INLINE void pack_vector(const struct contraction *job, scalar *to, const char *from)
{
    if (job->is_plain)
        *(vector *)to = *(const vector *)from * (scalar)job->shape.scale;
    else if (job->tensor.type == POLYAD_F64)
        *(vector *)to = __builtin_convertvector(*(const f64_vector *)from * job->shape.scale, vector);
    else
        *(vector *)to = __builtin_convertvector(
            __builtin_convertvector(*(const f32_vector *)from, f64_vector) * job->shape.scale, vector);
}

/* Copies runs of `count` values, scaled and in the working precision. */
static void pack_runs(const struct contraction *shared, scalar *to, int64_t to_stride, int64_t item,
                      int64_t item_stride, int64_t runs, int64_t count)
{
    /* A copy, which no store can alias. */
    const struct contraction job = *shared;
    if (count >= VECTOR_LANES) {
        for (int64_t run = 0; run < runs; run++) {
            for (int64_t i = 0; i < count; i += VECTOR_LANES) {
                int64_t start = lesser(i, count - VECTOR_LANES);
                pack_vector(&job, to + run * to_stride + start, value_at(&job, item + run * item_stride + start));
            }
        }
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        for (int64_t run = 0; run < runs; run++) {
            int64_t at = item + run * item_stride + i;
            double value = job.tensor.type == POLYAD_F32 ? ((const float *)job.tensor.address)[at]
                                                         : ((const double *)job.tensor.address)[at];
            to[run * to_stride + i] = (scalar)(value * job.shape.scale);
        }
    }
}

/* Some rows of `out`, or of a long factor, which are seldom in a cache before their turn. */
INLINE void fetch_rows(const polyad_view *matrix, int64_t row, int64_t count)
{
    for (int64_t end = lesser(row + count, matrix->rows); row < end; row++)
        for (int64_t column = 0; column < matrix->columns; column += CACHE_LINE / sizeof(scalar))
            __builtin_prefetch(row_at(matrix, row) + column, 0, 2);
}

/* One of `shares` shares of the next slab's rows of the factor, if they may have left the cache. */
INLINE void fetch_factor(const struct contraction *job, struct slab next, int64_t share, int64_t shares)
{
    if (job->factor.rows > 2 * FIBER_TERMS) {
        int64_t rows = pieces_of(next.terms, shares);
        fetch_rows(&job->factor, next.term + share * rows, rows);
    }
}

INLINE void zero_vectors_from(const struct contraction *job, int64_t first_vector, int64_t row, int64_t rows)
{
    for (int64_t v = first_vector; v < job->out.columns / VECTOR_LANES; v++)
        for (int64_t i = row; i < row + rows; i++)
            vectors_at(&job->out, i)[v] = (vector){0};
}

/* Some rows further on in this slab; at its end, the first rows of the next. */
static struct lookahead look_along_fibers(const struct contraction *job, struct slab slab, struct slab next,
                                          int64_t row, int64_t bursts)
{
    int64_t block_bytes = PRODUCT_ROWS * slab.terms * job->value_bytes;
    row += pieces_of(FIBER_LOOKAHEAD_BYTES, block_bytes) * PRODUCT_ROWS;
    if (row >= slab.row + slab.rows) {
        row += next.row - slab.row - pieces_of(slab.rows, PRODUCT_ROWS) * PRODUCT_ROWS;
        slab = next;
    }
    int64_t stride = job->shape.outer_stride * job->value_bytes;
    return look_ahead((uintptr_t)job->tensor.address + (uintptr_t)(row * stride + slab.term * job->value_bytes),
                      PRODUCT_ROWS, slab.terms * job->value_bytes, stride, bursts);
}

/* A few columns after the last whole vector are cheaper as dot products, if those are long. */
static int64_t stray_columns(const struct contraction *job)
{
    int64_t strays = job->rank % VECTOR_LANES;
    bool pays = job->rank > VECTOR_LANES && 2 * strays < VECTOR_LANES && job->factor.rows >= FIBER_TERMS;
    return pays ? strays : 0;
}

/* Transposes the stray columns, in pairs. The last vector overlaps the one before, and is zero where it does. */
static void pack_strays(const struct contraction *job, struct slab slab, int64_t strays)
{
    int64_t whole = slab.terms / VECTOR_LANES * VECTOR_LANES;
    int64_t overlap = VECTOR_LANES - slab.terms % VECTOR_LANES;
    memset(job->sums, 0, (size_t)pieces_of(strays, 2) * 2 * FIBER_TERMS * sizeof(scalar));
    for (int64_t c = 0; c < strays; c++)
        for (int64_t k = 0; k < slab.terms; k++)
            job->sums[c * FIBER_TERMS + k + (k < whole ? 0 : overlap)] =
                row_at(&job->factor, slab.term + k)[job->rank - strays + c];
}

/* Adds the dot products of the product's rows and two packed columns to `out`. */
static void add_stray_pair(const struct block_product *product, int rows, const scalar *pair, scalar *out)
{
    vector sums[PRODUCT_ROWS][2] = {0};
    for (int64_t k = 0; k < product->terms; k += VECTOR_LANES) {
        const scalar *left = product->left + lesser(k, product->terms - VECTOR_LANES);
        UNROLLED (int i = 0; i < PRODUCT_ROWS; i++)
            UNROLLED (int c = 0; c < 2; c++)
                sums[i][c] += *(const vector *)(left + lesser(i, rows - 1) * product->left_row_stride) *
                              *(const vector *)(pair + c * FIBER_TERMS + k);
    }
    UNROLLED (int first = 0; first < PRODUCT_ROWS; first += VECTOR_LANES / 2) {
        vector square[VECTOR_LANES];
        UNROLLED (int i = 0; i < VECTOR_LANES; i++)
            square[i] = sums[first + i / 2][i % 2];
        vector totals = fold_square(square) * product->scale;
        for (int i = 0; i < lesser(VECTOR_LANES, 2 * (rows - first)); i++)
            out[(first + i / 2) * product->out_stride + i % 2] += totals[i];
    }
}

static void contract_along_factor(const struct contraction *job, struct slab slab, struct slab next)
{
    int64_t strays = stray_columns(job);
    int64_t vectors = pieces_of(job->rank - strays, VECTOR_LANES);
    int64_t bursts = pieces_of(vectors, PRODUCT_VECTORS) * pieces_of(slab.terms, PRODUCT_BURST);
    struct block_product product = {.left = job->packed,
                                    .out_stride = job->out.stride,
                                    .left_row_stride = job->is_plain ? job->shape.outer_stride : FIBER_TERMS,
                                    .left_term_stride = 1,
                                    .right_stride = job->factor.stride,
                                    .terms = slab.terms,
                                    .scale = job->is_plain ? (scalar)job->shape.scale : 1,
                                    .adds = slab.term > 0};
    pack_strays(job, slab, strays);
    for (int64_t row = slab.row; row < slab.row + slab.rows; row += PRODUCT_ROWS) {
        int rows = (int)lesser(PRODUCT_ROWS, slab.row + slab.rows - row);
        int64_t item = row * job->shape.outer_stride + slab.term;
        if (job->is_plain)
            product.left = (const scalar *)value_at(job, item);
        else
            pack_runs(job, job->packed, FIBER_TERMS, item, job->shape.outer_stride, rows, slab.terms);
        if (!product.adds) {
            fetch_rows(&job->out, row + 2 * PRODUCT_ROWS, PRODUCT_ROWS);
            zero_vectors_from(job, vectors, row, rows);
        }
        product.ahead = look_along_fibers(job, slab, next, row, bursts);
        for (int64_t v = 0, width = 0; v < vectors; v += width) {
            width = panel_width(vectors - v, PRODUCT_VECTORS);
            product.out = row_at(&job->out, row) + v * VECTOR_LANES;
            product.right = row_at(&job->factor, slab.term) + v * VECTOR_LANES;
            multiply_block(&product, rows, (int)width);
        }
        for (int64_t c = 0; c < strays; c += 2)
            add_stray_pair(&product, rows, job->sums + c * FIBER_TERMS,
                           row_at(&job->out, row) + job->rank - strays + c);
        fetch_factor(job, next, (row - slab.row) / PRODUCT_ROWS, pieces_of(slab.rows, PRODUCT_ROWS));
    }
}

/* A panel's sums have a row for each column of `out`. */
static void write_panel(const struct contraction *job, const scalar *sums, int64_t row, int64_t rows)
{
    const polyad_view out = job->out;
    const int64_t rank = job->rank;
    for (int64_t first = 0; first < rows; first += VECTOR_LANES) {
        for (int64_t column = 0; column < rank; column += VECTOR_LANES) {
            vector square[VECTOR_LANES];
            UNROLLED (int i = 0; i < VECTOR_LANES; i++)
                square[i] = column + i < rank ? *(const vector *)&sums[(column + i) * PANEL_ROWS + first] : (vector){0};
            transpose_square(square);
            UNROLLED (int i = 0; i < VECTOR_LANES; i++)
                if (first + i < rows)
                    *(vector *)(row_at(&out, row + first + i) + column) = square[i];
        }
    }
    zero_vectors_from(job, pieces_of(rank, VECTOR_LANES), row, rows);
}

static void pack_panel(const struct contraction *job, struct slab panel)
{
    const struct contraction_shape *shape = &job->shape;
    if (panel.rows % VECTOR_LANES)
        memset(job->packed, 0, (size_t)panel.terms * PANEL_ROWS * sizeof(scalar));
    for (int64_t done = 0, count = 0; done < panel.rows; done += count) {
        count = lesser(panel.rows - done, shape->width - (panel.row + done) % shape->width);
        pack_runs(job, job->packed + done, PANEL_ROWS,
                  first_item(shape, panel.row + done) + panel.term * shape->inner_stride, shape->inner_stride,
                  panel.terms, count);
    }
}

static struct lookahead look_at_slab(const struct contraction *job, struct slab slab, int64_t bursts)
{
    const struct contraction_shape *shape = &job->shape;
    int64_t size = job->value_bytes;
    if (slab.rows == 0)
        return (struct lookahead){0};
    uintptr_t first = (uintptr_t)value_at(job, first_item(shape, slab.row) + slab.term * shape->inner_stride);
    if (slab.rows > shape->width && shape->inner_stride == shape->width)
        return look_ahead(first, pieces_of(slab.rows, shape->width), slab.terms * shape->width * size,
                          shape->outer_stride * size, bursts);
    return look_ahead(first, slab.terms, lesser(slab.rows, shape->width) * size, shape->inner_stride * size, bursts);
}

static void contract_along_tensor(const struct contraction *job, struct slab slab, struct slab next)
{
    bool is_last = slab.term + slab.terms == job->factor.rows;
    int64_t blocks = pieces_of(job->rank, PRODUCT_ROWS);
    int64_t products = pieces_of(slab.rows, PANEL_ROWS) * blocks;
    int64_t bursts = products * pieces_of(slab.terms, PRODUCT_BURST);
    int64_t fetched_rows = is_last ? pieces_of(PANEL_ROWS, blocks) : 0;
    struct block_product product = {.right = job->packed,
                                    .out_stride = PANEL_ROWS,
                                    .left_row_stride = 1,
                                    .left_term_stride = job->factor.stride,
                                    .right_stride = PANEL_ROWS,
                                    .terms = slab.terms,
                                    .scale = 1,
                                    .adds = slab.term > 0,
                                    .ahead = look_at_slab(job, next, bursts)};
    for (int64_t done = 0; done < slab.rows; done += PANEL_ROWS) {
        struct slab panel = {slab.row + done, lesser(PANEL_ROWS, slab.rows - done), slab.term, slab.terms};
        scalar *sums = job->sums + (slab.terms == job->factor.rows ? 0 : done * job->rank);
        pack_panel(job, panel);
        for (int64_t block = 0, column = 0; block < blocks; block++) {
            int columns = panel_width(job->rank - column, PRODUCT_ROWS);
            fetch_rows(&job->out, panel.row + block * fetched_rows, fetched_rows);
            fetch_factor(job, next, done / PANEL_ROWS * blocks + block, products);
            product.out = sums + column * PANEL_ROWS;
            product.left = row_at(&job->factor, slab.term) + column;
            multiply_block(&product, columns, (int)pieces_of(panel.rows, VECTOR_LANES));
            column += columns;
        }
        if (is_last)
            write_panel(job, sums, panel.row, panel.rows);
    }
}

INLINE bool sums_fibers(const struct contraction_shape *shape)
{
    return shape->width == 1 && shape->inner_stride == 1;
}

/* A slab along the tensor has whole outer indices, or lies within one. After the last comes one without rows. */
static struct slab slab_at(const struct contraction *job, int64_t row, int64_t term)
{
    int64_t width = job->shape.width;
    int64_t rows = width <= SLAB_ROWS ? SLAB_ROWS / width * width : lesser(SLAB_ROWS, width - row % width);
    bool fibers = sums_fibers(&job->shape);
    return (struct slab){row, lesser(fibers ? FIBER_ROWS : rows, job->out.rows - row), term,
                         panel_width(job->factor.rows - term, fibers ? FIBER_TERMS : SLAB_TERMS)};
}

static polyad_status partial_mttkrp(const polyad_call *call)
{
    const struct contraction_shape *shape = call->arguments;
    const polyad_view *operands = call->operands;
    const struct contraction job = {.shape = *shape,
                                    .out = operands[0],
                                    .tensor = operands[1],
                                    .factor = operands[2],
                                    .value_bytes = (int64_t)polyad_type_size(operands[1].type),
                                    .rank = columns_in_use(&operands[2]),
                                    .is_plain = operands[1].type == operands[0].type && has_mild_scale(shape),
                                    .packed = call->workspace,
                                    .sums = (scalar *)call->workspace + PACKED_SCALARS};
    unsigned mode = flush_subnormals();
    /* Such a scale may be there to bring subnormal values into range. */
    if (!has_mild_scale(shape))
        restore_subnormals(mode);
    for (struct slab slab = slab_at(&job, 0, 0), next; slab.rows > 0; slab = next) {
        int64_t end = slab.term + slab.terms;
        next = end < job.factor.rows ? slab_at(&job, slab.row, end) : slab_at(&job, slab.row + slab.rows, 0);
        (sums_fibers(shape) ? contract_along_factor : contract_along_tensor)(&job, slab, next);
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}
