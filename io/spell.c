/* Numbers as text. printf takes ten times as long, because it computes with integers of any length. */
#include "io/scan.h"

#include <endian.h>
#include <float.h>
#include <math.h>
#include <polyad/io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    GROUP_DIGITS = 8,
    GROUP = 100000000,
    LEAST_PLAIN_EXPONENT = -4
};

static const uint64_t zero_digits = UINT64_C(0x3030303030303030);

/* d.ddd * 10^exponent */
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

static uint64_t power_of_ten(int exponent)
{
    return polyad_power_of_five(exponent) << exponent;
}

/* The whole part of 2 * value * 10^tens, which must fit, and whether anything is left over. */
static uint64_t count_halves(double value, int tens, bool *is_inexact)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t significand = bits << (64 - DBL_MANT_DIG) | UINT64_C(1) << 63;
    int shift = DBL_MAX_EXP - 1 + 63 - (int)(bits >> (DBL_MANT_DIG - 1)) - tens - 1;
    __uint128_t product = (__uint128_t)significand * polyad_power_of_five(MIN(tens, POLYAD_MOST_FIVES));
    *is_inexact = false;
    if (tens > POLYAD_MOST_FIVES) {
        __uint128_t fives = polyad_power_of_five(tens - POLYAD_MOST_FIVES), low = (uint64_t)product * fives;
        *is_inexact = (uint64_t)low != 0;
        product = (product >> 64) * fives + (low >> 64);
        shift -= 64;
    }
    *is_inexact |= product << (128 - shift) != 0;
    return (uint64_t)(product >> shift);
}

/* Only the digits are taken, so the locale's decimal mark plays no part. */
static decimal round_with_libc(double value, int digits)
{
    char text[2 * POLYAD_REAL_BYTES];
    snprintf(text, sizeof text, "%.*e", digits - 1, value);
    const char *mark = strrchr(text, 'e');
    decimal number = {0, (int)strtol(mark + 1, NULL, 10)};
    for (const char *c = text; c < mark; c++)
        if (*c >= '0' && *c <= '9')
            number.digits = number.digits * 10 + (uint64_t)(*c - '0');
    return number;
}

/* A finite value above zero. Ties go to the even digit. */
static decimal round_to(double value, int digits)
{
    /* The right exponent, or one less. The fraction is log10(2). */
    int exponent = ilogb(value) * 78913 >> 18, tens = digits - 1 - exponent;
    if (tens < 0 || tens > 2 * POLYAD_MOST_FIVES)
        return round_with_libc(value, digits);
    bool is_inexact;
    uint64_t halves = count_halves(value, tens, &is_inexact), limit = power_of_ten(digits);
    if (halves >= 2 * limit) {
        is_inexact |= halves % 10 != 0;
        halves /= 10;
        exponent++;
    }
    uint64_t rounded = halves / 2 + (halves & (is_inexact | halves / 2) & 1);
    return rounded == limit ? (decimal){limit / 10, exponent + 1} : (decimal){rounded, exponent};
}

/* A byte for each of eight digits, the first lowest. All halves, and then all quarters, are divided at once. */
static uint64_t split_group(uint64_t group)
{
    uint64_t fours = group / 10000 | group % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & UINT64_C(0x000f000f000f000f);
    return tens | (twos - 10 * tens) << 8;
}

/* Leaves out the first `skipped` digits, but always writes eight bytes. */
static char *put_group(char *text, uint64_t digits, int skipped)
{
    digits = htole64((digits | zero_digits) >> 8 * skipped);
    memcpy(text, &digits, sizeof digits);
    return text + GROUP_DIGITS - skipped;
}

static char *put_short_whole(char *text, uint64_t whole)
{
    uint64_t digits = split_group(whole);
    return put_group(text, digits, __builtin_ctzll(digits | UINT64_C(1) << 56) / 8);
}

static char *put_whole(char *text, uint64_t whole)
{
    uint64_t groups = whole / GROUP;
    if (!groups)
        return put_short_whole(text, whole);
    text = put_short_whole(text, groups < GROUP ? groups : groups / GROUP);
    if (groups >= GROUP)
        text = put_group(text, split_group(groups % GROUP), 0);
    return put_group(text, split_group(whole % GROUP), 0);
}

/* Takes away the zeros that end a fraction, and then a bare point. */
static char *trim_fraction(char *end)
{
    while (end[-1] == '0')
        end--;
    return end - (end[-1] == '.');
}

static char *put_with_point(char *text, uint64_t digits, int before_point)
{
    char *end = put_whole(text + 1, digits);
    for (int i = 0; i < before_point; i++)
        text[i] = text[i + 1];
    text[before_point] = '.';
    return trim_fraction(end);
}

static char *put_decimal(char *text, decimal number, int digits)
{
    if (number.exponent >= 0 && number.exponent < digits)
        return put_with_point(text, number.digits, number.exponent + 1);
    if (number.exponent < 0 && number.exponent >= LEAST_PLAIN_EXPONENT) {
        memcpy(text, "0.000", sizeof "0.000");
        return trim_fraction(put_whole(text + 1 - number.exponent, number.digits));
    }
    text = put_with_point(text, number.digits, 1);
    *text++ = 'e';
    *text++ = number.exponent < 0 ? '-' : '+';
    int size = abs(number.exponent);
    return put_group(text, split_group((uint64_t)size), GROUP_DIGITS - (size < 100 ? 2 : 3));
}

size_t polyad_spell_real(double value, int digits, char *text)
{
    digits = MAX(1, MIN(digits, DBL_DECIMAL_DIG));
    double size = fabs(value);
    *text = '-';
    char *end = text + (signbit(value) && !isnan(value));
    if (size < (double)power_of_ten(digits) && size == (double)(int64_t)size)
        end = put_whole(end, (uint64_t)size);
    else if (isfinite(size))
        end = put_decimal(end, round_to(size, digits), digits);
    else
        end = stpcpy(end, isnan(size) ? "nan" : "inf");
    *end = '\0';
    return (size_t)(end - text);
}
