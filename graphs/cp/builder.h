/* What the parts of the CP graph share while it is built. Errors are left in the graph, for the plan to report. */
#ifndef GRAPHS_CP_BUILDER_H
#define GRAPHS_CP_BUILDER_H

#include "graphs/cp/solver.h"
#include "graphs/data.h"

/* A sparse contraction's data in the graph. */
struct contraction_data {
    polyad_data *result; /* a partial result or table */
    polyad_data *segments, *entries;
    bool current; /* the result agrees with the factors, at this point of the graph */
};

/* A dense tensor's data, and which partial results are current at this point: each comes from the one before. */
struct chain_data {
    polyad_data *tensor; /* the caller's array, unless it is set before the data is added */
    polyad_data *result; /* where MTTKRPs go, if not to the builder's */
    polyad_data *tables[2];
    polyad_data *partials[POLYAD_MAX_ORDER];
    uint32_t modes[POLYAD_MAX_ORDER]; /* that each still has */
    int depth;
    int updates; /* added so far */
};

enum spare {
    SPARE_SOLUTION,
    SPARE_START,
    SPARE_MTTKRP,
    SPARES
};

struct builder {
    struct solver *solver;
    const struct problem *problem;
    const struct source *source;
    polyad_graph *graph;
    polyad_data *factors[POLYAD_MAX_ORDER], *grams[POLYAD_MAX_ORDER];
    polyad_data *states[POLYAD_MAX_ORDER]; /* of solvers that have one */
    polyad_data *weights, *singular, *steering;

    /* The small matrices of the update in hand. Each update needs the one before to have ended, so all share them. */
    polyad_data *gram_product, *system, *scales, *solver_matrix;
    polyad_data *prepared[POLYAD_MAX_ORDER]; /* for iterative solvers */

    polyad_data *mttkrp;         /* a mode's, or a block of it for each tile; with missing values, its rows' systems */
    polyad_data *spares[SPARES]; /* as many rows, made on first use */
    int64_t mttkrp_rows;
    polyad_data *gram_parts, *dot_parts; /* `most_parts` of each */
    int64_t most_parts;
    /* Of the last mode's columns with its MTTKRP's; with missing values, the squared norm that the model explains. */
    polyad_data *dots;

    struct contraction_data contractions[MATRIX_KINDS][POLYAD_MAX_ORDER];
    struct chain_data chain;
};

/* One mode's update while its nodes are added. */
struct update {
    struct builder *builder;
    int mode;
    bool changes_factor; /* else the model is only evaluated */
    bool keeps_gram, keeps_dots;
    polyad_data *prepared; /* what the method makes of the system */
    int64_t parts;         /* of the sums over its rows, so far */
    int64_t waiting_rows;  /* the first so many have their MTTKRP in the builder's, and their products still to come */
};

/* What updating a mode block by block needs of the scratch that all share. */
struct block_needs {
    int64_t parts, mttkrp_rows;
};

/* Where MTTKRPs come from. On a rank without entries, all of it is NULL. */
struct source {
    void (*add_data)(struct builder *builder);
    /* Optional: computes, before the loop, what each sweep expects the one before it to have left. */
    void (*add_lead_in)(struct builder *builder);
    /* Optional; no parts: the mode's MTTKRP is left whole. */
    struct block_needs (*block_needs)(const struct problem *problem, int mode);
    /* Leaves the MTTKRP in the builder's; or only its `waiting_rows`, giving the rest to polyad_cp_add_products. */
    void (*add_mttkrp)(struct update *update);
    void (*note_change)(struct builder *builder, int mode); /* optional */
};

extern const struct source polyad_cp_sparse_source, polyad_cp_dense_source, polyad_cp_holed_source;

/* The squared residual, by a way in which nothing that matters cancels. */
void polyad_cp_add_sparse_residual(struct builder *builder, polyad_data *residual);
void polyad_cp_add_dense_residual(struct builder *builder, polyad_data *residual);

/* The steps of polyad_cp_build, for a caller that adds nodes between them. */
struct builder polyad_cp_builder(struct solver *solver);
void polyad_cp_add_data(struct builder *builder);
polyad_status polyad_cp_add_iterations(struct builder *builder);

/* Scratch with a padded column for each component. */
polyad_data *polyad_cp_scratch(const struct builder *builder, const char *name, polyad_type type, int64_t rows);

/* Scratch with the columns of the builder's MTTKRP. */
polyad_data *polyad_cp_mttkrp_scratch(const struct builder *builder, const char *name, int64_t rows);

/* With the baseline schedule, waits for everything so far. */
void polyad_cp_end_step(const struct builder *builder);

/* Bracket nodes that pass blocks to each other. */
void polyad_cp_begin_task(const struct builder *builder);
void polyad_cp_end_task(const struct builder *builder);

/* The Hadamard product of the Gram matrices of all modes but `left_out`. */
polyad_data *polyad_cp_add_gram_product(const struct builder *builder, int left_out);

/* Makes the scratch that updates share. */
void polyad_cp_add_update_data(struct builder *builder);

/* Computes a factor's Gram matrix by itself. */
void polyad_cp_add_gram(struct builder *builder, int mode);

/* A mode's MTTKRP and all that follows from it. */
void polyad_cp_add_update(struct builder *builder, int mode, bool changes_factor);

/* Between ranks: sums a mode's Gram matrix and the dots, sums its MTTKRP at the owners, and hands out new rows. */
void polyad_cp_add_sums_over_ranks(const struct builder *builder, int mode, bool of_gram, bool of_dots);
void polyad_cp_add_reduce_scatter(const struct builder *builder, int mode);
void polyad_cp_add_all_gather(const struct builder *builder, int mode);

/* After an iteration that is not the last, if the options ask for it. */
void polyad_cp_add_checkpoint(const struct builder *builder);

/* Begins the next part of the update's sums. */
void polyad_cp_begin_part(struct update *update);

/* What follows from some rows' MTTKRP, which starts at `mttkrp_row`. Spare blocks start at `spare_row`. */
void polyad_cp_add_products(const struct update *update, struct range rows, int64_t mttkrp_row, int64_t spare_row);

/* The method's own steps: what it prepares for the whole mode, and how it gets from an MTTKRP to a factor's rows. */
void polyad_cp_add_preparation(struct update *update);
void polyad_cp_add_solve(const struct update *update, struct range rows, polyad_tile mttkrp, int64_t spare_row);

/* (stop, steering, residual), with a pointer to the solver as arguments: ends an iteration. */
extern const polyad_codelet polyad_cp_judge;

#endif
