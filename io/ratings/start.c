/* A warm start: an earlier model's rows, moved to where a file has their ids. */
#include <inttypes.h>
#include <polyad/als_io.h>
#include <string.h>

/* The users or the items of a model. */
typedef struct side {
    const char *name;
    const polyad_labels *ids;
    int64_t rows;
    char *factors, *biases;
} side;

static polyad_status carry_rows(const polyad_als_model *model, side from, side to)
{
    if (!from.ids && from.rows && from.rows != to.rows)
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "it has no %s_ids, and factors for %" PRId64 " %ss, but the ratings have %" PRId64,
                           from.name, from.rows, from.name, to.rows);
    size_t size = polyad_type_size(model->type), bytes = (size_t)model->rank * size;
    for (int64_t row = 0; row < to.rows && from.rows; row++) {
        const char *id = polyad_labels_text(to.ids, row);
        int64_t earlier = from.ids ? polyad_labels_find(from.ids, id, strlen(id)) : row;
        if (earlier >= 0 && bytes)
            memcpy(to.factors + (size_t)row * bytes, from.factors + (size_t)earlier * bytes, bytes);
        if (earlier >= 0 && from.biases)
            memcpy(to.biases + (size_t)row * size, from.biases + (size_t)earlier * size, size);
    }
    return POLYAD_OK;
}

static side users_of(const polyad_als_model *model, const polyad_labels *ids)
{
    return (side){"user", ids, model->users, model->user_factors, model->user_bias};
}

static side items_of(const polyad_als_model *model, const polyad_labels *ids)
{
    return (side){"item", ids, model->items, model->item_factors, model->item_bias};
}

polyad_status polyad_recommender_start(const polyad_recommender *earlier, const polyad_ratings_file *file,
                                       polyad_als_model *start)
{
    const polyad_als_model *model = &earlier->model;
    POLYAD_TRY(polyad_als_model_allocate(start, file->ratings.users, file->ratings.items, model->rank, model->type));
    start->mean = model->mean;
    start->unseen_mean = model->unseen_mean;
    start->loss = model->loss;
    polyad_status status = carry_rows(model, users_of(model, earlier->user_ids), users_of(start, file->user_ids));
    if (status == POLYAD_OK)
        status = carry_rows(model, items_of(model, earlier->item_ids), items_of(start, file->item_ids));
    if (status != POLYAD_OK)
        polyad_als_model_free(start);
    return status;
}
