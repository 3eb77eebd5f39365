/* What a trace shows of CP beyond its tasks. */
#include "graphs/cp/solver.h"

#include <polyad/trace.h>

void polyad_cp_plot_fit(const struct problem *problem, const polyad_cp_progress *progress)
{
    static const polyad_plot plot = {"Convergence", "iteration", "fit"};
    if (!problem->is_sample)
        polyad_trace_point(problem->context, &plot, (double)progress->iteration, progress->fit, "rank %d, start %d",
                           (int)problem->rank, progress->start);
}

void polyad_cp_plot_factors(const struct problem *problem, const polyad_cp_model *model)
{
    for (int mode = 0; mode < model->order && !problem->is_sample; mode++) {
        polyad_view factor = {model->factors[mode], model->type, model->shape[mode], model->rank, model->rank};
        polyad_trace_columns(problem->context, factor, "Factor of mode %d, rank %d", mode + 1, (int)model->rank);
    }
}
