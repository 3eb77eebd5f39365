/* What the runtime needs to know of one kind of hardware. */
#ifndef RUNTIME_BACKEND_H
#define RUNTIME_BACKEND_H

#include <polyad/codelet.h>

struct backend {
    const char *name;

    /* How this backend runs a call, or NULL if it cannot. */
    const polyad_implementation *(*find)(const polyad_codelet *codelet, const polyad_call *call);

    /* One worker's nominal speed. It only steers merging and placement. */
    double flops_per_second, bytes_per_second, seconds_per_call;

    /* Optional: change a setting of the host before the first of the runs in progress, and restore it after the last.
     */
    int (*enter)(void);
    void (*leave)(int entered);
};

enum {
    BACKEND_CPU,
    BACKEND_COUNT
};

extern const struct backend *const polyad_backends[BACKEND_COUNT];

#endif
