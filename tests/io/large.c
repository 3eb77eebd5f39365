/* Texts that cross the borders of chunks and batches, by every route that input can take. */
#include "tests/io/cases.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ENTRIES = 250000,
    MAX_ORDER = 6
};

typedef enum route {
    PLAIN,
    GZIP,
    PIPE,
    ROUTES
} route;

static polyad_status read_by(route way, polyad_context *context, const char *text, size_t count,
                             polyad_tensor_file *file)
{
    (way == GZIP ? write_gzip : write_bytes)("t.tns", text, count);
    if (way != PIPE)
        return polyad_tensor_read(context, "t.tns", NULL, file);
    FILE *pipe = popen("cat t.tns", "r"); /* NOLINT(cert-env33-c) */
    ck_assert_ptr_nonnull(pipe);
    ck_assert_int_eq(dup2(fileno(pipe), STDIN_FILENO), STDIN_FILENO);
    polyad_status status = polyad_tensor_read(context, "-", NULL, file);
    close(STDIN_FILENO);
    pclose(pipe);
    return status;
}

static const char *one_of(const char *const *choices, int count)
{
    return choices[random_below(count)];
}

static int32_t indices[MAX_ORDER][ENTRIES];
static double values[ENTRIES];

/* Fills the arrays above, and returns them as untidy text. */
static char *make_text(int order, int base, size_t *count)
{
    static const char *const gaps[] = {" ", " ", "\t", "  "};
    static const char *const endings[] = {"\n", "\n", "\n", "\r\n", "\r", " \n", "\n\n", "\n# 1 2 3\n"};
    char *text;
    FILE *stream = open_memstream(&text, count);
    for (int e = 0; e < ENTRIES; e++) {
        fputs(one_of(endings, LENGTH(endings)), stream);
        for (int n = 0; n < order; n++) {
            int64_t limit = INT64_C(1) << (1 + random_below(30));
            indices[n][e] = (int32_t)(1 + random_below(limit));
            /* One zero, at the very end, must decide the base. */
            if (e == ENTRIES - 1 && n == 0)
                indices[n][e] = base;
            fprintf(stream, "%" PRId32 "%s", indices[n][e], one_of(gaps, LENGTH(gaps)));
        }
        values[e] = random_below(2) ? (double)random_below(1000) : random_real() - 0.5;
        fprintf(stream, "%.17g", values[e]);
    }
    fclose(stream);
    return text;
}

START_TEST(what_is_written_is_read)
{
    seed_random((uint64_t)_i);
    int order = 2 + _i % (MAX_ORDER - 1), base = _i % 2;
    size_t count;
    char *text = make_text(order, base, &count);
    polyad_tensor_file file;
    assert_ok(read_by((route)(_i % ROUTES), test_context(1 + _i % 4), text, count, &file));
    ck_assert_int_eq(file.tensor.order, order);
    ck_assert_int_eq(file.tensor.entries, ENTRIES);
    ck_assert_int_eq(file.tensor.index_base, base);
    int wrong = 0;
    for (int e = 0; e < ENTRIES; e++)
        wrong += ((const double *)file.tensor.values)[e] != values[e];
    ck_assert_int_eq(wrong, 0);
    for (int n = 0; n < order; n++) {
        ck_assert(memcmp(file.tensor.indices[n], indices[n], sizeof indices[n]) == 0);
        int32_t largest = 0;
        for (int e = 0; e < ENTRIES; e++)
            largest = indices[n][e] > largest ? indices[n][e] : largest;
        ck_assert_int_eq(file.tensor.shape[n], largest + 1 - base);
    }
    polyad_tensor_file_free(&file);
    free(text);
}

static char *repeat(const char *line, size_t times)
{
    char *text = malloc(times * strlen(line) + 1), *end = text;
    ck_assert_ptr_nonnull(text);
    while (times--)
        end = stpcpy(end, line);
    return text;
}

START_TEST(the_first_bad_line_is_named)
{
    /* With an odd length, some border falls at each place in a line, also between CR and LF. */
    static const char line[] = "1 2 3 4\r\n";
    const size_t length = strlen(line), lines = 900000, first_bad = 700001;
    char *text = repeat(line, lines);
    for (size_t bad = first_bad; bad < lines; bad += 9000)
        text[(bad - 1) * length] = 'x';
    polyad_tensor_file file;
    assert_fails(read_by((route)_i, test_context(4), text, lines * length, &file), POLYAD_ERROR_INPUT,
                 "line 700001: found \"x\"");
    free(text);
}

START_TEST(lines_are_read_up_to_the_limit)
{
    const size_t lines = 1500000, length = strlen("1 1 1\n"), second_line = length;
    polyad_context *context = test_context(2);
    char *text = repeat("1 1 1\n", lines);
    polyad_tensor_file file;
    size_t blanked = POLYAD_MAX_LINE_BYTES / length - 1;
    memset(text + second_line, ' ', blanked * length);
    assert_ok(read_by((route)_i, context, text, lines * length, &file));
    ck_assert_int_eq(file.tensor.entries, (int64_t)(lines - blanked));
    polyad_tensor_file_free(&file);

    memset(text + second_line, ' ', (lines - 2) * length);
    assert_fails(read_by((route)_i, context, text, lines * length, &file), POLYAD_ERROR_INPUT,
                 "line 2: the line is longer than the limit");
    memset(text, '1', length);
    assert_fails(read_by((route)_i, context, text, lines * length, &file), POLYAD_ERROR_INPUT,
                 "line 1: the line is longer than the limit");
    free(text);
}

START_TEST(a_file_may_end_on_or_beside_a_border)
{
    polyad_context *context = test_context(1);
    char *text = repeat("1 2 345\n", (1 << 19) + 1);
    for (int power = 14; power <= 22; power += 4)
        for (int cut = 0; cut <= 2; cut++) {
            polyad_tensor_file file;
            assert_ok(read_by((route)_i, context, text, ((size_t)1 << power) - (size_t)cut, &file));
            ck_assert_int_eq(file.tensor.entries, 1 << (power - 3));
            ck_assert_double_eq(((const double *)file.tensor.values)[file.tensor.entries - 1], cut == 2 ? 34 : 345);
            polyad_tensor_file_free(&file);
        }
    free(text);
}

void add_large_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "large");
    tcase_add_loop_test(tests, what_is_written_is_read, 0, 2 * ROUTES);
    tcase_add_loop_test(tests, the_first_bad_line_is_named, 0, ROUTES);
    tcase_add_loop_test(tests, lines_are_read_up_to_the_limit, 0, ROUTES);
    tcase_add_loop_test(tests, a_file_may_end_on_or_beside_a_border, 0, PIPE);
}
