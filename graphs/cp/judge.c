/* The end of an iteration: the fit, the caller's progress call, and whether to stop. */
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

static polyad_status judge(const polyad_call *call)
{
    struct solver *solver = *(struct solver *const *)call->arguments;
    const polyad_cp_options *options = &solver->options;
    struct outcome *outcome = &solver->outcome;
    polyad_cp_progress *progress = &outcome->progress;
    double residual = *(const double *)call->operands[1].address;
    if (!isfinite(residual))
        return polyad_fail(POLYAD_ERROR_NUMERIC, "the residual is not finite");

    note_time(outcome);
    double fit = 1 - sqrt(fmax(residual, 0) / (double)solver->census.squared_norm);
    progress->change = fit - progress->fit;
    progress->fit = fit;
    if (options->max_iterations > 0) {
        progress->iteration++;
        outcome->converged = fabs(progress->change) < options->tolerance;
        outcome->interrupted = options->progress && !options->progress(options->user, progress);
    }
    *(int32_t *)call->operands[0].address =
        outcome->converged || outcome->interrupted || progress->iteration == options->max_iterations;
    return POLYAD_OK;
}

const polyad_codelet polyad_cp_judge = {.name = "cp judge",
                                        .parameters = {{"stop", POLYAD_WRITE}, {"residual", POLYAD_READ}},
                                        .argument_bytes = sizeof(struct solver *),
                                        .cpu = {.run = judge}};
