#include "io/table.h"
#include "tests/ratings/cases.h"

static const struct {
    const char *text;
    char separator;
    int columns, header, first_row;
} layouts[] = {
    {"1,2,3\n4,5,6\n", ',', 3, 0, 1},
    {"\xef\xbb\xbfuser,item,rating\r\n1,2,3\r\n", ',', 3, 1, 2},
    {"1,5;2,5;3,5\n4,5;5,5;6,5\n", ';', 3, 0, 1},
    {"a;b,x,1\nc;d,y,2\n", ',', 3, 0, 1},
    {"1::2::3::4\n", ':', 4, 0, 1},
    {"a b\tc d\t3\n", '\t', 3, 0, 1},
    {" 1  2\t3 \n4 5 6\n", ' ', 3, 0, 1},
    {"1 2 3,5\n4 5 2,5\n", ' ', 3, 0, 1},
    {"Ann Lee,Up\nBo Li,Big Fish\n", ',', 2, 0, 1},
    {"Sales report;;\nYear;2024;\n;;\nwho;what;count\n;;\na;x;1,5\nb;y;2\n", ';', 3, 4, 6},
    {"sep=;\nwho;what;count\na;x;1\n", ';', 3, 2, 3},
    {"My ratings\n\n1,2,3\n", ',', 3, 0, 3},
    {"# a note, with, commas\n1,2,3\n", ',', 3, 0, 2},
    {",a,b\nx,1,2\ny,3,4\n", ',', 3, 1, 2},
    {",,\n,1,2,\n,3,4,\n", ',', 2, 0, 2},
    {"\"a,b\",\"c\"\"\",\"3,5\"\n", ',', 3, 0, 1},
    {"1,2\n3,4,5\n6,7,8\n", ',', 3, 0, 1},
    {"1,2,\n3,4,5\n6,7,8\n", ',', 3, 0, 1},
    {"u,i,r\na,x,oops\nb,y,1\nc,z,2\n", ',', 3, 1, 2},
    {"% bip weighted\n% 2 2 2\n1 2 3\n2 1 4\n", ' ', 3, 0, 3},
    {"The ratings of our club\na x 1\nb y 2\n", ' ', 3, 0, 2},
    {"a x\nb y 2\nc z 3\n", ' ', 3, 0, 1},
    {"value\n1\n2\n", '\t', 1, 1, 2},
    {"\n\n", '\t', 0, 0, 0},
};

static polyad_input input;
static polyad_table table;

static void open_table(const char *text)
{
    write_text("t.csv", text);
    assert_ok(polyad_input_open(&input, "t.csv"));
    assert_ok(polyad_table_open(&input, &table));
}

START_TEST(the_layout_is_told_from_the_first_rows)
{
    for (int i = 0; i < LENGTH(layouts); i++) {
        open_table(layouts[i].text);
        ck_assert_msg(table.separator == layouts[i].separator && table.columns == layouts[i].columns &&
                          table.header.number == layouts[i].header && table.first_row.number == layouts[i].first_row,
                      "%s: '%c', %d columns, header %ld, first row %ld", layouts[i].text, table.separator,
                      table.columns, table.header.number, table.first_row.number);
        polyad_input_close(&input);
    }
}

/* The value of the first row's last field, or 0 if it is ambiguous. */
static const struct {
    const char *text;
    double value;
} numbers[] = {
    {"a;1,234\n", 1.234}, {"a;1.234\n", 0},           {"a;1.234\nb;0.5\n", 1.234}, {"a;1,234\nb;0.5\n", 0},
    {"a,\"1,234\"\n", 0}, {"a,\"3,5\"\n", 3.5},       {"a\t1.234\nb\t2,5\n", 0},   {"a, +1.5e2 \n", 150},
    {"a;1.5e2\n", 150},   {"a,1234.567\n", 1234.567},
};

START_TEST(a_mark_that_may_group_thousands_is_refused)
{
    for (int i = 0; i < LENGTH(numbers); i++) {
        open_table(numbers[i].text);
        const char *cursor = input.window;
        polyad_field fields[2];
        bool is_row;
        double value;
        assert_ok(polyad_table_row(&table, 1, &cursor, fields, &is_row));
        polyad_status status = polyad_table_number(&table, 1, fields[1], "a number", &value);
        if (numbers[i].value == 0)
            assert_fails(status, POLYAD_ERROR_INPUT, "ambiguous");
        else
            ck_assert_msg(status == POLYAD_OK && value == numbers[i].value, "%s", numbers[i].text);
        polyad_input_close(&input);
    }
}

START_TEST(any_text_comes_back_from_its_field_and_is_no_formula)
{
    static const char alphabet[] = "a1=+-@'\" ,;\t#.";
    seed_random(1);
    for (int trial = 0; trial < 2000; trial++) {
        char text[6], line[64], copy[8];
        size_t length = 1 + (size_t)random_below(sizeof text);
        for (size_t i = 0; i < length; i++)
            text[i] = alphabet[random_below(sizeof alphabet - 1)];
        memset(line, '\n', sizeof line);
        line[polyad_csv_field(text, length, line)] = '\n';
        const char *cursor = line;
        polyad_field field;
        ck_assert_int_eq(polyad_table_split(',', &cursor, &field, 1, NULL), 1);
        ck_assert(!strchr("=+-@\t", *field.text) || polyad_field_is_number(field));
        ck_assert_uint_eq(polyad_field_copy(polyad_field_unguard(field), copy, sizeof copy), length);
        ck_assert_mem_eq(copy, text, length);
    }
}

void add_table_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "table");
    tcase_add_test(tests, the_layout_is_told_from_the_first_rows);
    tcase_add_test(tests, a_mark_that_may_group_thousands_is_refused);
    tcase_add_test(tests, any_text_comes_back_from_its_field_and_is_no_formula);
}
