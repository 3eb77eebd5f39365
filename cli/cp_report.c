#include "cli/cp_report.h"

#include "cli/common.h"
#include "cli/cp_grid.h"
#include "cli/cp_options.h"
#include "cli/report.h"

#include <inttypes.h>
#include <math.h>

bool fell_short(const cp_run *run)
{
    return !run->report.converged && run->options.tolerance > 0 && run->options.max_iterations > 0;
}

static const char *ending(const cp_run *run)
{
    if (run->report.interrupted)
        return "interrupted: this is the best model so far";
    if (fell_short(run))
        return "stopped without converging: raise --iters or --tol";
    return run->report.converged ? "converged" : "as asked";
}

/* How many times the first component's root mean square, over all places, is that of the data. */
static double excess_in_holes(const cp_run *run)
{
    double places = 1;
    for (int n = 0; n < run->model.order; n++)
        places *= (double)run->model.shape[n];
    return run->model.weights[0] / run->summary.norm * sqrt((double)run->summary.entries / places);
}

/* A rank above the data's often has both effects, and is then the one cause to name. */
static void warn_of_trouble(const cp_run *run)
{
    const double most_excess = 10;
    const polyad_cp_cancellation *cancellation = &run->cancellation;
    if (run->report.singular)
        warning("a system was singular, and was solved by least squares: rank %" PRId64
                " may be more than the data holds",
                run->model.rank);
    else if (cancellation->degenerate)
        warning("components %" PRId64 " and %" PRId64 " diverge and cancel (cosine %.3f), so they mean nothing alone: "
                "try a lower rank, --nonneg or --l2",
                cancellation->components[0] + 1, cancellation->components[1] + 1, cancellation->cosine);
    else if ((run->summary.missing || common.absent == ABSENT_MISSING) && excess_in_holes(run) > most_excess)
        warning("the model is about %.0f times as large in the holes as the data, so its predictions mean nothing: "
                "try --starts, --l2 or a lower rank",
                excess_in_holes(run));
}

static void print_reals(const char *label, int digits, const double *values, int64_t count)
{
    printf(LABEL, label);
    for (int64_t i = 0; i < count; i++)
        printf("%s%.*g", i ? " " : "", digits, values[i]);
    putchar('\n');
}

static uint32_t constrained_modes(const cp_run *run)
{
    return run->options.nonnegative_modes & ~run->options.held_modes;
}

static void print_solver(const cp_run *run)
{
    uint32_t modes = constrained_modes(run);
    printf(LABEL "%s%s", "solver", polyad_cp_solver_name(run->report.solver), modes ? ", non-negative" : "");
    const char *separator = modes & (modes - 1) ? " in modes " : " in mode ";
    for (int n = 0; n < run->model.order && modes != all_modes(run->model.order); n++)
        if (modes >> n & 1) {
            printf("%s%d", separator, n + 1);
            separator = ",";
        }
    putchar('\n');
}

static phases phases_of(const cp_run *run)
{
    return (phases){run->read_seconds, run->report.prepare_seconds, run->report.solve_seconds, run->write_seconds};
}

static void print_effort(const cp_run *run)
{
    const polyad_cp_report *report = &run->report;
    print_placement(run->context, &report->placement, run->model.type);
    printf(LABEL "%s at alpha %.2g, %s\n", "schedule", polyad_cp_schedule_name(report->schedule), report->alpha,
           polyad_cp_inverse_name(report->inverse));
    print_phases(phases_of(run));
    printf(LABEL "%.3f: MTTKRP %.3f, GEMM %.3f, inverse %.3f\n", "  iterating", report->iterate_seconds,
           report->mttkrp_seconds, report->gemm_seconds, report->inverse_seconds);
    print_grid(run);
}

static void print_report(const cp_run *run)
{
    const polyad_cp_report *report = &run->report;
    printf(LABEL "%.10f\n", "fit", report->fit);
    if (run->is_nmf)
        printf(LABEL "%.10f, relative\n", "error", 1 - report->fit);
    printf(LABEL "%" PRId64 ", %s\n", "iterations", report->iterations, ending(run));
    printf(LABEL "%" PRId64 "\n", "rank", run->model.rank);
    print_reals("weights", 8, run->model.weights, run->model.rank);
    print_solver(run);
    printf(LABEL "%" PRIu64 "\n", "seed", run->options.seed);
    if (run->options.starts > 1) {
        printf(LABEL "%d of %d\n", "best start", report->best_start, report->starts);
        print_reals("start fits", 8, run->options.start_fits, report->starts);
        print_reals("agreements", 3, run->options.start_agreements, report->starts);
    }
    print_effort(run);
    printf(LABEL "%s\n", "model", run->output ? run->output : "not written; --output FILE.npz keeps it");
}

static json_t *iteration_seconds_json(const cp_run *run)
{
    const polyad_cp_report *report = &run->report;
    /* clang-format off */
    return json_pack("{sf sf sf sf sf sf}",
                     "iterate", report->iterate_seconds,
                     "to_first_iteration", report->first_iteration_seconds,
                     "fastest_iteration", report->fastest_iteration_seconds,
                     "mttkrp", report->mttkrp_seconds,
                     "gemm", report->gemm_seconds,
                     "inverse", report->inverse_seconds);
    /* clang-format on */
}

json_t *model_json(const cp_run *run)
{
    const polyad_cp_report *report = &run->report;
    const double *agreements = run->options.start_agreements;
    /* clang-format off */
    json_t *object = json_pack("{sI sf sf sI sb sb sb sb so ss si so so ss ss sf}",
                               "rank", (json_int_t)run->model.rank,
                               "fit", report->fit,
                               "relative_error", 1 - report->fit,
                               "iterations", (json_int_t)report->iterations,
                               "converged", report->converged,
                               "interrupted", report->interrupted,
                               "singular", report->singular,
                               "degenerate", run->cancellation.degenerate,
                               "weights", json_reals(run->model.weights, run->model.rank),
                               "solver", polyad_cp_solver_name(report->solver),
                               "best_start", report->best_start,
                               "start_fits", json_reals(run->options.start_fits, report->starts),
                               "start_agreements", agreements ? json_reals(agreements, report->starts) : json_pack("[f]", 1.0),
                               "schedule", polyad_cp_schedule_name(report->schedule),
                               "inverse", polyad_cp_inverse_name(report->inverse),
                               "alpha", report->alpha);
    /* clang-format on */
    json_t *placement = placement_json(run->context, &report->placement, run->model.type);
    json_t *seconds = seconds_json(phases_of(run), join_json(iteration_seconds_json(run), exchange_seconds_json(run)));
    return join_json(join_json(object, placement), join_json(grid_json(run), seconds));
}

json_t *run_json(const cp_run *run)
{
    json_t *modes = json_array();
    for (int n = 0; n < run->model.order; n++)
        if (constrained_modes(run) >> n & 1)
            json_array_append_new(modes, json_integer(n + 1));
    json_t *object = tensor_json(run->path, &run->file, &run->summary);
    return join_json(object, json_pack("{so sI}", "nonneg_modes", modes, "seed", (json_int_t)run->options.seed));
}

polyad_status report_model(const cp_run *run)
{
    warn_of_trouble(run);
    if (!common.json) {
        print_report(run);
        return POLYAD_OK;
    }
    if (run->report.interrupted || fell_short(run))
        note("%s", ending(run));
    return print_json(run_json(run), model_json(run));
}
