/* A user's own codelets, made of calls that a real GPU and the mock both have. */
#include "tests/backends/cases.h"

#include <string.h>

static size_t bytes_of(const polyad_call *call)
{
    return (size_t)call->operands[0].columns * sizeof(int64_t);
}

static polyad_status with_cpu(const polyad_call *call)
{
    memcpy(call->operands[0].address, call->operands[1].address, bytes_of(call));
    return POLYAD_OK;
}

#if defined HAVE_CUDA || defined HAVE_OPENCL
static polyad_status check(int error)
{
    return error ? polyad_fail(POLYAD_ERROR_DEVICE, "the copy failed with error %d", error) : POLYAD_OK;
}
#endif

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>

static polyad_status with_cuda(const polyad_call *call)
{
    return check(cudaMemcpyAsync(call->operands[0].address, call->operands[1].address, bytes_of(call),
                                 cudaMemcpyDeviceToDevice, call->queue));
}

static polyad_status with_cuda_and_wait(const polyad_call *call)
{
    POLYAD_TRY(with_cuda(call));
    return check(cudaStreamSynchronize(call->queue));
}
#else
#define with_cuda NULL
#define with_cuda_and_wait NULL
#endif

#ifdef HAVE_OPENCL
#include "backends/opencl/backend.h"

static polyad_status with_opencl(const polyad_call *call)
{
    return check(clEnqueueCopyBuffer(call->queue, call->operands[1].address, call->operands[0].address,
                                     call->offsets[1], call->offsets[0], bytes_of(call), 0, NULL, NULL));
}

static polyad_status with_opencl_and_wait(const polyad_call *call)
{
    POLYAD_TRY(with_opencl(call));
    return check(clFinish(call->queue));
}
#else
#define with_opencl NULL
#define with_opencl_and_wait NULL
#endif

#define COPY(...) \
    { \
        .name = "copy", .parameters = {{"to", POLYAD_WRITE}, {"from", POLYAD_READ}}, __VA_ARGS__ \
    }

const polyad_codelet copy_anywhere =
    COPY(.cpu = {.run = with_cpu}, .cuda = {with_cuda, NULL, true}, .opencl = {with_opencl, NULL, true});
const polyad_codelet copy_on_cpu = COPY(.cpu = {.run = with_cpu});
const polyad_codelet copy_and_wait = COPY(.cuda = {.run = with_cuda_and_wait}, .opencl = {.run = with_opencl_and_wait});
const polyad_codelet copy_and_lie =
    COPY(.cuda = {with_cuda_and_wait, NULL, true}, .opencl = {with_opencl_and_wait, NULL, true});

enum {
    ROWS = RELAY_BRANCHES * (RELAY_LENGTH + 1),
    MIDDLE = RELAY_LENGTH / 2,
    /* The third column is a gap between the rows, which must stay as it is. */
    COLUMNS = 2,
    STRIDE = 3
};

static void check_run(polyad_plan *plan, int64_t numbers[ROWS][STRIDE], int run)
{
    for (int i = 0; i < ROWS * STRIDE; i++)
        numbers[i / STRIDE][i % STRIDE] = 1000 * run + i;
    assert_ok(polyad_plan_run(plan));
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < STRIDE; column++)
            ck_assert_int_eq(numbers[row][column],
                             1000 * run + (column < COLUMNS ? row % RELAY_BRANCHES : row) * STRIDE + column);
}

struct relay run_relay(polyad_context *context, const polyad_codelet *middle)
{
    static int64_t numbers[2][ROWS][STRIDE];
    polyad_graph *graph = NULL;
    polyad_data *data = NULL;
    assert_ok(polyad_graph_create(context, &graph));
    polyad_graph_wrap(graph, "numbers", (polyad_view){numbers[0], POLYAD_I64, ROWS, COLUMNS, STRIDE}, &data);
    for (int node = 0; node < RELAY_BRANCHES * RELAY_LENGTH; node++)
        POLYAD_GRAPH_ADD(graph, node / RELAY_BRANCHES == MIDDLE ? middle : &copy_anywhere, NULL,
                         polyad_rows(data, node + RELAY_BRANCHES, 1), polyad_rows(data, node, 1));
    polyad_plan_options options;
    polyad_plan_options_init(&options);
    options.max_records = ROWS;
    polyad_plan *plan = NULL;
    assert_ok(polyad_plan_create(graph, &options, &plan));
    for (int run = 0; run < RELAY_RUNS; run++) {
        assert_ok(polyad_plan_bind(plan, data, numbers[run / 2 % 2]));
        check_run(plan, numbers[run / 2 % 2], run);
    }

    struct relay relay = {.tasks = polyad_plan_task_count(plan)};
    int64_t count = 0;
    const polyad_record *records = polyad_plan_records(plan, &count);
    ck_assert_int_eq(count, RELAY_BRANCHES * RELAY_LENGTH);
    for (int64_t i = 0; i < count; i++) {
        if (records[i].node == 0)
            relay.first_device = records[i].device;
        if (records[i].node == MIDDLE * RELAY_BRANCHES)
            relay.middle_device = records[i].device;
    }
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    return relay;
}
