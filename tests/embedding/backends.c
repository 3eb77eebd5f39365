/* A program's own backend, and the built-in codelets on a program's own memory. Only public headers are used. */
#include "tests/embedding/cases.h"

#include <math.h>
#include <string.h>

struct vendor {
    int64_t most_rows; /* that it takes */
    double error;
    int calls;
};

#define AT(view, i, j) ((double *)(view).address)[(i) * (view).stride + (j)]

static size_t one_row(const polyad_call *call)
{
    ck_assert_ptr_nonnull(call->backend);
    return (size_t)call->operands[0].columns * sizeof(double);
}

static polyad_status plain_gemm(const polyad_call *call)
{
    struct vendor *vendor = call->backend;
    const polyad_view *operands = call->operands;
    double *row = call->workspace;
    for (int64_t i = 0; i < operands[0].rows; i++) {
        memset(row, 0, (size_t)operands[0].columns * sizeof *row);
        for (int64_t k = 0; k < operands[2].rows; k++)
            for (int64_t j = 0; j < operands[0].columns; j++)
                row[j] += AT(operands[1], i, k) * AT(operands[2], k, j) * (1 + vendor->error);
        memcpy(&AT(operands[0], i, 0), row, (size_t)operands[0].columns * sizeof *row);
    }
    vendor->calls++;
    return POLYAD_OK;
}

static const polyad_implementation *find(const polyad_codelet *codelet, const polyad_call *call)
{
    static const polyad_implementation gemm = {.run = plain_gemm, .workspace = one_row};
    const struct vendor *vendor = call->backend;
    if (codelet != &polyad_codelet_gemm || call->operands[0].type != POLYAD_F64)
        return NULL;
    return call->operands[0].rows <= vendor->most_rows ? &gemm : NULL;
}

static void add_vendor(polyad_context *context, polyad_device device, struct vendor *vendor)
{
    assert_ok(polyad_context_add_backend(context, &(polyad_backend){.device = device, .find = find, .state = vendor}));
}

static double fit_with(polyad_context *context)
{
    static double values[4 * 6 * 9];
    seed_random(1);
    for (int i = 0; i < LENGTH(values); i++)
        values[i] = random_real();
    const polyad_tensor tensor = {.order = 3, .shape = {4, 6, 9}, .values = values, .storage = POLYAD_DENSE_C};
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.max_iterations = 5;
    options.tolerance = 0;
    polyad_cp_model model;
    polyad_cp_report report;
    assert_ok(polyad_cp_model_allocate(&model, tensor.order, tensor.shape, 3, POLYAD_F64));
    assert_ok(polyad_cp(context, &tensor, &options, &model, &report));
    polyad_cp_model_free(&model);
    return report.fit;
}

/* Each takes one mode's products, and leaves the longest to the library. */
START_TEST(cp_uses_the_latest_backend_that_takes_a_call)
{
    polyad_context *context = test_context(1);
    double expected = fit_with(context);
    struct vendor vendors[] = {{.most_rows = 6}, {.most_rows = 4}, {.most_rows = 100}};
    add_vendor(context, POLYAD_DEVICE_CPU, &vendors[0]);
    add_vendor(context, POLYAD_DEVICE_CPU, &vendors[1]);
    add_vendor(context, POLYAD_DEVICE_CUDA, &vendors[2]);
    ck_assert_double_eq_tol(fit_with(context), expected, 1e-12);
    ck_assert_int_eq(vendors[0].calls, 5);
    ck_assert_int_eq(vendors[1].calls, 5);
    ck_assert_int_eq(vendors[2].calls, 0);
}
END_TEST

static void note_failure(void *name, const polyad_check_result *result)
{
    if (result->error > 1)
        *(const char **)name = result->codelet;
}

START_TEST(the_check_finds_a_wrong_backend)
{
    polyad_context *context = test_context(1);
    const char *wrong = "";
    add_vendor(context, POLYAD_DEVICE_CPU, &(struct vendor){.most_rows = INT64_MAX, .error = 1e-6});
    ck_assert_int_ne(polyad_context_check(context, note_failure, &wrong), POLYAD_OK);
    ck_assert_str_eq(wrong, "gemm");
}
END_TEST

