/* Running the starts, several at once if one cannot keep the workers busy, and keeping the best. */
#include "graphs/cp/model.h"
#include "graphs/cp/solver.h"

#include <polyad/builder.h>

#include <inttypes.h>
#include <math.h>

struct race {
    struct problem *problem;
    polyad_cp_model *best;
    polyad_cp_report *report;
    struct solver *solvers; /* start s runs on the one at (s - 1) modulo their number */
    struct audience audience;
    int launched;
    polyad_cp_model *models; /* of each start, or NULL if their agreement is not wanted */
    double began;
};

/* Memory is granted before it is there, so all that will be touched later is asked for at once. */
static polyad_status require_working_memory(const struct problem *problem, const polyad_cp_model *model)
{
    double small_matrices = count_small_matrices(problem->order, problem->placement.workers);
    double bytes = small_matrices * (double)(problem->rank * problem->columns) * sizeof(double);
    double rows = (double)problem->chain.most_partial_rows + (double)problem->chain.most_table_rows;
    int64_t longest = 0;
    for (int mode = 0; mode < problem->order; mode++) {
        const struct nonnegative_solver *solver = problem->methods[mode].solver;
        rows += (double)stored_rows(problem, mode) * (solver && solver->has_state ? 2 : 1);
        longest = larger(longest, problem->shape[mode]);
    }
    bytes = (bytes + rows * (double)row_bytes(problem)) * problem->concurrent_starts;
    bytes += problem->options.starts > 1 ? polyad_model_bytes(model) : (double)longest * (double)row_bytes(problem);
    return polyad_ranks_require_memory(problem->context, fmax(bytes, polyad_model_bytes(model)),
                                       "the factors at this rank");
}

polyad_status polyad_cp_allocate_solver(struct solver *solver)
{
    const struct problem *problem = solver->problem;
    POLYAD_TRY(polyad_allocate(&solver->room, problem->rank, ROOM_BYTES, "a solver"));
    POLYAD_TRY(polyad_allocate(&solver->weights, problem->columns, sizeof(double), "the weights"));
    for (int mode = 0; mode < problem->order; mode++) {
        struct factor *factor = &solver->factors[mode];
        POLYAD_TRY(polyad_allocate_rows(problem->context, &factor->elements, stored_rows(problem, mode),
                                        (size_t)row_bytes(problem), "a factor"));
        POLYAD_TRY(polyad_allocate(&factor->gram, problem->rank * problem->columns, sizeof(double), "a Gram matrix"));
    }
    return POLYAD_OK;
}

void polyad_cp_free_solver(struct solver *solver)
{
    for (int mode = 0; mode < POLYAD_MAX_ORDER; mode++) {
        polyad_free(solver->factors[mode].elements);
        polyad_free(solver->factors[mode].gram);
    }
    polyad_free(solver->weights);
    polyad_free(solver->room);
}

static polyad_status make_solver(struct race *race, struct solver *solver)
{
    const struct problem *problem = race->problem;
    *solver = (struct solver){.problem = problem, .audience = &race->audience};
    POLYAD_TRY(polyad_cp_allocate_solver(solver));
    POLYAD_TRY(polyad_graph_create(problem->context, &solver->graph));
    POLYAD_TRY(polyad_cp_build(solver));
    polyad_plan_options options;
    polyad_plan_options_init(&options);
    options.placement = &problem->placement;
    return polyad_plan_create(solver->graph, &options, &solver->plan);
}

static void free_plans(struct race *race)
{
    for (int i = 0; race->solvers && i < race->problem->concurrent_starts; i++) {
        polyad_plan_destroy(race->solvers[i].plan);
        polyad_graph_destroy(race->solvers[i].graph);
        race->solvers[i].plan = NULL;
        race->solvers[i].graph = NULL;
    }
    polyad_tree_free_contractions(&race->problem->tree);
}

