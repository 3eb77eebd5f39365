#include "runtime/aside.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

struct errand {
    polyad_status (*work)(void *argument);
    void *argument;
    polyad_status status;
    char message[1024];
};

static void *run_errand(void *argument)
{
    struct errand *errand = argument;
    errand->status = errand->work(errand->argument);
    snprintf(errand->message, sizeof errand->message, "%s", polyad_error_message());
    return NULL;
}

polyad_status polyad_aside(polyad_status (*work)(void *argument), void *argument)
{
    struct errand errand = {.work = work, .argument = argument};
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run_errand, &errand);
    if (error)
        return polyad_fail(POLYAD_ERROR_MEMORY, "cannot start a thread: %s", strerror(error));
    pthread_join(thread, NULL);
    return errand.status == POLYAD_OK ? POLYAD_OK : polyad_fail(errand.status, "%s", errand.message);
}
