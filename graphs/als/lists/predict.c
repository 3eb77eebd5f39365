/* A model's scores of chosen pairs. */
#include "graphs/als/lists/entries.h"
#include "graphs/als/model.h"

struct prediction {
    const polyad_als_model *model;
    const polyad_ratings *pairs;
    double *scores;
};

static double score_of(const polyad_als_model *model, int64_t user, int64_t item)
{
    double score = model->mean + bias_at(model, model->user_bias, user, model->users) +
                   bias_at(model, model->item_bias, item, model->items);
    if (!is_among(user, model->users) || !is_among(item, model->items))
        return score + model->unseen_mean;
    double product = 0;
    for (int64_t r = 0; r < model->rank; r++)
        product += real_at(model->user_factors, model->type, user * model->rank + r) *
                   real_at(model->item_factors, model->type, item * model->rank + r);
    return score + product;
}

static polyad_status predict_part(void *argument, int64_t part, struct range entries)
{
    (void)part;
    const struct prediction *work = argument;
    for (int64_t e = entries.begin; e < entries.end; e++)
        work->scores[e] = score_of(work->model, user_of_entry(work->pairs, e), item_of_entry(work->pairs, e));
    return POLYAD_OK;
}

polyad_status polyad_als_predict(polyad_context *context, const polyad_als_model *model, const polyad_ratings *pairs,
                                 double *scores)
{
    POLYAD_TRY(polyad_als_check_model(model, "the model"));
    POLYAD_TRY(polyad_als_check_entries(pairs));
    struct parts parts = polyad_parts(context, pairs->entries, 16 * (double)(model->rank + 4));
    return polyad_for_each_part(context, "predict", parts, predict_part, &(struct prediction){model, pairs, scores});
}
