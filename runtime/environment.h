/* Some of StarPU's settings exist only as environment variables. This changes them for a moment. */
#ifndef RUNTIME_ENVIRONMENT_H
#define RUNTIME_ENVIRONMENT_H

#include "runtime/list.h"

struct saved_variable {
    const char *name;
    char *value; /* NULL: it was not set */
};

/* Starts zeroed. */
struct environment {
    LIST(struct saved_variable) saved;
    polyad_status status; /* the first failure */
};

/* secure_getenv for code that may run while another thread starts StarPU. */
const char *polyad_getenv(const char *name);

/* A NULL value unsets the variable. */
void polyad_environment_set(struct environment *environment, const char *name, const char *value);

/* The same with a lasting "NAME=value", for a value that is new each time: setenv would keep every one for ever. */
void polyad_environment_put(struct environment *environment, const char *name, char *assignment);

/* Leaves the variable alone if the user has set it. */
void polyad_environment_suggest(struct environment *environment, const char *name, const char *value);

void polyad_environment_restore(struct environment *environment);

#endif
