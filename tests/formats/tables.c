/* Tables: dense, or as coordinates, however they were saved. */
#include "tests/formats/cases.h"

#include <stdio.h>

#define MATRIX "2x2: 1.5 2 nan 4; mode 1: b a; mode 2: x y"
#define ENTRIES "2x2: 0 1.5 2 4; mode 1: a b; mode 2: 7 007"

static const struct {
    const char *text, *expected;
} readings[] = {
    {",x,y\nb,1.5,2\na,,4\n", MATRIX},
    {"\xef\xbb\xbfSurvey;;\r\n;;\r\nname;x;y\r\n\"b\";\"1,5\";2\r\n\r\na;NA;4\r\n;;\r\n", MATRIX},
    {"A title\nname\tx\ty\nb\t1.5\t2\na\t#N/A\t4", MATRIX},
    {"who,code,n\na,007,1.5\nb,7,2\nb,007,4\n", NULL},
    {"who,code,count\na,007,1.5\nb,7,2\nb,007,4\n", ENTRIES},
    {"Visits\r\n\r\nwho;code;value\r\na;007;1,5\r\n\"b\";7;2\r\nb;007;4\r\n", ENTRIES},
    {",who,what,n\n0,a,x,1\n1,b,y,2\n", "2x2: 1 0 0 2; mode 1: a b; mode 2: x y"},
    {"a,10,1\na,9,2\nb,9,3\n", "2x2: 2 1 3 0; mode 1: a b; mode 2: 9 10"},
    {"a x 1\n\"b,c\" '=y 2\n", "2x2: 1 0 0 2; mode 1: a b,c; mode 2: x =y"},
    {"i,j,value\n1,3,5\n2,1,6\n", "2x3: 0 0 5 6 0 0"},
    {"label1,index2,value\n30,2,5\n4,1,6\n", "2x2: 6 0 0 5; mode 1: 4 30"},
    {"1.5,2,3\n4,5,6\n", "2x3: 1.5 2 3 4 5 6"},
    {"gene,s,t,u\ng,1,0,2\nh,0,3,1\n", "2x3: 1 0 2 0 3 1; mode 1: g h; mode 2: s t u"},
    {",0,1\n0,1.5,2\n1,3,4\n", "2x2: 1.5 2 3 4; mode 1: 0 1; mode 2: 0 1"},
    {",250,260\na,1,2\nb,3,4\n", "2x2: 1 2 3 4; mode 1: a b; mode 2: 250 260"},
    {"x,y,name\n1.5,2,b\n,4,a\n", MATRIX},
    {"acid,y\n1,2.5\n2,1\n4,3\n", "3x2: 1 2.5 2 1 4 3; mode 2: acid y"},
    {",,value\na,x,1\nb,y,2\n", "2x2: 1 0 0 2; mode 1: a b; mode 2: x y"},
    {",what,how,n\na,x,u,1\na,y,u,2\n", "1x2x1: 1 2; mode 1: a; mode 2: x y; mode 3: u"},
    {"nan,nan\n1.5,2\n", "2x2: nan nan 1.5 2"},
    {",NA\n1.5,2\n", NULL},
    {",x,y\na,NA,NA\nb,1.5,2\n", "2x2: nan nan 1.5 2; mode 1: a b; mode 2: x y"},
    {"a,x,0\na,y,1\n", "1x2: 0 1; mode 1: a; mode 2: x y"},
    {"label1,label2,value\n0.5,1.5,2\n", "1x1: 2; mode 1: 0.5; mode 2: 1.5"},
    {"1 1 1 700000000\n1 1 2 5\n", "1x1x2: 7e+08 5"},
    {"x,x\n1.5,2\n", "1x2: 1.5 2; in doubt"},
};

START_TEST(a_table_is_read_by_what_its_columns_hold)
{
    for (int i = 0; i < LENGTH(readings); i++) {
        write_text("t", readings[i].text);
        if (readings[i].expected)
            assert_reads_as("t", NULL, readings[i].expected);
        else
            assert_refused("t", NULL, "ambiguous");
    }
}

