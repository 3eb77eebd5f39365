/* A model's values at chosen places. */
#include "graphs/cp/model.h"
#include "graphs/ranges.h"
#include "graphs/tensor.h"

struct prediction {
    const polyad_cp_model *model;
    const polyad_tensor *places;
    double *values;
};

enum {
    SUMS = 8
};

__attribute__((always_inline)) static inline void add_components(const polyad_cp_model *model, polyad_type type,
                                                                 const int64_t *offsets, int64_t first, int count,
                                                                 double *sums)
{
    double products[SUMS];
    for (int s = 0; s < count; s++)
        products[s] = model->weights ? model->weights[first + s] : 1;
    for (int mode = 0; mode < model->order; mode++)
        for (int s = 0; s < count; s++)
            products[s] *= real_at(model->factors[mode], type, offsets[mode] + first + s);
    for (int s = 0; s < count; s++)
        sums[s] += products[s];
}

/* With a constant type and several sums, the compiler uses vectors. */
__attribute__((always_inline)) static inline double sum_components(const polyad_cp_model *model, polyad_type type,
                                                                   const int64_t *offsets)
{
    double sums[SUMS] = {0}, sum = 0;
    int64_t r = 0;
    for (; r + SUMS <= model->rank; r += SUMS)
        add_components(model, type, offsets, r, SUMS, sums);
    for (; r < model->rank; r++)
        add_components(model, type, offsets, r, 1, &sum);
    for (int s = 0; s < SUMS; s++)
        sum += sums[s];
    return sum;
}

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
        prediction->values[entry] = model->type == POLYAD_F32 ? sum_components(model, POLYAD_F32, offsets)
                                                              : sum_components(model, POLYAD_F64, offsets);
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
