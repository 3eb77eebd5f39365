#include "runtime/environment.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* A change can free the list of variables under a thread that is searching it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

const char *polyad_getenv(const char *name)
{
    pthread_mutex_lock(&lock);
    const char *value = secure_getenv(name);
    pthread_mutex_unlock(&lock);
    return value;
}

static bool assign(const char *name, const char *value)
{
    pthread_mutex_lock(&lock);
    int error = value ? setenv(name, value, 1) : unsetenv(name);
    pthread_mutex_unlock(&lock);
    return error == 0;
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

void polyad_environment_put(struct environment *environment, const char *name, char *assignment)
{
    polyad_environment_set(environment, name, NULL);
    pthread_mutex_lock(&lock);
    if (environment->status == POLYAD_OK && putenv(assignment) != 0)
        environment->status = polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory to set %s", name);
    pthread_mutex_unlock(&lock);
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
