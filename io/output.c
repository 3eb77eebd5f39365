#include "io/output.h"

#include "io/cells.h"
#include "io/input.h"
#include "io/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 1 << 17,
    CHUNK_LINES = 1 << 11,
    BATCH_CHUNKS = 1 << 6,
    PRINTING_BYTES = 500 /* printing a line takes as long as passing over so many */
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

static void pass_on(polyad_output *output, const char *bytes, size_t count)
{
    for (size_t done = 0, piece; done < count && !output->error; done += piece) {
        piece = MIN(count - done, POLYAD_WRITEBACK_BYTES - (size_t)output->passed % POLYAD_WRITEBACK_BYTES);
        if (gzfwrite(bytes + done, 1, piece, output->stream) != piece)
            output->error = errno ? errno : EIO;
        output->passed += (int64_t)piece;
        if (output->is_draft && output->passed % POLYAD_WRITEBACK_BYTES == 0)
            polyad_start_writeback(output->descriptor);
    }
}

static void pass_held(polyad_output *output)
{
    pass_on(output, output->bytes, output->held);
    output->held = 0;
}

/* Where so many bytes can be put next. */
static char *make_room(polyad_output *output, size_t count)
{
    if (count > sizeof output->bytes - output->held)
        pass_held(output);
    return output->bytes + output->held;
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
                            .is_draft = strcmp(path, "-") != 0};
    if (!output.stream) {
        close(descriptor);
        return system_failure(ENOMEM);
    }
    gzbuffer(output.stream, BUFFER_BYTES);
    polyad_status status = write_in_plain_locale(work, &output);
    pass_held(&output);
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
    char *room = make_room(output, count);
    if (count > sizeof output->bytes) {
        pass_on(output, bytes, count);
        return;
    }
    memcpy(room, bytes, count);
    output->held += count;
}

void polyad_put_text(polyad_output *output, const char *format, ...)
{
    const size_t most = sizeof output->bytes / 2;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(make_room(output, most), most, format, arguments);
    va_end(arguments);
    if (length >= 0 && (size_t)length < most)
        output->held += (size_t)length;
    else if (!output->error)
        output->error = EOVERFLOW;
}

/* Returns the end. */
static char *spell_field(char *text, double value, int digits, char after)
{
    text += polyad_spell_real(value, digits, text);
    *text = after;
    return text + 1;
}

void polyad_put_real(polyad_output *output, double value, char after)
{
    output->held =
        (size_t)(spell_field(make_room(output, POLYAD_REAL_BYTES), value, DBL_DECIMAL_DIG, after) - output->bytes);
}

void polyad_put_word(polyad_output *output, int bytes, int64_t value)
{
    uint32_t narrow = (uint32_t)value;
    if (bytes == sizeof narrow)
        polyad_put(output, &narrow, sizeof narrow);
    else
        polyad_put(output, &value, sizeof value);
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

polyad_status polyad_put_column_doubles(polyad_output *output, const polyad_tensor *dense)
{
    POLYAD_TRY(polyad_output_require_room(output, (double)polyad_cell_count(dense) * sizeof(double)));
    double values[CHUNK_LINES];
    for (int64_t first = 0, cells = polyad_cell_count(dense); first < cells && !output->error; first += CHUNK_LINES) {
        int64_t count = MIN(cells - first, CHUNK_LINES);
        polyad_gather_cells(dense, POLYAD_DENSE_FORTRAN, first, count, values);
        polyad_put(output, values, (size_t)count * sizeof *values);
    }
    return POLYAD_OK;
}

typedef struct printing {
    const polyad_tensor *tensor;
    /* Spells the lines from `first` to before `end`, and returns the end of their text. */
    char *(*spell_lines)(const struct printing *job, int64_t first, int64_t end, char *text);
    int64_t lines;
    int digits;
    size_t line_bytes;
    int64_t first_chunk;
    char *text;
    size_t lengths[BATCH_CHUNKS];
} printing;

static char *text_of_chunk(const printing *job, int64_t index)
{
    return job->text + (size_t)index * CHUNK_LINES * job->line_bytes;
}

static polyad_status print_chunk(void *argument, int64_t index)
{
    printing *job = argument;
    char *text = text_of_chunk(job, index);
    int64_t first = (job->first_chunk + index) * CHUNK_LINES;
    job->lengths[index] = (size_t)(job->spell_lines(job, first, MIN(first + CHUNK_LINES, job->lines), text) - text);
    return POLYAD_OK;
}

static polyad_status put_lines(polyad_context *context, polyad_output *output, printing job)
{
    int64_t chunks = howmany(job.lines, CHUNK_LINES);
    polyad_status status =
        polyad_allocate(&job.text, MIN(chunks, BATCH_CHUNKS), CHUNK_LINES * job.line_bytes, "the text");
    for (; job.first_chunk < chunks && status == POLYAD_OK && !output->error; job.first_chunk += BATCH_CHUNKS) {
        int64_t count = MIN(chunks - job.first_chunk, BATCH_CHUNKS);
        status = polyad_for_each(context, "print entries", count, PRINTING_BYTES * CHUNK_LINES * (double)count,
                                 print_chunk, &job);
        for (int64_t c = 0; c < count && status == POLYAD_OK; c++)
            polyad_put(output, text_of_chunk(&job, c), job.lengths[c]);
    }
    polyad_free(job.text);
    return status;
}

static char *spell_cells(const printing *job, int64_t first, int64_t end, char *text)
{
    /* Gathered first, so that their cache misses overlap. */
    double values[CHUNK_LINES];
    polyad_gather_cells(job->tensor, POLYAD_DENSE_FORTRAN, first, end - first, values);
    for (int64_t i = 0; i < end - first; i++)
        text = spell_field(text, values[i], job->digits, '\n');
    return text;
}

polyad_status polyad_put_column_lines(polyad_context *context, polyad_output *output, const polyad_tensor *dense)
{
    return put_lines(
        context, output,
        (printing){dense, spell_cells, polyad_cell_count(dense), DBL_DECIMAL_DIG, .line_bytes = POLYAD_REAL_BYTES});
}

static char *spell_entries(const printing *job, int64_t first, int64_t end, char *text)
{
    const polyad_tensor *sparse = job->tensor;
    for (int64_t e = first; e < end; e++) {
        for (int n = 0; n < sparse->order; n++)
            text = spell_field(text, (double)(polyad_index_at(sparse, n, e) + 1), DBL_DECIMAL_DIG, ' ');
        text = spell_field(text, polyad_value_at(sparse, e), job->digits, '\n');
    }
    return text;
}

polyad_status polyad_put_entry_lines(polyad_context *context, polyad_output *output, const polyad_tensor *sparse,
                                     int digits)
{
    size_t line_bytes = (size_t)sparse->order * sizeof "2147483647" + POLYAD_REAL_BYTES;
    return put_lines(context, output,
                     (printing){sparse, spell_entries, sparse->entries, digits, .line_bytes = line_bytes});
}
