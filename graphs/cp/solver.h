/* The state of one call of polyad_cp. */
#ifndef GRAPHS_CP_SOLVER_H
#define GRAPHS_CP_SOLVER_H

#include "codelets/update.h"
#include "graphs/cp/chain.h"
#include "graphs/cp/peaks.h"
#include "graphs/cp/shares.h"
#include "graphs/cp/spread.h"
#include "graphs/cp/tree.h"

#include <polyad/cp.h>
#include <polyad/plan.h>

#include <math.h>
#include <stdatomic.h>

/* How one mode is updated. */
struct method {
    const struct nonnegative_solver *solver; /* NULL: exactly, by an inverse or row by row */
    struct solve_arguments arguments;
    double l2;
};

/* What all starts share. It does not change once it is prepared. */
struct problem {
    polyad_context *context;
    polyad_cp_options options; /* with every automatic choice settled */
    int order;
    int64_t shape[POLYAD_MAX_ORDER]; /* for a dense tensor, of this rank's block */
    polyad_type type;
    int64_t rank, columns;
    int first_mode, last_mode; /* of those that are not held */

    int ranks; /* that solve it together */
    struct spread spread;
    struct census census;
    struct row_share shares[POLYAD_MAX_ORDER];
    struct tree tree;        /* for a dense tensor, only the axes of its modes */
    struct chain chain;      /* for a dense tensor */
    polyad_cost mttkrp_cost; /* of a sweep */
    polyad_cost whole_cost;  /* the same for the whole tensor, reckoned alike however that is spread */
    struct method methods[POLYAD_MAX_ORDER];
    polyad_placement placement;
    double alpha;
    int concurrent_starts;
    bool revives;       /* components that die */
    struct peaks peaks; /* for that; a dense tensor's are found when they are first needed */
    bool is_sample;     /* of another problem's tensor, so a trace does not plot it */
};

/* Rows are in the order of the mode's axis, and padded. */
struct factor {
    void *elements;
    double *gram;
};

/* What the iterations of one start have come to. */
struct outcome {
    polyad_cp_progress progress;
    double steering[2]; /* the relaxation, where 1 is the textbook's step; and the ridge, for missing values */
    int warm_sweeps;    /* that are left of the start, and are not counted as iterations */
    bool converged;
    bool stays_dead; /* no component can be revived any more */
    int32_t singular;
    double first_ended, last_ended, fastest_seconds; /* iterations, on polyad_clock */
};

/* The caller's progress function, as starts that run at once share it. */
struct audience {
    atomic_flag busy;
    atomic_bool interrupted;
};

/* The last model that was handed to the caller. */
struct checkpoint {
    int start; /* 0: there is none */
    double fit;
    double next_time; /* on polyad_clock */
};

enum {
    ROOM_BYTES = 32
};

/* A model and the plan that improves it. It runs one start after another. */
struct solver {
    const struct problem *problem;
    struct audience *audience;
    struct factor factors[POLYAD_MAX_ORDER];
    double *weights; /* for the tensor as scaled by the census */
    void *room;      /* ROOM_BYTES for each component, for loading a start and for exporting */
    bool is_in_node; /* those two steps are then, so they cannot use other workers */
    struct outcome outcome;
    struct checkpoint checkpoint;
    polyad_graph *graph;
    polyad_plan *plan;
};

static inline bool has_missing(const struct problem *problem)
{
    return problem->census.tensor.storage == POLYAD_OBSERVED || problem->census.holes.count;
}

/* The tasks that share a mode's systems, where a dense tensor has holes. */
static inline int64_t hole_tiles(const struct problem *problem)
{
    return problem->placement.workers > 1 ? 2 * problem->placement.workers : 1;
}

static inline struct outcome first_outcome(int start)
{
    return (struct outcome){.progress = {.start = start, .fit = NAN}, .steering = {1, 0}};
}

static inline bool may_iterate(const struct solver *solver)
{
    return solver->outcome.progress.iteration < solver->problem->options.max_iterations &&
           !solver->audience->interrupted;
}

static inline bool is_held(const struct problem *problem, int mode)
{
    return problem->options.held_modes >> mode & 1;
}

static inline uint32_t free_modes(const struct problem *problem)
{
    return ~problem->options.held_modes & ((1U << problem->order) - 1);
}

/* Those with entries, which are all that an update computes. */
static inline int64_t used_rows(const struct problem *problem, int mode)
{
    return problem->tree.modes[mode].rows;
}

/* The same on all ranks together. */
static inline int64_t whole_rows(const struct problem *problem, int mode)
{
    return problem->shares[mode].whole_rows;
}

/* The owned rows below `end`, in OWNED_RANGES ranges that may be empty. */
static inline struct range owned_rows(const struct problem *problem, int mode, int range, int64_t end)
{
    struct range rows = problem->shares[mode].owned[range];
    return (struct range){smaller(rows.begin, end), smaller(rows.end, end)};
}

/* A given start has the empty ones too. */
static inline int64_t stored_rows(const struct problem *problem, int mode)
{
    return problem->options.initial ? problem->shares[mode].given_rows : used_rows(problem, mode);
}

/* Those that belong to the model after a run; the others are zero. */
static inline int64_t model_rows(const struct problem *problem, int mode)
{
    return problem->options.max_iterations && !is_held(problem, mode) ? used_rows(problem, mode)
                                                                      : stored_rows(problem, mode);
}

