/* Agreement, core consistency and cancellation, against plain loops, LAPACK and known answers. */
#include "tests/support.h"

#include <lapacke.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_PLACES = 360,
    MOST_SIZE = 6
};

static const int64_t shape[] = {4, 6, 5, 3};

static double *at(const polyad_cp_model *model, int mode, int64_t row, int64_t column)
{
    return (double *)model->factors[mode] + row * model->rank + column;
}

static polyad_cp_model random_model(int order, int64_t rank)
{
    polyad_cp_model model;
    assert_ok(polyad_cp_model_allocate(&model, order, shape, rank, POLYAD_F64));
    for (int64_t r = 0; r < rank; r++)
        model.weights[r] = 3 * random_real() - 0.5;
    for (int mode = 0; mode < order; mode++)
        for (int64_t i = 0; i < shape[mode] * rank; i++)
            *at(&model, mode, 0, i) = random_real() - 0.3;
    return model;
}

static double column_product(const polyad_cp_model *a, int64_t r, const polyad_cp_model *b, int64_t s, int mode)
{
    double sum = 0;
    for (int64_t i = 0; i < shape[mode]; i++)
        sum += *at(a, mode, i, r) * *at(b, mode, i, s);
    return sum;
}

static double inner_product(const polyad_cp_model *a, int64_t r, const polyad_cp_model *b, int64_t s)
{
    double product = a->weights[r] * b->weights[s];
    for (int mode = 0; mode < a->order; mode++)
        product *= column_product(a, r, b, s, mode);
    return product;
}

static double best_of_all_pairings(const polyad_cp_model *a, const polyad_cp_model *b, int64_t r, unsigned taken)
{
    double best = 0;
    for (int64_t s = 0; r < a->rank && s < a->rank; s++) {
        double score = fmax(0, inner_product(a, r, b, s)) / fmax(inner_product(a, r, a, r), inner_product(b, s, b, s));
        if (!(taken >> s & 1))
            best = fmax(best, score + best_of_all_pairings(a, b, r + 1, taken | 1U << s));
    }
    return best;
}

START_TEST(agreement_is_that_of_the_best_pairing)
{
    polyad_context *context = test_context(1);
    seed_random(1);
    for (int trial = 0; trial < 60; trial++) {
        polyad_cp_model a = random_model(2 + trial / 20, 1 + trial % 6);
        polyad_cp_model b = random_model(a.order, a.rank);
        double agreement = 0;
        assert_ok(polyad_cp_agreement(context, &a, &b, &agreement));
        ck_assert_double_eq_tol(agreement, best_of_all_pairings(&a, &b, 0, 0) / (double)a.rank, 1e-13);
        a.weights[0] = 0;
        assert_ok(polyad_cp_agreement(context, &a, &a, &agreement));
        ck_assert_double_eq_tol(agreement, 1, 1e-13);
        b.weights[0] = NAN;
        assert_fails(polyad_cp_agreement(context, &a, &b, &agreement), POLYAD_ERROR_INPUT, "not finite");
        b.rank++;
        assert_fails(polyad_cp_agreement(context, &a, &b, &agreement), POLYAD_ERROR_ARGUMENT, "one shape and rank");
        polyad_cp_model_free(&a);
        polyad_cp_model_free(&b);
    }
}

/* Lists every place, the last index fastest unless the storage is Fortran's. */
static void list_places(polyad_tensor *tensor, int64_t *indices)
{
    tensor->entries = 1;
    for (int mode = 0; mode < tensor->order; mode++)
        tensor->entries *= tensor->shape[mode];
    for (int64_t level = 0, step = 1; level < tensor->order; level++) {
        int64_t mode = tensor->storage == POLYAD_DENSE_FORTRAN ? level : tensor->order - 1 - level;
        tensor->indices[mode] = indices + mode * tensor->entries;
        for (int64_t e = 0; e < tensor->entries; e++)
            indices[mode * tensor->entries + e] = e / step % tensor->shape[mode];
        step *= tensor->shape[mode];
    }
}

