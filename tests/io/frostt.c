/* Small FROSTT files with known readings. */
#include "tests/io/cases.h"

#include <stdlib.h>

/* Each has 3 at its first place and 4 one further in every mode. */
static const struct {
    const char *text;
    int base;
    int64_t shape[3];
} spellings[] = {
    {"1 1 1 3\n2 2 2 4\n", 1, {2, 2, 2}},
    {"1 1 1 3\n2 2 2 4", 1, {2, 2, 2}},
    {"1 1 1 3\r\n\r\n2 2 2 4\r\n", 1, {2, 2, 2}},
    {"1 1 1 3\r2 2 2 4\r", 1, {2, 2, 2}},
    {" 1\t1  1 3 \t\n2 2 2 4 \n\n\n", 1, {2, 2, 2}},
    {"\357\273\2771 1 1 3\n2 2 2 4\n", 1, {2, 2, 2}},
    {"# i j k, value\n1 1 1 3 # first\n  # between\n2 2 2 4\n# end", 1, {2, 2, 2}},
    {"+1 1.0 1.000e+00 +3.\n2 2 2 .4E1\n", 1, {2, 2, 2}},
    {"0 0 0 3\n1 1 1 4\n", 0, {2, 2, 2}},
    {"3\n2 2 3\n1 1 1 3\n2 2 2 4\n", 1, {2, 2, 3}},
    {"3\n2 2 3\n0 0 0 3\n1 1 1 4\n", 0, {2, 2, 3}},
    {"3 2\n2 2 3\n1 1 1 3\n2 2 2 4\n", 1, {2, 2, 3}},
    {"; extended FROSTT\n3 2\n\n2 2 3\n1 1 1 3\n2 2 2 4\n", 1, {2, 2, 3}},
};

static int32_t index_of(const polyad_tensor *tensor, int mode, int entry)
{
    return ((const int32_t *)tensor->indices[mode])[entry];
}

START_TEST(spellings_give_one_tensor)
{
    write_text("plain", spellings[_i].text);
    write_gzip("packed", spellings[_i].text, strlen(spellings[_i].text));
    polyad_context *context = test_context(1);
    for (int packed = 0; packed < 2; packed++) {
        polyad_tensor_file file;
        assert_ok(polyad_tensor_read(context, packed ? "packed" : "plain", NULL, &file));
        const polyad_tensor *tensor = &file.tensor;
        ck_assert_str_eq(file.format, "frostt");
        ck_assert_int_eq(tensor->order, 3);
        ck_assert_int_eq(tensor->entries, 2);
        ck_assert_int_eq(tensor->index_base, spellings[_i].base);
        ck_assert_mem_eq(tensor->shape, spellings[_i].shape, sizeof spellings[_i].shape);
        for (int e = 0; e < 2; e++) {
            ck_assert_double_eq(((const double *)tensor->values)[e], 3 + e);
            for (int n = 0; n < 3; n++)
                ck_assert_int_eq(index_of(tensor, n, e), tensor->index_base + e);
        }
        polyad_tensor_file_free(&file);
    }
}

static void assert_shape(const char *text, int base, int64_t first, int64_t second)
{
    write_text("t.tns", text);
    polyad_read_options options;
    polyad_read_options_init(&options);
    options.index_base = base;
    polyad_tensor_file file;
    assert_ok(polyad_tensor_read(test_context(1), "t.tns", &options, &file));
    polyad_tensor_file_free(&file);
    ck_assert_int_eq(file.tensor.shape[0], first);
    ck_assert_int_eq(file.tensor.shape[1], second);
}

START_TEST(shapes_follow_the_base_and_the_header)
{
    assert_shape("0 1 1 3\n1 2 2 4\n", -1, 2, 3);
    assert_shape("1 1 3\n2 5 4\n", 0, 3, 6);
    assert_shape("2\n7 9\n", -1, 7, 9);
    assert_shape("2 1\n7 9\n1 1 5\n", -1, 7, 9);
    assert_shape("2147483647 1 5\n", -1, POLYAD_MAX_MODE_SIZE, 1);
}

static const struct {
    const char *text, *message;
} refusals[] = {
    {"", "t.tns has no entries"},
    {"# nothing\n\n", "t.tns has no entries"},
    {"1 1 1 3\n2 2 2 inf\n", "t.tns, line 2: found \"inf\", expected a finite number"},
    {"1 1 1 3\r\n\r\n2 2 2 4x\r\n", "line 3: found \"4x\""},
    {"1 1 1 3\r2 2 2 1e999\r", "line 2: found \"1e999\""},
    {"1 1 1 3\n2 2 2 NaN\n", "--absent missing"},
    {"1 1 1 3\n2 2 4\n", "line 2: found 3 fields, expected 4 (3 indices and a value), as on line 1"},
    {"1 1 1 3\n2", "line 2: found 1 field, expected 4"},
    {"1 1 1 3\n2 2 2 2 4\n", "line 2: found 5 fields, expected 4"},
    {"1 1 1 3\n2 -2 2 4\n", "line 2: found \"-2\", expected an index"},
    {"1 1.5 1 3\n", "line 1: found \"1.5\", expected an index"},
    {"i j k value\n1 1 1 3\n", "line 1: found \"i\""},
    {"1 2147483648 1 3\n", "\"2147483648\" is outside mode 2"},
    {"1 1 99999999999999999999999 3\n", "is outside mode 3"},
    {"0 1 3\n1 2147483647 3\n", "index 2147483647 on line 2 is outside mode 2"},
    {"1 3\n2 4\n", "line 1: found 2 fields, expected an entry"},
    {"1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 3\n", "found 17 modes, but the limit is 16"},
    {"17\n1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1\n", "found 17 modes"},
    {"3\n2 0 2\n", "line 2: mode 2 has size 0"},
    {"3\n2 2 3000000000\n", "mode 3 has size 3000000000"},
    {"3\n2 2 2\n1 1 1\n", "line 3: found 3 fields, expected 4"},
    {"3\n2 2 2\n1 3 1 4\n", "line 3: index \"3\" is outside mode 2, whose size by the header is 2"},
    {"3\n2 2 2\n1 1 2 4\n0 1 1 3\nbad\n", "line 4 has an index 0, so indices count from 0, but then index 2 on line 3"},
    {"3 99999999999\n2 2 2\n1 1 1 4\n", "declares 99999999999 entries, but the file has 1"},
    {"1,1,1,3\n", "not by commas"},
    {"1, 1, 1, 3\n", "not by commas"},
    {"1 1 1 3,5\n", "decimals need a point"},
    {"\x93NUMPY\x01", ".npy"},
    {"PK\x03\x04", ".npz archive"},
    {"\377\3761", "UTF-16"},
};

