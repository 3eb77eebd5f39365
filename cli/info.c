#include "cli/command.h"
#include "cli/common.h"
#include "cli/files.h"
#include "cli/report.h"

#include <inttypes.h>
#include <math.h>
#include <polyad/als_io.h>
#include <polyad/sizes.h>

/* What the command, its libraries and its workers take before any data. */
static const double program_bytes = 18e6;

static int64_t rank;

static const command_option info_options[] = {
    {"rank", "R", "also give the memory that cp will need at this rank", .integer = &rank, .least = 1,
     .most = POLYAD_MAX_RANK},
    {"precision", "f64|f32", "of that run (f64)", .choice = &common.precision},
    {0},
};

static polyad_status report_tensor(polyad_context *context, const char *path, const polyad_tensor_file *file)
{
    polyad_tensor_summary summary;
    POLYAD_TRY(blame_tensor(polyad_tensor_summarize(context, &file->tensor, &summary), path, file));
    double bytes = 0;
    POLYAD_TRY(rank ? polyad_cp_estimate_memory(context, &file->tensor, rank, (polyad_type)common.precision, &bytes)
                    : POLYAD_OK);
    bytes += program_bytes + (file->line_numbers ? (double)file->tensor.entries * sizeof(int64_t) : 0);
    if (common.json)
        return print_json(tensor_json(path, file, &summary),
                          rank ? json_pack("{sI sI}", "rank", (json_int_t)rank, "memory_bytes", (json_int_t)bytes)
                               : json_object());
    describe_tensor(stdout, file, &summary);
    if (rank)
        printf(LABEL "about %.*f %s at rank %" PRId64 " in %s\n", "memory", bytes >= 1e9,
               bytes / (bytes >= 1e9 ? 1e9 : 1e6), bytes >= 1e9 ? "GB" : "MB", rank,
               polyad_type_name((polyad_type)common.precision));
    return POLYAD_OK;
}

static polyad_status report_model(polyad_context *context, const char *path, const polyad_tensor_file *file)
{
    const polyad_cp_model *model = file->model;
    double norm, cells = 1;
    POLYAD_TRY(polyad_cp_model_norm(context, model, &norm));
    for (int n = 0; n < model->order; n++)
        cells *= (double)model->shape[n];
    if (common.json)
        return print_json(
            json_pack("{so ss sb si so so}", "file", json_path(path), "format", file->format, "model", true,
                      "index_base", file->tensor.index_base, "shape", json_integers(model->shape, model->order),
                      "labelled_modes", labelled_modes_json(file)),
            json_pack("{so sI so}", "entries", cells < 0x1p63 ? json_integer((json_int_t)cells) : json_finite(cells),
                      "rank", (json_int_t)model->rank, "norm", json_finite(norm)));
    printf(LABEL "%s, a CP model of rank %" PRId64 "\n", "format", file->format, model->rank);
    describe_shape(stdout, file);
    printf(LABEL "%.10g\n", "norm", norm);
    return POLYAD_OK;
}

static polyad_status report_recommender(const char *path)
{
    polyad_recommender recommender;
    POLYAD_TRY(polyad_recommender_read(path, &recommender));
    const polyad_als_model model = recommender.model;
    polyad_recommender_free(&recommender);
    if (common.json)
        return print_json(json_pack("{so ss sb so sI}", "file", json_path(path), "format", "recommender", "model", true,
                                    "shape", json_integers((const int64_t[]){model.users, model.items}, 2), "rank",
                                    (json_int_t)model.rank),
                          json_object());
    printf(LABEL "a recommender of rank %" PRId64 "%s\n", "format", model.rank,
           model.loss.biases ? ", with biases" : "");
    printf(LABEL "%" PRId64 " users x %" PRId64 " items\n", "shape", model.users, model.items);
    return POLYAD_OK;
}

static polyad_status run(polyad_context *context, char *const *operands)
{
    const char *path = operands[0];
    if (!common.array && polyad_is_recommender_file(path))
        return report_recommender(path);
    polyad_read_options options = read_options();
    polyad_tensor_file file;
    POLYAD_TRY((rank ? polyad_tensor_read : polyad_file_read)(context, path, &options, &file));
    warn_of_doubt(path, file.doubt);
    polyad_status status =
        file.has_biases ? report_recommender(path) : (file.model ? report_model : report_tensor)(context, path, &file);
    polyad_tensor_file_free(&file);
    return status;
}

const command info_command = {
    .name = "info",
    .summary = "check a tensor or model file and describe it",
    .operands = {"FILE"},
    .description = "Reads a tensor as the solvers do, and prints its format, index base, shape, entries,\n"
                   "duplicates, missing and negative values, empty slices and norm. Of a CP model it prints\n"
                   "the shape, rank and norm. FILE may be gzipped, or - for standard input.\n",
    .examples = "  polyad info data.tns.gz --rank 32\n"
                "  xzcat data.tns.xz | polyad info - --json\n",
    .options = {info_options, absent_options, reading_options, json_options, general_options},
    .run = run,
};
