#include "cli/command.h"
#include "cli/common.h"
#include "cli/files.h"
#include "cli/report.h"

#include <polyad/als_io.h>
#include <string.h>

static struct {
    const char *format;
    bool lossy;
} given;

static const command_option convert_options[] = {
    {"to", "NAME", "the format to write, named as for --format (told from OUT's ending)", .text = &given.format},
    {"lossy", NULL, "leave out what that format cannot hold, such as labels", .flag = &given.lossy},
    {0},
};

static polyad_write_options write_options(void)
{
    polyad_write_options options;
    polyad_write_options_init(&options);
    options.format = given.format;
    options.absent_is_missing = common.absent == ABSENT_MISSING;
    options.allow_loss = given.lossy;
    return options;
}

static polyad_status convert_recommender(const char *in, const char *out)
{
    polyad_recommender recommender;
    POLYAD_TRY(polyad_recommender_read(in, &recommender));
    polyad_write_options options = write_options();
    const char *format;
    polyad_status status = polyad_recommender_export(out, &recommender, &options, &format);
    bool knew_rated = recommender.rated.starts;
    bool had_unseen_mean = recommender.model.unseen_mean != 0;
    polyad_recommender_free(&recommender);
    POLYAD_TRY(status);
    note("wrote the recommender as %s", format);
    if (knew_rated && strcmp(format, "npz") != 0)
        warning("%s has neither the options of the training nor who rated what: keep %s for polyad recommend", out, in);
    if (had_unseen_mean && strcmp(format, "npz") != 0)
        warning("%s lacks the mean that unseen ids get: keep %s for polyad predict", out, in);
    return POLYAD_OK;
}

/* What reading has left out already, or NULL. */
static const char *loss_in_reading(const polyad_tensor_file *file)
{
    if (file->rounded)
        return "the last digits of its integers beyond 2^53";
    if (file->skipped_columns)
        return "what else its table holds, such as the times of ratings or names that repeat,";
    return file->replaced ? "the earlier ratings of its repeated pairs" : NULL;
}

static polyad_status write_file(polyad_context *context, const char *path, const polyad_tensor_file *file,
                                const char **format)
{
    polyad_write_options options = write_options();
    options.labels = file->labels;
    options.zero_based = file->tensor.index_base == 0;
    if (file->model)
        return polyad_cp_model_export(path, file->model, &options, format);
    return polyad_tensor_write(context, path, &file->tensor, &options, format);
}

static polyad_status convert(polyad_context *context, const char *in, const char *out, const polyad_tensor_file *file)
{
    warn_of_doubt(in, file->doubt);
    if (loss_in_reading(file) && !given.lossy)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s: %s would be lost. --lossy allows that", input_name(in),
                           loss_in_reading(file));
    const char *format;
    polyad_status status = write_file(context, out, file, &format);
    POLYAD_TRY(status == POLYAD_ERROR_INPUT ? blame_file(polyad_tensor_file_find_repeat(file), in) : POLYAD_OK);
    POLYAD_TRY(status);
    note("wrote the %s as %s", file->model ? "model" : "tensor", format);
    if (file->tensor.index_base == 0)
        note("index 0 of the input is the first of each mode; a format that counts from 1 calls it 1");
    return POLYAD_OK;
}

static polyad_status run(polyad_context *context, char *const *operands)
{
    if (strcmp(operands[1], "-") != 0 && is_same_file(operands[1], operands[0]))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "%s is the input file, which would be lost", operands[1]);
    if (!common.array && polyad_is_recommender_file(operands[0]))
        return convert_recommender(operands[0], operands[1]);
    polyad_read_options options = read_options();
    polyad_tensor_file file;
    POLYAD_TRY(polyad_file_read(context, operands[0], &options, &file));
    polyad_status status = file.has_biases ? convert_recommender(operands[0], operands[1])
                                           : convert(context, operands[0], operands[1], &file);
    polyad_tensor_file_free(&file);
    return status;
}

const command convert_command = {
    .name = "convert",
    .summary = "write a tensor or a model in another format",
    .operands = {"IN", "OUT"},
    .description = "Writes IN as OUT without loss, or refuses and names what would be lost. OUT's ending tells\n"
                   "its format: .tns, .npy, .npz, .mtx, .csv, .mat or .bin for a tensor, and .npz, .csv, .ktensor\n"
                   "or mode1.mat for a model. A further .gz packs it, and - is standard input or output.\n"
                   "A tensor's formats are frostt, toolbox, splatt, blco, genten, planc, npy, npz, matrix-market,\n"
                   "matlab, table, coordinates and, only for reading, ratings. A model's are npz, csv, toolbox\n"
                   "and factors.\n",
    .examples = "  polyad convert data.mat data.npy --array X\n"
                "  polyad convert visits.csv visits.tns.gz --lossy\n"
                "  polyad convert data.tns data.bin --to genten\n"
                "  polyad convert model.npz model.csv\n",
    .options = {convert_options, absent_options, reading_options, general_options},
    .run = run,
};
