/* ALS models as .npz archives. */
#include "io/labels.h"
#include "io/ratings/file.h"

#include <inttypes.h>
#include <polyad/als_io.h>
#include <string.h>

static const int64_t format_version = 1;

enum {
    MOST_ARRAYS = 20
};

static polyad_status check_recommender(const char *path, const polyad_recommender *recommender)
{
    const polyad_als_model *model = recommender ? &recommender->model : NULL;
    if (!path || !model || model->users < 0 || model->items < 1 || model->rank < 0 ||
        (model->type != POLYAD_F32 && model->type != POLYAD_F64) ||
        (model->rank && !(model->item_factors && (model->user_factors || !model->users))))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "writing needs a path, and a model with a shape, type and factors");
    if ((recommender->user_ids && polyad_labels_count(recommender->user_ids) != model->users) ||
        (recommender->item_ids && polyad_labels_count(recommender->item_ids) != model->items) ||
        (recommender->rated.starts && recommender->rated.users > model->users))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the ids or the rated items are not those of the model's rows");
    return POLYAD_OK;
}

/* `memory` gets what must last until the archive is written: zeros for absent biases, and the two arrays of ids. */
static polyad_status write_archive(const char *path, const polyad_recommender *recommender, void *memory[3])
{
    const polyad_als_model *model = &recommender->model;
    const polyad_rated *rated = &recommender->rated;
    POLYAD_TRY(polyad_allocate(&memory[0], model->users + model->items, polyad_type_size(model->type), "the biases"));
    const int64_t plain = model->loss.plain_lambda, biases = model->loss.biases, implicit = model->loss.implicit;
    polyad_npz_item items[MOST_ARRAYS] = {
        {"format_version", POLYAD_I64, .elements = &format_version},
        {"user_factors", model->type, 2, {model->users, model->rank}, model->user_factors},
        {"item_factors", model->type, 2, {model->items, model->rank}, model->item_factors},
        {"user_bias", model->type, 1, {model->users}, model->user_bias ? model->user_bias : memory[0]},
        {"item_bias", model->type, 1, {model->items}, model->item_bias ? model->item_bias : memory[0]},
        {"mean", POLYAD_F64, .elements = &model->mean},
        {"unseen_mean", POLYAD_F64, .elements = &model->unseen_mean},
        {"lambda", POLYAD_F64, .elements = &model->loss.lambda},
        {"alpha", POLYAD_F64, .elements = &model->loss.alpha},
        {"scale", POLYAD_F64, .elements = &model->loss.scale},
        {"plain_lambda", POLYAD_I64, .elements = &plain},
        {"biases", POLYAD_I64, .elements = &biases},
        {"implicit", POLYAD_I64, .elements = &implicit},
    };
    polyad_npz_item *item = items;
    while (*item->name)
        item++;
    if (recommender->user_ids)
        POLYAD_TRY(polyad_labels_npz_item(recommender->user_ids, "user_ids", item++, &memory[1]));
    if (recommender->item_ids)
        POLYAD_TRY(polyad_labels_npz_item(recommender->item_ids, "item_ids", item++, &memory[2]));
    if (rated->starts) {
        *item++ = (polyad_npz_item){"rated_starts", POLYAD_I64, 1, {rated->users + 1}, rated->starts};
        *item = (polyad_npz_item){"rated_items", POLYAD_I32, 1, {rated->starts[rated->users]}, rated->items};
    }
    return polyad_npz_write(path, items);
}

polyad_status polyad_recommender_write(const char *path, const polyad_recommender *recommender)
{
    POLYAD_TRY(check_recommender(path, recommender));
    void *memory[3] = {0};
    polyad_status status = write_archive(path, recommender, memory);
    for (int i = 0; i < 3; i++)
        polyad_free(memory[i]);
    return status;
}

bool polyad_is_recommender_file(const char *path)
{
    polyad_npz archive;
    if (!path || polyad_npz_open(&archive, path) != POLYAD_OK)
        return false;
    bool found = polyad_npz_has(&archive, "item_factors");
    polyad_npz_close(&archive);
    return found;
}

static polyad_status refuse_array(const polyad_npz *archive, const char *name, const char *expected)
{
    return polyad_fail(POLYAD_ERROR_INPUT, "%s, array %s: expected %s", archive->path, name, expected);
}

/* Leaves `elements` as they are if the archive has no such array. */
static polyad_status read_optional(const polyad_npz *archive, const char *name, int64_t count, polyad_type type,
                                   void *elements)
{
    return polyad_npz_has(archive, name) ? polyad_npz_read(archive, name, count, type, elements) : POLYAD_OK;
}

static polyad_status describe_factors(const polyad_npz *archive, const char *name, polyad_npy_array *array)
{
    POLYAD_TRY(polyad_npz_describe(archive, name, array));
    if (array->dimensions != 2 || array->shape[0] > INT32_MAX || array->shape[1] > POLYAD_ALS_MAX_RANK)
        return refuse_array(archive, name, "a matrix with a row for each id, and a rank within the limit");
    return POLYAD_OK;
}

static bool is_f32(const polyad_npy_array *array)
{
    return array->kind == 'f' && array->element_bytes == sizeof(float);
}

