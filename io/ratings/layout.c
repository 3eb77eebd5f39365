#include "io/ratings/layout.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

typedef enum role {
    USER,
    ITEM,
    RATING,
    TIME,
    UNKNOWN
} role;

/* In lower case, without punctuation and a last "id". */
static const char *const usual_names[UNKNOWN] = {
    [USER] = " u user users username customer cust client visitor member reviewer label1 index1 ",
    [ITEM] = (" i item items movie film product book isbn asin song track artist article game anime business "
              "label2 index2 "),
    [RATING] = " r rating ratings bookrating score stars value weight count plays playcount clicks views quantity ",
    [TIME] = " t time timestamp date datetime ",
};

typedef struct header {
    polyad_field names[POLYAD_MAX_RATINGS_COLUMNS];
    int count;
} header;

static role role_of(polyad_field name)
{
    char word[32] = " ";
    size_t length = 1;
    for (int i = 0; i < name.length && length < sizeof word - 2; i++) {
        char c = name.text[i], lower = (char)(c | 0x20);
        if ((lower >= 'a' && lower <= 'z') || isdigit((unsigned char)c) || c & 0x80)
            word[length++] = lower;
    }
    if (length > strlen(" id") && memcmp(word + length - 2, "id", 2) == 0)
        length -= 2;
    memcpy(word + length, " ", sizeof " ");
    role found = USER;
    while (found < UNKNOWN && !strstr(usual_names[found], word))
        found++;
    return found;
}

static int find_role(const header *h, role wanted)
{
    for (int c = 0; c < h->count; c++)
        if (role_of(h->names[c]) == wanted)
            return c;
    return POLYAD_NO_COLUMN;
}

static void split_names(const polyad_table *table, const polyad_line *line, header *h)
{
    const char *cursor = polyad_input_at(table->input, line->begin);
    int filled = polyad_table_split(table->separator, &cursor, h->names, table->margin + table->columns, NULL);
    h->count = MAX(MIN(filled - table->margin, table->columns), 0);
    memmove(h->names, h->names + table->margin, (size_t)h->count * sizeof *h->names);
}

typedef struct listing {
    char text[256];
} listing;

static listing list_names(const header *h)
{
    listing list = {""};
    size_t length = 0;
    for (int c = 0; c < h->count && length < sizeof list.text; c++)
        length += (size_t)snprintf(list.text + length, sizeof list.text - length, "%s%d %s", c ? ", " : "", c + 1,
                                   polyad_field_quotation(h->names[c]).text);
    return list;
}

static bool only_times_remain(const header *h, const polyad_ratings_layout *layout)
{
    for (int c = 0; c < h->count; c++)
        if (c != layout->user && c != layout->item && h->names[c].length && role_of(h->names[c]) != TIME)
            return false;
    return true;
}

static polyad_status assign_by_usual_names(const header *h, bool pairs, polyad_ratings_layout *layout)
{
    layout->user = find_role(h, USER);
    layout->item = find_role(h, ITEM);
    layout->rating = find_role(h, RATING);
    bool in_order = layout->user >= 0 && layout->item > layout->user;
    if (in_order && (pairs || layout->rating > layout->item || only_times_remain(h, layout)))
        return POLYAD_OK;
    bool all_known = layout->user >= 0 && layout->item >= 0 && layout->rating >= 0;
    char example[64] = "1,2";
    if (all_known)
        snprintf(example, sizeof example, "%d,%d,%d", layout->user + 1, layout->item + 1, layout->rating + 1);
    return polyad_text_fail(layout->table.input, layout->table.header.number,
                            "this seems to be a header, with the columns %s. Expected a user, an item and a rating, in "
                            "that order. Say which they are by name or number, as in --columns %s%s",
                            list_names(h).text, example, !all_known && h->count > 2 ? ",3" : "");
}

static int find_name(const header *h, polyad_field name)
{
    for (int c = 0; c < h->count; c++)
        if (h->names[c].length == name.length && memcmp(h->names[c].text, name.text, (size_t)name.length) == 0)
            return c;
    return POLYAD_NO_COLUMN;
}

/* Stores the words of the option, and returns how many there are, up to one too many. */
static int split_choices(const char *columns, polyad_field choices[TIME + 1])
{
    int count = 0;
    do {
        choices[count] = (polyad_field){columns, (int)strcspn(columns, ","), false};
        columns += choices[count++].length;
    } while (count <= TIME && *columns++);
    return count;
}

static bool is_numbered(polyad_field choice)
{
    return strspn(choice.text, "0123456789") == (size_t)choice.length;
}

