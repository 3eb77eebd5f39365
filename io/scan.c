#include "io/scan.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

enum {
    MAX_DOUBLE_POWER = 22, /* the last power of ten that a double holds exactly */
    HUGE_EXPONENT = 100000000
};

static const double powers_of_ten[MAX_DOUBLE_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                           1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                           1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* digits * 10^exponent, unless it had too many digits to keep. */
typedef struct decimal {
    uint64_t digits;
    int exponent;
    bool too_long;
} decimal;

int polyad_count_fields(const char *text, const char **end)
{
    int fields = 0;
    for (const char *field; !polyad_ends_data(*(field = polyad_skip_blanks(text))); fields++)
        for (text = field; !polyad_ends_field(*text);)
            text++;
    if (end)
        *end = text;
    return fields;
}

/* The end of a field that is this word, or NULL. */
static const char *skip_word(const char *field, const char *word)
{
    size_t length = strlen(word);
    return strncasecmp(field, word, length) == 0 && polyad_ends_field(field[length]) ? field + length : NULL;
}

bool polyad_accept_word(const char **field, const char *word)
{
    const char *end = skip_word(*field, word);
    if (end)
        *field = polyad_skip_blanks(end);
    return end != NULL;
}

polyad_quotation polyad_quote(const char *text, size_t length)
{
    polyad_quotation quotation = {"\""};
    size_t used = 1, done = 0;
    for (; done < length && used + sizeof "\\xff...\"" <= sizeof quotation.text; done++) {
        unsigned char byte = (unsigned char)text[done];
        used += (size_t)snprintf(quotation.text + used, sizeof quotation.text - used,
                                 byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    snprintf(quotation.text + used, sizeof quotation.text - used, "%s\"", done == length ? "" : "...");
    return quotation;
}

polyad_quotation polyad_quote_field(const char *field)
{
    size_t length = 0;
    while (length < sizeof(polyad_quotation) && !polyad_ends_field(field[length]))
        length++;
    return polyad_quote(field, length);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *skip_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

static inline const char *append_digits(const char *text, decimal *number)
{
    static const uint32_t scales[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    for (unsigned count = 8; count == 8; text += count) {
        uint64_t word = polyad_load_digits(text);
        if (!(count = polyad_count_digits(word)))
            break;
        number->too_long |= __builtin_mul_overflow(number->digits, scales[count], &number->digits);
        number->too_long |= __builtin_add_overflow(number->digits, polyad_join_digits(word, count), &number->digits);
    }
    return text;
}

/* Reads what follows an `e`. */
static const char *append_exponent(const char *text, decimal *number)
{
    const char *first = skip_sign(text), *end = first;
    int exponent = 0;
    for (; is_digit(*end); end++)
        if (exponent < HUGE_EXPONENT)
            exponent = exponent * 10 + (*end - '0');
    number->exponent += *text == '-' ? -exponent : exponent;
    return end > first ? end : NULL;
}

/* digits / 10^power, by way of a quotient of 62 or 63 bits whose last one says whether anything was left over. */
static double divide_wide(uint64_t digits, int power)
{
    uint64_t fives = polyad_power_of_five(power);
    int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(fives);
    __uint128_t scaled = (__uint128_t)digits << shift;
    uint64_t quotient = (uint64_t)(scaled / fives);
    uint64_t scale_bits = (uint64_t)(DBL_MAX_EXP - 1 - shift - power) << (DBL_MANT_DIG - 1);
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    return (double)(int64_t)(quotient | (quotient * fives != (uint64_t)scaled)) * scale;
}

/* One operation on two exact operands rounds correctly. Returns false if the number is not of that kind. */
static bool round_in_one_step(decimal number, double *value)
{
    int power = abs(number.exponent);
    if (number.too_long || power > POLYAD_MOST_FIVES)
        return false;
    double digits = (double)number.digits;
    if (!number.digits || (number.digits <= UINT64_C(1) << DBL_MANT_DIG && power <= MAX_DOUBLE_POWER)) {
        double scale = powers_of_ten[MIN(power, MAX_DOUBLE_POWER)];
        *value = number.exponent < 0 ? digits / scale : digits * scale;
    } else if (number.exponent < 0) { /* programs write 17 to 19 digits */
        *value = divide_wide(number.digits, power);
    } else {
        *value = ldexp((double)((__uint128_t)number.digits * polyad_power_of_five(power)), power);
    }
    return true;
}

static bool round_with_libc(const char *text, double *value)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    *value = strtod_l(text, NULL, plain);
    freelocale(plain);
    return true;
}

const char *polyad_scan_leading_decimal(const char *text, double *value)
{
    decimal number = {0};
    const char *first = skip_sign(text);
    const char *end = append_digits(first, &number);
    bool has_digits = end > first;
    if (*end == '.') {
        const char *fraction = end + 1;
        end = append_digits(fraction, &number);
        number.exponent = (int)(fraction - end);
        has_digits |= end > fraction;
    }
    if (*end == 'e' || *end == 'E')
        end = append_exponent(end + 1, &number);
    if (!has_digits || !end)
        return NULL;
    if (!round_in_one_step(number, value) && !round_with_libc(first, value))
        return NULL;
    if (*text == '-')
        *value = -*value;
    return end;
}

const char *polyad_scan_decimal(const char *text, double *value)
{
    const char *end = polyad_scan_leading_decimal(text, value);
    return end && polyad_ends_field(*end) ? end : NULL;
}

bool polyad_was_rounded(const char *text, double value)
{
    if (!(fabs(value) >= 0x1p53))
        return false;
    const char *first = skip_sign(text);
    first += strspn(first, "0");
    size_t length = strspn(first, "0123456789");
    const char *rest = first + length;
    if (*rest == '.')
        rest += 1 + strspn(rest + 1, "0");
    if (is_digit(*rest) || *rest == 'e' || *rest == 'E')
        return false;
    char exact[DBL_MAX_10_EXP + 2];
    return (size_t)snprintf(exact, sizeof exact, "%.0f", fabs(value)) != length || memcmp(exact, first, length) != 0;
}

const char *polyad_scan_non_finite(const char *text, double *value)
{
    static const struct {
        const char *word;
        double value;
    } words[] = {{"nan", NAN}, {"na", NAN}, {"inf", INFINITY}, {"infinity", INFINITY}};
    const char *end = NULL;
    for (size_t i = 0; i < sizeof words / sizeof *words && !end; i++) {
        end = skip_word(skip_sign(text), words[i].word);
        *value = *text == '-' && isinf(words[i].value) ? -INFINITY : words[i].value;
    }
    return end;
}
