#include "tests/graphs/cases.h"

#include <math.h>

polyad_tensor random_tensor(int order, const int64_t *shape, int64_t entries, bool counts)
{
    polyad_tensor tensor;
    polyad_tensor_init(&tensor);
    tensor.order = order;
    tensor.entries = entries;
    for (int mode = 0; mode < order; mode++) {
        int64_t *indices = NULL;
        assert_ok(polyad_allocate(&indices, entries, sizeof *indices, "indices"));
        int64_t shift = random_below(shape[mode]);
        for (int64_t entry = 0; entry < entries; entry++)
            indices[entry] = ((int64_t)(pow(random_real(), 3) * (double)shape[mode]) + shift) % shape[mode];
        tensor.shape[mode] = shape[mode];
        tensor.indices[mode] = indices;
    }
    double *values = NULL;
    assert_ok(polyad_allocate(&values, entries, sizeof *values, "values"));
    for (int64_t entry = 0; entry < entries; entry++)
        values[entry] = counts ? (double)(1 + random_below(9)) : 3 * random_real() - 1;
    tensor.values = values;
    return tensor;
}

static double value_at(const polyad_cp_model *model, const polyad_tensor *tensor, int64_t entry)
{
    double sum = 0;
    for (int64_t r = 0; r < model->rank; r++) {
        double product = model->weights[r];
        for (int mode = 0; mode < model->order; mode++)
            product *= ((const double *)model->factors[mode])[index_at(tensor, mode, entry) * model->rank + r];
        sum += product;
    }
    return sum;
}

polyad_tensor all_cells(const polyad_tensor *like, int64_t rank, double scale, double noise)
{
    int64_t cells = 1;
    for (int mode = 0; mode < like->order; mode++)
        cells *= like->shape[mode];
    polyad_tensor tensor = random_tensor(like->order, like->shape, cells, true);
    for (int64_t entry = 0; entry < cells; entry++)
        for (int64_t mode = 0, rest = entry; mode < like->order; rest /= like->shape[mode++])
            ((int64_t *)tensor.indices[mode])[entry] = rest % like->shape[mode];
    polyad_cp_model planted = random_model(&tensor, rank);
    double *values = (double *)tensor.values;
    for (int64_t entry = 0; entry < cells; entry++)
        values[entry] = value_at(&planted, &tensor, entry) * scale * (1 + noise * (random_real() - 0.5));
    polyad_cp_model_free(&planted);
    return tensor;
}

double direct_fit(polyad_context *context, const polyad_tensor *tensor, const polyad_cp_model *model)
{
    double *predicted = NULL;
    assert_ok(polyad_allocate(&predicted, tensor->entries, sizeof *predicted, "predictions"));
    assert_ok(polyad_cp_predict(context, model, tensor, predicted));
    double residual = 0;
    double norm = 0;
    for (int64_t entry = 0; entry < tensor->entries; entry++) {
        double value = ((const double *)tensor->values)[entry];
        residual = isnan(value) ? residual : hypot(residual, value - predicted[entry]);
        norm = isnan(value) ? norm : hypot(norm, value);
    }
    polyad_free(predicted);
    return 1 - residual / norm;
}

polyad_tensor dense_copy(const polyad_tensor *listed, polyad_storage storage, polyad_type type)
{
    polyad_tensor dense = {.order = listed->order, .value_type = type, .storage = storage};
    void *values = NULL;
    assert_ok(polyad_allocate(&values, listed->entries, polyad_type_size(type), "values"));
    for (int64_t entry = 0; entry < listed->entries; entry++) {
        int64_t cell = 0;
        for (int place = 0; place < listed->order; place++) {
            int mode = storage == POLYAD_DENSE_C ? place : listed->order - 1 - place;
            dense.shape[mode] = listed->shape[mode];
            cell = cell * listed->shape[mode] + index_at(listed, mode, entry);
        }
        if (type == POLYAD_F32)
            ((float *)values)[cell] = (float)((const double *)listed->values)[entry];
        else
            ((double *)values)[cell] = ((const double *)listed->values)[entry];
    }
    dense.values = values;
    return dense;
}

void free_tensor(polyad_tensor *tensor)
{
    for (int mode = 0; mode < tensor->order; mode++)
        polyad_free((void *)tensor->indices[mode]);
    polyad_free((void *)tensor->values);
}

polyad_cp_model new_model(const polyad_tensor *tensor, int64_t rank, polyad_type type)
{
    polyad_cp_model model;
    assert_ok(polyad_cp_model_allocate(&model, tensor->order, tensor->shape, rank, type));
    return model;
}

polyad_cp_model random_model(const polyad_tensor *tensor, int64_t rank)
{
    polyad_cp_model model = new_model(tensor, rank, POLYAD_F64);
    for (int64_t r = 0; r < rank; r++)
        model.weights[r] = (r % 2 ? -1 : 1) * (0.5 + random_real());
    for (int mode = 0; mode < model.order; mode++)
        for (int64_t i = 0; i < model.shape[mode] * rank; i++)
            ((double *)model.factors[mode])[i] = random_real() - 0.3;
    return model;
}

polyad_cp_options exact_options(const polyad_cp_model *start, int64_t iterations)
{
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.initial = start;
    options.max_iterations = iterations;
    options.tolerance = 0;
    options.accelerate = false;
    return options;
}

void add_cases(Suite *suite)
{
    add_constraint_tests(suite);
    add_dense_tests(suite);
    add_edge_tests(suite);
    add_iterate_tests(suite);
    add_layout_tests(suite);
    add_real_data_tests(suite);
    add_sample_start_tests(suite);
    add_subgraph_tests(suite);
    add_summary_tests(suite);
}
