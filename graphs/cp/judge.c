/* The end of an iteration: the fit, the length of the next steps, the caller's progress call, and whether to stop. */
#include "graphs/cp/builder.h"

#include <math.h>

static void note_time(struct outcome *outcome)
{
    double now = polyad_clock();
    if (outcome->progress.iteration == 0)
        outcome->first_ended = now;
    else if (outcome->progress.iteration == 1 || now - outcome->last_ended < outcome->fastest_seconds)
        outcome->fastest_seconds = now - outcome->last_ended;
    outcome->last_ended = now;
}

/*
 * Each update goes w times as far as the solver's answer. For w below 2 that cannot lower the fit, so nothing has to be
 * kept for going back. Young's theory of over-relaxation gives the best w from how fast the error shrinks at the
 * present one, which is the root of how fast the gains do; at the best w and beyond, that rate is w - 1.
 */
static double next_relaxation(double w, double gain, double earlier_gain)
{
    const double highest = 1.9;
    const double easing = 0.9;
    const double caution = 0.7; /* of the distance to 2 that a step up must leave */
    if (!(earlier_gain > 0))
        return w;
    double rate = sqrt(fmin(fmax(gain / earlier_gain, 0), 1));
    if (rate <= w - 1 || rate == 0)
        return 1 + easing * (w - 1);
    double plain_rate = fmin(1, pow(rate + w - 1, 2) / (rate * w * w));
    return fmin(fmin(2 / (1 + sqrt(1 - plain_rate)), 2 - caution * (2 - w)), highest);
}

/* Another start may be telling of its own progress; this iteration then goes untold. */
static void tell(const polyad_cp_options *options, struct audience *audience, const polyad_cp_progress *progress)
{
    if (!options->progress || audience->interrupted || atomic_flag_test_and_set(&audience->busy))
        return;
    if (!options->progress(options->user, progress))
        audience->interrupted = true;
    atomic_flag_clear(&audience->busy);
}

/* Returns whether the sweep was one of the start's. The caller hears of those as iteration 0, and may interrupt. */
static bool end_warm_sweep(struct solver *solver, double fit, double *steering)
{
    const double fading = 0.85;
    struct outcome *outcome = &solver->outcome;
    if (outcome->warm_sweeps == 0)
        return false;
    steering[1] *= --outcome->warm_sweeps ? fading : 0;
    tell(&solver->problem->options, solver->audience,
         &(polyad_cp_progress){.start = outcome->progress.start, .fit = fit, .change = NAN});
    if (solver->audience->interrupted)
        outcome->warm_sweeps = 0;
    return !solver->audience->interrupted;
}

/* A model that is stuck at zero pauses, whatever the tolerance, so that its components can be revived. */
static bool awaits_revival(const struct solver *solver)
{
    const double nothing = 1e-10;
    const polyad_cp_progress *progress = &solver->outcome.progress;
    return solver->problem->revives && !solver->outcome.stays_dead && fabs(progress->fit) < nothing &&
           fabs(progress->change) < nothing;
}

static polyad_status judge(const polyad_call *call)
{
    struct solver *solver = *(struct solver *const *)call->arguments;
    const polyad_cp_options *options = &solver->problem->options;
    struct outcome *outcome = &solver->outcome;
    polyad_cp_progress *progress = &outcome->progress;
    int32_t *stop = call->operands[0].address;
    double *steering = call->operands[1].address;
    double residual = *(const double *)call->operands[2].address;
    if (!isfinite(residual))
        return polyad_fail(POLYAD_ERROR_NUMERIC, "the residual is not finite");

    double fit = 1 - sqrt(fmax(residual, 0) / (double)solver->problem->census.squared_norm);
    *stop = false;
    if (end_warm_sweep(solver, fit, steering))
        return POLYAD_OK;
    note_time(outcome);
    double earlier_change = progress->change;
    progress->change = fit - progress->fit;
    progress->fit = fit;
    if (options->accelerate)
        steering[0] = next_relaxation(steering[0], progress->change, earlier_change);
    if (options->max_iterations > 0) {
        progress->iteration++;
        outcome->converged = fabs(progress->change) < options->tolerance;
        polyad_cp_plot_fit(solver->problem, progress);
        tell(options, solver->audience, progress);
    }
    *stop = outcome->converged || !may_iterate(solver) || awaits_revival(solver);
    return POLYAD_OK;
}

const polyad_codelet polyad_cp_judge = {
    .name = "cp judge",
    .parameters = {{"stop", POLYAD_WRITE}, {"steering", POLYAD_UPDATE}, {"residual", POLYAD_READ}},
    .argument_bytes = sizeof(struct solver *),
    .cpu = {.run = judge}};
