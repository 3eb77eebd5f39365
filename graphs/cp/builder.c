/* CP-ALS as a graph: a sweep over the modes and the fit, in a loop. */
#include "graphs/cp/builder.h"

#include "codelets/cp.h"
#include "codelets/small.h"

#include <float.h>
#include <math.h>

static double epsilon(const struct solver *solver)
{
    return solver->type == POLYAD_F32 ? FLT_EPSILON : DBL_EPSILON;
}

double polyad_cp_chance_weight(const struct solver *solver)
{
    double weight = sqrt((double)solver->census.squared_norm);
    for (int mode = 0; mode < solver->order; mode++)
        weight /= sqrt((double)solver->tree.modes[mode].rows);
    return weight;
}

polyad_data *polyad_cp_scratch(const struct builder *builder, const char *name, polyad_type type, int64_t rows)
{
    polyad_data *data = NULL;
    polyad_graph_scratch(builder->graph, name, type, rows, builder->solver->columns, &data);
    return data;
}

static polyad_data *wrap(const struct builder *builder, const char *name, void *address, polyad_type type, int64_t rows,
                         int64_t columns)
{
    polyad_data *data = NULL;
    polyad_graph_wrap(builder->graph, name, (polyad_view){address, type, rows, columns, columns}, &data);
    return data;
}

static polyad_data *scalar(const struct builder *builder, const char *name, polyad_type type)
{
    polyad_data *data = NULL;
    polyad_graph_scratch(builder->graph, name, type, 1, 1, &data);
    return data;
}

static polyad_data *small_matrix(const struct builder *builder, const char *name)
{
    return polyad_cp_scratch(builder, name, POLYAD_F64, builder->solver->rank);
}

static void add_contraction_data(struct builder *builder, struct matrix_name name)
{
    const struct solver *solver = builder->solver;
    const struct contraction *contraction = &solver->tree.contractions[name.kind][name.index];
    const struct layout *layout = &contraction->layout;
    struct contraction_data *data = &builder->contractions[name.kind][name.index];
    if (!contraction->input_count)
        return;
    data->segments = wrap(builder, "segments", layout->segments, POLYAD_I32, layout->segment_count, 2);
    data->entries = wrap(builder, "entries", layout->entries, POLYAD_I32, layout->entry_count, layout->entry_bytes / 4);
    if (name.kind != MATRIX_FACTOR)
        data->result = polyad_cp_scratch(builder, name.kind == MATRIX_TABLE ? "Khatri-Rao table" : "partial MTTKRP",
                                         solver->type, polyad_tree_axis(&solver->tree, name)->rows);
}

static void add_data(struct builder *builder)
{
    struct solver *solver = builder->solver;
    int64_t mttkrp_rows = 0;
    for (int mode = 0; mode < solver->order; mode++) {
        struct update_needs needs = polyad_cp_update_needs(solver, mode);
        builder->most_parts = larger(builder->most_parts, needs.parts);
        mttkrp_rows = larger(mttkrp_rows, needs.mttkrp_rows);
        const struct factor *factor = &solver->factors[mode];
        builder->contractions[MATRIX_FACTOR][mode].result =
            wrap(builder, "factor", factor->elements, solver->type, factor->rows, solver->columns);
        builder->grams[mode] = wrap(builder, "Gram matrix", factor->gram, POLYAD_F64, solver->rank, solver->columns);
        for (enum matrix_kind kind = 0; kind < MATRIX_KINDS; kind++)
            add_contraction_data(builder, (struct matrix_name){kind, mode});
    }
    builder->weights = wrap(builder, "weights", solver->weights, POLYAD_F64, 1, solver->columns);
    builder->singular = wrap(builder, "singular", &solver->outcome.singular, POLYAD_I32, 1, 1);
    builder->gram_parts = polyad_cp_scratch(builder, "Gram parts", POLYAD_F64, builder->most_parts * solver->rank);
    builder->mttkrp = polyad_cp_scratch(builder, "MTTKRP", solver->type, mttkrp_rows);
    builder->dots = polyad_cp_scratch(builder, "column dots", POLYAD_F64, 1);
}

/* The Hadamard product of the Gram matrices of all modes but `left_out`. */
static polyad_data *add_gram_product(const struct builder *builder, int left_out)
{
    polyad_tile operands[POLYAD_MAX_ORDER + 1] = {polyad_whole(small_matrix(builder, "Gram product"))};
    int count = 1;
    for (int mode = 0; mode < builder->solver->order; mode++)
        if (mode != left_out)
            operands[count++] = polyad_whole(builder->grams[mode]);
    polyad_graph_add(builder->graph, &polyad_codelet_hadamard, operands, count, NULL);
    return operands[0].data;
}

