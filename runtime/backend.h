/* What the runtime needs to know of one kind of hardware. */
#ifndef RUNTIME_BACKEND_H
#define RUNTIME_BACKEND_H

#include <polyad/codelet.h>

enum {
    /* Queues on one GPU, for the independent branches of a captured region. */
    LANES = 8
};

/* Nominal, between any two memories. */
#define BUS_BYTES_PER_SECOND 12e9

/* A backend's own state for one GPU. */
struct gpu;

struct host_rows {
    const void *first;
    size_t count, bytes, stride;
};

/* Recording what is queued, to replay it with one call. */
struct capture_operations {
    polyad_status (*begin)(struct gpu *gpu);
    /* The present end of a lane, for others to wait for. It holds until the capture ends. */
    polyad_status (*mark)(struct gpu *gpu, int lane, void **mark);
    polyad_status (*await)(struct gpu *gpu, int lane, void *mark);
    /* Must follow `begin`, also after a failure. */
    polyad_status (*end)(struct gpu *gpu, void **recording);
    polyad_status (*replay)(struct gpu *gpu, void *recording); /* in lane 0 */
    void (*forget)(void *recording);
};

/* GPUs count from 0 here, as StarPU counts them. These may change the calling thread's current device. */
struct gpu_operations {
    bool has_pointers; /* else a block is a handle, which goes with an offset */

    /* When there is none, this thread's message says why. */
    int (*count)(void);
    polyad_status (*describe)(int index, polyad_device_info *info);

    /* `context` is the one that StarPU made, if this kind has such a thing. After a failure it is still closed. */
    polyad_status (*open)(int index, void *context, struct gpu **gpu);
    void (*close)(struct gpu *gpu);
    polyad_status (*allocate)(struct gpu *gpu, size_t bytes, void **block);
    void (*release)(struct gpu *gpu, void *block);

    /* Sets the call's `queue` and `backend`. */
    void (*enter_lane)(struct gpu *gpu, int lane, polyad_call *call);
    /* Queues, in lane 0, a copy of rows in the caller's memory that leaves no gaps between them. */
    polyad_status (*upload)(struct gpu *gpu, void *block, size_t offset, struct host_rows rows);
    polyad_status (*finish)(struct gpu *gpu, int lane);

    const struct capture_operations *capture; /* optional */

    /* For the caller's own memory and streams, if this kind can share them. These leave the current device alone. */
    int (*owner)(const void *address); /* -1 if no GPU has it */
    polyad_status (*await_stream)(void *stream);
};

struct backend {
    polyad_device kind;

    /* How this backend runs a call, or NULL if it cannot. */
    const polyad_implementation *(*find)(const polyad_codelet *codelet, const polyad_call *call);

    /* Optional: change a host's setting before the first of the runs in progress, and restore it after the last. */
    int (*enter)(void);
    void (*leave)(int entered);
    /* The CPU's: the same for a setting of the thread that runs a task. */
    int (*enter_task)(void);
    void (*leave_task)(int entered);

    const struct gpu_operations *gpus; /* NULL for the CPU */
};

enum {
    MOST_BACKENDS = 4
};

/* Those that were built, then NULL. The CPU is first, and the others are in order of preference. */
extern const struct backend *const polyad_backends[MOST_BACKENDS + 1];

/* A backend's table of built-in codelets ends with an entry that has no codelet. */
struct backend_entry {
    const polyad_codelet *codelet;
    polyad_implementation implementation;
};

static inline const polyad_implementation *look_up(const struct backend_entry *table, const polyad_codelet *codelet)
{
    for (; table->codelet; table++)
        if (table->codelet == codelet)
            return &table->implementation;
    return NULL;
}

static inline const struct backend *backend_of(polyad_device kind)
{
    const struct backend *const *backend = polyad_backends;
    while (*backend && (*backend)->kind != kind)
        backend++;
    return *backend;
}

#endif
