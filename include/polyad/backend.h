/* A program's own implementations of codelets, built-in ones included. */
#ifndef POLYAD_BACKEND_H
#define POLYAD_BACKEND_H

#include <polyad/builtin.h>
#include <polyad/context.h>

#define POLYAD_MAX_BACKENDS 8

/* Kernels for one kind of device, which a context tries before its own. */
typedef struct polyad_backend {
    polyad_device device; /* whose workers and memory it uses: the CPU, CUDA or OpenCL */
    /*
     * Asked for each node when a plan is made, with the operands' shapes. Returns how to run the call, in memory that
     * outlives the plan; or NULL to leave it to the backends that were added before, and then to the built-in one.
     */
    const polyad_implementation *(*find)(const polyad_codelet *codelet, const polyad_call *call);
    void *state; /* `find` and the implementations get it as the call's `backend` */
    int64_t reserved[8];
} polyad_backend;

/*
 * Copies the backend into the context, for the plans that are made from now on, those of the algorithms included. No
 * other thread may be using the context. polyad_context_check then tests it against plain loops.
 */
POLYAD_API polyad_status polyad_context_add_backend(polyad_context *context, const polyad_backend *backend);

#endif
