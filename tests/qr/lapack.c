/* One window's results against LAPACK's QR and SVD of the same rows, in double complex. */
#include "tests/qr/cases.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Check's own assertions write to a file even when they hold, which would take most of the time. */
#define expect(condition) \
    do { \
        if (!(condition)) \
            ck_abort_msg("window %ld of %ld x %ld: not %s", (long)c->window->index, (long)c->options->window, \
                         (long)c->size, #condition); \
    } while (0)

struct comparison {
    const struct trial *trial;
    const polyad_qr_options *options;
    const polyad_qr_window *window;
    int64_t first, rows, size; /* the rows include those that stand for the loading */
    double complex *a;         /* permuted, and divided by its largest entry */
    double scale;
    double *values;
    double complex *right;
    double rounding, threshold;
};

void singular_values(const double complex *matrix, int64_t rows, int64_t columns, double *values, double complex *right)
{
    /* OpenBLAS's complex kernels read past the ends of arrays, so LAPACK gets them with room to spare. */
    int m = (int)rows, n = (int)columns, room = 8 * (m + n);
    double complex *copy = calloc((size_t)((rows + columns) * (columns + 2) + 2 * room), sizeof *copy);
    double complex *vectors = copy + m * n, *work = vectors + n * n;
    double *reals = calloc((size_t)room, sizeof *reals);
    for (int i = 0; i < m * n; i++)
        copy[i % n * m + i / n] = matrix[i];
    memset(values, 0, (size_t)n * sizeof *values);
    if (LAPACKE_zgesvd_work(LAPACK_COL_MAJOR, 'N', right ? 'A' : 'N', m, n, copy, m, values, NULL, 1, vectors, n, work,
                            room, reals))
        ck_abort_msg("the SVD failed");
    for (int i = 0; right && i < n * n; i++)
        right[i] = vectors[i % n * n + i / n];
    free(copy);
    free(reals);
}

double complex element_in(const polyad_qr_options *options, const void *matrix, int64_t index)
{
    if (options->type == POLYAD_F32)
        return options->is_complex ? ((const float complex *)matrix)[index] : ((const float *)matrix)[index];
    return options->is_complex ? ((const double complex *)matrix)[index] : ((const double *)matrix)[index];
}

static double complex r_at(const struct comparison *c, int64_t i, int64_t j)
{
    return element_in(c->options, c->window->r, i * c->window->r_stride + j) / c->scale;
}

static bool all_finite(const double complex *elements, int64_t first, int64_t rows, int64_t columns)
{
    for (int64_t i = first * columns; i < (first + rows) * columns; i++)
        if (!isfinite(cabs(elements[i])))
            return false;
    return true;
}

static void load_window(struct comparison *c)
{
    int64_t size = c->size, window = c->options->window;
    const int32_t *permutation = c->window->permutation;
    for (int64_t j = 0; j < size; j++) {
        expect(permutation[j] >= 0 && permutation[j] < size && (c->options->pivot || permutation[j] == j));
        for (int64_t k = 0; k < j; k++)
            expect(permutation[k] != permutation[j]);
        for (int64_t i = 0; i < c->rows; i++) {
            c->a[i * size + j] = i < window ? c->trial->stream[(c->first + i) * size + permutation[j]]
                                            : (i - window == j) * sqrt(c->options->loading);
            c->scale = fmax(c->scale, cabs(c->a[i * size + j]));
        }
    }
    c->scale = c->scale ? c->scale : 1;
    for (int64_t i = 0; i < c->rows * size; i++)
        c->a[i] /= c->scale;
}

static void compare_gram(const struct comparison *c)
{
    for (int64_t i = 0; i < c->size; i++) {
        expect(creal(r_at(c, i, i)) >= 0 && cimag(r_at(c, i, i)) == 0);
        for (int64_t j = 0; j < i; j++)
            expect(r_at(c, i, j) == 0);
        for (int64_t j = i; j < c->size; j++) {
            double complex error = 0;
            for (int64_t k = 0; k < c->rows; k++)
                error += conj(c->a[k * c->size + i]) * c->a[k * c->size + j];
            for (int64_t k = 0; k <= i; k++)
                error -= conj(r_at(c, k, i)) * r_at(c, k, j);
            expect(cabs(error) <= c->rounding * c->values[0] * c->values[0]);
        }
    }
}

/* R is unique, and as sensitive as the condition number says, if the rank is full. */
static void compare_triangle(const struct comparison *c)
{
    int size = (int)c->size;
    double complex *r = calloc((size_t)((c->rows + 4) * size), sizeof *r), *tau = r + c->rows * size;
    memcpy(r, c->a, (size_t)(c->rows * size) * sizeof *r);
    expect(LAPACKE_zgeqrf(LAPACK_ROW_MAJOR, (int)c->rows, size, r, size, tau) == 0);
    for (int i = 0; i < size; i++)
        for (int j = i; j < size; j++)
            expect(cabs(r_at(c, i, j) - copysign(1, creal(r[i * size + i])) * r[i * size + j]) <=
                   c->rounding * c->values[0] * c->values[0] / c->values[size - 1]);
    free(r);
}

static int64_t count_above(const struct comparison *c, double threshold)
{
    int64_t count = 0;
    while (count < c->size && c->values[count] > threshold)
        count++;
    return count;
}

static void compare_rank(const struct comparison *c)
{
    int64_t rank = c->window->rank;
    expect(rank >= count_above(c, c->threshold * (double)c->size));
    expect(rank <= count_above(c, c->threshold / (double)c->size));
    for (int64_t i = 0; i < c->size; i++)
        expect(i < rank ? cabs(r_at(c, i, i)) > c->threshold / (double)c->size
                        : cabs(r_at(c, i, i)) <= 1.01 * c->threshold);
}

static void compare_q(const struct comparison *c)
{
    const polyad_qr_window *window = c->window;
    for (int64_t j = 0; j < c->size; j++) {
        for (int64_t i = 0; i < c->rows; i++) {
            double complex error = c->a[i * c->size + j];
            for (int64_t k = 0; k <= j; k++)
                error -= element_in(c->options, window->q, i * window->stride + k) * r_at(c, k, j);
            expect(cabs(error) <= c->rounding * c->values[0]);
        }
        for (int64_t k = 0; k <= j; k++) {
            double complex error = k == j && j < c->rows;
            for (int64_t i = 0; i < c->rows; i++)
                error -= conj(element_in(c->options, window->q, i * window->stride + k)) *
                         element_in(c->options, window->q, i * window->stride + j);
            expect(cabs(error) <= c->rounding);
        }
    }
}

/* A solution is (AᴴA)⁺ times Aᴴb, and weights are that times s. */
static double complex given_element(const struct comparison *c, int64_t vector, int64_t j)
{
    int64_t sides = c->options->right_hand_sides;
    if (vector >= sides)
        return c->trial->steering[(vector - sides) * c->size + c->window->permutation[j]] / c->scale;
    double complex sum = 0;
    for (int64_t i = 0; i < c->options->window; i++)
        sum += conj(c->a[i * c->size + j]) * c->trial->sides[(c->first + i) * sides + vector];
    return sum;
}

static void compare_vector(const struct comparison *c, int64_t vector, int64_t rank)
{
    int64_t size = c->size, sides = c->options->right_hand_sides;
    double complex *expected = calloc((size_t)size, sizeof *expected);
    double largest = 0;
    for (int64_t k = 0; k < rank; k++) {
        double complex share = 0;
        for (int64_t j = 0; j < size; j++)
            share += c->right[k * size + j] * given_element(c, vector, j);
        share /= c->values[k] * c->values[k];
        for (int64_t j = 0; j < size; j++)
            expected[j] += conj(c->right[k * size + j]) * share;
        largest = fmax(largest, fmax(cabs(share), (vector < sides ? 1 : 1 / c->scale / c->values[k]) / c->values[k]));
    }
    double condition = rank ? c->values[0] / c->values[rank - 1] : 0;
    const void *found = vector < sides ? c->window->solutions : c->window->weights;
    int64_t start = (vector < sides ? vector : vector - sides) * c->window->stride;
    for (int64_t j = 0; j < size; j++)
        expect(cabs(element_in(c->options, found, start + c->window->permutation[j]) * c->scale - expected[j]) <=
               c->rounding * condition * condition * largest);
    free(expected);
}

static void compare(struct comparison *c)
{
    const polyad_qr_options *options = c->options;
    double epsilon = options->type == POLYAD_F32 ? FLT_EPSILON : DBL_EPSILON;
    bool is_gram = options->method == POLYAD_QR_GRAM;
    load_window(c);
    singular_values(c->a, c->rows, c->size, c->values, c->right);
    double tolerance =
        options->rank_tolerance >= 0 ? options->rank_tolerance : epsilon * (double)MAX(options->window, c->size);
    c->threshold = options->noise_floor >= 0 ? options->noise_floor / c->scale : tolerance * c->values[0];
    c->rounding = (is_gram ? 4 : 1) * (20 + (double)(c->rows + c->size)) * epsilon;
    int64_t rank = count_above(c, c->threshold * (double)c->size);
    bool is_clear = rank == count_above(c, fmin(c->threshold / (double)c->size, 8 * epsilon * c->values[0]));
    bool is_well_conditioned = c->values[c->size - 1] > c->values[0] * 8 * sqrt(c->rounding);
    if (is_gram && !options->pivot && !is_well_conditioned)
        return; /* Cholesky without pivots promises nothing then */
    compare_gram(c);
    if (is_well_conditioned)
        compare_triangle(c);
    if (options->pivot)
        compare_rank(c);
    if (options->with_q)
        compare_q(c);
    for (int64_t vector = 0; is_clear && vector < options->right_hand_sides + options->steering_count; vector++)
        compare_vector(c, vector, rank);
}

void assert_agrees_with_lapack(const struct trial *trial, const polyad_qr_window *window)
{
    const polyad_qr_options *options = &trial->options;
    struct comparison comparison = {.trial = trial,
                                    .options = options,
                                    .window = window,
                                    .first = window->index * options->stride,
                                    .rows = options->window + (options->loading > 0 ? options->columns : 0),
                                    .size = options->columns};
    struct comparison *c = &comparison;
    expect(window->finite == (all_finite(trial->stream, c->first, options->window, c->size) &&
                              all_finite(trial->sides, c->first, options->window, options->right_hand_sides)));
    if (!window->finite) {
        expect(window->rank == 0 && isnan(creal(element_in(c->options, window->r, 0))));
        expect(!window->solutions || isnan(creal(element_in(c->options, window->solutions, 0))));
        return;
    }
    c->a = calloc((size_t)(c->rows * c->size), sizeof *c->a);
    c->right = calloc((size_t)(c->size * c->size), sizeof *c->right);
    c->values = calloc((size_t)c->size, sizeof *c->values);
    compare(c);
    free(c->a);
    free(c->right);
    free(c->values);
}
