/* What polyad qr prints. */
#include "cli/common.h"
#include "cli/qr_run.h"
#include "cli/report.h"

#include <inttypes.h>

static void print_report(const qr_run *run)
{
    const polyad_qr_report *report = polyad_qr_plan_report(run->plan);
    printf(LABEL "%" PRId64 " of %" PRId64 " x %" PRId64 "%s, stride %" PRId64 "\n", "windows", run->windows,
           run->options.window, run->options.columns, run->options.is_complex ? ", complex" : "", run->options.stride);
    if (run->non_finite < run->windows)
        printf(LABEL "%" PRId64 " to %" PRId64 "%s\n", "rank", run->rank_min, run->rank_max,
               run->options.pivot ? "" : ", by the diagonal alone; --pivot reveals it");
    printf(LABEL "%s: %" PRId64 " shared, %" PRId64 " adapted at a time, latency %" PRId64 " row%s\n", "method",
           polyad_qr_method_name(report->method), report->shared_windows, report->adapted_windows, report->latency,
           plural(report->latency));
    print_placement(run->context, &report->placement, run->options.type);
    print_ranks(run->context);
    print_phases(run->seconds);
    printf(LABEL "%s\n", "results", common.output ? common.output : "not written; --output FILE.npz keeps them");
}

static json_t *stream_json(const qr_run *run)
{
    bool has_ranks = run->non_finite < run->windows;
    /* clang-format off */
    return json_pack("{sI sI sI sI sI sb sb so so sI}",
                     "rows", (json_int_t)run->stream.rows,
                     "columns", (json_int_t)run->options.columns,
                     "window", (json_int_t)run->options.window,
                     "stride", (json_int_t)run->options.stride,
                     "windows", (json_int_t)run->windows,
                     "complex", run->options.is_complex,
                     "pivot", run->options.pivot,
                     "rank_min", has_ranks ? json_integer(run->rank_min) : json_null(),
                     "rank_max", has_ranks ? json_integer(run->rank_max) : json_null(),
                     "non_finite_windows", (json_int_t)run->non_finite);
    /* clang-format on */
}

static json_t *report_json(const qr_run *run)
{
    const polyad_qr_report *report = polyad_qr_plan_report(run->plan);
    /* clang-format off */
    json_t *choices = json_pack("{ss sI sI sI sI}",
                                "method", polyad_qr_method_name(report->method),
                                "shared", (json_int_t)report->shared_windows,
                                "adapted", (json_int_t)report->adapted_windows,
                                "latency", (json_int_t)report->latency,
                                "working_bytes", (json_int_t)report->working_bytes);
    /* clang-format on */
    json_t *placement = placement_json(run->context, &report->placement, run->options.type);
    return join_json(join_json(choices, placement), seconds_json(run->seconds, json_object()));
}

polyad_status report_qr(const qr_run *run)
{
    if (run->non_finite)
        warning("NaN, infinity or an overflow is in %" PRId64
                " window%s, flagged in `finite` and left out of the ranks",
                run->non_finite, plural(run->non_finite));
    if (common.json)
        return print_json(stream_json(run), report_json(run));
    print_report(run);
    return POLYAD_OK;
}
