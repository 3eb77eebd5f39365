/* CP decomposition: a tensor as a weighted sum of outer products. */
#ifndef POLYAD_CP_H
#define POLYAD_CP_H

#include <polyad/ranks.h>
#include <polyad/tensor.h>

/* The most components of a CP model. */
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

/* Fills in `model` with new zeroed arrays, or on failure zeroes it. A model may instead point to the caller's own. */
POLYAD_API polyad_status polyad_cp_model_allocate(polyad_cp_model *model, int order, const int64_t *shape, int64_t rank,
                                                  polyad_type type);

/* Frees the arrays of a model that the library allocated, and zeroes it. A zeroed model is allowed. */
POLYAD_API void polyad_cp_model_free(polyad_cp_model *model);

/* What `progress` hears of an iteration. */
typedef struct polyad_cp_progress {
    int start;         /* from 1 */
    int64_t iteration; /* finished so far in this start; 0 while a start for missing values is being warmed */
    double fit;        /* as in the report */
    double change;     /* of the fit in this iteration; NaN in the first */
} polyad_cp_progress;

/* How the steps of a sweep are arranged. All give the same iterates, to rounding. */
typedef enum polyad_cp_schedule {
    POLYAD_SCHEDULE_AUTO,     /* reuse or split, by alpha and the shape */
    POLYAD_SCHEDULE_BASELINE, /* computes every Gram matrix again for each mode, and waits after each step */
    POLYAD_SCHEDULE_REUSE,    /* keeps the Gram matrices, and inverts during the MTTKRP */
    POLYAD_SCHEDULE_SPLIT     /* also takes blocks of rows through the MTTKRP and the products on their own */
} polyad_cp_schedule;

/* "auto", "baseline", "reuse" or "split"; NULL for anything else. */
POLYAD_API const char *polyad_cp_schedule_name(polyad_cp_schedule schedule);

/* How the rank by rank systems are inverted. The automatic choice goes by the rank. */
typedef enum polyad_cp_inverse {
    POLYAD_INVERSE_AUTO,
    POLYAD_INVERSE_LU,
    POLYAD_INVERSE_CHOLESKY
} polyad_cp_inverse;

/* "auto", "lu" or "cholesky"; NULL for anything else. */
POLYAD_API const char *polyad_cp_inverse_name(polyad_cp_inverse inverse);

/* How a mode that must not be negative is updated. Other modes use exact least squares, or HALS if they have an L1. */
typedef enum polyad_cp_solver {
    POLYAD_SOLVER_AUTO,
    POLYAD_SOLVER_ALS, /* allows no non-negative mode */
    POLYAD_SOLVER_MU,  /* multiplicative updates; refuses negative data */
    POLYAD_SOLVER_HALS,
    POLYAD_SOLVER_BPP, /* block principal pivoting; with missing values every solver gives its exact answer */
    POLYAD_SOLVER_ADMM,
    POLYAD_SOLVER_NESTEROV
} polyad_cp_solver;

/* "auto", "als", "mu", "hals", "bpp", "admm" or "nesterov"; NULL for anything else. */
POLYAD_API const char *polyad_cp_solver_name(polyad_cp_solver solver);

/* What decides the automatic choices on one device. Alpha is the time of the dense products over that of the MTTKRP. */
typedef struct polyad_cp_tuning {
    polyad_device device;
    char name[128];                  /* as in polyad_device_info */
    double reuse_below, split_above; /* between these alphas, split if one mode is longer than the others' product */
    int64_t lu_up_to_rank;           /* Cholesky above it */
    int64_t reserved[8];
} polyad_cp_tuning;

/* How polyad_cp starts, iterates and stops. A value before a colon is the default. */
typedef struct polyad_cp_options {
    int64_t max_iterations; /* 500; with 0 the start is only evaluated */
    double tolerance;       /* 1e-7: stop when the fit changes by less; 0 runs exactly max_iterations */
    uint64_t seed;          /* 1 */
    int starts;             /* 1: how many to run; the best is kept */
    bool accelerate;        /* true: longer steps than the textbook's, which never lower the fit */

    /* The first start, or NULL for a random one. It is left unchanged, unless it is the result's own memory. */
    const polyad_cp_model *initial;
    uint32_t held_modes; /* bit n set: factor n keeps the directions of the columns of `initial`, in every start */

    uint32_t nonnegative_modes; /* bit n set: factor n must not be negative; held and absent modes are ignored */
    polyad_cp_solver solver;
    /*
     * An update of factor n minimises half the squared error + l1[n] * the sum of |v| + l2[n] / 2 * the sum of v^2,
     * over the values v of that factor scaled to carry the weights, while the others have unit columns.
     */
    double l1[POLYAD_MAX_ORDER], l2[POLYAD_MAX_ORDER];

    polyad_cp_schedule schedule;
    polyad_cp_inverse inverse;
    const polyad_cp_tuning *tunings; /* from polyad_cp_tune; the one for the device used replaces the defaults */
    int tuning_count;

    double *start_fits;       /* NULL, or room for the fit of each start */
    double *start_agreements; /* likewise for its polyad_cp_agreement with the best; every model is then kept */

    /* Called once, on the calling thread, when the tensor's arrays have been read for the last time. */
    void (*prepared)(void *user, const polyad_tensor_summary *summary);
    /* Called after each iteration, maybe on a worker's thread. Return false to end with the best model so far. */
    bool (*progress)(void *user, const polyad_cp_progress *progress);
    void *user; /* is passed to each callback */

    /*
     * Called between iterations with the model so far, maybe on a worker's thread; a failure ends the run. It is called
     * after the first iteration, and then once `checkpoint_seconds` have passed. With 0, that is a second, or longer
     * if the calls would take over a twentieth of the time.
     */
    polyad_status (*checkpoint)(void *user, const polyad_cp_model *model);
    double checkpoint_seconds;

    int grid[POLYAD_MAX_ORDER]; /* how many ranks lie along each mode; all 0: as sends the fewest words */
    int64_t reserved[14];
} polyad_cp_options;

