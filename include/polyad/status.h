/* Statuses, error messages, and what every other header needs. */
#ifndef POLYAD_STATUS_H
#define POLYAD_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define POLYAD_API extern "C" __attribute__((visibility("default")))
#else
#define POLYAD_API extern __attribute__((visibility("default")))
#endif

/* How a call ended. */
typedef enum polyad_status {
    POLYAD_OK = 0,
    POLYAD_ERROR_ARGUMENT, /* a call, option or graph that makes no sense */
    POLYAD_ERROR_INPUT,    /* data or a file's content is wrong, or past a limit */
    POLYAD_ERROR_FILE,     /* a file cannot be opened, read or written */
    POLYAD_ERROR_MEMORY,   /* the machine, the process's limits or a GPU have too little */
    POLYAD_ERROR_DEVICE,   /* workers or a device are absent or have failed */
    POLYAD_ERROR_NUMERIC,  /* a result does not fit the precision */
    POLYAD_CANCELLED       /* the caller asked to stop, and there is no result */
} polyad_status;

/* Why the last call that failed on this thread did so. Valid until the next failure on this thread. */
POLYAD_API const char *polyad_error_message(void);

/* Sets this thread's message and returns `status`: how a codelet fails. The old message may be an argument. */
POLYAD_API polyad_status polyad_fail(polyad_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Returns from the calling function if `call` fails. */
#define POLYAD_TRY(call) \
    do { \
        polyad_status polyad_tried = (call); \
        if (polyad_tried != POLYAD_OK) \
            return polyad_tried; \
    } while (0)

/* The library's release, as "major.minor.patch". */
POLYAD_API const char *polyad_version(void);

#endif
