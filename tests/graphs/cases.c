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
    add_edge_tests(suite);
    add_iterate_tests(suite);
    add_layout_tests(suite);
    add_real_data_tests(suite);
    add_summary_tests(suite);
}
