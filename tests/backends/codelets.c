/* The built-in codelets against plain loops, and the inverses against LAPACK's SVD. */
#include "codelets/check/examination.h"
#include "codelets/small.h"
#include "tests/backends/cases.h"

#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

static void assert_shape(polyad_context *context, polyad_type type, int64_t rank, int64_t rows)
{
    polyad_check_result results[MOST_CHECK_NODES];
    int count = 0;
    assert_ok(polyad_check_shape_on(context, type, rank, rows, results, &count));
    bool used_device = false;
    for (int i = 0; i < count; i++) {
        ck_assert_msg(results[i].error <= 1, "%s in %s, rank %d, %d rows: %g times the allowed error",
                      results[i].codelet, polyad_type_name(type), (int)rank, (int)rows, results[i].error);
        used_device |= results[i].device == tested;
    }
    ck_assert(used_device);
}

/* A processor that lacks one of them runs the widest that it has. */
static const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};

START_TEST(many_ranks_under_each_instruction_set)
{
    setenv("POLYAD_ISA", instruction_sets[_i / 2], 1);
    polyad_context *context = context_for(tested);
    /* Rows are padded to whole vectors, so these steps meet every count of the widest. Narrow ones repeat sooner. */
    const int64_t highest[] = {23, 37, 70};
    for (int64_t rank = 1; rank <= highest[_i / 2]; rank += rank < 9 ? 1 : 7)
        assert_shape(context, _i % 2 ? POLYAD_F32 : POLYAD_F64, rank, 1 + 2 * (rank * 37 % 71));
}
END_TEST

START_TEST(ranks_around_the_tile_sizes)
{
    static const int64_t ranks[][3] = {{3, 17, 67}, {1, 5, 32}};
    polyad_context *context = context_for(tested);
    for (int i = 0; i < LENGTH(ranks[0]); i++)
        assert_shape(context, _i ? POLYAD_F32 : POLYAD_F64, ranks[_i][i], 1 + 2 * (ranks[_i][i] * 37 % 171));
}
END_TEST

enum {
    LARGEST = 100
};

/* The eigenvalues fall evenly from 1 to `least`, and those after the first `rank` are zero. */
static const struct spectrum {
    int size, rank;
    double least;
    bool has_zero_row;
} spectra[] = {{2, 2, 1e-6, false},   {12, 12, 1e-7, false},           {45, 45, 1e-7, false},
               {7, 1, 1, false},      {31, 20, 1e-3, false},           {9, 8, 1e-2, true},
               {16, 15, 1e-4, false}, {LARGEST, LARGEST, 1e-7, false}, {LARGEST, 60, 1e-2, false}};

/* The components' scales differ by up to a million. */
static void make_matrix(struct spectrum spectrum, double *matrix)
{
    static double vectors[LARGEST * LARGEST];
    double scales[LARGEST];
    int n = spectrum.size;
    for (int i = 0; i < n * n; i++)
        vectors[i] = random_real() - 0.5;
    ck_assert_int_eq(LAPACKE_dgeqrf(LAPACK_COL_MAJOR, n, n, vectors, n, scales), 0);
    ck_assert_int_eq(LAPACKE_dorgqr(LAPACK_COL_MAJOR, n, n, n, vectors, n, scales), 0);
    for (int i = 0; i < n; i++)
        scales[i] = spectrum.has_zero_row && i == 3 ? 0 : pow(10, 6 * random_real() - 3);
    for (int i = 0; i < n * n; i++)
        matrix[i] = 0;
    for (int k = 0; k < spectrum.rank; k++) {
        double value = pow(spectrum.least, k / fmax(1, spectrum.rank - 1));
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                matrix[i * n + j] += value * (vectors[k * n + i] * vectors[k * n + j]) * (scales[i] * scales[j]);
    }
}

static double root_of_diagonal(const double *matrix, int n, int element)
{
    return sqrt(matrix[element / n * (n + 1)] * matrix[element % n * (n + 1)]);
}

/* Against the pseudo-inverse of the matrix with a unit diagonal, as a share of its largest element. */
static double inverse_error(struct spectrum spectrum, const double *matrix, const double *inverse)
{
    static double scaled[LARGEST * LARGEST];
    static double expected[LARGEST * LARGEST];
    double values[LARGEST];
    int n = spectrum.size;
    lapack_int rank = 0;
    for (int i = 0; i < n * n; i++) {
        scaled[i] = matrix[i] == 0 ? 0 : matrix[i] / root_of_diagonal(matrix, n, i);
        expected[i] = i / n == i % n;
    }
    ck_assert_int_eq(LAPACKE_dgelss(LAPACK_COL_MAJOR, n, n, n, scaled, n, expected, n, values, 1e-12, &rank), 0);
    ck_assert_int_eq(rank, spectrum.rank);
    double error = 0;
    double largest = 0;
    for (int i = 0; i < n * n; i++) {
        double difference = fabs(inverse[i] * root_of_diagonal(matrix, n, i) - expected[i]);
        error = isfinite(difference) ? fmax(error, difference) : INFINITY;
        largest = fmax(largest, fabs(expected[i]));
    }
    return error / largest;
}

static void assert_inverse(polyad_context *context, const polyad_codelet *codelet, struct spectrum spectrum)
{
    static double matrix[LARGEST * LARGEST];
    static double inverse[LARGEST * LARGEST];
    int32_t singular = 0;
    int n = spectrum.size;
    make_matrix(spectrum, matrix);
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    polyad_data *data[3];
    assert_ok(polyad_graph_create(context, &graph));
    polyad_graph_wrap(graph, "inverse", (polyad_view){inverse, POLYAD_F64, n, n, n}, &data[0]);
    polyad_graph_wrap(graph, "singular", (polyad_view){&singular, POLYAD_I32, 1, 1, 1}, &data[1]);
    polyad_graph_wrap(graph, "matrix", (polyad_view){matrix, POLYAD_F64, n, n, n}, &data[2]);
    POLYAD_GRAPH_ADD(graph, codelet, &(polyad_inverse_arguments){1e-10}, polyad_whole(data[0]), polyad_whole(data[1]),
                     polyad_whole(data[2]));
    assert_ok(polyad_plan_create(graph, NULL, &plan));
    assert_ok(polyad_plan_run(plan));
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);

    double error = inverse_error(spectrum, matrix, inverse);
    ck_assert_msg(error <= 1e-13 / spectrum.least, "size %d, rank %d: an error of %g", n, spectrum.rank, error);
    ck_assert_int_eq(singular, spectrum.rank < n);
}

START_TEST(ill_conditioned_and_singular_inverses)
{
    polyad_context *context = context_for(tested);
    seed_random(1);
    for (int i = 0; i < LENGTH(spectra); i++)
        assert_inverse(context, _i ? &polyad_codelet_lu_inverse : &polyad_codelet_cholesky_inverse, spectra[i]);
}
END_TEST

void add_codelet_tests(Suite *suite, polyad_device kind)
{
    TCase *tests = add_device_case(suite, kind, "codelets");
    if (kind == POLYAD_DEVICE_CPU)
        tcase_add_loop_test(tests, many_ranks_under_each_instruction_set, 0, 2 * LENGTH(instruction_sets));
    else
        tcase_add_loop_test(tests, ranks_around_the_tile_sizes, 0, 2);
    tcase_add_loop_test(tests, ill_conditioned_and_singular_inverses, 0, 2);
}
