/*
 * Tables of text, as programs and spreadsheets save them. The first rows show how fields are separated, whether
 * decimals have commas, and where the title and the header end. A field does not span lines.
 *
 * To read one: polyad_table_open; polyad_table_first_batch, then polyad_text_next_batch and polyad_text_parse; and in a
 * chunk, polyad_table_row for each line, and polyad_table_number or polyad_table_label for each field.
 */
#ifndef IO_TABLE_H
#define IO_TABLE_H

#include "io/scan.h"
#include "io/text.h"

#include <polyad/labels.h>
#include <stdio.h>

/* Without its quotes and the blanks around it. */
typedef struct polyad_field {
    const char *text;
    int length;
    bool quoted; /* then each quote within it is doubled */
} polyad_field;

typedef enum polyad_decimal_mark {
    POLYAD_MARK_UNKNOWN,
    POLYAD_MARK_POINT,
    POLYAD_MARK_COMMA
} polyad_decimal_mark;

typedef struct polyad_table {
    const polyad_input *input;
    char separator;           /* one of , ; | and tab; ':' for "::"; ' ' for any run of blanks */
    polyad_decimal_mark mark; /* what the first rows show. It decides what 1,234 and 1.234 mean. */
    int margin;               /* empty columns on the left, which are not counted and not handed out */
    int columns;              /* without empty ones on the right; 0 if there is no row */
    /*
     * Only `number` and `begin` are set, and the number is 0 if there is no such row. A header is told by having no
     * number above a column of numbers, so a table of words, or with numbers for names, seems to have none.
     */
    polyad_line header, first_row;
    int title_rows; /* that were passed over, without blank ones and comments */
} polyad_table;

/* Judges by the rows that are in the window, which must start at the input's start. It cannot fail. */
void polyad_table_sniff(const polyad_input *input, polyad_table *table);

/* Brings enough rows into the window, and judges by them. They stay there until the first batch is read. */
polyad_status polyad_table_open(polyad_input *input, polyad_table *table);

/* Makes the first row the header, for a caller that knows better. */
void polyad_table_promote_header(polyad_table *table);

/* Stands before the first row. */
polyad_batch polyad_table_first_batch(const polyad_table *table);

/*
 * Stores the first `capacity` fields of the line at `*cursor`, and moves the cursor to the next line. Returns how many
 * there are up to the last that is not empty, or -1 if a quote is not closed. `*written`, unless NULL, counts the empty
 * ones too.
 */
int polyad_table_split(char separator, const char **cursor, polyad_field *fields, int capacity, int *written);

/*
 * Likewise, but checks that the line has the table's columns. `fields` needs room for `margin + columns`, and gets the
 * columns first. `*is_row` is false for a blank line or a comment.
 */
polyad_status polyad_table_row(const polyad_table *table, int64_t line, const char **cursor, polyad_field *fields,
                               bool *is_row);

/*
 * The same for as many of the next rows as need no care, up to `most`, which is quicker. Their fields follow each
 * other. Returns how many there were.
 */
int polyad_table_plain_rows(const polyad_table *table, const char **cursor, polyad_field *fields, int most);

/* Whether a field is a finite number, with either decimal mark. */
bool polyad_field_is_number(polyad_field field);

/* The decimal mark that such a number shows beyond doubt. */
polyad_decimal_mark polyad_field_decimal_mark(polyad_field number);

/* Whether a field is empty, or NaN, NA, N/A, #N/A or NULL in any case. */
bool polyad_field_is_missing(polyad_field field);

/* A finite number. Otherwise, or if its mark may also group thousands, it fails and says what was `expected`. */
polyad_status polyad_table_decimal(const polyad_table *table, int64_t line, polyad_field field, const char *expected,
                                   double *value);

/* The same, but quicker on stars and small counts. */
static inline polyad_status polyad_table_number(const polyad_table *table, int64_t line, polyad_field field,
                                                const char *expected, double *value)
{
    if (field.length != 1 || *field.text < '0' || *field.text > '9')
        return polyad_table_decimal(table, line, field, expected, value);
    *value = *field.text - '0';
    return POLYAD_OK;
}

/* Adds a field that is not empty to the labels, as polyad_labels_add does. */
polyad_status polyad_table_label(const polyad_table *table, int64_t line, polyad_field field, const char *expected,
                                 polyad_labels *labels, int32_t *row);

/* Copies a field's text, cut to `capacity` bytes, with doubled quotes made single. Returns the length. */
size_t polyad_field_copy(polyad_field field, char *text, size_t capacity);

/* What a new field is joined to a row with. */
const char *polyad_table_separator(const polyad_table *table);

/* Puts the row at `line`, whose fields these are, and a zero byte. If one is a formula, all go as polyad_csv_field. */
polyad_status polyad_table_echo(const polyad_table *table, const char *line, const polyad_field *fields, FILE *stream);

/* Takes away the apostrophe that polyad_csv_field puts before a formula: for files that polyad wrote. */
polyad_field polyad_field_unguard(polyad_field field);

/* For a message. */
polyad_quotation polyad_field_quotation(polyad_field field);

#endif
