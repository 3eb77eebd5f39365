/* Which solver updates each mode, and with how many inner steps. */
#include "graphs/cp/solver.h"

#include <inttypes.h>
#include <math.h>

static const struct nonnegative_solver *const solvers[] = {[POLYAD_SOLVER_MU] = &polyad_solver_mu,
                                                           [POLYAD_SOLVER_HALS] = &polyad_solver_hals,
                                                           [POLYAD_SOLVER_BPP] = &polyad_solver_bpp,
                                                           [POLYAD_SOLVER_ADMM] = &polyad_solver_admm,
                                                           [POLYAD_SOLVER_NESTEROV] = &polyad_solver_nesterov};

/*
 * Steps are repeated until they cost a share of the MTTKRP that they reuse. The count must be the same on every device,
 * so it goes by one fixed speed.
 */
static int inner_steps(const struct problem *problem, int mode, const struct nonnegative_solver *solver)
{
    /* Its first step is then exact. */
    if (solver == &polyad_solver_hals && problem->rank == 1)
        return 1;
    const double flops_per_byte = 8;
    const double share = 0.1;
    const polyad_cost *cost = &problem->whole_cost;
    double mttkrp = (cost->flops + flops_per_byte * (cost->bytes + cost->fetched_bytes)) / problem->order;
    double step = 2 * (double)whole_rows(problem, mode) * (double)(problem->rank * problem->rank);
    double steps = problem->options.accelerate ? 1 + share * mttkrp / step : 0;
    return (int)fmin(fmax(steps, solver->least_steps), solver->most_steps);
}

polyad_status polyad_cp_choose_methods(struct problem *problem)
{
    polyad_cp_options *options = &problem->options;
    bool observed = has_missing(problem);
    options->nonnegative_modes &= free_modes(problem);
    if (options->solver == POLYAD_SOLVER_MU && problem->census.summary.negatives)
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "the solver mu cannot fit the %" PRId64 " negative values in the data; hals can",
                           problem->census.summary.negatives);
    if (options->solver == POLYAD_SOLVER_AUTO)
        options->solver = options->nonnegative_modes ? POLYAD_SOLVER_HALS : POLYAD_SOLVER_ALS;

    bool penalised = false;
    for (int mode = 0; mode < problem->order; mode++) {
        struct method *method = &problem->methods[mode];
        bool nonnegative = options->nonnegative_modes >> mode & 1;
        *method = (struct method){.arguments = {nonnegative, options->l1[mode] * problem->census.reading.scale, 0},
                                  .l2 = options->l2[mode]};
        if (!observed && (nonnegative || options->l1[mode] > 0)) {
            method->solver = solvers[nonnegative ? options->solver : POLYAD_SOLVER_HALS];
            method->arguments.steps = inner_steps(problem, mode, method->solver);
        }
        penalised |= options->l1[mode] + options->l2[mode] > 0;
    }
    /* Longer steps are steered by the gain in fit, which a penalty trades away; and MU stays at a zero they reach. */
    options->accelerate &= !penalised && options->solver != POLYAD_SOLVER_MU;
    return POLYAD_OK;
}