/* Fills in the defaults. */
POLYAD_API void polyad_cp_options_init(polyad_cp_options *options);

/* How a fit went, what was chosen for it, and where its time went. */
typedef struct polyad_cp_report {
    double fit;              /* 1 - |X - model| / |X| */
    int64_t iterations;      /* of the best start */
    bool converged;          /* the best start met the tolerance */
    bool interrupted;        /* `progress` ended the run */
    bool singular;           /* the best start met a singular system: the rank may be above what the data holds */
    int starts;              /* that were run */
    int best_start;          /* from 1 */
    polyad_cp_solver solver; /* as chosen */
    polyad_placement placement;
    polyad_cp_schedule schedule; /* as chosen */
    polyad_cp_inverse inverse;
    double alpha;                     /* as in polyad_cp_tuning */
    double first_iteration_seconds;   /* from the call to the end of the first iteration */
    double fastest_iteration_seconds; /* of the first start's later ones; 0 if there was none */
    double prepare_seconds;           /* from the call until the solving begins */
    double solve_seconds;             /* from the first start's values to the finished model */
    /* Time in the iterations of all starts, and that time shared out by how long the workers spent on what. */
    double iterate_seconds, mttkrp_seconds, gemm_seconds, inverse_seconds;
    double multi_ttv_seconds, gram_seconds; /* parts of the MTTKRP's and of the GEMM's */

    /* On several ranks, those shares are the mean of theirs. */
    int grid[POLYAD_MAX_ORDER]; /* as chosen */
    int64_t most_entries;       /* on one rank */
    /* By polyad_exchange: the mean time, and the most that a rank sent. Votes count as all-reduces. */
    polyad_traffic traffic[POLYAD_ALL_REDUCE + 1];
    int64_t reserved[4];
} polyad_cp_report;

/*
 * Fits `model` to `tensor` by alternating least squares. The model gives the rank, the precision and the arrays to
 * fill; its shape is the tensor's. The weights come out descending and not negative, and the columns with unit length.
 * `options` and `report` may be NULL.
 *
 * On several ranks the call is collective. Each passes its part of the tensor and the same options, and gets the whole
 * model and the same result; the options' functions are called on each.
 */
POLYAD_API polyad_status polyad_cp(polyad_context *context, const polyad_tensor *tensor,
                                   const polyad_cp_options *options, polyad_cp_model *model, polyad_cp_report *report);

/* Measures the thresholds on the context's device, which must be the CPU, CUDA or OpenCL. It takes some seconds. */
POLYAD_API polyad_status polyad_cp_tune(polyad_context *context, polyad_cp_tuning *tuning);

/*
 * How alike two models of one shape and rank are, from 0 to 1: the mean, over the best pairing of their components, of
 * the product over the modes of the columns' cosines, times the smaller weight over the larger.
 */
POLYAD_API polyad_status polyad_cp_agreement(polyad_context *context, const polyad_cp_model *a,
                                             const polyad_cp_model *b, double *agreement);

/*
 * Bro and Kiers' core consistency in percent: near 100 if the tensor's best core for these factors is diagonal. It is
 * collective, like polyad_cp.
 */
POLYAD_API polyad_status polyad_cp_core_consistency(polyad_context *context, const polyad_tensor *tensor,
                                                    const polyad_cp_model *model, double *percent);

/* The two components of a model that come nearest to cancelling each other. */
typedef struct polyad_cp_cancellation {
    bool degenerate;       /* components have grown beyond the model and cancel: the best fit may not exist */
    int64_t components[2]; /* the pair, from 0, that is most nearly opposite */
    double cosine;         /* between those two */
    int64_t reserved[8];
} polyad_cp_cancellation;

/* Fills in `cancellation` from the model alone. */
POLYAD_API polyad_status polyad_cp_find_cancellation(polyad_context *context, const polyad_cp_model *model,
                                                     polyad_cp_cancellation *cancellation);

/* Stores the model's value at each entry of `places`, whose own shape and values are ignored. */
POLYAD_API polyad_status polyad_cp_predict(polyad_context *context, const polyad_cp_model *model,
                                           const polyad_tensor *places, double *values);

#endif
