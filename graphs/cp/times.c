/* Where the iterations' time went, and the words that were sent. */
#include "codelets/dense.h"
#include "codelets/rows.h"
#include "codelets/small.h"
#include "graphs/cp/solver.h"

static double seconds_in(const polyad_plan *plan, const polyad_codelet *const *codelets)
{
    double seconds = 0;
    for (; *codelets; codelets++)
        seconds += polyad_plan_seconds_in(plan, *codelets);
    return seconds;
}

/* Returns its time. */
static double add_traffic(const polyad_plan *plan, polyad_cp_report *report)
{
    double seconds = 0;
    for (polyad_exchange kind = 0; kind < POLYAD_EXCHANGES; kind++) {
        polyad_traffic traffic = polyad_plan_traffic(plan, kind);
        polyad_traffic *total = &report->traffic[kind < POLYAD_ALL_REDUCE ? kind : POLYAD_ALL_REDUCE];
        total->seconds += traffic.seconds;
        total->words += traffic.words;
        total->messages += traffic.messages;
        seconds += traffic.seconds;
    }
    return seconds;
}

/* Whatever is done to the tall matrices after the MTTKRP counts as their products. */
void polyad_cp_add_times(const struct solver *solver, double seconds, polyad_cp_report *report)
{
    static const polyad_codelet *const mttkrp[] = {&polyad_codelet_mttkrp,      &polyad_codelet_partial_mttkrp,
                                                   &polyad_codelet_multi_ttv,   &polyad_codelet_khatri_rao,
                                                   &polyad_codelet_row_systems, NULL};
    static const polyad_codelet *const gemm[] = {&polyad_codelet_gemm,
                                                 &polyad_codelet_gram,
                                                 &polyad_codelet_column_dots,
                                                 &polyad_codelet_relax,
                                                 &polyad_codelet_scale_columns,
                                                 &polyad_codelet_commit,
                                                 NULL};
    static const polyad_codelet *const inverse[] = {&polyad_codelet_hadamard,
                                                    &polyad_codelet_cp_equilibrate,
                                                    &polyad_codelet_cholesky_inverse,
                                                    &polyad_codelet_lu_inverse,
                                                    &polyad_codelet_cp_unscale,
                                                    &polyad_codelet_row_solve,
                                                    NULL};
    double solving = seconds_in(solver->plan, inverse);
    const struct method *methods = solver->problem->methods;
    for (int mode = 0; mode < solver->problem->order; mode++) {
        bool counted = !methods[mode].solver;
        for (int earlier = 0; earlier < mode; earlier++)
            counted |= methods[earlier].solver == methods[mode].solver;
        if (!counted)
            solving += seconds_in(solver->plan, (const polyad_codelet *[]){methods[mode].solver->prepare,
                                                                           methods[mode].solver->solve, NULL});
    }
    double exchanging = add_traffic(solver->plan, report);
    /* A vote is no node, so the plan's time is without them. */
    double working = polyad_plan_seconds_in(solver->plan, NULL) - exchanging +
                     polyad_plan_traffic(solver->plan, POLYAD_VOTE).seconds;
    double share = fmax(seconds - exchanging, 0) / fmax(working, 1e-9);
    report->iterate_seconds += seconds;
    report->mttkrp_seconds += share * seconds_in(solver->plan, mttkrp);
    report->multi_ttv_seconds += share * polyad_plan_seconds_in(solver->plan, &polyad_codelet_multi_ttv);
    report->gemm_seconds += share * seconds_in(solver->plan, gemm);
    report->gram_seconds += share * polyad_plan_seconds_in(solver->plan, &polyad_codelet_gram);
    report->inverse_seconds += share * solving;
}

polyad_status polyad_cp_merge_times(const struct problem *problem, polyad_cp_report *report)
{
    polyad_traffic *traffic = report->traffic;
    double *const times[] = {&report->iterate_seconds, &report->mttkrp_seconds, &report->multi_ttv_seconds,
                             &report->gemm_seconds,    &report->gram_seconds,   &report->inverse_seconds,
                             &traffic[0].seconds,      &traffic[1].seconds,     &traffic[2].seconds};
    int64_t *const counts[] = {&report->most_entries, &traffic[0].words,    &traffic[1].words,   &traffic[2].words,
                               &traffic[0].messages,  &traffic[1].messages, &traffic[2].messages};
    report->most_entries = problem->census.tensor.entries;
    for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
        POLYAD_TRY(polyad_ranks_reduce(problem->context, POLYAD_SUM, POLYAD_F64, times[i], 1));
        *times[i] /= problem->ranks;
    }
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        POLYAD_TRY(polyad_ranks_reduce(problem->context, POLYAD_MAX, POLYAD_I64, counts[i], 1));
    return POLYAD_OK;
}
