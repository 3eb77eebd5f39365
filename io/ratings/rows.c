/* The lines of a batch are counted before they are parsed, so each chunk writes straight to its place in the arrays. */
#include "io/ratings/rows.h"

#include "io/labels.h"
#include "io/ratings/file.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* One chunk's share of the entries. */
typedef struct share {
    int64_t first, entries;
    int32_t open_item; /* of the block in which it ends */
    char *lines;
    size_t line_bytes;
} share;

/* Rows whose ids have yet to be looked up. */
typedef struct split_rows {
    int count, capacity;
    int64_t lines[POLYAD_LABELS_AT_ONCE];
    polyad_field fields[2 * POLYAD_MAX_RATINGS_COLUMNS]; /* the table's columns, row after row */
} split_rows;

typedef struct reader {
    polyad_input *input;
    const polyad_ratings_layout *layout;
    polyad_ratings_file *file;
    polyad_rows_state *state;
    polyad_batch batch;
    share *shares; /* of this batch */
    FILE *lines;   /* or NULL */
} reader;

static bool are_known(const int32_t *rows, int count)
{
    int32_t signs = 0;
    for (int i = 0; i < count; i++)
        signs |= rows[i];
    return signs >= 0;
}

static polyad_status check_large(const reader *r, int64_t line, polyad_field field, double rating)
{
    if (r->file->ratings.value_type == POLYAD_F32 && fabs(rating) > FLT_MAX)
        return polyad_text_fail(r->input, line, "the rating %g is too large for f32: use --precision f64", rating);
    if (polyad_was_rounded(field.text, rating))
        __atomic_store_n(&r->state->rounded, true, __ATOMIC_RELAXED);
    return POLYAD_OK;
}

/* Stores the ratings from `begin` to before `end`, of rows whose first is entry number `first`. */
static polyad_status store_ratings(const reader *r, const split_rows *rows, int begin, int end, int64_t first)
{
    const polyad_ratings_file file = *r->file;
    const polyad_table *table = &r->layout->table;
    const long width = table->columns, column = r->layout->rating;
    for (int i = begin; i < end && column != POLYAD_NO_COLUMN; i++) {
        double value;
        POLYAD_TRY(polyad_table_number(table, rows->lines[i], rows->fields[i * width + column],
                                       "a rating, which is a finite number", &value));
        if (fabs(value) >= 0x1p53)
            POLYAD_TRY(check_large(r, rows->lines[i], rows->fields[i * width + column], value));
        store_rating(&file, first + i, value);
    }
    return POLYAD_OK;
}

/* Row by row, so that the first bad line is the one that is named. */
static polyad_status store_with_new_ids(const reader *r, const split_rows *rows, int count, int64_t first)
{
    const polyad_ratings_layout *layout = r->layout;
    const polyad_ratings_file *file = r->file;
    int32_t *users = user_rows(file) + first, *items = item_rows(file) + first;
    const polyad_field *fields = rows->fields;
    for (int i = 0; i < count; i++, fields += layout->table.columns) {
        int64_t line = rows->lines[i];
        if (users[i] < 0)
            POLYAD_TRY(
                polyad_table_label(&layout->table, line, fields[layout->user], "a user", file->user_ids, &users[i]));
        if (items[i] < 0 && !layout->in_blocks)
            POLYAD_TRY(
                polyad_table_label(&layout->table, line, fields[layout->item], "an item", file->item_ids, &items[i]));
        POLYAD_TRY(store_ratings(r, rows, i, i + 1, first));
    }
    return POLYAD_OK;
}

static polyad_status store_rows(const reader *r, split_rows *rows, share *own)
{
    const polyad_ratings_layout *layout = r->layout;
    const polyad_ratings_file *file = r->file;
    int64_t first = own->first + own->entries;
    int32_t *users = user_rows(file) + first, *items = item_rows(file) + first;
    int count = rows->count, width = layout->table.columns;
    own->entries += count;
    rows->count = 0;
    polyad_labels_find_fields(file->user_ids, rows->fields + layout->user, width, count, users);
    for (int i = 0; layout->in_blocks && i < count; i++)
        items[i] = own->open_item;
    if (!layout->in_blocks)
        polyad_labels_find_fields(file->item_ids, rows->fields + layout->item, width, count, items);
    return are_known(users, count) && (layout->in_blocks || are_known(items, count))
               ? store_ratings(r, rows, 0, count, first)
               : store_with_new_ids(r, rows, count, first);
}

/* Returns how many lines it took. */
static int split_plain_lines(const reader *r, int64_t line, int64_t end_line, const char **cursor, split_rows *rows)
{
    const polyad_table *table = &r->layout->table;
    /* Those to be echoed need their starts, and in a table of one column the opening of a block looks like a row. */
    if (r->lines || table->columns == 1)
        return 0;
    int count = polyad_table_plain_rows(table, cursor, rows->fields + (long)rows->count * table->columns,
                                        (int)MIN(rows->capacity - rows->count, end_line - line));
    for (int i = 0; i < count; i++)
        rows->lines[rows->count + i] = line + i;
    rows->count += count;
    return count;
}

static polyad_status split_line(const reader *r, int64_t line, const char **cursor, split_rows *rows, FILE *lines)
{
    const polyad_table *table = &r->layout->table;
    const char *start = *cursor;
    polyad_field *fields = rows->fields + (long)rows->count * table->columns;
    bool is_row;
    POLYAD_TRY(polyad_table_row(table, line, cursor, fields, &is_row));
    if (!is_row)
        return POLYAD_OK;
    rows->lines[rows->count++] = line;
    return lines ? polyad_table_echo(table, start, fields, lines) : POLYAD_OK;
}

