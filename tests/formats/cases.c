#include "tests/formats/cases.h"

#include <inttypes.h>
#include <math.h>
#include <polyad/qr_io.h>
#include <stdio.h>
#include <stdlib.h>

polyad_context *context;

static void make_context(void)
{
    context = test_context(2);
}

TCase *add_reading_case(Suite *suite, const char *name)
{
    TCase *tests = add_case(suite, name);
    tcase_add_checked_fixture(tests, make_context, NULL);
    return tests;
}

polyad_read_options default_options(void)
{
    polyad_read_options options;
    polyad_read_options_init(&options);
    return options;
}

static double stored_value(const polyad_tensor *tensor, int64_t position)
{
    return tensor->value_type == POLYAD_F32 ? ((const float *)tensor->values)[position]
                                            : ((const double *)tensor->values)[position];
}

static bool is_at(const polyad_tensor *tensor, int64_t entry, const int64_t *place)
{
    for (int n = 0; n < tensor->order; n++) {
        int64_t index = tensor->index_type == POLYAD_I32 ? ((const int32_t *)tensor->indices[n])[entry]
                                                         : ((const int64_t *)tensor->indices[n])[entry];
        if (index - tensor->index_base != place[n])
            return false;
    }
    return true;
}

double value_at(const polyad_tensor *tensor, const int64_t *place)
{
    if (tensor->storage == POLYAD_DENSE_C || tensor->storage == POLYAD_DENSE_FORTRAN) {
        int64_t position = 0;
        for (int step = 0; step < tensor->order; step++) {
            int n = tensor->storage == POLYAD_DENSE_C ? step : tensor->order - 1 - step;
            position = position * tensor->shape[n] + place[n];
        }
        return stored_value(tensor, position);
    }
    double sum = 0;
    bool found = false;
    for (int64_t e = 0; e < tensor->entries; e++)
        if (is_at(tensor, e, place)) {
            sum += stored_value(tensor, e);
            found = true;
        }
    return found || tensor->storage == POLYAD_SPARSE ? sum : NAN;
}

bool next_place(const polyad_tensor *tensor, int64_t *place)
{
    for (int n = tensor->order - 1; n >= 0; place[n--] = 0)
        if (++place[n] < tensor->shape[n])
            return true;
    return false;
}

static void spell(FILE *stream, const polyad_tensor_file *file)
{
    const polyad_tensor *tensor = &file->tensor;
    for (int n = 0; n < tensor->order; n++)
        fprintf(stream, "%" PRId64 "%c", tensor->shape[n], n + 1 < tensor->order ? 'x' : ':');
    int64_t place[POLYAD_MAX_ORDER] = {0};
    do
        fprintf(stream, " %g", value_at(tensor, place));
    while (next_place(tensor, place));
    for (int n = 0; file->labels && n < tensor->order; n++)
        for (int64_t row = 0; file->labels->modes[n] && row < tensor->shape[n]; row++) {
            if (row == 0)
                fprintf(stream, "; mode %d:", n + 1);
            fprintf(stream, " %s", polyad_labels_text(file->labels->modes[n], row));
        }
    if (file->doubt)
        fprintf(stream, "; in doubt");
}

void assert_reads_as(const char *path, const polyad_read_options *options, const char *expected)
{
    polyad_tensor_file file;
    ck_assert_msg(polyad_tensor_read(context, path, options, &file) == POLYAD_OK, "%s, not %s", polyad_error_message(),
                  expected);
    char found[1024] = "";
    FILE *stream = fmemopen(found, sizeof found, "w");
    spell(stream, &file);
    fclose(stream);
    polyad_tensor_file_free(&file);
    ck_assert_str_eq(found, expected);
}

void assert_refused(const char *path, const polyad_read_options *options, const char *words)
{
    polyad_tensor_file file;
    ck_assert_msg(polyad_tensor_read(context, path, options, &file) != POLYAD_OK, "not refused with \"%s\"", words);
    assert_contains(polyad_error_message(), path);
    assert_contains(polyad_error_message(), words);
}

void assert_rows_are(const char *path, const char *expected)
{
    polyad_row_file file;
    assert_ok(polyad_row_file_open(path, &file));
    char found[1024];
    int length = snprintf(found, sizeof found, "%" PRId64 "x%" PRId64 ":", file.rows, file.columns);
    for (int64_t row = 0; row < file.rows; row++) {
        double parts[16];
        assert_ok(polyad_row_file_read(&file, 1, POLYAD_F64, true, parts));
        for (int64_t i = 0; i < 2 * file.columns; i++)
            length += snprintf(found + length, sizeof found - (size_t)length, " %g", parts[i] + 0.0);
    }
    polyad_row_file_close(&file);
    ck_assert_str_eq(found, expected);
}

void add_cases(Suite *suite)
{
    add_text_tests(suite);
    add_binary_tests(suite);
    add_archives_tests(suite);
    add_tables_tests(suite);
    add_models_tests(suite);
    add_round_trip_tests(suite);
    add_command_tests(suite);
}
