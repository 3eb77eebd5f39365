#include "tests/io/cases.h"

#include <math.h>
#include <stdio.h>

#define BANNER "%%MatrixMarket matrix "

static const struct {
    const char *text;
    int rows, columns;
    double values[9]; /* row after row */
} matrices[] = {
    {BANNER "coordinate real general\n% note\n\n2 3 3\n1 2 1.5\n%\n2 1 -2\n1 2 1", 2, 3, {0, 2.5, 0, -2, 0, 0}},
    {"\xef\xbb\xbf\r\n%%matrixmarket MATRIX Coordinate Integer General \r\n1 2 1\r\n1 1 5000000000\r\n",
     1,
     2,
     {5e9, 0}},
    {BANNER "coordinate pattern general\n2 2 2\n1 2\n2 2\n", 2, 2, {0, 1, 0, 1}},
    {BANNER "coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", 2, 2, {0, 1, 1, 1}},
    {BANNER "coordinate real symmetric\n3 3 4\n1 1 1\n2 1 2\n2 3 3\n2 1 2\n", 3, 3, {1, 4, 0, 4, 0, 3, 0, 3, 0}},
    {BANNER "coordinate real hermitian\n2 2 1\n2 1 7\n", 2, 2, {0, 7, 7, 0}},
    {BANNER "coordinate real skew-symmetric\n2 2 2\n2 1 7\n1 1 0\n", 2, 2, {0, -7, 7, 0}},
    {BANNER "coordinate real symmetric\n2 2 0\n", 2, 2, {0}},
    {BANNER "array real general\n2 3\n1\n2\n3\n4\n5\n6\n", 2, 3, {1, 3, 5, 2, 4, 6}},
    {BANNER "array integer symmetric\n2 2\n1\n2\n3\n", 2, 2, {1, 2, 2, 3}},
    {BANNER "array real skew-symmetric\n3 3\n1\n2\n2\n", 3, 3, {0, -1, -2, 1, 0, -2, 2, 2, 0}},
    {BANNER "array real skew-symmetric\n1 1\n", 1, 1, {0}},
};

START_TEST(every_kind_gives_its_matrix)
{
    const char *text = matrices[_i].text;
    write_text("plain", text);
    write_gzip("gzipped", text, strlen(text));
    polyad_context *context = test_context(1);
    for (int gzipped = 0; gzipped < 2; gzipped++) {
        polyad_tensor_file file;
        assert_ok(polyad_tensor_read(context, gzipped ? "gzipped" : "plain", NULL, &file));
        int rows = matrices[_i].rows, columns = matrices[_i].columns;
        ck_assert_str_eq(file.format, "matrix-market");
        ck_assert_int_eq(file.tensor.storage, strstr(text, "array") ? POLYAD_DENSE_FORTRAN : POLYAD_SPARSE);
        ck_assert(file.tensor.order == 2 && file.tensor.shape[0] == rows && file.tensor.shape[1] == columns);
        for (int cell = 0; cell < rows * columns; cell++)
            ck_assert_double_eq(matrix_at(&file.tensor, cell / columns, cell % columns), matrices[_i].values[cell]);
        polyad_tensor_file_free(&file);
    }
}

