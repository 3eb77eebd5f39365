/* What each built-in codelet should give, by the plainest loops. They share nothing with any backend. */
#include "codelets/check/cases.h"

#include "codelets/cp.h"
#include "codelets/mttkrp.h"
#include "codelets/small.h"

#include <math.h>

static void add_sums(struct examination *examination)
{
    polyad_check_node(examination, &polyad_codelet_zero, NULL, 1, OPERANDS(output(examination, examination->type, 3)));
    struct specimen *total = output(examination, examination->type, 3);
    struct specimen *parts = padded(examination, examination->type, 3 * (1 + examination->rows % 41));
    FOR_ELEMENTS (i, j, parts)
        AT(total, i % 3, j) += AT(parts, i, j);
    polyad_check_node(examination, &polyad_codelet_sum, NULL, tolerance(examination), OPERANDS(total, parts));
}

static void add_tall_products(struct examination *examination)
{
    struct specimen *a = padded(examination, examination->type, examination->rows);
    struct specimen *b = padded(examination, examination->type, examination->rows);
    struct specimen *small = padded(examination, examination->type, examination->rank);
    struct specimen *gram = padded(examination, POLYAD_F64, examination->rank);
    struct specimen *dots = padded(examination, POLYAD_F64, 1);
    struct specimen *product = output(examination, examination->type, examination->rows);
    for (int64_t i = 0; i < product->view.rows; i++) {
        for (int64_t k = 0; k < examination->rank; k++) {
            AT(dots, 0, k) += AT(a, i, k) * AT(b, i, k);
            for (int64_t j = 0; j < examination->rank; j++) {
                AT(product, i, j) += AT(a, i, k) * AT(small, k, j);
                AT(gram, k, j) += AT(a, i, k) * AT(a, i, j);
            }
        }
    }
    gram->lower_triangle = true;
    polyad_check_node(examination, &polyad_codelet_gemm, NULL, tolerance(examination), OPERANDS(product, a, small));
    polyad_check_node(examination, &polyad_codelet_gram, NULL, tolerance(examination), OPERANDS(gram, a));
    polyad_check_node(examination, &polyad_codelet_column_dots, NULL, tolerance(examination), OPERANDS(dots, a, b));
}

/* Rows that are empty, short, exactly full and many segments long. */
static const int64_t row_entries[] = {
    0, 1, 3, MTTKRP_ORDERED_SEGMENT, 0, 0, MTTKRP_ORDERED_SEGMENT + 1, 1500, 2 * MTTKRP_ORDERED_SEGMENT, 77, 0};

static void add_entry(struct examination *examination, char *entry, struct entry_format format,
                      struct specimen *const *operands, int64_t row)
{
    double value = (float)polyad_check_random(examination) + (format.value_bytes == 8 ? 1e-9 : 0);
    set_entry_value(entry, format, value);
    int64_t rows[MTTKRP_MAX_FACTORS];
    int factors = 0;
    for (; operands[MTTKRP_FACTORS + factors]; factors++) {
        rows[factors] =
            (int64_t)(polyad_check_random(examination) * (double)operands[MTTKRP_FACTORS + factors]->view.rows);
        set_entry_row(entry, format, factors, (uint32_t)rows[factors]);
    }
    for (int64_t r = 0; r < examination->rank; r++) {
        double term = value;
        for (int f = 0; f < factors; f++)
            term *= AT(operands[MTTKRP_FACTORS + f], rows[f], r);
        AT(operands[MTTKRP_OUT], row, r) += term;
    }
}

static void add_mttkrp(struct examination *examination, int factors, struct entry_format format)
{
    const int64_t rows = sizeof row_entries / sizeof *row_entries;
    int64_t entry_count = 0;
    int64_t segment_count = 0;
    for (int64_t row = 0; row < rows; row++) {
        entry_count += row_entries[row];
        segment_count += (row_entries[row] + MTTKRP_ORDERED_SEGMENT - 1) / MTTKRP_ORDERED_SEGMENT;
    }
    int bytes = entry_bytes(format, factors);
    struct specimen *operands[MTTKRP_FACTORS + MTTKRP_MAX_FACTORS + 1] = {output(examination, examination->type, rows)};
    operands[MTTKRP_SEGMENTS] = polyad_check_matrix(examination, POLYAD_I32, segment_count, 2, 0);
    operands[MTTKRP_ENTRIES] = polyad_check_matrix(examination, POLYAD_I32, entry_count, bytes / 4, 0);
    for (int f = 0; f < factors; f++)
        operands[MTTKRP_FACTORS + f] = padded(examination, examination->type, 300 / (f + 1));

    struct segment *segment = operands[MTTKRP_SEGMENTS]->first_values;
    for (int64_t row = 0, entry = 0; has_memory(examination) && row < rows; row++) {
        for (int64_t i = 1; i <= row_entries[row]; i++) {
            add_entry(examination, (char *)operands[MTTKRP_ENTRIES]->first_values + entry++ * bytes, format, operands,
                      row);
            if (i % MTTKRP_ORDERED_SEGMENT == 0 || i == row_entries[row])
                *segment++ = (struct segment){(uint32_t)row, (uint32_t)entry};
        }
    }
    polyad_check_node(examination, &polyad_codelet_mttkrp, &format, tolerance(examination), operands);
    if (factors == 2 || examination->rank < 100)
        polyad_check_add_row_systems(examination, &format, operands);
}

