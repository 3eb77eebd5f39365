/* CP as a graph: sweeps over the modes, each followed by the fit, in a loop. */
#include "graphs/cp/builder.h"

#include "codelets/cp.h"
#include "codelets/rows.h"
#include "codelets/small.h"

polyad_data *polyad_cp_scratch(const struct builder *builder, const char *name, polyad_type type, int64_t rows)
{
    return new_scratch(builder->graph, name, type, rows, builder->problem->columns);
}

polyad_data *polyad_cp_mttkrp_scratch(const struct builder *builder, const char *name, int64_t rows)
{
    const struct problem *problem = builder->problem;
    return new_scratch(builder->graph, name, problem->type, rows,
                       has_missing(problem) ? polyad_system_columns(problem->rank, problem->type) : problem->columns);
}

void polyad_cp_end_step(const struct builder *builder)
{
    if (builder->problem->options.schedule == POLYAD_SCHEDULE_BASELINE)
        polyad_graph_barrier(builder->graph);
}

/* One GPU takes all nodes as one task anyway, and unfused their MTTKRP need not wait for the inverse. */
void polyad_cp_begin_task(const struct builder *builder)
{
    if (!is_on_one_gpu(builder->problem))
        polyad_graph_fuse(builder->graph);
}

void polyad_cp_end_task(const struct builder *builder)
{
    if (!is_on_one_gpu(builder->problem))
        polyad_graph_end(builder->graph);
}

polyad_data *polyad_cp_add_gram_product(const struct builder *builder, int left_out)
{
    polyad_tile operands[POLYAD_MAX_ORDER + 1] = {polyad_whole(builder->gram_product)};
    int count = 1;
    for (int mode = 0; mode < builder->problem->order; mode++)
        if (mode != left_out)
            operands[count++] = polyad_whole(builder->grams[mode]);
    polyad_graph_add(builder->graph, &polyad_codelet_hadamard, operands, count, NULL);
    return operands[0].data;
}

static void add_model(struct builder *builder)
{
    const struct problem *problem = builder->problem;
    struct solver *solver = builder->solver;
    int64_t columns = problem->columns;
    for (int mode = 0; mode < problem->order; mode++) {
        const struct factor *factor = &solver->factors[mode];
        builder->factors[mode] =
            wrap_matrix(builder->graph, "factor", factor->elements, problem->type, stored_rows(problem, mode), columns);
        builder->grams[mode] =
            wrap_matrix(builder->graph, "Gram matrix", factor->gram, POLYAD_F64, problem->rank, columns);
        if (problem->methods[mode].solver && problem->methods[mode].solver->has_state && used_rows(problem, mode) > 0) {
            builder->states[mode] = polyad_cp_scratch(builder, "solver state", problem->type, used_rows(problem, mode));
            POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_zero, NULL, polyad_whole(builder->states[mode]));
        }
    }
    builder->weights = wrap_matrix(builder->graph, "weights", solver->weights, POLYAD_F64, 1, columns);
    builder->singular = wrap_matrix(builder->graph, "singular", &solver->outcome.singular, POLYAD_I32, 1, 1);
    int64_t steered = has_missing(problem) ? 2 : 1;
    builder->steering = wrap_matrix(builder->graph, "steering", solver->outcome.steering, POLYAD_F64, 1, steered);
}

/* The baseline does not keep Gram matrices from one mode to the next. */
static void add_gram_again(struct builder *builder, int mode)
{
    if (builder->problem->options.schedule == POLYAD_SCHEDULE_BASELINE)
        polyad_cp_add_gram(builder, mode);
    polyad_cp_end_step(builder);
}

static void add_sweep(struct builder *builder)
{
    const struct problem *problem = builder->problem;
    for (int mode = 0; mode < problem->order; mode++) {
        if (is_held(problem, mode))
            continue;
        for (int other = 0; other < problem->order; other++)
            if (other != mode)
                add_gram_again(builder, other);
        polyad_cp_add_update(builder, mode, true);
    }
    add_gram_again(builder, problem->last_mode);
}

static polyad_status unexplained(const polyad_call *call)
{
    const struct residual_arguments *arguments = call->arguments;
    double residual = arguments->squared_norm - *(const double *)call->operands[2].address;
    *(double *)call->operands[0].address = residual;
    *(int32_t *)call->operands[1].address = residual < arguments->least_share * 2 * arguments->squared_norm;
    return POLYAD_OK;
}

