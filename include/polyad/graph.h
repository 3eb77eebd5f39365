/*
 * A graph is data and nodes, added in program order. It computes what running the nodes in that order would; the
 * dependencies follow from the rows that each node reads and writes.
 *
 * A graph remembers its first error: later calls do nothing and return it again, and so does polyad_plan_create. A
 * builder may therefore check only there.
 */
#ifndef POLYAD_GRAPH_H
#define POLYAD_GRAPH_H

#include <polyad/codelet.h>
#include <polyad/context.h>

/* Data, and nodes that use them. Nothing runs until it is made into a plan. */
typedef struct polyad_graph polyad_graph;

/* A matrix, stored row after row. A vector is one column, and a block of bytes one of POLYAD_BYTE. */
typedef struct polyad_data polyad_data;

/* Consecutive rows of some data: an operand. Tiles may overlap in any way. */
typedef struct polyad_tile {
    polyad_data *data;
    int64_t first_row;
    int64_t rows; /* -1: to the end */
} polyad_tile;

/* The tile of all the rows. */
POLYAD_API polyad_tile polyad_whole(polyad_data *data);

/* The tile of some rows. Its range is checked when a node uses it. */
POLYAD_API polyad_tile polyad_rows(polyad_data *data, int64_t first_row, int64_t rows);

/* Makes an empty graph. */
POLYAD_API polyad_status polyad_graph_create(polyad_context *context, polyad_graph **graph);

/* Frees the graph, its data and what it has adopted, but no memory that was wrapped. Destroy its plans first. */
POLYAD_API void polyad_graph_destroy(polyad_graph *graph);

/*
 * Adds the caller's memory, without a copy. Rows are `stride` elements apart. Two data must not overlap if either is
 * written. The name, here and below, is copied and used in messages.
 */
POLYAD_API polyad_status polyad_graph_wrap(polyad_graph *graph, const char *name, polyad_view memory,
                                           polyad_data **data);

/*
 * The same for memory from cudaMalloc, with no gaps between its rows. Plans then run on its GPU. A run first waits for
 * what has been queued in `stream`, a cudaStream_t, and its results are in the memory when it ends.
 */
POLYAD_API polyad_status polyad_graph_wrap_cuda(polyad_graph *graph, const char *name, polyad_view memory, void *stream,
                                                polyad_data **data);

/* Adds memory that the plan allocates. Each run finds it undefined, so a node must write it before one reads it. */
POLYAD_API polyad_status polyad_graph_scratch(polyad_graph *graph, const char *name, polyad_type type, int64_t rows,
                                              int64_t columns, polyad_data **data);

/* Adds a node. The operands and the codelet's `argument_bytes` of arguments are copied. */
POLYAD_API polyad_status polyad_graph_add(polyad_graph *graph, const polyad_codelet *codelet,
                                          const polyad_tile *operands, int operand_count, const void *arguments);

/* polyad_graph_add for C, with the operands last: POLYAD_GRAPH_ADD(graph, &scale, &factor, polyad_whole(x)). */
#define POLYAD_GRAPH_ADD(graph, codelet, arguments, ...) \
    polyad_graph_add(graph, codelet, (const polyad_tile[]){__VA_ARGS__}, \
                     (int)(sizeof((const polyad_tile[]){__VA_ARGS__}) / sizeof(polyad_tile)), arguments)

/*
 * Blocks. Each is closed by polyad_graph_end. A flag is a tile of one POLYAD_I32, set if it is not zero. All nodes
 * before the start or end of a loop or condition, or before a break, finish before any after it begins.
 */

/* Not a block: every node before it finishes before any after it begins. */
POLYAD_API polyad_status polyad_graph_barrier(polyad_graph *graph);

/* Opens a block that repeats until a break leaves it. */
POLYAD_API polyad_status polyad_graph_loop(polyad_graph *graph);

/* Leaves the innermost loop if the flag is set. */
POLYAD_API polyad_status polyad_graph_break_if(polyad_graph *graph, polyad_tile flag);

/* Opens a block that runs only if the flag is set. */
POLYAD_API polyad_status polyad_graph_if(polyad_graph *graph, polyad_tile flag);

/* Opens a block of nodes that run in order on one worker, so that what they pass on stays in its cache. */
POLYAD_API polyad_status polyad_graph_fuse(polyad_graph *graph);

/* Closes the innermost block. */
POLYAD_API polyad_status polyad_graph_end(polyad_graph *graph);

/* The rest is for functions that add a whole algorithm to their caller's graph. */

/* The context that the graph was made in. */
POLYAD_API polyad_context *polyad_graph_context(const polyad_graph *graph);

/* The type and shape, and the address that was wrapped. */
POLYAD_API polyad_view polyad_data_view(const polyad_data *data);

/* Has `release(state)` called when the graph is destroyed, or at once if this fails. */
POLYAD_API polyad_status polyad_graph_adopt(polyad_graph *graph, void *state, void (*release)(void *state));

/* Makes a failure, with this thread's message, the graph's first error unless it has one. Returns `status`. */
POLYAD_API polyad_status polyad_graph_remember(polyad_graph *graph, polyad_status status);

#endif