static polyad_status assign_as_chosen(const header *h, const polyad_field *choices, int count,
                                      polyad_ratings_layout *layout)
{
    int *columns[] = {&layout->user, &layout->item, &layout->rating};
    layout->rating = POLYAD_NO_COLUMN;
    for (int c = 0; c < count; c++) {
        long column = is_numbered(choices[c]) ? strtol(choices[c].text, NULL, 10) - 1 : find_name(h, choices[c]);
        if (column < 0 || column >= layout->table.columns)
            return polyad_fail(POLYAD_ERROR_INPUT, "%s has no column %s for --columns. Its %s has %s",
                               layout->table.input->name, polyad_field_quotation(choices[c]).text,
                               layout->table.header.number ? "header" : "first row", list_names(h).text);
        *columns[c] = (int)column;
    }
    if (layout->user == layout->item || layout->rating == layout->user || layout->rating == layout->item)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--columns names a column twice");
    return POLYAD_OK;
}

/* Above columns of words, only its names show a header. Single letters may well be ids. */
static bool has_usual_names(const header *h)
{
    int user = find_role(h, USER), item = find_role(h, ITEM);
    return user >= 0 && item >= 0 && h->names[user].length > 2 && h->names[item].length > 2;
}

static polyad_status assign_columns(const polyad_ratings_read_options *options, polyad_ratings_layout *layout)
{
    polyad_table *table = &layout->table;
    polyad_field choices[TIME + 1];
    int count = options->reading.columns ? split_choices(options->reading.columns, choices) : 0;
    if (count == 1 || count > TIME)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--columns takes USER,ITEM or USER,ITEM,RATING, not '%s'",
                           options->reading.columns);
    header h;
    split_names(table, table->header.number ? &table->header : &table->first_row, &h);
    polyad_table_header wish = options->reading.header;
    bool is_named = has_usual_names(&h) || (count && !is_numbered(choices[0]) && find_name(&h, choices[0]) >= 0);
    if (!table->header.number && (wish == POLYAD_HEADER_PRESENT || (wish == POLYAD_HEADER_AUTO && is_named)))
        polyad_table_promote_header(table);
    if (table->header.number && wish == POLYAD_HEADER_ABSENT) {
        table->first_row = table->header;
        table->header.number = 0;
    }
    if (count)
        return assign_as_chosen(&h, choices, count, layout);
    if (table->header.number)
        return assign_by_usual_names(&h, options->pairs, layout);
    layout->rating = table->columns > 2 ? 2 : POLYAD_NO_COLUMN;
    return POLYAD_OK;
}

bool polyad_opens_block(const char *line, polyad_field *item)
{
    const char *first = polyad_skip_blanks(line), *end = first;
    while (*end >= '0' && *end <= '9' && end - first < POLYAD_MAX_BLOCK_DIGITS)
        end++;
    *item = (polyad_field){first, (int)(end - first), false};
    return end > first && *end == ':' && polyad_ends_line(*polyad_skip_blanks(end + 1));
}

/* The rows are "user,rating,date", or for pairs to predict "user,date" or "user". */
static polyad_status describe_blocks(polyad_input *input, const polyad_line *first, polyad_ratings_layout *layout)
{
    polyad_line row = *first;
    polyad_field fields[2];
    do
        POLYAD_TRY(polyad_text_next_line(input, &row));
    while (row.fields && polyad_opens_block(polyad_input_at(input, row.begin), fields));
    const char *cursor = polyad_input_at(input, row.begin);
    int columns = polyad_table_split(',', &cursor, fields, 2, NULL);
    bool has_ratings = columns > 2 || (columns == 2 && polyad_field_is_number(fields[1]));
    *layout = (polyad_ratings_layout){
        .table = {.input = input, .separator = ',', .columns = MAX(columns, 1), .first_row = *first},
        .in_blocks = true,
        .item = POLYAD_NO_COLUMN,
        .rating = has_ratings ? 1 : POLYAD_NO_COLUMN};
    return POLYAD_OK;
}

polyad_status polyad_ratings_find_layout(polyad_input *input, const polyad_ratings_read_options *options,
                                         polyad_ratings_layout *layout)
{
    *layout = (polyad_ratings_layout){.item = 1, .rating = POLYAD_NO_COLUMN};
    polyad_table *table = &layout->table;
    POLYAD_TRY(polyad_table_open(input, table));
    polyad_line first = {0};
    polyad_field item;
    POLYAD_TRY(polyad_text_next_line(input, &first));
    if (first.fields && polyad_opens_block(polyad_input_at(input, first.begin), &item))
        POLYAD_TRY(describe_blocks(input, &first, layout));
    if (table->margin + table->columns > POLYAD_MAX_RATINGS_COLUMNS)
        return polyad_text_fail(input, table->first_row.number,
                                "found %d columns, but the limit is %d. Expected a user, an item and a rating a line",
                                table->margin + table->columns, POLYAD_MAX_RATINGS_COLUMNS);
    if (!layout->in_blocks && table->columns == 1)
        return polyad_text_fail(input, table->first_row.number,
                                "found one field, expected a user, an item and a rating, separated by commas, "
                                "semicolons, tabs, spaces, | or ::");
    if (!layout->in_blocks && table->columns)
        POLYAD_TRY(assign_columns(options, layout));
    if (options->pairs)
        layout->rating = POLYAD_NO_COLUMN;
    return POLYAD_OK;
}
