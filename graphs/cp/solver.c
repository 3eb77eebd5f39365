/* polyad_cp: the steps from a request to its model. */
#include "graphs/cp/solver.h"

#include "codelets/padded.h"
#include "graphs/cp/model.h"

#include <math.h>
#include <string.h>

/* One huge index makes a tiny file slow to prepare, so what the slices will need at the end is asked for first. */
static polyad_status require_room_for_slices(polyad_context *context, const polyad_tensor *tensor,
                                             const polyad_cp_options *options, const polyad_cp_model *model)
{
    if (is_dense(tensor))
        return POLYAD_OK;
    double slices = 0, longest = 0;
    for (int mode = 0; mode < model->order; mode++) {
        slices += (double)model->shape[mode];
        longest = fmax(longest, (double)model->shape[mode]);
    }
    double row = (double)polyad_padded_columns(model->rank, model->type) * (double)polyad_type_size(model->type);
    double factors = fmax(polyad_model_bytes(model), options->starts > 1 ? 0 : longest * row);
    return polyad_ranks_require_memory(context, factors + slices * sizeof(uint32_t), "the factors at this rank");
}

static polyad_status solve(struct problem *problem, const polyad_tensor *tensor, polyad_cp_model *start,
                           polyad_cp_model *model, polyad_cp_report *report)
{
    polyad_cp_options *options = &problem->options;
    double began = polyad_clock();
    POLYAD_TRY(polyad_cp_check_request(tensor, options, model));
    POLYAD_TRY(polyad_cp_check_unanimity(problem->context, tensor, options, model));
    POLYAD_TRY(require_room_for_slices(problem->context, tensor, options, model));
    POLYAD_TRY(polyad_spread(problem->context, tensor, options->grid, &problem->spread));
    tensor = &problem->spread.part;
    problem->census.is_spread = true;
    problem->census.allows_holes = polyad_context_ranks(problem->context) == 1;
    if (polyad_cp_wants_svd_start(tensor, options, model->rank)) {
        POLYAD_TRY(polyad_cp_svd_start(problem->context, tensor, options, model->rank, start));
        options->initial = start;
    }
    polyad_cp_take_sizes(problem, model);
    POLYAD_TRY(polyad_census_take(problem->context, tensor, problem->type, &problem->census));
    problem->revives = polyad_cp_may_revive(problem);
    /* Listed entries are not read again after this. */
    if (problem->revives && !is_dense(&problem->census.tensor))
        POLYAD_TRY(polyad_cp_need_peaks(problem));
    POLYAD_TRY(polyad_cp_prepare(problem));
    POLYAD_TRY(polyad_cp_sample_start(problem, start));
    if (start->rank)
        options->initial = start;
    if (options->prepared)
        options->prepared(options->user, &problem->census.summary);
    *report = polyad_cp_choices(problem);
    memcpy(report->grid, problem->spread.grid, sizeof report->grid);

    double prepared = polyad_clock();
    POLYAD_TRY(polyad_cp_run_starts(problem, model, report));
    POLYAD_TRY(polyad_cp_merge_times(problem, report));
    report->prepare_seconds += prepared - began;
    report->first_iteration_seconds += prepared - began;
    report->solve_seconds = polyad_clock() - began - report->prepare_seconds;
    polyad_cp_plot_factors(problem, model);
    return POLYAD_OK;
}

static polyad_status solve_anew(polyad_context *context, const polyad_tensor *tensor, const polyad_cp_options *options,
                                bool is_sample, polyad_cp_model *model, polyad_cp_report *report)
{
    if (!tensor || !model)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the tensor and the model cannot be NULL");
    struct problem *problem = NULL;
    POLYAD_TRY(polyad_allocate(&problem, 1, sizeof *problem, "a solver"));
    problem->context = context;
    problem->is_sample = is_sample;
    if (options)
        problem->options = *options;
    else
        polyad_cp_options_init(&problem->options);

    polyad_cp_model start = {0};
    polyad_status status = solve(problem, tensor, &start, model, report);
    polyad_cp_model_free(&start);
    polyad_cp_free_problem(problem);
    polyad_free(problem);
    return status;
}

polyad_status polyad_cp(polyad_context *context, const polyad_tensor *tensor, const polyad_cp_options *options,
                        polyad_cp_model *model, polyad_cp_report *report)
{
    polyad_cp_report unwanted;
    report = report ? report : &unwanted;
    *report = (polyad_cp_report){0};
    if (!context)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the context cannot be NULL");
    polyad_ranks_begin(context);
    return polyad_ranks_end(context, solve_anew(context, tensor, options, false, model, report));
}

polyad_status polyad_cp_fit_sample(polyad_context *context, const polyad_tensor *sample,
                                   const polyad_cp_options *options, polyad_cp_model *model, polyad_cp_report *report)
{
    polyad_ranks_begin(context);
    return polyad_ranks_end(context, solve_anew(context, sample, options, true, model, report));
}
