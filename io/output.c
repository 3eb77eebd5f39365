#include "io/output.h"

#include "io/cells.h"
#include "io/input.h"
#include "io/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 1 << 17,
    CHUNK_ENTRIES = 1 << 11,
    BATCH_CHUNKS = 1 << 7,
    PRINTING_BYTES = 2000 /* printing an entry takes as long as passing over so many */
};

typedef struct task {
    const char *const *paths;
    polyad_output_writer *writer;
    const void *content;
} task;

static polyad_status system_failure(int error)
{
    return polyad_fail(POLYAD_ERROR_FILE, "%s", strerror(error));
}

static polyad_status write_in_plain_locale(const task *work, polyad_output *output)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return system_failure(errno);
    locale_t earlier = uselocale(plain);
    polyad_status status = work->writer(output, work->content);
    uselocale(earlier);
    freelocale(plain);
    return status;
}

/* Takes the descriptor, which is negative if it could not be opened. */
static polyad_status write_to(int descriptor, int index, const task *work)
{
    if (descriptor < 0)
        return system_failure(errno);
    const char *path = work->paths[index];
    polyad_output output = {gzdopen(descriptor, path[polyad_unpacked_length(path)] ? "wb" : "wbT"), descriptor, index,
                            0};
    if (!output.stream) {
        close(descriptor);
        return system_failure(ENOMEM);
    }
    gzbuffer(output.stream, BUFFER_BYTES);
    polyad_status status = write_in_plain_locale(work, &output);
    if (gzclose(output.stream) != Z_OK && !output.error)
        output.error = errno ? errno : EIO;
    return status == POLYAD_OK && output.error ? system_failure(output.error) : status;
}

static polyad_status write_draft(const char *draft, int index, const void *content)
{
    return write_to(open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE), index, content);
}

polyad_status polyad_output_write_all(const char *const *paths, int count, polyad_output_writer *writer,
                                      const void *content)
{
    return polyad_replace_files(paths, count, write_draft, &(task){paths, writer, content});
}

polyad_status polyad_output_write(const char *path, polyad_output_writer *writer, const void *content)
{
    if (strcmp(path, "-") != 0)
        return polyad_output_write_all(&path, 1, writer, content);
    polyad_status status = write_to(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), 0, &(task){&path, writer, content});
    return status == POLYAD_OK ? status
                               : polyad_fail(status, "cannot write standard output: %s", polyad_error_message());
}

polyad_status polyad_output_require_room(const polyad_output *output, double bytes)
{
    struct stat file;
    struct statvfs disk;
    if (!gzdirect(output->stream) || fstat(output->descriptor, &file) != 0 || !S_ISREG(file.st_mode) ||
        fstatvfs(output->descriptor, &disk) != 0 || !disk.f_blocks)
        return POLYAD_OK;
    double room = (double)disk.f_bavail * (double)disk.f_frsize;
    if (bytes > room)
        return polyad_fail(POLYAD_ERROR_FILE, "it needs %.1f GB, but the disk has %.1f GB free", bytes / 1e9,
                           room / 1e9);
    return POLYAD_OK;
}

void polyad_put(polyad_output *output, const void *bytes, size_t count)
{
    if (!output->error && gzfwrite(bytes, 1, count, output->stream) != count)
        output->error = errno ? errno : EIO;
}

