/* CP in a caller's graph, and as a plan that is run again on new values. */
#include "tests/graphs/cases.h"

#include <math.h>
#include <string.h>

enum {
    RANK = 3,
    ROWS = 7,
    COLUMNS = 6 * 5,
    HALO = 2,
    ITERATIONS = 4
};

static const polyad_tensor shape = {.order = 3, .shape = {ROWS, 6, 5}};

static polyad_cp_model copy_of(const polyad_cp_model *model)
{
    polyad_cp_model copy;
    assert_ok(polyad_cp_model_allocate(&copy, model->order, model->shape, model->rank, model->type));
    memcpy(copy.weights, model->weights, (size_t)model->rank * sizeof(double));
    for (int mode = 0; mode < model->order; mode++)
        memcpy(copy.factors[mode], model->factors[mode],
               (size_t)(model->shape[mode] * model->rank) * polyad_type_size(model->type));
    return copy;
}

static polyad_data *wrap(polyad_graph *graph, void *address, int64_t rows, int64_t columns)
{
    polyad_data *data = NULL;
    polyad_graph_wrap(graph, "wrapped", (polyad_view){address, POLYAD_F64, rows, columns, columns}, &data);
    return data;
}

static polyad_cp_operands wrap_model(polyad_graph *graph, const polyad_cp_model *model)
{
    polyad_cp_operands operands = {.weights = wrap(graph, model->weights, model->rank, 1)};
    for (int mode = 0; mode < model->order; mode++)
        operands.factors[mode] = wrap(graph, model->factors[mode], model->shape[mode], model->rank);
    return operands;
}

static polyad_status copy(const polyad_call *call)
{
    const polyad_view *to = &call->operands[0];
    const polyad_view *from = &call->operands[1];
    for (int64_t i = 0; i < to->rows; i++)
        memcpy((double *)to->address + i * to->stride, (const double *)from->address + i * from->stride,
               (size_t)to->columns * sizeof(double));
    return POLYAD_OK;
}

static const polyad_codelet copy_codelet = {
    .name = "copy", .parameters = {{"to", POLYAD_WRITE}, {"from", POLYAD_READ}}, .cpu = {.run = copy}};

/* Unmerged nodes go to any worker, and with two memories to either of those. */
static polyad_plan *unmerged_plan(polyad_graph *graph)
{
    polyad_plan *plan = NULL;
    assert_ok(polyad_plan_create(graph, &(polyad_plan_options){.task_seconds = 0}, &plan));
    return plan;
}

START_TEST(the_callers_nodes_come_before_and_after)
{
    seed_random(1);
    polyad_tensor listed = all_cells(&shape, RANK, 1, 0.2);
    polyad_tensor dense = dense_copy(&listed, POLYAD_DENSE_C, POLYAD_F64);
    polyad_cp_model model = random_model(&shape, RANK);
    polyad_cp_model expected = copy_of(&model);
    polyad_context *context = _i ? two_memory_context() : test_context(2);
    context = context ? context : test_context(1);

    double field[ROWS][COLUMNS + HALO] = {{0}};
    double weights[RANK] = {0};
    double fit = 0;
    polyad_graph *graph = NULL;
    polyad_data *inside = NULL;
    assert_ok(polyad_graph_create(context, &graph));
    polyad_cp_operands operands = wrap_model(graph, &model);
    polyad_graph_wrap(graph, "field", (polyad_view){field, POLYAD_F64, ROWS, COLUMNS, COLUMNS + HALO}, &inside);
    polyad_graph_scratch(graph, "fit", POLYAD_F64, 1, 1, &operands.fit);
    operands.values = inside;
    POLYAD_GRAPH_ADD(graph, &copy_codelet, NULL, polyad_whole(inside),
                     polyad_whole(wrap(graph, (void *)dense.values, ROWS, COLUMNS)));
    polyad_cp_options options = exact_options(NULL, ITERATIONS);
    assert_ok(polyad_graph_add_cp(graph, &dense, &options, &operands));
    POLYAD_GRAPH_ADD(graph, &copy_codelet, NULL, polyad_whole(wrap(graph, weights, RANK, 1)),
                     polyad_whole(operands.weights));
    POLYAD_GRAPH_ADD(graph, &copy_codelet, NULL, polyad_whole(wrap(graph, &fit, 1, 1)), polyad_whole(operands.fit));
    polyad_plan *plan = unmerged_plan(graph);

    for (int run = 0; run < 2; run++) {
        assert_ok(polyad_plan_run(plan));
        for (int sweep = 0; sweep < ITERATIONS; sweep++)
            textbook_sweep(&listed, &expected, 0);
        ck_assert_double_le(model_distance(&expected, &model), 1e-7);
        ck_assert_double_eq_tol(fit, textbook_fit(&listed, &expected), 1e-9);
        ck_assert_mem_eq(weights, model.weights, sizeof weights);
        assert_normalised(&model);
    }
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    polyad_cp_model_free(&model);
    polyad_cp_model_free(&expected);
    free_tensor(&listed);
    free_tensor(&dense);
}
END_TEST

