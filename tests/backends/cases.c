#include "tests/backends/cases.h"

#include "tests/graphs/cases.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* So that a GPU goes node by node, captures and replays. */
    ITERATIONS = 5,
    EMPTY_SLICES = 2,
    MOST_CASES = 32
};

polyad_device tested;
static polyad_context *current;

static void test_cpu(void)
{
    tested = POLYAD_DEVICE_CPU;
}

static void test_cuda(void)
{
    tested = POLYAD_DEVICE_CUDA;
}

static void test_opencl(void)
{
    tested = POLYAD_DEVICE_OPENCL;
}

static void clean_up(void)
{
    polyad_context_destroy(current);
    current = NULL;
    check_device_is_clean();
}

TCase *add_device_case(Suite *suite, polyad_device kind, const char *topic)
{
    static const SFun set_ups[] = {
        [POLYAD_DEVICE_CPU] = test_cpu, [POLYAD_DEVICE_CUDA] = test_cuda, [POLYAD_DEVICE_OPENCL] = test_opencl};
    static char names[MOST_CASES][64];
    static int count;
    char *name = names[count++ % MOST_CASES];
    snprintf(name, sizeof *names, "%s %s", polyad_device_name(kind), topic);
    TCase *tests = add_case(suite, name);
    tcase_add_checked_fixture(tests, set_ups[kind], clean_up);
    return tests;
}

polyad_context *context_with(polyad_context_options options)
{
    polyad_context_destroy(current);
    setenv("HWLOC_SYNTHETIC", "core:3 pu:1", 1);
    options.threads = 1;
    assert_ok(polyad_context_create(&options, &current));
    return current;
}

polyad_context *context_for(polyad_device device)
{
    return context_with((polyad_context_options){.device = device});
}

static polyad_tensor make_tensor(const struct problem *problem)
{
    polyad_tensor tensor;
    polyad_tensor_init(&tensor);
    tensor.order = problem->order;
    tensor.entries = problem->entries;
    double *values = NULL;
    assert_ok(polyad_allocate(&values, tensor.entries, sizeof *values, "values"));
    for (int64_t entry = 0; entry < tensor.entries; entry++)
        values[entry] = 3 * random_real() - 1;
    tensor.values = values;
    for (int mode = 0; mode < tensor.order; mode++) {
        int64_t *indices = NULL;
        assert_ok(polyad_allocate(&indices, tensor.entries, sizeof *indices, "indices"));
        for (int64_t entry = 0; entry < tensor.entries; entry++)
            indices[entry] = (int64_t)(pow(random_real(), 4) * (double)problem->shape[mode]);
        tensor.indices[mode] = indices;
        tensor.shape[mode] = problem->shape[mode] + EMPTY_SLICES;
    }
    return tensor;
}

static polyad_cp_model model_like(const polyad_tensor *tensor, int64_t rank, polyad_type type)
{
    polyad_cp_model model;
    assert_ok(polyad_cp_model_allocate(&model, tensor->order, tensor->shape, rank, type));
    return model;
}

static void fill_start(polyad_cp_model *start, bool repeats_a_component)
{
    for (int64_t r = 0; r < start->rank; r++)
        start->weights[r] = 1;
    for (int mode = 0; mode < start->order; mode++) {
        double *factor = start->factors[mode];
        for (int64_t i = 0; i < start->shape[mode] * start->rank; i++)
            factor[i] = repeats_a_component && i % start->rank == 1 ? factor[i - 1] : random_real() - 0.3;
    }
}

void begin_trial(struct trial *trial, struct problem problem)
{
    seed_random((uint64_t)problem.entries);
    trial->tensor = make_tensor(&problem);
    trial->start = model_like(&trial->tensor, problem.rank, POLYAD_F64);
    trial->expected = model_like(&trial->tensor, problem.rank, POLYAD_F64);
    fill_start(&trial->start, problem.repeats_a_component);
    polyad_cp_options_init(&trial->options);
    trial->options.initial = &trial->start;
    trial->options.held_modes = problem.held_modes;
    trial->options.max_iterations = ITERATIONS;
    trial->options.tolerance = 0;
    trial->options.accelerate = false;
    assert_ok(
        polyad_cp(context_for(POLYAD_DEVICE_CPU), &trial->tensor, &trial->options, &trial->expected, &trial->report));
    ck_assert_int_eq(trial->report.singular, problem.repeats_a_component);
}

void end_trial(struct trial *trial)
{
    for (int mode = 0; mode < trial->tensor.order; mode++)
        polyad_free((void *)trial->tensor.indices[mode]);
    polyad_free((void *)trial->tensor.values);
    polyad_cp_model_free(&trial->start);
    polyad_cp_model_free(&trial->expected);
}

polyad_cp_report assert_iterates(polyad_context *context, const struct trial *trial, polyad_type type)
{
    polyad_cp_model model = model_like(&trial->tensor, trial->start.rank, type);
    polyad_cp_report report;
    assert_ok(polyad_cp(context, &trial->tensor, &trial->options, &model, &report));
    double distance = model_distance(&trial->expected, &model);
    ck_assert_msg(distance <= (type == POLYAD_F32 ? 5e-3 : 1e-8), "schedule %d and inverse %d are %g away",
                  (int)report.schedule, (int)report.inverse, distance);
    ck_assert_double_eq_tol(report.fit, trial->report.fit, type == POLYAD_F32 ? 1e-4 : 1e-10);
    ck_assert_int_eq(report.singular, trial->report.singular);
    polyad_cp_model_free(&model);
    return report;
}
