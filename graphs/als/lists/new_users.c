/* Factors for new users, without retraining. */
#include "graphs/als/lists/entries.h"
#include "graphs/als/model.h"

#include <string.h>

static polyad_status solve_users(polyad_context *context, const polyad_ratings *ratings, const polyad_als_model *model,
                                 polyad_als_model *grown)
{
    POLYAD_TRY(polyad_als_model_allocate(grown, ratings->users, model->items, model->rank, model->type));
    polyad_als_options options;
    polyad_als_options_init(&options);
    options.loss = model->loss;
    options.initial = model;
    options.hold_items = true;
    POLYAD_TRY(polyad_als(context, ratings, &options, grown, NULL));
    size_t bias_bytes = (size_t)model->users * polyad_type_size(model->type);
    memcpy(grown->user_factors, model->user_factors, bias_bytes * (size_t)model->rank);
    memcpy(grown->user_bias, model->user_bias, bias_bytes);
    return POLYAD_OK;
}

polyad_status polyad_als_add_users(polyad_context *context, const polyad_ratings *ratings, polyad_als_model *model)
{
    POLYAD_TRY(polyad_als_check_model(model, "the model"));
    POLYAD_TRY(polyad_als_check_entries(ratings));
    if (ratings->users <= model->users)
        return POLYAD_OK;
    polyad_als_model grown;
    polyad_status status = solve_users(context, ratings, model, &grown);
    polyad_als_model_free(status == POLYAD_OK ? model : &grown);
    if (status == POLYAD_OK)
        *model = grown;
    return status;
}
