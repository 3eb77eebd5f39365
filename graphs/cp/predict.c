/* A model's values at chosen places. */
#include "graphs/cp/model.h"
#include "graphs/cp/ranges.h"
#include "graphs/cp/tensor.h"

struct prediction {
    const polyad_cp_model *model;
    const polyad_tensor *places;
    double *values;
};

static polyad_status predict_part(void *argument, int64_t part, struct range entries)
{
    (void)part;
    const struct prediction *prediction = argument;
    const polyad_cp_model *model = prediction->model;
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        int64_t offsets[POLYAD_MAX_ORDER];
        for (int mode = 0; mode < model->order; mode++) {
            uint64_t index = tensor_index(prediction->places, mode, entry);
            if (index >= (uint64_t)model->shape[mode])
                return polyad_refuse_index(prediction->places, mode, entry, model->shape[mode]);
            offsets[mode] = (int64_t)index * model->rank;
        }
        double sum = 0;
        for (int64_t r = 0; r < model->rank; r++) {
            double product = model->weights ? model->weights[r] : 1;
            for (int mode = 0; mode < model->order; mode++)
                product *= real_at(model->factors[mode], model->type, offsets[mode] + r);
            sum += product;
        }
        prediction->values[entry] = sum;
    }
    return POLYAD_OK;
}

polyad_status polyad_cp_predict(polyad_context *context, const polyad_cp_model *model, const polyad_tensor *places,
                                double *values)
{
    POLYAD_TRY(polyad_check_model(model, "the model"));
    POLYAD_TRY(polyad_check_coordinates(places));
    if (places->order != model->order)
        return polyad_fail(POLYAD_ERROR_INPUT, "the places have %d indices, but the model has %d modes", places->order,
                           model->order);
    struct parts parts = polyad_parts(context, places->entries, 8 * (double)(model->rank * model->order));
    return polyad_for_each_part(context, "predict", parts, predict_part, &(struct prediction){model, places, values});
}
