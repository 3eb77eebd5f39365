/*
 * A table of text, and what its columns hold. Its rows are visited in parallel: once to survey them, and again by the
 * reading that the survey, or the user, has chosen. The text is held whole, unless the input has a sink.
 */
#ifndef IO_CSV_SHEET_H
#define IO_CSV_SHEET_H

#include "io/formats.h"
#include "io/output.h"
#include "io/table.h"

enum {
    POLYAD_SURVEYED_COLUMNS = POLYAD_MAX_ORDER + 2 /* row numbers, coordinates and a value */
};

typedef struct polyad_column_survey {
    int64_t words; /* cells that are neither numbers nor missing */
    int64_t numbers;
    int64_t indices; /* numbers that are whole, from 0 to the limit of a mode, and without leading zeros */
    int64_t largest; /* of those */
    bool has_zero;
} polyad_column_survey;

typedef struct polyad_sheet {
    const polyad_read_request *request;
    polyad_table table;
    polyad_batch batch;
    int width;           /* the columns that are read, */
    int *picks;          /* and which of the table's each is; NULL: all, in their order */
    polyad_field *names; /* the header's fields, or else the first row's */
    int64_t *first_rows; /* of each chunk */
    int64_t rows;
    int64_t piece_first, piece_rows; /* the rows of the batch: all, unless this is a piece of a sheet */
    polyad_column_survey columns[POLYAD_SURVEYED_COLUMNS];
    bool first_column_repeats; /* a word */
    bool *rounded;             /* is set if a value is a whole number that a double does not hold */
} polyad_sheet;

/* Reads the input, and surveys it. Close the sheet even if this fails. */
polyad_status polyad_sheet_open(const polyad_read_request *request, polyad_sheet *sheet);
void polyad_sheet_close(polyad_sheet *sheet);

/* Brings all of the text into memory, if it is not there, so that the sheet is one piece. */
polyad_status polyad_sheet_hold(polyad_sheet *sheet);

/* Makes the first row the header, and surveys the rest again. */
polyad_status polyad_sheet_promote_header(polyad_sheet *sheet);

/* Where no columns have been picked, reads one before the others, and surveys again. */
polyad_status polyad_sheet_move_first(polyad_sheet *sheet, int column);

static inline bool polyad_sheet_has_header(const polyad_sheet *sheet)
{
    return sheet->table.header.number != 0;
}

/* Whether a field, or the header's name for a column, is this word in any case. */
bool polyad_field_is(polyad_field field, const char *word);
bool polyad_sheet_names(const polyad_sheet *sheet, int column, const char *word);

/* The same for any of these words, which end with NULL. */
bool polyad_field_is_among(polyad_field field, const char *const *words);

/* Whether the first column has no name, as with the row names that pandas and R write. */
static inline bool polyad_sheet_has_corner(const polyad_sheet *sheet)
{
    return polyad_sheet_has_header(sheet) && !sheet->names[0].length && sheet->width > 1;
}

/* Whether that column only names the rows, and so is no coordinate: not one of several such, and without repeats. */
static inline bool polyad_sheet_has_row_index(const polyad_sheet *sheet)
{
    return polyad_sheet_has_corner(sheet) && sheet->names[1].length && !sheet->first_column_repeats;
}

static inline bool polyad_column_is_words(const polyad_column_survey *column)
{
    return column->words > 0 && column->words >= column->numbers;
}

typedef struct polyad_sheet_row {
    int64_t index, line;
    const polyad_field *fields;
} polyad_sheet_row;

typedef polyad_status polyad_row_visitor(const polyad_sheet *sheet, polyad_sheet_row row, void *argument);

typedef polyad_status polyad_piece_visitor(const polyad_sheet *piece, void *argument);

/* Visits the pieces of a sheet in order. The fields of a piece's rows last until its visit ends. */
polyad_status polyad_sheet_visit_pieces(const polyad_sheet *sheet, polyad_piece_visitor *visitor, void *argument);

/* Visits a piece's rows, on any threads. The failure returned is the first in the input. */
polyad_status polyad_sheet_visit(const polyad_sheet *sheet, polyad_row_visitor *visitor, void *argument);

/* Whether a field is an index in the survey's sense. */
bool polyad_field_is_index(polyad_field field, int64_t *index);

/* A finite number; or NaN for a missing one, if that is allowed; or infinity, for the rows of a stream. */
polyad_status polyad_sheet_value(const polyad_sheet *sheet, int64_t line, polyad_field field, bool allows_missing,
                                 double *value);

/* Labels from `count` fields, or NULL if any is empty or they are not distinct. */
polyad_status polyad_sheet_labels(const polyad_sheet *sheet, const polyad_field *fields, int64_t count,
                                  polyad_labels **labels);

/* Likewise adds more of them, unless `*labels` is NULL already. */
polyad_status polyad_sheet_add_labels(const polyad_sheet *sheet, const polyad_field *fields, int64_t count,
                                      polyad_labels **labels);

/* Writes a row's label as text that a spreadsheet will not run, and a comma or a newline. */
void polyad_put_label(polyad_output *output, const polyad_labels *labels, int64_t row, char after);

/* Fails, because the first row may be either a header or values. */
polyad_status polyad_sheet_refuse_first_row(const polyad_sheet *sheet);

/* Refuses a matrix whose first row may be a header of numbers, or whose outer columns may be ids or totals. */
polyad_status polyad_sheet_check_margins(const polyad_sheet *sheet, bool has_row_names, const double *first_row,
                                         const double *first_column);

/* Refuses a first or last row, with so many labels, that may be totals or a note, unless the format was chosen. */
polyad_status polyad_sheet_check_outer_row(const polyad_sheet *sheet, polyad_sheet_row row, int labels,
                                           const polyad_format *format);

/* The readings of a sheet. */
polyad_status polyad_sheet_read_matrix(polyad_sheet *sheet, polyad_tensor_file *file);
polyad_status polyad_sheet_read_coordinates(const polyad_sheet *sheet, polyad_tensor_file *file);
polyad_status polyad_sheet_read_places(polyad_sheet *sheet, polyad_tensor_file *file);
bool polyad_sheet_is_model(const polyad_sheet *sheet);
polyad_status polyad_sheet_read_model(const polyad_sheet *sheet, polyad_tensor_file *file);

polyad_status polyad_csv_write_matrix(const polyad_write_request *request);
polyad_status polyad_csv_write_coordinates(const polyad_write_request *request);
polyad_status polyad_csv_write_model(const polyad_write_request *request);

#endif
