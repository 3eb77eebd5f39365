/* polyad_cp: checking the request, preparing the tensor, and running each start. */
#include "graphs/cp/solver.h"

#include "codelets/cp.h"
#include "codelets/padded.h"
#include "codelets/small.h"
#include "codelets/tall.h"
#include "graphs/cp/model.h"

#include <inttypes.h>
#include <math.h>

void polyad_cp_options_init(polyad_cp_options *options)
{
    *options =
        (polyad_cp_options){.max_iterations = 500, .tolerance = 1e-7, .seed = 1, .starts = 1, .accelerate = true};
}

static polyad_status check_fits_tensor(const polyad_cp_model *model, const char *name, const polyad_tensor *tensor)
{
    POLYAD_TRY(polyad_check_model(model, name));
    if (model->order != tensor->order)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has %d modes, but the tensor has %d", name, model->order,
                           tensor->order);
    for (int mode = 0; mode < tensor->order; mode++)
        if (model->shape[mode] != tensor->shape[mode])
            return polyad_fail(POLYAD_ERROR_INPUT,
                               "mode %d of %s has size %" PRId64 ", but that of the tensor %" PRId64, mode + 1, name,
                               model->shape[mode], tensor->shape[mode]);
    return POLYAD_OK;
}

static polyad_status check_request(const polyad_tensor *tensor, const polyad_cp_options *options,
                                   const polyad_cp_model *model)
{
    POLYAD_TRY(check_fits_tensor(model, "the model", tensor));
    if (!model->weights)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the model has no array for its weights");
    if (options->max_iterations < 0 || !(options->tolerance >= 0) || options->starts < 1)
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "the iterations and the tolerance cannot be negative, and there must be a start");
    if ((unsigned)options->schedule > POLYAD_SCHEDULE_SPLIT || (unsigned)options->inverse > POLYAD_INVERSE_CHOLESKY)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the schedule or the inverse is unknown");
    if (options->held_modes >> tensor->order)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "mode %d cannot be held: the tensor has %d modes",
                           32 - __builtin_clz(options->held_modes), tensor->order);
    if (options->held_modes == (1U << tensor->order) - 1)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "every mode is held, so there is nothing to fit");
    if (!options->initial)
        return options->held_modes
                   ? polyad_fail(POLYAD_ERROR_ARGUMENT, "holding a mode needs a start that gives its factor")
                   : POLYAD_OK;
    POLYAD_TRY(check_fits_tensor(options->initial, "the start", tensor));
    if (options->initial->rank != model->rank)
        return polyad_fail(POLYAD_ERROR_INPUT, "the start has rank %" PRId64 ", but rank %" PRId64 " was asked for",
                           options->initial->rank, model->rank);
    return POLYAD_OK;
}

static polyad_status prepare_tensor(struct solver *solver, const polyad_tensor *tensor)
{
    POLYAD_TRY(polyad_census_take(solver->context, tensor, solver->type, &solver->census));
    if (solver->census.squared_norm == 0)
        return polyad_fail(POLYAD_ERROR_INPUT, "every value of the tensor is zero, so there is nothing to fit");
    uint32_t free_modes = ~solver->options.held_modes & ((1U << solver->order) - 1);
    solver->first_mode = __builtin_ctz(free_modes);
    solver->last_mode = 31 - __builtin_clz(free_modes);
    struct tree_request request = {.tensor = tensor,
                                   .census = &solver->census,
                                   .wanted_modes =
                                       solver->options.max_iterations ? free_modes : 1U << solver->last_mode,
                                   .rank = solver->rank,
                                   .row_bytes = row_bytes(solver)};
    POLYAD_TRY(polyad_tree_choose(solver->context, &request, &solver->tree));
    polyad_census_free(&solver->census);
    POLYAD_TRY(polyad_cp_settle(solver, tensor->entries, &request.style));
    POLYAD_TRY(polyad_tree_lay_out(solver->context, &request, &solver->tree));
    if (solver->options.prepared)
        solver->options.prepared(solver->options.user, &solver->census.summary);
    return POLYAD_OK;
}

