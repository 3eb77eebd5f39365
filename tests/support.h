/* What all test programs share. Each test runs in a process and an empty folder of its own. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <check.h>
#include <polyad/polyad.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Each program defines this, and adds its files' cases to the suite. */
void add_cases(Suite *suite);

/* Adds a case with the shared set-up and time limit. */
TCase *add_case(Suite *suite, const char *name);

#define assert_ok(call) ck_assert_msg((call) == POLYAD_OK, "%s: %s", #call, polyad_error_message())

/* Asserts that a call returns `expected` with a message that holds `words`. */
#define assert_fails(call, expected, words) \
    do { \
        ck_assert_int_eq((call), (expected)); \
        assert_contains(polyad_error_message(), (words)); \
    } while (0)

void assert_contains(const char *text, const char *words);

/* A context on a made-up machine, which must give so many workers, all unbound. It is destroyed when the test ends. */
polyad_context *context_on(const char *machine, int threads);

/* Likewise on a machine with this many cores. */
polyad_context *test_context(int threads);

/* Likewise with two workers on two memory nodes; or NULL, after saying that this StarPU cannot have them. */
polyad_context *two_memory_context(void);

/* The path of a file in the shared data folder; or NULL, after saying that the test is skipped. */
const char *shared_data(const char *name);

/* Seeded numbers, in [0, 1) and in [0, limit). */
void seed_random(uint64_t seed);
double random_real(void);
int64_t random_below(int64_t limit);

#endif
