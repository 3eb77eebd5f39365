/*
 * ALS models in the formats of CP models: the users and the items are two modes. In CSV a last column has the biases,
 * with the mean as its weight.
 */
#include "io/cells.h"
#include "io/formats.h"
#include "io/ratings/file.h"

#include <string.h>

/* The users' side of a model, or the items'. */
typedef struct side {
    int64_t rows;
    void *factors, *bias;
} side;

static side side_of(const polyad_als_model *model, int mode)
{
    return mode ? (side){model->items, model->item_factors, model->item_bias}
                : (side){model->users, model->user_factors, model->user_bias};
}

static polyad_status join_columns(const polyad_als_model *model, bool with_biases, polyad_cp_model *joined)
{
    POLYAD_TRY(polyad_cp_model_allocate(joined, 2, (const int64_t[]){model->users, model->items},
                                        model->rank + with_biases, POLYAD_F64));
    for (int64_t r = 0; r < joined->rank; r++)
        joined->weights[r] = r < model->rank ? 1 : model->mean;
    for (int mode = 0; mode < 2; mode++) {
        side from = side_of(model, mode);
        double *next = joined->factors[mode];
        for (int64_t row = 0; row < from.rows; row++) {
            for (int64_t r = 0; r < model->rank; r++)
                *next++ = polyad_real_at(from.factors, model->type, row * model->rank + r);
            if (with_biases)
                *next++ = from.bias ? polyad_real_at(from.bias, model->type, row) : 0;
        }
    }
    return POLYAD_OK;
}

static bool is_written_as(const polyad_format *format, const char *path, const polyad_write_options *options)
{
    return options->format ? strcmp(options->format, format->name) == 0 : polyad_has_ending(path, format->endings);
}

polyad_status polyad_recommender_export(const char *path, const polyad_recommender *recommender,
                                        const polyad_write_options *options, const char **format)
{
    if (!path || !recommender)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "writing needs a path and a recommender");
    polyad_write_options defaults;
    polyad_write_options_init(&defaults);
    if (!options)
        options = &defaults;
    if (format)
        *format = polyad_npz_format.name;
    if (is_written_as(&polyad_npz_format, path, options))
        return polyad_recommender_write(path, recommender);
    const polyad_als_model *model = &recommender->model;
    polyad_tensor_labels ids = {{recommender->user_ids, recommender->item_ids}};
    polyad_write_options joined_options = *options;
    joined_options.labels = recommender->user_ids || recommender->item_ids ? &ids : NULL;
    joined_options.has_biases = is_written_as(&polyad_csv_format, path, options);
    if (!joined_options.has_biases && model->loss.biases && !options->allow_loss)
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "cannot write %s: the ids, the mean and the biases would be lost. A .csv file keeps them, "
                           "and --lossy leaves them out",
                           path);
    if (!model->users || model->rank + joined_options.has_biases == 0)
        return polyad_fail(POLYAD_ERROR_INPUT, "cannot write %s: the model has no users or no factors", path);
    polyad_cp_model joined = {0};
    polyad_status status = join_columns(model, joined_options.has_biases, &joined);
    if (status == POLYAD_OK)
        status = polyad_cp_model_export(path, &joined, &joined_options, format);
    polyad_cp_model_free(&joined);
    return status;
}

/* The weights go to the users. */
static void split_columns(const polyad_cp_model *joined, int mode, polyad_als_model *model)
{
    side to = side_of(model, mode);
    for (int64_t row = 0, position = 0; row < to.rows; row++)
        for (int64_t r = 0; r < joined->rank; r++, position++) {
            double value = polyad_real_at(joined->factors[mode], joined->type, position);
            if (r < model->rank)
                ((double *)to.factors)[row * model->rank + r] = mode ? value : value * joined->weights[r];
            else
                ((double *)to.bias)[row] = value;
            model->loss.biases |= r == model->rank && value != 0;
        }
}

static polyad_status take_model(polyad_tensor_file *file, polyad_recommender *recommender)
{
    const polyad_cp_model *joined = file->model;
    polyad_als_model *model = &recommender->model;
    if (joined->order != 2 || joined->rank - file->has_biases > POLYAD_ALS_MAX_RANK)
        return polyad_fail(POLYAD_ERROR_INPUT, "expected a model of two modes, users and items, and a rank of up to %d",
                           POLYAD_ALS_MAX_RANK);
    POLYAD_TRY(polyad_als_model_allocate(model, joined->shape[0], joined->shape[1], joined->rank - file->has_biases,
                                         POLYAD_F64));
    model->mean = file->has_biases ? joined->weights[model->rank] : 0;
    model->loss.biases = model->mean != 0;
    for (int mode = 0; mode < 2; mode++)
        split_columns(joined, mode, model);
    if (file->labels) {
        recommender->user_ids = file->labels->modes[0];
        recommender->item_ids = file->labels->modes[1];
        *file->labels = (polyad_tensor_labels){0};
    }
    return POLYAD_OK;
}

polyad_status polyad_recommender_import(const char *path, polyad_recommender *recommender)
{
    polyad_tensor_file file;
    POLYAD_TRY(
        polyad_read_path((polyad_read_request){.purpose = POLYAD_FOR_MODEL, .allows_biases = true}, path, NULL, &file));
    polyad_status status = take_model(&file, recommender);
    polyad_tensor_file_free(&file);
    return status == POLYAD_OK ? status : polyad_fail(status, "%s: %s", path, polyad_error_message());
}
