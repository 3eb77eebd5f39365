/* What polyad_cp may be asked for. */
#include "graphs/cp/model.h"
#include "graphs/cp/solver.h"

#include <inttypes.h>
#include <math.h>

void polyad_cp_options_init(polyad_cp_options *options)
{
    *options =
        (polyad_cp_options){.max_iterations = 500, .tolerance = 1e-7, .seed = 1, .starts = 1, .accelerate = true};
}

polyad_status polyad_check_fits_tensor(const polyad_cp_model *model, const char *name, const polyad_tensor *tensor)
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

static polyad_status check_constraints(const polyad_cp_options *options, int order)
{
    uint32_t all = (1U << order) - 1;
    uint32_t constrained = options->nonnegative_modes & all;
    if ((unsigned)options->solver > POLYAD_SOLVER_NESTEROV)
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
    if ((unsigned)options->schedule > POLYAD_SCHEDULE_SPLIT || (unsigned)options->inverse > POLYAD_INVERSE_CHOLESKY)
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
