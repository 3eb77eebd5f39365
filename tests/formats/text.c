/* Tensor Toolbox's text, and what FROSTT and Matrix Market files give besides real tensors. */
#include "tests/formats/cases.h"

static const struct {
    const char *text, *expected;
} readings[] = {
    {"sptensor\n3\n2 2 2\n2\n0 0 0 3\n1 1 1 4\n", "2x2x2: 3 0 0 0 0 0 0 4"},
    {"sptensor\n2\n2 3\n2\n1 1 3\n1 1 4\n", "2x3: 7 0 0 0 0 0"},
    {"sptensor indices-start-at-zero\n2\n2 3\n1\n1 1 3\n", "2x3: 0 0 0 0 3 0"},
    {"sptensor indices-start-at-one\n2\n2 2\n0\n", "2x2: 0 0 0 0"},
    {"\xef\xbb\xbf// by GenTen\r\n\r\ntensor \r\n2 \r\n2 3 \r\n1\r\n+2e+000\r\n// more\r\nNaN\r\n4\r\n5\r\n6",
     "2x3: 1 nan 5 2 4 6"},
    {"facmatrix\n2\n2 3\n1 2 3\n 4\t5 6\n", "2x3: 1 2 3 4 5 6"},
    {"matrix\n2\n1 2\n1\n2\n", "1x2: 1 2"},
    {"ktensor\n2\n2 1\n2\n1 -2\nmatrix\n2\n2 2\n1 2\n3 4\nfacmatrix\n2\n1 2\n5 1\n", "2x1: 1 7"},
};

START_TEST(each_keyword_gives_its_tensor)
{
    for (int i = 0; i < LENGTH(readings); i++) {
        write_text("t.tns", readings[i].text);
        assert_reads_as("t.tns", NULL, readings[i].expected);
        write_gzip("t", readings[i].text, strlen(readings[i].text));
        assert_reads_as("t", NULL, readings[i].expected);
    }
}

static const struct {
    const char *text, *words;
} refusals[] = {
    {"sptensor\n2\n2 2\n2\n0 0 3\n2 1 4\n",
     "line 5 has an index 0, so indices count from 0, but then index 2 on line 6"},
    {"sptensor indices-start-at-one\n2\n2 2\n1\n0 1 3\n", "line 5: found \"0\", expected an index from 1"},
    {"sptensor\n2\n2 2\n3\n1 1 3\n", "line 4: the header declares 3 entries, but the file has 1"},
    {"sptensor\n2\n2 2\n1\n1 2\n", "line 5: found 2 fields, expected 3"},
    {"sptensor\n17\n", "line 2: it is 17-dimensional"},
    {"tensor\n2\n2 2 1\n", "line 3: found 3 sizes, expected one for each of the 2 modes"},
    {"tensor\n2\n", "line 3: the file ends, expected the sizes"},
    {"tensor\n3\n2000000000 2000000000 2000000000\n1\n", "but the file has 1"},
    {"tensor\n2\n1 2\n1\ninf\n", "line 5: found \"inf\""},
    {"tensor\n2\n2 2\n1 2\n3 4\n", "line 4: found 2 fields, expected one value"},
    {"matrix\n2\n2 2\n1\n2\n3\n4\n", "as pyttb does: give --order column or --order row"},
    {"matrix\n2\n2 2\n1 2\n3\n", "line 5: found 1 field, expected 2"},
    {"ktensor\n2\n2000000000 2\n4000\n1\n", "declares 8000000008000 values"},
    {"ktensor\n2\n1 1\n1\n1\nmatrix\n2\n2 1\n1\n1\n", "line 8: the factor of mode 1 is 2 x 1, expected 1 x 1"},
    {"ktensor\n2\n1 1\n1\n1\nmatrix\n2\n1 1\n1\nmatrix\n2\n1 1\n1\n7\n", "line 14: found \"7\", expected the end"},
    {"ktensor\n2\n1 1\n1\n1e200\nmatrix\n2\n1 1\n1e200\nmatrix\n2\n1 1\n0\n", "too large for a double"},
    {"%%MatrixMarket matrix array complex general\n1 1\n1 2\n", "found \"complex\", expected real or integer"},
};

