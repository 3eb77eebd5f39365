/* What the files of cases share. */
#ifndef CODELETS_CHECK_CASES_H
#define CODELETS_CHECK_CASES_H

#include "codelets/check/examination.h"

#define AT(specimen, row, column) (*expected_at(specimen, row, column))
#define OPERANDS(...) ((struct specimen *const[]){__VA_ARGS__, NULL})
#define FOR_ELEMENTS(i, j, specimen) \
    for (int64_t i = 0; (i) < (specimen)->view.rows; (i)++) \
        for (int64_t j = 0; (j) < (specimen)->view.columns; (j)++)

#define F64_TOLERANCE 1e-12

static inline double tolerance(const struct examination *examination)
{
    return examination->type == POLYAD_F32 ? 2e-5 : F64_TOLERANCE;
}

static inline struct specimen *padded(struct examination *examination, polyad_type type, int64_t rows)
{
    return polyad_check_matrix(examination, type, rows, examination->columns, examination->rank);
}

/* An output starts with values in its padding too, which the codelet must replace. */
static inline struct specimen *output(struct examination *examination, polyad_type type, int64_t rows)
{
    struct specimen *out = polyad_check_matrix(examination, type, rows, examination->columns, examination->columns);
    FOR_ELEMENTS (i, j, out)
        AT(out, i, j) = 0;
    return out;
}

static inline struct specimen *scalar(struct examination *examination, polyad_type type)
{
    return polyad_check_matrix(examination, type, 1, 1, 0);
}

static inline bool has_memory(const struct examination *examination)
{
    return examination->status == POLYAD_OK;
}

void polyad_check_add_dense(struct examination *examination);
void polyad_check_add_als(struct examination *examination);

#endif