static struct solver *solver_of(const struct race *race, int start)
{
    return &race->solvers[(start - 1) % race->problem->concurrent_starts];
}

/* A start that runs alone is run when it is awaited, since a small one then stays on this thread. */
static polyad_status launch_next(struct race *race)
{
    struct solver *solver = solver_of(race, ++race->launched);
    solver->outcome = first_outcome(race->launched);
    POLYAD_TRY(polyad_cp_load_start(solver, race->launched));
    return race->problem->concurrent_starts > 1 ? polyad_plan_start(solver->plan) : POLYAD_OK;
}

/* Any rank may have been interrupted, and ranks on different hardware may round differently. One speaks for all. */
static polyad_status agree_on_outcome(struct race *race, struct solver *solver)
{
    const struct problem *problem = race->problem;
    if (problem->ranks == 1)
        return POLYAD_OK;
    int32_t interrupted = race->audience.interrupted ? polyad_context_rank(problem->context) : -1;
    POLYAD_TRY(polyad_ranks_reduce(problem->context, POLYAD_MAX, POLYAD_I32, &interrupted, 1));
    race->audience.interrupted = interrupted >= 0;
    struct outcome said = solver->outcome;
    POLYAD_TRY(polyad_ranks_broadcast(problem->context, (int)larger(interrupted, 0), &said, sizeof said));
    solver->outcome.progress = said.progress;
    solver->outcome.converged = said.converged;
    solver->outcome.singular = said.singular;
    return POLYAD_OK;
}

/* The comparison is not worth more than a quarter of the memory. Keeping a model takes every rank. */
static polyad_status prepare_comparison(struct race *race)
{
    const polyad_cp_options *options = &race->problem->options;
    int32_t compares =
        options->start_agreements && options->starts > 1 &&
        polyad_require_memory(4 * polyad_model_bytes(race->best) * options->starts, "every start's model") == POLYAD_OK;
    POLYAD_TRY(polyad_ranks_reduce(race->problem->context, POLYAD_MIN, POLYAD_I32, &compares, 1));
    return compares ? polyad_allocate(&race->models, options->starts, sizeof *race->models, "every start's model")
                    : POLYAD_OK;
}

static polyad_status run_to_end(struct race *race, struct solver *solver, bool is_running)
{
    double began = polyad_clock();
    polyad_status status = is_running ? polyad_plan_wait(solver->plan) : polyad_plan_run(solver->plan);
    if (status == POLYAD_ERROR_NUMERIC)
        return polyad_fail(status, "the model went beyond the range of %s after %" PRId64 " iterations",
                           polyad_type_name(race->problem->type), solver->outcome.progress.iteration);
    POLYAD_TRY(status);
    POLYAD_TRY(agree_on_outcome(race, solver));
    polyad_cp_add_times(solver, polyad_clock() - began, race->report);
    return POLYAD_OK;
}

/* Goes on from revived components, for as long as that gains more than the tolerance; then ends a paused run. */
static polyad_status run_revivals(struct race *race, struct solver *solver)
{
    const polyad_cp_options *options = &race->problem->options;
    struct outcome *outcome = &solver->outcome;
    for (double earlier_fit = -INFINITY; outcome->progress.fit - earlier_fit > options->tolerance;) {
        bool revived = false;
        if (may_iterate(solver))
            POLYAD_TRY(polyad_cp_revive(race->problem, solver, &revived));
        if (!revived)
            break;
        earlier_fit = outcome->progress.fit;
        /* The first sweep only grows the new components, so it is not judged by its gain. */
        outcome->progress.fit = outcome->progress.change = NAN;
        outcome->steering[0] = 1;
        POLYAD_TRY(run_to_end(race, solver, false));
    }
    outcome->stays_dead = true;
    return !outcome->converged && may_iterate(solver) ? run_to_end(race, solver, false) : POLYAD_OK;
}

