/* A first CP decomposition, from coordinate arrays. Build: cc cp.c $(pkg-config --cflags --libs polyad) */
#include <polyad/polyad.h>

#include <stdio.h>

static polyad_status factor(polyad_context *context)
{
    /* Two blocks, each an outer product: (3, 4) at the origin, and 2 alone. */
    const int64_t i[] = {0, 1, 2}, j[] = {0, 0, 1}, k[] = {0, 0, 1};
    const double values[] = {3, 4, 2};
    polyad_tensor tensor = {.order = 3,
                            .shape = {3, 2, 2},
                            .entries = 3,
                            .indices = {i, j, k},
                            .index_type = POLYAD_I64,
                            .values = values,
                            .value_type = POLYAD_F64};

    polyad_cp_model model;
    POLYAD_TRY(polyad_cp_model_allocate(&model, tensor.order, tensor.shape, 2, POLYAD_F64));
    polyad_cp_report report;
    polyad_status status = polyad_cp(context, &tensor, NULL, &model, &report);
    if (status == POLYAD_OK)
        printf("fit %.4f, weights %.4f and %.4f\n", report.fit, model.weights[0], model.weights[1]);
    polyad_cp_model_free(&model);
    return status;
}

int main(void)
{
    polyad_context *context = NULL;
    polyad_status status = polyad_context_create(NULL, &context);
    if (status == POLYAD_OK)
        status = factor(context);
    if (status != POLYAD_OK)
        fprintf(stderr, "%s\n", polyad_error_message());
    polyad_context_destroy(context);
    return status != POLYAD_OK;
}