/* Memory is granted before it is there, so all that will be touched later is asked for at once. */
static polyad_status require_working_memory(const struct solver *solver, const polyad_cp_model *model)
{
    const double tiles_per_thread = 8;
    double small_matrices = 6.0 * solver->order + tiles_per_thread * polyad_context_threads(solver->context);
    double bytes = small_matrices * (double)(solver->rank * solver->columns) * sizeof(double);
    int64_t longest = 0;
    for (int mode = 0; mode < solver->order; mode++) {
        bytes += (double)solver->factors[mode].rows * (double)row_bytes(solver);
        longest = larger(longest, solver->shape[mode]);
    }
    bytes += solver->options.starts > 1 ? polyad_model_bytes(model) : (double)longest * (double)row_bytes(solver);
    return polyad_require_memory(fmax(bytes, polyad_model_bytes(model)), "the factors at this rank");
}

static polyad_status prepare_plan(struct solver *solver, const polyad_cp_model *model)
{
    for (int mode = 0; mode < solver->order; mode++) {
        struct factor *factor = &solver->factors[mode];
        bool updated = solver->options.max_iterations && !is_held(solver, mode);
        factor->rows = solver->options.initial ? solver->shape[mode] : solver->tree.modes[mode].rows;
        factor->model_rows = updated ? solver->tree.modes[mode].rows : factor->rows;
    }
    POLYAD_TRY(require_working_memory(solver, model));
    POLYAD_TRY(polyad_allocate(&solver->weights, solver->columns, sizeof(double), "the weights"));
    for (int mode = 0; mode < solver->order; mode++) {
        struct factor *factor = &solver->factors[mode];
        POLYAD_TRY(polyad_allocate(&factor->elements, factor->rows, (size_t)row_bytes(solver), "a factor"));
        POLYAD_TRY(polyad_allocate(&factor->gram, solver->rank * solver->columns, sizeof(double), "a Gram matrix"));
    }
    POLYAD_TRY(polyad_graph_create(solver->context, &solver->graph));
    POLYAD_TRY(polyad_cp_build(solver));
    polyad_plan_options options;
    polyad_plan_options_init(&options);
    options.placement = &solver->placement;
    return polyad_plan_create(solver->graph, &options, &solver->plan);
}

static double seconds_in(const polyad_plan *plan, const polyad_codelet *const *codelets)
{
    double seconds = 0;
    for (; *codelets; codelets++)
        seconds += polyad_plan_seconds_in(plan, *codelets);
    return seconds;
}

static void add_times(const polyad_plan *plan, double seconds, polyad_cp_report *report)
{
    double mttkrp = polyad_plan_seconds_in(plan, &polyad_codelet_mttkrp);
    double gemm = seconds_in(plan, (const polyad_codelet *[]){&polyad_codelet_gemm, &polyad_codelet_gram,
                                                              &polyad_codelet_column_dots, NULL});
    double inverse =
        seconds_in(plan, (const polyad_codelet *[]){&polyad_codelet_hadamard, &polyad_codelet_cholesky_inverse,
                                                    &polyad_codelet_lu_inverse, &polyad_codelet_cp_rescale, NULL});
    double share = seconds / fmax(polyad_plan_seconds_in(plan, NULL), 1e-9);
    report->iterate_seconds += seconds;
    report->mttkrp_seconds += share * mttkrp;
    report->gemm_seconds += share * gemm;
    report->inverse_seconds += share * inverse;
}

