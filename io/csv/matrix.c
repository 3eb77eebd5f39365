/* A table as a dense matrix. Its header, and a first column of names, are the labels. */
#include "io/cells.h"
#include "io/csv/sheet.h"

#include <ctype.h>

typedef struct matrix {
    polyad_tensor_file *file;
    bool has_row_names;
    polyad_field *row_names; /* of the piece, */
    double *values;          /* and its values */
    double *first_row, *first_column;
    polyad_labels *labels[2]; /* NULL unless there are names, all different */
} matrix;

/* Whether the first row's cells, from `column` on, are whole numbers that rise by one. Stores the first. */
static bool counts_up(const polyad_sheet *sheet, int column, int64_t *first)
{
    int64_t index;
    if (sheet->width - column < 2 || !polyad_field_is_index(sheet->names[column], first))
        return false;
    for (int c = column + 1; c < sheet->width; c++)
        if (!polyad_field_is_index(sheet->names[c], &index) || index != *first + c - column)
            return false;
    return true;
}

/* Columns whose names are numbers look like a row of values. */
static polyad_status settle_header(polyad_sheet *sheet)
{
    if (polyad_sheet_has_header(sheet) || sheet->request->options.header || sheet->width < 2 || sheet->rows < 2)
        return POLYAD_OK;
    const polyad_column_survey *column = &sheet->columns[0];
    polyad_field corner = sheet->names[0];
    bool has_row_names = polyad_column_is_words(column) && column->numbers == 0;
    int64_t first;
    if (!corner.length &&
        (has_row_names || (counts_up(sheet, 1, &first) && first <= 1 && column->indices == sheet->rows - 1)))
        return polyad_sheet_promote_header(sheet);
    bool is_word = corner.length && isalpha((unsigned char)*corner.text) && !polyad_field_is_missing(corner) &&
                   !polyad_field_is(corner, "inf");
    bool from_pandas = counts_up(sheet, 0, &first) && first == 0 && column->indices == 1;
    if (!corner.length || (is_word && !has_row_names && sheet->request->purpose != POLYAD_FOR_ROWS) || from_pandas)
        return polyad_sheet_refuse_first_row(sheet);
    return POLYAD_OK;
}

static bool has_row_names(const polyad_sheet *sheet)
{
    if (sheet->width < 2)
        return false;
    const polyad_column_survey *column = &sheet->columns[0];
    /* As in "nm, 250, 260": a word names the first column, and numbers the others. */
    bool only_word = polyad_sheet_has_header(sheet) && !polyad_field_is_number(sheet->names[0]) &&
                     polyad_field_is_number(sheet->names[1]);
    return only_word || polyad_sheet_has_corner(sheet) || column->words > column->numbers;
}

static polyad_status read_row(const polyad_sheet *sheet, polyad_sheet_row row, void *argument)
{
    const matrix *m = argument;
    int columns = sheet->width - m->has_row_names;
    POLYAD_TRY(polyad_sheet_check_outer_row(sheet, row, m->has_row_names, &polyad_table_format));
    if (m->has_row_names)
        m->row_names[row.index - sheet->piece_first] = row.fields[0];
    double *values = m->values + (row.index - sheet->piece_first) * columns;
    for (int c = 0; c < columns; c++)
        POLYAD_TRY(polyad_sheet_value(sheet, row.line, row.fields[m->has_row_names + c], true, &values[c]));
    m->first_column[row.index] = values[0];
    if (row.index == 0)
        memcpy(m->first_row, values, (size_t)columns * sizeof *values);
    return POLYAD_OK;
}

static polyad_status read_piece(const polyad_sheet *piece, void *argument)
{
    matrix *m = argument;
    polyad_tensor *tensor = &m->file->tensor;
    int64_t rows = tensor->shape[0] = piece->piece_rows, columns = tensor->shape[1];
    POLYAD_TRY(polyad_make_cells(m->file, POLYAD_DENSE_C, 1, &m->values));
    tensor->shape[0] = piece->rows;
    polyad_free(m->row_names);
    POLYAD_TRY(polyad_allocate(&m->row_names, m->has_row_names ? rows : 0, sizeof *m->row_names, "the labels"));
    POLYAD_TRY(polyad_sheet_visit(piece, read_row, m));
    POLYAD_TRY(polyad_sheet_add_labels(piece, m->row_names, rows, &m->labels[0]));
    const polyad_cell_sink *sink = piece->request->input->sink;
    return sink ? sink->take(sink->owner, tensor, piece->piece_first * columns, rows * columns) : POLYAD_OK;
}

static polyad_status keep_names(matrix *m, int mode)
{
    polyad_tensor_file *file = m->file;
    if (!m->labels[mode]) {
        file->doubt = mode ? "the names of its columns repeat or are empty, so the columns are numbered instead"
                           : "the names of its rows repeat or are empty, so the rows are numbered instead";
        file->skipped_columns = true;
        return POLYAD_OK;
    }
    POLYAD_TRY(polyad_make_labels(file));
    file->labels->modes[mode] = m->labels[mode];
    m->labels[mode] = NULL;
    return POLYAD_OK;
}

