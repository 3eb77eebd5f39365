/* Launching the kernels of tall.cl. */
#include "backends/kernels/launch.h"

#include <polyad/builtin.h>

enum {
    /* Sums over rows are cut into parts of at least so many rows, and at most so many threads. */
    LEAST_PART_ROWS = 32,
    MOST_PART_THREADS = 1 << 17
};

static polyad_status gemm(const polyad_call *call)
{
    const polyad_view *out = &call->operands[0];
    struct launch launch = polyad_launch_of(call);
    return polyad_launch_run(call, &launch, KERNEL_gemm, divide_up(out->rows, GEMM_THREAD_ROWS) * out->columns);
}

/* A sum over rows in two launches: parts into the workspace, and those onto the first operand. */
struct reduction {
    struct launch launch;
    int64_t threads;
    size_t workspace;
};

static struct reduction plan_reduction(const polyad_call *call, int64_t threads_per_part)
{
    const polyad_view *total = &call->operands[0];
    int64_t rows = call->operands[1].rows;
    int64_t part_rows = divide_up(rows, divide_up(MOST_PART_THREADS, threads_per_part + 1));
    part_rows = part_rows > LEAST_PART_ROWS ? part_rows : LEAST_PART_ROWS;
    int64_t parts = divide_up(rows, part_rows);
    struct reduction reduction = {
        {.type = call->operands[1].type, .arguments.integers = {(int)total->rows, (int)part_rows}},
        .threads = parts * threads_per_part};
    polyad_launch_add_temporary(&reduction.launch, call, POLYAD_F64, parts * total->rows, total->columns,
                                &reduction.workspace);
    polyad_launch_add_operands(&reduction.launch, call, 1, call->operand_count);
    return reduction;
}

static polyad_status reduce(const polyad_call *call, struct reduction reduction, enum kernel_id kernel)
{
    POLYAD_TRY(polyad_launch_run(call, &reduction.launch, kernel, reduction.threads));
    struct launch onto_total = {.type = POLYAD_F64, .arguments.integers = {true}};
    polyad_launch_add_operands(&onto_total, call, 0, 1);
    polyad_launch_add_temporary(&onto_total, call, POLYAD_F64, reduction.launch.arguments.operands[0].rows,
                                call->operands[0].columns, &(size_t){0});
    return polyad_launch_sum(call, &onto_total);
}

static struct reduction plan_gram(const polyad_call *call)
{
    const polyad_view *total = &call->operands[0];
    return plan_reduction(call, divide_up(total->rows, GRAM_TILE) * divide_up(total->columns, GRAM_TILE));
}

static size_t gram_workspace(const polyad_call *call)
{
    return plan_gram(call).workspace;
}

static polyad_status gram(const polyad_call *call)
{
    return reduce(call, plan_gram(call), KERNEL_gram);
}

static size_t column_dots_workspace(const polyad_call *call)
{
    return plan_reduction(call, call->operands[0].columns).workspace;
}

static polyad_status column_dots(const polyad_call *call)
{
    return reduce(call, plan_reduction(call, call->operands[0].columns), KERNEL_column_dots);
}

const struct gpu_entry polyad_gpu_tall[] = {
    {&polyad_codelet_gemm, {gemm, NULL, true}, NULL},
    {&polyad_codelet_gram, {gram, gram_workspace, true}, NULL},
    {&polyad_codelet_column_dots, {column_dots, column_dots_workspace, true}, NULL},
    {0},
};
