/* Reading a matrix on several ranks. Each reads its own rows of a plain .npy file; rank 0 deals out any other's. */
#include "io/rows.h"

#include <polyad/ranks.h>
#include <string.h>
#include <sys/param.h>

enum {
    SLICE_ELEMENTS = 1 << 17
};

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
    char *slice;
    int64_t *counts;
};

static int64_t rows_before(const struct reading *reading, int rank)
{
    int ranks = polyad_context_ranks(reading->context);
    int64_t extra = reading->count % ranks;
    return reading->count / ranks * rank + (rank < extra ? rank : extra);
}

static size_t row_bytes_of(const struct reading *reading)
{
    return (size_t)reading->file->columns * polyad_type_size(reading->type) * (reading->as_complex ? 2 : 1);
}

/* Of the rows from `first` to `end`, appends this rank's to `*rows`. */
static polyad_status deal_slice(const struct reading *reading, int64_t first, int64_t end, char **rows)
{
    int ranks = polyad_context_ranks(reading->context);
    if (polyad_context_rank(reading->context) == 0) {
        POLYAD_TRY(
            polyad_row_file_read(reading->file, end - first, reading->type, reading->as_complex, reading->slice));
        for (int rank = 0; rank < ranks; rank++) {
            int64_t begin = MAX(first, rows_before(reading, rank)), stop = MIN(end, rows_before(reading, rank + 1));
            reading->counts[rank] = MAX(stop - begin, 0);
        }
    }
    char *received;
    POLYAD_TRY(polyad_ranks_exchange(reading->context, row_bytes_of(reading), reading->slice, reading->counts,
                                     &received, reading->counts + ranks));
    if (reading->counts[ranks])
        *rows = mempcpy(*rows, received, (size_t)reading->counts[ranks] * row_bytes_of(reading));
    polyad_free(received);
    return POLYAD_OK;
}

/* The count grows with the ranks, so rank 0 has only a slice of it at a time. */
static polyad_status deal(struct reading *reading, char *rows)
{
    int ranks = polyad_context_ranks(reading->context);
    int64_t most = SLICE_ELEMENTS / reading->file->columns + 1;
    POLYAD_TRY(polyad_allocate(&reading->counts, 2 * ranks, sizeof *reading->counts, "rows for other ranks"));
    if (polyad_context_rank(reading->context) == 0) {
        POLYAD_TRY(polyad_row_file_check_left(reading->file, reading->count));
        POLYAD_TRY(polyad_allocate(&reading->slice, most, row_bytes_of(reading), "rows for other ranks"));
    }
    for (int64_t first = 0; first < reading->count; first += most)
        POLYAD_TRY(deal_slice(reading, first, MIN(first + most, reading->count), &rows));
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
    polyad_status status =
        polyad_ranks_end(context, file->is_dealt ? deal(&reading, rows) : read_own(&reading, rows, *own_count));
    polyad_free(reading.slice);
    polyad_free(reading.counts);
    return status;
}
