/* The state of one call of polyad_cp. */
#ifndef GRAPHS_CP_SOLVER_H
#define GRAPHS_CP_SOLVER_H

#include "graphs/cp/tree.h"

#include <polyad/cp.h>
#include <polyad/plan.h>

/* Rows are in the order of the mode's axis, and padded. */
struct factor {
    void *elements;
    int64_t rows;       /* those with entries, and the empty ones too if a given start has them */
    int64_t model_rows; /* that belong to the model after a run; an update leaves the empty ones zero */
    double *gram;
};

/* What the iterations of one start have come to. */
struct outcome {
    polyad_cp_progress progress;
    bool converged, interrupted;
    int32_t singular;
    double first_ended, last_ended, fastest_seconds; /* iterations, on polyad_clock */
};

struct solver {
    polyad_context *context;
    polyad_cp_options options;
    double began;
    int order;
    int64_t shape[POLYAD_MAX_ORDER];
    polyad_type type;
    int64_t rank, columns;
    int first_mode, last_mode; /* of those that are not held */

    polyad_placement placement;
    double alpha; /* the options' schedule and inverse are settled with these */

    struct census census;
    struct tree tree;
    struct factor factors[POLYAD_MAX_ORDER];
    double *weights; /* for the tensor as scaled by the census */
    struct outcome outcome;

    polyad_graph *graph;
    polyad_plan *plan;
};

static inline bool is_held(const struct solver *solver, int mode)
{
    return solver->options.held_modes >> mode & 1;
}

static inline int64_t row_bytes(const struct solver *solver)
{
    return solver->columns * (int64_t)polyad_type_size(solver->type);
}

static inline bool is_on_one_gpu(const struct solver *solver)
{
    return solver->placement.gpus && solver->placement.workers == 1;
}

/* For a tree that has been chosen: settles the device, the schedule and the inverse, and how to lay it out for them. */
polyad_status polyad_cp_settle(struct solver *solver, int64_t entries, struct layout_style *style);

/* The weight that a component of random columns can expect. */
double polyad_cp_chance_weight(const struct solver *solver);

/* Adds CP-ALS to the solver's graph: from the factors and weights as they are, until `judge` says stop. */
polyad_status polyad_cp_build(struct solver *solver);

/* Sets the factors and weights for a start, counted from 1. */
polyad_status polyad_cp_load_start(struct solver *solver, int start);

/* Normalises and sorts the components into the model. With `release`, frees each factor once it is copied. */
polyad_status polyad_cp_export(struct solver *solver, polyad_cp_model *model, bool release);

#endif
