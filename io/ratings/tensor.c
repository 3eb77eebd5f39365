/* Ratings as a format of tensors: a sparse matrix of users by items, with their ids as labels. */
#include "io/cells.h"
#include "io/csv/sheet.h"
#include "io/ratings/file.h"
#include "io/ratings/parts.h"
#include "io/repeats.h"

#include <strings.h>

enum {
    USER,
    ITEM,
    RATING,
    TIME,
    MOST_STARS = 10,
    SAMPLE_ROWS = 200,
    EARLIEST_TIME = 631152000 /* 1990, in seconds since 1970 */
};

static bool names_ratings(const polyad_field *names, int count)
{
    if (count < TIME || !polyad_field_is(names[RATING], "rating"))
        return false;
    if (count == TIME)
        return names[USER].length >= (int)strlen("user") && strncasecmp(names[USER].text, "user", strlen("user")) == 0;
    return count == TIME + 1 && polyad_field_is_among(names[TIME], (const char *[]){"timestamp", "time", "date", NULL});
}

/* As in MovieLens's u.data, which would pass for a tensor of timestamps. */
static bool holds_timed_rating(const polyad_field *row)
{
    int64_t number;
    if (!polyad_field_is_index(row[USER], &number) || !polyad_field_is_index(row[ITEM], &number))
        return false;
    bool is_rating =
        polyad_field_is_index(row[RATING], &number) ? number <= MOST_STARS : polyad_field_is_number(row[RATING]);
    return is_rating && polyad_field_is_index(row[TIME], &number) && number >= EARLIEST_TIME;
}

/* One large value is no sign, so every whole row in the window must be such. */
static bool holds_timed_ratings(const polyad_table *table)
{
    const polyad_input *input = table->input;
    const char *line = polyad_input_at(input, table->first_row.begin), *end = polyad_input_at(input, input->end);
    bool found = false;
    for (int row = 0; row < SAMPLE_ROWS && line < end; row++) {
        polyad_field fields[TIME + 2];
        int count = polyad_table_split(table->separator, &line, fields, TIME + 2, NULL);
        if (count != TIME + 1 || (line > end && !input->ended))
            continue;
        if (!holds_timed_rating(fields))
            return false;
        found = true;
    }
    return found;
}

bool polyad_looks_like_ratings(const polyad_read_request *request)
{
    const polyad_input *input = request->input;
    polyad_field fields[TIME + 2];
    if (request->options.columns || polyad_has_ending(input->name, polyad_frostt_format.endings))
        return false;
    if (polyad_opens_block(polyad_text_first_field(input, '#'), fields))
        return true;
    polyad_table table;
    polyad_table_sniff(input, &table);
    if (!table.first_row.number || table.margin)
        return false;
    if (table.separator == ':' || !table.header.number)
        return table.separator == ':' || holds_timed_ratings(&table);
    const char *line = polyad_input_at(input, table.header.begin);
    return names_ratings(fields, polyad_table_split(table.separator, &line, fields, TIME + 2, NULL));
}

/* Of a pair's ratings the last stands, in the place of the first. */
static polyad_status keep_last_ratings(polyad_tensor_file *file, const polyad_entry_arrays *arrays)
{
    int64_t *earlier, kept = 0;
    POLYAD_TRY(polyad_link_repeats(&file->tensor, &earlier));
    for (int64_t e = file->tensor.entries - 1; e >= 0; e--)
        if (earlier[e] >= 0)
            arrays->values[earlier[e]] = arrays->values[e];
    for (int64_t e = 0; e < file->tensor.entries; e++) {
        arrays->indices[USER][kept] = arrays->indices[USER][e];
        arrays->indices[ITEM][kept] = arrays->indices[ITEM][e];
        arrays->values[kept] = arrays->values[e];
        kept += earlier[e] < 0;
    }
    file->replaced = file->tensor.entries - kept;
    file->tensor.entries = kept;
    polyad_free(earlier);
    return POLYAD_OK;
}

