#include "cli/ratings.h"

#include "cli/common.h"
#include "cli/files.h"
#include "cli/report.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

polyad_status read_ratings(polyad_context *context, const char *path, polyad_type type, ratings_kind kind,
                           polyad_ratings_file *file)
{
    polyad_ratings_read_options options;
    polyad_ratings_read_options_init(&options);
    options.value_type = type;
    options.pairs = kind == PAIRS_TO_PREDICT;
    options.reading = read_options();
    POLYAD_TRY(
        (kind == PART_OF_RATINGS ? polyad_ratings_read_part : polyad_ratings_read)(context, path, &options, file));
    if (file->title_rows)
        note("%s: passed over %" PRId64 " row%s of title", input_name(path), file->title_rows,
             plural(file->title_rows));
    return POLYAD_OK;
}

polyad_status read_recommender(const char *path, polyad_recommender *recommender)
{
    POLYAD_TRY(polyad_recommender_read(path, recommender));
    if (!recommender->user_ids || !recommender->item_ids)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has no array %s, so its rows have no names", path,
                           recommender->user_ids ? "item_ids" : "user_ids");
    return POLYAD_OK;
}

polyad_status keep_known_items(polyad_context *context, const char *path, const polyad_recommender *known,
                               polyad_ratings_file *file)
{
    int64_t entries = file->ratings.entries;
    POLYAD_TRY(polyad_ratings_file_align(file, NULL, known->item_ids));
    POLYAD_TRY(polyad_ratings_file_keep_items(file, known->model.items));
    int64_t dropped = entries - file->ratings.entries;
    POLYAD_TRY(polyad_ranks_reduce(context, POLYAD_SUM, POLYAD_I64, &dropped, 1));
    if (dropped)
        warning("%s: left out %" PRId64 " rating%s of items that the model lacks", input_name(path), dropped,
                plural(dropped));
    return POLYAD_OK;
}

const char *spell_id(const char *id, id_field *field)
{
    polyad_csv_field(id, strnlen(id, POLYAD_MAX_LABEL_BYTES), field->text);
    return field->text;
}

int score_digits(const polyad_als_model *model)
{
    return model->type == POLYAD_F32 ? FLT_DIG + 1 : DBL_DECIMAL_DIG;
}
