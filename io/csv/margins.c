/* What spreadsheets and pandas put around a table's values, and would pass for values. It is refused as ambiguous. */
#include "io/csv/sheet.h"

#include <ctype.h>
#include <math.h>

enum {
    FIRST_YEAR = 1900,
    LAST_YEAR = 2100,
    LARGE_START = 100, /* of wavelengths and the like */
    /* So many values hardly rise by chance, or rise evenly. */
    LONG_RISE = 8,
    LONG_EVEN_RISE = 5
};

static const char *const totals[] = {"total",  "totals",         "grand total", "sum",    "all",
                                     "mean",   "average",        "summe",       "gesamt", "totale",
                                     "totaal", "gesamtergebnis", "somme",       NULL};
static const char *const counters[] = {"id",   "index", "row",       "no",         "no.",  "nr",   "time",
                                       "date", "year",  "timestamp", "unnamed: 0", "user", "item", NULL};

/* As in sample_id and sampleId, but not in acid. */
static bool names_ids(polyad_field name)
{
    if (name.length <= 2)
        return false;
    polyad_field ending = {name.text + name.length - 2, 2, false};
    unsigned char before = (unsigned char)ending.text[-1];
    return polyad_field_is(ending, "id") && (!isalpha(before) || (islower(before) && *ending.text == 'I'));
}

static bool is_year(double value)
{
    return value >= FIRST_YEAR && value <= LAST_YEAR && value == floor(value);
}

/* Whether values rise or fall as ids, times and wavelengths do. Less will do if they `stand_apart` in another way. */
static bool forms_axis(const double *values, int64_t count, bool stand_apart)
{
    if (count < 2)
        return false;
    double first_step = values[1] - values[0];
    bool even = count > 2, years = is_year(values[0]);
    for (int64_t i = 1; i < count; i++) {
        double step = values[i] - values[i - 1];
        if (!(step * first_step > 0))
            return false;
        even &= fabs(step - first_step) <= 1e-6 * fabs(first_step);
        years &= is_year(values[i]);
    }
    return years || count >= LONG_RISE ||
           (even && (stand_apart || count >= LONG_EVEN_RISE || values[0] == 0 || values[0] >= LARGE_START));
}

polyad_status polyad_sheet_refuse_first_row(const polyad_sheet *sheet)
{
    polyad_field first = sheet->names[0];
    return polyad_text_fail(sheet->table.input, sheet->table.first_row.number,
                            "it is ambiguous: this row, which starts with %s, may name the columns (--header yes) "
                            "or hold values (--header no)",
                            first.length ? polyad_field_quotation(first).text : "an empty field");
}

static polyad_status refuse_column(const polyad_sheet *sheet, int column, const char *content)
{
    return polyad_input_fail(sheet->table.input,
                             "it is ambiguous: the column that starts with %s may hold %s, or values. Choose the "
                             "columns with --columns, by name or number: 1:%d reads all",
                             polyad_field_quotation(sheet->names[column]).text, content, sheet->width);
}

static polyad_status check_column_name(const polyad_sheet *sheet, int column)
{
    polyad_field name = sheet->names[column];
    if (polyad_field_is_among(name, totals))
        return refuse_column(sheet, column, "totals");
    if (polyad_field_is_among(name, counters) || names_ids(name))
        return refuse_column(sheet, column, "ids or times");
    return POLYAD_OK;
}

polyad_status polyad_sheet_check_margins(const polyad_sheet *sheet, bool has_row_names, const double *first_row,
                                         const double *first_column)
{
    const polyad_read_options *options = &sheet->request->options;
    int columns = sheet->width - has_row_names;
    bool has_header = polyad_sheet_has_header(sheet);
    bool only_whole_row = sheet->rows > 2 && sheet->columns[has_row_names].indices == 1;
    if (!has_header && !options->header && sheet->rows > 1 &&
        forms_axis(first_row, columns, has_row_names || only_whole_row))
        return polyad_sheet_refuse_first_row(sheet);
    if (options->columns || columns < 2)
        return POLYAD_OK;
    POLYAD_TRY(has_header ? check_column_name(sheet, has_row_names) : POLYAD_OK);
    POLYAD_TRY(has_header ? check_column_name(sheet, sheet->width - 1) : POLYAD_OK);
    if (!has_row_names && forms_axis(first_column, sheet->rows, has_header))
        return refuse_column(sheet, 0, "ids, times or the like");
    return POLYAD_OK;
}

polyad_status polyad_sheet_check_outer_row(const polyad_sheet *sheet, polyad_sheet_row row, int labels,
                                           const polyad_format *format)
{
    const char *chosen = sheet->request->options.format;
    if (!labels || (row.index > 0 && row.index < sheet->rows - 1) || (chosen && strcmp(chosen, format->name) == 0))
        return POLYAD_OK;
    bool is_total = false, is_note = format == &polyad_table_format;
    for (int c = 0; c < sheet->width; c++) {
        is_total |= c < labels && polyad_field_is_among(row.fields[c], totals);
        is_note &= c < labels || !row.fields[c].length;
    }
    if (!is_total && !is_note)
        return POLYAD_OK;
    return polyad_text_fail(sheet->table.input, row.line,
                            "it is ambiguous: this row may hold %s (delete it) or be data (--format %s)",
                            is_total ? "totals" : "a note", format->name);
}