static void add_hadamard(struct examination *examination)
{
    struct specimen *in[3];
    for (int k = 0; k < 3; k++)
        in[k] = padded(examination, POLYAD_F64, examination->rank);
    struct specimen *out = output(examination, POLYAD_F64, examination->rank);
    for (int64_t i = 0; i < out->view.rows; i++)
        for (int64_t j = 0; j <= i; j++)
            AT(out, i, j) = AT(out, j, i) = AT(in[0], i, j) * AT(in[1], i, j) * AT(in[2], i, j);
    polyad_check_node(examination, &polyad_codelet_hadamard, NULL, F64_TOLERANCE, OPERANDS(out, in[0], in[1], in[2]));
}

/*
 * The matrix is D (I + u uᵀ) D for a diagonal D, whose inverse is D⁻¹ (I - u uᵀ / (1 + uᵀu)) D⁻¹. To make it singular,
 * the last component repeats the one before it; the two then share that one's row of the inverse equally.
 */
static void add_inverse(struct examination *examination, const polyad_codelet *codelet, bool singular)
{
    int64_t distinct = examination->rank - singular;
    struct specimen *vectors = padded(examination, POLYAD_F64, 2);
    struct specimen *matrix = padded(examination, POLYAD_F64, examination->rank);
    struct specimen *flag = scalar(examination, POLYAD_I32);
    struct specimen *inverse = output(examination, POLYAD_F64, examination->rank);
    if (!has_memory(examination))
        return;
    double denominator = 1;
    for (int64_t i = 0; i < distinct; i++)
        denominator += 9 * AT(vectors, 0, i) * AT(vectors, 0, i);
    for (int64_t row = 0; row < examination->rank; row++) {
        for (int64_t column = 0; column < examination->rank; column++) {
            int64_t i = row < distinct ? row : distinct - 1;
            int64_t j = column < distinct ? column : distinct - 1;
            double outer = 9 * AT(vectors, 0, i) * AT(vectors, 0, j);
            double scales = (1 + AT(vectors, 1, i)) * (1 + AT(vectors, 1, j));
            double sharers = singular ? (1 + (i == distinct - 1)) * (1 + (j == distinct - 1)) : 1;
            polyad_check_set(matrix, row, column, ((i == j) + outer) * scales);
            AT(inverse, row, column) = ((i == j) - outer / denominator) / scales / sharers;
        }
    }
    AT(flag, 0, 0) = singular;
    polyad_check_node(examination, codelet, &(polyad_inverse_arguments){1e-10}, 100 * F64_TOLERANCE,
                      OPERANDS(inverse, flag, matrix));
}

static void add_cp_residual(struct examination *examination)
{
    int64_t rank = examination->rank;
    struct specimen *weights = padded(examination, POLYAD_F64, 1);
    struct specimen *dots = padded(examination, POLYAD_F64, 1);
    struct specimen *product = padded(examination, POLYAD_F64, rank);
    struct specimen *residual = scalar(examination, POLYAD_F64);
    struct specimen *cancelled = scalar(examination, POLYAD_I32);
    if (!has_memory(examination))
        return;
    struct residual_arguments given = {100, rank % 2 ? 2 : 1e-3};
    AT(residual, 0, 0) = given.squared_norm;
    AT(cancelled, 0, 0) = (double)(rank % 2);
    for (int64_t r = 0; r < rank; r++) {
        AT(residual, 0, 0) -= 2 * AT(weights, 0, r) * AT(dots, 0, r);
        for (int64_t i = 0; i < rank; i++)
            AT(residual, 0, 0) += AT(weights, 0, i) * AT(product, i, r) * AT(weights, 0, r);
    }
    polyad_check_node(examination, &polyad_codelet_cp_residual, &given, F64_TOLERANCE,
                      OPERANDS(residual, cancelled, weights, dots, product));
}

void polyad_check_add_cases(struct examination *examination)
{
    int widest = (int)polyad_type_size(examination->type);
    for (int factors = 1; factors <= 5; factors++) {
        int format = factors + (int)examination->rank;
        add_mttkrp(examination, factors, (struct entry_format){format & 1 ? 4 : widest, format & 2 ? 4 : 2, true});
    }
    add_sums(examination);
    add_tall_products(examination);
    polyad_check_add_dense(examination);
    polyad_check_add_updates(examination);
    polyad_check_add_qr_cases(examination);
    add_hadamard(examination);
    polyad_check_add_row_solves(examination);
    polyad_check_add_als(examination);
    for (int singular = 0; singular <= (examination->rank > 1); singular++) {
        add_inverse(examination, &polyad_codelet_cholesky_inverse, singular);
        add_inverse(examination, &polyad_codelet_lu_inverse, singular);
    }
    add_cp_residual(examination);
}
