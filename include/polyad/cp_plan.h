/* CP that is prepared once and run many times, each from the model that the last run left. */
#ifndef POLYAD_CP_PLAN_H
#define POLYAD_CP_PLAN_H

#include <polyad/cp.h>
#include <polyad/graph.h>

/* The data that CP's nodes use in a caller's graph. */
typedef struct polyad_cp_operands {
    /*
     * Read in each run: a dense tensor's values, row after row, in any f32 or f64 matrix with as many. None may be
     * missing, and the plan keeps a scaled copy. If this is NULL the tensor's own arrays are used, whatever their
     * storage; they must then stay as they are until the graph is destroyed.
     */
    polyad_data *values;

    /*
     * The model, without gaps between rows. It is read as the start, and replaced by the result. If every weight is
     * zero, the factors that are not held start at random.
     */
    polyad_data *weights;                   /* rank by 1, f64 */
    polyad_data *factors[POLYAD_MAX_ORDER]; /* shape[n] by rank; their type is the precision */

    polyad_data *fit;         /* NULL, or one f64 to write */
    polyad_cp_report *report; /* NULL, or where to put the choices now, and the outcome at the end of each run */
    int64_t reserved[16];
} polyad_cp_operands;

/*
 * Adds the nodes of one start of polyad_cp, anywhere but in a fused block. `options` may be NULL, and cannot have an
 * `initial`; with `values` they cannot have an L1 penalty. Of the callbacks only `progress` is called, and a
 * `checkpoint` is refused. The plans of this graph must take turns. Nothing here is collective: each rank fits a
 * tensor of its own.
 */
POLYAD_API polyad_status polyad_graph_add_cp(polyad_graph *graph, const polyad_tensor *tensor,
                                             const polyad_cp_options *options, const polyad_cp_operands *operands);

/* A plan for a graph of only those nodes, for a dense tensor whose values change. */
typedef struct polyad_cp_plan polyad_cp_plan;

/*
 * The plan keeps the model's arrays and the address of the values, and reads neither yet. The options are as for
 * polyad_graph_add_cp with `values`.
 */
POLYAD_API polyad_status polyad_cp_plan_create(polyad_context *context, const polyad_tensor *tensor,
                                               const polyad_cp_options *options, const polyad_cp_model *model,
                                               polyad_cp_plan **plan);

/* Frees the plan. The model keeps the last result. */
POLYAD_API void polyad_cp_plan_destroy(polyad_cp_plan *plan);

/*
 * Fits the model to `values`, starting from what it holds; a model from polyad_cp_model_allocate starts at random. If
 * the values are refused, it stays as it was. `report` may be NULL.
 */
POLYAD_API polyad_status polyad_cp_plan_run(polyad_cp_plan *plan, const void *values, polyad_cp_report *report);

#endif