START_TEST(bad_text_is_refused_with_its_line)
{
    for (int i = 0; i < LENGTH(refusals); i++) {
        write_text("t.tns", refusals[i].text);
        assert_refused("t.tns", NULL, refusals[i].words);
    }
}

START_TEST(an_order_can_be_given)
{
    polyad_read_options options = default_options();
    for (int i = 0; i < 4; i++) {
        write_text("t", i < 2 ? "matrix\n2\n2 2\n1\n2\n3\n4\n" : "tensor\n2\n2 2\n1\n2\n3\n4\n");
        options.element_order = i % 2 ? POLYAD_ORDER_ROW : POLYAD_ORDER_COLUMN;
        assert_reads_as("t", &options, i % 2 ? "2x2: 1 2 3 4" : "2x2: 1 3 2 4");
    }
}

START_TEST(a_shape_can_be_given)
{
    polyad_read_options options = default_options();
    options.shape = (const int64_t[]){2, 2, 0};
    write_text("t.tns", "1 1 3\n");
    assert_reads_as("t.tns", &options, "2x2: 3 0 0 0");
    write_text("t.tns", "1 3 3\n");
    assert_refused("t.tns", &options, "outside mode 2, whose size by --shape is 2");
    write_text("t.tns", "2\n1 3\n1 1 3\n");
    assert_refused("t.tns", &options, "it is 1 x 3, but --shape is 2 x 2");
}

START_TEST(three_columns_name_both_readings)
{
    write_text("t.txt", "1 2 3\n2 1 4\n");
    assert_reads_as("t.txt", NULL, "2x2: 0 3 4 0; in doubt");
    assert_rows_are("t.txt", "2x3: 1 0 2 0 3 0 2 0 1 0 4 0");
    polyad_read_options options = default_options();
    options.format = "table";
    assert_reads_as("t.txt", &options, "2x3: 1 2 3 2 1 4");
    write_text("t.tns", "1 2 3\n2 1 4\n");
    assert_reads_as("t.tns", NULL, "2x2: 0 3 4 0");
    assert_rows_are("t.tns", "2x2: 0 0 3 0 4 0 0 0");
}

START_TEST(rows_may_be_complex_or_infinite)
{
    static const char *const files[][2] = {
        {"%%MatrixMarket matrix array complex general\n2 1\n1 2\n3 -inf\n", "2x1: 1 2 3 -inf"},
        {"%%MatrixMarket matrix array complex hermitian\n2 2\n1 0\n2 3\n4 0\n", "2x2: 1 0 2 -3 2 3 4 0"},
        {"%%MatrixMarket matrix coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 2 3\n", "2x2: 1 0 2 -3 2 3 0 0"},
        {"%%MatrixMarket matrix coordinate complex symmetric\n2 2 1\n2 1 2 3\n", "2x2: 0 0 2 3 2 3 0 0"},
        {"%%MatrixMarket matrix coordinate complex skew-symmetric\n2 2 1\n2 1 2 3\n", "2x2: 0 0 -2 -3 2 3 0 0"},
        {"tensor\n2\n2 2\n1\n2\nInf\nnan\n", "2x2: 1 0 inf 0 2 0 nan 0"},
        {"x,y\n1,-Infinity\n,4\n5,6\n7,8\n", "4x2: 1 0 -inf 0 nan 0 4 0 5 0 6 0 7 0 8 0"},
        {"1.5\n2\n", "2x1: 1.5 0 2 0"},
    };
    for (int i = 0; i < LENGTH(files); i++) {
        write_text("t", files[i][0]);
        assert_rows_are("t", files[i][1]);
    }
}

void add_text_tests(Suite *suite)
{
    TCase *tests = add_reading_case(suite, "text");
    tcase_add_test(tests, each_keyword_gives_its_tensor);
    tcase_add_test(tests, bad_text_is_refused_with_its_line);
    tcase_add_test(tests, an_order_can_be_given);
    tcase_add_test(tests, a_shape_can_be_given);
    tcase_add_test(tests, three_columns_name_both_readings);
    tcase_add_test(tests, rows_may_be_complex_or_infinite);
}
