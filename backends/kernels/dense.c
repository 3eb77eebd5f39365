/* Launching the kernels of dense.cl. */
#include "backends/kernels/launch.h"

#include "codelets/dense.h"

enum {
    /* Sums are cut into parts until so many threads have work, or the parts are this short. */
    WANTED_THREADS = 1 << 18,
    LEAST_PART_TERMS = 8 * DENSE_TERMS,
    /* A longer run of terms would cost accuracy in f32. */
    MOST_PART_TERMS = 4096
};

/* One launch, or two: parts into the workspace, and their sum. */
struct contraction {
    struct launch launch;
    int64_t parts, threads;
    size_t workspace;
};

static struct contraction plan_contraction(const polyad_call *call, int64_t threads_per_part)
{
    const struct contraction_shape *shape = call->arguments;
    const polyad_view *out = &call->operands[0];
    int64_t terms = call->operands[2].rows;
    int64_t part_terms = divide_up(terms, divide_up(WANTED_THREADS, threads_per_part + 1));
    part_terms = part_terms < LEAST_PART_TERMS ? LEAST_PART_TERMS : divide_up(part_terms, DENSE_TERMS) * DENSE_TERMS;
    part_terms = part_terms > MOST_PART_TERMS ? MOST_PART_TERMS : part_terms;
    struct contraction plan = {
        .launch = {.type = out->type,
                   .arguments = {.steps = {shape->width, shape->outer_stride, shape->inner_stride, out->rows},
                                 .reals = {shape->scale},
                                 .integers = {(int)part_terms, call->operands[1].type == POLYAD_F32}}},
        .parts = divide_up(terms, part_terms)};
    plan.threads = plan.parts * threads_per_part;
    if (plan.parts > 1)
        polyad_launch_add_temporary(&plan.launch, call, out->type, plan.parts * out->rows, out->columns,
                                    &plan.workspace);
    polyad_launch_add_operands(&plan.launch, call, plan.parts > 1, call->operand_count);
    return plan;
}

static polyad_status contract(const polyad_call *call, struct contraction plan, enum kernel_id kernel)
{
    const polyad_view *out = &call->operands[0];
    POLYAD_TRY(polyad_launch_run(call, &plan.launch, kernel, plan.threads));
    if (plan.parts == 1)
        return POLYAD_OK;
    struct launch sum = {.type = out->type};
    polyad_launch_add_operands(&sum, call, 0, 1);
    polyad_launch_add_temporary(&sum, call, out->type, plan.parts * out->rows, out->columns, &(size_t){0});
    if (plan.parts < GROUP_SIZE / SUM_GROUP_ELEMENTS)
        return polyad_launch_run(call, &sum, KERNEL_sum_few, out->rows * out->columns);
    return polyad_launch_sum(call, &sum);
}

static struct contraction plan_partial_mttkrp(const polyad_call *call)
{
    const polyad_view *out = &call->operands[0];
    return plan_contraction(call, divide_up(out->rows, DENSE_TILE_ROWS) * divide_up(out->columns, DENSE_TILE_COLUMNS) *
                                      GROUP_SIZE);
}

static size_t partial_mttkrp_workspace(const polyad_call *call)
{
    return plan_partial_mttkrp(call).workspace;
}

static polyad_status partial_mttkrp(const polyad_call *call)
{
    return contract(call, plan_partial_mttkrp(call), KERNEL_partial_mttkrp);
}

static struct contraction plan_multi_ttv(const polyad_call *call)
{
    return plan_contraction(call, call->operands[0].rows * call->operands[0].columns);
}

static size_t multi_ttv_workspace(const polyad_call *call)
{
    return plan_multi_ttv(call).workspace;
}

static polyad_status multi_ttv(const polyad_call *call)
{
    return contract(call, plan_multi_ttv(call), KERNEL_multi_ttv);
}

static polyad_status khatri_rao(const polyad_call *call)
{
    struct launch launch = polyad_launch_of(call);
    return polyad_launch_run(call, &launch, KERNEL_khatri_rao, elements(launch.arguments.operands[0]));
}

const struct gpu_entry polyad_gpu_dense[] = {
    {&polyad_codelet_partial_mttkrp, {partial_mttkrp, partial_mttkrp_workspace, true}, NULL},
    {&polyad_codelet_multi_ttv, {multi_ttv, multi_ttv_workspace, true}, NULL},
    {&polyad_codelet_khatri_rao, {khatri_rao, NULL, true}, NULL},
    {0},
};
