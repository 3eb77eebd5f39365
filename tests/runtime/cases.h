/* The runtime's cases, and the small codelets that they share. */
#ifndef TESTS_RUNTIME_CASES_H
#define TESTS_RUNTIME_CASES_H

#include "tests/support.h"

void add_block_tests(Suite *suite);
void add_check_tests(Suite *suite);
void add_context_tests(Suite *suite);
void add_memory_tests(Suite *suite);
void add_numa_tests(Suite *suite);
void add_random_graph_tests(Suite *suite);
void add_run_tests(Suite *suite);

/* (counter): adds one to each i64. */
extern const polyad_codelet increment;

/* (flag, counter), with an int64_t: sets the flag if the counter is a multiple of that. */
extern const polyad_codelet is_multiple;

polyad_graph *new_graph(polyad_context *context);
polyad_tile wrap_counters(polyad_graph *graph, int64_t *counters, int64_t count);
polyad_tile new_flag(polyad_graph *graph);

/* Keeps up to 10,000 records. */
polyad_plan *new_plan(polyad_graph *graph, double task_seconds);

/* Destroys both. */
void destroy_plan(polyad_plan *plan, polyad_graph *graph);

#define MERGED 20e-6
#define UNMERGED 0.0

#endif
