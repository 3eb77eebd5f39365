/*
 * The inverse of A = UᵀU, for f64. A band of rows at a time, U and W = U⁻ᵀ are found together, and the inverse is WᵀW.
 * Nearly all of that is block products, which LAPACK's routines are not at these sizes.
 */
#include "backends/cpu/inverse.h"
#include "backends/cpu/vector/block_product.h"
#include "backends/cpu/vector/shuffles.h"
#include "codelets/small.h"

#include <string.h>

enum {
    BAND_ROWS = PRODUCT_ROWS
};

/* The matrix is extended by an identity to whole bands. Rows have a panel to spare. */
struct triangles {
    int64_t size, stride;
    double *upper, *lower, *scales;
};

/* An odd number of cache lines, so that a column spreads over the whole cache. */
static int64_t triangle_stride(int64_t rows)
{
    const int64_t line = CACHE_LINE / sizeof(double);
    return (pieces_of(rows + PANEL_LANES + BAND_ROWS, line) | 1) * line;
}

static size_t cholesky_inverse_workspace(const polyad_call *call)
{
    int64_t rows = call->operands[0].rows;
    size_t own = (size_t)((2 * (rows + BAND_ROWS) + 1) * triangle_stride(rows)) * sizeof(double);
    size_t of_singular = polyad_cpu_inverse_bytes(call);
    return own > of_singular ? own : of_singular;
}

static struct triangles load_triangles(const polyad_view *matrix, double *workspace)
{
    const int64_t rows = matrix->rows;
    const int64_t size = pieces_of(rows, BAND_ROWS) * BAND_ROWS;
    const int64_t stride = triangle_stride(rows);
    double *scales = workspace + 2 * size * stride;
    polyad_cpu_find_unit_scales(matrix, scales);
    for (int64_t i = 0; i < size; i++) {
        double *row = workspace + i * stride;
        memset(row + size - BAND_ROWS, 0, BAND_ROWS * sizeof *row);
        row[i] = 1;
        for (int64_t j = i / BAND_ROWS * BAND_ROWS; i < rows && j < rows; j++)
            row[j] = row_at(matrix, i)[j] * (scales[i] * scales[j]);
    }
    return (struct triangles){size, stride, workspace, workspace + size * stride, scales};
}

/* Takes from a band of both triangles what the rows above it contribute. */
static void subtract_earlier_rows(const struct triangles *work, int64_t band)
{
    const int64_t stride = work->stride;
    struct block_product product = {
        .out_stride = stride, .left_row_stride = 1, .left_term_stride = stride, .right_stride = stride, .scale = -1};
    for (int64_t column = 0; column < band; column += PANEL_LANES) {
        product.out = work->lower + band * stride + column;
        product.left = work->upper + column * stride + band;
        product.right = work->lower + column * stride + column;
        product.terms = band - column;
        multiply_block(&product, BAND_ROWS, (int)lesser(PRODUCT_VECTORS, (band - column) / VECTOR_LANES));
    }
    product.out = work->upper + band * stride + band;
    product.left = product.right = work->upper + band;
    product.terms = band;
    product.adds = true;
    multiply_panels(&product, BAND_ROWS, (work->size - band) / VECTOR_LANES);
}

/* The Cholesky factor of a band's square, in place and with its diagonal inverted. Returns false if there is none. */
static bool factor_square(double *square, int64_t stride)
{
    UNROLLED (int k = 0; k < BAND_ROWS; k++) {
        double *row = square + k * stride;
        if (!(row[k] > 0))
            return false;
        double inverse = 1 / __builtin_sqrt(row[k]);
        for (int j = 0; j < BAND_ROWS; j++)
            row[j] *= inverse;
        for (int i = k + 1; i < BAND_ROWS; i++)
            for (int v = 0; v < BAND_ROWS / VECTOR_LANES; v++)
                ((vector *)(square + i * stride))[v] -= row[i] * ((const vector *)row)[v];
        row[k] = inverse;
    }
    return true;
}

/* Divides some columns of a band by the transpose of that factor. */
static void substitute_band(const double *square, int64_t stride, double *band, int64_t columns)
{
    for (int64_t column = 0; column < columns; column += VECTOR_LANES) {
        vector rows[BAND_ROWS];
        UNROLLED (int i = 0; i < BAND_ROWS; i++) {
            rows[i] = *(vector *)(band + i * stride + column);
            UNROLLED (int k = 0; k < i; k++)
                rows[i] -= square[k * stride + i] * rows[k];
            rows[i] *= square[i * stride + i];
            *(vector *)(band + i * stride + column) = rows[i];
        }
    }
}

static bool find_triangles(const struct triangles *work)
{
    const int64_t stride = work->stride;
    for (int64_t band = 0; band < work->size; band += BAND_ROWS) {
        double *square = work->upper + band * stride + band;
        double *lower = work->lower + band * stride;
        subtract_earlier_rows(work, band);
        if (!factor_square(square, stride))
            return false;
        for (int i = 0; i < BAND_ROWS; i++) {
            memset(lower + i * stride + band, 0, (BAND_ROWS + PANEL_LANES) * sizeof *lower);
            lower[i * stride + band + i] = 1;
        }
        substitute_band(square, stride, square + BAND_ROWS, work->size - band - BAND_ROWS);
        substitute_band(square, stride, lower, band + BAND_ROWS);
    }
    return true;
}

/* Replaces U by the whole of WᵀW. */
static void multiply_triangles(const struct triangles *work)
{
    const int64_t stride = work->stride;
    struct block_product product = {
        .out_stride = stride, .left_row_stride = 1, .left_term_stride = stride, .right_stride = stride, .scale = 1};
    for (int64_t band = 0; band < work->size; band += BAND_ROWS) {
        product.out = work->upper + band * stride;
        product.right = work->lower + band * stride;
        product.left = product.right + band;
        product.terms = work->size - band;
        multiply_panels(&product, BAND_ROWS, (band + BAND_ROWS) / VECTOR_LANES);
    }
    for (int64_t row = 0; row < work->size; row += VECTOR_LANES) {
        for (int64_t column = 0; column < row; column += VECTOR_LANES) {
            vector square[VECTOR_LANES];
            UNROLLED (int i = 0; i < VECTOR_LANES; i++)
                square[i] = *(vector *)(work->upper + (row + i) * stride + column);
            transpose_square(square);
            UNROLLED (int i = 0; i < VECTOR_LANES; i++)
                *(vector *)(work->upper + (column + i) * stride + row) = square[i];
        }
    }
}

static polyad_status cholesky_inverse(const polyad_call *call)
{
    const polyad_view out = call->operands[0];
    const struct triangles work = load_triangles(&call->operands[2], call->workspace);
    if (!find_triangles(&work))
        return polyad_cpu_pseudo_inverse(call);
    multiply_triangles(&work);
    if (!polyad_cpu_is_trustworthy(call, work.upper, work.stride))
        return polyad_cpu_pseudo_inverse(call);
    for (int64_t i = 0; i < out.rows; i++) {
        for (int64_t j = 0; j < out.rows; j++)
            row_at(&out, i)[j] = work.upper[i * work.stride + j] * (work.scales[i] * work.scales[j]);
        memset(row_at(&out, i) + out.rows, 0, (size_t)(out.columns - out.rows) * sizeof(double));
    }
    return POLYAD_OK;
}
