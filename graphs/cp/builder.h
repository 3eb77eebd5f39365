/* What the parts of the CP graph share while it is built. Errors are left in the graph, for the plan to report. */
#ifndef GRAPHS_CP_BUILDER_H
#define GRAPHS_CP_BUILDER_H

#include "graphs/cp/solver.h"

/* A contraction's data in the graph. */
struct contraction_data {
    polyad_data *result; /* for a mode, its factor */
    polyad_data *segments, *entries;
    bool current; /* a partial result or table agrees with the factors, at this point of the graph */
};

struct builder {
    struct solver *solver;
    polyad_graph *graph;
    struct contraction_data contractions[MATRIX_KINDS][POLYAD_MAX_ORDER];
    polyad_data *grams[POLYAD_MAX_ORDER];
    polyad_data *weights, *singular;
    polyad_data *gram_parts; /* room for `most_parts` Gram matrices */
    int64_t most_parts;
    polyad_data *mttkrp; /* a mode's, or with the split schedule a block of it for each tile */
    polyad_data *dots;   /* of the last mode's columns with its MTTKRP's */
};

/* Scratch with a padded column for each component. */
polyad_data *polyad_cp_scratch(const struct builder *builder, const char *name, polyad_type type, int64_t rows);

static inline polyad_tile factor_rows(const struct builder *builder, int mode, struct range rows)
{
    return polyad_rows(builder->contractions[MATRIX_FACTOR][mode].result, rows.begin, range_length(rows));
}

/* What updating a mode needs of the scratch that all share. */
struct update_needs {
    int64_t parts; /* of each sum over its rows */
    int64_t mttkrp_rows;
};

struct update_needs polyad_cp_update_needs(const struct solver *solver, int mode);

/* With the baseline schedule, waits for everything so far. */
void polyad_cp_end_step(const struct builder *builder);

/* Computes a factor's Gram matrix by itself. */
void polyad_cp_add_gram(struct builder *builder, int mode);

/* Brings up to date whatever a contraction reads. */
void polyad_cp_add_inputs(struct builder *builder, struct matrix_name name);

/*
 * A mode's MTTKRP and what follows from it: the new factor, MTTKRP times `solver`, unless that is NULL; its Gram
 * matrix, unless the schedule is the baseline; and the column dots, for the last mode.
 */
void polyad_cp_add_update(struct builder *builder, int mode, polyad_data *solver);

/* Computes the squared residual again in extended precision, from the entries. */
void polyad_cp_add_precise_residual(struct builder *builder, polyad_data *residual);

/* (stop, residual), with a pointer to the solver as arguments: ends an iteration, and decides whether to go on. */
extern const polyad_codelet polyad_cp_judge;

#endif