/* Doubles the values, and stops the loop once that has been done often enough. */
static polyad_status step(const polyad_call *call)
{
    const polyad_view *values = &call->operands[0];
    for (int64_t i = 0; i < values->rows * values->columns; i++)
        ((double *)values->address)[i] *= 2;
    *(int32_t *)call->operands[1].address = --**(int *const *)call->arguments < 0;
    return POLYAD_OK;
}

static bool stop_at_once(void *calls, const polyad_cp_progress *progress)
{
    *(int64_t *)calls += progress->iteration;
    return false;
}

START_TEST(it_runs_anew_in_each_round_of_the_callers_loop)
{
    static const polyad_codelet step_codelet = {.name = "step",
                                                .parameters = {{"values", POLYAD_UPDATE}, {"stop", POLYAD_WRITE}},
                                                .argument_bytes = sizeof(int *),
                                                .cpu = {.run = step}};
    double ones[4][4] = {{1, 1, 1, 1}, {1, 1, 1, 1}, {1, 1, 1, 1}, {1, 1, 1, 1}};
    const polyad_tensor matrix = {.order = 2, .shape = {4, 4}, .storage = POLYAD_DENSE_C};
    polyad_cp_model model = new_model(&matrix, 1, POLYAD_F64);
    int rounds = 3;
    int64_t calls = 0;
    polyad_cp_options options = exact_options(NULL, ITERATIONS);
    options.progress = stop_at_once;
    options.user = &calls;
    polyad_graph *graph = NULL;
    polyad_data *stop = NULL;
    assert_ok(polyad_graph_create(test_context(2), &graph));
    polyad_cp_operands operands = wrap_model(graph, &model);
    operands.values = wrap(graph, ones, 4, 4);
    polyad_graph_scratch(graph, "stop", POLYAD_I32, 1, 1, &stop);
    polyad_graph_loop(graph);
    POLYAD_GRAPH_ADD(graph, &step_codelet, &(int *){&rounds}, polyad_whole(operands.values), polyad_whole(stop));
    polyad_graph_break_if(graph, polyad_whole(stop));
    polyad_graph_add_cp(graph, &matrix, &options, &operands);
    polyad_graph_end(graph);
    polyad_plan *plan = unmerged_plan(graph);
    assert_ok(polyad_plan_run(plan));
    ck_assert_int_eq(calls, 3);
    ck_assert_double_eq_tol(model.weights[0], 4 * 8, 1e-12);
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    polyad_cp_model_free(&model);
}
END_TEST

START_TEST(a_constant_tensor_of_any_storage_gives_the_bits_of_the_call)
{
    seed_random(2);
    polyad_tensor listed = all_cells(&shape, RANK, 50, 0.2);
    polyad_tensor dense = dense_copy(&listed, POLYAD_DENSE_FORTRAN, POLYAD_F32);
    listed.entries -= 40;
    listed.storage = _i / 2 == 1 ? POLYAD_OBSERVED : POLYAD_SPARSE;
    const polyad_tensor *tensor = _i / 2 == 2 ? &dense : &listed;
    bool is_warm = _i % 2;
    polyad_cp_model model = is_warm ? random_model(&shape, RANK) : new_model(&shape, RANK, POLYAD_F64);
    polyad_cp_model expected = copy_of(&model);
    polyad_context *context = test_context(1);
    polyad_cp_options options = exact_options(is_warm ? &expected : NULL, ITERATIONS);
    options.l1[1] = 0.01;
    polyad_cp_report wanted;
    assert_ok(polyad_cp(context, tensor, &options, &expected, &wanted));

    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    polyad_cp_report report;
    assert_ok(polyad_graph_create(context, &graph));
    polyad_cp_operands operands = wrap_model(graph, &model);
    operands.report = &report;
    options.initial = NULL;
    polyad_graph_add_cp(graph, tensor, &options, &operands);
    assert_ok(polyad_plan_create(graph, NULL, &plan));
    assert_ok(polyad_plan_run(plan));
    ck_assert_double_eq(report.fit, wanted.fit);
    ck_assert_int_eq(report.iterations, ITERATIONS);
    ck_assert_mem_eq(model.weights, expected.weights, RANK * sizeof(double));
    ck_assert_mem_eq(model.factors[0], expected.factors[0], sizeof(double[ROWS][RANK]));
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    polyad_cp_model_free(&model);
    polyad_cp_model_free(&expected);
    free_tensor(&listed);
    free_tensor(&dense);
}
END_TEST

