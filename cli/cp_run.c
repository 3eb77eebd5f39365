#include "cli/cp_run.h"

#include "cli/common.h"
#include "cli/cp_options.h"
#include "cli/files.h"
#include "cli/interrupt.h"
#include "cli/report.h"
#include "cli/tunings.h"

#include <inttypes.h>

/* With one free mode the model can be negative, and MU refuses such data by itself. */
static void warn_of_negatives(const cp_run *run)
{
    int64_t count = run->summary.negatives;
    if (count && run->options.nonnegative_modes == all_modes(run->file.tensor.order) &&
        run->options.solver != POLYAD_SOLVER_MU)
        warning("the data has %" PRId64 " negative entr%s, which non-negative factors cannot match; the fit is to the "
                "data as given",
                count, count == 1 ? "y" : "ies");
}

static void on_prepared(void *user, const polyad_tensor_summary *summary)
{
    cp_run *run = user;
    if (run->described)
        return;
    run->described = true;
    run->summary = *summary;
    /* The solver has its own copy of a sparse tensor by now, and the factors have yet to take their memory. */
    if (!run->keeps_tensor && !is_dense(&run->file.tensor))
        polyad_tensor_file_free(&run->file);
    catch_interrupts();
    if (!common.quiet)
        describe_tensor(stderr, &run->file, summary);
    warn_of_negatives(run);
}

static bool on_progress(void *user, const polyad_cp_progress *progress)
{
    const cp_run *run = user;
    show_progress("rank %" PRId64 ", start %d of %d, iteration %" PRId64 ": fit %.8f", run->model.rank, progress->start,
                  run->options.starts, progress->iteration, progress->fit);
    return !was_interrupted();
}

static polyad_status write_model(const cp_run *run, const char *path, const polyad_cp_model *model)
{
    polyad_write_options options = {
        .format = "npz", .labels = run->labels, .zero_based = run->file.tensor.index_base == 0};
    return path && is_first_rank(run->context) ? polyad_cp_model_export(path, model, &options, NULL) : POLYAD_OK;
}

static polyad_status on_checkpoint(void *user, const polyad_cp_model *model)
{
    warn_of_lost_checkpoint(write_model(user, common.checkpoint, model));
    return POLYAD_OK;
}

static polyad_status set_options(cp_run *run)
{
    polyad_cp_options *options = &run->options;
    POLYAD_TRY(apply_cp_settings(run->file.tensor.order, options));
    options->initial = run->start.model;
    use_cp_tunings(options);
    options->prepared = on_prepared;
    options->progress = on_progress;
    options->checkpoint = common.checkpoint ? on_checkpoint : NULL;
    options->user = run;
    if (options->starts > 1)
        POLYAD_TRY(polyad_allocate(&options->start_agreements, options->starts, sizeof(double), "the starts"));
    return polyad_allocate(&options->start_fits, options->starts, sizeof(double), "the starts");
}

/* A start's rows follow its labels. A factor that is held must have every label of the data. */
static polyad_status take_labels(cp_run *run)
{
    warn_of_doubt(run->path, run->file.doubt);
    run->labels = run->file.labels;
    run->file.labels = NULL;
    if (!run->start.model)
        return POLYAD_OK;
    return blame_file(polyad_cp_model_align(run->start.model, run->start.labels, run->labels, cp_given.held_modes),
                      cp_given.initial);
}

/* Gives every rank the start that the first has read. */
static polyad_status share_start(cp_run *run)
{
    polyad_context *context = run->context;
    polyad_cp_model outline = run->start.model ? *run->start.model : (polyad_cp_model){0};
    POLYAD_TRY(polyad_ranks_broadcast(context, 0, &outline, sizeof outline));
    if (!run->start.model) {
        POLYAD_TRY(polyad_allocate(&run->start.model, 1, sizeof outline, "the start"));
        POLYAD_TRY(
            polyad_cp_model_allocate(run->start.model, outline.order, outline.shape, outline.rank, outline.type));
    }
    const polyad_cp_model *model = run->start.model;
    for (int mode = 0; mode < model->order; mode++)
        POLYAD_TRY(polyad_ranks_broadcast(context, 0, model->factors[mode],
                                          (size_t)(model->shape[mode] * model->rank) * polyad_type_size(model->type)));
    return polyad_ranks_broadcast(context, 0, model->weights, (size_t)model->rank * sizeof *model->weights);
}

polyad_status begin_cp_run(cp_run *run)
{
    double start = polyad_clock();
    if (cp_given.initial && is_first_rank(run->context))
        POLYAD_TRY(polyad_model_file_read(cp_given.initial, &run->start));
    polyad_read_options options = read_options();
    int grid[POLYAD_MAX_ORDER];
    copy_grid(grid);
    POLYAD_TRY(polyad_tensor_read_part(run->context, run->path, &options, grid, &run->file));
    run->read_seconds = polyad_clock() - start;
    POLYAD_TRY(take_labels(run));
    if (cp_given.initial)
        POLYAD_TRY(share_start(run));
    if (run->is_nmf && run->file.tensor.order != 2)
        return blame_file(polyad_fail(POLYAD_ERROR_INPUT,
                                      "it has %d modes, but nmf takes a matrix: use polyad cp --nonneg",
                                      run->file.tensor.order),
                          run->path);
    return set_options(run);
}

polyad_status fit_model(cp_run *run, int64_t rank, const char *output)
{
    const polyad_tensor tensor = run->file.tensor; /* on_prepared may clear the file's */
    polyad_cp_model_free(&run->model);
    POLYAD_TRY(polyad_cp_model_allocate(&run->model, tensor.order, tensor.shape, rank, (polyad_type)common.precision));
    polyad_status status = polyad_cp(run->context, &tensor, &run->options, &run->model, &run->report);
    clear_progress();
    POLYAD_TRY(blame_tensor(status, run->path, &run->file));
    run->output = output;
    double start = polyad_clock();
    POLYAD_TRY(write_model(run, output, &run->model));
    POLYAD_TRY(write_model(run, common.checkpoint, &run->model));
    run->write_seconds = output || common.checkpoint ? polyad_clock() - start : 0;
    return is_first_rank(run->context) ? polyad_cp_find_cancellation(run->context, &run->model, &run->cancellation)
                                       : POLYAD_OK;
}

void free_cp_run(cp_run *run)
{
    polyad_tensor_file_free(&run->file);
    polyad_tensor_file_free(&run->start);
    polyad_tensor_labels_free(run->labels);
    polyad_cp_model_free(&run->model);
    polyad_free(run->options.start_fits);
    polyad_free(run->options.start_agreements);
}
