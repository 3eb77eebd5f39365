/* The cases of the row codelets, and the random problems that they share. */
#ifndef TESTS_ROWS_CASES_H
#define TESTS_ROWS_CASES_H

#include "codelets/rows.h"
#include "graphs/tensor.h"
#include "tests/support.h"

void add_solve_tests(Suite *suite);
void add_systems_tests(Suite *suite);

/* Zeroed, and freed when the test ends. */
polyad_view new_matrix(polyad_type type, int64_t rows, int64_t columns);
TCase *add_case_with_matrices(Suite *suite, const char *name);

static inline double get(polyad_view matrix, int64_t row, int64_t column)
{
    return real_at(matrix.address, matrix.type, row * matrix.stride + column);
}

static inline void put(polyad_view matrix, int64_t row, int64_t column, double value)
{
    set_real(matrix.address, matrix.type, row * matrix.stride + column, value);
}

/* For the first OpenCL device; or NULL, after saying that the test is skipped. The caller destroys it. */
polyad_context *opencl_context(void);

/* Runs one node, and returns the device that took it. */
polyad_device run_node(polyad_context *context, const polyad_codelet *codelet, const void *arguments,
                       const polyad_view *operands, int count);

#endif
