/*
 * The start of NMF, after Boutsidis and Gallopoulos: each pair of leading singular vectors gives the larger of its
 * positive and negative parts. A few unconstrained sweeps find those vectors well enough.
 */
#include "graphs/cp/solver.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

enum {
    SWEEPS = 2
};

/* One side of the product: an orthonormal basis, and the triangle that makes the factor of it. */
struct side {
    double *basis, *triangle, *vectors;
    int rows;
};

bool polyad_cp_wants_svd_start(const polyad_tensor *tensor, const polyad_cp_options *options, int64_t rank)
{
    /* LAPACK counts a factor's elements in 32 bits. */
    return tensor->order == 2 && (options->nonnegative_modes & 3) == 3 && !options->initial &&
           tensor->storage != POLYAD_OBSERVED && rank <= smaller(tensor->shape[0], tensor->shape[1]) &&
           larger(tensor->shape[0], tensor->shape[1]) * rank <= INT32_MAX;
}

static bool orthogonalise(const struct side *side, int rank, double *work)
{
    if (LAPACKE_dgeqrf(LAPACK_ROW_MAJOR, side->rows, rank, side->basis, rank, work) != 0)
        return false;
    LAPACKE_dlacpy(LAPACK_ROW_MAJOR, 'A', rank, rank, side->basis, rank, side->triangle, rank);
    for (int i = 0; i < rank; i++)
        for (int j = 0; j < i; j++)
            side->triangle[i * rank + j] = 0;
    return LAPACKE_dorgqr(LAPACK_ROW_MAJOR, side->rows, rank, rank, side->basis, rank, work) == 0;
}

/* Turns the model's factors, copied to the bases, into its singular vectors, and its weights into the values. */
static bool decompose(polyad_cp_model *model, const struct side sides[2], double *core)
{
    int rank = (int)model->rank;
    double *work = core + rank * rank;
    if (!orthogonalise(&sides[0], rank, work) || !orthogonalise(&sides[1], rank, work))
        return false;
    for (int r = 0; r < rank; r++)
        cblas_dscal(rank, model->weights[r], sides[0].triangle + r, rank);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rank, rank, rank, 1, sides[0].triangle, rank,
                sides[1].triangle, rank, 0, core, rank);
    if (LAPACKE_dgesvd(LAPACK_ROW_MAJOR, 'A', 'A', rank, rank, core, rank, model->weights, sides[0].vectors, rank,
                       sides[1].vectors, rank, work) != 0)
        return false;
    for (int mode = 0; mode < 2; mode++)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, mode ? CblasTrans : CblasNoTrans, sides[mode].rows, rank, rank, 1,
                    sides[mode].basis, rank, sides[mode].vectors, rank, 0, model->factors[mode], rank);
    return true;
}

/* What is dropped is not made zero, where multiplicative updates would keep it, but a small share of what it was. */
static void keep_larger_part(polyad_cp_model *model, int64_t r)
{
    const double dropped_share = 0.01;
    double squares[2][2] = {{0}};
    for (int mode = 0; mode < 2; mode++) {
        for (int64_t row = 0; row < model->shape[mode]; row++) {
            double value = ((double *)model->factors[mode])[row * model->rank + r];
            squares[mode][value < 0] += value * value;
        }
    }
    bool negative = squares[0][1] * squares[1][1] > squares[0][0] * squares[1][0];
    for (int mode = 0; mode < 2; mode++) {
        for (int64_t row = 0; row < model->shape[mode]; row++) {
            double *value = (double *)model->factors[mode] + row * model->rank + r;
            *value = fabs(*value) * ((*value < 0) == negative ? 1 : dropped_share);
        }
    }
}

static polyad_status make_nonnegative(void *argument, int64_t index)
{
    (void)index;
    polyad_cp_model *model = argument;
    int64_t square = model->rank * model->rank;
    double *memory = NULL;
    POLYAD_TRY(polyad_allocate(&memory, (model->shape[0] + model->shape[1] + 1) * model->rank + 5 * square,
                               sizeof *memory, "a start"));
    struct side sides[2];
    double *next = memory;
    for (int mode = 0; mode < 2; mode++) {
        sides[mode] = (struct side){next + 2 * square, next, next + square, (int)model->shape[mode]};
        memcpy(sides[mode].basis, model->factors[mode], (size_t)(model->shape[mode] * model->rank) * sizeof *memory);
        next += 2 * square + model->shape[mode] * model->rank;
    }
    bool decomposed = decompose(model, sides, next);
    polyad_free(memory);
    for (int64_t r = 0; r < model->rank; r++)
        keep_larger_part(model, r);
    return decomposed ? POLYAD_OK : polyad_fail(POLYAD_ERROR_NUMERIC, "LAPACK found no singular vectors to start from");
}

polyad_status polyad_cp_svd_start(polyad_context *context, const polyad_tensor *matrix, const polyad_cp_options *given,
                                  int64_t rank, polyad_cp_model *start)
{
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.max_iterations = SWEEPS;
    options.tolerance = 0;
    options.accelerate = false;
    options.seed = given->seed;
    memcpy(options.grid, given->grid, sizeof options.grid);
    POLYAD_TRY(polyad_cp_model_allocate(start, 2, matrix->shape, rank, POLYAD_F64));
    POLYAD_TRY(polyad_cp(context, matrix, &options, start, NULL));
    /* As a job, so that BLAS keeps to one thread and gives the same bits everywhere. */
    return polyad_for_each(context, "singular vectors", 1, 0, make_nonnegative, start);
}
