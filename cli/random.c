#include "cli/command.h"
#include "cli/common.h"
#include "cli/files.h"
#include "cli/interrupt.h"
#include "cli/report.h"

#include <inttypes.h>
#include <string.h>

static struct {
    integer_list shape;
    int64_t rank, entries, seed;
    double noise;
    bool nonnegative;
} given = {.seed = 1};

static const command_option random_options[] = {
    {"shape", "IxJx...", "the size of each mode, such as 100x80x60", .integers = &given.shape, .least = 1,
     .most = POLYAD_MAX_MODE_SIZE, .separator = 'x'},
    {"rank", "R", "components", .integer = &given.rank, .least = 1, .most = POLYAD_MAX_RANK},
    {"noise", "N", "the norm of the noise over that of the model's values (0)", .real = &given.noise},
    {"entries", "E", "write a sparse tensor with about so many", .integer = &given.entries, .least = 1,
     .most = POLYAD_MAX_ENTRIES},
    {"nonneg", NULL, "no factor or value is negative", .flag = &given.nonnegative},
    {"seed", "S", "for the factors, places and noise (1)", .integer = &given.seed, .most = INT64_MAX},
    {"precision", "f64|f32", "of the values and the factors (f64)", .choice = &common.precision},
    {"output", "MODEL.npz", "also write the planted model", .text = &common.output},
    {0},
};

static bool ends_with(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) && strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}

static polyad_status check_usage(const polyad_context *context, const char *path)
{
    if (given.shape.count < 2)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--shape must give two or more sizes, such as 100x80x60");
    if (!given.rank)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--rank is missing");
    if (common.absent == ABSENT_MISSING && !given.entries)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--absent missing needs --entries, the number that are observed");
    if (!ends_with(path, given.entries ? ".tns" : ".npy"))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "OUT must end in .npy, or with --entries in .tns, not be '%s'", path);
    return check_output(context, common.output, path);
}

static bool on_progress(void *user, double share)
{
    (void)user;
    show_progress("%.0f%% written", 100 * share);
    return !was_interrupted();
}

static polyad_planted_options planted_options(void)
{
    polyad_planted_options options;
    polyad_planted_options_init(&options);
    options.order = given.shape.count;
    memcpy(options.shape, given.shape.values, sizeof options.shape);
    options.rank = given.rank;
    options.entries = given.entries;
    options.noise = given.noise;
    options.nonnegative = given.nonnegative;
    options.seed = (uint64_t)given.seed;
    options.type = (polyad_type)common.precision;
    options.progress = on_progress;
    if (given.entries)
        options.storage = common.absent == ABSENT_MISSING ? POLYAD_OBSERVED : POLYAD_SPARSE;
    return options;
}

static polyad_status write_files(polyad_context *context, const char *path, polyad_planted *planted)
{
    catch_interrupts(); /* so that a draft, which may be large, is removed */
    int64_t entries;
    polyad_status status = polyad_planted_write(context, path, planted, &entries);
    clear_progress();
    POLYAD_TRY(status);
    POLYAD_TRY(check_output(context, common.output, path)); /* only now can a link to OUT be told */
    if (common.output)
        POLYAD_TRY(polyad_cp_model_write(common.output, polyad_planted_model(planted), NULL));
    note("wrote %" PRId64 " entr%s to %s, with seed %" PRId64, entries, entries == 1 ? "y" : "ies", path, given.seed);
    return POLYAD_OK;
}

static polyad_status run(polyad_context *context, char *const *operands)
{
    POLYAD_TRY(check_usage(context, operands[0]));
    polyad_planted_options options = planted_options();
    polyad_planted *planted;
    POLYAD_TRY(polyad_planted_create(context, &options, &planted));
    polyad_status status = write_files(context, operands[0], planted);
    polyad_planted_destroy(planted);
    return status;
}

const command random_command = {
    .name = "random",
    .summary = "write a tensor of a planted rank, with noise",
    .operands = {"OUT"},
    .description = "Draws a CP model and writes its values, plus noise, as a dense .npy array. With --entries\n"
                   "the factors are sparse, and OUT is a .tns file whose absent entries really are zero; with\n"
                   "--absent missing too, it is a sample of the dense tensor.\n",
    .examples = "  polyad random dense.npy --shape 100x80x60 --rank 5 --noise 0.1 --output planted.npz\n"
                "  polyad random sparse.tns --shape 5000x4000x300 --rank 8 --entries 1000000 --nonneg\n",
    .options = {random_options, absent_options, general_options},
    .run = run,
};
