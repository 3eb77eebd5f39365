#ifndef TESTS_FORMATS_CASES_H
#define TESTS_FORMATS_CASES_H

#include "tests/cli/run.h"

#ifdef MATIO_SONAME
static const bool has_matio = true;
#else
static const bool has_matio = false;
#endif

/* The context of all that follows. It has two threads. */
extern polyad_context *context;

/* Adds a case whose tests have that context. */
TCase *add_reading_case(Suite *suite, const char *name);

polyad_read_options default_options(void);

/* The value at a place, from 0, by a plain search: 0 where it is absent, or NaN if that means missing. */
double value_at(const polyad_tensor *tensor, const int64_t *place);

/* Moves to the next place in C order. Returns false after the last. */
bool next_place(const polyad_tensor *tensor, int64_t *place);

/* Reads a file, and asserts its shape, values in C order and labels, such as "2x2: 1 0 nan 4; mode 2: a b". */
void assert_reads_as(const char *path, const polyad_read_options *options, const char *expected);

/* Asserts that reading fails, with a message that has the file's name and these words. */
void assert_refused(const char *path, const polyad_read_options *options, const char *words);

/* Reads a file by rows as complex, and asserts its parts, such as "1x2: 1 0 2 -1". */
void assert_rows_are(const char *path, const char *expected);

void add_archives_tests(Suite *suite);
void add_binary_tests(Suite *suite);
void add_command_tests(Suite *suite);
void add_models_tests(Suite *suite);
void add_round_trip_tests(Suite *suite);
void add_tables_tests(Suite *suite);
void add_text_tests(Suite *suite);

#endif
