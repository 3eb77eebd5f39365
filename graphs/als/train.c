/* polyad_als: running the iterations, judging them, and reporting. */
#include "graphs/als/builder.h"

#include "graphs/checkpoint.h"

#include <math.h>
#include <polyad/builtin.h>
#include <polyad/trace.h>

struct training {
    polyad_als_problem *problem;
    polyad_graph *graph;
    polyad_plan *plan;
    polyad_als_model *model;
    polyad_als_model candidate; /* that is scored, while `model` keeps the best */
    double best_score;
    polyad_als_report *report;
    polyad_als_progress progress;
    bool checkpoint_is_due;
    double began, last_ended, next_checkpoint; /* on polyad_clock */
};

static polyad_status check_finite(const polyad_als_problem *problem, double objective)
{
    if (isfinite(objective))
        return POLYAD_OK;
    return polyad_fail(POLYAD_ERROR_NUMERIC, "the loss is too large for %s: scale the ratings, alpha or lambda down",
                       polyad_type_name(problem->type));
}

static double root_mean(const polyad_als_problem *problem, double squares)
{
    return sqrt(fmax(als_unscaled(problem, squares), 0) / (double)larger(problem->entries, 1));
}

static void plot_progress(polyad_context *context, const polyad_als_progress *progress)
{
    static const polyad_plot loss = {"Convergence", "iteration", "loss"}, error = {"Error", "iteration", "error"};
    polyad_trace_point(context, &loss, (double)progress->iteration, progress->objective, "loss");
    polyad_trace_point(context, &error, (double)progress->iteration, progress->train_rmse, "training RMSE");
    polyad_trace_point(context, &error, (double)progress->iteration, progress->score, "held-out score");
}

static void plot_factors(polyad_context *context, const polyad_als_model *model)
{
    int64_t rank = model->rank;
    polyad_trace_columns(context, (polyad_view){model->user_factors, model->type, model->users, rank, rank},
                         "User factors");
    polyad_trace_columns(context, (polyad_view){model->item_factors, model->type, model->items, rank, rank},
                         "Item factors");
}

static void tell(struct training *training)
{
    const polyad_als_options *options = &training->problem->options;
    plot_progress(training->problem->context, &training->progress);
    if (options->progress && !options->progress(options->user, &training->progress))
        training->report->interrupted = true;
}

static bool is_over(const struct training *training)
{
    const polyad_als_options *options = &training->problem->options;
    const polyad_als_report *report = training->report;
    return report->converged || report->interrupted || report->stopped_early || options->hold_items ||
           report->iterations >= options->max_iterations;
}

static void note_time(struct training *training)
{
    polyad_als_report *report = training->report;
    double now = polyad_clock();
    double seconds = now - training->last_ended;
    if (report->iterations == 0)
        report->first_iteration_seconds = now - training->began;
    else if (report->iterations == 1 || seconds < report->fastest_iteration_seconds)
        report->fastest_iteration_seconds = seconds;
    report->iterate_seconds += seconds;
    training->last_ended = now;
}

/* A score may run plans of its own, so the loop stops for it after each iteration, as it does for a checkpoint. */
static polyad_status judge(const polyad_call *call)
{
    struct training *training = *(struct training *const *)call->arguments;
    const polyad_als_problem *problem = training->problem;
    const double(*totals)[TALLY_COLUMNS] = call->operands[1].address;
    const double *last = totals[problem->options.hold_items ? ALS_USERS : ALS_ITEMS];
    polyad_als_progress *progress = &training->progress;
    double objective = polyad_als_objective(problem, totals);
    POLYAD_TRY(check_finite(problem, objective));
    objective = fmax(objective, 0);
    note_time(training);

    double earlier = progress->objective;
    progress->iteration = ++training->report->iterations;
    progress->objective = objective;
    progress->change = earlier == objective ? 0 : (earlier - objective) / (earlier > objective ? earlier : objective);
    if (!problem->options.loss.implicit)
        progress->train_rmse = root_mean(problem, last[TALLY_LOSS] - last[TALLY_PENALTY]);
    training->report->converged = problem->options.hold_items || fabs(progress->change) < problem->options.tolerance;
    if (!problem->options.score)
        tell(training);
    training->checkpoint_is_due = problem->options.checkpoint && training->last_ended >= training->next_checkpoint;
    *(int32_t *)call->operands[0].address = problem->options.score || training->checkpoint_is_due || is_over(training);
    return POLYAD_OK;
}