/* Each step has another tensor, at another address and of quite another size. */
START_TEST(a_plan_follows_new_values_as_the_call_does)
{
    enum {
        STEPS = 4
    };
    const double scales[][STEPS] = {{1, 1e-200, 1e200, 3}, {1, 1e-20, 1e20, 3}};
    polyad_type type = _i % 2 ? POLYAD_F32 : POLYAD_F64;
    polyad_tensor tensors[STEPS];
    for (int step = 0; step < STEPS; step++) {
        seed_random(3);
        polyad_tensor listed = all_cells(&shape, RANK, scales[_i % 2][step], 0.1 * (step + 1));
        tensors[step] = dense_copy(&listed, _i % 2 ? POLYAD_DENSE_C : POLYAD_DENSE_FORTRAN, type);
        free_tensor(&listed);
    }
    polyad_context *context = test_context(1);
    polyad_cp_model model = new_model(&shape, RANK, type);
    polyad_cp_options options = exact_options(NULL, ITERATIONS);
    options.nonnegative_modes = _i / 2 ? 1 : 0;
    polyad_cp_plan *plan = NULL;
    assert_ok(polyad_cp_plan_create(context, &tensors[0], &options, &model, &plan));
    for (int step = 0; step < STEPS; step++) {
        for (int r = 0; step > 0 && r < RANK; r++)
            model.weights[r] = model.weights[r] / scales[_i % 2][step - 1] * scales[_i % 2][step];
        polyad_cp_model expected = copy_of(&model);
        polyad_cp_report report;
        polyad_cp_report wanted;
        options.initial = step ? &expected : NULL;
        assert_ok(polyad_cp(context, &tensors[step], &options, &expected, &wanted));
        assert_ok(polyad_cp_plan_run(plan, tensors[step].values, &report));
        double tolerance = type == POLYAD_F32 ? 2e-3 : 1e-9;
        ck_assert_double_eq_tol(report.fit, wanted.fit, tolerance);
        for (int r = 0; r < RANK; r++)
            ck_assert_double_eq_tol(model.weights[r] / expected.weights[r], 1, tolerance);
        polyad_cp_model_free(&expected);
    }
    polyad_cp_plan_destroy(plan);
    polyad_cp_model_free(&model);
    for (int step = 0; step < STEPS; step++)
        free_tensor(&tensors[step]);
}
END_TEST

START_TEST(a_plan_reaches_an_exact_fit_and_survives_bad_values)
{
    seed_random(4);
    polyad_tensor listed = all_cells(&shape, 2, 1, 0);
    polyad_tensor dense = dense_copy(&listed, POLYAD_DENSE_C, POLYAD_F64);
    polyad_context *context = test_context(1);
    polyad_cp_model model = new_model(&shape, 2, POLYAD_F64);
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.tolerance = 1e-13;
    polyad_cp_plan *plan = NULL;
    polyad_cp_report report;
    assert_ok(polyad_cp_plan_create(context, &dense, &options, &model, &plan));
    assert_ok(polyad_cp_plan_run(plan, dense.values, &report));
    ck_assert(report.converged);
    ck_assert_double_ge(report.fit, 1 - 1e-11);
    ck_assert_double_eq_tol(report.fit, direct_fit(context, &listed, &model), 1e-14);

    double bad[ROWS * COLUMNS] = {0};
    assert_fails(polyad_cp_plan_run(plan, bad, NULL), POLYAD_ERROR_INPUT, "every value of the tensor is zero");
    bad[17] = NAN;
    assert_fails(polyad_cp_plan_run(plan, bad, NULL), POLYAD_ERROR_INPUT, "not a finite number");
    assert_ok(polyad_cp_plan_run(plan, dense.values, &report));
    ck_assert_int_le(report.iterations, 3);
    polyad_cp_plan_destroy(plan);
    polyad_cp_model_free(&model);
    free_tensor(&listed);
    free_tensor(&dense);
}
END_TEST

