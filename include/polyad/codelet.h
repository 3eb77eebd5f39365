/* A codelet is a named operation on data: its operands, how it accesses them, what it costs, and how it runs. */
#ifndef POLYAD_CODELET_H
#define POLYAD_CODELET_H

#include <polyad/device.h>
#include <polyad/memory.h>

#define POLYAD_MAX_PARAMETERS 8

/* What a codelet does with an operand. The dependencies follow from it. */
typedef enum polyad_access {
    POLYAD_READ = 1,
    POLYAD_WRITE = 2, /* sets every element, and may find anything in them beforehand */
    POLYAD_UPDATE = POLYAD_READ | POLYAD_WRITE
} polyad_access;

/* An operand as a codelet sees it: element (i, j) is at address[i * stride + j]. */
typedef struct polyad_view {
    void *address; /* holds only during one run of the node; NULL in `check`, `cost` and `workspace` */
    polyad_type type;
    int64_t rows, columns, stride;
} polyad_view;

/* One use of a codelet. */
typedef struct polyad_call {
    const polyad_view *operands;
    int operand_count;
    const void *arguments; /* the node's copy */
    void *workspace;       /* aligned to 64 bytes, and this call's alone while it runs */

    /* On a GPU the kernel only queues its work, here: a cudaStream_t or a cl_command_queue. */
    void *queue;
    /* With OpenCL each address, and the workspace, is a cl_mem. The operands begin this many bytes into theirs. */
    const size_t *offsets;
    void *backend; /* the state of the backend that supplied the kernel */
} polyad_call;

/* Runs a call. It fails by returning polyad_fail(...). It must not wait for another node, or run a plan. */
typedef polyad_status polyad_kernel(const polyad_call *call);

/* A way to run a codelet on one kind of hardware. */
typedef struct polyad_implementation {
    polyad_kernel *run;
    size_t (*workspace)(const polyad_call *call); /* the bytes that `run` needs; NULL: none */
    /*
     * `run` queues the same work whenever its call is the same, and never waits for it. It is then called only during a
     * plan's first three runs of the node, and the GPU replays what it queued. Otherwise it splits the captured region.
     */
    bool capturable;
} polyad_implementation;

/* A codelet's name for an operand, which messages and traces use, and its access to it. */
typedef struct polyad_parameter {
    const char *name;
    polyad_access access;
} polyad_parameter;

/* An operation. Define it with a designated initializer. It must outlive the graphs and plans that use it. */
typedef struct polyad_codelet {
    const char *name;
    polyad_parameter parameters[POLYAD_MAX_PARAMETERS]; /* up to the first without a name */
    bool variadic;                                      /* the last parameter takes one or more operands */
    size_t argument_bytes;
    polyad_kernel *check;                         /* refuses wrong types and shapes when a node is added; optional */
    polyad_cost (*cost)(const polyad_call *call); /* NULL: one pass over the operands */
    polyad_implementation cpu, cuda, opencl;      /* any may be empty; the backends supply those of built-in codelets */
    int64_t reserved[16];
} polyad_codelet;

/* For `check`: fails, saying what was expected, unless the operand has this type and shape. A size of -1 is any. */
POLYAD_API polyad_status polyad_expect(const polyad_call *call, int operand, polyad_type type, int64_t rows,
                                       int64_t columns);

#endif
