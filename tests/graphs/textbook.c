/* CP-ALS as the textbook has it, sharing nothing with the library. */
#include "tests/graphs/cases.h"

#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double element(const polyad_cp_model *model, int mode, int64_t row, int64_t r)
{
    int64_t place = row * model->rank + r;
    return model->type == POLYAD_F32 ? ((float *)model->factors[mode])[place] : ((double *)model->factors[mode])[place];
}

static long double column_dot(const polyad_cp_model *a, int64_t r, const polyad_cp_model *b, int64_t s, int mode)
{
    long double dot = 0;
    for (int64_t row = 0; row < a->shape[mode]; row++)
        dot += (long double)element(a, mode, row, r) * element(b, mode, row, s);
    return dot;
}

static long double components_dot(const polyad_cp_model *a, int64_t r, const polyad_cp_model *b, int64_t s,
                                  int left_out)
{
    long double product = 1;
    for (int mode = 0; mode < a->order; mode++)
        product *= mode == left_out ? 1 : column_dot(a, r, b, s, mode);
    return product;
}

static long double models_dot(const polyad_cp_model *a, const polyad_cp_model *b)
{
    long double sum = 0;
    for (int64_t r = 0; r < a->rank; r++)
        for (int64_t s = 0; s < b->rank; s++)
            sum += components_dot(a, r, b, s, -1) * a->weights[r] * b->weights[s];
    return sum;
}

static double entry_product(const polyad_tensor *tensor, const polyad_cp_model *model, int64_t entry, int64_t r,
                            int left_out)
{
    double product = ((const double *)tensor->values)[entry];
    for (int mode = 0; mode < tensor->order; mode++)
        product *= mode == left_out ? 1 : element(model, mode, index_at(tensor, mode, entry), r);
    return product;
}

static void update_mode(const polyad_tensor *tensor, polyad_cp_model *model, int mode)
{
    int64_t rank = model->rank;
    double *factor = model->factors[mode];
    memset(factor, 0, (size_t)(model->shape[mode] * rank) * sizeof *factor);
    for (int64_t entry = 0; entry < tensor->entries; entry++)
        for (int64_t r = 0; r < rank; r++)
            factor[index_at(tensor, mode, entry) * rank + r] += entry_product(tensor, model, entry, r, mode);
    double *normal = NULL;
    assert_ok(polyad_allocate(&normal, rank * rank, sizeof *normal, "normal equations"));
    for (int64_t r = 0; r < rank; r++) {
        model->weights[r] = 1;
        for (int64_t s = 0; s <= r; s++)
            normal[r * rank + s] = (double)components_dot(model, r, model, s, mode);
    }
    ck_assert_int_eq(
        LAPACKE_dposv(LAPACK_COL_MAJOR, 'U', (int)rank, (int)model->shape[mode], normal, (int)rank, factor, (int)rank),
        0);
    polyad_free(normal);
}

void textbook_sweep(const polyad_tensor *tensor, polyad_cp_model *model, uint32_t held_modes)
{
    for (int mode = 0; mode < tensor->order; mode++)
        if (!(held_modes >> mode & 1))
            update_mode(tensor, model, mode);
}

static int compare_places(const void *left, const void *right, void *argument)
{
    const polyad_tensor *tensor = argument;
    int64_t difference = 0;
    for (int mode = 0; mode < tensor->order && !difference; mode++)
        difference = index_at(tensor, mode, *(const int64_t *)left) - index_at(tensor, mode, *(const int64_t *)right);
    return (difference > 0) - (difference < 0);
}

double textbook_squared_norm(const polyad_tensor *tensor, int64_t *distinct)
{
    int64_t *sorted = NULL;
    assert_ok(polyad_allocate(&sorted, tensor->entries, sizeof *sorted, "an order"));
    for (int64_t entry = 0; entry < tensor->entries; entry++)
        sorted[entry] = entry;
    qsort_r(sorted, (size_t)tensor->entries, sizeof *sorted, compare_places, (void *)tensor);
    long double squares = 0;
    long double total = 0;
    *distinct = 0;
    for (int64_t i = 0; i < tensor->entries; i++) {
        total += ((const double *)tensor->values)[sorted[i]];
        if (i + 1 == tensor->entries || compare_places(&sorted[i], &sorted[i + 1], (void *)tensor)) {
            squares += total * total;
            total = 0;
            ++*distinct;
        }
    }
    polyad_free(sorted);
    return (double)squares;
}

double textbook_fit(const polyad_tensor *tensor, const polyad_cp_model *model)
{
    long double inner = 0;
    for (int64_t entry = 0; entry < tensor->entries; entry++)
        for (int64_t r = 0; r < model->rank; r++)
            inner += model->weights[r] * entry_product(tensor, model, entry, r, -1);
    int64_t distinct = 0;
    double squared_norm = textbook_squared_norm(tensor, &distinct);
    return 1 - sqrt(fmax(0, (double)(squared_norm - 2 * inner + models_dot(model, model))) / squared_norm);
}

double model_distance(const polyad_cp_model *a, const polyad_cp_model *b)
{
    long double size = models_dot(a, a);
    return sqrt(fabs((double)((size - 2 * models_dot(a, b) + models_dot(b, b)) / size)));
}

void assert_normalised(const polyad_cp_model *model)
{
    for (int64_t r = 0; r < model->rank; r++) {
        ck_assert(model->weights[r] >= (r + 1 < model->rank ? model->weights[r + 1] : 0));
        for (int mode = 0; mode < model->order; mode++)
            ck_assert_double_eq_tol((double)column_dot(model, r, model, r, mode), 1,
                                    model->type == POLYAD_F32 ? 1e-5 : 1e-12);
    }
}
