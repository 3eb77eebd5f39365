#include "cli/cp_compare.h"

#include "cli/common.h"
#include "cli/cp_report.h"
#include "cli/files.h"
#include "cli/report.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

typedef struct rank_table {
    json_t *rows;
    phases seconds;
    char output[PATH_MAX + sizeof ".rank4096.npz"];
} rank_table;

/* NULL without --output. */
static const char *output_for(rank_table *table, int64_t rank)
{
    if (!common.output)
        return NULL;
    const char *extension = strrchr(common.output, '.');
    size_t stem =
        extension && strcmp(extension, ".npz") == 0 ? (size_t)(extension - common.output) : strlen(common.output);
    snprintf(table->output, sizeof table->output, "%.*s.rank%" PRId64 ".npz", (int)stem, common.output, rank);
    return table->output;
}

/* NaN if there is none. That is no reason to lose the fits. */
static double measure_consistency(const cp_run *run)
{
    double percent = NAN;
    if (run->report.interrupted ||
        polyad_cp_core_consistency(run->context, &run->file.tensor, &run->model, &percent) == POLYAD_OK)
        return percent;
    note("rank %" PRId64 " has no core consistency: %s", run->model.rank, polyad_error_message());
    return NAN;
}

static const char *remark(const cp_run *run)
{
    if (run->report.interrupted)
        return "  interrupted";
    if (run->report.singular)
        return "  singular";
    if (run->cancellation.degenerate)
        return "  components cancel";
    return fell_short(run) ? "  not converged" : "";
}

static double mean_agreement_of_other_starts(const cp_run *run)
{
    double sum = 0;
    for (int start = 1; start <= run->report.starts; start++)
        sum += start == run->report.best_start ? 0 : run->options.start_agreements[start - 1];
    return run->report.starts > 1 ? sum / (run->report.starts - 1) : NAN;
}

static void print_cell(int width, int decimals, double value)
{
    if (isfinite(value))
        printf("  %*.*f", width, decimals, value);
    else
        printf("  %*s", width, "-");
}

static polyad_status print_row(const cp_run *run, bool is_first, double consistency)
{
    bool has_starts = run->options.starts > 1;
    if (is_first)
        printf("rank           fit  iterations  core consistency%s\n", has_starts ? "  agreement" : "");
    printf("%4" PRId64 "  %12.10f  %10" PRId64, run->model.rank, run->report.fit, run->report.iterations);
    if (consistency < -100) /* it can reach billions, which say no more */
        printf("  %16s", "below -100");
    else
        print_cell((int)strlen("core consistency"), 1, consistency);
    if (has_starts)
        print_cell((int)strlen("agreement"), 3, mean_agreement_of_other_starts(run));
    puts(remark(run));
    return flush_results();
}

static polyad_status add_row(cp_run *run, rank_table *table, int64_t rank)
{
    POLYAD_TRY(fit_model(run, rank, output_for(table, rank)));
    table->seconds.prepare += run->report.prepare_seconds;
    table->seconds.solve += run->report.solve_seconds;
    table->seconds.write += run->write_seconds;
    double consistency = measure_consistency(run);
    json_t *more = json_pack("{so so}", "core_consistency", json_finite(consistency), "output",
                             run->output ? json_path(run->output) : json_null());
    if (json_array_append_new(table->rows, join_json(model_json(run), more)) != 0)
        return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory for the table of ranks");
    return common.json ? POLYAD_OK : print_row(run, json_array_size(table->rows) == 1, consistency);
}

static polyad_status fill_table(cp_run *run, rank_table *table, int64_t first, int64_t last)
{
    for (int64_t rank = first; rank <= last; rank++)
        POLYAD_TRY(check_output(run->context, output_for(table, rank), run->path));
    run->keeps_tensor = true;
    POLYAD_TRY(begin_cp_run(run));
    table->seconds.read = run->read_seconds;
    for (int64_t rank = first; rank <= last && !run->report.interrupted; rank++)
        POLYAD_TRY(add_row(run, table, rank));
    if (run->output)
        note("each rank's model is in a file of its own, such as %s", run->output);
    if (!common.json)
        return POLYAD_OK;
    json_t *ranks = json_pack("{sO sb}", "ranks", table->rows, "interrupted", run->report.interrupted);
    json_t *placement = placement_json(run->context, &run->report.placement, run->model.type);
    return print_json(join_json(run_json(run), ranks),
                      join_json(placement, seconds_json(table->seconds, json_object())));
}

polyad_status compare_ranks(cp_run *run, int64_t first, int64_t last)
{
    rank_table table = {.rows = json_array()};
    polyad_status status = fill_table(run, &table, first, last);
    json_decref(table.rows);
    run->output = NULL;
    return status;
}
