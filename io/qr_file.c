/* Writing the results of a sliding QR. A .npz holds one array after another, so each first grows in its own file. */
#include <polyad/qr_io.h>

#include "io/npz.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <polyad/ranks.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum array_id {
    R,
    PERMUTATION,
    RANK,
    FINITE,
    Q,
    SOLUTION,
    WEIGHTS,
    ARRAY_COUNT
};

static const int64_t format_version = 1;

struct polyad_qr_file {
    polyad_qr_options options;
    int64_t windows, appended;
    size_t element_bytes;
    FILE *spools[ARRAY_COUNT]; /* each a whole .npy in the end; NULL for an array that is left out */
    struct {
        char *bytes;
        size_t length;
    } memories[ARRAY_COUNT]; /* that hold the spools if the path is empty */
    char path[];
};

/* What one window adds to an array. A size of 0 is an axis that it does not have. */
struct layout {
    const char *name;
    bool is_wanted;
    char kind;
    size_t element_bytes;
    int64_t rows, columns;
};

static struct layout layout_of(const polyad_qr_file *file, const polyad_qr_file_shape *shape, enum array_id array)
{
    const polyad_qr_options *options = &file->options;
    char kind = options->is_complex ? 'c' : 'f';
    int64_t size = options->columns;
    const struct layout layouts[ARRAY_COUNT] = {
        [R] = {"R", options->with_r, kind, file->element_bytes, size, size},
        [PERMUTATION] = {"perm", true, 'i', sizeof(int32_t), size, 0},
        [RANK] = {"rank", true, 'i', sizeof(int64_t), 0, 0},
        [FINITE] = {"finite", true, 'b', sizeof(bool), 0, 0},
        [Q] = {"Q", options->with_q, kind, file->element_bytes, options->window, size},
        [SOLUTION] = {"solution", options->right_hand_sides > 0, kind, file->element_bytes, size,
                      shape->side_is_vector && options->right_hand_sides == 1 ? 0 : options->right_hand_sides},
        [WEIGHTS] = {"weights", options->steering_count > 0, kind, file->element_bytes, size,
                     shape->steering_is_vector && options->steering_count == 1 ? 0 : options->steering_count}};
    return layouts[array];
}

static polyad_status cannot_write(const polyad_qr_file *file)
{
    if (!*file->path)
        return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory for the results that wait for rank 0");
    return polyad_fail(POLYAD_ERROR_FILE, "cannot write %s: %s", file->path, strerror(errno));
}

/* Beside the file, because the folder for temporary files is often in memory. */
static polyad_status open_spool(const polyad_qr_file *file, FILE **spool)
{
    char name[PATH_MAX];
    const char *slash = strrchr(file->path, '/');
    snprintf(name, sizeof name, "%.*s.polyad-XXXXXX", slash ? (int)(slash + 1 - file->path) : 0, file->path);
    int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor < 0)
        return cannot_write(file);
    unlink(name);
    *spool = fdopen(descriptor, "w+b");
    polyad_status status = *spool ? POLYAD_OK : cannot_write(file);
    if (!*spool)
        close(descriptor);
    return status;
}

static polyad_status begin_array(polyad_qr_file *file, struct layout layout, FILE **spool)
{
    POLYAD_TRY(open_spool(file, spool));
    const int64_t shape[] = {file->windows, layout.rows, layout.columns};
    char header[POLYAD_NPY_HEADER_BYTES];
    size_t length = polyad_npy_format_header_of(layout.kind, layout.element_bytes,
                                                1 + (layout.rows > 0) + (layout.columns > 0), shape, header);
    return fwrite(header, 1, length, *spool) == length ? POLYAD_OK : cannot_write(file);
}

static polyad_status begin_arrays(polyad_qr_file *file, const polyad_qr_file_shape *shape)
{
    double bytes = 0;
    for (enum array_id array = 0; array < ARRAY_COUNT; array++) {
        struct layout layout = layout_of(file, shape, array);
        if (!layout.is_wanted)
            continue;
        POLYAD_TRY(begin_array(file, layout, &file->spools[array]));
        bytes += (double)file->windows * (double)layout.element_bytes * (double)(layout.rows ? layout.rows : 1) *
                 (double)(layout.columns ? layout.columns : 1);
    }
    struct statvfs disk;
    if (fstatvfs(fileno(file->spools[RANK]), &disk) != 0 || !disk.f_blocks)
        return POLYAD_OK;
    double room = (double)disk.f_bavail * (double)disk.f_frsize;
    if (2 * bytes > room)
        return polyad_fail(POLYAD_ERROR_FILE,
                           "cannot write %s: it takes %.3g GB, and twice that meanwhile, but %.3g GB are free",
                           file->path, bytes / 1e9, room / 1e9);
    return POLYAD_OK;
}

static polyad_status begin_in_memory(polyad_qr_file *file, const polyad_qr_file_shape *shape)
{
    for (enum array_id array = 0; array < ARRAY_COUNT; array++) {
        if (!layout_of(file, shape, array).is_wanted)
            continue;
        file->spools[array] = open_memstream(&file->memories[array].bytes, &file->memories[array].length);
        if (!file->spools[array])
            return cannot_write(file);
    }
    return POLYAD_OK;
}

