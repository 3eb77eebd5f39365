/* Inverses of small symmetric matrices, through LAPACK. Symmetry makes the order of storage irrelevant. */
#include "backends/cpu/inverse.h"

#include "backends/cpu/backend.h"
#include "codelets/small.h"

#include <cblas.h>
#include <float.h>
#include <lapacke.h>
#include <math.h>

enum {
    /* Per row; enough for LAPACK's blocked algorithms. */
    WORK_COLUMNS = 66
};

/* Each method replaces `matrix` by its inverse, in LAPACK's upper triangle at least. */
struct system {
    lapack_int size;
    double *matrix, *vectors; /* size by size */
    double *scales, *values;  /* size */
    double *work;
    lapack_int *pivots;
};

size_t polyad_cpu_inverse_bytes(const polyad_call *call)
{
    size_t size = (size_t)call->operands[0].rows;
    return size * (2 * size + 3 + WORK_COLUMNS) * sizeof(double);
}

static struct system lay_out(const polyad_call *call)
{
    int64_t size = call->operands[0].rows;
    struct system system = {.size = (lapack_int)size, .matrix = call->workspace};
    system.vectors = system.matrix + size * size;
    system.scales = system.vectors + size * size;
    system.values = system.scales + size;
    system.work = system.values + size;
    system.pivots = (lapack_int *)(system.work + size * WORK_COLUMNS);
    return system;
}

void polyad_cpu_find_unit_scales(const polyad_view *matrix, double *scales)
{
    for (int64_t i = 0; i < matrix->rows; i++) {
        double diagonal = ((const double *)matrix->address)[i * matrix->stride + i];
        scales[i] = diagonal >= DBL_MIN ? 1 / sqrt(diagonal) : 0;
    }
}

static void load_scaled(const polyad_view *input, const struct system *system, double *scaled)
{
    const double *elements = input->address;
    polyad_cpu_find_unit_scales(input, system->scales);
    for (int64_t i = 0; i < system->size; i++)
        for (int64_t j = 0; j < system->size; j++)
            scaled[i * system->size + j] = elements[i * input->stride + j] * system->scales[i] * system->scales[j];
}

static void store_unscaled(const struct system *system, const polyad_view *output)
{
    double *elements = output->address;
    for (int64_t i = 0; i < system->size; i++) {
        for (int64_t j = 0; j <= i; j++)
            elements[i * output->stride + j] = elements[j * output->stride + i] =
                system->matrix[i * system->size + j] * system->scales[i] * system->scales[j];
        for (int64_t j = system->size; j < output->columns; j++)
            elements[i * output->stride + j] = 0;
    }
}

static bool invert_by_lu(const struct system *system)
{
    lapack_int n = system->size;
    return LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, n, n, system->matrix, n, system->pivots) == 0 &&
           LAPACKE_dgetri_work(LAPACK_COL_MAJOR, n, system->matrix, n, system->pivots, system->work,
                               n * WORK_COLUMNS) == 0;
}

/* The inverse's trace is at least its largest eigenvalue, so a small one rules out a small eigenvalue of the input. */
bool polyad_cpu_is_trustworthy(const polyad_call *call, const double *inverse, int64_t stride)
{
    double trace = 0;
    for (int64_t i = 0; i < call->operands[0].rows; i++)
        trace += fabs(inverse[i * stride + i]);
    return trace * ((const polyad_inverse_arguments *)call->arguments)->tolerance < 1;
}

/* Takes the input in `vectors`. Returns the rank, or -1 if the input is not finite. */
static lapack_int pseudo_invert(const struct system *system, double tolerance)
{
    lapack_int n = system->size;
    if (LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'U', n, system->vectors, n, system->values, system->work,
                           n * WORK_COLUMNS) != 0)
        return -1;
    lapack_int rank = 0;
    for (int64_t i = 0; i < n; i++) {
        bool kept = system->values[i] >= tolerance;
        cblas_dscal(n, kept ? 1 / sqrt(system->values[i]) : 0, system->vectors + i * n, 1);
        rank += kept;
    }
    cblas_dsyrk(CblasColMajor, CblasUpper, CblasNoTrans, n, n, 1, system->vectors, n, 0, system->matrix, n);
    return rank;
}

polyad_status polyad_cpu_pseudo_inverse(const polyad_call *call)
{
    struct system system = lay_out(call);
    load_scaled(&call->operands[2], &system, system.vectors);
    lapack_int rank = pseudo_invert(&system, ((const polyad_inverse_arguments *)call->arguments)->tolerance);
    if (rank < 0)
        return polyad_fail(POLYAD_ERROR_NUMERIC, "the matrix is not finite");
    *(int32_t *)call->operands[1].address |= rank < system.size;
    store_unscaled(&system, &call->operands[0]);
    return POLYAD_OK;
}

static polyad_status lu_inverse(const polyad_call *call)
{
    struct system system = lay_out(call);
    load_scaled(&call->operands[2], &system, system.matrix);
    if (!invert_by_lu(&system) || !polyad_cpu_is_trustworthy(call, system.matrix, system.size))
        return polyad_cpu_pseudo_inverse(call);
    store_unscaled(&system, &call->operands[0]);
    return POLYAD_OK;
}

const struct backend_entry polyad_cpu_inverses[] = {
    {&polyad_codelet_lu_inverse, {.run = lu_inverse, .workspace = polyad_cpu_inverse_bytes}}, {0}};