static polyad_status take_ratings(polyad_ratings_file *from, polyad_tensor_file *file)
{
    const polyad_ratings *ratings = &from->ratings;
    polyad_entry_arrays arrays;
    POLYAD_TRY(polyad_set_shape(&file->tensor, 2, (const int64_t[]){ratings->users, ratings->items}));
    POLYAD_TRY(polyad_make_entries(file, ratings->entries, 1, &arrays));
    POLYAD_TRY(polyad_make_labels(file));
    *file->labels = (polyad_tensor_labels){{from->user_ids, from->item_ids}};
    from->user_ids = from->item_ids = NULL;
    for (int64_t e = 0; e < ratings->entries; e++) {
        arrays.indices[USER][e] = user_rows(from)[e] + file->tensor.index_base;
        arrays.indices[ITEM][e] = item_rows(from)[e] + file->tensor.index_base;
        arrays.values[e] = ratings->values ? ((const double *)ratings->values)[e] : 1;
    }
    return ratings->values ? keep_last_ratings(file, &arrays) : POLYAD_OK;
}

polyad_status polyad_read_own_ratings(polyad_dealer *dealer, const polyad_order *order)
{
    polyad_tensor_file *piece;
    POLYAD_TRY(polyad_add_piece(dealer, &piece));
    piece->tensor.index_base = order->tensor.index_base;
    polyad_ratings_file ratings;
    polyad_status status = polyad_ratings_file_begin(POLYAD_F64, &ratings);
    if (status == POLYAD_OK)
        status = polyad_ratings_take_part(dealer, &order->ratings, &ratings);
    if (status == POLYAD_OK)
        status = polyad_blame_input(&(polyad_read_request){.input = dealer->input}, take_ratings(&ratings, piece));
    polyad_ratings_file_free(&ratings);
    POLYAD_TRY(status);
    return polyad_ranks_reduce(dealer->context, POLYAD_SUM, POLYAD_I64, &piece->replaced, 1);
}

static polyad_status deal_ratings(polyad_dealer *dealer, const polyad_ratings_layout *layout, polyad_tensor_file *file)
{
    POLYAD_TRY(polyad_follow_order(
        dealer, &(polyad_order){.kind = POLYAD_READ_RATINGS, .tensor = file->tensor, .ratings = *layout}));
    polyad_tensor_file *own = dealer->pieces;
    file->replaced = own->replaced;
    file->labels = own->labels;
    own->labels = NULL;
    return polyad_set_shape(&file->tensor, 2, own->tensor.shape);
}

static polyad_status read_ratings(const polyad_read_request *request, polyad_tensor_file *file)
{
    polyad_ratings_read_options options = {.value_type = POLYAD_F64, .reading = request->options};
    options.reading.format = polyad_ratings_format.name;
    polyad_ratings_layout layout;
    POLYAD_TRY(polyad_ratings_find_layout(request->input, &options, &layout));
    int used = 1 + !layout.in_blocks + (layout.rating != POLYAD_NO_COLUMN);
    file->skipped_columns = !options.reading.columns && layout.table.columns > used;
    /* MovieLens separates by tabs, and FROSTT's writers by spaces. */
    if (!request->options.format && !layout.table.header.number && layout.table.separator == ' ')
        return polyad_input_fail(request->input,
                                 "it is ambiguous: its columns may be a user, an item, a rating and a time (--format "
                                 "ratings), or three indices and a value (--format frostt)");
    if (!request->options.format && !layout.table.header.number && layout.table.separator == '\t')
        file->doubt = "its columns were read as a user, an item, a rating and a time (--format ratings). If they are "
                      "three indices and a value, give --format frostt";
    if (request->input->dealer)
        return deal_ratings(request->input->dealer, &layout, file);
    polyad_ratings_file ratings = {0};
    polyad_status status =
        polyad_ratings_read_input(request->context, request->input, &options, &ratings, &file->rounded);
    if (status == POLYAD_OK)
        status = polyad_blame_input(request, take_ratings(&ratings, file));
    polyad_ratings_file_free(&ratings);
    return status;
}

const polyad_format polyad_ratings_format = {.name = "ratings", .read = read_ratings};
