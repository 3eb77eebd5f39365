/* The number scanner against strtod, and the speller against printf. */
#include "io/scan.h"
#include "tests/io/cases.h"

#include <float.h>
#include <math.h>
#include <polyad/io.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct padded {
    char text[512];
} padded;

static padded as_line(const char *field)
{
    padded line = {0};
    snprintf(line.text, sizeof line.text, "%s\n", field);
    return line;
}

/* Check records each assertion that passes, which is too slow for millions. */
static void compare_with_strtod(const char *field)
{
    padded line = as_line(field);
    double value = NAN, expected = strtod(field, NULL);
    if (polyad_scan_real(line.text, &value) != line.text + strlen(field) || value != expected ||
        !signbit(value) != !signbit(expected))
        ck_abort_msg("%s is read as %a, not %a", field, value, expected);
}

START_TEST(hard_numbers_round_as_in_strtod)
{
    static const char *const fields[] = {"0",
                                         "-0",
                                         "+7",
                                         "00000012",
                                         "99999999",
                                         "100000000",
                                         ".5",
                                         "5.",
                                         "-.5e-3",
                                         "1E5",
                                         "1e+005",
                                         "0.1",
                                         "1e22",
                                         "1e23",
                                         "9007199254740992",
                                         "9007199254740993",
                                         "9007199254740995",
                                         "18446744073709551615",
                                         "18446744073709551616",
                                         "1.7976931348623157e308",
                                         "1e309",
                                         "2.2250738585072011e-308",
                                         "4.9e-324",
                                         "2e-324",
                                         "1e-999999999999",
                                         "0e999999999999",
                                         "0.000000000000000000000000000001e30",
                                         "1.000000000000000000e+00",
                                         "1.00000000000000011102230246251565404236316680908203125",
                                         "1.00000000000000011102230246251565404236316680908203126"};
    for (int i = 0; i < LENGTH(fields); i++)
        compare_with_strtod(fields[i]);
}

START_TEST(random_numbers_round_as_in_strtod)
{
    seed_random(1);
    char field[128];
    for (int i = 0; i < 100000; i++) {
        double value = (random_real() - 0.5) * pow(10, (double)random_below(60) - 25);
        int digits = (int)random_below(21);
        snprintf(field, sizeof field, "%.*e", digits, value);
        compare_with_strtod(field);
        snprintf(field, sizeof field, "%.*f", digits, value);
        compare_with_strtod(field);
        /* Rounding twice goes wrong only close to the middle between two doubles. */
        snprintf(field, sizeof field, "%.18Le", ((long double)value + nextafter(value, INFINITY)) / 2);
        compare_with_strtod(field);
    }
}

static void compare_with_printf(double value, int digits)
{
    char found[POLYAD_REAL_BYTES], expected[POLYAD_REAL_BYTES];
    size_t length = polyad_spell_real(value, digits, found);
    if (length != (size_t)snprintf(expected, sizeof expected, "%.*g", digits, value) || strcmp(found, expected) != 0)
        ck_abort_msg("%a to %d digits is spelled %s, not %s", value, digits, found, expected);
}

START_TEST(numbers_are_spelled_as_by_printf)
{
    static const double edges[] = {0,      0.5,    2.5,     9.5,     0.125,        99999.5,
                                   0x1p53, 0x1p63, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, INFINITY};
    for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
        compare_with_printf(NAN, digits);
        for (int i = 0; i < 2 * LENGTH(edges); i++)
            compare_with_printf(i % 2 ? -edges[i / 2] : edges[i / 2], digits);
        for (int power = -60; power <= 25; power++) {
            compare_with_printf(nextafter(pow(10, power), 0), digits);
            compare_with_printf(pow(10, power), digits);
        }
    }
    seed_random(1);
    for (int i = 0; i < 100000; i++) {
        int digits = i % 2 ? DBL_DECIMAL_DIG : 1 + (int)random_below(DBL_DECIMAL_DIG);
        double value = ldexp(random_real() - 0.5, (int)random_below(280) - 200);
        compare_with_printf(value, digits);
        /* Short binary fractions make ties. */
        double whole = floor(ldexp(random_real(), (int)random_below(60)));
        compare_with_printf(ldexp(whole, -(int)random_below(8)), digits);
    }
}

START_TEST(other_fields_are_not_numbers)
{
    static const char *const fields[] = {"",    "+",   "-",   ".",    "e5",  "1e",  "1e+", "4x",    "1.2.3",    "--1",
                                         "1,5", "inf", "nan", "0x10", "1-2", "12:", "1/",  "1\xb9", "12345678x"};
    double value;
    for (int i = 0; i < LENGTH(fields); i++)
        ck_assert_msg(!polyad_scan_real(as_line(fields[i]).text, &value), "\"%s\" was accepted", fields[i]);
}

START_TEST(whole_numbers_may_be_spelled_as_reals)
{
    static const char *const twelves[] = {"12", "+12", "0000000012", "12.0", "1.200000000000000000e+01", "120e-1"};
    int64_t value;
    for (int i = 0; i < LENGTH(twelves); i++) {
        ck_assert_ptr_nonnull(polyad_scan_whole(as_line(twelves[i]).text, &value));
        ck_assert_int_eq(value, 12);
    }
    ck_assert_ptr_null(polyad_scan_whole(as_line("12.5").text, &value));
    ck_assert_ptr_null(polyad_scan_whole(as_line("-12").text, &value));
}

START_TEST(quotations_are_printable_and_short)
{
    polyad_quotation quotation = polyad_quote_field("1\xc2\xa0z 2\n");
    ck_assert_str_eq(quotation.text, "\"1\\xc2\\xa0z\"");
    char field[200] = {[199] = '\n'};
    quotation = polyad_quote_field(field);
    assert_contains(quotation.text, "\\x00...\"");
}

void add_scan_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "scan");
    tcase_add_test(tests, hard_numbers_round_as_in_strtod);
    tcase_add_test(tests, random_numbers_round_as_in_strtod);
    tcase_add_test(tests, numbers_are_spelled_as_by_printf);
    tcase_add_test(tests, other_fields_are_not_numbers);
    tcase_add_test(tests, whole_numbers_may_be_spelled_as_reals);
    tcase_add_test(tests, quotations_are_printable_and_short);
}
