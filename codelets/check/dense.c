/* What the dense contractions should give, by the plainest loops. */
#include "codelets/check/cases.h"

#include "codelets/dense.h"

#include <math.h>

static int64_t item_of(struct contraction_shape shape, int64_t row, int64_t k)
{
    return row / shape.width * shape.outer_stride + k * shape.inner_stride + row % shape.width;
}

static void add_partial_mttkrp(struct examination *examination, polyad_type tensor_type, int64_t rows, int64_t terms,
                               struct contraction_shape shape)
{
    struct specimen *tensor =
        polyad_check_matrix(examination, tensor_type, item_of(shape, rows - 1, terms - 1) + 1, 1, 1);
    struct specimen *factor = padded(examination, examination->type, terms);
    struct specimen *out = output(examination, examination->type, rows);
    for (int64_t i = 0; i < tensor->view.rows; i++)
        polyad_check_set(tensor, i, 0, AT(tensor, i, 0) / shape.scale);
    for (int64_t row = 0; row < out->view.rows; row++) {
        for (int64_t k = 0; k < terms; k++) {
            double value = AT(tensor, item_of(shape, row, k), 0) * shape.scale;
            for (int64_t r = 0; r < examination->rank; r++)
                AT(out, row, r) += value * AT(factor, k, r);
        }
    }
    polyad_check_node(examination, &polyad_codelet_partial_mttkrp, &shape, tolerance(examination),
                      OPERANDS(out, tensor, factor));
}

static void add_multi_ttv(struct examination *examination, int64_t rows, int64_t terms, struct contraction_shape shape)
{
    struct specimen *partial = padded(examination, examination->type, item_of(shape, rows - 1, terms - 1) + 1);
    struct specimen *factor = padded(examination, examination->type, terms);
    struct specimen *out = output(examination, examination->type, rows);
    FOR_ELEMENTS (row, r, out)
        for (int64_t k = 0; k < terms; k++)
            AT(out, row, r) += AT(partial, item_of(shape, row, k), r) * AT(factor, k, r);
    polyad_check_node(examination, &polyad_codelet_multi_ttv, &shape, tolerance(examination),
                      OPERANDS(out, partial, factor));
}

static void add_khatri_rao(struct examination *examination)
{
    struct specimen *a = padded(examination, examination->type, 5);
    struct specimen *b = padded(examination, examination->type, 7);
    struct specimen *out = output(examination, examination->type, 35);
    FOR_ELEMENTS (row, r, out)
        AT(out, row, r) = AT(a, row / 7, r) * AT(b, row % 7, r);
    polyad_check_node(examination, &polyad_codelet_khatri_rao, NULL, tolerance(examination), OPERANDS(out, a, b));
}

void polyad_check_add_dense(struct examination *examination)
{
    /* The last, the first and a middle mode, as large as the examination is. */
    polyad_type type = examination->type;
    int64_t rows = examination->rows;
    int64_t rank = examination->rank;
    int64_t third = rows / 3 + 1;
    add_partial_mttkrp(examination, type, rows, 33, (struct contraction_shape){1, 33, 1, 1, rank});
    add_partial_mttkrp(examination, type, rows, 33, (struct contraction_shape){rows, 0, rows + 5, 0.25, rank});
    add_partial_mttkrp(examination, type, 3 * third, 33, (struct contraction_shape){third, 33 * third, third, 8, rank});

    /* Long sums of values in the other type, which only their scale brings into range. */
    polyad_type other = type == POLYAD_F32 ? POLYAD_F64 : POLYAD_F32;
    double scale = ldexp(1, (other == POLYAD_F64 ? 600 : 100) * (examination->rank % 2 ? 1 : -1));
    add_partial_mttkrp(examination, other, 19, 301, (struct contraction_shape){1, 301, 1, scale, rank});
    add_partial_mttkrp(examination, other, 50, 150,
                       (struct contraction_shape){rows % 30 + 2, 150 * 31, 31, scale, rank});

    add_multi_ttv(examination, 2, 2101, (struct contraction_shape){1, 2101, 1, 1, rank});
    add_multi_ttv(examination, 21, 11, (struct contraction_shape){7, 11 * 9, 9, 1, rank});
    add_khatri_rao(examination);
}
