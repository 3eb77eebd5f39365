/* Codelets that are too small to need vectors. */
#include "codelets/small.h"
#include "backends/cpu/backend.h"
#include "codelets/cp.h"

#include <math.h>
#include <string.h>

static polyad_status zero(const polyad_call *call)
{
    const polyad_view *out = &call->operands[0];
    size_t size = polyad_type_size(out->type);
    for (int64_t i = 0; i < out->rows; i++)
        memset((char *)out->address + (size_t)(i * out->stride) * size, 0, (size_t)out->columns * size);
    return POLYAD_OK;
}

/* A few rows at a time, since the elements of one column of a large matrix evict each other from the cache. */
static void mirror_lower_triangle(const polyad_view matrix)
{
    const int64_t band = 8;
    for (int64_t first = 0; first < matrix.rows; first += band) {
        int64_t end = first + band < matrix.rows ? first + band : matrix.rows;
        for (int64_t j = 0; j < end; j++)
            for (int64_t i = j < first ? first : j + 1; i < end; i++)
                f64_row(&matrix, j)[i] = f64_row(&matrix, i)[j];
    }
}

static polyad_status hadamard(const polyad_call *call)
{
    const polyad_view *out = &call->operands[0];
    for (int64_t i = 0; i < out->rows; i++) {
        double *row = f64_row(out, i);
        for (int64_t j = 0; j <= i; j++)
            row[j] = 1;
        for (int input = 1; input < call->operand_count; input++)
            for (int64_t j = 0; j <= i; j++)
                row[j] *= f64_row(&call->operands[input], i)[j];
        for (int64_t j = out->rows; j < out->columns; j++)
            row[j] = 0;
    }
    mirror_lower_triangle(*out);
    return POLYAD_OK;
}

static polyad_status cp_residual(const polyad_call *call)
{
    const struct residual_arguments *arguments = call->arguments;
    const double *weights = call->operands[2].address;
    const double *dots = call->operands[3].address;
    const polyad_view *product = &call->operands[4];
    double residual = arguments->squared_norm;
    double magnitude = arguments->squared_norm;
    for (int64_t i = 0; i < product->rows; i++) {
        double row_sum = -2 * dots[i];
        for (int64_t j = 0; j < product->rows; j++)
            row_sum += f64_row(product, i)[j] * weights[j];
        residual += weights[i] * row_sum;
        magnitude += weights[i] * weights[i] * f64_row(product, i)[i];
    }
    *(double *)call->operands[0].address = residual;
    *(int32_t *)call->operands[1].address = residual < arguments->least_share * magnitude;
    return POLYAD_OK;
}

const struct backend_entry polyad_cpu_small[] = {{&polyad_codelet_zero, {.run = zero}},
                                                 {&polyad_codelet_hadamard, {.run = hadamard}},
                                                 {&polyad_codelet_cp_residual, {.run = cp_residual}},
                                                 {0}};
