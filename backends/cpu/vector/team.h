/* The words and loops that backends/team/block.h asks for, for a team of one thread. */
#ifndef BACKENDS_CPU_VECTOR_TEAM_H
#define BACKENDS_CPU_VECTOR_TEAM_H

#include "backends/cpu/vector/masks.h"
#include "codelets/qr_arguments.h"

#include <float.h>
#include <tgmath.h>

#define PARAMETERS const polyad_call *call
#define PASSED call
#define DEVICE static inline
#define OUTLINED static inline
#define GLOBAL
#define TEAM_BARRIER() (void)0
#define FOR_TEAM(index, count) for (int index##_end = (count), (index) = 0; (index) < index##_end; (index)++)
#define QR (*(const struct qr_arguments *)call->arguments)
#define ROWS(operand) (call->operands[operand].rows)
#define COLUMNS(operand) ((int)call->operands[operand].columns)
#define STRIDE(operand) ((int)call->operands[operand].stride)
#define TEAM_AT(type, operand, row, column) \
    (((type *)call->operands[operand].address)[(row)*STRIDE(operand) + (column)])

#include "backends/team/block.h"

enum {
    COMBINED_VECTORS = 4,
    SOLVED_TOGETHER = 8
};

INLINE lane_mask lane_numbers(void)
{
    lane_mask numbers = {0};
    UNROLLED (int lane = 0; lane < VECTOR_LANES; lane++)
        numbers[lane] = lane;
    return numbers;
}

INLINE vector masked(vector values, lane_mask kept)
{
    return (vector)((lane_mask)values & kept);
}

/* Of complex elements. */
INLINE vector times_i(vector values)
{
    vector signs = __builtin_convertvector((lane_numbers() & 1) * 2 - 1, vector);
#ifdef __clang__
    vector swapped = values;
    UNROLLED (int lane = 0; lane < VECTOR_LANES; lane++)
        swapped[lane] = values[lane ^ 1];
    return swapped * signs;
#else
    return __builtin_shuffle(values, lane_numbers() ^ 1) * signs;
#endif
}

INLINE scalar lane_sum(vector values)
{
    UNROLLED (int half = VECTOR_LANES / 2; half; half /= 2)
        UNROLLED (int lane = 0; lane < half; lane++)
            values[lane] += values[lane + half];
    return values[0];
}

INLINE vector vector_in(struct block m, int row, int first_scalar)
{
    return *(const vector *)(place_in(m, row, 0) + first_scalar);
}

/*
 * The loops below take a row as whole vectors and one more that ends where the row does, and so overlaps them. This
 * marks the lanes of that one which are new. Rows shorter than a vector go element by element.
 */
INLINE lane_mask lanes_left_over(int scalars)
{
    return lane_numbers() >= VECTOR_LANES - (lane_bits)(scalars % VECTOR_LANES);
}

/* The sum of x[j] y[j], or with `conjugated` of x[j] conj(y[j]), over two rows. */
INLINE struct number row_dot(struct block x, struct block y, bool conjugated)
{
    int scalars = x.columns * x.parts;
    struct number sum = {0, 0};
    if (scalars < VECTOR_LANES) {
        for (int j = 0; j < x.columns; j++)
            sum = sum_of(sum, product_of(element_of(x, 0, j),
                                         conjugated ? conjugate(element_of(y, 0, j)) : element_of(y, 0, j)));
        return sum;
    }
    vector signs = __builtin_convertvector(1 - (lane_numbers() & (x.parts == 2 && !conjugated)) * 2, vector);
    vector re = {0}, im = {0};
    for (int j = 0; j < scalars; j += VECTOR_LANES) {
        bool is_whole = j + VECTOR_LANES <= scalars;
        int at = is_whole ? j : scalars - VECTOR_LANES;
        vector left = vector_in(x, 0, at);
        if (!is_whole)
            left = masked(left, lanes_left_over(scalars));
        vector right = vector_in(y, 0, at);
        if (x.parts == 2)
            right *= signs;
        re += left * right;
        if (x.parts == 2)
            im += left * times_i(right);
    }
    return number_of(lane_sum(re), x.parts == 2 ? lane_sum(im) : 0);
}

/* For some vectors of y from a scalar on. Those that would pass its end move back, and add only their new lanes. */
INLINE void combine_vectors(struct block y, scalar scale, struct block c, struct block m, int first, int parts)
{
    vector re[COMBINED_VECTORS] = {0}, im[COMBINED_VECTORS] = {0};
    int at[COMBINED_VECTORS], last = y.columns * parts - VECTOR_LANES;
    UNROLLED (int v = 0; v < COMBINED_VECTORS; v++)
        at[v] = first + v * VECTOR_LANES < last ? first + v * VECTOR_LANES : last;
    for (int i = 0; i < m.rows; i++) {
        UNROLLED (int v = 0; v < COMBINED_VECTORS; v++) {
            re[v] += place_in(c, i, 0)[0] * vector_in(m, i, at[v]);
            if (parts == 2)
                im[v] += place_in(c, i, 0)[1] * vector_in(m, i, at[v]);
        }
    }
    UNROLLED (int v = 0; v < COMBINED_VECTORS; v++) {
        int overlap = first + v * VECTOR_LANES - at[v];
        if (parts == 2)
            re[v] -= times_i(im[v]);
        if (overlap < VECTOR_LANES)
            *(vector *)(y.first + at[v]) += scale * masked(re[v], lane_numbers() >= (lane_bits)overlap);
    }
}

