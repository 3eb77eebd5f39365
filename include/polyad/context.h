/* A context owns the workers. Every other object hangs off one, and must be destroyed before it. */
#ifndef POLYAD_CONTEXT_H
#define POLYAD_CONTEXT_H

#include <polyad/device.h>

/* The workers and devices that everything runs on. */
typedef struct polyad_context polyad_context;

/* Which workers and devices a context uses. */
typedef struct polyad_context_options {
    int threads;              /* CPU workers, cut to the hardware threads allowed; 0: one for each core allowed */
    const char *scheduler;    /* any of StarPU's; NULL: STARPU_SCHED if set, else the best for these workers */
    polyad_device device;     /* POLYAD_DEVICE_AUTO */
    uint32_t gpus;            /* bit n - 1 for number n; 0: the first usable one, or each for POLYAD_DEVICE_ALL */
    int64_t gpu_memory_bytes; /* the most that a plan takes on each GPU; 0: nine tenths of what is free */
    /*
     * The hardware threads that are allowed, numbered as for sched_setaffinity. NULL: those of the process's affinity
     * mask and, if the host binds OpenMP threads, of its places.
     */
    const int *cpus;
    int cpu_count;
    int64_t reserved[10];
} polyad_context_options;

/* Fills in the defaults. */
POLYAD_API void polyad_context_options_init(polyad_context_options *options);

/*
 * `options` may be NULL. StarPU exists once per process, so contexts that live at the same time share its workers,
 * and one that asks for others is refused. If the host has started StarPU, its workers are used as they are. Asking
 * for a device that is absent is an error.
 *
 * StarPU starts with the first plan that is worth it. Starting sets and restores environment variables, so it must
 * not race with getenv or setenv on another thread.
 */
POLYAD_API polyad_status polyad_context_create(const polyad_context_options *options, polyad_context **context);

/* Frees the context. If polyad started StarPU, that stops with the last context. */
POLYAD_API void polyad_context_destroy(polyad_context *context);

/* The CPU workers obtained. */
POLYAD_API int polyad_context_threads(const polyad_context *context);

/* The size of the largest cache that a core has to itself, for choosing block sizes. */
POLYAD_API int64_t polyad_context_cache_bytes(const polyad_context *context);

/* Describes the CPU and every other device, usable or not, up to `capacity`. Returns how many. It starts drivers. */
POLYAD_API int polyad_context_devices(const polyad_context *context, polyad_device_info *devices, int capacity);

/* Where the context's options put a job. With POLYAD_DEVICE_AUTO, no driver is started for a small one. */
POLYAD_API polyad_status polyad_context_place(const polyad_context *context, const polyad_job_size *job,
                                              polyad_placement *placement);

/* How one codelet did in polyad_context_check. */
typedef struct polyad_check_result {
    const char *codelet;  /* its name */
    polyad_device device; /* that ran it */
    double error;         /* the worst over all shapes and precisions, as a share of what rounding allows */
} polyad_check_result;

/* Runs the solvers' built-in codelets on the context's device against plain loops. Fails if an error is above 1. */
POLYAD_API polyad_status polyad_context_check(polyad_context *context,
                                              void (*report)(void *user, const polyad_check_result *result),
                                              void *user);

/* One part of the work of polyad_for_each. It fails by returning polyad_fail(...). */
typedef polyad_status polyad_job(void *argument, int64_t index);

/*
 * Calls `job(argument, index)` for each index below `count`, in any order, on the CPU workers, and returns when all
 * have ended. The first failure stops those that have not begun, and is returned with its message. `bytes` is about
 * how much memory all the jobs together pass over: little work stays on the calling thread.
 */
POLYAD_API polyad_status polyad_for_each(polyad_context *context, const char *name, int64_t count, double bytes,
                                         polyad_job *job, void *argument);

/* Seconds on the monotonic clock that records and reports use. */
POLYAD_API double polyad_clock(void);

#endif