START_TEST(bad_files_are_refused_with_the_cause)
{
    write_text("t.tns", refusals[_i].text);
    polyad_tensor_file file;
    assert_fails(polyad_tensor_read(test_context(1), "t.tns", NULL, &file), POLYAD_ERROR_INPUT, refusals[_i].message);
    ck_assert_ptr_null(file.memory);
}

START_TEST(unreadable_files_are_named)
{
    polyad_context *context = test_context(1);
    polyad_tensor_file file;
    assert_fails(polyad_tensor_read(context, "absent", NULL, &file), POLYAD_ERROR_FILE, "absent: No such file");
    assert_fails(polyad_tensor_read(context, ".", NULL, &file), POLYAD_ERROR_FILE, "directory");
    write_bytes("binary", (const int32_t[]){0, 4, 8}, 12);
    assert_fails(polyad_tensor_read(context, "binary", NULL, &file), POLYAD_ERROR_INPUT, "binary data");
}

START_TEST(a_broken_gzip_stream_is_an_error)
{
    polyad_context *context = test_context(1);
    polyad_tensor_file file;
    write_gzip("t.gz", spellings[0].text, strlen(spellings[0].text));
    size_t count;
    char *bytes = read_file("t.gz", &count);
    for (size_t kept = 2; kept < count; kept++) {
        write_bytes("t.gz", bytes, kept);
        assert_fails(polyad_tensor_read(context, "t.gz", NULL, &file), POLYAD_ERROR_INPUT, "cut off");
    }
    bytes[count - 6] ^= 1;
    write_bytes("t.gz", bytes, count);
    assert_fails(polyad_tensor_read(context, "t.gz", NULL, &file), POLYAD_ERROR_INPUT, "damaged");
    free(bytes);
}

static polyad_status read_places(const char *text, int order, polyad_tensor_file *file)
{
    write_text("places", text);
    polyad_cp_model model = {.order = order, .shape = {2, 3, 4}};
    return polyad_places_read(test_context(1), "places", NULL, &model, file);
}

START_TEST(places_keep_their_text)
{
    static const struct {
        const char *text;
        int order;
        char lines[32];
    } files[] = {
        {"# places\r\n 2 3\t4 \r\n\r\n1 1 1 # last", 3, "2 3\t4\0001 1 1"},
        {"3 2\n2 3 4\n2 3 4 0.50\n1 1 1 7\n", 3, "2 3 4 0.50\0001 1 1 7"},
        {"2 3\n1 1\n", 2, "2 3\0001 1"},
        {"2 2\n2 3\n2 3 5\n1 1 6\n", 2, "2 3 5\0001 1 6"},
    };
    for (int i = 0; i < LENGTH(files); i++) {
        polyad_tensor_file file;
        assert_ok(read_places(files[i].text, files[i].order, &file));
        ck_assert_int_eq(file.tensor.entries, 2);
        ck_assert_int_eq(index_of(&file.tensor, 1, 0), 3);
        size_t second = strlen(files[i].lines) + 1;
        ck_assert_str_eq(file.lines, files[i].lines);
        ck_assert_str_eq(file.lines + second, files[i].lines + second);
        polyad_tensor_file_free(&file);
    }
}

START_TEST(places_must_lie_in_the_model)
{
    polyad_tensor_file file;
    assert_fails(read_places("1 1 1\n1 4 1\n", 3, &file), POLYAD_ERROR_INPUT,
                 "line 2: index \"4\" is outside mode 2, whose size by the model is 3");
    assert_fails(read_places("0 0 0\n2 1 1\n", 3, &file), POLYAD_ERROR_INPUT, "index 2 on line 2 is outside mode 1");
    assert_fails(read_places("1 1\n", 3, &file), POLYAD_ERROR_INPUT, "line 1: found 2 fields, expected 3");
    assert_fails(read_places("2\n2 3\n1 1 1\n", 3, &file), POLYAD_ERROR_INPUT, "2 modes, but the model has 3");
}

void add_frostt_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "frostt");
    tcase_add_loop_test(tests, spellings_give_one_tensor, 0, LENGTH(spellings));
    tcase_add_test(tests, shapes_follow_the_base_and_the_header);
    tcase_add_loop_test(tests, bad_files_are_refused_with_the_cause, 0, LENGTH(refusals));
    tcase_add_test(tests, unreadable_files_are_named);
    tcase_add_test(tests, a_broken_gzip_stream_is_an_error);
    tcase_add_test(tests, places_keep_their_text);
    tcase_add_test(tests, places_must_lie_in_the_model);
}
