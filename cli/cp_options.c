#include "cli/cp_options.h"

#include "cli/common.h"

enum {
    MAX_STARTS = 1000000,
    NOT_GIVEN = -1 /* the library's default then holds */
};

cp_settings cp_given = {.iterations = NOT_GIVEN, .seed = NOT_GIVEN, .starts = NOT_GIVEN, .tolerance = NOT_GIVEN};

const command_option cp_options[] = {
    {"rank", "R|FIRST:LAST", "components, or a range to compare; needed unless --init gives it",
     .integers = &cp_given.ranks, .least = 1, .most = POLYAD_MAX_RANK, .separator = ':'},
    {"nonneg", NULL, "no factor may be negative", .flag = &cp_given.nonnegative},
    {"nonneg-modes", "MODES", "only these may not, such as 1,3", .numbers = &cp_given.nonnegative_modes},
    {"solver", "auto|als|mu|hals|bpp|admm|nesterov", "how factors are updated; mu to nesterov imply --nonneg (auto)",
     .choice = &cp_given.solver},
    {"l1", "P[,P...]", "penalty on absolute values, for all modes or for each (0)", .reals = &cp_given.l1},
    {"l2", "P[,P...]", "penalty on squares, likewise (0)", .reals = &cp_given.l2},
    {"iters", "N", "stop after N iterations (500)", .integer = &cp_given.iterations, .most = INT64_MAX},
    {"tol", "T", "stop when the fit changes by less; 0: never (1e-7)", .real = &cp_given.tolerance},
    {"seed", "S", "for the random starts (1)", .integer = &cp_given.seed, .most = INT64_MAX},
    {"starts", "N", "run N starts and keep the best (1)", .integer = &cp_given.starts, .least = 1, .most = MAX_STARTS},
    {"init", "MODEL", "make this model the first start", .text = &cp_given.initial},
    {"hold", "MODES", "keep these factors of --init, such as 2,3", .numbers = &cp_given.held_modes},
    {"no-accelerate", NULL, "take only the textbook's steps", .flag = &cp_given.no_acceleration},
    {"schedule", "auto|baseline|reuse|split", "how a sweep's steps are arranged (auto)", .choice = &cp_given.schedule},
    {"inverse", "auto|lu|cholesky", "how the small systems are solved (auto)", .choice = &cp_given.inverse},
    {"grid", "PxQxR", "under mpirun, the ranks along each mode (as sends least)", .integers = &cp_given.grid,
     .least = 1, .most = INT32_MAX, .separator = 'x'},
    {0},
};

polyad_status check_cp_settings(void)
{
    const integer_list *ranks = &cp_given.ranks;
    if (!ranks->count && !cp_given.initial)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--rank is missing");
    if (ranks->count > 2 || (ranks->count == 2 && ranks->values[0] > ranks->values[1]))
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "a range of ranks has two ends, the smaller first, as in --rank 2:10");
    if (ranks->count == 2 && cp_given.initial)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--init has one rank, so it cannot start a range of them");
    if (ranks->count == 2 && common.checkpoint)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--checkpoint keeps one model, so it cannot serve a range of ranks");
    if (cp_given.held_modes && !cp_given.initial)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--hold needs --init, which gives the factors to hold");
    if (cp_given.nonnegative && cp_given.nonnegative_modes)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "give --nonneg for all modes or --nonneg-modes for some, not both");
    if (cp_given.solver == POLYAD_SOLVER_ALS && (cp_given.nonnegative || cp_given.nonnegative_modes))
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "--solver als cannot keep factors non-negative: leave it out, or take hals or bpp");
    return POLYAD_OK;
}

static polyad_status spread_penalty(const char *name, const real_list *given, int order, double *penalties)
{
    if (given->count > 1 && given->count != order)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--%s has %d values, but takes one, or one for each of the %d modes",
                           name, given->count, order);
    for (int n = 0; n < order; n++)
        penalties[n] = given->values[given->count > 1 ? n : 0];
    return POLYAD_OK;
}

static polyad_status choose_nonnegative_modes(int order, uint32_t *modes)
{
    *modes = cp_given.nonnegative_modes;
    if (*modes > all_modes(order))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--nonneg-modes names a mode beyond the tensor's %d", order);
    if (!*modes && (cp_given.nonnegative || cp_given.solver > POLYAD_SOLVER_ALS))
        *modes = all_modes(order);
    return POLYAD_OK;
}

void copy_grid(int grid[POLYAD_MAX_ORDER])
{
    for (int n = 0; n < POLYAD_MAX_ORDER; n++)
        grid[n] = n < cp_given.grid.count ? (int)cp_given.grid.values[n] : 0;
}

polyad_status apply_cp_settings(int order, polyad_cp_options *options)
{
    polyad_cp_options_init(options);
    if (cp_given.iterations != NOT_GIVEN)
        options->max_iterations = cp_given.iterations;
    if (cp_given.tolerance != NOT_GIVEN)
        options->tolerance = cp_given.tolerance;
    if (cp_given.seed != NOT_GIVEN)
        options->seed = (uint64_t)cp_given.seed;
    if (cp_given.starts != NOT_GIVEN)
        options->starts = (int)cp_given.starts;
    options->accelerate = !cp_given.no_acceleration;
    options->held_modes = cp_given.held_modes;
    options->solver = (polyad_cp_solver)cp_given.solver;
    options->schedule = (polyad_cp_schedule)cp_given.schedule;
    options->inverse = (polyad_cp_inverse)cp_given.inverse;
    options->checkpoint_seconds = common.checkpoint_seconds;
    copy_grid(options->grid);
    POLYAD_TRY(choose_nonnegative_modes(order, &options->nonnegative_modes));
    POLYAD_TRY(spread_penalty("l1", &cp_given.l1, order, options->l1));
    return spread_penalty("l2", &cp_given.l2, order, options->l2);
}