static polyad_status run_start(struct solver *solver, int start, polyad_cp_report *report)
{
    POLYAD_TRY(polyad_cp_load_start(solver, start));
    solver->outcome = (struct outcome){.progress = {.start = start, .fit = NAN}};
    double began = polyad_clock();
    polyad_status status = polyad_plan_run(solver->plan);
    if (status == POLYAD_ERROR_NUMERIC)
        return polyad_fail(status, "the model went beyond the range of %s after %" PRId64 " iterations",
                           polyad_type_name(solver->type), solver->outcome.progress.iteration);
    POLYAD_TRY(status);
    add_times(solver->plan, polyad_clock() - began, report);
    if (start == 1) {
        report->first_iteration_seconds = solver->outcome.first_ended - solver->began;
        report->fastest_iteration_seconds = solver->outcome.fastest_seconds;
    }
    report->starts = start;
    report->interrupted = solver->outcome.interrupted;
    if (solver->options.start_fits)
        solver->options.start_fits[start - 1] = solver->outcome.progress.fit;
    return POLYAD_OK;
}

static void free_plan(struct solver *solver)
{
    polyad_plan_destroy(solver->plan);
    polyad_graph_destroy(solver->graph);
    solver->plan = NULL;
    solver->graph = NULL;
    polyad_tree_free_contractions(&solver->tree);
}

static polyad_status run_starts(struct solver *solver, polyad_cp_model *model, polyad_cp_report *report)
{
    for (bool last = false; !last;) {
        POLYAD_TRY(run_start(solver, report->starts + 1, report));
        const struct outcome *outcome = &solver->outcome;
        last = report->starts == solver->options.starts || outcome->interrupted;
        /* The model's own arrays need the room. */
        if (last)
            free_plan(solver);
        if (report->starts > 1 && outcome->progress.fit <= report->fit)
            continue;
        report->fit = outcome->progress.fit;
        report->iterations = outcome->progress.iteration;
        report->converged = outcome->converged;
        report->singular = outcome->singular;
        report->best_start = report->starts;
        POLYAD_TRY(polyad_cp_export(solver, model, last));
    }
    return POLYAD_OK;
}

static polyad_status solve(struct solver *solver, const polyad_tensor *tensor, polyad_cp_model *model,
                           polyad_cp_report *report)
{
    solver->began = polyad_clock();
    POLYAD_TRY(check_request(tensor, &solver->options, model));
    solver->order = model->order;
    for (int mode = 0; mode < model->order; mode++)
        solver->shape[mode] = model->shape[mode];
    solver->type = model->type;
    solver->rank = model->rank;
    solver->columns = polyad_padded_columns(model->rank, model->type);
    POLYAD_TRY(prepare_tensor(solver, tensor));
    POLYAD_TRY(prepare_plan(solver, model));
    report->placement = solver->placement;
    report->schedule = solver->options.schedule;
    report->inverse = solver->options.inverse;
    report->alpha = solver->alpha;
    report->prepare_seconds = polyad_clock() - solver->began;
    POLYAD_TRY(run_starts(solver, model, report));
    report->solve_seconds = polyad_clock() - solver->began - report->prepare_seconds;
    return POLYAD_OK;
}

polyad_status polyad_cp(polyad_context *context, const polyad_tensor *tensor, const polyad_cp_options *options,
                        polyad_cp_model *model, polyad_cp_report *report)
{
    polyad_cp_report unwanted;
    report = report ? report : &unwanted;
    *report = (polyad_cp_report){0};
    if (!context || !tensor || !model)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the context, the tensor and the model cannot be NULL");
    struct solver *solver = NULL;
    POLYAD_TRY(polyad_allocate(&solver, 1, sizeof *solver, "a solver"));
    solver->context = context;
    if (options)
        solver->options = *options;
    else
        polyad_cp_options_init(&solver->options);

    polyad_status status = solve(solver, tensor, model, report);
    free_plan(solver);
    polyad_tree_free(&solver->tree);
    polyad_census_free(&solver->census);
    for (int mode = 0; mode < POLYAD_MAX_ORDER; mode++) {
        polyad_free(solver->factors[mode].elements);
        polyad_free(solver->factors[mode].gram);
    }
    polyad_free(solver->weights);
    polyad_free(solver);
    return status;
}
