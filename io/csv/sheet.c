#include "io/csv/sheet.h"

#include "io/image.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

enum {
    PIECE_CHUNKS = 32
};

typedef struct visit {
    const polyad_sheet *sheet;
    /* `row.index` counts from the chunk's first row. */
    polyad_status (*visit_row)(const struct visit *work, int64_t chunk, polyad_sheet_row row);
    polyad_row_visitor *visitor;
    void *argument;
} visit;

typedef struct chunk_survey {
    int64_t rows;
    polyad_column_survey columns[POLYAD_SURVEYED_COLUMNS];
} chunk_survey;

typedef struct survey {
    chunk_survey *chunks;
    polyad_labels *first_words;
} survey;

/* Room for a line's fields, and after them for those that are picked. */
static polyad_field *allocate_row(const polyad_table *table)
{
    return calloc(2 * (size_t)(table->margin + table->columns) + 1, sizeof(polyad_field));
}

static void pick_fields(const polyad_sheet *sheet, polyad_field *fields)
{
    if (!sheet->picks)
        return;
    const polyad_field *all =
        memcpy(fields + sheet->table.columns, fields, (size_t)sheet->table.columns * sizeof *fields);
    for (int c = 0; c < sheet->width; c++)
        fields[c] = all[sheet->picks[c]];
}

static polyad_status visit_chunk(void *argument, int64_t index, const char *text)
{
    const visit *work = argument;
    const polyad_table *table = &work->sheet->table;
    const polyad_chunk *chunk = &work->sheet->batch.chunks[index];
    polyad_field *fields = allocate_row(table);
    polyad_status status = fields ? POLYAD_OK : polyad_input_out_of_memory(table->input);
    polyad_sheet_row row = {.line = chunk->first_line, .fields = fields};
    for (; status == POLYAD_OK && row.line < chunk->first_line + chunk->lines; row.line++) {
        bool is_row;
        status = polyad_table_row(table, row.line, &text, fields, &is_row);
        if (status != POLYAD_OK || !is_row)
            continue;
        pick_fields(work->sheet, fields);
        status = work->visit_row(work, index, row);
        row.index++;
    }
    free(fields);
    return status;
}

static polyad_status visit_chunks(visit work)
{
    const polyad_sheet *sheet = work.sheet;
    int64_t reached;
    return polyad_text_parse(sheet->request->context, sheet->table.input, &sheet->batch, visit_chunk, &work, &reached);
}

static polyad_status call_visitor(const visit *work, int64_t chunk, polyad_sheet_row row)
{
    row.index += work->sheet->first_rows[chunk];
    return work->visitor(work->sheet, row, work->argument);
}

polyad_status polyad_sheet_visit(const polyad_sheet *sheet, polyad_row_visitor *visitor, void *argument)
{
    return visit_chunks((visit){sheet, call_visitor, visitor, argument});
}

/* One byte more is read, because it tells a lone CR from a CRLF. */
static polyad_status visit_piece(polyad_sheet piece, polyad_piece_visitor *visitor, void *argument)
{
    const polyad_input *input = piece.table.input;
    const polyad_chunk *chunks = piece.batch.chunks;
    polyad_input text = {
        .name = input->name, .begin = chunks[0].begin, .end = chunks[piece.batch.count - 1].end + 1, .ended = true};
    POLYAD_TRY(polyad_allocate(&text.window, text.end - text.begin + POLYAD_INPUT_PADDING, 1, input->name));
    piece.table.input = &text;
    polyad_status status = polyad_input_copy(input, text.begin, text.end - text.begin, text.window);
    if (status == POLYAD_OK)
        status = visitor(&piece, argument);
    polyad_free(text.window);
    return status;
}

polyad_status polyad_sheet_visit_pieces(const polyad_sheet *sheet, polyad_piece_visitor *visitor, void *argument)
{
    if (sheet->table.input->ended)
        return visitor(sheet, argument);
    for (int64_t first = 0, end; first < sheet->batch.count; first = end) {
        end = MIN(first + PIECE_CHUNKS, sheet->batch.count);
        polyad_sheet piece = *sheet;
        piece.batch.chunks += first;
        piece.batch.count = end - first;
        piece.first_rows += first;
        piece.piece_first = *piece.first_rows;
        piece.piece_rows = (end < sheet->batch.count ? sheet->first_rows[end] : sheet->rows) - piece.piece_first;
        POLYAD_TRY(piece.piece_rows ? visit_piece(piece, visitor, argument) : POLYAD_OK);
    }
    return POLYAD_OK;
}

