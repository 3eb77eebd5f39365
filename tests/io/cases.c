#include "tests/io/cases.h"

static double value_of(const polyad_tensor *tensor, int64_t entry)
{
    return tensor->value_type == POLYAD_F32 ? ((const float *)tensor->values)[entry]
                                            : ((const double *)tensor->values)[entry];
}

double matrix_at(const polyad_tensor *matrix, int64_t row, int64_t column)
{
    if (matrix->storage == POLYAD_DENSE_C)
        return value_of(matrix, row * matrix->shape[1] + column);
    if (matrix->storage == POLYAD_DENSE_FORTRAN)
        return value_of(matrix, row + column * matrix->shape[0]);
    const int32_t *rows = matrix->indices[0], *columns = matrix->indices[1];
    double sum = 0;
    for (int64_t e = 0; e < matrix->entries; e++)
        if (rows[e] - matrix->index_base == row && columns[e] - matrix->index_base == column)
            sum += value_of(matrix, e);
    return sum;
}

void add_cases(Suite *suite)
{
    add_scan_tests(suite);
    add_frostt_tests(suite);
    add_large_tests(suite);
    add_market_tests(suite);
    add_npy_tests(suite);
    add_model_tests(suite);
}
