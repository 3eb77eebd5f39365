/* The steps on small matrices that come before the blocks of a factor are updated. */
#include "backends/cpu/backend.h"
#include "codelets/solvers/solver.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <string.h>

static polyad_status cp_equilibrate(const polyad_call *call)
{
    const struct equilibrate_arguments *given = call->arguments;
    const polyad_view *system = &call->operands[0];
    const polyad_view *scales = &call->operands[1];
    const polyad_view *product = &call->operands[3];
    double *weights = call->operands[2].address;
    double *inverse_roots = f64_row(scales, SCALE_OF_MTTKRP);
    for (int scale = 0; scale < SCALE_ROWS; scale++)
        memset(f64_row(scales, scale), 0, (size_t)scales->columns * sizeof(double));
    for (int64_t r = 0; r < system->rows; r++) {
        if (f64_row(product, r)[r] < DBL_MIN)
            continue;
        double root = sqrt(f64_row(product, r)[r]);
        double expected = weights[r] * root * sqrt(f64_row(&call->operands[4], r)[r]);
        expected = fmin(fmax(expected, given->least_weight), given->greatest_weight);
        f64_row(scales, SCALE_TO_SOLVER)[r] = weights[r] * root;
        inverse_roots[r] = 1 / root;
        f64_row(scales, SCALE_FROM_SOLVER)[r] = 1 / expected;
        weights[r] = expected / root;
    }
    for (int64_t i = 0; i < system->rows; i++) {
        double *row = f64_row(system, i);
        for (int64_t j = 0; j < system->rows; j++)
            row[j] = f64_row(product, i)[j] * (inverse_roots[i] * inverse_roots[j]);
        for (int64_t j = system->rows; j < system->columns; j++)
            row[j] = 0;
        row[i] = inverse_roots[i] > 0 ? 1 + given->l2 : 0;
    }
    return POLYAD_OK;
}

static polyad_status cp_unscale(const polyad_call *call)
{
    const polyad_view *solver = &call->operands[0];
    const double *of_mttkrp = f64_row(&call->operands[2], SCALE_OF_MTTKRP);
    const double *from_solver = f64_row(&call->operands[2], SCALE_FROM_SOLVER);
    for (int64_t i = 0; i < solver->rows; i++) {
        const double *inverse = f64_row(&call->operands[1], i);
        if (solver->type == POLYAD_F32)
            for (int64_t j = 0; j < solver->columns; j++)
                ((float *)solver->address)[i * solver->stride + j] =
                    (float)(inverse[j] * of_mttkrp[i] * from_solver[j]);
        else
            for (int64_t j = 0; j < solver->columns; j++)
                f64_row(solver, i)[j] = inverse[j] * of_mttkrp[i] * from_solver[j];
    }
    return POLYAD_OK;
}

static polyad_status copy_system(const polyad_call *call)
{
    const polyad_view *system = &call->operands[1];
    size_t row_bytes = (size_t)system->columns * sizeof(double);
    for (int64_t i = 0; i < system->rows; i++)
        memcpy(f64_row(&call->operands[0], i), f64_row(system, i), row_bytes);
    memset(f64_row(&call->operands[0], system->rows), 0, row_bytes);
    return POLYAD_OK;
}

/* Sets `prepared` to the inverse of G + shift I over the living components. The shift makes pivoting needless. */
static void invert_shifted(const polyad_call *call, double shift)
{
    const polyad_view *inverse = &call->operands[0];
    int rank = (int)call->operands[1].rows;
    copy_system(call);
    for (int k = 0; k < rank; k++) {
        if (f64_row(&call->operands[1], k)[k] == 0)
            continue;
        double *pivot_row = f64_row(inverse, k);
        double pivot = pivot_row[k] + shift;
        pivot_row[k] = 1;
        cblas_dscal(rank, 1 / pivot, pivot_row, 1);
        for (int i = 0; i < rank; i++) {
            if (i == k)
                continue;
            double multiple = f64_row(inverse, i)[k];
            f64_row(inverse, i)[k] = 0;
            cblas_daxpy(rank, -multiple, pivot_row, 1, f64_row(inverse, i), 1);
        }
    }
}

static polyad_status admm_prepare(const polyad_call *call)
{
    const polyad_view *system = &call->operands[1];
    double penalty = 1;
    for (int64_t r = 0; r < system->rows; r++)
        penalty = fmax(penalty, f64_row(system, r)[r]);
    invert_shifted(call, penalty);
    f64_row(&call->operands[0], system->rows)[ADMM_PENALTY] = penalty;
    return POLYAD_OK;
}

static size_t two_vectors(const polyad_call *call)
{
    return 2 * (size_t)call->operands[1].rows * sizeof(double);
}

/* At least the largest eigenvalue. */
static double eigenvalue_bound(const polyad_view *matrix, int64_t rank, double *workspace)
{
    double *x = workspace;
    double *image = workspace + rank;
    for (int64_t i = 0; i < rank; i++)
        x[i] = 1;
    double bound = 0;
    for (int iteration = 0; iteration < BOUND_ITERATIONS; iteration++) {
        bound = 0;
        for (int64_t i = 0; i < rank; i++) {
            image[i] = 0;
            for (int64_t j = 0; j < rank; j++)
                image[i] += fabs(f64_row(matrix, i)[j]) * x[j];
            if (x[i] > 0)
                bound = fmax(bound, image[i] / x[i]);
        }
        memcpy(x, image, (size_t)rank * sizeof *x);
    }
    return bound;
}

static polyad_status nesterov_prepare(const polyad_call *call)
{
    const polyad_view *prepared = &call->operands[0];
    int64_t rank = call->operands[1].rows;
    double greatest = eigenvalue_bound(&call->operands[1], rank, call->workspace) + NESTEROV_PROXIMITY;
    invert_shifted(call, NESTEROV_PROXIMITY);
    double inverse_least = fmin(eigenvalue_bound(prepared, rank, call->workspace), 1 / NESTEROV_PROXIMITY);
    double root_condition = sqrt(fmax(greatest * inverse_least, 1));
    copy_system(call);
    f64_row(prepared, rank)[NESTEROV_STEP] = 1 / greatest;
    f64_row(prepared, rank)[NESTEROV_MOMENTUM] = (root_condition - 1) / (root_condition + 1);
    return POLYAD_OK;
}

const struct backend_entry polyad_cpu_preparations[] = {
    {&polyad_codelet_cp_equilibrate, {.run = cp_equilibrate}},
    {&polyad_codelet_cp_unscale, {.run = cp_unscale}},
    {&polyad_codelet_copy_system, {.run = copy_system}},
    {&polyad_codelet_admm_prepare, {.run = admm_prepare}},
    {&polyad_codelet_nesterov_prepare, {.run = nesterov_prepare, .workspace = two_vectors}},
    {0}};
