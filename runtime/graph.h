/* A graph as the plan reads it. */
#ifndef RUNTIME_GRAPH_H
#define RUNTIME_GRAPH_H

#include "runtime/list.h"

#include <polyad/graph.h>

struct polyad_data {
    const polyad_graph *graph;
    int64_t index;
    polyad_view view;
    bool scratch;
    bool is_hidden; /* it cannot be found by its name */
    bool has_owner;
    int owner;    /* a rank */
    int gpu;      /* the number of the CUDA device that has the caller's memory, or 0 */
    void *stream; /* that the caller uses it in */
    char name[];
};

struct operand {
    const polyad_data *data;
    struct span rows;
    polyad_access access;
};

struct node {
    const polyad_codelet *codelet;
    struct span operands;
    void *arguments;
};

/*
 * A graph is a list of stages, which run one at a time. A stage is a list of units, which run as their dependencies
 * allow. A unit is one node, or the nodes of a fused block.
 */
struct stage {
    struct span units;
    int64_t next[2]; /* the stage that follows, by the flag that this one's last node tested; equal if none did */
};

enum block_kind {
    BLOCK_LOOP,
    BLOCK_IF,
    BLOCK_FUSE
};

/* A block that is still open. */
struct block {
    enum block_kind kind;
    int64_t start; /* a loop's first stage, a condition's testing stage, or a fused block's first node */
    int64_t
        last_break; /* the latest stage that leaves the loop, or -1; until the end, its `next[1]` is the one before */
};

struct adopted {
    void *state;
    void (*release)(void *state);
};

struct polyad_graph {
    polyad_context *context;
    LIST(polyad_data *) data;
    LIST(struct node) nodes;
    LIST(struct operand) operands;
    LIST(polyad_view) shapes; /* of each operand, without its address */
    LIST(struct span) units;  /* of nodes */
    LIST(struct stage) stages;
    LIST(struct block) blocks;
    LIST(struct adopted) adopted;
    bool is_shared; /* with other ranks */
    struct sharing *sharing;
    uint32_t data_gpus; /* that hold some of the data */
    bool sealed;        /* by a plan */
    polyad_status status;
    char message[512];
};

/* Tests a flag for a break or condition. The runtime takes the answer from its operand. */
extern const polyad_codelet polyad_test_flag;

/* The graph's first error, with its message set again; or an error if the graph takes no more changes. */
polyad_status polyad_graph_check_open(const polyad_graph *graph);

/* Checks that a tile lies in data of the graph, and gives its rows. */
polyad_status polyad_graph_check_tile(const polyad_graph *graph, polyad_tile tile, struct span *rows);

/* The codelet must have a parameter. */
const polyad_parameter *polyad_parameter_of(const polyad_codelet *codelet, int64_t operand);

/* Ends the current stage, and leads from it to a new one. */
polyad_status polyad_graph_new_stage(polyad_graph *graph);

/* Checks that the graph is complete, and closes it to changes. */
polyad_status polyad_graph_seal(polyad_graph *graph);

/* The innermost open block if it is a fused one, or NULL. */
const struct block *polyad_graph_fused_block(const polyad_graph *graph);

/* A node's call, without addresses. */
polyad_call polyad_graph_call(const polyad_graph *graph, const struct node *node);

/* Puts the node, and the operand unless it is -1, in front of this thread's message. Returns `status`. */
polyad_status polyad_blame(polyad_status status, int64_t node, const polyad_codelet *codelet, int64_t operand);

static inline int64_t row_bytes(const polyad_view *view)
{
    return view->columns * (int64_t)polyad_type_size(view->type);
}

static inline int64_t stride_bytes(const polyad_view *view)
{
    return view->stride * (int64_t)polyad_type_size(view->type);
}

/* Without the gaps between rows. */
static inline int64_t data_bytes(const polyad_data *data)
{
    return data->view.rows * row_bytes(&data->view);
}

#endif
