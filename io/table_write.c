/* Users' text as the fields of a table that no spreadsheet will run, and the way back. */
#include "io/table.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

/* One that has been guarded counts too, so that taking one apostrophe away always gives the text back. */
static bool looks_like_formula(polyad_field field)
{
    static const bool openings[UCHAR_MAX + 1] = {
        ['='] = true, ['+'] = true, ['-'] = true, ['@'] = true, ['\t'] = true, ['\r'] = true};
    int start = 0;
    while (start < field.length && (field.text[start] == '\'' || field.text[start] == ' '))
        start++;
    return start < field.length && openings[(unsigned char)field.text[start]] && !polyad_field_is_number(field);
}

polyad_field polyad_field_unguard(polyad_field field)
{
    polyad_field rest = {field.text + 1, field.length - 1, field.quoted};
    return field.length && *field.text == '\'' && looks_like_formula(rest) ? rest : field;
}

/* Whatever the separator: a spreadsheet may split at another than the one meant. */
static bool needs_quotes(const char *text, size_t length)
{
    static const bool marks[UCHAR_MAX + 1] = {
        [','] = true, [';'] = true, ['|'] = true, ['"'] = true, ['\t'] = true, ['\r'] = true, ['\n'] = true};
    for (size_t i = 0; i < length; i++)
        if (marks[(unsigned char)text[i]])
            return true;
    return length && (text[0] == ' ' || text[length - 1] == ' ' || text[0] == '#');
}

size_t polyad_csv_field(const char *text, size_t length, char *field)
{
    char *end = field;
    bool quoted = needs_quotes(text, length);
    if (quoted)
        *end++ = '"';
    if (looks_like_formula((polyad_field){text, (int)MIN(length, INT32_MAX), false}))
        *end++ = '\'';
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"')
            *end++ = '"';
        *end++ = text[i];
    }
    if (quoted)
        *end++ = '"';
    *end = '\0';
    return (size_t)(end - field);
}

const char *polyad_table_separator(const polyad_table *table)
{
    static const char *const spellings[] = {
        [','] = ",", [';'] = ";", ['|'] = "|", ['\t'] = "\t", [':'] = "::", [' '] = " "};
    return spellings[(unsigned char)table->separator];
}

static polyad_status echo_guarded(const polyad_table *table, const polyad_field *fields, FILE *stream)
{
    for (int c = 0; c < table->columns; c++) {
        size_t length = (size_t)fields[c].length;
        char *text = calloc(length + POLYAD_CSV_FIELD_BYTES(length), 1);
        if (!text)
            return polyad_input_out_of_memory(table->input);
        polyad_csv_field(text, polyad_field_copy(fields[c], text, length), text + length);
        bool must_stay_whole = text[length] != '"' && fields[c].quoted;
        fprintf(stream, must_stay_whole ? "%s\"%s\"" : "%s%s", c ? polyad_table_separator(table) : "", text + length);
        free(text);
    }
    return POLYAD_OK;
}

polyad_status polyad_table_echo(const polyad_table *table, const char *line, const polyad_field *fields, FILE *stream)
{
    bool has_formula = false;
    for (int c = 0; c < table->columns; c++)
        has_formula |= looks_like_formula(fields[c]);
    const polyad_field *last = &fields[table->columns - 1];
    size_t length = (size_t)(last->text + last->length + last->quoted - line);
    if (memchr(line, '\0', length))
        return polyad_input_fail(table->input, "a line holds a zero byte");
    if (has_formula)
        POLYAD_TRY(echo_guarded(table, fields, stream));
    else
        fwrite_unlocked(line, 1, length, stream);
    return putc_unlocked('\0', stream) == EOF ? polyad_input_out_of_memory(table->input) : POLYAD_OK;
}
