/* From a block of MTTKRP rows to the factor's: by an inverse, by an iterative solver, or each row by its own system. */
#include "graphs/cp/builder.h"

#include "codelets/rows.h"
#include "codelets/small.h"

#include <math.h>

/* The weight that a component of random columns can expect. */
static double chance_weight(const struct problem *problem)
{
    double weight = sqrt((double)problem->census.squared_norm);
    /* Where values are missing, there are more than the norm has counted. */
    if (has_missing(problem))
        return weight / sqrt((double)problem->census.summary.entries);
    for (int mode = 0; mode < problem->order; mode++)
        weight /= sqrt((double)whole_rows(problem, mode));
    return weight;
}

static double greatest_weight(const struct problem *problem)
{
    double weight = 1e3 * chance_weight(problem);
    for (int mode = 0; mode < problem->order; mode++)
        weight *= sqrt((double)whole_rows(problem, mode));
    return weight;
}

/* The inverse takes the place of the Gram product. */
static polyad_data *add_inverse(const struct update *update)
{
    struct builder *builder = update->builder;
    const struct problem *problem = builder->problem;
    polyad_data *inverse = builder->gram_product;
    if (!builder->solver_matrix)
        builder->solver_matrix = polyad_cp_scratch(builder, "solver", problem->type, problem->rank);
    polyad_data *solver = builder->solver_matrix;
    polyad_inverse_arguments singularity = {least_eigenvalue(problem)};
    bool lu = problem->options.inverse == POLYAD_INVERSE_LU;
    POLYAD_GRAPH_ADD(builder->graph, lu ? &polyad_codelet_lu_inverse : &polyad_codelet_cholesky_inverse, &singularity,
                     polyad_whole(inverse), polyad_whole(builder->singular), polyad_whole(builder->system));
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_cp_unscale, NULL, polyad_whole(solver), polyad_whole(inverse),
                     polyad_whole(builder->scales));
    return solver;
}

void polyad_cp_add_preparation(struct update *update)
{
    struct builder *builder = update->builder;
    const struct problem *problem = builder->problem;
    const struct method *method = &problem->methods[update->mode];
    polyad_data *product = polyad_cp_add_gram_product(builder, update->mode);
    struct equilibrate_arguments arguments = {chance_weight(problem), greatest_weight(problem), method->l2};
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_cp_equilibrate, &arguments, polyad_whole(builder->system),
                     polyad_whole(builder->scales), polyad_whole(builder->weights), polyad_whole(product),
                     polyad_whole(builder->grams[update->mode]));
    if (method->solver) {
        if (!builder->prepared[update->mode])
            builder->prepared[update->mode] =
                polyad_cp_scratch(builder, "prepared system", POLYAD_F64, prepared_rows(problem->rank));
        update->prepared = builder->prepared[update->mode];
        POLYAD_GRAPH_ADD(builder->graph, method->solver->prepare, &method->arguments, polyad_whole(update->prepared),
                         polyad_whole(builder->system));
    } else if (!has_missing(problem)) {
        update->prepared = add_inverse(update);
    }
}

static polyad_tile spare(struct builder *builder, enum spare which, int64_t row, polyad_tile like)
{
    if (!builder->spares[which])
        builder->spares[which] =
            polyad_cp_scratch(builder, "spare block", builder->problem->type, builder->mttkrp_rows);
    return polyad_rows(builder->spares[which], row, like.rows);
}

static polyad_tile scale(const struct update *update, int row)
{
    return polyad_rows(update->builder->scales, row, 1);
}

static void add_exact_solve(const struct update *update, polyad_tile factor, polyad_tile mttkrp, int64_t spare_row)
{
    struct builder *builder = update->builder;
    bool relaxes = builder->problem->options.accelerate;
    polyad_tile solution = relaxes ? spare(builder, SPARE_SOLUTION, spare_row, factor) : factor;
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_gemm, NULL, solution, mttkrp, polyad_whole(update->prepared));
    if (relaxes)
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_relax, NULL, factor, solution, polyad_whole(builder->scales),
                         polyad_whole(builder->steering));
}

static void add_iterative_solve(const struct update *update, polyad_tile factor, polyad_tile mttkrp, int64_t spare_row)
{
    struct builder *builder = update->builder;
    const struct method *method = &builder->problem->methods[update->mode];
    polyad_tile solution = spare(builder, SPARE_SOLUTION, spare_row, factor);
    polyad_tile start = spare(builder, SPARE_START, spare_row, factor);
    polyad_tile scaled = spare(builder, SPARE_MTTKRP, spare_row, factor);
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_scale_columns, NULL, start, factor,
                     scale(update, SCALE_TO_SOLVER));
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_scale_columns, NULL, scaled, mttkrp,
                     scale(update, SCALE_OF_MTTKRP));
    const polyad_tile operands[] = {solution, start, scaled, polyad_whole(update->prepared),
                                    polyad_rows(builder->states[update->mode], factor.first_row, factor.rows)};
    polyad_graph_add(builder->graph, method->solver->solve, operands, 4 + method->solver->has_state,
                     &method->arguments);
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_commit, &method->arguments, factor, solution, start, scaled,
                     polyad_whole(builder->system), scale(update, SCALE_FROM_SOLVER), polyad_whole(builder->steering));
}

static void add_row_solve(const struct update *update, polyad_tile factor, polyad_tile systems)
{
    const struct builder *builder = update->builder;
    const struct method *method = &builder->problem->methods[update->mode];
    struct row_solve_arguments arguments = {.rank = builder->problem->rank,
                                            .nonnegative = method->arguments.nonnegative,
                                            .l1 = method->arguments.l1,
                                            .l2 = method->l2};
    POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_row_solve, &arguments, factor,
                     polyad_rows(builder->dot_parts, update->parts - 1, 1), systems, polyad_whole(builder->scales),
                     polyad_whole(builder->steering));
}

void polyad_cp_add_solve(const struct update *update, struct range rows, polyad_tile mttkrp, int64_t spare_row)
{
    const struct problem *problem = update->builder->problem;
    polyad_tile factor = rows_of(update->builder->factors[update->mode], rows);
    if (has_missing(problem))
        add_row_solve(update, factor, mttkrp);
    else if (problem->methods[update->mode].solver)
        add_iterative_solve(update, factor, mttkrp, spare_row);
    else
        add_exact_solve(update, factor, mttkrp, spare_row);
}