static const struct {
    const char *text, *words;
} refusals[] = {
    {"1,1,1,3\n2,2,2,4\n",
     "a dense matrix (--format table), or the coordinates and the value of an entry (--format coordinates)"},
    {"0,1,2\n1.5,2.5,3\n0.5,1,2\n",
     "line 1: it is ambiguous: this row, which starts with \"0\", may name the columns (--header yes)"},
    {"nm,250,260\n300,1.5,2\n310,2.5,3\n", "(--header yes) or hold values (--header no)"},
    {"1.5,2.5,3\n1.5,4x,3\n1,2,3\n", "line 2: found \"4x\", expected a finite number"},
    {"x,y\n1.5,2\n3,inf\n4,5\n", "line 3: found \"inf\""},
    {"x,y,z\n1.5,2,3\n4,5\n6,7,8\n", "line 3: found 2 fields, expected 3"},
    {"x;y\n1,5;2\n1.234;3\n", "\"1.234\" is ambiguous"},
    {"a,x,1\nb,y,\nc,z,2\n",
     "line 2: found an empty field, expected a finite number. Missing values need --absent missing"},
    {"a,x,1\nb,,2\nc,z,2\n", "line 2: found an empty field, expected a label"},
    {"n,who,what\n1,a,x\n2,b,y\n", "its last column holds words"},
    {"1 1.5 1 3\n2 2 2 4\n", "ambiguous"},
    {"100,200,3\n101,205,4\n", "(--format coordinates)"},
    {"100\t200\t3\n101\t205\t4\n", "(--format coordinates)"},
    {"x,y,value\n0.5,1.5,2\n0.25,1,3\n", "(--format coordinates)"},
    {"1 900 2 881250949\n7 1 3 891717742\n", "(--format ratings), or three indices and a value (--format frostt)"},
    {",x,y\na,1,2\nTotal,1,2\n", "line 3: it is ambiguous: this row may hold totals (delete it) or be data"},
    {",x,y\na,1,2\nb,3,1\nSource: a survey,,\n", "line 4: it is ambiguous: this row may hold a note"},
    {"a,x,1\nb,y,2\nAll,All,3\n", "may hold totals (delete it) or be data (--format coordinates)"},
    {",x,y,Total\na,1,2,3\n", "\"Total\" may hold totals, or values. Choose the columns with --columns"},
    {"id,x\n1,2.5\n", "\"id\" may hold ids or times"},
    {"rating,item,user\n3.5,10,7\n4,9,2\n", "\"user\" may hold ids or times"},
    {"sampleId,x,name\n7,2.5,a\n3,1.5,b\n", "\"sampleId\" may hold ids or times"},
    {"Probe;x\n1;2,5\n2;1,5\n3;4\n", "\"Probe\" may hold ids"},
    {"0,2.5\n1,1.5\n2,4\n", "\"0\" may hold ids"},
    {"land,1990,1995\na,1.5,2\n", "(--header yes)"},
    {"10,20,30\n1.5,2.5,3\n0.5,1.5,2\n", "(--header yes)"},
    {",,0\na,x,1\nb,y,2\n", "(--header yes)"},
    {"kind,legs,eyes\nbird,2,2\nbird,2,1\n", "(--format table)"},
    {"who,where,0\na,x,1\nb,y,2\n", "(--header yes)"},
    {"", "it has no rows"},
};

START_TEST(what_is_ambiguous_or_wrong_is_named)
{
    for (int i = 0; i < LENGTH(refusals); i++) {
        write_text("t.csv", refusals[i].text);
        assert_refused("t.csv", NULL, refusals[i].words);
    }
}

START_TEST(ratings_are_a_matrix_with_ids)
{
    static const char *const files[][2] = {
        {"1::900::2::9\n70000::1::5::9\n70000::1::3::9\n", ""},
        {"userId,movieId,rating,timestamp\n1,900,2.0,9\n70000,1,3.0,9\n", ""},
        {"900:\n1,2,2005-09-06\n1:\n70000,3,2005-05-13\n", ""},
        {"1\t900\t2\t881250949\n70000\t1\t3\t891717742\n", "; in doubt"},
    };
    for (int i = 0; i < LENGTH(files); i++) {
        char expected[80];
        snprintf(expected, sizeof expected, "2x2: 0 2 3 0; mode 1: 1 70000; mode 2: 1 900%s", files[i][1]);
        write_text("t", files[i][0]);
        assert_reads_as("t", NULL, expected);
    }
    write_text("t", "a,x\nb,y\na,x\n");
    assert_reads_as("t", &(polyad_read_options){.index_base = -1, .format = "ratings"},
                    "2x2: 2 0 0 1; mode 1: a b; mode 2: x y");
}