static polyad_status parse_lines(const reader *r, const polyad_chunk *chunk, const char *text, share *own, FILE *lines)
{
    const char *end = text + (chunk->end - chunk->begin);
    /* The last row needs room for a margin too. */
    split_rows rows = {.capacity =
                           MIN(POLYAD_LABELS_AT_ONCE, POLYAD_MAX_RATINGS_COLUMNS / MAX(r->layout->table.columns, 1))};
    polyad_status status = POLYAD_OK;
    int64_t end_line = chunk->first_line + chunk->lines;
    for (int64_t line = chunk->first_line, taken; line < end_line && text < end && status == POLYAD_OK;
         line += MAX(taken, 1)) {
        polyad_field item;
        bool opens_block = r->layout->in_blocks && polyad_opens_block(text, &item);
        if (opens_block || rows.count == rows.capacity)
            POLYAD_TRY(store_rows(r, &rows, own));
        if ((taken = split_plain_lines(r, line, end_line, &text, &rows)))
            continue;
        if (opens_block) {
            status = polyad_table_label(&r->layout->table, line, item, "an item", r->file->item_ids, &own->open_item);
            text = polyad_skip_line(text);
        } else {
            status = split_line(r, line, &text, &rows, lines);
        }
    }
    /* These rows come before a line that failed. */
    POLYAD_TRY(store_rows(r, &rows, own));
    return status;
}

static polyad_status parse_chunk(void *argument, int64_t index, const char *text)
{
    const reader *r = argument;
    free(r->shares[index].lines);
    /* A copy, so that cores share no cache line. */
    share own = {.first = r->shares[index].first, .open_item = POLYAD_EARLIER_BLOCK};
    FILE *lines = r->lines ? open_memstream(&own.lines, &own.line_bytes) : NULL;
    polyad_status status = r->lines && !lines ? polyad_input_out_of_memory(r->input)
                                              : parse_lines(r, &r->batch.chunks[index], text, &own, lines);
    if (lines && fclose(lines) != 0)
        status = polyad_input_out_of_memory(r->input);
    r->shares[index] = own;
    return status;
}

/* Room doubles as a stream goes on, and takes memory only as it fills. */
static polyad_status share_out(reader *r)
{
    r->shares = calloc((size_t)r->batch.count, sizeof *r->shares);
    if (!r->shares)
        return polyad_input_out_of_memory(r->input);
    int64_t needed = r->file->ratings.entries;
    for (int64_t c = 0; c < r->batch.count; c++) {
        const polyad_chunk *chunk = &r->batch.chunks[c];
        r->shares[c].first = needed;
        needed += MIN(chunk->lines, (chunk->end - chunk->begin) / 2 + 1);
    }
    if (needed <= r->state->capacity)
        return POLYAD_OK;
    r->state->capacity = MAX(needed, 2 * r->state->capacity);
    return polyad_ratings_file_reserve(r->file, r->state->capacity, r->layout->rating != POLYAD_NO_COLUMN,
                                       r->input->name);
}

/* Closes the gap that blank lines have left before a share, and carries the open block into it. */
static polyad_status join_share(reader *r, const share *own)
{
    int32_t *items = item_rows(r->file) + own->first;
    for (int64_t e = 0; e < own->entries && items[e] == POLYAD_EARLIER_BLOCK; e++)
        items[e] = r->state->open_item;
    if (own->open_item != POLYAD_EARLIER_BLOCK)
        r->state->open_item = own->open_item;
    polyad_ratings_file_pull(r->file, own->first, own->entries);
    if (r->lines && fwrite(own->lines, 1, own->line_bytes, r->lines) != own->line_bytes)
        return polyad_input_out_of_memory(r->input);
    return POLYAD_OK;
}

static polyad_status read_batch(polyad_context *context, reader *r)
{
    POLYAD_TRY(polyad_text_next_batch(context, r->input, &r->batch));
    int64_t reached;
    polyad_status status = share_out(r);
    if (status == POLYAD_OK)
        status = polyad_text_parse(context, r->input, &r->batch, parse_chunk, r, &reached);
    for (int64_t c = 0; r->shares && c < r->batch.count; c++) {
        if (status == POLYAD_OK)
            status = join_share(r, &r->shares[c]);
        free(r->shares[c].lines);
    }
    free(r->shares);
    return status;
}

polyad_status polyad_ratings_read_rows(polyad_context *context, polyad_input *input,
                                       const polyad_ratings_layout *layout, polyad_rows_state *state,
                                       polyad_ratings_file *file)
{
    size_t line_bytes;
    reader r = {.input = input,
                .layout = layout,
                .file = file,
                .state = state,
                .batch = polyad_table_first_batch(&layout->table),
                .lines = state->keeps_lines ? open_memstream(&file->lines, &line_bytes) : NULL};
    polyad_status status = state->keeps_lines && !r.lines ? polyad_input_out_of_memory(input) : POLYAD_OK;
    while (status == POLYAD_OK && !r.batch.last)
        status = read_batch(context, &r);
    free(r.batch.chunks);
    if (r.lines && fclose(r.lines) != 0)
        return polyad_input_out_of_memory(input);
    return status;
}
