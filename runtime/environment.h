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

/* A NULL value unsets the variable. */
void polyad_environment_set(struct environment *environment, const char *name, const char *value);

/* Leaves the variable alone if the user has set it. */
void polyad_environment_suggest(struct environment *environment, const char *name, const char *value);

void polyad_environment_restore(struct environment *environment);

#endif
