/* The binary files of SPLATT, BLCO, GenTen and PLANC, put together here word by word. */
#include "tests/formats/cases.h"

#include <stdio.h>
#include <stdlib.h>

/* Writes `magic`, then numbers that each follow a letter for their type: h, i and q for 2, 4 and 8 bytes, f and d. */
static void write_words(const char *path, const char *magic, const char *words)
{
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    fputs(magic, file);
    for (char *end; *words; words = end + (*end == ' ')) {
        double value = strtod(words + 1, &end);
        uint64_t whole = *words == 'f' || *words == 'd' ? 0 : (uint64_t)value;
        if (*words == 'h')
            fwrite(&(uint16_t){(uint16_t)whole}, 2, 1, file);
        else if (*words == 'i')
            fwrite(&(uint32_t){(uint32_t)whole}, 4, 1, file);
        else if (*words == 'f')
            fwrite(&(float){(float)value}, 4, 1, file);
        else
            fwrite(*words == 'd' ? (void *)&value : &whole, 8, 1, file);
    }
    ck_assert_int_eq(fclose(file), 0);
}

/* Each is [0 0 1.5; 4 0 0]. */
static const struct {
    const char *format, *magic, *words;
} layouts[] = {
    {"splatt", "", "i0 q4 q4 i2 i2 i3 i2 i0 i1 i2 i0 f1.5 f4"},
    {"splatt", "", "i0 q8 q8 q2 q2 q3 q2 q0 q1 q2 q0 d1.5 d4"},
    {"blco", "", "q2 q2 q3 q2 q0 q1 q2 q0 d1.5 d4"},
    {"blco", "", "q2 q2 q3 q2 q0 q1 q2 q0 f1.5 f4"},
    {"genten", "sptn", "i2 i64 q2 q3 q16 q64 q2 h0 q2 d1.5 h1 q0 d4"},
    {"genten", "sptn", "i2 i32 q2 q3 q32 q16 q2 i0 h2 f1.5 i1 h0 f4"},
    {"genten", "dntn", "i2 i64 q2 q3 q6 d0 d4 d0 d0 d1.5 d0"},
    {"genten", "dntn", "i2 i32 q2 q3 q6 f0 f4 f0 f0 f1.5 f0"},
    {"planc", "", "d0 d4 d0 d0 d1.5 d0"},
};

START_TEST(each_layout_is_told_by_its_content_and_no_cut_passes)
{
    write_words("t.bin", layouts[_i].magic, layouts[_i].words);
    write_text("t.info", "2 2\r\n\t3");
    polyad_tensor_file file;
    assert_ok(polyad_tensor_read(context, "t.bin", NULL, &file));
    ck_assert_str_eq(file.format, layouts[_i].format);
    /* GenTen's header leaves doubles unaligned. */
    ck_assert_int_eq(file.mapping != NULL, _i >= LENGTH(layouts) - 2);
    polyad_tensor_file_free(&file);
    assert_reads_as("t.bin", NULL, "2x3: 0 0 1.5 4 0 0");

    size_t count;
    char *bytes = read_file("t.bin", &count);
    write_gzip("t.bin.gz", bytes, count);
    assert_reads_as("t.bin.gz", NULL, "2x3: 0 0 1.5 4 0 0");
    write_text("t.info", "2\n300 300\n");
    for (size_t length = 0; length <= count + 1; length++) {
        write_bytes("t.bin", bytes, length);
        /* Without its last 8 bytes, BLCO's file of doubles is a whole one of floats. */
        if (length != count && !(_i == 2 && length == count - 8))
            assert_refused("t.bin", NULL, "");
    }
    free(bytes);
}

static const struct {
    const char *magic, *words, *message;
} refusals[] = {
    {"", "i1 q8 q8 q2 q2 q3 q0", "its magic number is 1, which is reserved for CSF"},
    {"", "i0 q4 q4 i2 i2 i3 i2 i0 i1 i2 i0 f1.5", "2 x 3 with 2 entries takes 60 bytes, but it has 56"},
    {"", "i0 q4 q4 i2 i2 i3 i1 i2 i0 f1.5", "at byte 36, index 2 is outside mode 1, whose size is 2"},
    {"", "i0 q4 q4 i2 i2 i3 i1 i1 i0 finf", "entry 1 is infinite"},
    {"", "i0 q4 q4 i2 i2 i3 i1 i1 i0 fnan", "Missing values need --absent missing"},
    {"", "q2 q2 q3 q1e18", "declares 1000000000000000000 entries, but the limit is"},
    {"", "d1 d2", "there is no t.info with its sizes"},
    {"sptn", "i2 i64 q2 q3 q8 q64 q0", "at byte 28, found a width of 8 bits"},
    {"sptn", "i2 i64 q2 q3 q32 q32 q1e12", "takes 16000000000052 bytes"},
    {"dntn", "i99 i64", "99-dimensional"},
    {"dntn", "i2 i64 q2 q3 q5 d1", "it declares 5 values, but the shape 2 x 3"},
    {"dntn", "i2 i64 q1e6 q1e6 q1e12 d1", "declares 1000000000000 elements of 8 bytes, but holds 8 bytes"},
};

START_TEST(bad_files_are_refused_before_their_sizes_are_trusted)
{
    for (int i = 0; i < LENGTH(refusals); i++) {
        write_words("t.bin", refusals[i].magic, refusals[i].words);
        assert_refused("t.bin", NULL, refusals[i].message);
    }
}

START_TEST(planc_needs_sizes_that_fit)
{
    write_words("t.bin", "", "f1 f2 f3 f4");
    write_text("t.info", "2\n2 2\n");
    assert_refused("t.bin", NULL, "takes 32 bytes, but it has 16, half of that: it may be float32");
    write_text("t.info", "3\n2 1\n");
    assert_refused("t.bin", NULL, "t.info: found 3 numbers");
    polyad_read_options options = default_options();
    options.shape = (const int64_t[]){1, 2, 0};
    write_words("bare", "", "d1 d2");
    assert_reads_as("bare", &options, "1x2: 1 2");
}

START_TEST(two_layouts_that_fit_are_both_named)
{
    write_words("t.bin", "", "q2 q1 q1 q0");
    write_text("t.info", "2\n2 2\n");
    assert_refused("t.bin", NULL, "(--format blco): the length fits. As PLANC's (--format planc): the length fits");
    polyad_read_options options = default_options();
    options.format = "blco";
    assert_reads_as("t.bin", &options, "1x1: 0");
}

void add_binary_tests(Suite *suite)
{
    TCase *tests = add_reading_case(suite, "binary");
    tcase_add_loop_test(tests, each_layout_is_told_by_its_content_and_no_cut_passes, 0, LENGTH(layouts));
    tcase_add_test(tests, bad_files_are_refused_before_their_sizes_are_trusted);
    tcase_add_test(tests, planc_needs_sizes_that_fit);
    tcase_add_test(tests, two_layouts_that_fit_are_both_named);
}
