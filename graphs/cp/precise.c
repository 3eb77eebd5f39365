#include "graphs/cp/precise.h"

enum {
    PARTS_PER_THREAD = 4
};

int64_t polyad_cp_precise_parts(const struct problem *problem)
{
    if (problem->census.tensor.entries == 0)
        return 0;
    return problem->concurrent_starts > 1 ? 1 : (int64_t)PARTS_PER_THREAD * polyad_context_threads(problem->context);
}

polyad_data *polyad_cp_precise_sums(const struct builder *builder, int64_t parts)
{
    polyad_data *sums = NULL;
    polyad_graph_scratch(builder->graph, "precise parts", POLYAD_BYTE, parts, sizeof(long double), &sums);
    return sums;
}

void polyad_cp_add_precise_part(const struct builder *builder, const polyad_codelet *codelet, const void *arguments,
                                polyad_tile part)
{
    const struct problem *problem = builder->problem;
    polyad_tile operands[FACTORS + POLYAD_MAX_ORDER + 1] = {[PART] = part, [WEIGHTS] = polyad_whole(builder->weights)};
    for (int mode = 0; mode < problem->order; mode++)
        operands[FACTORS + mode] = polyad_rows(builder->factors[mode], 0, model_rows(problem, mode));
    operands[FACTORS + problem->order] = polyad_whole(builder->chain.tensor);
    polyad_graph_add(builder->graph, codelet, operands, FACTORS + problem->order + !!builder->chain.tensor, arguments);
}

static polyad_status add_parts(const polyad_call *call)
{
    store_pair(call->operands[0].address, sum_of_parts(&call->operands[1]), *(const double *)call->arguments);
    return POLYAD_OK;
}

void polyad_cp_add_pairs_over_ranks(const struct builder *builder, polyad_data *pairs)
{
    if (builder->problem->ranks > 1)
        polyad_graph_all_reduce(builder->graph, polyad_whole(pairs), NULL);
}

polyad_data *polyad_cp_add_precise_total(const struct builder *builder, polyad_tile parts)
{
    static const polyad_codelet codelet = {.name = "precise total",
                                           .parameters = {{"total", POLYAD_WRITE}, {"parts", POLYAD_READ}},
                                           .argument_bytes = sizeof(double),
                                           .cpu = {.run = add_parts}};
    polyad_data *total = NULL;
    polyad_graph_scratch(builder->graph, "precise total", POLYAD_F64, 1, 2, &total);
    double unit = 1 / polyad_scale_for((double)builder->problem->census.squared_norm);
    POLYAD_GRAPH_ADD(builder->graph, &codelet, &unit, polyad_whole(total), parts);
    polyad_cp_add_pairs_over_ranks(builder, total);
    return total;
}

static polyad_status round_total(const polyad_call *call)
{
    *(double *)call->operands[0].address = (double)load_pair(call->operands[1].address);
    return POLYAD_OK;
}

void polyad_cp_add_squared_errors(const struct builder *builder, polyad_tile parts, polyad_data *residual)
{
    static const polyad_codelet codelet = {.name = "precise residual",
                                           .parameters = {{"residual", POLYAD_WRITE}, {"total", POLYAD_READ}},
                                           .cpu = {.run = round_total}};
    polyad_data *total = polyad_cp_add_precise_total(builder, parts);
    POLYAD_GRAPH_ADD(builder->graph, &codelet, NULL, polyad_whole(residual), polyad_whole(total));
}