/* As a simulation that begins with one bump. The factors are at first as a caller's own arrays may be. */
START_TEST(a_plan_follows_values_whose_rank_grows)
{
    const polyad_tensor matrix = {.order = 2, .shape = {ROWS, COLUMNS}};
    const polyad_tensor *like = _i / 2 ? &matrix : &shape;
    polyad_cp_model model = new_model(like, RANK, _i % 2 ? POLYAD_F32 : POLYAD_F64);
    memset(model.factors[1], 0xff, polyad_type_size(model.type));
    polyad_cp_plan *plan = NULL;
    polyad_context *context = test_context(1);
    for (int rank = 1; rank <= RANK; rank++) {
        seed_random(5);
        polyad_tensor listed = all_cells(like, rank, 1, 0);
        polyad_tensor dense = dense_copy(&listed, POLYAD_DENSE_C, POLYAD_F64);
        if (!plan)
            assert_ok(polyad_cp_plan_create(context, &dense, NULL, &model, &plan));
        polyad_cp_report report;
        assert_ok(polyad_cp_plan_run(plan, dense.values, &report));
        ck_assert_double_ge(report.fit, 0.999);
        free_tensor(&listed);
        free_tensor(&dense);
    }
    polyad_cp_plan_destroy(plan);
    polyad_cp_model_free(&model);
}
END_TEST

START_TEST(what_cannot_be_planned_is_refused)
{
    static double values[ROWS * COLUMNS] = {1, -1};
    polyad_tensor tensor = shape;
    tensor.values = values;
    polyad_context *context = test_context(1);
    polyad_cp_model model = new_model(&shape, RANK, POLYAD_F64);
    polyad_cp_plan *plan = NULL;
    assert_fails(polyad_cp_plan_create(context, &tensor, NULL, &model, &plan), POLYAD_ERROR_ARGUMENT, "only a dense");
    tensor.storage = POLYAD_DENSE_C;
    polyad_cp_options options = exact_options(&model, 1);
    assert_fails(polyad_cp_plan_create(context, &tensor, &options, &model, &plan), POLYAD_ERROR_ARGUMENT, "one start");
    options.initial = NULL;
    options.l1[2] = 1;
    assert_fails(polyad_cp_plan_create(context, &tensor, &options, &model, &plan), POLYAD_ERROR_ARGUMENT, "L1");
    options.l1[2] = 0;
    options.nonnegative_modes = 7;
    options.solver = POLYAD_SOLVER_MU;
    assert_ok(polyad_cp_plan_create(context, &tensor, &options, &model, &plan));
    assert_fails(polyad_cp_plan_run(plan, values, NULL), POLYAD_ERROR_INPUT, "negative values");
    polyad_cp_plan_destroy(plan);

    polyad_graph *graph = NULL;
    polyad_plan *refused = NULL;
    assert_ok(polyad_graph_create(context, &graph));
    polyad_cp_operands operands = wrap_model(graph, &model);
    operands.factors[1] = operands.factors[2];
    polyad_graph_add_cp(graph, &tensor, NULL, &operands);
    assert_fails(polyad_plan_create(graph, NULL, &refused), POLYAD_ERROR_ARGUMENT,
                 "(factor): expected 6 x 3 f64, found 5 x 3 f64");
    polyad_graph_destroy(graph);
    polyad_cp_model_free(&model);
}
END_TEST

void add_subgraph_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "subgraph");
    tcase_add_loop_test(tests, the_callers_nodes_come_before_and_after, 0, 2);
    tcase_add_test(tests, it_runs_anew_in_each_round_of_the_callers_loop);
    tcase_add_loop_test(tests, a_constant_tensor_of_any_storage_gives_the_bits_of_the_call, 0, 6);
    tcase_add_loop_test(tests, a_plan_follows_new_values_as_the_call_does, 0, 4);
    tcase_add_test(tests, a_plan_reaches_an_exact_fit_and_survives_bad_values);
    tcase_add_loop_test(tests, a_plan_follows_values_whose_rank_grows, 0, 4);
    tcase_add_test(tests, what_cannot_be_planned_is_refused);
}
