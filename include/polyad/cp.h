/* CP decomposition: a tensor as a weighted sum of outer products. */
#ifndef POLYAD_CP_H
#define POLYAD_CP_H

#include <polyad/tensor.h>

#define POLYAD_MAX_RANK 4096

/* The value at (i, j, ...) is the sum over r of weights[r] * factors[0][i * rank + r] * factors[1][j * rank + r] ... */
typedef struct polyad_cp_model {
    int order;
    int64_t shape[POLYAD_MAX_ORDER];
    int64_t rank;
    polyad_type type;                /* of the factors: POLYAD_F64 or POLYAD_F32 */
    double *weights;                 /* `rank` of them; in a model that is only read, NULL means ones */
    void *factors[POLYAD_MAX_ORDER]; /* each shape[n] by rank, row after row */
    int64_t reserved[8];
} polyad_cp_model;

/* Fills in `model` with new zeroed arrays. A model may instead point to the caller's own. */
POLYAD_API polyad_status polyad_cp_model_allocate(polyad_cp_model *model, int order, const int64_t *shape, int64_t rank,
                                                  polyad_type type);

/* Frees the arrays of a model that the library allocated, and zeroes it. A zeroed model is allowed. */
POLYAD_API void polyad_cp_model_free(polyad_cp_model *model);

typedef struct polyad_cp_progress {
    int start;         /* from 1 */
    int64_t iteration; /* finished so far in this start */
    double fit;
    double change; /* of the fit in this iteration; NaN in the first */
} polyad_cp_progress;

typedef struct polyad_cp_options {
    int64_t max_iterations; /* 500; with 0 the start is only evaluated */
    double tolerance;       /* 1e-7: stop when the fit changes by less; 0 runs exactly max_iterations */
    uint64_t seed;          /* 1 */
    int starts;             /* 1: how many to run; the best is kept */
    bool accelerate;        /* true: allow steps other than the textbook's (none is taken today) */

    /* The first start, or NULL for a random one. It is left unchanged, unless it is the result's own memory. */
    const polyad_cp_model *initial;
    uint32_t held_modes; /* bit n set: factor n keeps the directions of the columns of `initial`, in every start */

    double *start_fits; /* NULL, or room for the fit of each start */

    /* Called once, on the calling thread, when the tensor's arrays have been read for the last time. */
    void (*prepared)(void *user, const polyad_tensor_summary *summary);
    /* Called after each iteration, maybe on a worker's thread. Return false to end with the best model so far. */
    bool (*progress)(void *user, const polyad_cp_progress *progress);
    void *user;
    int64_t reserved[24];
} polyad_cp_options;

POLYAD_API void polyad_cp_options_init(polyad_cp_options *options);

typedef struct polyad_cp_report {
    double fit;         /* 1 - |X - model| / |X| */
    int64_t iterations; /* of the best start */
    bool converged;     /* the best start met the tolerance */
    bool interrupted;   /* `progress` ended the run */
    bool singular;      /* the best start met a singular system: the rank may be above what the data holds */
    int starts;         /* that were run */
    int best_start;     /* from 1 */
    double prepare_seconds;
    double solve_seconds; /* from the first start's values to the finished model */
    /* Time in the iterations of all starts, and that time shared out by how long the workers spent on what. */
    double iterate_seconds, mttkrp_seconds, gemm_seconds, inverse_seconds;
    int64_t reserved[24];
} polyad_cp_report;

/*
 * Fits `model` to `tensor` by alternating least squares. The model gives the rank, the precision and the arrays to
 * fill; its shape is the tensor's. The weights come out descending and not negative, and the columns with unit length.
 * `options` and `report` may be NULL.
 */
POLYAD_API polyad_status polyad_cp(polyad_context *context, const polyad_tensor *tensor,
                                   const polyad_cp_options *options, polyad_cp_model *model, polyad_cp_report *report);

/* Stores the model's value at each entry of `places`, whose own shape and values are ignored. */
POLYAD_API polyad_status polyad_cp_predict(polyad_context *context, const polyad_cp_model *model,
                                           const polyad_tensor *places, double *values);

#endif
