#include "tests/als/cases.h"

#include "graphs/tensor.h"

#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

const polyad_als_loss sample_losses[4] = {{.lambda = 0.1, .biases = true},
                                          {.lambda = 2, .plain_lambda = true},
                                          {.lambda = 1.5, .plain_lambda = true, .implicit = true, .alpha = 2},
                                          {.lambda = 3, .plain_lambda = true, .biases = true}};

polyad_ratings new_ratings(int64_t users, int64_t items, int64_t entries)
{
    int64_t *user_rows = calloc((size_t)entries, sizeof *user_rows);
    int64_t *item_rows = calloc((size_t)entries, sizeof *item_rows);
    double *values = calloc((size_t)entries, sizeof *values);
    seed_random((uint64_t)entries);
    for (int64_t e = 0; e < entries; e++) {
        user_rows[e] = (int64_t)(pow(random_real(), 2) * (double)(users - 1));
        item_rows[e] = (int64_t)(pow(random_real(), 3) * (double)(items - 1));
        values[e] = round(2 + 2 * sin((double)user_rows[e]) * cos((double)item_rows[e]) + 2 * random_real() - 1.5);
    }
    return (polyad_ratings){users, items, entries, user_rows, item_rows, POLYAD_I64, values, POLYAD_F64, {0}};
}

void free_ratings(polyad_ratings *ratings)
{
    free((void *)ratings->user_rows);
    free((void *)ratings->item_rows);
    free((void *)ratings->values);
}

polyad_als_model new_als_model(const polyad_ratings *ratings, int64_t rank, polyad_type type)
{
    polyad_als_model model;
    assert_ok(polyad_als_model_allocate(&model, ratings->users, ratings->items, rank, type));
    return model;
}

polyad_als_options als_options_for(polyad_als_loss loss, int64_t iterations)
{
    polyad_als_options options;
    polyad_als_options_init(&options);
    options.loss = loss;
    options.max_iterations = iterations;
    options.tolerance = 0;
    return options;
}

double als_score(const polyad_als_model *model, int64_t user, int64_t item)
{
    double score =
        model->mean + real_at(model->user_bias, model->type, user) + real_at(model->item_bias, model->type, item);
    for (int64_t r = 0; r < model->rank; r++)
        score += real_at(model->user_factors, model->type, user * model->rank + r) *
                 real_at(model->item_factors, model->type, item * model->rank + r);
    return score;
}

/* Users by items, with NaN where there is no rating. */
static double *new_table(const polyad_ratings *ratings, bool implicit)
{
    double *table = calloc((size_t)(ratings->users * ratings->items), sizeof *table);
    for (int64_t i = 0; i < ratings->users * ratings->items; i++)
        table[i] = NAN;
    for (int64_t e = 0; e < ratings->entries; e++) {
        double *cell = &table[((const int64_t *)ratings->user_rows)[e] * ratings->items +
                              ((const int64_t *)ratings->item_rows)[e]];
        *cell = ((const double *)ratings->values)[e] + (implicit && !isnan(*cell) ? *cell : 0);
    }
    return table;
}

static double weight_of(const polyad_als_loss *loss, double rating)
{
    if (isnan(rating))
        return loss->implicit;
    return loss->implicit ? 1 + loss->alpha * fabs(rating) : 1;
}

static double target_of(const polyad_als_loss *loss, double rating)
{
    return loss->implicit || isnan(rating) ? rating > 0 : rating;
}

static double squared_length(const polyad_als_model *model, bool of_item, int64_t row)
{
    double sum = pow(real_at(of_item ? model->item_bias : model->user_bias, model->type, row), 2);
    double scale = model->loss.scale > 0 ? model->loss.scale : 1;
    for (int64_t r = 0; r < model->rank; r++)
        sum += scale *
               pow(real_at(of_item ? model->item_factors : model->user_factors, model->type, row * model->rank + r), 2);
    return sum;
}

double textbook_objective(const polyad_ratings *ratings, const polyad_als_model *model, double *rmse)
{
    const polyad_als_loss *loss = &model->loss;
    double *table = new_table(ratings, loss->implicit);
    double objective = 0, squares = 0, count = 0;
    for (int64_t cell = 0; cell < model->users * model->items; cell++) {
        int64_t user = cell / model->items, item = cell % model->items;
        bool is_rated = !isnan(table[cell]);
        double error = pow(target_of(loss, table[cell]) - als_score(model, user, item), 2);
        objective += weight_of(loss, table[cell]) * error;
        if (loss->plain_lambda ? item == 0 : is_rated)
            objective += loss->lambda * squared_length(model, false, user);
        if (loss->plain_lambda ? user == 0 : is_rated)
            objective += loss->lambda * squared_length(model, true, item);
        squares += is_rated ? error : 0;
        count += is_rated;
    }
    free(table);
    *rmse = sqrt(squares / count);
    return objective;
}

