/* Every schedule, inverse and device gives the iterates of one CPU worker. */
#include "tests/backends/cases.h"

#include <math.h>
#include <string.h>

/* The first rows are heavy; the short modes of the third and fourth share tables. */
static const struct problem problems[] = {
    {2, {300, 200}, 3000, 7, 0, false},           {3, {700, 90, 5000}, 20000, 10, 0, false},
    {4, {20, 15, 30, 10}, 30000, 9, 0, false},    {3, {12, 1000, 9}, 20001, 5, 2, false},
    {5, {40, 50, 30, 60, 70}, 4000, 3, 9, false}, {3, {60, 50, 40}, 5000, 4, 0, true},
};

enum {
    SKEWED = 1,
    TABLED = 2
};

static void assert_every_choice(polyad_context *context, struct trial *trial, polyad_device device)
{
    polyad_cp_options *options = &trial->options;
    for (options->schedule = POLYAD_SCHEDULE_BASELINE; options->schedule <= POLYAD_SCHEDULE_SPLIT;
         options->schedule++) {
        for (options->inverse = POLYAD_INVERSE_LU; options->inverse <= POLYAD_INVERSE_CHOLESKY; options->inverse++) {
            polyad_cp_report report = assert_iterates(context, trial, POLYAD_F64);
            ck_assert_int_eq(report.placement.device, device);
            ck_assert_int_eq(report.schedule, options->schedule);
            ck_assert_int_eq(report.inverse, options->inverse);
        }
    }
}

START_TEST(every_schedule_and_inverse)
{
    struct trial trial;
    begin_trial(&trial, problems[_i]);
    assert_every_choice(context_for(tested), &trial, tested);
    end_trial(&trial);
}
END_TEST

/* A scheduler that went by cost would leave problems of this size to one side. */
START_TEST(cpu_and_gpu_together)
{
    struct trial trial;
    begin_trial(&trial, problems[_i]);
    polyad_context *context =
        context_with((polyad_context_options){.device = POLYAD_DEVICE_ALL, .scheduler = "random"});
    assert_every_choice(context, &trial, POLYAD_DEVICE_ALL);
    end_trial(&trial);
}
END_TEST

START_TEST(single_precision)
{
    struct trial trial;
    begin_trial(&trial, problems[_i]);
    assert_iterates(context_for(tested), &trial, POLYAD_F32);
    end_trial(&trial);
}
END_TEST

static void make_dense(polyad_tensor *tensor, double missing_share)
{
    int64_t cells = tensor->shape[0] * tensor->shape[1] * tensor->shape[2] * tensor->shape[3];
    double *values = NULL;
    assert_ok(polyad_allocate(&values, cells, sizeof *values, "cells"));
    for (int64_t cell = 0; cell < cells; cell++)
        values[cell] = random_real() < missing_share ? NAN : random_real();
    polyad_free((void *)tensor->values);
    tensor->values = values;
    tensor->storage = POLYAD_DENSE_C;
}

START_TEST(every_solver_on_a_dense_tensor)
{
    struct trial trial;
    begin_trial(&trial, problems[TABLED]);
    make_dense(&trial.tensor, 0);
    trial.options.solver = _i;
    trial.options.nonnegative_modes = _i == POLYAD_SOLVER_ALS ? 0 : UINT32_MAX;
    trial.options.accelerate = true;
    run_trial_on_cpu(&trial);
    ck_assert_int_eq(assert_iterates(context_for(tested), &trial, POLYAD_F64).placement.device, tested);
    end_trial(&trial);
}
END_TEST

START_TEST(missing_values_with_and_without_a_constraint)
{
    struct trial trial;
    begin_trial(&trial, problems[TABLED]);
    /* Few holes are listed, and with many the observed values are. */
    make_dense(&trial.tensor, _i ? 0.3 : 0.5);
    trial.options.nonnegative_modes = _i ? UINT32_MAX : 0;
    trial.options.l2[1] = 0.1;
    run_trial_on_cpu(&trial);
    assert_iterates(context_for(tested), &trial, POLYAD_F64);
    end_trial(&trial);
}
END_TEST

START_TEST(a_rank_that_the_solver_s_kernel_declines_goes_to_the_cpu)
{
    struct trial trial;
    begin_trial(&trial, (struct problem){3, {300, 290, 280}, 1500, 3, 0, false});
    polyad_cp_model_free(&trial.expected);
    assert_ok(polyad_cp_model_allocate(&trial.expected, 3, trial.tensor.shape, 260, POLYAD_F64));
    trial.options.initial = NULL;
    trial.options.nonnegative_modes = UINT32_MAX;
    trial.options.max_iterations = 2;
    run_trial_on_cpu(&trial);
    polyad_cp_report report;
    assert_ok(polyad_cp(context_for(tested), &trial.tensor, &trial.options, &trial.expected, &report));
    ck_assert_double_eq_tol(report.fit, trial.report.fit, 1e-8);
    end_trial(&trial);
}
END_TEST

