/* Reading a matrix on several ranks. Each reads its own rows of a plain .npy file; rank 0 deals out any other's. */
#include "io/rows.h"

#include <polyad/ranks.h>
#include <string.h>

static polyad_status open_parts(polyad_context *context, const char *path, const polyad_read_options *options,
                                polyad_row_file *file)
{
    bool is_first = polyad_context_rank(context) == 0;
    POLYAD_TRY(is_first ? polyad_row_file_begin(path, options, polyad_context_ranks(context) > 1, file) : POLYAD_OK);
    bool is_shared = false;
    POLYAD_TRY(polyad_row_file_is_shared(context, path, file, &is_shared));
    polyad_row_file shape = {.rows = file->rows,
                             .columns = file->columns,
                             .is_vector = file->is_vector,
                             .is_complex = file->is_complex,
                             .is_dealt = !is_shared};
    POLYAD_TRY(polyad_ranks_broadcast(context, 0, &shape, sizeof shape));
    if (is_first)
        file->is_dealt = shape.is_dealt;
    else if (shape.is_dealt)
        *file = shape;
    else
        POLYAD_TRY(polyad_row_file_open_as(path, options, file));
    if (file->rows != shape.rows || file->columns != shape.columns || file->is_complex != shape.is_complex ||
        !(shape.is_dealt || polyad_row_file_can_skip(file)))
        return polyad_fail(POLYAD_ERROR_INPUT, "%s is not the same file on every rank", path);
    return POLYAD_OK;
}

polyad_status polyad_row_file_open_parts(polyad_context *context, const char *path, const polyad_read_options *options,
                                         polyad_row_file *file)
{
    *file = (polyad_row_file){0};
    polyad_ranks_begin(context);
    return polyad_ranks_end(context, open_parts(context, path, options, file));
}

struct reading {
    polyad_context *context;
    polyad_row_file *file;
    int64_t count;
    polyad_type type;
    bool as_complex;
    char *whole, *received;
    int64_t *counts;
};

static int64_t rows_before(const struct reading *reading, int rank)
{
    int ranks = polyad_context_ranks(reading->context);
    int64_t extra = reading->count % ranks;
    return reading->count / ranks * rank + (rank < extra ? rank : extra);
}

static polyad_status deal(struct reading *reading, void *rows, int64_t own)
{
    int ranks = polyad_context_ranks(reading->context);
    size_t row_bytes = (size_t)reading->file->columns * polyad_type_size(reading->type) * (reading->as_complex ? 2 : 1);
    POLYAD_TRY(polyad_allocate(&reading->counts, 2 * ranks, sizeof *reading->counts, "rows for other ranks"));
    if (polyad_context_rank(reading->context) == 0) {
        POLYAD_TRY(polyad_allocate(&reading->whole, reading->count, row_bytes, "rows for other ranks"));
        POLYAD_TRY(
            polyad_row_file_read(reading->file, reading->count, reading->type, reading->as_complex, reading->whole));
        for (int rank = 0; rank < ranks; rank++)
            reading->counts[rank] = rows_before(reading, rank + 1) - rows_before(reading, rank);
    }
    POLYAD_TRY(polyad_ranks_exchange(reading->context, row_bytes, reading->whole, reading->counts, &reading->received,
                                     reading->counts + ranks));
    if (own)
        memcpy(rows, reading->received, (size_t)own * row_bytes);
    return POLYAD_OK;
}

static polyad_status read_own(const struct reading *reading, void *rows, int64_t own)
{
    POLYAD_TRY(polyad_row_file_check_left(reading->file, reading->count));
    int64_t before = rows_before(reading, polyad_context_rank(reading->context));
    polyad_row_file_skip(reading->file, before);
    POLYAD_TRY(polyad_row_file_read(reading->file, own, reading->type, reading->as_complex, rows));
    polyad_row_file_skip(reading->file, reading->count - before - own);
    return POLYAD_OK;
}

polyad_status polyad_row_file_read_part(polyad_context *context, polyad_row_file *file, int64_t count, polyad_type type,
                                        bool as_complex, void *rows, int64_t *own_count)
{
    struct reading reading = {.context = context, .file = file, .count = count, .type = type, .as_complex = as_complex};
    int rank = polyad_context_rank(context);
    *own_count = rows_before(&reading, rank + 1) - rows_before(&reading, rank);
    if (polyad_context_ranks(context) == 1)
        return polyad_row_file_read(file, count, type, as_complex, rows);
    polyad_ranks_begin(context);
    polyad_status status = polyad_ranks_end(context, file->is_dealt ? deal(&reading, rows, *own_count)
                                                                    : read_own(&reading, rows, *own_count));
    polyad_free(reading.whole);
    polyad_free(reading.received);
    polyad_free(reading.counts);
    return status;
}
