#include "cli/cp_grid.h"

#include "cli/report.h"

#include <inttypes.h>

void print_grid(const cp_run *run)
{
    const polyad_cp_report *report = &run->report;
    const polyad_traffic *traffic = report->traffic;
    int ranks = polyad_context_ranks(run->context);
    if (ranks == 1)
        return;
    printf(LABEL "multi-TTV %.3f of the MTTKRP, Gram %.3f of the GEMM\n", "", report->multi_ttv_seconds,
           report->gram_seconds);
    printf(LABEL "reduce-scatter %.3f, all-gather %.3f, all-reduce %.3f\n", "", traffic[POLYAD_REDUCE_SCATTER].seconds,
           traffic[POLYAD_ALL_GATHER].seconds, traffic[POLYAD_ALL_REDUCE].seconds);
    printf(LABEL "%d as a grid of ", "MPI ranks", ranks);
    for (int mode = 0; mode < run->model.order; mode++)
        printf("%s%d", mode ? "x" : "", report->grid[mode]);
    printf(", with at most %" PRId64 " entries each\n", report->most_entries);
    printf(LABEL "reduce-scatter %" PRId64 ", all-gather %" PRId64 ", all-reduce %" PRId64 ", at most by one rank\n",
           "words sent", traffic[POLYAD_REDUCE_SCATTER].words, traffic[POLYAD_ALL_GATHER].words,
           traffic[POLYAD_ALL_REDUCE].words);
}

json_t *grid_json(const cp_run *run)
{
    const polyad_traffic *traffic = run->report.traffic;
    json_t *grid = json_array();
    for (int mode = 0; mode < run->model.order; mode++)
        json_array_append_new(grid, json_integer(run->report.grid[mode]));
    /* clang-format off */
    return json_pack("{so sI s{sI sI sI}}",
                     "grid", grid,
                     "most_entries", (json_int_t)run->report.most_entries,
                     "words_sent",
                         "reduce_scatter", (json_int_t)traffic[POLYAD_REDUCE_SCATTER].words,
                         "all_gather", (json_int_t)traffic[POLYAD_ALL_GATHER].words,
                         "all_reduce", (json_int_t)traffic[POLYAD_ALL_REDUCE].words);
    /* clang-format on */
}

json_t *exchange_seconds_json(const cp_run *run)
{
    const polyad_cp_report *report = &run->report;
    /* clang-format off */
    return json_pack("{sf sf sf sf sf}",
                     "multi_ttv", report->multi_ttv_seconds,
                     "gram", report->gram_seconds,
                     "reduce_scatter", report->traffic[POLYAD_REDUCE_SCATTER].seconds,
                     "all_gather", report->traffic[POLYAD_ALL_GATHER].seconds,
                     "all_reduce", report->traffic[POLYAD_ALL_REDUCE].seconds);
    /* clang-format on */
}
