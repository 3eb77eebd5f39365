/* A recommender: ratings as products of users' and items' factors, fitted by alternating least squares. */
#ifndef POLYAD_ALS_H
#define POLYAD_ALS_H

#include <polyad/graph.h>

/* The most factors of a user or an item. */
#define POLYAD_ALS_MAX_RANK 4096

/*
 * Entry e says that user user_rows[e] gave item item_rows[e] the rating values[e]. Rows count from 0, and entries may
 * come in any order. Of a repeated pair the last stands, or with implicit feedback the sum. The arrays never change.
 */
typedef struct polyad_ratings {
    int64_t users, items; /* at most INT32_MAX each; some may have no entry */
    int64_t entries;
    const void *user_rows, *item_rows;
    polyad_type index_type; /* POLYAD_I32 (the default) or POLYAD_I64 */
    const void *values;     /* finite; NULL: every rating is 1 */
    polyad_type value_type; /* POLYAD_F32 (the default) or POLYAD_F64 */
    int64_t reserved[16];
} polyad_ratings;

/* Fills in the defaults. The caller then gives the counts and the arrays. */
POLYAD_API void polyad_ratings_init(polyad_ratings *ratings);

/*
 * What is minimised: the squared errors + lambda * the sum over users and items of w * (scale * |factor|^2 + bias^2),
 * where w is the row's count of ratings, or 1 if lambda is plain. With implicit feedback every pair of a user and an
 * item has an error, weighted by 1 + alpha * |rating|, from 1 if the rating is above 0 and else from 0; an absent
 * rating is 0. The defaults follow the size of the ratings, unless the items are held: alpha and scale are then 1.
 */
typedef struct polyad_als_loss {
    double lambda;     /* negative, as by default: 0.15 where it is weighted, and 10 where it is plain */
    bool plain_lambda; /* false; implicit feedback makes it true */
    bool biases;       /* true: fit them, around the mean rating; implicit feedback makes it false */
    bool implicit;     /* false */
    double alpha;      /* negative, as by default: 1, or 5 / the mean of the nonzero |ratings| if that is less */
    /*
     * 0, as by default: the ratings' standard deviation if lambda is the default too, so that their unit does not
     * matter; but 1 if that is 0.8 to 1.25, as with five stars, or if lambda is given. Implicit feedback makes it 1.
     */
    double scale;
    int64_t reserved[7];
} polyad_als_loss;

/* User u's score of item i is mean + user_bias[u] + item_bias[i] + the dot product of their factors. */
typedef struct polyad_als_model {
    int64_t users, items;
    int64_t rank;                      /* 0: biases only */
    polyad_type type;                  /* of the four arrays: POLYAD_F32 or POLYAD_F64 */
    void *user_factors, *item_factors; /* users by rank and items by rank, row after row */
    void *user_bias, *item_bias;       /* in a model that is only read, NULL means zeros */
    double mean;                       /* like the biases, 0 unless loss.biases */
    polyad_als_loss loss;              /* that it was fitted to, with the defaults settled */
    double unseen_mean;                /* for explicit ratings without biases, their mean; otherwise 0 */
    int64_t reserved[15];
} polyad_als_model;

/*
 * Fills in `model` with new zeroed arrays and the default loss, or on failure zeroes it. A model may instead point to
 * the caller's own.
 */
POLYAD_API polyad_status polyad_als_model_allocate(polyad_als_model *model, int64_t users, int64_t items, int64_t rank,
                                                   polyad_type type);

/* Frees the arrays of a model that the library allocated, and zeroes it. A zeroed model is allowed. */
POLYAD_API void polyad_als_model_free(polyad_als_model *model);

/* How rows are solved. All but conjugate gradients are exact, and give the same model to rounding. */
typedef enum polyad_als_variant {
    POLYAD_ALS_AUTO,      /* by the device, precision, rank and row lengths; always exact in f64 */
    POLYAD_ALS_BASELINE,  /* one thread takes a row through plain loops */
    POLYAD_ALS_BATCHED,   /* a group of threads shares a row; on the CPU this and the next two are `vector` */
    POLYAD_ALS_REGISTERS, /* the same, with each thread's sums in registers */
    POLYAD_ALS_LOCAL,     /* also stages the gathered factors in local memory */
    POLYAD_ALS_VECTOR,    /* also moves them as vectors */
    POLYAD_ALS_CG,        /* a few steps of conjugate gradients from the row's last value */
    POLYAD_ALS_VARIANTS   /* how many there are */
} polyad_als_variant;

/* "auto", "baseline", "batched", "registers", "local", "vector" or "cg"; NULL for anything else. */
POLYAD_API const char *polyad_als_variant_name(polyad_als_variant variant);

/* What decides the automatic choices on one device. */
typedef struct polyad_als_tuning {
    polyad_device device;
    char name[128];           /* as in polyad_device_info */
    polyad_als_variant exact; /* the fastest of the exact variants */
    int group_size;           /* that it was fastest with; 0 on the CPU */
    int64_t cg_from_rank;     /* in f32, for rows of about a hundred ratings */
    int64_t reserved[8];
} polyad_als_tuning;

/* What `progress` hears of an iteration. */
typedef struct polyad_als_progress {
    int64_t iteration; /* finished so far */
    double objective;  /* the loss */
    double change;     /* its fall in this iteration, as a share of it; NaN in the first */
    double train_rmse; /* as in the report, but NaN with implicit feedback */
    double score;      /* what `score` gave for this iteration, or NaN */
    int64_t reserved[8];
} polyad_als_progress;

