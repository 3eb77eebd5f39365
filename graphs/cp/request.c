/* What polyad_cp may be asked for. */
#include "graphs/checkpoint.h"
#include "graphs/cp/model.h"
#include "graphs/cp/solver.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

void polyad_cp_options_init(polyad_cp_options *options)
{
    *options =
        (polyad_cp_options){.max_iterations = 500, .tolerance = 1e-7, .seed = 1, .starts = 1, .accelerate = true};
}

const char *polyad_cp_schedule_name(polyad_cp_schedule schedule)
{
    static const char *const names[] = {"auto", "baseline", "reuse", "split"};
    return (size_t)schedule < sizeof names / sizeof *names ? names[schedule] : NULL;
}

const char *polyad_cp_inverse_name(polyad_cp_inverse inverse)
{
    static const char *const names[] = {"auto", "lu", "cholesky"};
    return (size_t)inverse < sizeof names / sizeof *names ? names[inverse] : NULL;
}

const char *polyad_cp_solver_name(polyad_cp_solver solver)
{
    static const char *const names[] = {"auto", "als", "mu", "hals", "bpp", "admm", "nesterov"};
    return (size_t)solver < sizeof names / sizeof *names ? names[solver] : NULL;
}

static polyad_status check_constraints(const polyad_cp_options *options, int order)
{
    uint32_t all = (1U << order) - 1;
    uint32_t constrained = options->nonnegative_modes & all;
    if (!polyad_cp_solver_name(options->solver))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the solver is unknown");
    if (options->solver == POLYAD_SOLVER_ALS && constrained)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the solver als cannot keep factors non-negative; hals and bpp can");
    if (options->solver > POLYAD_SOLVER_ALS && !constrained)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "this solver is for non-negative factors, but no mode is to be so");
    if (options->solver == POLYAD_SOLVER_MU && (constrained | options->held_modes) != all)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the solver mu needs every mode to be non-negative; hals does not");
    for (int mode = 0; mode < order; mode++)
        if (!(options->l1[mode] >= 0 && options->l2[mode] >= 0 && isfinite(options->l1[mode] + options->l2[mode])))
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "the penalties of mode %d must be finite and not negative",
                               mode + 1);
    return POLYAD_OK;
}

polyad_status polyad_cp_check_request(const polyad_tensor *tensor, const polyad_cp_options *options,
                                      const polyad_cp_model *model)
{
    POLYAD_TRY(polyad_check_fits_tensor(model, "the model", tensor));
    if (!model->weights)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the model has no array for its weights");
    if (options->max_iterations < 0 || !(options->tolerance >= 0) || options->starts < 1)
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "the iterations and the tolerance cannot be negative, and there must be a start");
    POLYAD_TRY(check_checkpoint_seconds(options->checkpoint_seconds));
    if (!polyad_cp_schedule_name(options->schedule) || !polyad_cp_inverse_name(options->inverse))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the schedule or the inverse is unknown");
    POLYAD_TRY(check_constraints(options, tensor->order));
    if (options->held_modes >> tensor->order)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "mode %d cannot be held: the tensor has %d modes",
                           32 - __builtin_clz(options->held_modes), tensor->order);
    if (options->held_modes == (1U << tensor->order) - 1)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "every mode is held, so there is nothing to fit");
    if (!options->initial)
        return options->held_modes
                   ? polyad_fail(POLYAD_ERROR_ARGUMENT, "holding a mode needs a start that gives its factor")
                   : POLYAD_OK;
    POLYAD_TRY(polyad_check_fits_tensor(options->initial, "the start", tensor));
    if (options->initial->rank != model->rank)
        return polyad_fail(POLYAD_ERROR_INPUT, "the start has rank %" PRId64 ", but rank %" PRId64 " was asked for",
                           options->initial->rank, model->rank);
    return POLYAD_OK;
}

static uint64_t add_to_digest(uint64_t digest, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return scramble(digest + bits + 1);
}

static uint64_t digest_tensor(const polyad_tensor *tensor)
{
    uint64_t digest = add_to_digest(add_to_digest(0, tensor->storage), tensor->value_type);
    for (int mode = 0; mode < tensor->order; mode++)
        digest = add_to_digest(digest, (double)tensor->shape[mode]);
    return add_to_digest(digest, is_dense(tensor) ? has_block(tensor) : tensor->index_base);
}

static uint64_t digest_options(const polyad_cp_options *options, const polyad_cp_model *model)
{
    const double facts[] = {(double)model->rank, model->type,         (double)options->max_iterations,
                            options->tolerance,  options->starts,     options->accelerate,
                            !options->initial,   options->held_modes, options->nonnegative_modes,
                            options->solver,     options->schedule,   !options->checkpoint};
    uint64_t digest = scramble(options->seed);
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        digest = add_to_digest(digest, facts[i]);
    for (int mode = 0; mode < model->order; mode++)
        digest = add_to_digest(add_to_digest(add_to_digest(digest, options->l1[mode]), options->l2[mode]),
                               options->grid[mode]);
    return digest;
}

polyad_status polyad_cp_check_unanimity(polyad_context *context, const polyad_tensor *tensor,
                                        const polyad_cp_options *options, const polyad_cp_model *model)
{
    if (polyad_context_ranks(context) == 1)
        return POLYAD_OK;
    const uint64_t own[] = {digest_tensor(tensor), digest_options(options, model)};
    uint64_t first[] = {own[0], own[1]};
    POLYAD_TRY(polyad_ranks_broadcast(context, 0, first, sizeof first));
    polyad_status status = POLYAD_OK;
    if (own[0] != first[0])
        status = polyad_fail(POLYAD_ERROR_ARGUMENT,
                             "the tensor's shape, storage, value type or index base is not as on rank 0");
    else if (own[1] != first[1])
        status = polyad_fail(POLYAD_ERROR_ARGUMENT, "the options or the model's rank are not as on rank 0");
    return polyad_ranks_agree(context, status);
}
