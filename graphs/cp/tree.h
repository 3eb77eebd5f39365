/* A tensor prepared for a dimension tree: the contractions that give each mode's MTTKRP. */
#ifndef GRAPHS_CP_TREE_H
#define GRAPHS_CP_TREE_H

#include "graphs/cp/census.h"
#include "graphs/cp/grouping.h"
#include "graphs/cp/layout.h"

enum matrix_kind {
    MATRIX_FACTOR,  /* of a mode */
    MATRIX_PARTIAL, /* a group's pass over the entries, with a row for each tuple */
    MATRIX_TABLE,   /* a group's Khatri-Rao products, likewise */
    MATRIX_KINDS
};

struct matrix_name {
    enum matrix_kind kind;
    int index; /* of the mode or group */
};

/* One sparse product. The one named after a factor gives that mode's MTTKRP. */
struct contraction {
    struct matrix_name inputs[MTTKRP_MAX_FACTORS];
    int input_count; /* 0: it is not needed */
    struct layout layout;
};

struct tree {
    int order;
    struct axis modes[POLYAD_MAX_ORDER];
    struct grouping grouping;
    int group_of[POLYAD_MAX_ORDER];
    struct axis tuples[POLYAD_MAX_ORDER]; /* of each group of several modes */
    struct contraction contractions[MATRIX_KINDS][POLYAD_MAX_ORDER];
};

struct tree_request {
    const polyad_tensor *tensor;
    const struct census *census;
    uint32_t wanted_modes; /* whose MTTKRP will be asked for */
    int64_t rank, row_bytes;
    int64_t result_row_bytes;  /* of a mode's MTTKRP, or of its rows' systems */
    struct layout_style style; /* needed only for laying out */
};

/* Makes the axes and groups. `tree` starts zeroed, and must be freed after a failure too. */
polyad_status polyad_tree_choose(polyad_context *context, const struct tree_request *request, double most_bytes,
                                 struct tree *tree);

/* Makes the contractions of a tree that has been chosen. After this it does not need the tensor. */
polyad_status polyad_tree_lay_out(polyad_context *context, const struct tree_request *request, struct tree *tree);

/* Frees all but the axes of the modes. */
void polyad_tree_free_contractions(struct tree *tree);
void polyad_tree_free(struct tree *tree);

/* The axis along which a matrix has its rows. */
const struct axis *polyad_tree_axis(const struct tree *tree, struct matrix_name name);

/* The contraction that passes over the entries on the way to a mode's MTTKRP. */
struct matrix_name polyad_tree_pass(const struct tree *tree, int mode);

#endif
