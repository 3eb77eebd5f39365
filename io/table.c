/* The fields of a table's rows, read and written. table_sniff.c finds how a table is laid out. */
#include "io/table.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    MAX_NUMBER_BYTES = 400, /* any double, written without an exponent */
    WORD_BYTES = sizeof(uint64_t)
};

static const uint64_t each_byte = UINT64_C(0x0101010101010101);

/* The lowest bit that is set marks the first byte that equals `byte`. */
static inline uint64_t match_byte(uint64_t word, char byte)
{
    word ^= each_byte * (unsigned char)byte;
    return (word - each_byte) & ~word & each_byte * 0x80;
}

/* The first of two bytes, or the line's end. Fields are short and uneven, so a branch on each byte would be slow. */
static inline const char *find_either(const char *text, char first, char second)
{
    for (;; text += WORD_BYTES) {
        uint64_t word;
        memcpy(&word, text, sizeof word);
        word = le64toh(word);
        uint64_t found =
            match_byte(word, first) | match_byte(word, second) | match_byte(word, '\n') | match_byte(word, '\r');
        if (found)
            return text + __builtin_ctzll(found) / 8;
    }
}

static inline const char *find_separator(const char *text, char separator)
{
    if (separator == ' ')
        return find_either(text, ' ', '\t');
    text = find_either(text, separator, separator);
    while (separator == ':' && text[0] == ':' && text[1] != ':')
        text = find_either(text + 1, ':', ':');
    return text;
}

static inline const char *skip_padding(const char *text, char separator)
{
    while (*text == ' ' || (*text == '\t' && separator != '\t'))
        text++;
    return text;
}

/* `text` is past the opening quote. Returns the closing one, or the line's end. */
static const char *find_closing_quote(const char *text)
{
    text = find_either(text, '"', '"');
    while (text[0] == '"' && text[1] == '"')
        text = find_either(text + 2, '"', '"');
    return text;
}

/* Returns the separator or line end after the field; or NULL. Quotes count only if they enclose all of it. */
static inline const char *scan_field(const char *text, char separator, polyad_field *field)
{
    if (__builtin_expect(*text == '"', 0)) {
        const char *quote = find_closing_quote(text + 1);
        if (*quote != '"')
            return NULL;
        const char *end = find_separator(quote, separator);
        if (skip_padding(quote + 1, separator) >= end) {
            *field = (polyad_field){text + 1, (int)(quote - text - 1), true};
            return end;
        }
    }
    const char *end = find_separator(text, separator), *last = end;
    while (last > text && polyad_is_blank(last[-1]))
        last--;
    *field = (polyad_field){text, (int)(last - text), false};
    return end;
}

static int split(char separator, const char **cursor, polyad_field *fields, int capacity, int *written)
{
    const char *text = skip_padding(*cursor, separator), *end;
    int count = 0, filled = 0;
    polyad_field beyond;
    for (;;) {
        polyad_field *field = count < capacity ? &fields[count] : &beyond;
        end = scan_field(text, separator, field);
        if (!end) {
            filled = -1;
            end = text;
            break;
        }
        count++;
        filled = field->length ? count : filled;
        if (polyad_ends_line(*end))
            break;
        text = skip_padding(end + 1 + (separator == ':'), separator);
        if (separator == ' ' && (polyad_ends_line(*text) || (text[0] == '#' && polyad_ends_field(text[1]))))
            break;
    }
    *cursor = polyad_skip_line(end);
    *written = count;
    return filled;
}

int polyad_table_split(char separator, const char **cursor, polyad_field *fields, int capacity, int *written)
{
    int count;
    return split(separator, cursor, fields, capacity, written ? written : &count);
}