bool polyad_field_is_index(polyad_field field, int64_t *index)
{
    char text[40];
    if (field.length > (int)sizeof text - POLYAD_INPUT_PADDING ||
        (field.length > 1 && field.text[0] == '0' && field.text[1] != '.'))
        return false;
    memset(text, '\n', sizeof text);
    memcpy(text, field.text, (size_t)field.length);
    return polyad_scan_whole(text, index) == text + field.length && *index < POLYAD_MAX_MODE_SIZE;
}

static polyad_status survey_row(const visit *work, int64_t chunk, polyad_sheet_row row)
{
    const survey *all = work->argument;
    chunk_survey *own = &all->chunks[chunk];
    own->rows = row.index + 1;
    for (int c = 0; c < MIN(work->sheet->width, POLYAD_SURVEYED_COLUMNS); c++) {
        polyad_column_survey *column = &own->columns[c];
        polyad_field field = row.fields[c];
        int64_t index;
        int32_t label;
        if (polyad_field_is_index(field, &index)) {
            column->numbers++;
            column->indices++;
            column->largest = MAX(column->largest, index);
            column->has_zero |= index == 0;
        } else if (polyad_field_is_number(field)) {
            column->numbers++;
        } else if (!polyad_field_is_missing(field)) {
            column->words++;
            if (c == 0)
                POLYAD_TRY(
                    polyad_table_label(&work->sheet->table, row.line, field, "a label", all->first_words, &label));
        }
    }
    return POLYAD_OK;
}

static void add_chunk(polyad_sheet *sheet, const chunk_survey *chunk)
{
    sheet->rows += chunk->rows;
    for (int c = 0; c < POLYAD_SURVEYED_COLUMNS; c++) {
        polyad_column_survey *sum = &sheet->columns[c];
        const polyad_column_survey *part = &chunk->columns[c];
        *sum =
            (polyad_column_survey){sum->words + part->words, sum->numbers + part->numbers, sum->indices + part->indices,
                                   MAX(sum->largest, part->largest), sum->has_zero || part->has_zero};
    }
}

static polyad_status survey_chunks(polyad_sheet *sheet, survey *all)
{
    POLYAD_TRY(polyad_allocate(&sheet->first_rows, sheet->batch.count, sizeof(int64_t), "a table"));
    POLYAD_TRY(polyad_allocate(&all->chunks, sheet->batch.count, sizeof *all->chunks, "a table"));
    POLYAD_TRY(polyad_labels_create(&all->first_words));
    POLYAD_TRY(visit_chunks((visit){.sheet = sheet, .visit_row = survey_row, .argument = all}));
    for (int64_t c = 0; c < sheet->batch.count; c++) {
        sheet->first_rows[c] = sheet->rows;
        add_chunk(sheet, &all->chunks[c]);
    }
    sheet->piece_rows = sheet->rows;
    sheet->first_column_repeats = polyad_labels_count(all->first_words) < sheet->columns[0].words;
    return sheet->rows ? POLYAD_OK : polyad_input_fail(sheet->table.input, "it has no rows of values");
}

static polyad_status read_names(polyad_sheet *sheet)
{
    const polyad_table *table = &sheet->table;
    const polyad_line *line = polyad_sheet_has_header(sheet) ? &table->header : &table->first_row;
    if (!(sheet->names = allocate_row(table)))
        return polyad_input_out_of_memory(table->input);
    /* A first row that was made the header may be shorter than the others. */
    for (int c = 0; c < table->margin + table->columns; c++)
        sheet->names[c].text = "";
    const char *text = polyad_input_at(table->input, line->begin);
    polyad_table_split(table->separator, &text, sheet->names, table->margin + table->columns, NULL);
    memmove(sheet->names, sheet->names + table->margin, (size_t)table->columns * sizeof *sheet->names);
    return POLYAD_OK;
}

