#include "cli/report.h"

#include "cli/common.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static const double seconds_between_progress = 0.1;

static double progress_due;
static bool progress_shown;

static void print_line(const char *prefix, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

static void print_line(const char *prefix, const char *format, va_list arguments)
{
    clear_progress();
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void note(const char *format, ...)
{
    if (common.quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_line("polyad: ", format, arguments);
    va_end(arguments);
}

void warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("polyad: warning: ", format, arguments);
    va_end(arguments);
}

void show_progress(const char *format, ...)
{
    double now = polyad_clock();
    if (common.quiet || now < progress_due)
        return;
    progress_due = now + seconds_between_progress;
    if (!isatty(STDERR_FILENO))
        return;
    char line[80]; /* a line that wraps could not be erased */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, ERASE_LINE "%s", line);
    progress_shown = true;
}

void clear_progress(void)
{
    if (progress_shown)
        fputs(ERASE_LINE, stderr);
    progress_shown = false;
}

const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

bool is_dense(const polyad_tensor *tensor)
{
    return tensor->storage == POLYAD_DENSE_C || tensor->storage == POLYAD_DENSE_FORTRAN;
}

static void describe_format(FILE *stream, const polyad_tensor_file *file)
{
    const polyad_tensor *tensor = &file->tensor;
    fprintf(stream, LABEL "%s, ", "format", file->format);
    if (is_dense(tensor))
        fprintf(stream, "dense, %s in %s order\n", polyad_type_name(tensor->value_type),
                tensor->storage == POLYAD_DENSE_C ? "C" : "Fortran");
    else
        fprintf(stream, "%d-based%s\n", tensor->index_base,
                tensor->storage == POLYAD_OBSERVED ? ", absent entries are missing" : "");
}

void warn_of_doubt(const char *path, const char *doubt)
{
    if (doubt)
        warning("%s: %s", input_name(path), doubt);
}

/* A disk that is full for a while is no reason to lose the run. */
void warn_of_lost_checkpoint(polyad_status status)
{
    static bool last_failed;
    if (status != POLYAD_OK && !last_failed)
        warning("%s; going on without this checkpoint", polyad_error_message());
    last_failed = status != POLYAD_OK;
}

static bool is_labelled(const polyad_tensor_file *file, int mode)
{
    return file->labelled_modes >> mode & 1;
}

void describe_shape(FILE *stream, const polyad_tensor_file *file)
{
    fprintf(stream, LABEL, "shape");
    for (int n = 0; n < file->tensor.order; n++)
        fprintf(stream, "%s%" PRId64 "%s", n ? " x " : "", file->tensor.shape[n],
                is_labelled(file, n) ? " labels" : "");
    fputc('\n', stream);
}

json_t *labelled_modes_json(const polyad_tensor_file *file)
{
    json_t *modes = json_array();
    for (int n = 0; n < file->tensor.order; n++)
        if (is_labelled(file, n))
            json_array_append_new(modes, json_integer(n + 1));
    return modes;
}

void describe_tensor(FILE *stream, const polyad_tensor_file *file, const polyad_tensor_summary *summary)
{
    const polyad_tensor *tensor = &file->tensor;
    describe_format(stream, file);
    describe_shape(stream, file);
    fprintf(stream, LABEL "%" PRId64, "entries", summary->entries);
    if (summary->duplicates)
        fprintf(stream, ", after summing %" PRId64 " duplicate%s", summary->duplicates, plural(summary->duplicates));
    if (file->replaced)
        fprintf(stream, ", after replacing %" PRId64 " by a later rating", file->replaced);
    if (summary->missing)
        fprintf(stream, "\n" LABEL "%" PRId64 " NaN", "missing", summary->missing);
    if (summary->negatives)
        fprintf(stream, "\n" LABEL "%" PRId64, "negative", summary->negatives);
    fprintf(stream, "\n" LABEL, "empty slices");
    const char *separator = "";
    for (int n = 0; n < tensor->order; n++)
        if (summary->empty_slices[n]) {
            fprintf(stream, "%s%" PRId64 " in mode %d", separator, summary->empty_slices[n], n + 1);
            separator = ", ";
        }
    fprintf(stream, "%s\n" LABEL "%.10g\n", *separator ? "" : "none", "norm", summary->norm);
}

json_t *json_finite(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_reals(const double *values, int64_t count)
{
    json_t *array = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(array, json_finite(values[i]));
    return array;
}

json_t *json_integers(const int64_t *values, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, json_integer(values[i]));
    return array;
}

json_t *json_path(const char *path)
{
    json_t *string = json_string(path);
    char *copy = string ? NULL : strdup(path);
    if (!copy)
        return string;
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c > 0x7f)
            *c = '?';
    string = json_string(copy);
    free(copy);
    return string;
}

json_t *tensor_json(const char *path, const polyad_tensor_file *file, const polyad_tensor_summary *summary)
{
    const polyad_tensor *tensor = &file->tensor;
    /* clang-format off */
    return json_pack("{so ss sb so ss si so sI sI sI sI so so}",
                     "file", json_path(path),
                     "format", file->format,
                     "dense", is_dense(tensor),
                     "labelled_modes", labelled_modes_json(file),
                     "absent", tensor->storage == POLYAD_OBSERVED ? "missing" : "zero",
                     "index_base", tensor->index_base,
                     "shape", json_integers(tensor->shape, tensor->order),
                     "entries", (json_int_t)summary->entries,
                     "duplicates", (json_int_t)summary->duplicates + file->replaced,
                     "missing", (json_int_t)summary->missing,
                     "negatives", (json_int_t)summary->negatives,
                     "empty_slices", json_integers(summary->empty_slices, tensor->order),
                     "norm", json_finite(summary->norm));
    /* clang-format on */
}

json_t *join_json(json_t *object, json_t *more)
{
    if (json_object_update_new(object, more) == 0)
        return object;
    json_decref(object);
    return NULL;
}

polyad_status print_json(json_t *object, json_t *more)
{
    json_t *joined = join_json(object, more);
    char *text = json_dumps(joined, 0);
    json_decref(joined);
    if (!text)
        return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory for the JSON report");
    puts(text);
    free(text);
    return POLYAD_OK;
}

void put_number(FILE *stream, double value, int digits)
{
    char text[POLYAD_REAL_BYTES];
    fwrite_unlocked(text, 1, polyad_spell_real(value + 0.0, digits, text), stream);
}

polyad_status flush_results(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return polyad_fail(POLYAD_ERROR_FILE, "cannot write to standard output: %s", strerror(errno));
    return POLYAD_OK;
}
