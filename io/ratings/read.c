/* Reading a file of ratings, whatever its layout. */
#include "io/labels.h"
#include "io/ratings/file.h"
#include "io/ratings/matrix.h"
#include "io/ratings/parts.h"

void polyad_ratings_read_options_init(polyad_ratings_read_options *options)
{
    *options = (polyad_ratings_read_options){.value_type = POLYAD_F32};
    polyad_read_options_init(&options->reading);
}

static polyad_status begin_text(polyad_input *input, const polyad_ratings_read_options *options,
                                polyad_ratings_layout *layout, polyad_ratings_file *file)
{
    POLYAD_TRY(polyad_ratings_find_layout(input, options, layout));
    file->format = layout->in_blocks ? "netflix" : "ratings";
    file->separator = polyad_table_separator(&layout->table);
    file->title_rows = layout->table.title_rows;
    return POLYAD_OK;
}

polyad_status polyad_ratings_read_input(polyad_context *context, polyad_input *input,
                                        const polyad_ratings_read_options *options, polyad_ratings_file *file,
                                        bool *rounded)
{
    polyad_ratings_layout layout = {0};
    polyad_read_request request = {.context = context, .input = input};
    POLYAD_TRY(polyad_ratings_file_begin(options->value_type, file));
    POLYAD_TRY(polyad_take_read_options(&request, &options->reading));
    POLYAD_TRY(polyad_is_ratings_matrix(&request) ? polyad_ratings_read_matrix(&request, NULL, file)
                                                  : begin_text(input, options, &layout, file));
    polyad_rows_state state = {.keeps_lines = options->pairs && !layout.in_blocks};
    if (layout.table.first_row.number)
        POLYAD_TRY(polyad_ratings_read_rows(context, input, &layout, &state, file));
    *rounded = state.rounded;
    polyad_ratings *ratings = &file->ratings;
    if (!ratings->entries && !options->pairs)
        return polyad_ratings_refuse_empty(input);
    ratings->users = polyad_labels_count(file->user_ids);
    ratings->items = polyad_labels_count(file->item_ids);
    POLYAD_TRY(polyad_labels_sort(context, file->user_ids, user_rows(file), ratings->entries));
    return polyad_labels_sort(context, file->item_ids, item_rows(file), ratings->entries);
}

static polyad_status read_part(polyad_dealer *dealer, const polyad_ratings_read_options *options,
                               polyad_ratings_file *file)
{
    if (options->pairs)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "pairs to predict are not read in parts");
    polyad_read_request request = {.context = dealer->context, .input = dealer->input};
    POLYAD_TRY(polyad_ratings_file_begin(options->value_type, file));
    POLYAD_TRY(polyad_take_read_options(&request, &options->reading));
    POLYAD_TRY(polyad_dealer_open(dealer));
    bool is_first = polyad_context_rank(dealer->context) == 0,
         is_matrix = is_first && polyad_is_ratings_matrix(&request);
    POLYAD_TRY(polyad_ranks_broadcast(dealer->context, 0, &is_matrix, sizeof is_matrix));
    if (is_matrix) {
        POLYAD_TRY(polyad_ratings_read_matrix(&request, dealer, file));
        return polyad_ratings_take_part(dealer, NULL, file);
    }
    polyad_ratings_layout layout = {0};
    POLYAD_TRY(is_first ? begin_text(dealer->input, options, &layout, file) : POLYAD_OK);
    POLYAD_TRY(polyad_ranks_broadcast(dealer->context, 0, &layout, sizeof layout));
    return polyad_ratings_take_part(dealer, &layout, file);
}

static polyad_status read_path(polyad_context *context, const char *path, const polyad_ratings_read_options *options,
                               bool in_parts, polyad_ratings_file *file)
{
    polyad_ratings_read_options defaults;
    polyad_ratings_read_options_init(&defaults);
    options = options ? options : &defaults;
    if (file)
        *file = (polyad_ratings_file){0};
    if (!context || !path || !file || (options->value_type != POLYAD_F32 && options->value_type != POLYAD_F64))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "reading needs a context, a path, a real type and a file to fill in");
    polyad_input input = {0};
    polyad_status status;
    if (in_parts) {
        polyad_dealer dealer = {.context = context, .path = path, .gathers_repeats = true, .input = &input};
        polyad_ranks_begin(context);
        status = polyad_ranks_end(context, read_part(&dealer, options, file));
    } else if ((status = polyad_input_open(&input, path)) == POLYAD_OK) {
        status = polyad_ratings_read_input(context, &input, options, file, &(bool){false});
    }
    polyad_input_close(&input);
    if (status != POLYAD_OK) {
        polyad_ratings_file_free(file);
        *file = (polyad_ratings_file){0};
    }
    return status;
}

polyad_status polyad_ratings_read(polyad_context *context, const char *path, const polyad_ratings_read_options *options,
                                  polyad_ratings_file *file)
{
    return read_path(context, path, options, false, file);
}

polyad_status polyad_ratings_read_part(polyad_context *context, const char *path,
                                       const polyad_ratings_read_options *options, polyad_ratings_file *file)
{
    return read_path(context, path, options, context && polyad_context_ranks(context) > 1, file);
}