static polyad_status await_next(struct race *race)
{
    polyad_cp_report *report = race->report;
    struct solver *solver = solver_of(race, ++report->starts);
    POLYAD_TRY(run_to_end(race, solver, race->problem->concurrent_starts > 1));
    if (race->problem->revives)
        POLYAD_TRY(run_revivals(race, solver));
    if (report->starts == 1) {
        report->first_iteration_seconds = solver->outcome.first_ended - race->began;
        report->fastest_iteration_seconds = solver->outcome.fastest_seconds;
    }
    if (race->problem->options.start_fits)
        race->problem->options.start_fits[report->starts - 1] = solver->outcome.progress.fit;
    return POLYAD_OK;
}

static polyad_status keep_result(struct race *race, bool last)
{
    polyad_cp_report *report = race->report;
    struct solver *solver = solver_of(race, report->starts);
    const struct outcome *outcome = &solver->outcome;
    if (race->models) {
        const polyad_cp_model *like = race->best;
        polyad_cp_model *model = &race->models[report->starts - 1];
        POLYAD_TRY(polyad_cp_model_allocate(model, like->order, like->shape, like->rank, like->type));
        POLYAD_TRY(polyad_cp_export(solver, model, false));
    }
    if (report->starts > 1 && outcome->progress.fit <= report->fit)
        return POLYAD_OK;
    report->fit = outcome->progress.fit;
    report->iterations = outcome->progress.iteration;
    report->converged = outcome->converged;
    report->singular = outcome->singular;
    report->best_start = report->starts;
    return polyad_cp_export(solver, race->best, last);
}

static bool has_more(const struct race *race)
{
    return race->launched < race->problem->options.starts && (race->launched == 0 || !race->audience.interrupted);
}

static polyad_status compare_models(const struct race *race)
{
    double *agreements = race->problem->options.start_agreements;
    for (int start = 0; agreements && start < race->report->starts; start++) {
        agreements[start] = start + 1 == race->report->best_start ? 1 : NAN;
        if (race->models)
            POLYAD_TRY(
                polyad_cp_agreement(race->problem->context, &race->models[start], race->best, &agreements[start]));
    }
    return POLYAD_OK;
}

static polyad_status run_race(struct race *race)
{
    const struct problem *problem = race->problem;
    POLYAD_TRY(require_working_memory(problem, race->best));
    POLYAD_TRY(prepare_comparison(race));
    POLYAD_TRY(polyad_allocate(&race->solvers, problem->concurrent_starts, sizeof *race->solvers, "a solver"));
    for (int i = 0; i < problem->concurrent_starts; i++)
        POLYAD_TRY(make_solver(race, &race->solvers[i]));
    race->report->prepare_seconds = polyad_clock() - race->began;

    for (bool last = false; !last;) {
        while (has_more(race) && race->launched - race->report->starts < problem->concurrent_starts)
            POLYAD_TRY(launch_next(race));
        POLYAD_TRY(await_next(race));
        last = race->report->starts == race->launched && !has_more(race);
        /* The model's own arrays need the room. */
        if (last)
            free_plans(race);
        POLYAD_TRY(keep_result(race, last));
    }
    race->report->interrupted = race->audience.interrupted;
    return compare_models(race);
}

polyad_status polyad_cp_run_starts(struct problem *problem, polyad_cp_model *model, polyad_cp_report *report)
{
    struct race race = {.problem = problem,
                        .best = model,
                        .report = report,
                        .audience = {.busy = ATOMIC_FLAG_INIT},
                        .began = polyad_clock()};
    polyad_status status = run_race(&race);
    free_plans(&race);
    for (int i = 0; race.solvers && i < problem->concurrent_starts; i++)
        polyad_cp_free_solver(&race.solvers[i]);
    for (int start = 0; race.models && start < problem->options.starts; start++)
        polyad_cp_model_free(&race.models[start]);
    polyad_free(race.models);
    polyad_free(race.solvers);
    return status;
}
