#include "cli/report.h"

#include <errno.h>
#include <inttypes.h>
#include <polyad/ranks.h>
#include <string.h>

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

void print_placement(const polyad_context *context, const polyad_placement *placement, polyad_type precision)
{
    int threads = polyad_context_threads(context);
    printf(LABEL "%s (%s), %d thread%s, %s\n", "device", polyad_device_name(placement->device), placement->info.name,
           threads, plural(threads), polyad_type_name(precision));
}

void print_ranks(const polyad_context *context)
{
    if (polyad_context_ranks(context) > 1)
        printf(LABEL "%d\n", "MPI ranks", polyad_context_ranks(context));
}

json_t *placement_json(const polyad_context *context, const polyad_placement *placement, polyad_type precision)
{
    /* clang-format off */
    return json_pack("{ss ss ss si si}",
                     "precision", polyad_type_name(precision),
                     "device", polyad_device_name(placement->device),
                     "device_name", placement->info.name,
                     "threads", polyad_context_threads(context),
                     "mpi_ranks", polyad_context_ranks(context));
    /* clang-format on */
}

void print_phases(phases seconds)
{
    printf(LABEL "read %.3f, prepare %.3f, solve %.3f, write %.3f\n", "seconds", seconds.read, seconds.prepare,
           seconds.solve, seconds.write);
}

json_t *seconds_json(phases seconds, json_t *more)
{
    json_t *all = json_pack("{sf sf sf sf}", "read", seconds.read, "prepare", seconds.prepare, "solve", seconds.solve,
                            "write", seconds.write);
    return json_pack("{so}", "seconds", join_json(all, more));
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