static polyad_status read_arrays(const polyad_npz *archive, polyad_als_model *model)
{
    if (!polyad_npz_has(archive, "item_factors"))
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has no array item_factors, so it is not a model from polyad als",
                           archive->path);
    polyad_npy_array items;
    POLYAD_TRY(describe_factors(archive, "item_factors", &items));
    polyad_npy_array users = items;
    users.shape[0] = 0;
    if (polyad_npz_has(archive, "user_factors"))
        POLYAD_TRY(describe_factors(archive, "user_factors", &users));
    if (users.shape[1] != items.shape[1])
        return refuse_array(archive, "user_factors", "as many columns as item_factors has");
    POLYAD_TRY(polyad_als_model_allocate(model, users.shape[0], items.shape[0], items.shape[1],
                                         is_f32(&users) && is_f32(&items) ? POLYAD_F32 : POLYAD_F64));
    POLYAD_TRY(read_optional(archive, "user_factors", model->users * model->rank, model->type, model->user_factors));
    POLYAD_TRY(read_optional(archive, "item_factors", model->items * model->rank, model->type, model->item_factors));
    POLYAD_TRY(read_optional(archive, "user_bias", model->users, model->type, model->user_bias));
    POLYAD_TRY(read_optional(archive, "item_bias", model->items, model->type, model->item_bias));
    POLYAD_TRY(read_optional(archive, "unseen_mean", 1, POLYAD_F64, &model->unseen_mean));
    return read_optional(archive, "mean", 1, POLYAD_F64, &model->mean);
}

static polyad_status read_flag(const polyad_npz *archive, const char *name, bool *flag)
{
    double value = *flag;
    POLYAD_TRY(read_optional(archive, name, 1, POLYAD_F64, &value));
    *flag = value != 0;
    return POLYAD_OK;
}

static polyad_status read_loss(const polyad_npz *archive, polyad_als_loss *loss)
{
    loss->biases = polyad_npz_has(archive, "item_bias");
    POLYAD_TRY(read_optional(archive, "lambda", 1, POLYAD_F64, &loss->lambda));
    POLYAD_TRY(read_optional(archive, "alpha", 1, POLYAD_F64, &loss->alpha));
    POLYAD_TRY(read_optional(archive, "scale", 1, POLYAD_F64, &loss->scale));
    POLYAD_TRY(read_flag(archive, "plain_lambda", &loss->plain_lambda));
    POLYAD_TRY(read_flag(archive, "biases", &loss->biases));
    return read_flag(archive, "implicit", &loss->implicit);
}

static polyad_status read_integers(const polyad_npz *archive, const char *name, polyad_type type, void *pointer_address,
                                   int64_t *count)
{
    polyad_npy_array array;
    void *elements;
    POLYAD_TRY(polyad_npz_read_raw(archive, name, &array, &elements));
    memcpy(pointer_address, &elements, sizeof elements);
    *count = array.elements;
    if (array.kind != 'i' || (size_t)array.element_bytes != polyad_type_size(type) ||
        array.big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
        return refuse_array(archive, name, type == POLYAD_I32 ? "the type int32" : "the type int64");
    return POLYAD_OK;
}

static bool ascend_below(const int32_t *items, int64_t count, int64_t limit)
{
    int falls = 0;
    for (int64_t i = 1; i < count; i++)
        falls |= items[i] <= items[i - 1];
    return !falls && (!count || (items[0] >= 0 && items[count - 1] < limit));
}

static polyad_status read_rated(const polyad_npz *archive, const polyad_als_model *model, polyad_rated *rated)
{
    int64_t starts, items;
    POLYAD_TRY(read_integers(archive, "rated_starts", POLYAD_I64, &rated->starts, &starts));
    POLYAD_TRY(read_integers(archive, "rated_items", POLYAD_I32, &rated->items, &items));
    rated->users = starts - 1;
    bool valid = starts >= 1 && rated->users <= model->users && !rated->starts[0] && rated->starts[starts - 1] == items;
    for (int64_t user = 0; valid && user < rated->users; user++)
        valid = rated->starts[user] <= rated->starts[user + 1];
    if (!valid)
        return refuse_array(archive, "rated_starts", "a start for each user, rising from 0 to the end of rated_items");
    for (const int64_t *start = rated->starts; start < rated->starts + rated->users; start++)
        if (!ascend_below(rated->items + start[0], start[1] - start[0], model->items))
            return refuse_array(archive, "rated_items", "rows of item_factors, ascending for each user");
    return POLYAD_OK;
}

static polyad_status read_archive(const polyad_npz *archive, polyad_recommender *recommender)
{
    polyad_als_model *model = &recommender->model;
    POLYAD_TRY(polyad_npz_check_version(archive, format_version));
    POLYAD_TRY(read_arrays(archive, model));
    POLYAD_TRY(read_loss(archive, &model->loss));
    if (polyad_npz_has(archive, "user_ids"))
        POLYAD_TRY(polyad_labels_npz_read(archive, "user_ids", model->users, &recommender->user_ids));
    if (polyad_npz_has(archive, "item_ids"))
        POLYAD_TRY(polyad_labels_npz_read(archive, "item_ids", model->items, &recommender->item_ids));
    return polyad_npz_has(archive, "rated_starts") ? read_rated(archive, model, &recommender->rated) : POLYAD_OK;
}

polyad_status polyad_recommender_read(const char *path, polyad_recommender *recommender)
{
    if (recommender)
        *recommender = (polyad_recommender){0};
    if (!path || !recommender)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "reading needs a path and a recommender to fill in");
    polyad_npz archive;
    bool is_archive = polyad_npz_open(&archive, path) == POLYAD_OK;
    polyad_status status =
        is_archive ? read_archive(&archive, recommender) : polyad_recommender_import(path, recommender);
    if (is_archive)
        polyad_npz_close(&archive);
    if (status != POLYAD_OK)
        polyad_recommender_free(recommender);
    return status;
}

void polyad_recommender_free(polyad_recommender *recommender)
{
    polyad_als_model_free(&recommender->model);
    polyad_labels_destroy(recommender->user_ids);
    polyad_labels_destroy(recommender->item_ids);
    polyad_rated_free(&recommender->rated);
    *recommender = (polyad_recommender){0};
}
