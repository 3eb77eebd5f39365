/* Users' best items, and items' nearest ones. */
#include "graphs/als/lists/search.h"
#include "graphs/als/model.h"

static bool has_unseen_user(const struct item_search *search)
{
    for (int64_t q = 0; q < search->count; q++)
        if (!is_among(row_of_query(search, q), search->factor_rows))
            return true;
    return false;
}

static polyad_status find_mean_user(const polyad_als_model *model, void **mean)
{
    POLYAD_TRY(polyad_allocate(mean, model->rank, polyad_type_size(model->type), "the mean user"));
    for (int64_t r = 0; r < model->rank; r++) {
        double sum = 0;
        for (int64_t user = 0; user < model->users; user++)
            sum += real_at(model->user_factors, model->type, user * model->rank + r) / (double)model->users;
        set_real(*mean, model->type, r, sum);
    }
    return POLYAD_OK;
}

/* These are the same for all of a user's items, so the search leaves them out. */
static void add_mean_and_bias(const polyad_als_model *model, const struct item_search *search,
                              const polyad_item_lists *lists)
{
    for (int64_t q = 0; q < search->count; q++) {
        double offset = model->mean + bias_at(model, model->user_bias, row_of_query(search, q), model->users);
        for (int64_t place = q * lists->length; place < (q + 1) * lists->length && lists->items[place] >= 0; place++)
            lists->scores[place] += offset;
    }
}

polyad_status polyad_als_recommend(polyad_context *context, const polyad_als_model *model, const int32_t *users,
                                   int64_t count, const polyad_rated *rated, const polyad_item_lists *lists)
{
    POLYAD_TRY(polyad_als_check_model(model, "the model"));
    struct item_search search = {model, model->user_factors, model->users, NULL, users, count, rated};
    void *mean_user = NULL;
    if (!model->loss.biases && has_unseen_user(&search))
        POLYAD_TRY(find_mean_user(model, &mean_user));
    search.unseen_factor = mean_user;
    polyad_status status = polyad_search_items(context, &search, lists);
    polyad_free(mean_user);
    if (status == POLYAD_OK && lists->scores)
        add_mean_and_bias(model, &search, lists);
    return status;
}

/* Makes the items' factors of unit norm, and lists each item as having rated itself. */
static polyad_status prepare_directions(const polyad_als_model *model, polyad_als_model *directions,
                                        polyad_rated *selves)
{
    POLYAD_TRY(polyad_als_model_allocate(directions, 0, model->items, model->rank, model->type));
    POLYAD_TRY(polyad_allocate(&selves->starts, model->items + 1, sizeof *selves->starts, "the items"));
    POLYAD_TRY(polyad_allocate(&selves->items, model->items, sizeof *selves->items, "the items"));
    selves->users = model->items;
    for (int32_t item = 0; item < model->items; item++) {
        selves->items[item] = item;
        selves->starts[item + 1] = item + 1;
        double norm = polyad_factor_norm(model, model->item_factors, item);
        for (int64_t i = item * model->rank; norm > 0 && i < (item + 1) * model->rank; i++)
            set_real(directions->item_factors, model->type, i, real_at(model->item_factors, model->type, i) / norm);
    }
    return POLYAD_OK;
}

static void empty_unseen_lists(const struct item_search *search, const polyad_item_lists *lists)
{
    for (int64_t q = 0; q < search->count; q++)
        for (int64_t place = 0; place < lists->length && !is_among(row_of_query(search, q), search->factor_rows);
             place++)
            lists->items[q * lists->length + place] = -1;
}

polyad_status polyad_als_similar(polyad_context *context, const polyad_als_model *model, const int32_t *items,
                                 int64_t count, const polyad_item_lists *lists)
{
    POLYAD_TRY(polyad_als_check_model(model, "the model"));
    if (model->rank == 0)
        return polyad_fail(POLYAD_ERROR_INPUT, "a model of rank 0 has no factors by which items could be similar");
    polyad_als_model directions;
    polyad_rated selves = {0};
    polyad_status status = prepare_directions(model, &directions, &selves);
    struct item_search search = {&directions, directions.item_factors, model->items, NULL, items, count, &selves};
    if (status == POLYAD_OK)
        status = polyad_search_items(context, &search, lists);
    if (status == POLYAD_OK)
        empty_unseen_lists(&search, lists);
    polyad_rated_free(&selves);
    polyad_als_model_free(&directions);
    return status;
}
