/* CP in a caller's graph: a node that loads the start, the iterations, and a node that stores the result. */
#include "graphs/cp/builder.h"
#include "graphs/cp/model.h"
#include "graphs/cp/unit_norm.h"

#include <polyad/builder.h>
#include <polyad/cp_plan.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct subgraph {
    struct problem problem;
    struct solver solver;
    struct audience audience;
    polyad_cp_model model; /* the caller's, where the node that is running finds it */
    bool has_new_values;   /* in each run */
    double scale;          /* that the solver sees those times */
    double fit;            /* unless the caller has data for it */
    double began;
    polyad_cp_report *report;
};

/* The operands of both nodes. They end with three for each mode. */
enum {
    MODEL_WEIGHTS,
    WEIGHTS,
    SCALE,
    STEERING,
    SINGULAR,
    TENSOR_OR_FIT,
    MODES
};

enum {
    MODEL_FACTOR,
    FACTOR,
    GRAM,
    PER_MODE
};

static struct subgraph *subgraph_of(const polyad_call *call)
{
    return *(struct subgraph *const *)call->arguments;
}

/* The solver and the model as this call sees them, which may be in another memory than their own. */
static struct solver locate(const polyad_call *call)
{
    struct subgraph *subgraph = subgraph_of(call);
    struct solver solver = {.problem = &subgraph->problem,
                            .weights = call->operands[WEIGHTS].address,
                            .room = subgraph->solver.room,
                            .outcome = subgraph->solver.outcome,
                            .is_in_node = true};
    subgraph->model.weights = call->operands[MODEL_WEIGHTS].address;
    for (int mode = 0; mode < subgraph->problem.order; mode++) {
        const polyad_view *operands = &call->operands[MODES + PER_MODE * mode];
        subgraph->model.factors[mode] = operands[MODEL_FACTOR].address;
        solver.factors[mode] = (struct factor){operands[FACTOR].address, operands[GRAM].address};
    }
    return solver;
}

/* What a census tells a random start, and the solver mu. */
static void count_values(const polyad_view *tensor, struct census *census)
{
    census->summary.negatives = 0;
    census->magnitude = 0;
    for (int64_t i = 0; i < tensor->rows; i++) {
        double value = real_at(tensor->address, tensor->type, i);
        census->summary.negatives += value < 0;
        census->magnitude += fabs(value);
    }
}

static void clear(const polyad_view *view)
{
    memset(view->address, 0, (size_t)(view->rows * view->columns) * polyad_type_size(view->type));
}

static bool has_no_weight(const polyad_cp_model *model)
{
    for (int64_t r = 0; r < model->rank; r++)
        if (model->weights[r] != 0)
            return false;
    return true;
}

static polyad_status redraw_idle(const polyad_call *call, struct solver *solver)
{
    struct subgraph *subgraph = subgraph_of(call);
    bool *is_idle = solver->room;
    if (!subgraph->has_new_values || subgraph->problem.options.max_iterations == 0 ||
        !polyad_cp_find_idle(solver, is_idle))
        return POLYAD_OK;
    count_values(&call->operands[TENSOR_OR_FIT], &subgraph->problem.census);
    return polyad_cp_redraw(solver, is_idle);
}

static polyad_status load_start(const polyad_call *call)
{
    struct subgraph *subgraph = subgraph_of(call);
    struct problem *problem = &subgraph->problem;
    struct solver solver = locate(call);
    bool is_cold = has_no_weight(&subgraph->model);
    if (subgraph->has_new_values && (is_cold || problem->options.solver == POLYAD_SOLVER_MU))
        count_values(&call->operands[TENSOR_OR_FIT], &problem->census);
    if (problem->options.solver == POLYAD_SOLVER_MU && problem->census.summary.negatives)
        return polyad_fail(POLYAD_ERROR_INPUT, "the solver mu cannot fit negative values; hals can");

    /* A run that failed may have left anything in the padding, and a cold start's factors may never have been set. */
    clear(&call->operands[WEIGHTS]);
    for (int mode = 0; mode < problem->order; mode++) {
        clear(&call->operands[MODES + PER_MODE * mode + FACTOR]);
        if (is_cold && !is_held(problem, mode))
            clear(&call->operands[MODES + PER_MODE * mode + MODEL_FACTOR]);
    }
    clear(&call->operands[SINGULAR]);
    solver.outcome = first_outcome(1);
    POLYAD_TRY(polyad_cp_load_start(&solver, 1));
    for (int64_t r = 0; r < problem->rank; r++)
        solver.weights[r] *= *(const double *)call->operands[SCALE].address;
    POLYAD_TRY(is_cold ? polyad_cp_load_random_start(&solver, 1) : redraw_idle(call, &solver));
    memcpy(call->operands[STEERING].address, solver.outcome.steering,
           (size_t)call->operands[STEERING].columns * sizeof(double));
    subgraph->solver.outcome = solver.outcome;
    subgraph->audience.interrupted = false;
    subgraph->began = polyad_clock();
    return POLYAD_OK;
}

