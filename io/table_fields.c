/* What a table's field holds: a number, a missing value or a label. */
#include "io/table.h"

#include <math.h>
#include <strings.h>

enum {
    MAX_NUMBER_BYTES = 400, /* any double, written without an exponent */
    PADDING_BYTES = sizeof(uint64_t)
};

/* The scanner knows only points, and fields that end with a blank, so it gets a copy. */
static bool scan_number(polyad_field field, double *value)
{
    if (field.length > MAX_NUMBER_BYTES)
        return false;
    char text[MAX_NUMBER_BYTES + PADDING_BYTES];
    for (int i = 0; i < field.length; i++)
        text[i] = (char)(field.text[i] == ',' ? '.' : field.text[i]);
    memset(text + field.length, '\n', PADDING_BYTES);
    return polyad_scan_decimal(text, value) == text + field.length && isfinite(*value);
}

bool polyad_field_is_number(polyad_field field)
{
    double value;
    return scan_number(field, &value);
}

bool polyad_field_is_missing(polyad_field field)
{
    static const char *const words[] = {"", "NaN", "-NaN", "NA", "N/A", "#N/A", "NULL"};
    for (size_t w = 0; w < sizeof words / sizeof *words; w++)
        if (strlen(words[w]) == (size_t)field.length && strncasecmp(field.text, words[w], (size_t)field.length) == 0)
            return true;
    return false;
}

/* For a number such as 1,234 or 12.500, the mark, which may be grouping thousands; otherwise 0. */
static char grouping_mark(polyad_field number)
{
    int sign = *number.text == '-' || *number.text == '+', leading = number.length - sign - 4;
    if (leading < 1 || leading > 3 || number.text[sign] == '0')
        return 0;
    const char *mark = number.text + sign + leading;
    bool three_digits = (mark[1] | 0x20) != 'e' && (mark[2] | 0x20) != 'e';
    return (char)((*mark == ',' || *mark == '.') && three_digits ? *mark : 0);
}

polyad_decimal_mark polyad_field_decimal_mark(polyad_field number)
{
    if (grouping_mark(number))
        return POLYAD_MARK_UNKNOWN;
    if (memchr(number.text, ',', (size_t)number.length))
        return POLYAD_MARK_COMMA;
    return memchr(number.text, '.', (size_t)number.length) ? POLYAD_MARK_POINT : POLYAD_MARK_UNKNOWN;
}

/* Spreadsheets separate with semicolons where decimals have commas. */
static bool is_ambiguous(const polyad_table *table, polyad_field number)
{
    char mark = grouping_mark(number);
    bool commas = table->mark == POLYAD_MARK_UNKNOWN ? table->separator == ';' : table->mark == POLYAD_MARK_COMMA;
    return mark && mark != (commas ? ',' : '.');
}

polyad_status polyad_table_decimal(const polyad_table *table, int64_t line, polyad_field field, const char *expected,
                                   double *value)
{
    bool has_no_comma = polyad_scan_leading_decimal(field.text, value) == field.text + field.length;
    if (!(has_no_comma ? isfinite(*value) : scan_number(field, value)))
        return polyad_text_fail(table->input, line, "found %s, expected %s", polyad_field_quotation(field).text,
                                expected);
    if (is_ambiguous(table, field))
        return polyad_text_fail(table->input, line,
                                "%s is ambiguous: its mark may start decimals or group thousands. Save the numbers "
                                "without grouping, or with another count of decimals",
                                polyad_field_quotation(field).text);
    return POLYAD_OK;
}

size_t polyad_field_copy(polyad_field field, char *text, size_t capacity)
{
    size_t length = 0;
    for (int i = 0; i < field.length && length < capacity; i += 1 + (field.quoted && field.text[i] == '"'))
        text[length++] = field.text[i];
    return length;
}

static polyad_status add_quoted(polyad_labels *labels, polyad_field field, int32_t *row)
{
    char text[POLYAD_MAX_LABEL_BYTES + 1];
    return polyad_labels_add(labels, text, polyad_field_copy(field, text, sizeof text), row);
}

polyad_status polyad_table_label(const polyad_table *table, int64_t line, polyad_field field, const char *expected,
                                 polyad_labels *labels, int32_t *row)
{
    if (!field.length)
        return polyad_text_fail(table->input, line, "found an empty field, expected %s", expected);
    polyad_status status = field.quoted ? add_quoted(labels, field, row)
                                        : polyad_labels_add(labels, field.text, (size_t)field.length, row);
    if (status == POLYAD_ERROR_INPUT)
        return polyad_text_fail(table->input, line, "%s", polyad_error_message());
    return status;
}

polyad_quotation polyad_field_quotation(polyad_field field)
{
    return polyad_quote(field.text, (size_t)field.length);
}
