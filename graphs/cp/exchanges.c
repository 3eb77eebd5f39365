/* What passes between ranks in an update. On one rank these add nothing. */
#include "graphs/cp/builder.h"

#include <string.h>

enum {
    PACKED,
    GRAM,
    DOTS
};

/* The packed row is the lower triangle of a Gram matrix and then the dots. Either may have no rows. */
static polyad_status copy_sums(const polyad_call *call)
{
    bool packs = *(const bool *)call->arguments;
    const polyad_view *gram = &call->operands[GRAM];
    const polyad_view *dots = &call->operands[DOTS];
    double *packed = call->operands[PACKED].address;
    const double *end = packed + call->operands[PACKED].columns;
    for (int64_t row = 0; packed < end; row++) {
        double *sums = row < gram->rows ? (double *)gram->address + row * gram->stride : dots->address;
        size_t count = (size_t)(row < gram->rows ? row + 1 : end - packed);
        memcpy(packs ? packed : sums, packs ? sums : packed, count * sizeof *sums);
        packed += count;
    }
    return POLYAD_OK;
}

static const polyad_codelet pack_codelet = {
    .name = "pack sums",
    .parameters = {{"packed", POLYAD_WRITE}, {"gram", POLYAD_READ}, {"dots", POLYAD_READ}},
    .argument_bytes = sizeof(bool),
    .cpu = {.run = copy_sums}};

static const polyad_codelet unpack_codelet = {
    .name = "unpack sums",
    .parameters = {{"packed", POLYAD_READ}, {"gram", POLYAD_UPDATE}, {"dots", POLYAD_UPDATE}},
    .argument_bytes = sizeof(bool),
    .cpu = {.run = copy_sums}};

void polyad_cp_add_sums_over_ranks(const struct builder *builder, int mode, bool of_gram, bool of_dots)
{
    const struct problem *problem = builder->problem;
    int64_t rank = problem->rank;
    int64_t words = (of_gram ? rank * (rank + 1) / 2 : 0) + (!of_dots ? 0 : has_missing(problem) ? 1 : rank);
    if (problem->ranks == 1 || words == 0)
        return;
    polyad_data *packed = NULL;
    polyad_graph_scratch(builder->graph, "packed sums", POLYAD_F64, 1, words, &packed);
    const polyad_tile operands[] = {polyad_whole(packed), polyad_rows(builder->grams[mode], 0, of_gram ? rank : 0),
                                    polyad_rows(builder->dots, 0, of_dots)};
    polyad_graph_add(builder->graph, &pack_codelet, operands, 3, &(bool){true});
    polyad_graph_all_reduce(builder->graph, operands[PACKED], NULL);
    polyad_graph_add(builder->graph, &unpack_codelet, operands, 3, &(bool){false});
}

void polyad_cp_add_reduce_scatter(const struct builder *builder, int mode)
{
    const struct problem *problem = builder->problem;
    const struct row_share *share = &problem->shares[mode];
    for (const int *start = share->stage_starts; start < share->stage_starts + share->stages; start++)
        polyad_graph_reduce_scatter_rows(builder->graph, polyad_rows(builder->mttkrp, 0, share->shared_rows),
                                         has_missing(problem) ? -1 : problem->rank, share->peers + start[0],
                                         start[1] - start[0]);
}

void polyad_cp_add_all_gather(const struct builder *builder, int mode)
{
    const struct row_share *share = &builder->problem->shares[mode];
    for (const int *end = share->stage_starts + share->stages; end > share->stage_starts; end--)
        polyad_graph_all_gather_rows(builder->graph, polyad_rows(builder->factors[mode], 0, share->shared_rows),
                                     builder->problem->rank, share->peers + end[-1], end[0] - end[-1]);
}
