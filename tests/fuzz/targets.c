#include "tests/fuzz/targets.h"

#include "io/cells.h"
#include "io/matlab/matlab.h"

#include <polyad/qr_io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zip.h>

void require(bool holds, const char *claim)
{
    if (holds)
        return;
    fprintf(stderr, "broken: %s (the last message: %s)\n", claim, polyad_error_message());
    abort();
}

void write_file(const char *path, const uint8_t *bytes, size_t count)
{
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0, "the input can be written");
}

/* The last path that there is takes all that is left; those for which nothing is left are removed. */
static void write_files(const char *const *paths, const uint8_t *bytes, size_t count)
{
    for (const uint8_t *end = bytes + count; *paths; paths++) {
        const uint8_t *divider =
            bytes && paths[1] ? memmem(bytes, (size_t)(end - bytes), FUZZ_DIVIDER, strlen(FUZZ_DIVIDER)) : NULL;
        if (bytes)
            write_file(*paths, bytes, (size_t)((divider ? divider : end) - bytes));
        else
            unlink(*paths);
        bytes = divider ? divider + strlen(FUZZ_DIVIDER) : NULL;
    }
}

void check_message(polyad_status status)
{
    require(status == POLYAD_OK || status == POLYAD_ERROR_MEMORY || strstr(polyad_error_message(), "fuzzed"),
            "a message names the file");
}

/* Touches all of it, so that the sanitizers see arrays that are too short. */
static void check_file(const polyad_tensor_file *file, bool has_values)
{
    const polyad_tensor *tensor = &file->tensor;
    require(file->format && tensor->order >= 2 && tensor->order <= POLYAD_MAX_ORDER, "there are a format and an order");
    for (int n = 0; n < tensor->order; n++) {
        const polyad_labels *labels = file->labels ? file->labels->modes[n] : NULL;
        require(tensor->shape[n] >= 1 && tensor->shape[n] <= POLYAD_MAX_MODE_SIZE, "sizes are within the limits");
        require(!labels || polyad_labels_count(labels) == tensor->shape[n], "each index has a label");
        for (int64_t e = 0; !polyad_is_dense(tensor) && e < tensor->entries; e++)
            require((uint64_t)polyad_index_at(tensor, n, e) < (uint64_t)tensor->shape[n],
                    "indices are within the shape");
    }
    require(!polyad_is_dense(tensor) || tensor->entries == polyad_cell_count(tensor), "a dense tensor is whole");
    (void)polyad_tensor_file_find_repeat(file);
    volatile double value = 0;
    for (int64_t e = 0; has_values && e < tensor->entries; e++)
        value = polyad_value_at(tensor, e);
    (void)value;
}

static void read_rows(const char *path, const polyad_read_options *options)
{
    polyad_row_file file;
    double rows[256];
    polyad_status status = polyad_row_file_open_as(path, options, &file);
    int64_t most = status == POLYAD_OK ? (int64_t)(sizeof rows / sizeof *rows) / 2 / file.columns : 0;
    for (int64_t done = 0; status == POLYAD_OK && most && done < MIN(file.rows, 1000); done += most)
        status = polyad_row_file_read(&file, MIN(most, file.rows - done), POLYAD_F64, true, rows);
    check_message(status);
    polyad_row_file_close(&file);
}

static polyad_status read_places(polyad_context *context, const char *path, polyad_read_options options, bool labelled,
                                 polyad_tensor_file *file)
{
    const polyad_cp_model model = {.order = 2, .shape = {2, 3}};
    polyad_tensor_labels labels = {0};
    int32_t row;
    require(polyad_labels_create(&labels.modes[0]) == POLYAD_OK &&
                polyad_labels_add(labels.modes[0], "a", 1, &row) == POLYAD_OK &&
                polyad_labels_add(labels.modes[0], "=b", 2, &row) == POLYAD_OK,
            "labels can be made");
    options.labels = labelled ? &labels : NULL;
    polyad_status status = polyad_places_read(context, path, &options, &model, file);
    polyad_labels_destroy(labels.modes[0]);
    return status;
}

