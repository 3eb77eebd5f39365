/* A contraction with the vectors along the tensor, a panel of which meets all of the factor's columns at a time. */
#include "backends/cpu/vector/contraction.h"
#include "backends/cpu/vector/shuffles.h"

#include <string.h>

enum {
    /* A panel stays in the first-level cache, and a slab's sums and what is fetched ahead in the second. */
    SLAB_TERMS = 96,
    SLAB_ROWS = 4224 / sizeof(scalar),
    SLAB_BYTES = 1 << 19
};

/* A panel's sums have a row for each column of `out`. */
static void write_panel(const struct contraction *job, const scalar *sums, int64_t row, int64_t rows)
{
    const polyad_view out = job->out;
    const int64_t rank = job->shape.rank;
    for (int64_t first = 0; first < rows; first += VECTOR_LANES) {
        for (int64_t column = 0; column < rank; column += VECTOR_LANES) {
            vector square[VECTOR_LANES];
            UNROLLED (int i = 0; i < VECTOR_LANES; i++)
                square[i] =
                    column + i < rank ? *(const vector *)&sums[(column + i) * PANEL_LANES + first] : (vector){0};
            transpose_square(square);
            UNROLLED (int i = 0; i < VECTOR_LANES; i++)
                if (first + i < rows)
                    *(vector *)(row_at(&out, row + first + i) + column) = square[i];
        }
    }
    zero_vectors_from(job, pieces_of(rank, VECTOR_LANES), row, rows);
}

static void write_narrow_panel(const struct contraction *job, const scalar *sums, int64_t row, int64_t rows)
{
    const polyad_view out = job->out;
    zero_vectors_from(job, 0, row, rows);
    for (int64_t column = 0; column < job->shape.rank; column++)
        for (int64_t i = 0; i < rows; i++)
            row_at(&out, row + i)[column] = sums[column * PANEL_LANES + i];
}

static void pack_panel(const struct contraction *job, struct slab panel)
{
    const struct contraction_shape *shape = &job->shape;
    if (panel.rows % VECTOR_LANES)
        memset(job->packed, 0, (size_t)panel.terms * PANEL_LANES * sizeof(scalar));
    for (int64_t done = 0, count = 0; done < panel.rows; done += count) {
        count = lesser(panel.rows - done, shape->width - (panel.row + done) % shape->width);
        pack_runs(job, job->packed + done, PANEL_LANES,
                  first_item(shape, panel.row + done) + panel.term * shape->inner_stride, shape->inner_stride,
                  panel.terms, count);
    }
}

static void read_packed(const struct contraction *job, struct block_product *product)
{
    product->right = job->packed;
    product->right_stride = PANEL_LANES;
    memset(product->right_gaps, 0, sizeof product->right_gaps);
}

/* Returns false unless the panel is whole vectors of the tensor as it is. */
static bool read_in_place(const struct contraction *job, struct slab panel, struct block_product *product)
{
    const struct contraction_shape *shape = &job->shape;
    if (!job->is_plain || panel.rows < PANEL_LANES)
        return false;
    for (int64_t v = 0, place = panel.row % shape->width, gap = 0; v < PRODUCT_VECTORS; v++) {
        product->right_gaps[v] = gap;
        place += VECTOR_LANES;
        if (place > shape->width)
            return false;
        gap += place == shape->width ? shape->outer_stride - shape->width : 0;
        place = place == shape->width ? 0 : place;
    }
    product->right = (const scalar *)value_at(job, first_item(shape, panel.row) + panel.term * shape->inner_stride);
    product->right_stride = shape->inner_stride;
    return true;
}

/* The panel's first product packs it for the others, which hides the copying. */
static __attribute__((noinline)) void multiply_and_pack(const struct contraction *job, struct block_product *product)
{
    multiply_fixed_block(product, PRODUCT_ROWS, PRODUCT_VECTORS, true, (vector *)job->packed);
    read_packed(job, product);
}

/* The rows of a slab then follow each other in memory. */
INLINE bool has_whole_runs(const struct contraction *job)
{
    return job->shape.inner_stride == job->shape.width && job->shape.width <= job->slab_rows;
}

