/* The commands cp and nmf. */
#include "cli/command.h"
#include "cli/common.h"
#include "cli/cp_compare.h"
#include "cli/cp_options.h"
#include "cli/cp_report.h"
#include "cli/files.h"

static polyad_status factor(cp_run *run)
{
    POLYAD_TRY(check_cp_settings());
    POLYAD_TRY(check_output(run->context, common.output, run->path));
    POLYAD_TRY(check_output(run->context, common.checkpoint, run->path));
    const integer_list *ranks = &cp_given.ranks;
    if (ranks->count == 2)
        return compare_ranks(run, ranks->values[0], ranks->values[1]);
    POLYAD_TRY(begin_cp_run(run));
    POLYAD_TRY(fit_model(run, ranks->count ? ranks->values[0] : run->start.model->rank, common.output));
    return report_model(run);
}

static polyad_status run_on(polyad_context *context, const char *path, bool is_nmf)
{
    cp_run run = {.context = context, .path = path, .is_nmf = is_nmf};
    polyad_status status = factor(&run);
    free_cp_run(&run);
    return status;
}

static polyad_status run_cp(polyad_context *context, char *const *operands)
{
    return run_on(context, operands[0], false);
}

static polyad_status run_nmf(polyad_context *context, char *const *operands)
{
    cp_given.nonnegative |= !cp_given.nonnegative_modes;
    return run_on(context, operands[0], true);
}

#define ABOUT_FILES \
    "FILE is in any format that 'polyad convert --help' lists; it may be gzipped, or - for\n" \
    "standard input. NaN in a dense file is a missing value. The fit is 1 - |X - model| / |X|,\n" \
    "over the values that are not missing. Ctrl-C ends the iterations and writes the model so far.\n"

const command cp_command = {
    .name = "cp",
    .summary = "fit a CP model to a sparse or dense tensor",
    .operands = {"FILE"},
    .description = "Fits a sum of R outer products to a tensor, one mode at a time.\n" ABOUT_FILES,
    .examples = "  polyad cp data.tns --rank 5 --output model.npz\n"
                "  polyad cp spectra.npy --rank 2:6 --nonneg --starts 10\n"
                "  polyad cp observed.tns.gz --rank 16 --absent missing --json\n"
                "  polyad cp new.tns --init model.npz --hold 2,3 --output new.npz\n",
    .options = {cp_options, checkpoint_options, absent_options, solver_options, device_options, reading_options,
                json_options, general_options},
    .on_every_rank = true,
    .run = run_cp,
};

const command nmf_command = {
    .name = "nmf",
    .summary = "factor a matrix into two non-negative ones",
    .operands = {"FILE"},
    .description =
        "Fits W diag(weights) H' to a matrix, as cp --nonneg does. W is factor0, and H is factor1.\n" ABOUT_FILES,
    .examples = "  polyad nmf counts.mtx --rank 10 --output model.npz\n"
                "  polyad nmf images.npy --rank 25 --l1 0,0.1 --solver bpp\n",
    .options = {cp_options, checkpoint_options, absent_options, solver_options, device_options, reading_options,
                json_options, general_options},
    .on_every_rank = true,
    .run = run_nmf,
};