START_TEST(bad_backends_are_refused)
{
    polyad_context *context = test_context(1);
    polyad_backend backend = {.find = find};
    assert_fails(polyad_context_add_backend(context, &backend), POLYAD_ERROR_ARGUMENT, "cpu, cuda or opencl");
    backend.device = POLYAD_DEVICE_OPENCL;
    for (int i = 0; i < POLYAD_MAX_BACKENDS; i++)
        assert_ok(polyad_context_add_backend(context, &backend));
    assert_fails(polyad_context_add_backend(context, &backend), POLYAD_ERROR_ARGUMENT, "only 8 backends");
}
END_TEST

enum {
    SIDE = 8,
    STRIDE = 11,
    MATRICES = 9
};

static void run_builtins(double (*memory)[SIDE * SIDE * STRIDE], int64_t stride)
{
    static const polyad_inverse_arguments singularity = {1e-12};
    static const polyad_node_spec nodes[] = {
        {.codelet = &polyad_codelet_gemm, .operands = {{.data = "c"}, {.data = "a"}, {.data = "b"}}},
        {.codelet = &polyad_codelet_scale_columns, .operands = {{.data = "d"}, {.data = "c"}, {"a", 0, 1}}},
        {.codelet = &polyad_codelet_khatri_rao, .operands = {{.data = "tall"}, {.data = "a"}, {.data = "d"}}},
        {.codelet = &polyad_codelet_sum, .operands = {{.data = "e"}, {.data = "tall"}}},
        {.codelet = &polyad_codelet_column_dots, .operands = {{"e", 0, 1}, {.data = "a"}, {.data = "b"}}},
        {.codelet = &polyad_codelet_zero, .operands = {{.data = "f"}}},
        {.codelet = &polyad_codelet_gram, .operands = {{.data = "f"}, {.data = "tall"}}},
        {.codelet = &polyad_codelet_hadamard, .operands = {{.data = "g"}, {.data = "f"}, {.data = "f"}}},
        {.codelet = &polyad_codelet_lu_inverse,
         .operands = {{.data = "f"}, {.data = "singular"}, {.data = "g"}},
         .arguments = &singularity},
        {.codelet = &polyad_codelet_cholesky_inverse,
         .operands = {{.data = "h"}, {.data = "singular"}, {.data = "g"}},
         .arguments = &singularity}};
    const char *names[MATRICES] = {"tall", "a", "b", "c", "d", "e", "f", "g", "h"};
    int32_t singular = 0;
    polyad_data_spec data[MATRICES + 1] = {[MATRICES] = {"singular", POLYAD_I32, 1, 1, &singular, 0}};
    seed_random(2);
    for (int m = 0; m < MATRICES; m++) {
        data[m] = (polyad_data_spec){names[m], POLYAD_F64, m ? SIDE : SIDE * SIDE, SIDE, memory[m], stride};
        for (int i = 0; i < SIDE * SIDE * SIDE; i++)
            memory[m][i / SIDE * stride + i % SIDE] = random_real() - 0.5;
    }
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    assert_ok(polyad_graph_create(test_context(1), &graph));
    polyad_graph_add_spec(graph, &(polyad_graph_spec){POLYAD_TABLE(data), POLYAD_TABLE(nodes)});
    assert_ok(polyad_plan_create(graph, NULL, &plan));
    assert_ok(polyad_plan_run(plan));
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
}

/* The algorithms never give them gaps, and the tests of the backends check them without. */
START_TEST(builtin_codelets_respect_gaps_between_rows)
{
    static double compact[MATRICES][SIDE * SIDE * STRIDE], gapped[MATRICES][SIDE * SIDE * STRIDE];
    run_builtins(compact, SIDE);
    run_builtins(gapped, STRIDE);
    for (int m = 0; m < MATRICES; m++)
        for (int row = 0; row < SIDE * SIDE; row++) {
            ck_assert_mem_eq(&gapped[m][row * STRIDE], &compact[m][row * SIDE], sizeof(double[SIDE]));
            ck_assert_mem_eq(&gapped[m][row * STRIDE + SIDE], (double[STRIDE - SIDE]){0},
                             sizeof(double[STRIDE - SIDE]));
        }
}
END_TEST

void add_backend_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "backends");
    tcase_add_test(tests, cp_uses_the_latest_backend_that_takes_a_call);
    tcase_add_test(tests, the_check_finds_a_wrong_backend);
    tcase_add_test(tests, bad_backends_are_refused);
    tcase_add_test(tests, builtin_codelets_respect_gaps_between_rows);
}