/* How polyad_als starts, iterates and stops. A value before a colon is the default. */
typedef struct polyad_als_options {
    polyad_als_loss loss;
    int64_t max_iterations; /* 20; with 0 the start is only evaluated */
    double tolerance;       /* 1e-4: stop when the objective changes by a smaller share; 0 runs max_iterations */
    uint64_t seed;          /* 1 */

    /*
     * The start, or NULL for a random one. It has the model's shape and rank, and either type. Items whose factor is
     * all zeros, such as new ones, start at random. It is left unchanged, unless it is the result's own memory.
     */
    const polyad_als_model *initial;
    /*
     * Keep the items' factors and biases and the mean of `initial`, and solve each user once, exactly. `initial` then
     * needs no users. With its loss, this gives factors for new users without retraining.
     */
    bool hold_items;

    polyad_als_variant variant;
    int group_size;                   /* threads that share a row on a GPU: 8, 16, 32, 64 or 128; 0: chosen */
    const polyad_als_tuning *tunings; /* from polyad_als_tune; the one for the device used replaces the defaults */
    int tuning_count;

    /* Called once, on the calling thread, when the ratings' arrays have been read for the last time. */
    void (*prepared)(void *user);
    /*
     * If set, called on the calling thread after each iteration, so it may use the context. It judges the model so
     * far, which holds only during the call. Lower is better; with `patience` the result is the model that was best.
     */
    polyad_status (*score)(void *user, const polyad_als_model *model, double *score);
    int patience; /* 0: the scores never stop the run, and the last model is kept; else stop after so many no better */
    /* Called after each iteration and its score, maybe on a worker's thread. Return false to end there. */
    bool (*progress)(void *user, const polyad_als_progress *progress);
    void *user; /* is passed to each callback */

    /*
     * Called between iterations, on the calling thread, with the model that would be the result so far; a failure ends
     * the run. It is called after the first iteration, and then once `checkpoint_seconds` have passed. With 0, that is
     * a second, or longer if the calls would take over a twentieth of the time.
     */
    polyad_status (*checkpoint)(void *user, const polyad_als_model *model);
    double checkpoint_seconds;
    int64_t reserved[22];
} polyad_als_options;

/* Fills in the defaults. */
POLYAD_API void polyad_als_options_init(polyad_als_options *options);

/* How a fit went, what was chosen for it, and where its time went. */
typedef struct polyad_als_report {
    int64_t entries;            /* distinct pairs */
    int64_t repeats;            /* entries that repeated an earlier one's pair */
    int64_t iterations;         /* that were run */
    int64_t kept_iteration;     /* whose model is the result; the next two describe it */
    double objective;           /* the loss; without the items' penalty if they are held */
    double train_rmse;          /* over the entries, unweighted; with implicit feedback, from their 1 or 0 */
    bool converged;             /* the tolerance was met */
    bool stopped_early;         /* `patience` ran out */
    bool interrupted;           /* `progress` ended the run */
    polyad_als_variant variant; /* as chosen */
    int group_size;             /* 0 on the CPU */
    polyad_placement placement;
    double prepare_seconds;           /* from the call until the solving begins */
    double solve_seconds;             /* from the start's values to the finished model */
    double fastest_iteration_seconds; /* of those after the first; 0 if there was none */
    /* Time in the iterations, and that time shared out among the three steps of solving a row. */
    double iterate_seconds, gram_seconds, right_side_seconds, row_solve_seconds;
    double first_iteration_seconds; /* from the call to the end of the first iteration */
    int64_t reserved[23];
} polyad_als_report;

/*
 * Fits `model` to `ratings`. The model gives the rank, the precision and the arrays to fill; its users and items are
 * those of the ratings. A row without ratings comes out as zeros. `options` and `report` may be NULL.
 *
 * On several ranks the call is collective. Each passes any part of the entries, with the same users, items, options
 * and start, and gets the whole model. A lower rank's entries count as the earlier, and rank 0's score stands.
 * The options' functions are called on each.
 */
POLYAD_API polyad_status polyad_als(polyad_context *context, const polyad_ratings *ratings,
                                    const polyad_als_options *options, polyad_als_model *model,
                                    polyad_als_report *report);

/* Ratings laid out for the solver, with the factors so far: what a graph of the caller's own needs to run ALS. */
typedef struct polyad_als_problem polyad_als_problem;

/* Prepares and starts as polyad_als does. Only the model's shape, rank and type are used, and no callback is. */
POLYAD_API polyad_status polyad_als_problem_create(polyad_context *context, const polyad_ratings *ratings,
                                                   const polyad_als_options *options, const polyad_als_model *model,
                                                   polyad_als_problem **problem);

/* Frees the problem. Destroy the graphs that use it first. */
POLYAD_API void polyad_als_problem_destroy(polyad_als_problem *problem);

/*
 * Adds the nodes of one iteration, which also write the loss to `objective`, one f64. Call it once for a graph, and
 * inside a loop for more iterations. Each run goes on from the factors that the last one left in the problem.
 */
POLYAD_API polyad_status polyad_als_problem_add(polyad_als_problem *problem, polyad_graph *graph,
                                                polyad_tile objective);

/* Between runs, fills a model of the problem's shape, rank and type. */
POLYAD_API polyad_status polyad_als_problem_export(const polyad_als_problem *problem, polyad_als_model *model);

/* Times the variants on the context's device, which must be the CPU, CUDA or OpenCL. It takes some seconds. */
POLYAD_API polyad_status polyad_als_tune(polyad_context *context, polyad_als_tuning *tuning);

#endif