/* The baseline does not keep Gram matrices from one mode to the next. */
static void add_gram_again(struct builder *builder, int mode)
{
    if (builder->solver->options.schedule == POLYAD_SCHEDULE_BASELINE)
        polyad_cp_add_gram(builder, mode);
    polyad_cp_end_step(builder);
}

/* The matrix that turns a mode's MTTKRP into its new factor. */
static polyad_data *add_solver(struct builder *builder, int mode)
{
    const struct solver *solver = builder->solver;
    for (int other = 0; other < solver->order; other++)
        if (other != mode)
            add_gram_again(builder, other);
    polyad_data *product = add_gram_product(builder, mode);
    polyad_data *inverse = small_matrix(builder, "inverse");
    /* Dropping an eigenvalue t costs the model up to √t, and keeping it costs epsilon / t in rounding. */
    struct inverse_arguments singularity = {pow(epsilon(solver), 2.0 / 3)};
    POLYAD_GRAPH_ADD(builder->graph,
                     solver->options.inverse == POLYAD_INVERSE_LU ? &polyad_codelet_lu_inverse
                                                                  : &polyad_codelet_cholesky_inverse,
                     &singularity, polyad_whole(inverse), polyad_whole(builder->singular), polyad_whole(product));
    polyad_data *result = polyad_cp_scratch(builder, "solver", solver->type, solver->rank);
    struct rescale_arguments bounds = {polyad_cp_chance_weight(solver),
                                       1e3 * sqrt((double)solver->census.squared_norm)};
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_cp_rescale, &bounds, polyad_whole(result),
                     polyad_whole(builder->weights), polyad_whole(inverse), polyad_whole(builder->grams[mode]));
    polyad_cp_end_step(builder);
    return result;
}

/* Returns the flag that says stop. */
static polyad_data *add_fit(struct builder *builder)
{
    struct solver *solver = builder->solver;
    polyad_data *residual = scalar(builder, "squared residual", POLYAD_F64);
    polyad_data *cancelled = scalar(builder, "cancelled", POLYAD_I32);
    polyad_data *stop = scalar(builder, "stop", POLYAD_I32);
    struct residual_arguments arguments = {(double)solver->census.squared_norm, 1e3 * epsilon(solver)};
    polyad_data *product = add_gram_product(builder, -1);
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_cp_residual, &arguments, polyad_whole(residual),
                     polyad_whole(cancelled), polyad_whole(builder->weights), polyad_whole(builder->dots),
                     polyad_whole(product));
    polyad_graph_if(builder->graph, polyad_whole(cancelled));
    polyad_cp_add_precise_residual(builder, residual);
    polyad_graph_end(builder->graph);
    POLYAD_GRAPH_ADD(builder->graph, &polyad_cp_judge, &solver, polyad_whole(stop), polyad_whole(residual));
    return stop;
}

polyad_status polyad_cp_build(struct solver *solver)
{
    struct builder builder = {.solver = solver, .graph = solver->graph};
    add_data(&builder);
    for (int mode = 0; mode < solver->order; mode++)
        polyad_cp_add_gram(&builder, mode);
    if (solver->options.max_iterations == 0) {
        polyad_cp_add_update(&builder, solver->last_mode, NULL);
        add_fit(&builder);
        return POLYAD_OK;
    }

    /* A sweep finds current what the one before it left so: the first must find the same. */
    const struct tree *tree = &solver->tree;
    bool shares_pass = tree->group_of[solver->first_mode] == tree->group_of[solver->last_mode];
    struct matrix_name last = {MATRIX_FACTOR, solver->last_mode};
    polyad_cp_add_inputs(&builder, shares_pass ? last : polyad_tree_pass(tree, solver->last_mode));

    polyad_graph_loop(solver->graph);
    for (int mode = 0; mode < solver->order; mode++)
        if (!is_held(solver, mode))
            polyad_cp_add_update(&builder, mode, add_solver(&builder, mode));
    add_gram_again(&builder, solver->last_mode);
    polyad_graph_break_if(solver->graph, polyad_whole(add_fit(&builder)));
    return polyad_graph_end(solver->graph);
}