static void report_outcome(const struct subgraph *subgraph, bool singular, polyad_cp_report *report)
{
    const struct outcome *outcome = &subgraph->solver.outcome;
    report->fit = outcome->progress.fit;
    report->iterations = outcome->progress.iteration;
    report->converged = outcome->converged;
    report->interrupted = subgraph->audience.interrupted;
    report->singular = singular;
    report->starts = report->best_start = 1;
    report->first_iteration_seconds = outcome->first_ended - subgraph->began;
    report->fastest_iteration_seconds = outcome->fastest_seconds;
    report->iterate_seconds = outcome->last_ended - subgraph->began;
    report->solve_seconds = polyad_clock() - subgraph->began;
}

static polyad_status store_result(const polyad_call *call)
{
    struct subgraph *subgraph = subgraph_of(call);
    struct solver solver = locate(call);
    POLYAD_TRY(polyad_cp_export(&solver, &subgraph->model, false));
    polyad_cp_plot_factors(&subgraph->problem, &subgraph->model);
    for (int64_t r = 0; r < subgraph->model.rank; r++)
        subgraph->model.weights[r] /= *(const double *)call->operands[SCALE].address;
    *(double *)call->operands[TENSOR_OR_FIT].address = solver.outcome.progress.fit;
    if (subgraph->report)
        report_outcome(subgraph, *(const int32_t *)call->operands[SINGULAR].address, subgraph->report);
    return POLYAD_OK;
}

static polyad_status expect_compact(const polyad_call *call, int operand, polyad_type type, int64_t rows,
                                    int64_t columns)
{
    POLYAD_TRY(polyad_expect(call, operand, type, rows, columns));
    if (call->operands[operand].stride != columns)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected no gaps between the rows of operand %d", operand);
    return POLYAD_OK;
}

static polyad_status check_model(const polyad_call *call)
{
    const struct problem *problem = &subgraph_of(call)->problem;
    for (int mode = 0; mode < problem->order; mode++)
        POLYAD_TRY(expect_compact(call, MODES + PER_MODE * mode, problem->type, problem->shape[mode], problem->rank));
    return expect_compact(call, MODEL_WEIGHTS, POLYAD_F64, problem->rank, 1);
}

static polyad_status check_fit(const polyad_call *call)
{
    return polyad_expect(call, TENSOR_OR_FIT, POLYAD_F64, 1, 1);
}

/* Not the tensor's: only a cold start passes over that. */
static polyad_cost model_cost(const polyad_call *call)
{
    return (polyad_cost){.bytes = 4 * polyad_model_bytes(&subgraph_of(call)->model)};
}

static const polyad_codelet load_codelet = {.name = "cp start",
                                            .parameters = {{"weights", POLYAD_READ},
                                                           {"solver's weights", POLYAD_WRITE},
                                                           {"scale", POLYAD_READ},
                                                           {"steering", POLYAD_WRITE},
                                                           {"singular", POLYAD_WRITE},
                                                           {"tensor", POLYAD_READ},
                                                           {"factor", POLYAD_UPDATE}},
                                            .variadic = true,
                                            .argument_bytes = sizeof(struct subgraph *),
                                            .check = check_model,
                                            .cost = model_cost,
                                            .cpu = {.run = load_start}};

static const polyad_codelet store_codelet = {.name = "cp result",
                                             .parameters = {{"weights", POLYAD_WRITE},
                                                            {"solver's weights", POLYAD_READ},
                                                            {"scale", POLYAD_READ},
                                                            {"steering", POLYAD_READ},
                                                            {"singular", POLYAD_READ},
                                                            {"fit", POLYAD_WRITE},
                                                            {"factor", POLYAD_UPDATE}},
                                             .variadic = true,
                                             .argument_bytes = sizeof(struct subgraph *),
                                             .check = check_fit,
                                             .cost = model_cost,
                                             .cpu = {.run = store_result}};

static polyad_status add_nodes(struct subgraph *subgraph, const polyad_cp_operands *given)
{
    const struct problem *problem = &subgraph->problem;
    polyad_graph *graph = subgraph->solver.graph;
    struct builder builder = polyad_cp_builder(&subgraph->solver);
    polyad_data *scale = wrap_matrix(builder.graph, "scale", &subgraph->scale, POLYAD_F64, 1, 1);
    if (given->values)
        builder.chain.tensor = polyad_cp_add_unit_copy(graph, given->values, problem->type, scale);
    polyad_cp_add_data(&builder);

    polyad_tile operands[MODES + PER_MODE * POLYAD_MAX_ORDER] = {
        [MODEL_WEIGHTS] = polyad_whole(given->weights),
        [WEIGHTS] = polyad_whole(builder.weights),
        [SCALE] = polyad_whole(scale),
        [STEERING] = polyad_whole(builder.steering),
        [SINGULAR] = polyad_whole(builder.singular),
        [TENSOR_OR_FIT] = given->values ? polyad_whole(builder.chain.tensor) : polyad_rows(scale, 0, 0)};
    int count = MODES;
    for (int mode = 0; mode < problem->order; mode++) {
        operands[count++] = polyad_whole(given->factors[mode]);
        operands[count++] = polyad_whole(builder.factors[mode]);
        operands[count++] = polyad_whole(builder.grams[mode]);
    }
    polyad_graph_add(graph, &load_codelet, operands, count, &subgraph);
    polyad_cp_add_iterations(&builder);
    operands[TENSOR_OR_FIT] =
        polyad_whole(given->fit ? given->fit : wrap_matrix(builder.graph, "fit", &subgraph->fit, POLYAD_F64, 1, 1));
    return polyad_graph_add(graph, &store_codelet, operands, count, &subgraph);
}