static void add_combination(struct block y, scalar scale, struct block c, struct block m)
{
    int scalars = m.rows ? y.columns * y.parts : 0;
    for (int first = 0; scalars >= VECTOR_LANES && first < scalars; first += COMBINED_VECTORS * VECTOR_LANES) {
        if (m.parts == 2)
            combine_vectors(y, scale, c, m, first, 2);
        else
            combine_vectors(y, scale, c, m, first, 1);
    }
    for (int j = 0; scalars < VECTOR_LANES && j * y.parts < scalars; j++) {
        struct number sum = {0, 0};
        for (int i = 0; i < m.rows; i++)
            sum = sum_of(sum, product_of(conjugate(element_of(c, i, 0)), element_of(m, i, j)));
        set_element(y, 0, j, sum_of(element_of(y, 0, j), scaled_by(sum, scale)));
    }
}

INLINE vector less_multiple(struct block row, struct number factor, struct block y, int at)
{
    vector less = vector_in(row, 0, at) - factor.re * vector_in(y, 0, at);
    if (row.parts == 2)
        less -= factor.im * times_i(vector_in(y, 0, at));
    return less;
}

static void subtract_outer(struct block m, struct block c, struct block y)
{
    int last = m.columns * m.parts - VECTOR_LANES;
    for (int i = 0; i < m.rows; i++) {
        struct block row = row_of(m, i);
        struct number factor = element_of(c, i, 0);
        if (last < 0) {
            for (int j = 0; j < m.columns; j++)
                set_element(row, 0, j, difference_of(element_of(row, 0, j), product_of(factor, element_of(y, 0, j))));
            continue;
        }
        /* From the end, where rows are aligned, and the overlapping vector from the values before any is stored. */
        vector head = less_multiple(row, factor, y, 0);
        for (int at = last; at > 0; at -= VECTOR_LANES)
            *(vector *)(row.first + at) = less_multiple(row, factor, y, at);
        *(vector *)row.first = head;
    }
}

static void row_products(struct block c, struct block m, struct block y)
{
    for (int i = 0; i < m.rows; i++)
        set_element(c, i, 0, row_dot(row_of(m, i), y, true));
}

INLINE struct number as_stored(struct number value, int parts)
{
    return number_of(value.re, parts == 2 ? value.im : 0);
}

/* Solves for the elements of the row x from `first` to before `end`, in registers. The later ones are solved. */
INLINE void substitute_run(struct block x, struct block r, int first, int end, int parts)
{
    x.parts = r.parts = parts;
    struct block solved = part_of(x, 0, end, 1, r.rows - end);
    struct block corner = part_of(r, first, first, end - first, end - first);
    struct number known[SOLVED_TOGETHER] = {0}, y[SOLVED_TOGETHER];
    for (int i = 0; solved.columns && i < corner.rows; i++)
        known[i] = row_dot(part_of(r, first + i, end, 1, solved.columns), solved, false);
    UNROLLED (int i = 0; i < SOLVED_TOGETHER; i++)
        y[i] = i < corner.rows ? difference_of(element_of(x, 0, first + i), known[i]) : known[i];
    UNROLLED (int k = SOLVED_TOGETHER - 1; k >= 0; k--) {
        if (k >= corner.rows)
            continue;
        struct number value = as_stored(scaled_by(y[k], 1 / diagonal_of(corner, k)), parts);
        set_element(x, 0, first + k, value);
        UNROLLED (int i = 0; i < k; i++)
            y[i] = difference_of(y[i], product_of(element_of(corner, i, k), value));
    }
}

/* In runs of rows: their products with what is solved already do not wait for one another. */
static void back_substitute(struct block x, struct block r)
{
    for (int end = r.rows, first = 0; end > 0; end = first) {
        first = end > SOLVED_TOGETHER ? end - SOLVED_TOGETHER : 0;
        for (int row = 0; row < x.rows; row++) {
            if (x.parts == 2)
                substitute_run(row_of(x, row), r, first, end, 2);
            else
                substitute_run(row_of(x, row), r, first, end, 1);
        }
    }
}

static void column_norms(scalar *restrict norms, struct block m)
{
    int scalars = m.columns * m.parts, last = scalars - VECTOR_LANES;
    for (int j = 0; last < 0 && j < m.columns; j++) {
        norms[j] = 0;
        for (int i = 0; i < m.rows; i++)
            norms[j] += squared(element_of(m, i, j));
    }
    for (int first = 0; last >= 0 && first < scalars; first += VECTOR_LANES) {
        int at = first < last ? first : last;
        vector squares = {0};
        for (int i = 0; i < m.rows; i++)
            squares += vector_in(m, i, at) * vector_in(m, i, at);
        if (m.parts == 1)
            *(vector *)(norms + at) = squares;
        for (int lane = 0; m.parts == 2 && lane < VECTOR_LANES; lane += 2)
            norms[(at + lane) / 2] = squares[lane] + squares[lane + 1];
    }
    for (int j = 0; j < m.columns; j++)
        norms[j] = norm_from(part_of(m, 0, j, m.rows, 1), norms[j]);
}

INLINE scalar norm_with(scalar other, struct block m, const scalar *room)
{
    (void)room;
    if (!m.rows)
        return other;
    struct block scalars = block_of(m.first, m.rows, m.columns * m.parts, m.stride, 1);
    scalar squares = other * other;
    for (int i = 0; i < m.rows; i++)
        squares += row_dot(row_of(scalars, i), row_of(scalars, i), false).re;
    return is_safe_sum(squares) ? sqrt(squares) : hypot(other, length_of(m));
}

#endif