void polyad_put_text(polyad_output *output, const char *format, ...)
{
    if (output->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    if (gzvprintf(output->stream, format, arguments) < 0)
        output->error = errno ? errno : EIO;
    va_end(arguments);
}

void polyad_put_real(polyad_output *output, double value, char after)
{
    polyad_put_text(output, "%.*g%c", DBL_DECIMAL_DIG, isnan(value) ? NAN : value, after);
}

void polyad_put_word(polyad_output *output, int bytes, int64_t value)
{
    uint32_t narrow = (uint32_t)value;
    polyad_put(output, bytes == sizeof narrow ? (const void *)&narrow : &value, (size_t)bytes);
}

void polyad_put_double(polyad_output *output, double value)
{
    polyad_put(output, &value, sizeof value);
}

void polyad_put_shape(polyad_output *output, int order, const int64_t *shape)
{
    for (int n = 0; n < order; n++)
        polyad_put_text(output, "%" PRId64 "%c", shape[n], n + 1 < order ? ' ' : '\n');
}

void polyad_put_rows(polyad_output *output, const void *values, polyad_type type, int64_t rows, int64_t columns)
{
    for (int64_t i = 0; i < rows * columns && !output->error; i++)
        polyad_put_real(output, polyad_real_at(values, type, i), (i + 1) % columns ? ' ' : '\n');
}

void polyad_put_column_lines(polyad_output *output, const polyad_tensor *dense)
{
    polyad_walk walk = polyad_walk_begin(dense, POLYAD_DENSE_FORTRAN);
    for (; !walk.ended && !output->error; polyad_walk_on(&walk))
        polyad_put_real(output, polyad_value_at(dense, walk.position), '\n');
}

polyad_status polyad_put_column_doubles(polyad_output *output, const polyad_tensor *dense)
{
    POLYAD_TRY(polyad_output_require_room(output, (double)polyad_cell_count(dense) * sizeof(double)));
    polyad_walk walk = polyad_walk_begin(dense, POLYAD_DENSE_FORTRAN);
    for (; !walk.ended && !output->error; polyad_walk_on(&walk))
        polyad_put_double(output, polyad_value_at(dense, walk.position));
    return POLYAD_OK;
}

typedef struct printing {
    const polyad_tensor *sparse;
    int digits;
    locale_t plain;
    int64_t first_chunk;
    char *text;
    size_t room; /* for each chunk */
    size_t lengths[BATCH_CHUNKS];
} printing;

static polyad_status print_chunk(void *argument, int64_t index)
{
    printing *job = argument;
    const polyad_tensor *sparse = job->sparse;
    char *text = job->text + (size_t)index * job->room;
    int64_t first = (job->first_chunk + index) * CHUNK_ENTRIES;
    size_t length = 0;
    locale_t earlier = uselocale(job->plain);
    for (int64_t e = first; e < MIN(first + CHUNK_ENTRIES, sparse->entries); e++) {
        for (int n = 0; n < sparse->order; n++)
            length +=
                (size_t)snprintf(text + length, job->room - length, "%" PRId64 " ", polyad_index_at(sparse, n, e) + 1);
        length +=
            (size_t)snprintf(text + length, job->room - length, "%.*g\n", job->digits, polyad_value_at(sparse, e));
    }
    uselocale(earlier);
    job->lengths[index] = length;
    return POLYAD_OK;
}

polyad_status polyad_put_entry_lines(polyad_context *context, polyad_output *output, const polyad_tensor *sparse,
                                     int digits)
{
    size_t line_bytes = (size_t)sparse->order * sizeof "2147483647" + sizeof "-1.2345678901234567e-308\n";
    printing job = {sparse, digits, uselocale((locale_t)0), .room = CHUNK_ENTRIES * line_bytes};
    int64_t chunks = howmany(sparse->entries, CHUNK_ENTRIES);
    polyad_status status = polyad_allocate(&job.text, MIN(chunks, BATCH_CHUNKS), job.room, "the text");
    for (; job.first_chunk < chunks && status == POLYAD_OK && !output->error; job.first_chunk += BATCH_CHUNKS) {
        int64_t count = MIN(chunks - job.first_chunk, BATCH_CHUNKS);
        status = polyad_for_each(context, "print entries", count, PRINTING_BYTES * CHUNK_ENTRIES * (double)count,
                                 print_chunk, &job);
        for (int64_t c = 0; c < count && status == POLYAD_OK; c++)
            polyad_put(output, job.text + (size_t)c * job.room, job.lengths[c]);
    }
    polyad_free(job.text);
    return status;
}