START_TEST(repeated_runs_give_the_same_bits)
{
    struct trial trial;
    begin_trial(&trial, problems[SKEWED]);
    polyad_context *context = context_for(tested);
    trial.options.initial = NULL;
    trial.options.starts = 2;
    trial.options.schedule = POLYAD_SCHEDULE_SPLIT;
    assert_ok(polyad_cp(context, &trial.tensor, &trial.options, &trial.start, NULL));
    assert_ok(polyad_cp(context, &trial.tensor, &trial.options, &trial.expected, NULL));
    for (int mode = 0; mode < trial.tensor.order; mode++)
        ck_assert_mem_eq(trial.start.factors[mode], trial.expected.factors[mode],
                         (size_t)(trial.tensor.shape[mode] * trial.start.rank) * sizeof(double));
    end_trial(&trial);
}
END_TEST

/* Each mode's copy of the tensor is larger than the limit. */
START_TEST(a_tensor_streams_through_a_small_memory)
{
    struct trial trial;
    begin_trial(&trial, (struct problem){2, {900, 700}, 100000, 4, 0, false});
    polyad_context_options options = {.device = tested, .gpu_memory_bytes = 500000};
    if (_i == 2)
        options =
            (polyad_context_options){.device = POLYAD_DEVICE_ALL, .scheduler = "random", .gpu_memory_bytes = 500000};
    trial.options.schedule = _i ? POLYAD_SCHEDULE_SPLIT : POLYAD_SCHEDULE_REUSE;
    polyad_cp_report report = assert_iterates(context_with(options), &trial, POLYAD_F64);
    ck_assert_int_eq(report.placement.info.memory_bytes, options.gpu_memory_bytes);
    end_trial(&trial);
}
END_TEST

START_TEST(a_tree_that_would_not_fit_gives_way_to_a_smaller_one)
{
    struct trial trial;
    begin_trial(&trial, (struct problem){4, {40, 50, 45, 55}, 40000, 16, 0, false});
    assert_iterates(context_with((polyad_context_options){.device = tested, .gpu_memory_bytes = 600000}), &trial,
                    POLYAD_F64);
    end_trial(&trial);
}
END_TEST

START_TEST(factors_that_do_not_fit_are_an_error)
{
    struct trial trial;
    begin_trial(&trial, problems[SKEWED]);
    polyad_context *context = context_with((polyad_context_options){.device = tested, .gpu_memory_bytes = 100000});
    assert_fails(polyad_cp(context, &trial.tensor, &trial.options, &trial.expected, NULL), POLYAD_ERROR_MEMORY,
                 "0.1 MB allowed");
    end_trial(&trial);
}
END_TEST

START_TEST(a_tuning_for_this_device_changes_the_choice)
{
    struct trial trial;
    begin_trial(&trial, problems[TABLED]);
    polyad_context *context = context_for(tested);
    polyad_cp_report defaults = assert_iterates(context, &trial, POLYAD_F64);
    ck_assert_int_eq(defaults.inverse, POLYAD_INVERSE_CHOLESKY);
    double threshold = defaults.schedule == POLYAD_SCHEDULE_SPLIT ? 1e9 : 0;
    polyad_cp_tuning tuning = {tested, "another", threshold, threshold, .lu_up_to_rank = trial.start.rank};
    trial.options.tunings = &tuning;
    trial.options.tuning_count = 1;
    ck_assert_int_eq(assert_iterates(context, &trial, POLYAD_F64).schedule, defaults.schedule);

    memcpy(tuning.name, defaults.placement.info.name, sizeof tuning.name);
    polyad_cp_report tuned = assert_iterates(context, &trial, POLYAD_F64);
    ck_assert_int_ne(tuned.schedule, defaults.schedule);
    ck_assert_int_eq(tuned.inverse, POLYAD_INVERSE_LU);
    end_trial(&trial);
}
END_TEST

void add_iterate_tests_on(Suite *suite, polyad_device kind)
{
    TCase *tests = add_device_case(suite, kind, "iterates");
    tcase_add_loop_test(tests, every_schedule_and_inverse, 0, LENGTH(problems));
    tcase_add_test(tests, a_tuning_for_this_device_changes_the_choice);
    if (kind == POLYAD_DEVICE_CPU)
        return;
    tcase_add_loop_test(tests, cpu_and_gpu_together, SKEWED, TABLED + 2);
    tcase_add_loop_test(tests, single_precision, SKEWED, TABLED + 1);
    tcase_add_test(tests, repeated_runs_give_the_same_bits);
    tests = add_device_case(suite, kind, "solvers");
    tcase_add_loop_test(tests, every_solver_on_a_dense_tensor, POLYAD_SOLVER_ALS, POLYAD_SOLVER_NESTEROV + 1);
    tcase_add_loop_test(tests, missing_values_with_and_without_a_constraint, 0, 2);
    tcase_add_test(tests, a_rank_that_the_solver_s_kernel_declines_goes_to_the_cpu);
    tests = add_device_case(suite, kind, "memory");
    tcase_add_loop_test(tests, a_tensor_streams_through_a_small_memory, 0, 3);
    tcase_add_test(tests, a_tree_that_would_not_fit_gives_way_to_a_smaller_one);
    tcase_add_test(tests, factors_that_do_not_fit_are_an_error);
}