/* cp_residual for missing values, where the row solves have done the rest. */
static const polyad_codelet unexplained_codelet = {
    .name = "cp unexplained",
    .parameters = {{"residual", POLYAD_WRITE}, {"cancelled", POLYAD_WRITE}, {"explained", POLYAD_READ}},
    .argument_bytes = sizeof(struct residual_arguments),
    .cpu = {.run = unexplained}};

static void add_precise_residual(struct builder *builder, polyad_data *residual)
{
    if (is_dense(&builder->problem->census.tensor))
        polyad_cp_add_dense_residual(builder, residual);
    else
        polyad_cp_add_sparse_residual(builder, residual);
}

/* From what the last update has left, and again precisely if that has cancelled. */
static void add_residual(struct builder *builder, polyad_data *residual)
{
    const struct problem *problem = builder->problem;
    polyad_tile cancelled = polyad_whole(new_scratch(builder->graph, "cancelled", POLYAD_I32, 1, 1));
    struct residual_arguments arguments = {(double)problem->census.squared_norm, 1e3 * epsilon_of(problem->type)};
    if (has_missing(problem)) {
        POLYAD_GRAPH_ADD(builder->graph, &unexplained_codelet, &arguments, polyad_whole(residual), cancelled,
                         polyad_whole(builder->dots));
    } else {
        polyad_data *product = polyad_cp_add_gram_product(builder, -1);
        POLYAD_GRAPH_ADD(builder->graph, &polyad_codelet_cp_residual, &arguments, polyad_whole(residual), cancelled,
                         polyad_whole(builder->weights), polyad_whole(builder->dots), polyad_whole(product));
    }
    polyad_graph_if(builder->graph, cancelled);
    add_precise_residual(builder, residual);
    polyad_graph_end(builder->graph);
}

/* A rank may have no part of the tensor, and still joins in the sums. */
static const struct source *source_of(const struct census *census)
{
    static const struct source nothing = {0};
    if (census->tensor.entries == 0)
        return &nothing;
    if (census->holes.count)
        return &polyad_cp_holed_source;
    return is_dense(&census->tensor) ? &polyad_cp_dense_source : &polyad_cp_sparse_source;
}

struct builder polyad_cp_builder(struct solver *solver)
{
    return (struct builder){.solver = solver,
                            .problem = solver->problem,
                            .source = source_of(&solver->problem->census),
                            .graph = solver->graph};
}

void polyad_cp_add_data(struct builder *builder)
{
    add_model(builder);
    if (builder->source->add_data)
        builder->source->add_data(builder);
    polyad_cp_add_update_data(builder);
}

polyad_status polyad_cp_add_iterations(struct builder *builder)
{
    struct solver *solver = builder->solver;
    const struct problem *problem = solver->problem;
    bool dense = is_dense(&problem->census.tensor);
    for (int mode = 0; mode < problem->order; mode++)
        polyad_cp_add_gram(builder, mode);
    polyad_data *residual = new_scratch(builder->graph, "squared residual", POLYAD_F64, 1, 1);
    const polyad_tile verdict[] = {polyad_whole(new_scratch(builder->graph, "stop", POLYAD_I32, 1, 1)),
                                   polyad_whole(builder->steering), polyad_whole(residual)};

    if (problem->options.max_iterations == 0) {
        if (has_missing(problem)) {
            add_precise_residual(builder, residual);
        } else {
            polyad_cp_add_update(builder, problem->last_mode, false);
            add_residual(builder, residual);
        }
        return polyad_graph_add(solver->graph, &polyad_cp_judge, verdict, 3, &solver);
    }
    if (builder->source->add_lead_in)
        builder->source->add_lead_in(builder);
    polyad_graph_loop(solver->graph);
    for (int sweep = 0; sweep < (dense ? problem->chain.sweeps : 1); sweep++) {
        add_sweep(builder);
        add_residual(builder, residual);
        polyad_graph_add(solver->graph, &polyad_cp_judge, verdict, 3, &solver);
        polyad_graph_break_if(solver->graph, verdict[0]);
        polyad_cp_add_checkpoint(builder);
    }
    return polyad_graph_end(solver->graph);
}

polyad_status polyad_cp_build(struct solver *solver)
{
    struct builder builder = polyad_cp_builder(solver);
    polyad_cp_add_data(&builder);
    return polyad_cp_add_iterations(&builder);
}
