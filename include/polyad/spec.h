/* A graph, or a part of one, as tables. They can be static, since they refer to data by name. */
#ifndef POLYAD_SPEC_H
#define POLYAD_SPEC_H

#include <polyad/graph.h>

#define POLYAD_MAX_SPEC_OPERANDS 16

/* One data, as polyad_graph_wrap or polyad_graph_scratch would add it. */
typedef struct polyad_data_spec {
    const char *name; /* that no other data of the graph has */
    polyad_type type;
    int64_t rows, columns;
    void *address;  /* the caller's memory; NULL: scratch */
    int64_t stride; /* of the caller's memory; 0: `columns` */
} polyad_data_spec;

/* One operand: rows of the data with this name. */
typedef struct polyad_tile_spec {
    const char *data; /* from this spec, or already in the graph */
    int64_t first_row;
    int64_t rows; /* 0: to the end */
} polyad_tile_spec;

/* Each stands for the call polyad_graph_add, polyad_graph_barrier, polyad_graph_loop, and so on. */
typedef enum polyad_step {
    POLYAD_STEP_NODE,
    POLYAD_STEP_BARRIER,
    POLYAD_STEP_LOOP,
    POLYAD_STEP_BREAK_IF, /* this and the next have their flag as the one operand */
    POLYAD_STEP_IF,
    POLYAD_STEP_FUSE,
    POLYAD_STEP_END
} polyad_step;

/* One node, or with another `step` the start or end of a block. */
typedef struct polyad_node_spec {
    const polyad_codelet *codelet;
    polyad_tile_spec operands[POLYAD_MAX_SPEC_OPERANDS]; /* up to the first without a name */
    const void *arguments;
    polyad_step step;
} polyad_node_spec;

/* The two tables. */
typedef struct polyad_graph_spec {
    const polyad_data_spec *data;
    int64_t data_count;
    const polyad_node_spec *nodes;
    int64_t node_count;
} polyad_graph_spec;

/* An array and its length: `static const polyad_graph_spec spec = {POLYAD_TABLE(data), POLYAD_TABLE(nodes)};`. */
#define POLYAD_TABLE(array) (array), (int64_t)(sizeof(array) / sizeof((array)[0]))

/*
 * Adds the data and then the nodes, as the single calls would; other calls and specs may come before and after. The
 * tables are copied. An error names the entry, the node and the operand, and what was expected.
 */
POLYAD_API polyad_status polyad_graph_add_spec(polyad_graph *graph, const polyad_graph_spec *spec);

/* The first data that was given this name, or NULL. */
POLYAD_API polyad_data *polyad_graph_find(const polyad_graph *graph, const char *name);

#endif