static void pseudo_invert(const polyad_cp_model *model, int mode, double inverse[MOST_SIZE][MOST_SIZE])
{
    double factor[MOST_SIZE][MOST_SIZE];
    double singular_values[MOST_SIZE];
    memset(inverse, 0, sizeof factor);
    for (int64_t i = 0; i < shape[mode]; i++) {
        inverse[i][i] = 1;
        for (int64_t r = 0; r < model->rank; r++)
            factor[i][r] = *at(model, mode, i, r) / sqrt(column_product(model, r, model, r, mode)) *
                           pow(inner_product(model, r, model, r), 0.5 / model->order) *
                           (mode == 1 && model->weights[r] < 0 ? -1 : 1);
    }
    ck_assert_int_eq(LAPACKE_dgelsd(LAPACK_ROW_MAJOR, (int)shape[mode], (int)model->rank, (int)shape[mode], *factor,
                                    MOST_SIZE, *inverse, MOST_SIZE, singular_values, 1e-9, &(lapack_int){0}),
                     0);
}

static double plain_consistency(const polyad_tensor *places, const double *values, const polyad_cp_model *model)
{
    double inverses[LENGTH(shape)][MOST_SIZE][MOST_SIZE];
    for (int mode = 0; mode < model->order; mode++)
        pseudo_invert(model, mode, inverses[mode]);
    double sum = 0;
    for (int64_t element = 0; element < lround(pow((double)model->rank, model->order)); element++) {
        double core = 0;
        bool diagonal = true;
        for (int64_t e = 0; e < places->entries; e++) {
            double term = values[e];
            for (int64_t mode = 0, rest = element; mode < model->order; mode++, rest /= model->rank) {
                term *= inverses[mode][rest % model->rank][((const int64_t *)places->indices[mode])[e]];
                diagonal &= rest % model->rank == element % model->rank;
            }
            core += term;
        }
        sum += pow(core - diagonal, 2);
    }
    return 100 * (1 - sum / (double)model->rank);
}

/* Drops most of the entries that are NaN or zero, which puts the others out of order. */
static void thin_out(polyad_tensor *tensor, int64_t *indices, double *values)
{
    int64_t stride = tensor->entries;
    for (int64_t e = tensor->entries - 1; e >= 0; e--) {
        if (fabs(values[e]) > 0 || e % 4 == 0)
            continue;
        values[e] = values[--tensor->entries];
        for (int mode = 0; mode < tensor->order; mode++)
            indices[mode * stride + e] = indices[mode * stride + tensor->entries];
    }
}

/* At the higher ranks some factors have fewer rows than columns. */
START_TEST(core_consistency_is_that_of_plain_loops)
{
    polyad_context *context = test_context(1);
    seed_random((uint64_t)_i);
    for (int trial = 0; trial < 15; trial++) {
        polyad_cp_model model = random_model(2 + trial / 5, 1 + trial % 5);
        int64_t indices[LENGTH(shape) * MOST_PLACES];
        double values[MOST_PLACES];
        double filled[MOST_PLACES];
        polyad_tensor tensor = {.order = model.order, .index_type = POLYAD_I64, .values = values, .storage = _i};
        memcpy(tensor.shape, shape, sizeof shape);
        list_places(&tensor, indices);
        assert_ok(polyad_cp_predict(context, &model, &tensor, filled));
        for (int64_t e = 0; e < tensor.entries; e++) {
            values[e] = random_below(4) ? filled[e] + 0.1 * random_real() : _i == POLYAD_SPARSE ? 0 : NAN;
            filled[e] = isnan(values[e]) ? filled[e] : values[e];
        }
        double expected = plain_consistency(&tensor, filled, &model);
        if (_i == POLYAD_SPARSE || _i == POLYAD_OBSERVED)
            thin_out(&tensor, indices, values);
        else
            memset(tensor.indices, 0, sizeof tensor.indices);
        double percent = 0;
        assert_ok(polyad_cp_core_consistency(context, &tensor, &model, &percent));
        ck_assert_double_eq_tol(percent, expected, 1e-7 * (100 + fabs(expected)));
        polyad_cp_model_free(&model);
    }
}