static const polyad_codelet judge_codelet = {.name = "als judge",
                                             .parameters = {{"stop", POLYAD_WRITE}, {"totals", POLYAD_READ}},
                                             .argument_bytes = sizeof(struct training *),
                                             .cpu = {.run = judge}};

static bool iterates(const polyad_als_problem *problem)
{
    return problem->options.max_iterations > 0 || problem->options.hold_items;
}

/* An iteration's own loss comes from sums that cancel, so the report's is evaluated from the entries. */
static polyad_status make_plan(struct training *training)
{
    POLYAD_TRY(polyad_graph_create(training->problem->context, &training->graph));
    polyad_graph *graph = training->graph;
    struct als_builder builder = polyad_als_begin_graph(training->problem, graph);
    if (iterates(training->problem)) {
        polyad_data *stop = NULL;
        polyad_graph_scratch(graph, "stop", POLYAD_I32, 1, 1, &stop);
        polyad_graph_loop(graph);
        polyad_als_add_iteration(&builder);
        POLYAD_GRAPH_ADD(graph, &judge_codelet, &training, polyad_whole(stop), polyad_whole(builder.totals));
        polyad_graph_break_if(graph, polyad_whole(stop));
        polyad_graph_end(graph);
    } else {
        polyad_als_add_evaluation(&builder, ALS_ITEMS, ALS_ITEMS);
    }
    polyad_als_add_evaluation(&builder, ALS_USERS, ALS_EVALUATION);

    polyad_plan_options options;
    polyad_plan_options_init(&options);
    options.placement = &training->problem->choice.placement;
    return polyad_plan_create(graph, &options, &training->plan);
}

/*
 * The kernels find a row's right-hand side while its entries are at hand for the Gram matrix, or for the products with
 * it, so their time is divided by their arithmetic.
 */
static void add_step_times(struct training *training, double seconds)
{
    const polyad_als_problem *problem = training->problem;
    polyad_als_report *report = training->report;
    double systems = polyad_plan_seconds_in(training->plan, &polyad_codelet_row_systems);
    double cg = report->variant == POLYAD_ALS_CG ? polyad_plan_seconds_in(training->plan, &polyad_codelet_als_cg) : 0;
    double right_side_of_systems = systems * 2 / (double)(problem->unknowns + 3);
    double right_side_of_cg = cg / (problem->choice.cg_steps + 1);
    double right_side = right_side_of_systems + right_side_of_cg;
    double gram = systems - right_side_of_systems + polyad_plan_seconds_in(training->plan, &polyad_codelet_gram);
    double solve = cg - right_side_of_cg + polyad_plan_seconds_in(training->plan, &polyad_codelet_als_solve);
    double scale = gram + right_side + solve > 0 ? seconds / (gram + right_side + solve) : 0;
    report->gram_seconds += scale * gram;
    report->right_side_seconds += scale * right_side;
    report->row_solve_seconds += scale * solve;
}

static polyad_status keep_model(struct training *training)
{
    const polyad_als_problem *problem = training->problem;
    polyad_als_report *report = training->report;
    report->kept_iteration = report->iterations;
    report->objective =
        als_unscaled(problem, problem->totals[ALS_EVALUATION][TALLY_LOSS] + problem->totals[ALS_ITEMS][TALLY_PENALTY]);
    report->train_rmse = root_mean(problem, problem->totals[ALS_EVALUATION][TALLY_ERROR]);
    POLYAD_TRY(check_finite(problem, report->objective));
    return polyad_als_problem_export(problem, training->model);
}