static inline int64_t row_bytes(const struct problem *problem)
{
    return problem->columns * (int64_t)polyad_type_size(problem->type);
}

/* About how many matrices of a Gram matrix's size a solver's plan holds. */
static inline double count_small_matrices(int order, int workers)
{
    const double per_mode = 6, per_worker = 8;
    return per_mode * order + per_worker * workers;
}

/* Of a system. Dropping an eigenvalue t costs the model up to √t, and keeping it costs epsilon / t in rounding. */
static inline double least_eigenvalue(const struct problem *problem)
{
    return pow(epsilon_of(problem->type), 2.0 / 3);
}

static inline bool is_on_one_gpu(const struct problem *problem)
{
    return problem->placement.gpus && problem->placement.workers == 1;
}

/* Collective: fails unless all ranks ask for the same. */
polyad_status polyad_cp_check_unanimity(polyad_context *context, const polyad_tensor *tensor,
                                        const polyad_cp_options *options, const polyad_cp_model *model);

polyad_status polyad_cp_check_request(const polyad_tensor *tensor, const polyad_cp_options *options,
                                      const polyad_cp_model *model);

/* Preparing is these two steps, with the census between them. */
void polyad_cp_take_sizes(struct problem *problem, const polyad_cp_model *model);
polyad_status polyad_cp_prepare(struct problem *problem);

/* Frees what preparing has made, also after a failure. */
void polyad_cp_free_problem(struct problem *problem);

/* A report of only what preparing has settled. */
polyad_cp_report polyad_cp_choices(const struct problem *problem);

/* Once the cost of the MTTKRP is known: settles the solver, and each mode's method. */
polyad_status polyad_cp_choose_methods(struct problem *problem);

/* Then settles the device, the schedule and the inverse, and how to lay out entries for them. */
polyad_status polyad_cp_settle(struct problem *problem, struct layout_style *style);

/* Runs every start, and leaves the best in `model`. It frees the problem's layouts. */
polyad_status polyad_cp_run_starts(struct problem *problem, polyad_cp_model *model, polyad_cp_report *report);

/* Adds a run of the solver's plan to the report's times and words. At the end, collective, puts the ranks' together. */
void polyad_cp_add_times(const struct solver *solver, double seconds, polyad_cp_report *report);
polyad_status polyad_cp_merge_times(const struct problem *problem, polyad_cp_report *report);

/* A solver's arrays. Free them also after a failure. */
polyad_status polyad_cp_allocate_solver(struct solver *solver);
void polyad_cp_free_solver(struct solver *solver);

/* Runs a job over a mode's indices, on the workers if the solver may use them. */
polyad_status polyad_cp_for_indices(const struct solver *solver, const char *name, int mode, part_job *job,
                                    void *argument);

/* Adds the iterations to the solver's graph: from the factors and weights as they are, until the judge says stop. */
polyad_status polyad_cp_build(struct solver *solver);

/* Sets the factors and weights for a start, counted from 1. */
polyad_status polyad_cp_load_start(struct solver *solver, int start);
polyad_status polyad_cp_load_random_start(struct solver *solver, int start); /* held factors stay */
polyad_status polyad_cp_load_model(struct solver *solver, const polyad_cp_model *model);

/* Marks a loaded start's components that sweeps could not use. Returns whether there is one. Overwrites the Grams. */
bool polyad_cp_find_idle(const struct solver *solver, bool *is_idle);

/* Gives those random columns where they are not held, and no weight. */
polyad_status polyad_cp_redraw(struct solver *solver, const bool *is_idle);

/* Whether the options allow polyad_cp_revive. Collective: finds the peaks for it, unless that has been done. */
bool polyad_cp_may_revive(const struct problem *problem);
polyad_status polyad_cp_need_peaks(struct problem *problem);

/* Collective: after a run, gives dead components a new start, if there is one that promises a better fit. */
polyad_status polyad_cp_revive(struct problem *problem, struct solver *solver, bool *revived);

/* Whether the first start should come from polyad_cp_svd_start. */
bool polyad_cp_wants_svd_start(const polyad_tensor *tensor, const polyad_cp_options *options, int64_t rank);

/* A non-negative model of a matrix from its leading singular vectors. Free it, also after a failure. */
polyad_status polyad_cp_svd_start(polyad_context *context, const polyad_tensor *matrix, const polyad_cp_options *given,
                                  int64_t rank, polyad_cp_model *start);

/* For a large dense tensor, a model from a sample of it. Where none would help, `start` is left zeroed. */
polyad_status polyad_cp_sample_start(const struct problem *problem, polyad_cp_model *start);

/* polyad_cp for a start's sample. */
polyad_status polyad_cp_fit_sample(polyad_context *context, const polyad_tensor *sample,
                                   const polyad_cp_options *options, polyad_cp_model *model, polyad_cp_report *report);

void polyad_cp_plot_fit(const struct problem *problem, const polyad_cp_progress *progress);
void polyad_cp_plot_factors(const struct problem *problem, const polyad_cp_model *model);

/* The norm of one of the solver's components, after a run. */
double polyad_cp_size_in_solver(const struct solver *solver, int64_t column);

/* Collective: normalises and sorts the components into the model. `release` frees each factor once it is copied. */
polyad_status polyad_cp_export(struct solver *solver, polyad_cp_model *model, bool release);

#endif
