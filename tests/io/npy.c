/* Dense .npy tensors. Those that NumPy itself writes are among the command's tests. */
#include "tests/io/cases.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void gzip_in_place(const char *path)
{
    size_t count;
    char *bytes = read_file(path, &count);
    write_gzip(path, bytes, count);
    free(bytes);
}

/* Two elements of each type, little-endian. */
static const struct {
    const char *type, *bytes;
    polyad_type read_as;
    double first, second;
} types[] = {
    {"b1", "\x01\x00", POLYAD_F32, 1, 0},
    {"i1", "\x80\x7f", POLYAD_F32, -128, 127},
    {"u1", "\x80\xff", POLYAD_F32, 128, 255},
    {"i2", "\x00\x80\x01\x02", POLYAD_F32, -32768, 513},
    {"u2", "\xff\xff\x01\x02", POLYAD_F32, 65535, 513},
    {"f2", "\x00\xc1\x01\x00", POLYAD_F32, -2.5, 0x1p-24},
    {"f4", "\x00\x00\x20\xc0\x01\x00\x80\x3f", POLYAD_F32, -2.5, 1 + 0x1p-23},
    {"i4", "\xff\xff\xff\xff\x01\x00\x00\x01", POLYAD_F64, -1, 16777217},
    {"u4", "\xff\xff\xff\xff\x01\x00\x00\x01", POLYAD_F64, 4294967295, 16777217},
    {"i8", "\xfe\xff\xff\xff\xff\xff\xff\xff\x01\0\0\0\0\x01\0\0", POLYAD_F64, -2, 0x1p40 + 1},
    {"u8", "\0\0\0\0\0\0\0\x80\x01\0\0\0\0\x01\0\0", POLYAD_F64, 0x1p63, 0x1p40 + 1},
    {"f8", "\0\0\0\0\0\0\x04\xc0\x01\0\0\0\0\0\xf0\x3f", POLYAD_F64, -2.5, 1 + 0x1p-52},
};

START_TEST(every_type_is_read_exactly)
{
    polyad_context *context = test_context(1);
    int width = types[_i].type[1] - '0';
    /* Eight paddings meet every alignment. */
    for (int way = 0; way < 32; way++) {
        int padding = way % 8, big_endian = way / 8 % 2, gzipped = way / 16;
        char dictionary[80], bytes[16];
        snprintf(dictionary, sizeof dictionary, "{'shape': (1, 2), 'fortran_order': False, 'descr': '%c%s'}",
                 big_endian ? '>' : '<', types[_i].type);
        for (int b = 0; b < 2 * width; b++)
            bytes[b] = types[_i].bytes[big_endian ? b ^ (width - 1) : b];
        write_npy_bytes("t", 1 + way % 3, dictionary, padding, bytes, 2 * (size_t)width);
        if (gzipped)
            gzip_in_place("t");
        polyad_tensor_file file;
        assert_ok(polyad_tensor_read(context, "t", NULL, &file));
        ck_assert_int_eq(file.tensor.value_type, types[_i].read_as);
        ck_assert_uint_eq((uintptr_t)file.tensor.values % polyad_type_size(file.tensor.value_type), 0);
        ck_assert_double_eq(matrix_at(&file.tensor, 0, 0), types[_i].first);
        ck_assert_double_eq(matrix_at(&file.tensor, 0, 1), types[_i].second);
        polyad_tensor_file_free(&file);
    }
}

START_TEST(a_plain_file_is_mapped_and_a_stream_gives_the_same)
{
    enum {
        COUNT = 3 * 401 * 500
    };
    static double values[COUNT];
    seed_random(1);
    for (int i = 0; i < COUNT; i++)
        values[i] = i % 1000 ? (double)random_below(9) : NAN;
    write_npy("t", "(3, 401, 500)", values, COUNT);
    polyad_context *context = test_context(2);
    for (int gzipped = 0; gzipped < 2; gzipped++) {
        if (gzipped)
            gzip_in_place("t");
        polyad_tensor_file file;
        assert_ok(polyad_tensor_read(context, "t", NULL, &file));
        ck_assert(gzipped ? !file.mapping : file.mapping && !file.memory);
        ck_assert_str_eq(file.format, "npy");
        ck_assert_int_eq(file.tensor.storage, POLYAD_DENSE_FORTRAN);
        ck_assert_int_eq(file.tensor.order, 3);
        ck_assert_int_eq(file.tensor.shape[1], 401);
        ck_assert_int_eq(memcmp(file.tensor.values, (const void *)values, sizeof values), 0);
        polyad_tensor_file_free(&file);
        polyad_tensor_file_free(&file);
    }
}

static const struct {
    const char *shape;
    int count;
    const char *plain, *gzipped;
} refusals[] = {
    {"(2, 3)", 5, "t: it declares 6 elements of 8 bytes, but holds 40 bytes", NULL},
    {"(2, 3)", 7, "holds 56 bytes", "holds more than the 6 elements"},
    {"(2000000, 2000000)", 1, "holds 8 bytes", "not enough memory"},
    {"(2000000000, 2000000000)", 1, "no valid 'shape'", NULL},
    {"(6,)", 6, "1-dimensional", NULL},
    {"()", 1, "0-dimensional", NULL},
    {"(2, 0, 3)", 0, "mode 2 has size 0", NULL},
    {"(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)", 1, "more than 16 dimensions", NULL},
};

START_TEST(a_wrong_shape_is_refused)
{
    static const double zeros[7];
    write_npy("t", refusals[_i].shape, zeros, refusals[_i].count);
    polyad_context *context = test_context(1);
    polyad_tensor_file file;
    assert_fails(polyad_tensor_read(context, "t", NULL, &file), POLYAD_ERROR_INPUT, refusals[_i].plain);
    gzip_in_place("t");
    ck_assert_int_ne(polyad_tensor_read(context, "t", NULL, &file), POLYAD_OK);
    assert_contains(polyad_error_message(), refusals[_i].gzipped ? refusals[_i].gzipped : refusals[_i].plain);
}

START_TEST(every_cut_is_refused)
{
    write_npy("t", "(2, 2)", (double[]){1, 2, 3, 4}, 4);
    if (_i)
        gzip_in_place("t");
    size_t count;
    free(read_file("t", &count));
    polyad_context *context = test_context(1);
    while (count-- > 0) {
        ck_assert_int_eq(truncate("t", (off_t)count), 0);
        polyad_tensor_file file;
        ck_assert_int_eq(polyad_tensor_read(context, "t", NULL, &file), POLYAD_ERROR_INPUT);
    }
}

void add_npy_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "npy");
    tcase_add_loop_test(tests, every_type_is_read_exactly, 0, LENGTH(types));
    tcase_add_test(tests, a_plain_file_is_mapped_and_a_stream_gives_the_same);
    tcase_add_loop_test(tests, a_wrong_shape_is_refused, 0, LENGTH(refusals));
    tcase_add_loop_test(tests, every_cut_is_refused, 0, 2);
}