polyad_status polyad_qr_file_create(const char *path, const polyad_qr_options *options,
                                    const polyad_qr_file_shape *shape, polyad_qr_file **file)
{
    *file = NULL;
    if (!options || !shape || shape->windows < 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the options or the shape are NULL, or the windows are negative");
    POLYAD_TRY(path ? polyad_check_writable(path) : POLYAD_OK);
    path = path ? path : "";
    polyad_qr_file *made = NULL;
    POLYAD_TRY(polyad_allocate(&made, 1, sizeof *made + strlen(path) + 1, "a file of results"));
    memcpy(made->path, path, strlen(path) + 1);
    made->options = *options;
    made->windows = shape->windows;
    made->element_bytes = polyad_type_size(options->type) * (options->is_complex ? 2 : 1);
    polyad_status status = *path ? begin_arrays(made, shape) : begin_in_memory(made, shape);
    if (status == POLYAD_OK)
        *file = made;
    else
        polyad_qr_file_destroy(made);
    return status;
}

static void put_rows(const polyad_qr_file *file, enum array_id array, const char *first, int64_t rows, int64_t stride)
{
    for (int64_t i = 0; file->spools[array] && i < rows; i++)
        fwrite_unlocked(first + (size_t)(i * stride) * file->element_bytes, file->element_bytes,
                        (size_t)file->options.columns, file->spools[array]);
}

/* NumPy has a solution in each column. */
static void put_as_columns(const polyad_qr_file *file, enum array_id array, const char *first, int64_t rows,
                           int64_t stride)
{
    for (int64_t j = 0; rows && j < file->options.columns; j++)
        for (int64_t i = 0; i < rows; i++)
            fwrite_unlocked(first + (size_t)(i * stride + j) * file->element_bytes, file->element_bytes, 1,
                            file->spools[array]);
}

polyad_status polyad_qr_file_append(polyad_qr_file *file, const polyad_qr_window *window)
{
    const polyad_qr_options *options = &file->options;
    put_rows(file, R, window->r, options->columns, window->r_stride);
    put_rows(file, Q, window->q, options->window, window->stride);
    put_as_columns(file, SOLUTION, window->solutions, options->right_hand_sides, window->stride);
    put_as_columns(file, WEIGHTS, window->weights, options->steering_count, window->stride);
    fwrite_unlocked(window->permutation, sizeof(int32_t), (size_t)options->columns, file->spools[PERMUTATION]);
    fwrite_unlocked(&window->rank, sizeof window->rank, 1, file->spools[RANK]);
    fwrite_unlocked(&window->finite, sizeof window->finite, 1, file->spools[FINITE]);
    file->appended++;
    for (enum array_id array = 0; array < ARRAY_COUNT; array++)
        if (file->spools[array] && ferror_unlocked(file->spools[array]))
            return cannot_write(file);
    return POLYAD_OK;
}

/* `counts` has room for two numbers for each rank, and the first half is zero. */
static polyad_status move_array(polyad_context *context, polyad_qr_file *file, int sender, enum array_id array,
                                int64_t *counts)
{
    FILE *spool = file->spools[array];
    bool sends = polyad_context_rank(context) == sender;
    if (sends && fflush(spool) != 0)
        return cannot_write(file);
    counts[0] = sends ? ftello(spool) : 0;
    int64_t *received_counts = counts + polyad_context_ranks(context);
    char *received = NULL;
    POLYAD_TRY(polyad_ranks_exchange(context, 1, file->memories[array].bytes, counts, &received, received_counts));
    fwrite(received, 1, (size_t)received_counts[sender], spool);
    polyad_free(received);
    if (ferror(spool))
        return cannot_write(file);
    if (sends)
        rewind(spool);
    return POLYAD_OK;
}

/* One rank at a time, so that rank 0 needs no more memory than any other. */
static polyad_status move_windows(polyad_context *context, polyad_qr_file *file, int64_t *counts)
{
    bool is_first = polyad_context_rank(context) == 0;
    if (is_first != (*file->path != 0))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the file must have a path on rank 0, and none on the others");
    for (int sender = 1; sender < polyad_context_ranks(context); sender++)
        for (enum array_id array = 0; array < ARRAY_COUNT; array++)
            POLYAD_TRY(file->spools[array] ? move_array(context, file, sender, array, counts) : POLYAD_OK);
    POLYAD_TRY(polyad_ranks_reduce(context, POLYAD_SUM, POLYAD_I64, &file->appended, 1));
    file->appended *= is_first;
    return POLYAD_OK;
}

polyad_status polyad_qr_file_gather(polyad_context *context, polyad_qr_file *file)
{
    int64_t *counts = NULL;
    polyad_ranks_begin(context);
    polyad_status status = polyad_allocate(&counts, 2 * polyad_context_ranks(context), sizeof *counts, "counts");
    status = polyad_ranks_end(context, status == POLYAD_OK ? move_windows(context, file, counts) : status);
    polyad_free(counts);
    return status;
}

polyad_status polyad_qr_file_commit(polyad_qr_file *file)
{
    if (!*file->path)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a file without a path cannot be committed");
    if (file->appended != file->windows)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "%s was to hold %" PRId64 " windows, but was given %" PRId64,
                           file->path, file->windows, file->appended);
    polyad_npz_item items[ARRAY_COUNT + 2] = {{"format_version", POLYAD_I64, .elements = &format_version}};
    FILE *spools[ARRAY_COUNT + 2] = {NULL};
    polyad_npz_item *item = items + 1;
    for (enum array_id array = 0; array < ARRAY_COUNT; array++) {
        if (!file->spools[array])
            continue;
        if (fflush(file->spools[array]) != 0 || ferror(file->spools[array]))
            return cannot_write(file);
        snprintf(item->name, sizeof item->name, "%s", layout_of(file, &(polyad_qr_file_shape){0}, array).name);
        spools[item++ - items] = file->spools[array];
    }
    return polyad_npz_write_from(file->path, items, spools);
}

void polyad_qr_file_destroy(polyad_qr_file *file)
{
    for (enum array_id array = 0; file && array < ARRAY_COUNT; array++) {
        if (file->spools[array])
            fclose(file->spools[array]);
        free(file->memories[array].bytes);
    }
    polyad_free(file);
}
