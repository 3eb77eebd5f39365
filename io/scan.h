/*
 * Fields and numbers within a line, for all text formats. The locale plays no part. Every line must end, and be
 * followed by at least eight bytes that can be read.
 */
#ifndef IO_SCAN_H
#define IO_SCAN_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool polyad_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool polyad_ends_line(char c)
{
    return c == '\n' || c == '\r';
}

static inline bool polyad_ends_field(char c)
{
    return polyad_is_blank(c) || polyad_ends_line(c);
}

/* Whether no field is left, given the first character that is not blank. */
static inline bool polyad_ends_data(char c)
{
    return polyad_ends_line(c) || c == '#';
}

/* Whether a whole line is blank or a comment, given the same. */
static inline bool polyad_holds_no_data(char c)
{
    return polyad_ends_data(c) || c == ';';
}

static inline const char *polyad_skip_blanks(const char *text)
{
    while (polyad_is_blank(*text))
        text++;
    return text;
}

/* The start of the next line. LF, CRLF and a lone CR each end one. */
static inline const char *polyad_skip_line(const char *text)
{
    while (!polyad_ends_line(*text))
        text++;
    if (text[0] == '\r' && text[1] == '\n')
        return text + 2;
    return text + 1;
}

/* Counts a line's fields, and stores the end of the last in `end` unless that is NULL. */
int polyad_count_fields(const char *text, const char **end);

/* Moves `*field` to the next field if it is this word, in any case. */
bool polyad_accept_word(const char **field, const char *word);

/* Text made fit for a message: in quotes, cut short, and with its odd bytes spelled out. */
typedef struct polyad_quotation {
    char text[64];
} polyad_quotation;

polyad_quotation polyad_quote(const char *text, size_t length);

/* The same for the field that starts here. */
polyad_quotation polyad_quote_field(const char *field);

enum {
    POLYAD_MOST_FIVES = 27 /* the last power of five that 64 bits hold */
};

static inline uint64_t polyad_power_of_five(int exponent)
{
    static const uint32_t powers[] = {1,     5,      25,      125,     625,      3125,      15625,
                                      78125, 390625, 1953125, 9765625, 48828125, 244140625, 1220703125};
    return (uint64_t)powers[exponent / 2] * powers[exponent / 2] * powers[exponent % 2];
}

/* The next eight bytes, the first lowest, with each digit as its value. */
static inline uint64_t polyad_load_digits(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return le64toh(word) ^ UINT64_C(0x3030303030303030);
}

/* How many digits such a word starts with. */
static inline unsigned polyad_count_digits(uint64_t word)
{
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    uint64_t above_nine = (word | (word + each_byte * (0x80 - 10))) & (each_byte * 0x80);
    return above_nine ? (unsigned)__builtin_ctzll(above_nine) / 8 : 8;
}

/* Its first one to eight digits. They are converted all at once, because a branch on each would often be mispredicted.
 */
static inline uint32_t polyad_join_digits(uint64_t word, unsigned digits)
{
    word <<= 64 - 8 * digits;
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (uint32_t)(word * 10000 + (word >> 32));
}

/* The decimal number that `text` starts with, whatever follows it. Returns its end, or NULL. */
const char *polyad_scan_leading_decimal(const char *text, double *value);

/* Whether `value` was read from a whole number that is written out in full at `text`, and has other digits. */
bool polyad_was_rounded(const char *text, double value);

/*
 * Each scanner reads the field at `text` and returns its end, or NULL if the whole field is not such a number.
 */

/* One to eight digits. */
static inline const char *polyad_scan_digits(const char *text, int64_t *value)
{
    uint64_t word = polyad_load_digits(text);
    unsigned digits = polyad_count_digits(word);
    if (__builtin_expect(digits == 0 || !polyad_ends_field(text[digits]), 0))
        return NULL;
    *value = polyad_join_digits(word, digits);
    return text + digits;
}

/* A decimal number, correctly rounded; it may overflow to infinity. The words inf and nan are not numbers. */
const char *polyad_scan_decimal(const char *text, double *value);

/* NaN, R's NA or infinity, in any case and with any sign. */
const char *polyad_scan_non_finite(const char *text, double *value);

/* A decimal number again, but quicker on counts. */
static inline const char *polyad_scan_real(const char *text, double *value)
{
    int64_t count;
    const char *end = polyad_scan_digits(text, &count);
    if (!end)
        return polyad_scan_decimal(text, value);
    *value = (double)count;
    return end;
}

/* A whole number from 0, however it is spelled: 12, +12, 12.0 or 1.2e+01. Those past 2^53 are cut to that. */
static inline const char *polyad_scan_whole(const char *text, int64_t *value)
{
    const char *end = polyad_scan_digits(text, value);
    if (end)
        return end;
    double real;
    end = polyad_scan_decimal(text, &real);
    if (!end || real < 0)
        return NULL;
    real = real < 0x1p53 ? real : 0x1p53;
    *value = (int64_t)real;
    return (double)*value == real ? end : NULL;
}

#endif
