/*
 * A strip is a few rows of a block, transposed: each row has a lane, and each component STRIP_VECTORS vectors. A solver
 * then reads as it would for one row, wastes no lane on padding, and does the same to a row wherever it lies.
 */
#ifndef BACKENDS_CPU_VECTOR_SOLVERS_STRIP_H
#define BACKENDS_CPU_VECTOR_SOLVERS_STRIP_H

#include "backends/cpu/vector/masks.h"
#include "backends/cpu/vector/shuffles.h"
#include "codelets/solvers/solver.h"

#include <string.h>

enum {
    STRIP_VECTORS = REGISTERS / 8,
    STRIP_ROWS = STRIP_VECTORS * VECTOR_LANES,
    /* Components whose sums a product keeps in registers together. */
    BAND = 4,
    /* What the workspace has room for. */
    MOST_STRIPS = 6,
    MOST_MATRICES = 2
};

typedef vector component[STRIP_VECTORS];

#define FOR_STRIP(v) UNROLLED (int(v) = 0; (v) < STRIP_VECTORS; (v)++)

INLINE vector larger(vector a, vector b)
{
    return choose_lanes(a > b, a, b);
}

INLINE vector positive_part(vector values)
{
    return larger(values, (vector){0});
}

INLINE vector magnitude(vector values)
{
    return (vector)((lane_mask)values & ~(lane_mask)(-(vector){0}));
}

/* Lanes past the end of the block repeat its last row. */
static void load_strip(component *strip, const polyad_view *block, int64_t first_row)
{
    const polyad_view in = *block;
    for (int v = 0; v < STRIP_VECTORS; v++, first_row += VECTOR_LANES) {
        for (int64_t column = 0; column < in.columns; column += VECTOR_LANES) {
            vector square[VECTOR_LANES];
            UNROLLED (int i = 0; i < VECTOR_LANES; i++)
                square[i] = *(vector *)(row_at(&in, lesser(first_row + i, in.rows - 1)) + column);
            transpose_square(square);
            UNROLLED (int i = 0; i < VECTOR_LANES; i++)
                strip[column + i][v] = square[i];
        }
    }
}

/* With zeros past the rank. */
static void store_strip(const polyad_view *block, int64_t first_row, component *strip, int64_t rank)
{
    const polyad_view out = *block;
    for (int v = 0; v < STRIP_VECTORS && first_row < out.rows; v++, first_row += VECTOR_LANES) {
        for (int64_t column = 0; column < out.columns; column += VECTOR_LANES) {
            vector square[VECTOR_LANES];
            UNROLLED (int i = 0; i < VECTOR_LANES; i++)
                square[i] = column + i < rank ? strip[column + i][v] : (vector){0};
            transpose_square(square);
            UNROLLED (int i = 0; i < VECTOR_LANES; i++)
                if (first_row + i < out.rows)
                    *(vector *)(row_at(&out, first_row + i) + column) = square[i];
        }
    }
}

/* The workspace of a kernel on strips. */
struct strips {
    int64_t rank;
    int64_t length; /* of a strip and of a matrix's rows: the block's columns, in whole bands */
    component *strip[MOST_STRIPS];
    scalar *matrix[MOST_MATRICES];
    const polyad_view *source; /* of matrix[0], which starts as its copy */
};

static int64_t strip_length(const polyad_call *call)
{
    return pieces_of(call->operands[0].columns, BAND) * BAND;
}

static size_t strip_workspace(const polyad_call *call)
{
    size_t length = (size_t)strip_length(call);
    return length * (MOST_STRIPS * sizeof(component) + MOST_MATRICES * length * sizeof(scalar));
}

INLINE double source_at(const struct strips *work, int64_t row, int64_t column)
{
    return ((const double *)work->source->address)[row * work->source->stride + column];
}

static struct strips lay_out_strips(const polyad_call *call, int matrix_operand, int64_t rank)
{
    struct strips work = {.rank = rank, .length = strip_length(call), .source = &call->operands[matrix_operand]};
    component *next = call->workspace;
    for (int i = 0; i < MOST_STRIPS; i++, next += work.length)
        work.strip[i] = next;
    for (int i = 0; i < MOST_MATRICES; i++)
        work.matrix[i] = (scalar *)next + i * work.length * work.length;
    for (int64_t i = 0; i < rank; i++) {
        scalar *row = work.matrix[0] + i * work.length;
        for (int64_t j = 0; j < rank; j++)
            row[j] = (scalar)source_at(&work, i, j);
        memset(row + rank, 0, (size_t)(work.length - rank) * sizeof *row);
    }
    return work;
}

/* Components `first` to `first + BAND` of x times the matrix. */
INLINE void multiply_band(component sums[BAND], component *x, const scalar *matrix, const struct strips *work,
                          int64_t first)
{
    UNROLLED (int r = 0; r < BAND; r++)
        FOR_STRIP (v)
            sums[r][v] = (vector){0};
    for (int64_t k = 0; k < work->rank; k++)
        UNROLLED (int r = 0; r < BAND; r++)
            FOR_STRIP (v)
                sums[r][v] += matrix[k * work->length + first + r] * x[k][v];
}

static void multiply_strip(component *product, component *x, const scalar *matrix, const struct strips *work)
{
    for (int64_t first = 0; first < work->rank; first += BAND) {
        component sums[BAND];
        multiply_band(sums, x, matrix, work, first);
        UNROLLED (int r = 0; r < BAND; r++)
            FOR_STRIP (v)
                product[first + r][v] = sums[r][v];
    }
}

/* Zeroes the components that have vanished. */
static void clear_vanished(component *strip, const struct strips *work)
{
    for (int64_t r = 0; r < work->rank; r++)
        if (source_at(work, r, r) == 0)
            memset(strip[r], 0, sizeof strip[r]);
}

/* Improves strip[0], given m in strip[1]. The other strips are its own. */
typedef void strip_solver(const polyad_call *call, const struct strips *work, int64_t first_row);

/* Where values must not be negative, l1 |v| is linear: the solver gets m - l1, and a start that is cut off at zero. */
static polyad_status solve_strips(const polyad_call *call, const struct strips *work, strip_solver *solver)
{
    const struct solve_arguments given = *(const struct solve_arguments *)call->arguments;
    component *x = work->strip[0];
    component *m = work->strip[1];
    unsigned mode = flush_subnormals();
    for (int64_t first_row = 0; first_row < call->operands[SOLVE_SOLUTION].rows; first_row += STRIP_ROWS) {
        load_strip(x, &call->operands[SOLVE_START], first_row);
        load_strip(m, &call->operands[SOLVE_M], first_row);
        for (int64_t r = 0; given.nonnegative && r < work->rank; r++) {
            FOR_STRIP (v) {
                x[r][v] = positive_part(x[r][v]);
                m[r][v] -= (scalar)given.l1;
            }
        }
        clear_vanished(x, work);
        clear_vanished(m, work);
        solver(call, work, first_row);
        store_strip(&call->operands[SOLVE_SOLUTION], first_row, x, work->rank);
    }
    restore_subnormals(mode);
    return POLYAD_OK;
}

INLINE int steps_of(const polyad_call *call)
{
    return ((const struct solve_arguments *)call->arguments)->steps;
}

#endif
