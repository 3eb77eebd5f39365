#include "graphs/cp/grid.h"

#include "graphs/ranges.h"
#include "graphs/tensor.h"

#include <polyad/ranks.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct search {
    const polyad_tensor *tensor;
    int modes[POLYAD_MAX_ORDER]; /* from the longest, which is never cut less than a shorter one */
    int tried[POLYAD_MAX_ORDER];
    int *best;
    double most_busy, least_rows;
};

/* A rank sends 2 (P / Pn - 1) In R / P words for mode n, so the words follow the sum of the In / Pn. */
static void rate(struct search *search)
{
    const polyad_tensor *tensor = search->tensor;
    double busy = 1;
    double rows = 0;
    for (int mode = 0; mode < tensor->order; mode++) {
        busy *= (double)smaller(search->tried[mode], tensor->shape[mode]);
        rows += (double)tensor->shape[mode] / search->tried[mode];
    }
    if (busy < search->most_busy || (busy == search->most_busy && rows >= search->least_rows * (1 - 1e-12)))
        return;
    search->most_busy = busy;
    search->least_rows = rows;
    memcpy(search->best, search->tried, sizeof search->tried);
}

static void try_cuts(struct search *search, int place, int ranks, int most)
{
    if (place == search->tensor->order) {
        if (ranks == 1)
            rate(search);
        return;
    }
    for (int cuts = (int)smaller(ranks, most); cuts >= 1; cuts--) {
        search->tried[search->modes[place]] = cuts;
        if (ranks % cuts == 0)
            try_cuts(search, place + 1, ranks / cuts, cuts);
    }
}

/* Of modes that are equally long, the slower in memory is cut more, which leaves longer runs to read. */
static void choose(const polyad_tensor *tensor, int ranks, int *grid)
{
    struct search search = {.tensor = tensor, .best = grid};
    for (int count = 0; count < tensor->order; count++) {
        int mode = tensor->storage == POLYAD_DENSE_FORTRAN ? tensor->order - 1 - count : count;
        int place = count;
        for (; place > 0 && tensor->shape[search.modes[place - 1]] < tensor->shape[mode]; place--)
            search.modes[place] = search.modes[place - 1];
        search.modes[place] = mode;
    }
    try_cuts(&search, 0, ranks, ranks);
}

polyad_status polyad_grid_settle(const polyad_tensor *tensor, int ranks, const int *asked, int *grid)
{
    POLYAD_TRY(polyad_check_shape(tensor->order, tensor->shape));
    int count = 0;
    double product = 1;
    for (; asked && count < POLYAD_MAX_ORDER && asked[count] != 0; count++)
        product *= fmax(asked[count], 0);
    if (count == 0) {
        choose(tensor, ranks, grid);
        return POLYAD_OK;
    }
    if (count != tensor->order)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the grid has %d size%s, but the tensor has %d modes", count,
                           count == 1 ? "" : "s", tensor->order);
    if (product != ranks)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the grid is for %.0f rank%s, but the job has %d", product,
                           product == 1 ? "" : "s", ranks);
    memset(grid, 0, POLYAD_MAX_ORDER * sizeof *grid);
    memcpy(grid, asked, (size_t)count * sizeof *grid);
    return POLYAD_OK;
}

polyad_block polyad_grid_block(const polyad_tensor *tensor, const int *grid, int rank)
{
    polyad_block block = {0};
    for (int mode = tensor->order - 1; mode >= 0; mode--) {
        div_t place = div(rank, grid[mode]);
        rank = place.quot;
        struct range indices =
            polyad_part((struct parts){.items = tensor->shape[mode], .count = grid[mode]}, place.rem);
        if (range_length(indices) == 0)
            return (polyad_block){0};
        block.first[mode] = indices.begin;
        block.shape[mode] = range_length(indices);
    }
    return block;
}

polyad_status polyad_tensor_block(const polyad_context *context, const polyad_tensor *tensor, const int *grid,
                                  polyad_block *block)
{
    int settled[POLYAD_MAX_ORDER] = {0};
    POLYAD_TRY(polyad_grid_settle(tensor, polyad_context_ranks(context), grid, settled));
    *block = polyad_grid_block(tensor, settled, polyad_context_rank(context));
    return POLYAD_OK;
}
