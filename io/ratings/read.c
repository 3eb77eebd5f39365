/* Reading a file of ratings, whatever its layout. */
#include "io/labels.h"
#include "io/ratings/file.h"
#include "io/ratings/matrix.h"
#include "io/ratings/rows.h"

void polyad_ratings_read_options_init(polyad_ratings_read_options *options)
{
    *options = (polyad_ratings_read_options){.value_type = POLYAD_F32};
    polyad_read_options_init(&options->reading);
}

static polyad_status read_text(polyad_context *context, polyad_input *input, const polyad_ratings_read_options *options,
                               polyad_ratings_file *file)
{
    polyad_ratings_layout layout;
    POLYAD_TRY(polyad_ratings_find_layout(input, options, &layout));
    file->format = layout.in_blocks ? "netflix" : "ratings";
    file->separator = polyad_table_separator(&layout.table);
    file->title_rows = layout.table.title_rows;
    if (!layout.table.first_row.number)
        return POLYAD_OK;
    return polyad_ratings_read_rows(context, input, &layout, options->pairs && !layout.in_blocks, file);
}

polyad_status polyad_ratings_read_input(polyad_context *context, polyad_input *input,
                                        const polyad_ratings_read_options *options, polyad_ratings_file *file)
{
    polyad_ratings *ratings = &file->ratings;
    *file = (polyad_ratings_file){.ratings = {.index_type = POLYAD_I32, .value_type = options->value_type}};
    POLYAD_TRY(polyad_labels_create(&file->user_ids));
    POLYAD_TRY(polyad_labels_create(&file->item_ids));
    polyad_read_request request = {.context = context, .input = input, .options = options->reading};
    POLYAD_TRY(polyad_is_ratings_matrix(&request) ? polyad_ratings_read_matrix(&request, file)
                                                  : read_text(context, input, options, file));
    if (!ratings->entries && !options->pairs)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has no ratings", input->name);
    ratings->users = polyad_labels_count(file->user_ids);
    ratings->items = polyad_labels_count(file->item_ids);
    POLYAD_TRY(polyad_labels_sort(context, file->user_ids, user_rows(file), ratings->entries));
    return polyad_labels_sort(context, file->item_ids, item_rows(file), ratings->entries);
}

polyad_status polyad_ratings_read(polyad_context *context, const char *path, const polyad_ratings_read_options *options,
                                  polyad_ratings_file *file)
{
    polyad_ratings_read_options defaults;
    polyad_ratings_read_options_init(&defaults);
    options = options ? options : &defaults;
    if (file)
        *file = (polyad_ratings_file){0};
    if (!context || !path || !file || (options->value_type != POLYAD_F32 && options->value_type != POLYAD_F64))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "reading needs a context, a path, a real type and a file to fill in");
    polyad_input input;
    polyad_status status = polyad_input_open(&input, path);
    if (status == POLYAD_OK)
        status = polyad_ratings_read_input(context, &input, options, file);
    polyad_input_close(&input);
    if (status != POLYAD_OK) {
        polyad_ratings_file_free(file);
        *file = (polyad_ratings_file){0};
    }
    return status;
}
