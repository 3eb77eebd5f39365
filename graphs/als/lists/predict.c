/* A model's scores of chosen pairs. */
#include "graphs/als/lists/entries.h"
#include "graphs/als/model.h"

struct prediction {
    const polyad_als_model *model;
    const polyad_ratings *pairs;
    double *scores;
};

/* With a constant type and several sums, the compiler uses vectors. */
__attribute__((always_inline)) static inline double product_of_rows(const polyad_als_model *model, polyad_type type,
                                                                    int64_t user, int64_t item)
{
    enum {
        SUMS = 8
    };
    const int64_t rank = model->rank;
    double sums[SUMS] = {0}, sum = 0;
    int64_t r = 0;
    for (; r + SUMS <= rank; r += SUMS)
        for (int s = 0; s < SUMS; s++)
            sums[s] += real_at(model->user_factors, type, user * rank + r + s) *
                       real_at(model->item_factors, type, item * rank + r + s);
    for (; r < rank; r++)
        sum +=
            real_at(model->user_factors, type, user * rank + r) * real_at(model->item_factors, type, item * rank + r);
    for (int s = 0; s < SUMS; s++)
        sum += sums[s];
    return sum;
}

static double score_of(const polyad_als_model *model, int64_t user, int64_t item)
{
    double score = model->mean + bias_at(model, model->user_bias, user, model->users) +
                   bias_at(model, model->item_bias, item, model->items);
    if (!is_among(user, model->users) || !is_among(item, model->items))
        return score + model->unseen_mean;
    return score + (model->type == POLYAD_F32 ? product_of_rows(model, POLYAD_F32, user, item)
                                              : product_of_rows(model, POLYAD_F64, user, item));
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
