/* Cases that run on any device, real or mocked, and what they share. */
#ifndef TESTS_BACKENDS_CASES_H
#define TESTS_BACKENDS_CASES_H

#include "tests/support.h"

/* The kind of device that the running test is about. */
extern polyad_device tested;

/* Each program defines this. It runs after each test, when the context is gone. */
void check_device_is_clean(void);

/* A case named after the kind of device and the topic. */
TCase *add_device_case(Suite *suite, polyad_device kind, const char *topic);

void add_codelet_tests(Suite *suite, polyad_device kind);
void add_iterate_tests_on(Suite *suite, polyad_device kind);
void add_als_tests_on(Suite *suite, polyad_device kind);
void add_plan_tests(Suite *suite, polyad_device gpu_kind);
void add_trace_tests(TCase *tests);

/* Replaces the test's context. It has one CPU worker, and a core for each GPU. */
polyad_context *context_with(polyad_context_options options);
polyad_context *context_for(polyad_device device);

/* (to, from): a user's codelets that copy one row of i64. */
extern const polyad_codelet copy_anywhere, copy_on_cpu;
/* These wait for a GPU. The second claims that it can be captured all the same. */
extern const polyad_codelet copy_and_wait, copy_and_lie;

enum {
    RELAY_BRANCHES = 3,
    RELAY_LENGTH = 5,
    RELAY_RUNS = 6
};

struct relay {
    int64_t tasks;
    polyad_device first_device, middle_device;
};

/* Passes new numbers down each branch in each run, by `middle` halfway and else by copy_anywhere, and checks them. */
struct relay run_relay(polyad_context *context, const polyad_codelet *middle);

struct problem {
    int order;
    int64_t shape[5];
    int64_t entries, rank;
    uint32_t held_modes;
    bool repeats_a_component; /* in the start, which makes every system singular */
};

/* A skewed tensor whose last slices are empty, a start, and what one CPU worker makes of them. */
struct trial {
    polyad_tensor tensor;
    polyad_cp_model start, expected;
    polyad_cp_options options;
    polyad_cp_report report;
};

/* The first two replace the test's context. */
void begin_trial(struct trial *trial, struct problem problem);
void run_trial_on_cpu(struct trial *trial);
void end_trial(struct trial *trial);

/* Runs the trial's options, and asserts the expected iterates. */
polyad_cp_report assert_iterates(polyad_context *context, const struct trial *trial, polyad_type type);

#endif
