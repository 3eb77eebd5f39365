#include "graphs/als/model.h"

#include <inttypes.h>

static polyad_status check_sizes(int64_t users, int64_t items, int64_t rank, polyad_type type)
{
    if (users < 0 || users > INT32_MAX || items < 0 || items > INT32_MAX)
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "there are %" PRId64 " users and %" PRId64 " items, but each must be 0 to %d", users, items,
                           INT32_MAX);
    if (rank < 0 || rank > POLYAD_ALS_MAX_RANK)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the rank is %" PRId64 ", but must be 0 to %d", rank,
                           POLYAD_ALS_MAX_RANK);
    if (type != POLYAD_F64 && type != POLYAD_F32)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a model must be f64 or f32, not %s", polyad_type_name(type));
    return POLYAD_OK;
}

polyad_status polyad_als_check_model(const polyad_als_model *model, const char *name)
{
    POLYAD_TRY(check_sizes(model->users, model->items, model->rank, model->type));
    if (model->rank > 0 && model->users > 0 && !model->user_factors)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "%s has no user factors", name);
    if (model->rank > 0 && model->items > 0 && !model->item_factors)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "%s has no item factors", name);
    return POLYAD_OK;
}

polyad_als_loss polyad_als_default_loss(void)
{
    return (polyad_als_loss){.lambda = -1, .biases = true, .alpha = -1};
}

static polyad_status allocate_arrays(polyad_als_model *model)
{
    size_t size = polyad_type_size(model->type);
    POLYAD_TRY(polyad_require_memory((double)(model->users + model->items) * (double)(model->rank + 1) * (double)size,
                                     "a model of this shape and rank"));
    POLYAD_TRY(polyad_allocate(&model->user_factors, model->users * model->rank, size, "the users' factors"));
    POLYAD_TRY(polyad_allocate(&model->item_factors, model->items * model->rank, size, "the items' factors"));
    POLYAD_TRY(polyad_allocate(&model->user_bias, model->users, size, "the users' biases"));
    return polyad_allocate(&model->item_bias, model->items, size, "the items' biases");
}

polyad_status polyad_als_model_allocate(polyad_als_model *model, int64_t users, int64_t items, int64_t rank,
                                        polyad_type type)
{
    *model = (polyad_als_model){
        .users = users, .items = items, .rank = rank, .type = type, .loss = polyad_als_default_loss()};
    polyad_status status = check_sizes(users, items, rank, type);
    if (status == POLYAD_OK)
        status = allocate_arrays(model);
    if (status != POLYAD_OK)
        polyad_als_model_free(model);
    return status;
}

void polyad_als_model_free(polyad_als_model *model)
{
    polyad_free(model->user_factors);
    polyad_free(model->item_factors);
    polyad_free(model->user_bias);
    polyad_free(model->item_bias);
    *model = (polyad_als_model){0};
}
