/* A host that uses CUDA itself: its memory and its streams. */
#include "tests/backends/mock_cuda/mock.h"

#include "tests/backends/cases.h"
#include "tests/graphs/cases.h"

#include <string.h>

enum {
    COLUMNS = 4,
    RUNS = 8
};

static cudaStream_t new_stream(int device)
{
    cudaStream_t stream = NULL;
    mock.device_count = 2;
    ck_assert_int_eq(cudaSetDevice(device), cudaSuccess);
    ck_assert_int_eq(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    return stream;
}

static void *device_memory(size_t bytes)
{
    void *memory = NULL;
    ck_assert_int_eq(cudaMalloc(&memory, bytes), cudaSuccess);
    return memory;
}

/* Row 0 goes to row 1 and then to row 2. The mock copies the input only when its stream is waited for. */
START_TEST(device_pointers_are_used_in_place_after_their_stream)
{
    const polyad_codelet *codelets[][2] = {
        {&copy_anywhere, &copy_anywhere}, {&copy_on_cpu, &copy_anywhere}, {&copy_on_cpu, &copy_on_cpu}};
    cudaStream_t stream = new_stream(1);
    int64_t *blocks[] = {device_memory(sizeof(int64_t[3][COLUMNS])), device_memory(sizeof(int64_t[3][COLUMNS]))};
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    polyad_data *data = NULL;
    assert_ok(polyad_graph_create(context_for(_i % 2 ? POLYAD_DEVICE_CUDA : POLYAD_DEVICE_AUTO), &graph));
    polyad_graph_wrap_cuda(graph, "rows", (polyad_view){blocks[0], POLYAD_I64, 3, COLUMNS, COLUMNS}, stream, &data);
    for (int row = 0; row < 2; row++)
        POLYAD_GRAPH_ADD(graph, codelets[_i][row], NULL, polyad_rows(data, row + 1, 1), polyad_rows(data, row, 1));
    assert_ok(polyad_plan_create(graph, NULL, &plan));
    ck_assert_uint_eq(mock.devices[0].used_bytes + mock.devices[1].used_bytes, 2 * sizeof(int64_t[3][COLUMNS]));

    for (int run = 0; run < RUNS; run++) {
        int64_t *block = blocks[run >= RUNS / 2];
        if (run == RUNS / 2)
            assert_ok(polyad_plan_bind(plan, data, block));
        const int64_t input[COLUMNS] = {run, 2 * run, 3 * run, 4 * run};
        cudaMemcpyAsync(block, input, sizeof input, cudaMemcpyHostToDevice, stream);
        assert_ok(polyad_plan_run(plan));
        ck_assert_mem_eq(block + 2 * COLUMNS, input, sizeof input);
    }
    ck_assert_int_eq(mock.bytes_to_host > 0, _i > 0);
    ck_assert_int_eq(mock.graph_launches, _i < 2 ? RUNS - 2 : 0);
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    context_for(POLYAD_DEVICE_CPU);
    ck_assert_int_eq(mock_current_device(), 1);
    cudaFree(blocks[0]);
    cudaFree(blocks[1]);
    cudaStreamDestroy(stream);
}
END_TEST

static polyad_status plan_on(polyad_context *context, polyad_view memory, cudaStream_t stream, void *bound)
{
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    polyad_data *data = NULL;
    assert_ok(polyad_graph_create(context, &graph));
    polyad_graph_wrap_cuda(graph, "x", memory, stream, &data);
    POLYAD_GRAPH_ADD(graph, &polyad_codelet_zero, NULL, polyad_whole(data));
    polyad_status status = polyad_plan_create(graph, NULL, &plan);
    if (status == POLYAD_OK)
        status = polyad_plan_bind(plan, data, bound);
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    return status;
}

START_TEST(memory_in_the_wrong_place_is_refused)
{
    double on_host[COLUMNS];
    void *on_first = device_memory(sizeof on_host);
    cudaStream_t stream = new_stream(1);
    void *on_second = device_memory(sizeof on_host);
    const polyad_view view = {on_second, POLYAD_F64, COLUMNS, 1, 1};
    polyad_context *context = context_for(POLYAD_DEVICE_AUTO);
    assert_fails(plan_on(context, (polyad_view){on_host, POLYAD_F64, COLUMNS, 1, 1}, stream, NULL),
                 POLYAD_ERROR_ARGUMENT, "\"x\" is not in the memory of a cuda device");
    assert_fails(plan_on(context, (polyad_view){on_second, POLYAD_F64, 2, 1, 2}, stream, NULL), POLYAD_ERROR_ARGUMENT,
                 "no gaps");
    assert_fails(plan_on(context, view, stream, on_first), POLYAD_ERROR_ARGUMENT, "cannot be bound to device 1");
    assert_fails(plan_on(context_for(POLYAD_DEVICE_CPU), view, stream, NULL), POLYAD_ERROR_ARGUMENT,
                 "data on cuda device 2, which the context may not use");
    assert_fails(plan_on(context_with((polyad_context_options){.device = tested, .gpus = 1}), view, stream, NULL),
                 POLYAD_ERROR_ARGUMENT, "may not use");
    cudaFree(on_first);
    cudaFree(on_second);
    cudaStreamDestroy(stream);
}
END_TEST

/* The mock's device memory can be read and written directly. */
START_TEST(cp_fits_a_field_that_stays_the_hosts)
{
    enum {
        RANK = 3,
        CELLS = 9 * 8 * 7
    };
    cudaStream_t stream = new_stream(0);
    double *field = device_memory(sizeof(double[CELLS]));
    double values[CELLS];
    seed_random(1);
    for (int i = 0; i < CELLS; i++)
        field[i] = values[i] = random_real();
    const polyad_tensor tensor = {.order = 3, .shape = {9, 8, 7}, .values = values, .storage = POLYAD_DENSE_C};
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.max_iterations = 9;
    polyad_cp_model expected;
    assert_ok(polyad_cp_model_allocate(&expected, 3, tensor.shape, RANK, POLYAD_F64));
    assert_ok(polyad_cp(context_for(POLYAD_DEVICE_CPU), &tensor, &options, &expected, NULL));

    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    polyad_cp_operands operands = {0};
    double weights[RANK] = {0};
    polyad_cp_model model = expected;
    model.weights = weights;
    assert_ok(polyad_graph_create(context_for(_i ? POLYAD_DEVICE_AUTO : tested), &graph));
    polyad_graph_wrap_cuda(graph, "field", (polyad_view){field, POLYAD_F64, CELLS, 1, 1}, stream, &operands.values);
    polyad_graph_wrap(graph, "weights", (polyad_view){weights, POLYAD_F64, RANK, 1, 1}, &operands.weights);
    for (int mode = 0; mode < 3; mode++) {
        size_t bytes = (size_t)tensor.shape[mode] * sizeof weights;
        ck_assert_int_eq(cudaMalloc(&model.factors[mode], bytes), cudaSuccess);
        memset(model.factors[mode], 0, bytes);
        polyad_graph_wrap_cuda(graph, "factor",
                               (polyad_view){model.factors[mode], POLYAD_F64, tensor.shape[mode], RANK, RANK}, stream,
                               &operands.factors[mode]);
    }
    size_t hosts_bytes = mock.devices[0].used_bytes;
    polyad_graph_add_cp(graph, &tensor, &options, &operands);
    assert_ok(polyad_plan_create(graph, NULL, &plan));
    assert_ok(polyad_plan_run(plan));
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    context_for(POLYAD_DEVICE_CPU);

    ck_assert_int_gt(mock.graph_launches, 0);
    ck_assert_double_le(model_distance(&expected, &model), 1e-7);
    ck_assert_uint_eq(mock.devices[0].used_bytes, hosts_bytes);
    ck_assert_mem_eq(field, values, sizeof values);
    for (int mode = 0; mode < 3; mode++)
        cudaFree(model.factors[mode]);
    cudaFree(field);
    cudaStreamDestroy(stream);
    polyad_cp_model_free(&expected);
}
END_TEST

static polyad_status copy_and_count(const polyad_call *call)
{
    ++*(int *)call->backend;
    return copy_anywhere.cuda.run(call);
}

static const polyad_implementation *find_copy(const polyad_codelet *codelet, const polyad_call *call)
{
    static const polyad_implementation implementation = {.run = copy_and_count};
    (void)call;
    return codelet == &copy_on_cpu ? &implementation : NULL;
}

START_TEST(a_backend_from_outside_runs_on_the_gpu)
{
    int calls = 0;
    polyad_context *context = context_for(tested);
    assert_ok(
        polyad_context_add_backend(context, &(polyad_backend){.device = tested, .find = find_copy, .state = &calls}));
    ck_assert_int_eq(run_relay(context, &copy_on_cpu).middle_device, tested);
    ck_assert_int_eq(calls, RELAY_RUNS * RELAY_BRANCHES);
}
END_TEST

START_TEST(the_example_runs)
{
    ck_assert_int_eq(cuda_example(), 0);
    ck_assert_int_gt(mock.devices[0].kernels, 0);
}
END_TEST

void add_host_tests(Suite *suite)
{
    TCase *tests = add_device_case(suite, POLYAD_DEVICE_CUDA, "host");
    tcase_add_loop_test(tests, device_pointers_are_used_in_place_after_their_stream, 0, 3);
    tcase_add_test(tests, memory_in_the_wrong_place_is_refused);
    tcase_add_loop_test(tests, cp_fits_a_field_that_stays_the_hosts, 0, 2);
    tcase_add_test(tests, a_backend_from_outside_runs_on_the_gpu);
    tcase_add_test(tests, the_example_runs);
}