static const struct {
    const char *text, *message;
} refusals[] = {
    {"%%MatrixMarket vector array real general\n2\n1\n2\n", "line 1: found \"vector\""},
    {BANNER "coordinate complex general\n1 1 1\n1 1 1 1\n", "line 1: found \"complex\""},
    {BANNER "array pattern general\n1 1\n", "found \"pattern\", expected real or integer"},
    {BANNER "dense real general\n", "expected coordinate or array"},
    {BANNER "array real\n1 1\n1\n", "expected general, symmetric"},
    {BANNER "array real general\n", "expected the rows and columns"},
    {BANNER "coordinate real general\n2 2\n", "line 2: found 2 fields, expected the rows, columns and entries"},
    {BANNER "coordinate real general\n2 0 0\n", "line 2: mode 2 has size 0"},
    {BANNER "coordinate real general\n2 2 3\n1 1 1\n", "line 2: the header declares 3 entries, but the file has 1"},
    {BANNER "array real general\n2000000000 2000000000\n1\n", "4000000000000000000 entries, but the file has 1"},
    {BANNER "array real symmetric\n2 2\n1\n2\n2\n3\n", "declares 3 entries, but the file has 4"},
    {BANNER "array real general\n2 2\n1 2\n3 4\n", "line 3: found 2 fields, expected 1"},
    {BANNER "array real general\n1 2\n1\ninf\n", "line 4: found \"inf\""},
    {BANNER "coordinate real general\n2 2 1\n0 1 1\n", "line 3: found \"0\", expected an index from 1"},
    {BANNER "coordinate real general\n2 2 1\n1 3 1\n", "line 3: index \"3\" is outside mode 2"},
    {BANNER "coordinate real general\n2 2 1\n1 1 nan\n", "--absent missing"},
    {BANNER "coordinate real symmetric\n2 3 0\n", "2 x 3, but a symmetric one must be square"},
    {BANNER "coordinate real skew-symmetric\n2 2 2\n2 1 1\n\n2 2 5\n", "line 5: found 5 on the diagonal"},
    {BANNER "coordinate real symmetric\n3 3 3\n2 1 1\n%\n3 1 1\n1 2 1\n", "line 6: this line and line 3 give both"},
};

START_TEST(a_bad_file_is_refused_with_its_line)
{
    write_text("t.mtx", refusals[_i].text);
    polyad_tensor_file file;
    assert_fails(polyad_tensor_read(test_context(1), "t.mtx", NULL, &file), POLYAD_ERROR_INPUT, refusals[_i].message);
    assert_contains(polyad_error_message(), "t.mtx, line");
}

START_TEST(line_numbers_survive_chunks_and_batches)
{
    enum {
        ROWS = 500000
    };
    static char text[ROWS * 16];
    int length = sprintf(text, "%scoordinate pattern symmetric\n%d %d %d\n", BANNER, ROWS, ROWS, ROWS + 1);
    for (int row = 1; row <= ROWS; row++)
        length += sprintf(text + length, "%d 1\n%%\n", row);
    length += sprintf(text + length, "1 400000\n");
    write_gzip("t", text, (size_t)length);
    polyad_tensor_file file;
    assert_fails(polyad_tensor_read(test_context(2), "t", NULL, &file), POLYAD_ERROR_INPUT,
                 "line 1000003: this line and line 800001");
}

static const struct {
    const char *text;
    polyad_storage storage;
} with_holes[] = {
    {BANNER "coordinate real general\n1 2 2\n1 1 3\n1 2 NaN\n", POLYAD_OBSERVED},
    {BANNER "array real general\n1 2\n3\n-nan\n", POLYAD_DENSE_FORTRAN},
    {"1 1 3\n1 2 NA\n", POLYAD_OBSERVED},
};

START_TEST(missing_values_can_be_asked_for)
{
    write_text("t", with_holes[_i].text);
    polyad_read_options options;
    polyad_read_options_init(&options);
    options.absent_is_missing = true;
    polyad_tensor_file file;
    assert_ok(polyad_tensor_read(test_context(1), "t", &options, &file));
    ck_assert_int_eq(file.tensor.storage, with_holes[_i].storage);
    ck_assert_double_eq(matrix_at(&file.tensor, 0, 0), 3);
    ck_assert(isnan(matrix_at(&file.tensor, 0, 1)));
    polyad_tensor_file_free(&file);
}

void add_market_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "market");
    tcase_add_loop_test(tests, every_kind_gives_its_matrix, 0, LENGTH(matrices));
    tcase_add_loop_test(tests, a_bad_file_is_refused_with_its_line, 0, LENGTH(refusals));
    tcase_add_test(tests, line_numbers_survive_chunks_and_batches);
    tcase_add_loop_test(tests, missing_values_can_be_asked_for, 0, LENGTH(with_holes));
}
