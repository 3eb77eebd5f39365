#include "graphs/cp/model.h"

#include "graphs/tensor.h"

#include <inttypes.h>

static polyad_status check_sizes(int order, const int64_t *shape, int64_t rank, polyad_type type)
{
    POLYAD_TRY(polyad_check_shape(order, shape));
    if (rank < 1 || rank > POLYAD_MAX_RANK)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the rank is %" PRId64 ", but must be 1 to %d", rank,
                           POLYAD_MAX_RANK);
    if (type != POLYAD_F64 && type != POLYAD_F32)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "a model must be f64 or f32, not %s", polyad_type_name(type));
    return POLYAD_OK;
}

polyad_status polyad_check_model(const polyad_cp_model *model, const char *name)
{
    POLYAD_TRY(check_sizes(model->order, model->shape, model->rank, model->type));
    for (int mode = 0; mode < model->order; mode++)
        if (!model->factors[mode])
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "%s has no factor for mode %d", name, mode + 1);
    return POLYAD_OK;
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

double polyad_model_bytes(const polyad_cp_model *model)
{
    double rows = 0;
    for (int mode = 0; mode < model->order; mode++)
        rows += (double)model->shape[mode];
    return rows * (double)model->rank * (double)polyad_type_size(model->type);
}

static polyad_status allocate_arrays(polyad_cp_model *model)
{
    POLYAD_TRY(polyad_require_memory(polyad_model_bytes(model), "a model of this shape and rank"));
    POLYAD_TRY(polyad_allocate(&model->weights, model->rank, sizeof *model->weights, "a model's weights"));
    for (int mode = 0; mode < model->order; mode++)
        POLYAD_TRY(polyad_allocate(&model->factors[mode], model->shape[mode] * model->rank,
                                   polyad_type_size(model->type), "a model's factor"));
    return POLYAD_OK;
}

polyad_status polyad_cp_model_allocate(polyad_cp_model *model, int order, const int64_t *shape, int64_t rank,
                                       polyad_type type)
{
    polyad_cp_model made = {.order = order, .rank = rank, .type = type};
    polyad_status status = check_sizes(order, shape, rank, type);
    for (int mode = 0; status == POLYAD_OK && mode < order; mode++)
        made.shape[mode] = shape[mode];
    if (status == POLYAD_OK)
        status = allocate_arrays(&made);
    if (status != POLYAD_OK)
        polyad_cp_model_free(&made);
    *model = made;
    return status;
}

void polyad_cp_model_free(polyad_cp_model *model)
{
    polyad_free(model->weights);
    for (int mode = 0; mode < POLYAD_MAX_ORDER; mode++)
        polyad_free(model->factors[mode]);
    *model = (polyad_cp_model){0};
}