static polyad_status score_model(struct training *training)
{
    const polyad_als_problem *problem = training->problem;
    const polyad_als_options *options = &problem->options;
    polyad_als_report *report = training->report;
    double *score = &training->progress.score;
    POLYAD_TRY(options->patience ? polyad_als_problem_export(problem, &training->candidate) : keep_model(training));
    POLYAD_TRY(options->score(options->user, options->patience ? &training->candidate : training->model, score));
    POLYAD_TRY(polyad_ranks_broadcast(problem->context, 0, score, sizeof *score));
    /* A score that is not a number says nothing, so it stops nothing. */
    if (options->patience && !(*score >= training->best_score)) {
        training->best_score = *score;
        POLYAD_TRY(keep_model(training));
    }
    report->stopped_early = options->patience && report->iterations - report->kept_iteration >= options->patience;
    tell(training);
    return POLYAD_OK;
}

static polyad_status run_plan(struct training *training)
{
    polyad_als_report *report = training->report;
    double earlier_seconds = report->iterate_seconds;
    training->last_ended = polyad_clock();
    POLYAD_TRY(polyad_plan_run(training->plan));
    add_step_times(training, report->iterate_seconds - earlier_seconds);
    POLYAD_TRY(training->problem->options.score && iterates(training->problem) ? score_model(training)
                                                                               : keep_model(training));
    return polyad_ranks_reduce(training->problem->context, POLYAD_MAX, POLYAD_BYTE, &report->interrupted, 1);
}

/* The ranks' clocks differ, so a checkpoint that is due on one is taken on all. */
static polyad_status checkpoint_if_due(struct training *training)
{
    const polyad_als_options *options = &training->problem->options;
    if (!options->checkpoint || is_over(training))
        return POLYAD_OK;
    POLYAD_TRY(
        polyad_ranks_reduce(training->problem->context, POLYAD_MAX, POLYAD_BYTE, &training->checkpoint_is_due, 1));
    if (!training->checkpoint_is_due)
        return POLYAD_OK;
    /* Without a score, the model was evaluated and exported only for this. */
    double began = options->score ? polyad_clock() : training->last_ended;
    POLYAD_TRY(options->checkpoint(options->user, training->model));
    training->next_checkpoint = next_checkpoint_time(began, options->checkpoint_seconds);
    return POLYAD_OK;
}

static void describe(const polyad_als_problem *problem, polyad_als_report *report)
{
    const struct als_choice *choice = &problem->choice;
    report->entries = problem->entries;
    report->repeats = problem->given_entries - problem->entries;
    report->variant = choice->variant;
    report->placement = choice->placement;
    if (choice->placement.gpus && choice->variant != POLYAD_ALS_BASELINE)
        report->group_size = choice->variant == POLYAD_ALS_CG ? choice->cg_team : choice->team;
}

static polyad_status train(struct training *training)
{
    const polyad_als_options *options = &training->problem->options;
    const polyad_als_model *model = training->model;
    polyad_als_report *report = training->report;
    if (options->prepared)
        options->prepared(options->user);
    describe(training->problem, report);
    if (options->score && options->patience)
        POLYAD_TRY(
            polyad_als_model_allocate(&training->candidate, model->users, model->items, model->rank, model->type));
    POLYAD_TRY(make_plan(training));
    report->prepare_seconds = polyad_clock() - training->began;
    do {
        POLYAD_TRY(run_plan(training));
        POLYAD_TRY(checkpoint_if_due(training));
    } while (!is_over(training));
    report->solve_seconds = polyad_clock() - training->began - report->prepare_seconds;
    plot_factors(training->problem->context, model);
    return POLYAD_OK;
}

polyad_status polyad_als(polyad_context *context, const polyad_ratings *ratings, const polyad_als_options *options,
                         polyad_als_model *model, polyad_als_report *report)
{
    polyad_als_report unwanted;
    struct training training = {.model = model,
                                .best_score = NAN,
                                .report = report ? report : &unwanted,
                                .progress = {.objective = NAN, .train_rmse = NAN, .score = NAN},
                                .began = polyad_clock()};
    *training.report = (polyad_als_report){0};
    POLYAD_TRY(polyad_als_problem_create(context, ratings, options, model, &training.problem));
    polyad_ranks_begin(context);
    polyad_status status = polyad_ranks_end(context, train(&training));
    polyad_plan_destroy(training.plan);
    polyad_graph_destroy(training.graph);
    polyad_als_model_free(&training.candidate);
    polyad_als_problem_destroy(training.problem);
    return status;
}