START_TEST(options_settle_what_is_ambiguous)
{
    polyad_read_options options = default_options();
    write_text("t.csv", "1,1,3\n2,2,4\n");
    options.format = "coordinates";
    assert_reads_as("t.csv", &options, "2x2: 3 0 0 4");
    options.format = "table";
    assert_reads_as("t.csv", &options, "2x3: 1 1 3 2 2 4");
    options.columns = "2:3";
    assert_reads_as("t.csv", &options, "2x2: 1 3 2 4");
    options.columns = "4";
    assert_refused("t.csv", &options, "--columns has \"4\"");
    write_text("u.csv", ",id,y\na,1,2\nTotal,1,2\n");
    assert_refused("u.csv", &(polyad_read_options){.index_base = -1, .format = "table"}, "1:3 reads all");
    assert_reads_as("u.csv", &(polyad_read_options){.index_base = -1, .format = "table", .columns = "1:3"},
                    "2x2: 1 2 1 2; mode 1: a Total; mode 2: id y");
    write_text("u.csv", "n,who,note,what\n1,a,,x\n2,b,ok,y\n");
    assert_reads_as("u.csv", &(polyad_read_options){.index_base = -1, .columns = "what,who,n"},
                    "2x2: 1 0 0 2; mode 1: x y; mode 2: a b");
    options.columns = NULL;
    options.header = POLYAD_HEADER_PRESENT;
    write_text("t.csv", "nm,250,260\n300,1.5,2\n310,2.5,3\n");
    assert_reads_as("t.csv", &options, "2x2: 1.5 2 2.5 3; mode 1: 300 310; mode 2: 250 260");
    write_text("t.csv", "7,8\n1,2,3\n4,5,6\n");
    assert_reads_as("t.csv", &options, "2x3: 1 2 3 4 5 6; in doubt");
    options.header = POLYAD_HEADER_ABSENT;
    write_text("t.csv", ",1.5\n2,3\n");
    assert_reads_as("t.csv", &options, "2x2: nan 1.5 2 3");
}

/* Several chunks, with blank rows between them. */
START_TEST(a_long_table_keeps_its_order_and_its_line_numbers)
{
    enum {
        ROWS = 40000
    };
    FILE *stream = fopen("t.csv", "w");
    for (int row = 0; row < ROWS; row++)
        fprintf(stream, "row%d,%d.5,-1\n%s", row, row, row % 100 ? "" : ",,\n");
    fflush(stream);
    polyad_tensor_file file;
    assert_ok(polyad_tensor_read(context, "t.csv", NULL, &file));
    int wrong = file.tensor.shape[0] != ROWS;
    for (int64_t row = 0; row < file.tensor.shape[0]; row++)
        wrong += value_at(&file.tensor, (int64_t[POLYAD_MAX_ORDER]){row}) != (double)row + 0.5;
    ck_assert_int_eq(wrong, 0);
    ck_assert_str_eq(polyad_labels_text(file.labels->modes[0], ROWS - 1), "row39999");
    polyad_tensor_file_free(&file);
    fputs("last,1,x\n", stream);
    fclose(stream);
    assert_refused("t.csv", NULL, "line 40401: found \"x\"");
}

void add_tables_tests(Suite *suite)
{
    TCase *tests = add_reading_case(suite, "tables");
    tcase_add_test(tests, a_table_is_read_by_what_its_columns_hold);
    tcase_add_test(tests, what_is_ambiguous_or_wrong_is_named);
    tcase_add_test(tests, ratings_are_a_matrix_with_ids);
    tcase_add_test(tests, options_settle_what_is_ambiguous);
    tcase_add_test(tests, a_long_table_keeps_its_order_and_its_line_numbers);
}
