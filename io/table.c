/* Splitting a table's rows into fields. table_sniff.c finds how a table is laid out. */
#include "io/table.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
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