static void solve_row(const double *table, polyad_als_model *model, bool is_item, int64_t row)
{
    const polyad_als_loss *loss = &model->loss;
    const double *fixed = is_item ? model->user_factors : model->item_factors;
    const double *fixed_bias = is_item ? model->user_bias : model->item_bias;
    int rank = (int)model->rank, n = rank + loss->biases;
    double *a = calloc((size_t)n * (size_t)(n + 2), sizeof *a);
    double *b = a + n * n, count = 0;
    for (int64_t other = 0; other < (is_item ? model->users : model->items); other++) {
        double rating = table[is_item ? other * model->items + row : row * model->items + other];
        count += !isnan(rating);
        for (int i = 0; weight_of(loss, rating) > 0 && i < n; i++) {
            double weighted = weight_of(loss, rating) * (i < rank ? fixed[other * rank + i] : 1);
            b[i] += weighted * (target_of(loss, rating) - model->mean - fixed_bias[other]);
            for (int j = 0; j < n; j++)
                a[i * n + j] += weighted * (j < rank ? fixed[other * rank + j] : 1);
        }
    }
    for (int i = 0; i < n; i++)
        a[i * n + i] += loss->lambda * (loss->plain_lambda ? 1 : count);
    if (LAPACKE_dgelss(LAPACK_COL_MAJOR, n, n, 1, a, n, b, n, b + n, 1e-12, &(int){0}) != 0)
        ck_abort_msg("LAPACK failed");
    for (int i = 0; i < rank; i++)
        ((double *)(is_item ? model->item_factors : model->user_factors))[row * rank + i] = b[i];
    ((double *)(is_item ? model->item_bias : model->user_bias))[row] = loss->biases ? b[rank] : 0;
    free(a);
}

static void run_textbook(const polyad_ratings *ratings, int64_t iterations, polyad_als_model *model)
{
    double *table = new_table(ratings, model->loss.implicit);
    double sum = 0, count = 0;
    for (int64_t cell = 0; cell < model->users * model->items; cell++) {
        sum += isnan(table[cell]) ? 0 : table[cell];
        count += !isnan(table[cell]);
    }
    model->mean = model->loss.biases ? sum / count : 0;
    for (int64_t half = 0; half < 2 * iterations; half++)
        for (int64_t row = 0; row < (half % 2 ? model->items : model->users); row++)
            solve_row(table, model, half % 2, row);
    free(table);
}

void assert_same_scores(const polyad_als_model *found, const polyad_als_model *expected, double tolerance)
{
    int64_t wrong = 0;
    for (int64_t user = 0; user < found->users; user++)
        for (int64_t item = 0; item < found->items; item++)
            wrong += !(fabs(als_score(found, user, item) - als_score(expected, user, item)) <= tolerance);
    ck_assert_msg(wrong == 0, "%d scores differ at rank %d in %s", (int)wrong, (int)found->rank,
                  polyad_type_name(found->type));
}

polyad_als_report assert_textbook_als(polyad_context *context, const polyad_ratings *ratings,
                                      polyad_als_options options, int64_t rank, polyad_type type)
{
    polyad_als_model expected = new_als_model(ratings, rank, POLYAD_F64);
    polyad_als_model found = new_als_model(ratings, rank, type);
    for (int64_t i = 0; i < (ratings->items - 1) * rank; i++)
        ((double *)expected.item_factors)[i] = (float)(random_real() - 0.4);
    expected.loss = options.loss;
    options.initial = &expected;
    polyad_als_report report;
    assert_ok(polyad_als(context, ratings, &options, &found, &report));
    run_textbook(ratings, options.max_iterations, &expected);

    double rmse = 0, tolerance = type == POLYAD_F32 ? 1e-3 : 1e-9;
    double objective = textbook_objective(ratings, &expected, &rmse);
    assert_same_scores(&found, &expected, tolerance);
    ck_assert_double_eq_tol(report.objective, objective, tolerance * (1 + objective) / 10);
    ck_assert_double_eq_tol(report.train_rmse, rmse, tolerance / 10);
    polyad_als_model_free(&expected);
    polyad_als_model_free(&found);
    return report;
}
