/* Handing the model to the caller between iterations, from inside the graph, so that the iterates are undisturbed. */
#include "graphs/checkpoint.h"
#include "graphs/cp/builder.h"

/* The operands: the weights, and then each factor and its Gram matrix. */
enum {
    WEIGHTS,
    MODES
};

static struct solver *solver_of(const polyad_call *call)
{
    return *(struct solver *const *)call->arguments;
}

/* A later start's model replaces an earlier one's only when it is better. */
static polyad_status is_due(const polyad_call *call)
{
    const struct solver *solver = solver_of(call);
    const struct checkpoint *last = &solver->checkpoint;
    const polyad_cp_progress *now = &solver->outcome.progress;
    bool is_better = last->start == 0 || last->start == now->start || now->fit > last->fit;
    *(int32_t *)call->operands[0].address = now->iteration > 0 && is_better && polyad_clock() >= last->next_time;
    return POLYAD_OK;
}

static polyad_status hand_over(const polyad_call *call, polyad_cp_model *model)
{
    const struct problem *problem = solver_of(call)->problem;
    struct solver located = {.problem = problem,
                             .weights = call->operands[WEIGHTS].address,
                             .room = solver_of(call)->room,
                             .is_in_node = true};
    for (int mode = 0; mode < problem->order; mode++)
        located.factors[mode] =
            (struct factor){call->operands[MODES + 2 * mode].address, call->operands[MODES + 2 * mode + 1].address};
    POLYAD_TRY(polyad_cp_model_allocate(model, problem->order, problem->census.shape, problem->rank, problem->type));
    POLYAD_TRY(polyad_cp_export(&located, model, false));
    return problem->options.checkpoint(problem->options.user, model);
}

/* It may wait for the other ranks: they have just voted, and no other node runs beside it. */
static polyad_status save(const polyad_call *call)
{
    struct solver *solver = solver_of(call);
    const struct problem *problem = solver->problem;
    double began = polyad_clock();
    polyad_cp_model model = {0};
    polyad_ranks_begin(problem->context);
    polyad_status status = polyad_ranks_end(problem->context, hand_over(call, &model));
    polyad_cp_model_free(&model);
    solver->checkpoint = (struct checkpoint){solver->outcome.progress.start, solver->outcome.progress.fit,
                                             next_checkpoint_time(began, problem->options.checkpoint_seconds)};
    return status;
}

static const polyad_codelet due_codelet = {.name = "checkpoint due",
                                           .parameters = {{"due", POLYAD_WRITE}},
                                           .argument_bytes = sizeof(struct solver *),
                                           .cpu = {.run = is_due}};

static const polyad_codelet save_codelet = {.name = "checkpoint",
                                            .parameters = {{"model", POLYAD_READ}},
                                            .variadic = true,
                                            .argument_bytes = sizeof(struct solver *),
                                            .cpu = {.run = save}};

void polyad_cp_add_checkpoint(const struct builder *builder)
{
    const struct problem *problem = builder->problem;
    if (!problem->options.checkpoint)
        return;
    polyad_data *due = NULL;
    polyad_graph_scratch(builder->graph, "checkpoint due", POLYAD_I32, 1, 1, &due);
    POLYAD_GRAPH_ADD(builder->graph, &due_codelet, &builder->solver, polyad_whole(due));
    polyad_tile operands[MODES + 2 * POLYAD_MAX_ORDER] = {polyad_whole(builder->weights)};
    for (int mode = 0; mode < problem->order; mode++) {
        operands[MODES + 2 * mode] = polyad_whole(builder->factors[mode]);
        operands[MODES + 2 * mode + 1] = polyad_whole(builder->grams[mode]);
    }
    polyad_graph_if(builder->graph, polyad_whole(due));
    polyad_graph_add(builder->graph, &save_codelet, operands, MODES + 2 * problem->order, &builder->solver);
    polyad_graph_end(builder->graph);
}
