/* ALS from uneven parts of the ratings, against one process with all of them. */
#include "tests/mpi/host.h"

#include <math.h>
#include <polyad/ranks.h>

enum {
    USERS = 40,
    ITEMS = 6, /* fewer than the most ranks */
    ENTRIES = 150,
    RANK = 3
};

struct table {
    int32_t users[ENTRIES], items[ENTRIES];
    float values[ENTRIES];
};

/* The first rank of several gets nothing. Many pairs repeat, also between ranks. */
static polyad_ratings part_of(const struct table *table, const polyad_context *context)
{
    int rank = polyad_context_rank(context), ranks = polyad_context_ranks(context);
    int first = rank < 2 ? 0 : ENTRIES * rank * rank / (ranks * ranks);
    int end = rank == 0 && ranks > 1 ? 0 : ENTRIES * (rank + 1) * (rank + 1) / (ranks * ranks);
    polyad_ratings ratings;
    polyad_ratings_init(&ratings);
    ratings.users = USERS;
    ratings.items = ITEMS;
    ratings.entries = end - first;
    ratings.user_rows = table->users + first;
    ratings.item_rows = table->items + first;
    ratings.values = table->values + first;
    return ratings;
}

static void require_close(const double *found, const double *expected, int count)
{
    for (int i = 0; i < count; i++)
        require(fabs(found[i] - expected[i]) <= 1e-8 * (1 + fabs(expected[i])));
}

static void compare(polyad_context *const contexts[2], const struct table *table, const polyad_als_options *options)
{
    polyad_als_model models[2];
    polyad_als_report reports[2];
    for (int i = 0; i < 2; i++) {
        polyad_ratings ratings = part_of(table, contexts[i]);
        require_ok(polyad_als_model_allocate(&models[i], USERS, ITEMS, RANK, POLYAD_F64));
        require_ok(polyad_als(contexts[i], &ratings, options, &models[i], &reports[i]));
    }
    require_close(models[0].user_factors, models[1].user_factors, USERS * RANK);
    require_close(models[0].item_factors, models[1].item_factors, ITEMS * RANK);
    require_close(models[0].user_bias, models[1].user_bias, USERS);
    require_close(&models[0].mean, &models[1].mean, 1);
    require_close(&reports[0].objective, &reports[1].objective, 1);
    require(reports[0].repeats == reports[1].repeats && reports[0].iterations == reports[1].iterations);
    for (int i = 0; i < 2; i++)
        polyad_als_model_free(&models[i]);
}

static void try_a_bad_entry(polyad_context *context, struct table *table)
{
    table->values[ENTRIES - 1] = NAN;
    polyad_ratings ratings = part_of(table, context);
    polyad_als_model model;
    require_ok(polyad_als_model_allocate(&model, USERS, ITEMS, RANK, POLYAD_F64));
    require_failure(polyad_als(context, &ratings, NULL, &model, NULL), POLYAD_ERROR_INPUT, "not finite");
    polyad_als_model_free(&model);
}

/* The model claims terabytes, and is refused before any of it is touched. */
static void try_too_many_users(polyad_context *context, const struct table *table)
{
    polyad_ratings ratings = part_of(table, context);
    polyad_als_model model;
    require_ok(polyad_als_model_allocate(&model, USERS, ITEMS, 200, POLYAD_F64));
    model.users = ratings.users = 2000000000;
    require_failure(polyad_als(context, &ratings, NULL, &model, NULL), POLYAD_ERROR_MEMORY, "the factors at this rank");
    polyad_als_model_free(&model);
}

static polyad_status count_checkpoint(void *calls, const polyad_als_model *model)
{
    (void)model;
    ++*(int *)calls;
    return POLYAD_OK;
}

/* Only the last rank's clock ever calls for a second checkpoint. */
static void try_unequal_options(polyad_context *context, const struct table *table)
{
    bool is_last = polyad_context_rank(context) == polyad_context_ranks(context) - 1;
    polyad_ratings ratings = part_of(table, context);
    polyad_als_model model;
    require_ok(polyad_als_model_allocate(&model, USERS, ITEMS, RANK, POLYAD_F64));
    int calls = 0;
    polyad_als_options options;
    polyad_als_options_init(&options);
    options.max_iterations = 3;
    options.checkpoint = count_checkpoint;
    options.checkpoint_seconds = is_last ? 1e-12 : INFINITY;
    options.user = &calls;
    require_ok(polyad_als(context, &ratings, &options, &model, NULL));
    require(calls == 2);
    for (int flaw = 0; flaw < 2 && polyad_context_ranks(context) > 1; flaw++) {
        options.checkpoint = is_last && flaw == 0 ? NULL : count_checkpoint;
        options.loss.lambda = is_last && flaw == 1 ? 2 : 1;
        require_failure(polyad_als(context, &ratings, &options, &model, NULL), POLYAD_ERROR_ARGUMENT, "as on rank 0");
    }
    polyad_als_model_free(&model);
}

void try_als(polyad_context *context)
{
    struct table table;
    for (int e = 0; e < ENTRIES; e++) {
        table.users[e] = (int32_t)(fabs(sin(e * e)) * (USERS - 2));
        table.items[e] = (int32_t)(fabs(sin(3 * e * e + 1)) * ITEMS);
        table.values[e] = (float)(e * e % 7 - 1);
    }
    polyad_context *contexts[2] = {context, NULL};
    require_ok(
        polyad_context_create(&(polyad_context_options){.threads = polyad_context_threads(context)}, &contexts[1]));
    polyad_als_options options;
    polyad_als_options_init(&options);
    options.max_iterations = 3;
    for (int implicit = 0; implicit < 2; implicit++) {
        options.loss = (polyad_als_loss){.lambda = 0.2, .biases = true, .implicit = implicit, .alpha = 2};
        compare(contexts, &table, &options);
    }
    polyad_context_destroy(contexts[1]);
    try_unequal_options(context, &table);
    try_too_many_users(context, &table);
    try_a_bad_entry(context, &table);
}