/* For the time in which so many panels of a slab like it are multiplied. */
static struct lookahead look_at_slab(const struct contraction *job, struct slab slab, int64_t panels)
{
    const struct contraction_shape *shape = &job->shape;
    int64_t size = job->value_bytes;
    int64_t bursts = panels * pieces_of(shape->rank, PRODUCT_ROWS) * pieces_of(slab.terms, PRODUCT_BURST);
    if (slab.rows == 0)
        return (struct lookahead){0};
    uintptr_t first = (uintptr_t)value_at(job, first_item(shape, slab.row) + slab.term * shape->inner_stride);
    if (has_whole_runs(job))
        return look_ahead(first, pieces_of(slab.rows, shape->width), slab.terms * shape->width * size,
                          shape->outer_stride * size, bursts);
    return look_ahead(first, slab.terms, lesser(slab.rows, shape->width) * size, shape->inner_stride * size, bursts);
}

static struct slab panel_of(struct slab slab, int64_t done)
{
    return (struct slab){slab.row + done, lesser(PANEL_LANES, slab.rows - done), slab.term, slab.terms};
}

static void contract_panel(const struct contraction *job, struct slab panel, scalar *sums,
                           struct block_product *product)
{
    const int64_t rank = job->shape.rank;
    bool is_last = panel.term + panel.terms == job->factor.rows;
    int64_t fetched_rows = is_last ? pieces_of(PANEL_LANES, pieces_of(rank, PRODUCT_ROWS)) : 0;
    bool is_in_place = read_in_place(job, panel, product);
    if (!is_in_place) {
        pack_panel(job, panel);
        read_packed(job, product);
    }
    for (int64_t column = 0, row = panel.row; column < rank; row += fetched_rows) {
        bool packs = column == 0 && is_in_place && !has_low_rank(job);
        int columns = packs ? PRODUCT_ROWS : panel_width(rank - column, PRODUCT_ROWS);
        fetch_rows(&job->out, row, fetched_rows);
        product->out = sums + column * PANEL_LANES;
        product->left = row_at(&job->factor, panel.term) + column;
        if (packs)
            multiply_and_pack(job, product);
        else
            multiply_block(product, columns, (int)pieces_of(panel.rows, VECTOR_LANES));
        column += columns;
    }
    if (is_last)
        (is_narrow(job) ? write_narrow_panel : write_panel)(job, sums, panel.row, panel.rows);
}

/* Memory comes fastest in one run. Runs that lie far apart crowd the cache, so are fetched only a panel ahead. */
static void contract_along_tensor(const struct contraction *job, struct slab slab, struct slab next)
{
    int64_t panels = pieces_of(slab.rows, PANEL_LANES);
    struct block_product product = {.out_stride = PANEL_LANES,
                                    .left_row_stride = 1,
                                    .left_term_stride = job->factor.stride,
                                    .terms = slab.terms,
                                    .scale = job->sum_scale,
                                    .adds = slab.term > 0,
                                    .ahead = look_at_slab(job, next, panels)};
    for (int64_t done = 0; done < slab.rows; done += PANEL_LANES) {
        bool ends_slab = done + PANEL_LANES >= slab.rows;
        if (!has_whole_runs(job))
            product.ahead = look_at_slab(job, ends_slab ? panel_of(next, 0) : panel_of(slab, done + PANEL_LANES), 1);
        scalar *sums = job->sums + (slab.terms == job->factor.rows ? 0 : done * job->shape.rank);
        contract_panel(job, panel_of(slab, done), sums, &product);
        fetch_factor(job, next, done / PANEL_LANES, panels);
    }
}

/* A long sum over whole runs is taken in shorter parts, since two slabs of it are in the cache at once. */
static void size_slabs_along_tensor(struct contraction *job)
{
    int64_t cached_panels = pieces_of(SLAB_BYTES, job->shape.rank * PANEL_LANES * (int64_t)sizeof(scalar));
    job->slab_rows = lesser(SLAB_ROWS, cached_panels * PANEL_LANES);
    job->slab_terms = SLAB_TERMS;
    if (has_whole_runs(job) && job->factor.rows > SLAB_TERMS)
        job->slab_terms = SLAB_TERMS * (has_low_rank(job) ? 1 : 2) / 3;
}
