#include "graphs/als/request.h"

#include "graphs/als/model.h"
#include "graphs/checkpoint.h"

#include <inttypes.h>
#include <math.h>
#include <polyad/ranks.h>
#include <string.h>

#define DEFAULT_WEIGHTED_LAMBDA 0.15
#define DEFAULT_PLAIN_LAMBDA 10

void polyad_ratings_init(polyad_ratings *ratings)
{
    *ratings = (polyad_ratings){.index_type = POLYAD_I32, .value_type = POLYAD_F32};
}

void polyad_als_options_init(polyad_als_options *options)
{
    *options =
        (polyad_als_options){.loss = polyad_als_default_loss(), .max_iterations = 20, .tolerance = 1e-4, .seed = 1};
}

const char *polyad_als_variant_name(polyad_als_variant variant)
{
    static const char *const names[] = {"auto", "baseline", "batched", "registers", "local", "vector", "cg"};
    return (unsigned)variant < POLYAD_ALS_VARIANTS ? names[variant] : NULL;
}

polyad_status polyad_als_check_entries(const polyad_ratings *ratings)
{
    if (!ratings || ratings->entries < 0 || (ratings->entries > 0 && !(ratings->user_rows && ratings->item_rows)))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the ratings need a count of entries, and their users and items");
    if (ratings->index_type != POLYAD_I32 && ratings->index_type != POLYAD_I64)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the ratings' rows must be i32 or i64");
    if (ratings->value_type != POLYAD_F32 && ratings->value_type != POLYAD_F64)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the ratings' values must be f32 or f64");
    return POLYAD_OK;
}

static polyad_status check_ratings(const polyad_ratings *ratings)
{
    POLYAD_TRY(polyad_als_check_entries(ratings));
    if (ratings->users < 1 || ratings->items < 1)
        return polyad_fail(POLYAD_ERROR_INPUT, "the ratings need at least one user and one item");
    return POLYAD_OK;
}

static polyad_status check_result(const polyad_ratings *ratings, const polyad_als_loss *loss,
                                  const polyad_als_model *model)
{
    POLYAD_TRY(polyad_als_check_model(model, "the model"));
    if (model->users != ratings->users || model->items != ratings->items)
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "the model has %" PRId64 " users and %" PRId64 " items, but the ratings %" PRId64
                           " and %" PRId64,
                           model->users, model->items, ratings->users, ratings->items);
    if (model->rank == 0 && !loss->biases)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "rank 0 fits only biases, and this model has none");
    if (loss->biases && !(model->user_bias && model->item_bias))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the model has no room for biases");
    return POLYAD_OK;
}

static polyad_status check_initial(const polyad_als_options *options, const polyad_als_model *model)
{
    const polyad_als_model *initial = options->initial;
    if (!initial)
        return options->hold_items ? polyad_fail(POLYAD_ERROR_ARGUMENT, "held items need a starting model") : POLYAD_OK;
    polyad_als_model used = *initial;
    used.users = options->hold_items ? 0 : used.users;
    POLYAD_TRY(polyad_als_check_model(&used, "the starting model"));
    if (used.rank != model->rank)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the starting model has rank %" PRId64 ", not %" PRId64, used.rank,
                           model->rank);
    if (used.items != model->items)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the starting model has %" PRId64 " items, not %" PRId64, used.items,
                           model->items);
    if (!options->hold_items && used.users != model->users)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the starting model has %" PRId64 " users, not %" PRId64, used.users,
                           model->users);
    return POLYAD_OK;
}

/* Leaves a negative alpha and a scale of 0 where the ratings are to decide. */
static polyad_status settle_loss(polyad_als_loss *loss, bool holds_items)
{
    if (!isfinite(loss->lambda))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "lambda must be finite");
    if (!isfinite(loss->alpha))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "alpha must be finite");
    if (!(loss->scale >= 0 && isfinite(loss->scale)))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the scale must be finite and not negative");
    if (loss->alpha < 0 && (!loss->implicit || holds_items))
        loss->alpha = 1;
    if (loss->implicit || (loss->scale == 0 && (loss->lambda >= 0 || holds_items)))
        loss->scale = 1;
    loss->plain_lambda |= loss->implicit;
    loss->biases &= !loss->implicit;
    if (loss->lambda < 0)
        loss->lambda = loss->plain_lambda ? DEFAULT_PLAIN_LAMBDA : DEFAULT_WEIGHTED_LAMBDA;
    return POLYAD_OK;
}

bool polyad_als_is_group_size(int size)
{
    return size == 0 || (size >= 8 && size <= 128 && (size & (size - 1)) == 0);
}

static polyad_status check_options(const polyad_als_options *options)
{
    int group = options->group_size;
    if (options->max_iterations < 0 || !(options->tolerance >= 0) || options->patience < 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the iterations, tolerance and patience must not be negative");
    if (!polyad_als_variant_name(options->variant))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "there is no variant %d", (int)options->variant);
    if (!polyad_als_is_group_size(group))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the group size is %d, but must be 8, 16, 32, 64 or 128", group);
    if (options->tuning_count < 0 || (options->tuning_count > 0 && !options->tunings))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the options count %d tunings, but lack them", options->tuning_count);
    return check_checkpoint_seconds(options->checkpoint_seconds);
}

polyad_status polyad_als_settle(const polyad_ratings *ratings, const polyad_als_options *given,
                                const polyad_als_model *model, polyad_als_options *options)
{
    if (given)
        *options = *given;
    else
        polyad_als_options_init(options);
    POLYAD_TRY(settle_loss(&options->loss, options->hold_items));
    POLYAD_TRY(check_options(options));
    POLYAD_TRY(check_ratings(ratings));
    POLYAD_TRY(check_result(ratings, &options->loss, model));
    return check_initial(options, model);
}

/* Ranks that differed in these would mix two models, or make different collective calls. */
polyad_status polyad_als_check_unanimity(polyad_context *context, const polyad_als_options *options,
                                         const polyad_als_model *model)
{
    const polyad_als_loss *loss = &options->loss;
    /* clang-format off */
    const double own[] = {(double)model->users, (double)model->items, (double)model->rank, model->type,
                          loss->lambda, loss->plain_lambda, loss->biases, loss->implicit, loss->alpha, loss->scale,
                          (double)options->max_iterations, options->tolerance, options->patience,
                          (double)(options->seed >> 32), (uint32_t)options->seed, options->hold_items,
                          !options->initial, !options->score, !options->checkpoint};
    /* clang-format on */
    double first[sizeof own / sizeof *own];
    memcpy(first, own, sizeof own);
    POLYAD_TRY(polyad_ranks_broadcast(context, 0, first, sizeof first));
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        if (own[i] != first[i])
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "the options or the model's shape are not as on rank 0");
    return POLYAD_OK;
}