/* A bit for each of sixteen bytes that is the separator or at most #, as quotes, blanks and line ends are. */
static inline unsigned find_marks(const char *text, char separator)
{
    typedef unsigned char block __attribute__((vector_size(POLYAD_INPUT_PADDING), aligned(1), may_alias));
    block bytes = *(const block *)text;
    block marks = (block)((bytes == (unsigned char)separator) | (bytes <= '#'));
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)marks);
#else
    unsigned bits = 0;
    for (unsigned i = 0; i < sizeof marks; i++)
        bits |= (marks[i] & 1U) << i;
    return bits;
#endif
}

/* The usual row: all its fields, none empty, with one separator between them and nothing to trim. Otherwise NULL. */
static inline const char *split_plain(char separator, const char *text, polyad_field *fields, int width)
{
    const polyad_field *last = fields + width - 1;
    for (const char *block = text;; block += POLYAD_INPUT_PADDING)
        for (unsigned marks = find_marks(block, separator); marks; marks &= marks - 1) {
            const char *mark = block + __builtin_ctz(marks);
            if (mark < text)
                continue;
            *fields = (polyad_field){text, (int)(mark - text), false};
            if (fields++ == last)
                return mark > text && polyad_ends_line(*mark) ? polyad_skip_line(mark) : NULL;
            if (mark == text || *mark != separator || (separator == ':' && mark[1] != ':'))
                return NULL;
            text = mark + 1 + (separator == ':');
        }
}

static polyad_status refuse_row(const polyad_table *table, int64_t line, int found)
{
    if (found < 0)
        return polyad_text_fail(table->input, line, "a quote is not closed; a field cannot span lines");
    int expected = table->margin + table->columns;
    return polyad_text_fail(
        table->input, line, "found %d field%s, expected %d like the other rows%s", found, found == 1 ? "" : "s",
        expected,
        found > expected && table->separator == ',' ? ". A text or a number that holds a comma must be in quotes" : "");
}

__attribute__((noinline)) static polyad_status split_any_row(const polyad_table *table, int64_t line,
                                                             const char **cursor, polyad_field *fields, bool *is_row)
{
    const char *first = polyad_skip_blanks(*cursor);
    int width = table->margin + table->columns, written;
    int filled = split(table->separator, cursor, fields, width, &written);
    bool fits = filled >= 0 && filled <= width && written >= width;
    /* A label may start with # too. */
    *is_row = filled != 0 && (*first != '#' || (fits && !polyad_ends_field(first[1])));
    if (!*is_row)
        return POLYAD_OK;
    if (!fits)
        return refuse_row(table, line, filled < 0 || filled > width ? filled : written);
    for (int c = 0; c < table->margin; c++)
        if (fields[c].length)
            return polyad_text_fail(table->input, line, "found %s in column %d, which is empty in the rows above",
                                    polyad_field_quotation(fields[c]).text, c + 1);
    if (table->margin)
        memmove(fields, fields + table->margin, (size_t)table->columns * sizeof *fields);
    return POLYAD_OK;
}

int polyad_table_plain_rows(const polyad_table *table, const char **cursor, polyad_field *fields, int most)
{
    const char separator = table->separator, *text = *cursor;
    const int width = table->columns;
    if (table->margin || !width)
        return 0;
    int count = 0;
    for (const char *next; count < most && (next = split_plain(separator, text, fields, width)); count++) {
        text = next;
        fields += width;
    }
    *cursor = text;
    return count;
}

polyad_status polyad_table_row(const polyad_table *table, int64_t line, const char **cursor, polyad_field *fields,
                               bool *is_row)
{
    *is_row = polyad_table_plain_rows(table, cursor, fields, 1);
    return *is_row ? POLYAD_OK : split_any_row(table, line, cursor, fields, is_row);
}

/* The scanner knows only points, and fields that end with a blank, so it gets a copy. */
static bool scan_number(polyad_field field, double *value)
{
    if (field.length > MAX_NUMBER_BYTES)
        return false;
    char text[MAX_NUMBER_BYTES + WORD_BYTES];
    for (int i = 0; i < field.length; i++)
        text[i] = (char)(field.text[i] == ',' ? '.' : field.text[i]);
    memset(text + field.length, '\n', WORD_BYTES);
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
