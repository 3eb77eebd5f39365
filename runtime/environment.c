#include "runtime/environment.h"

#include <stdlib.h>
#include <string.h>

static bool assign(const char *name, const char *value)
{
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0;
}

void polyad_environment_set(struct environment *environment, const char *name, const char *value)
{
    const char *old = getenv(name);
    struct saved_variable saved = {name, old ? strdup(old) : NULL};
    bool kept = (!old || saved.value) && LIST_APPEND(environment->saved, saved) == POLYAD_OK;
    if (!kept)
        free(saved.value);
    if (!kept || !assign(name, value))
        environment->status = polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory to set %s", name);
}

void polyad_environment_suggest(struct environment *environment, const char *name, const char *value)
{
    if (!getenv(name))
        polyad_environment_set(environment, name, value);
}

void polyad_environment_restore(struct environment *environment)
{
    for (int64_t i = environment->saved.count - 1; i >= 0; i--) {
        assign(environment->saved.items[i].name, environment->saved.items[i].value);
        free(environment->saved.items[i].value);
    }
    free(environment->saved.items);
    *environment = (struct environment){0};
}