/* Until a node runs, each array's data stands in for its address. */
static polyad_status describe_model(const polyad_tensor *tensor, const polyad_cp_operands *given,
                                    polyad_cp_model *model)
{
    POLYAD_TRY(polyad_check_shape(tensor->order, tensor->shape));
    if (!given->weights || !given->factors[0])
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the model needs data for its weights and for each factor");
    polyad_view first = polyad_data_view(given->factors[0]);
    *model = (polyad_cp_model){
        .order = tensor->order, .rank = first.columns, .type = first.type, .weights = (double *)given->weights};
    for (int mode = 0; mode < tensor->order; mode++) {
        model->shape[mode] = tensor->shape[mode];
        model->factors[mode] = given->factors[mode];
    }
    return POLYAD_OK;
}

/* The census of the scaled copy is known beforehand. */
static polyad_status foresee_census(struct problem *problem, const polyad_tensor *tensor, polyad_view values)
{
    for (int mode = 0; mode < tensor->order; mode++)
        if (problem->options.l1[mode] > 0)
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "an L1 penalty needs values that do not change: use polyad_cp");
    if (!is_dense(tensor))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "only a dense tensor's values can change from run to run");
    int64_t count = values.rows * values.columns;
    double cells = cell_count(tensor);
    if (cells != (double)count)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "expected %.0f values for the tensor, found %" PRId64, cells, count);
    problem->census = (struct census){
        .tensor = *tensor, .summary = {.entries = count, .norm = 1}, .reading = {1, problem->type}, .squared_norm = 1};
    memcpy(problem->census.shape, tensor->shape, sizeof tensor->shape);
    problem->census.tensor.values = NULL;
    problem->census.tensor.entries = count;
    problem->census.tensor.value_type = problem->type;
    return POLYAD_OK;
}

static polyad_status prepare(struct subgraph *subgraph, const polyad_tensor *tensor, const polyad_cp_operands *given)
{
    struct problem *problem = &subgraph->problem;
    polyad_cp_options *options = &problem->options;
    if (options->initial || options->starts != 1)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "CP in a graph or plan has one start, which is the model's content");
    if (options->checkpoint || has_block(tensor))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "checkpoints and blocks of a tensor need polyad_cp");
    POLYAD_TRY(describe_model(tensor, given, &subgraph->model));
    options->initial = &subgraph->model;
    POLYAD_TRY(polyad_cp_check_request(tensor, options, &subgraph->model));
    polyad_cp_take_sizes(problem, &subgraph->model);
    POLYAD_TRY(given->values ? foresee_census(problem, tensor, polyad_data_view(given->values))
                             : polyad_census_take(problem->context, tensor, problem->type, &problem->census));
    POLYAD_TRY(polyad_cp_prepare(problem));
    if (subgraph->report)
        *subgraph->report = polyad_cp_choices(problem);
    return polyad_cp_allocate_solver(&subgraph->solver);
}

static void release(void *state)
{
    struct subgraph *subgraph = state;
    polyad_cp_free_solver(&subgraph->solver);
    polyad_cp_free_problem(&subgraph->problem);
    polyad_free(subgraph);
}

static polyad_status add_cp(polyad_graph *graph, const polyad_tensor *tensor, const polyad_cp_options *options,
                            const polyad_cp_operands *operands)
{
    if (!tensor || !operands)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the tensor and the operands cannot be NULL");
    struct subgraph *subgraph = NULL;
    POLYAD_TRY(polyad_allocate(&subgraph, 1, sizeof *subgraph, "a solver"));
    POLYAD_TRY(polyad_graph_adopt(graph, subgraph, release));
    subgraph->problem.context = polyad_graph_context(graph);
    if (options)
        subgraph->problem.options = *options;
    else
        polyad_cp_options_init(&subgraph->problem.options);
    subgraph->solver = (struct solver){.problem = &subgraph->problem, .audience = &subgraph->audience, .graph = graph};
    atomic_flag_clear(&subgraph->audience.busy);
    subgraph->has_new_values = operands->values;
    subgraph->scale = 1;
    subgraph->report = operands->report;
    POLYAD_TRY(prepare(subgraph, tensor, operands));
    return add_nodes(subgraph, operands);
}

polyad_status polyad_graph_add_cp(polyad_graph *graph, const polyad_tensor *tensor, const polyad_cp_options *options,
                                  const polyad_cp_operands *operands)
{
    int64_t first = polyad_graph_data_count(graph);
    polyad_status status = add_cp(graph, tensor, options, operands);
    polyad_graph_hide_data(graph, first);
    return polyad_graph_remember(graph, status);
}