static polyad_status read_matrix(const polyad_sheet *sheet, matrix *m)
{
    const int64_t shape[] = {sheet->rows, sheet->width - m->has_row_names};
    bool keeps_names = sheet->request->purpose != POLYAD_FOR_ROWS, keeps_row_names = keeps_names && m->has_row_names;
    POLYAD_TRY(polyad_blame_input(sheet->request, polyad_set_shape(&m->file->tensor, 2, shape)));
    POLYAD_TRY(polyad_allocate(&m->first_row, shape[1] + shape[0], sizeof(double), "a table"));
    m->first_column = m->first_row + shape[1];
    POLYAD_TRY(keeps_row_names ? polyad_labels_create(&m->labels[0]) : POLYAD_OK);
    POLYAD_TRY(polyad_sheet_visit_pieces(sheet, read_piece, m));
    POLYAD_TRY(polyad_sheet_check_margins(sheet, m->has_row_names, m->first_row, m->first_column));
    POLYAD_TRY(keeps_row_names ? keep_names(m, 0) : POLYAD_OK);
    if (!keeps_names || !polyad_sheet_has_header(sheet))
        return POLYAD_OK;
    POLYAD_TRY(polyad_sheet_labels(sheet, sheet->names + m->has_row_names, shape[1], &m->labels[1]));
    return keep_names(m, 1);
}

polyad_status polyad_sheet_read_matrix(polyad_sheet *sheet, polyad_tensor_file *file)
{
    POLYAD_TRY(settle_header(sheet));
    matrix m = {.file = file, .has_row_names = has_row_names(sheet)};
    polyad_status status = read_matrix(sheet, &m);
    polyad_free(m.row_names);
    polyad_free(m.first_row);
    polyad_labels_destroy(m.labels[0]);
    polyad_labels_destroy(m.labels[1]);
    return status;
}

static polyad_status check_line(const polyad_output *output, int64_t *begin)
{
    int64_t end = polyad_output_position(output);
    if (end - *begin > POLYAD_MAX_LINE_BYTES)
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "a row is longer than the limit of %d bytes; --to coordinates can hold it",
                           POLYAD_MAX_LINE_BYTES);
    *begin = end;
    return POLYAD_OK;
}

static polyad_status put_matrix(polyad_output *output, const void *content)
{
    const polyad_write_request *request = content;
    const polyad_tensor *dense = request->tensor;
    polyad_tensor_labels labels = request->options.labels ? *request->options.labels : (polyad_tensor_labels){0};
    int64_t columns = dense->shape[1];
    int64_t line_begin = 0;
    if (labels.modes[0] && labels.modes[1])
        polyad_put_text(output, ",");
    for (int64_t c = 0; labels.modes[1] && c < columns; c++)
        polyad_put_label(output, labels.modes[1], c, c + 1 < columns ? ',' : '\n');
    POLYAD_TRY(check_line(output, &line_begin));
    for (polyad_walk walk = polyad_walk_begin(dense, POLYAD_DENSE_C); !walk.ended && !output->error;
         polyad_walk_on(&walk)) {
        bool is_last = walk.index[1] + 1 == columns;
        if (labels.modes[0] && walk.index[1] == 0)
            polyad_put_label(output, labels.modes[0], walk.index[0], ',');
        polyad_put_real(output, polyad_value_at(dense, walk.position), is_last ? '\n' : ',');
        POLYAD_TRY(is_last ? check_line(output, &line_begin) : POLYAD_OK);
    }
    return POLYAD_OK;
}

/* Only the empty corner between two modes' labels shows that numbers are labels. */
static bool has_labels_like_values(const polyad_tensor_labels *labels)
{
    if (!labels || !labels->modes[0] == !labels->modes[1])
        return false;
    const polyad_labels *only = labels->modes[0] ? labels->modes[0] : labels->modes[1];
    int64_t numbers = 0;
    for (int64_t i = 0; i < polyad_labels_count(only); i++) {
        const char *text = polyad_labels_text(only, i);
        numbers += polyad_field_is_number((polyad_field){text, (int)strlen(text), false});
    }
    return 2 * numbers >= polyad_labels_count(only);
}

polyad_status polyad_csv_write_matrix(const polyad_write_request *request)
{
    polyad_write_request kept = *request;
    if (has_labels_like_values(request->options.labels)) {
        if (!request->options.allow_loss)
            return polyad_fail(POLYAD_ERROR_INPUT,
                               "cannot write %s: its labels are numbers, and would be read back as values. --to "
                               "coordinates keeps them, and --lossy leaves them out",
                               request->path);
        kept.options.labels = NULL;
    }
    return polyad_output_write(request->path, put_matrix, &kept);
}
