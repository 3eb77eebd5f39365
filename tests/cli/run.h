/* Runs the command as a user does: in a shell, where `polyad` is the one under test. */
#ifndef TESTS_CLI_RUN_H
#define TESTS_CLI_RUN_H

#include "tests/io/files.h"

#include <jansson.h>
#include <sys/types.h>

/* What the line that finished last left. */
extern struct outcome {
    int status; /* 128 and the signal's number if one ended it */
    char *out, *err;
    json_t *json; /* NULL unless the output is one JSON value */
    int64_t peak_bytes;
} last;

/* Starts a line of shell, with its output going to the files "out" and "err". */
pid_t start(const char *line);
void finish(pid_t process);

/* Runs a line, and asserts its exit status. */
void run(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Members of the last JSON object, which must be there. */
double number(const char *key);
double element(const char *key, int index);
bool truth(const char *key);

/* Asserts a member's compact JSON text, such as "[2,2,3]". */
void assert_member(const char *key, const char *text);

#endif