START_TEST(core_consistency_refuses_what_it_cannot_do)
{
    polyad_context *context = test_context(1);
    polyad_cp_model large = random_model(4, 65);
    polyad_cp_model small = random_model(4, 2);
    int64_t index = 3;
    polyad_tensor tensor = {.order = 4,
                            .shape = {4, 6, 5, 3},
                            .entries = 1,
                            .indices = {&index, &index, &index, &index},
                            .index_type = POLYAD_I64,
                            .values = &(double){INFINITY}};
    double percent = 0;
    assert_fails(polyad_cp_core_consistency(context, &tensor, &large, &percent), POLYAD_ERROR_INPUT, "65^4");
    assert_fails(polyad_cp_core_consistency(context, &tensor, &small, &percent), POLYAD_ERROR_INPUT, "in mode 4");
    index = 0;
    assert_fails(polyad_cp_core_consistency(context, &tensor, &small, &percent), POLYAD_ERROR_INPUT, "not finite");
    tensor.shape[0]++;
    assert_fails(polyad_cp_core_consistency(context, &tensor, &small, &percent), POLYAD_ERROR_ARGUMENT, "shape");
    polyad_cp_model_free(&large);
    polyad_cp_model_free(&small);
}

START_TEST(opposite_components_are_degenerate_only_if_large)
{
    polyad_context *context = test_context(1);
    seed_random(2);
    polyad_cp_model model = random_model(3, 4);
    for (int mode = 0; mode < 3; mode++)
        for (int64_t i = 0; i < shape[mode]; i++)
            *at(&model, mode, i, 3) = -*at(&model, mode, i, 1) + 0.01 * random_real();
    for (int large = 0; large <= 1; large++) {
        polyad_cp_cancellation found;
        model.weights[1] = model.weights[3] = large ? 100 : 0.01;
        assert_ok(polyad_cp_find_cancellation(context, &model, &found));
        ck_assert(found.degenerate == large && found.components[0] == 1 && found.components[1] == 3);
        double lengths = sqrt(inner_product(&model, 1, &model, 1) * inner_product(&model, 3, &model, 3));
        ck_assert_double_eq_tol(found.cosine, inner_product(&model, 1, &model, 3) / lengths, 1e-13);
    }
    polyad_cp_cancellation tiny;
    model.shape[0] = model.shape[1] = model.shape[2] = 2;
    assert_ok(polyad_cp_find_cancellation(context, &model, &tiny));
    ck_assert(!tiny.degenerate && tiny.cosine < -0.9);
    polyad_cp_model_free(&model);
}

/* The values are the end of the file. */
START_TEST(amino_has_three_components)
{
    enum {
        PLACES = 5 * 201 * 61
    };
    static double values[PLACES];
    static int64_t indices[3 * PLACES];
    const char *path = shared_data("dense/amino.npy");
    if (!path)
        return;
    FILE *file = fopen(path, "rb");
    ck_assert(file && fseek(file, -(long)sizeof values, SEEK_END) == 0 && fread(values, sizeof values, 1, file) == 1);
    fclose(file);
    polyad_tensor tensor = {.order = 3, .shape = {5, 201, 61}, .index_type = POLYAD_I64, .values = values};
    list_places(&tensor, indices);
    polyad_context *context = test_context(2);
    polyad_cp_model model;
    polyad_cp_cancellation found;
    double percent = 0;
    assert_ok(polyad_cp_model_allocate(&model, 3, tensor.shape, _i, POLYAD_F64));
    assert_ok(polyad_cp(context, &tensor, NULL, &model, NULL));
    tensor.storage = POLYAD_DENSE_C;
    assert_ok(polyad_cp_core_consistency(context, &tensor, &model, &percent));
    assert_ok(polyad_cp_find_cancellation(context, &model, &found));
    ck_assert_msg(_i <= 3 ? percent > 99 && !found.degenerate : percent < 50, "%g%% at rank %d", percent, _i);
    polyad_cp_model_free(&model);
}

void add_cases(Suite *suite)
{
    TCase *tests = add_case(suite, "diagnostics");
    tcase_add_test(tests, agreement_is_that_of_the_best_pairing);
    tcase_add_loop_test(tests, core_consistency_is_that_of_plain_loops, POLYAD_SPARSE, POLYAD_DENSE_FORTRAN + 1);
    tcase_add_test(tests, core_consistency_refuses_what_it_cannot_do);
    tcase_add_test(tests, opposite_components_are_degenerate_only_if_large);
    tcase_add_loop_test(add_case(suite, "real data"), amino_has_three_components, 1, 6);
}
