#include "tests/embedding/jobs.h"

#include <math.h>

enum {
    SIDE = 4,
    CELLS = SIDE * SIDE * SIDE,
    ROUNDS = 5
};

static polyad_status expect_near(double found, double expected)
{
    if (fabs(found - expected) <= 1e-4 * fabs(expected))
        return POLYAD_OK;
    return polyad_fail(POLYAD_ERROR_NUMERIC, "expected %g, found %g", expected, found);
}

static polyad_status add_to(const polyad_call *call)
{
    *(double *)call->operands[0].address += *(const double *)call->operands[1].address;
    return POLYAD_OK;
}

static polyad_status is_done(const polyad_call *call)
{
    *(int32_t *)call->operands[0].address = *(const double *)call->operands[1].address >= ROUNDS;
    return POLYAD_OK;
}

static const polyad_codelet add = {
    .name = "add", .parameters = {{"sum", POLYAD_UPDATE}, {"term", POLYAD_READ}}, .cpu = {.run = add_to}};
static const polyad_codelet done = {
    .name = "done", .parameters = {{"stop", POLYAD_WRITE}, {"count", POLYAD_READ}}, .cpu = {.run = is_done}};

/* Two counters go up by one in each round, side by side, and a third adds them up. */
polyad_status run_own_graph(polyad_context *context)
{
    static const polyad_node_spec nodes[] = {{.step = POLYAD_STEP_LOOP},
                                             {.codelet = &add, .operands = {{"x", 1, 1}, {"x", 0, 1}}},
                                             {.codelet = &add, .operands = {{"x", 2, 1}, {"x", 0, 1}}},
                                             {.codelet = &add, .operands = {{"x", 3, 1}, {"x", 1, 1}}},
                                             {.codelet = &add, .operands = {{"x", 3, 1}, {"x", 2, 1}}},
                                             {.codelet = &done, .operands = {{.data = "stop"}, {"x", 1, 1}}},
                                             {.step = POLYAD_STEP_BREAK_IF, .operands = {{.data = "stop"}}},
                                             {.step = POLYAD_STEP_END}};
    double x[4] = {1};
    const polyad_data_spec data[] = {{"x", POLYAD_F64, 4, 1, x, 0}, {"stop", POLYAD_I32, 1, 1, NULL, 0}};
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    POLYAD_TRY(polyad_graph_create(context, &graph));
    polyad_graph_add_spec(graph, &(polyad_graph_spec){POLYAD_TABLE(data), POLYAD_TABLE(nodes)});
    polyad_status status = polyad_plan_create(graph, &(polyad_plan_options){.task_seconds = 0}, &plan);
    if (status == POLYAD_OK)
        status = polyad_plan_run(plan);
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    POLYAD_TRY(status);
    return expect_near(x[3], ROUNDS * (ROUNDS + 1));
}

/* The outer product of (1, 2, 3, 4) with itself, three times. */
static polyad_tensor cube(double *values)
{
    for (int i = 0; i < CELLS; i++) {
        int product = (1 + i % SIDE) * (1 + i / SIDE % SIDE) * (1 + i / SIDE / SIDE);
        values[i] = product;
    }
    return (polyad_tensor){.order = 3, .shape = {SIDE, SIDE, SIDE}, .values = values, .storage = POLYAD_DENSE_C};
}

static polyad_status fit_cube(polyad_context *context, const polyad_tensor *tensor, const polyad_cp_options *options,
                              bool is_planned)
{
    polyad_cp_model model;
    POLYAD_TRY(polyad_cp_model_allocate(&model, tensor->order, tensor->shape, 1, POLYAD_F64));
    polyad_cp_plan *plan = NULL;
    polyad_status status = is_planned ? polyad_cp_plan_create(context, tensor, options, &model, &plan)
                                      : polyad_cp(context, tensor, options, &model, NULL);
    if (plan)
        status = polyad_cp_plan_run(plan, tensor->values, NULL);
    if (status == POLYAD_OK)
        status = expect_near(model.weights[0], pow(30, 1.5));
    polyad_cp_plan_destroy(plan);
    polyad_cp_model_free(&model);
    return status;
}

polyad_status run_sparse_cp(polyad_context *context)
{
    double values[CELLS];
    int64_t indices[3][CELLS];
    polyad_tensor tensor = cube(values);
    tensor.storage = POLYAD_SPARSE;
    tensor.entries = CELLS;
    tensor.index_type = POLYAD_I64;
    for (int mode = 0, step = 1; mode < 3; mode++, step *= SIDE) {
        for (int i = 0; i < CELLS; i++)
            indices[mode][i] = i / step % SIDE;
        tensor.indices[mode] = indices[mode];
    }
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.starts = 2;
    options.nonnegative_modes = 1;
    return fit_cube(context, &tensor, &options, false);
}

polyad_status run_cp_with_holes(polyad_context *context)
{
    double values[CELLS];
    polyad_tensor tensor = cube(values);
    values[5] = NAN;
    return fit_cube(context, &tensor, NULL, false);
}

polyad_status run_cp_plan(polyad_context *context)
{
    double values[CELLS];
    polyad_tensor tensor = cube(values);
    return fit_cube(context, &tensor, NULL, true);
}

/* The second user rates everything twice as high as the first, and has not rated the last item. */
polyad_status run_als(polyad_context *context)
{
    polyad_ratings ratings;
    polyad_ratings_init(&ratings);
    ratings.users = 2;
    ratings.items = 3;
    ratings.entries = 5;
    ratings.user_rows = (const int32_t[]){0, 0, 0, 1, 1};
    ratings.item_rows = (const int32_t[]){0, 1, 2, 0, 1};
    ratings.values = (const float[]){1, 2.5F, 2, 2, 5};
    polyad_als_options options;
    polyad_als_options_init(&options);
    options.loss.lambda = 0;
    options.loss.biases = false;
    options.tolerance = 0;
    polyad_als_model model;
    POLYAD_TRY(polyad_als_model_allocate(&model, ratings.users, ratings.items, 1, POLYAD_F64));
    polyad_status status = polyad_als(context, &ratings, &options, &model, NULL);
    if (status == POLYAD_OK)
        status = expect_near(((double *)model.user_factors)[1] * ((double *)model.item_factors)[2], 4);
    polyad_als_model_free(&model);
    return status;
}

static polyad_status keep_corner(void *corner, const polyad_qr_window *window)
{
    *(double *)corner = *(const double *)window->r;
    return POLYAD_OK;
}

polyad_status run_qr(polyad_context *context)
{
    const double rows[][2] = {{9, 1}, {2, 7}, {3, 1}, {4, 5}};
    double corner = 0;
    polyad_qr_options options;
    polyad_qr_options_init(&options);
    options.columns = options.window = 2;
    options.max_latency = 2;
    polyad_qr_plan *plan = NULL;
    polyad_qr_stream *stream = NULL;
    POLYAD_TRY(polyad_qr_plan_create(context, &options, &plan));
    polyad_status status =
        polyad_qr_stream_create(plan, &(polyad_qr_receiver){.receive = keep_corner, .user = &corner}, &stream);
    if (status == POLYAD_OK)
        status = polyad_qr_push(stream, rows, NULL, 4);
    if (status == POLYAD_OK)
        status = polyad_qr_finish(stream);
    polyad_qr_stream_destroy(stream);
    polyad_qr_plan_destroy(plan);
    POLYAD_TRY(status);
    return expect_near(corner, 5);
}