static void forget_survey(polyad_sheet *sheet)
{
    free(sheet->names);
    free(sheet->batch.chunks);
    polyad_free(sheet->first_rows);
    *sheet = (polyad_sheet){.request = sheet->request,
                            .table = sheet->table,
                            .width = sheet->width,
                            .picks = sheet->picks,
                            .rounded = sheet->rounded};
}

static polyad_status take_survey(polyad_sheet *sheet)
{
    forget_survey(sheet);
    POLYAD_TRY(read_names(sheet));
    pick_fields(sheet, sheet->names);
    sheet->batch = polyad_table_first_batch(&sheet->table);
    POLYAD_TRY(polyad_text_next_batch(sheet->request->context, sheet->request->input, &sheet->batch));
    survey all = {0};
    polyad_status status = survey_chunks(sheet, &all);
    polyad_free(all.chunks);
    polyad_labels_destroy(all.first_words);
    return status;
}

/* A word of --columns: a name, a number from 1, or a range such as 2:9. */
static bool find_columns(const polyad_sheet *sheet, polyad_field word, int64_t range[2])
{
    for (int c = 0; c < sheet->table.columns && polyad_sheet_has_header(sheet); c++)
        if (sheet->names[c].length == word.length &&
            memcmp(sheet->names[c].text, word.text, (size_t)word.length) == 0) {
            range[0] = range[1] = c + 1;
            return true;
        }
    const char *colon = memchr(word.text, ':', (size_t)word.length);
    polyad_field first = {word.text, colon ? (int)(colon - word.text) : word.length, false};
    polyad_field last = colon ? (polyad_field){colon + 1, word.length - first.length - 1, false} : first;
    return polyad_field_is_index(first, &range[0]) && polyad_field_is_index(last, &range[1]) && range[0] >= 1 &&
           range[0] <= range[1] && range[1] <= sheet->table.columns;
}

static polyad_status pick_columns(polyad_sheet *sheet, const char *words)
{
    int most = sheet->table.columns;
    POLYAD_TRY(read_names(sheet));
    POLYAD_TRY(polyad_allocate(&sheet->picks, most, sizeof *sheet->picks, "a table"));
    sheet->width = 0;
    do {
        polyad_field word = {words, (int)strcspn(words, ","), false};
        int64_t range[2];
        if (!find_columns(sheet, word, range) || sheet->width + range[1] - range[0] >= most)
            return polyad_input_fail(
                sheet->table.input,
                "--columns has %s, expected a name in the header, or a number or range within its %d columns",
                polyad_field_quotation(word).text, most);
        for (int64_t column = range[0]; column <= range[1]; column++)
            sheet->picks[sheet->width++] = (int)column - 1;
        words += word.length;
    } while (*words++);
    return POLYAD_OK;
}

polyad_status polyad_sheet_open(const polyad_read_request *request, polyad_sheet *sheet)
{
    *sheet = (polyad_sheet){.request = request};
    polyad_table *table = &sheet->table;
    polyad_input *input = request->input;
    /* A first line that is too long is refused before the rest is held. */
    POLYAD_TRY(polyad_text_next_line(input, &(polyad_line){0}));
    POLYAD_TRY(input->sink ? POLYAD_OK : polyad_input_load(input));
    POLYAD_TRY(polyad_table_open(input, table));
    POLYAD_TRY(input->ended || input->file_bytes ? POLYAD_OK : polyad_input_make_plain(input));
    if (request->options.header == POLYAD_HEADER_PRESENT && !table->header.number && table->first_row.number)
        polyad_table_promote_header(table);
    if (request->options.header == POLYAD_HEADER_ABSENT && table->header.number) {
        table->first_row = table->header;
        table->header = (polyad_line){0};
    }
    if (!table->first_row.number)
        return polyad_input_fail(table->input, "it has no rows of values");
    sheet->width = table->columns;
    POLYAD_TRY(request->options.columns ? pick_columns(sheet, request->options.columns) : POLYAD_OK);
    return take_survey(sheet);
}