static void read_path(polyad_context *context, uint8_t bits, const char *path, const char *format)
{
    polyad_read_options options;
    polyad_read_options_init(&options);
    options.format = format;
    options.columns = (bits & (FROM_ZERO | BY_ROWS)) == (FROM_ZERO | BY_ROWS) ? "2:3,x" : NULL;
    options.absent_is_missing = bits & ABSENT_IS_MISSING;
    options.header = bits & HAS_HEADER ? POLYAD_HEADER_PRESENT : POLYAD_HEADER_AUTO;
    options.index_base = bits & FROM_ZERO ? 0 : -1;
    options.element_order = bits & BY_ROWS ? POLYAD_ORDER_ROW : POLYAD_ORDER_OF_FORMAT;
    int purpose = bits & PURPOSE_BITS;
    if (purpose == FOR_ROWS) {
        read_rows(path, &options);
        return;
    }
    polyad_tensor_file file;
    polyad_status status =
        purpose == FOR_PLACES
            ? read_places(context, path, options, bits & ABSENT_IS_MISSING, &file)
            : (purpose == FOR_EITHER ? polyad_file_read : polyad_tensor_read)(context, path, &options, &file);
    check_message(status);
    if (status == POLYAD_OK)
        check_file(&file, purpose != FOR_PLACES);
    polyad_tensor_file_free(&file);
}

/* FROSTT, Tensor Toolbox, Matrix Market, and SPLATT's factors. */
static void read_text(polyad_context *context, uint8_t bits, const uint8_t *file, size_t count)
{
    static const char *const factors[] = {"fuzzed.mode1.mat", "fuzzed.mode2.mat", "fuzzed.lambda.mat",
                                          "fuzzed.mode3.mat", NULL};
    static const char *const single[] = {"fuzzed.tns", NULL};
    bool is_several = bits & FIRST_CHOICE;
    write_files(is_several ? factors : single, file, count);
    read_path(context, bits, is_several ? factors[0] : single[0], is_several ? "factors" : NULL);
}

/* NumPy's .npy; the layouts of SPLATT, BLCO, GenTen and PLANC; and the frames of a MATLAB file. */
static void read_binary(polyad_context *context, uint8_t bits, const uint8_t *file, size_t count)
{
    write_files((const char *[]){"fuzzed.bin", "fuzzed.info", NULL}, file, count);
    read_path(context, bits, "fuzzed.bin", NULL);
}

/* Nearly any change to an archive only breaks its checksum, so the parts are members: a name, a newline, the bytes. */
static void write_archive(const char *path, const uint8_t *bytes, size_t count)
{
    zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    for (const uint8_t *end = bytes + count, *name_end; (name_end = memchr(bytes, '\n', (size_t)(end - bytes)));) {
        const uint8_t *divider = memmem(name_end, (size_t)(end - name_end), FUZZ_DIVIDER, strlen(FUZZ_DIVIDER));
        char name[32];
        snprintf(name, sizeof name, "%.*s", (int)(name_end - bytes), bytes);
        zip_source_t *source =
            zip_source_buffer(zip, name_end + 1, (zip_uint64_t)((divider ? divider : end) - name_end - 1), 0);
        zip_int64_t index = zip_file_add(zip, name, source, 0);
        if (index < 0)
            zip_source_free(source);
        else
            zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_STORE, 0);
        bytes = divider ? divider + strlen(FUZZ_DIVIDER) : end;
    }
    if (zip_close(zip) != 0)
        zip_discard(zip);
}

/* Models, SciPy's sparse kinds and dense arrays in .npz archives. */
static void read_archive(polyad_context *context, uint8_t bits, const uint8_t *file, size_t count)
{
    (bits & FIRST_CHOICE ? write_file : write_archive)("fuzzed.npz", file, count);
    read_path(context, bits, "fuzzed.npz", "npz");
}

/* Tables: dense, coordinates, places and models. */
static void read_table(polyad_context *context, uint8_t bits, const uint8_t *file, size_t count)
{
    const char *format = bits & FIRST_CHOICE ? "table" : "coordinates";
    write_file("fuzzed.csv", file, count);
    read_path(context, bits, "fuzzed.csv", bits & SECOND_CHOICE ? format : NULL);
}

const fuzz_target fuzz_targets[] = {
    {"text", read_text, sow_text},
    {"binary", read_binary, sow_binary},
    {"archive", read_archive, sow_archives},
    {"table", read_table, sow_tables},
    {"ratings", read_fuzzed_ratings, sow_ratings},
    {0},
};

void fuzz_run(const fuzz_target *target, polyad_context *context, const uint8_t *input, size_t count)
{
    if (count == 0)
        return;
    /* The frames of a MATLAB file are checked by polyad, and the rest is parsed by matio. */
    (void)polyad_matlab_check(&(polyad_image){.descriptor = -1, .bytes = input + 1, .count = (int64_t)count - 1});
    if (!memmem(input, MIN(count, 8), "MATLAB", strlen("MATLAB")))
        target->read(context, input[0], input + 1, count - 1);
}