polyad_status polyad_sheet_hold(polyad_sheet *sheet)
{
    if (sheet->table.input->ended)
        return POLYAD_OK;
    POLYAD_TRY(polyad_input_load(sheet->request->input));
    return take_survey(sheet);
}

polyad_status polyad_sheet_promote_header(polyad_sheet *sheet)
{
    polyad_table_promote_header(&sheet->table);
    return take_survey(sheet);
}

polyad_status polyad_sheet_move_first(polyad_sheet *sheet, int column)
{
    POLYAD_TRY(polyad_allocate(&sheet->picks, sheet->width, sizeof *sheet->picks, "a table"));
    for (int c = 0; c < sheet->width; c++)
        sheet->picks[c] = c ? c - (c <= column) : column;
    return take_survey(sheet);
}

void polyad_sheet_close(polyad_sheet *sheet)
{
    forget_survey(sheet);
    polyad_free(sheet->picks);
}

bool polyad_field_is(polyad_field field, const char *word)
{
    return (size_t)field.length == strlen(word) && strncasecmp(field.text, word, strlen(word)) == 0;
}

bool polyad_field_is_among(polyad_field field, const char *const *words)
{
    while (*words && !polyad_field_is(field, *words))
        words++;
    return *words != NULL;
}

bool polyad_sheet_names(const polyad_sheet *sheet, int column, const char *word)
{
    return polyad_sheet_has_header(sheet) && column < sheet->width && polyad_field_is(sheet->names[column], word);
}

static bool is_infinity(polyad_field field, double *value)
{
    char text[sizeof "-infinity" + POLYAD_INPUT_PADDING];
    memset(text, '\n', sizeof text);
    size_t length = polyad_field_copy(field, text, sizeof "-infinity");
    return polyad_scan_non_finite(text, value) == text + length;
}

polyad_status polyad_sheet_value(const polyad_sheet *sheet, int64_t line, polyad_field field, bool allows_missing,
                                 double *value)
{
    bool for_rows = sheet->request->purpose == POLYAD_FOR_ROWS;
    if (for_rows && is_infinity(field, value))
        return POLYAD_OK;
    if (!polyad_field_is_missing(field)) {
        POLYAD_TRY(polyad_table_number(&sheet->table, line, field, "a finite number", value));
        if (polyad_was_rounded(field.text, *value))
            __atomic_store_n(sheet->rounded, true, __ATOMIC_RELAXED);
        return POLYAD_OK;
    }
    *value = NAN;
    if (allows_missing || for_rows)
        return POLYAD_OK;
    return polyad_text_fail(sheet->table.input, line,
                            "found %s, expected a finite number. Missing values need --absent missing, with which "
                            "absent entries are missing too, instead of zero",
                            field.length ? polyad_field_quotation(field).text : "an empty field");
}

polyad_status polyad_sheet_labels(const polyad_sheet *sheet, const polyad_field *fields, int64_t count,
                                  polyad_labels **labels)
{
    POLYAD_TRY(polyad_labels_create(labels));
    return polyad_sheet_add_labels(sheet, fields, count, labels);
}

polyad_status polyad_sheet_add_labels(const polyad_sheet *sheet, const polyad_field *fields, int64_t count,
                                      polyad_labels **labels)
{
    for (int64_t i = 0; i < count && *labels; i++) {
        int64_t next = polyad_labels_count(*labels);
        char text[POLYAD_MAX_LABEL_BYTES + 1];
        size_t length = polyad_field_copy(polyad_field_unguard(fields[i]), text, sizeof text);
        int32_t row;
        POLYAD_TRY(polyad_blame_input(sheet->request, polyad_labels_add(*labels, text, length, &row)));
        if (row != next || !length) {
            polyad_labels_destroy(*labels);
            *labels = NULL;
        }
    }
    return POLYAD_OK;
}

void polyad_put_label(polyad_output *output, const polyad_labels *labels, int64_t row, char after)
{
    char field[POLYAD_CSV_FIELD_BYTES(POLYAD_MAX_LABEL_BYTES)];
    const char *text = polyad_labels_text(labels, row);
    size_t length = polyad_csv_field(text, strlen(text), field);
    field[length] = after;
    polyad_put(output, field, length + 1);
}
