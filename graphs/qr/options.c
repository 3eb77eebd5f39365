#include "graphs/qr/plan.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

const char *polyad_qr_method_name(polyad_qr_method method)
{
    static const char *const names[] = {"auto", "tree", "block", "gram", "plain"};
    return (unsigned)method <= POLYAD_QR_PLAIN ? names[method] : "unknown";
}

void polyad_qr_options_init(polyad_qr_options *options)
{
    *options = (polyad_qr_options){
        .stride = 1, .type = POLYAD_F64, .rank_tolerance = -1, .noise_floor = -1, .with_r = true, .max_latency = -1};
}

static polyad_status check_count(const char *name, int64_t count, int64_t least, int64_t most)
{
    if (count >= least && count <= most)
        return POLYAD_OK;
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "%s is %" PRId64 ", but must be at %s %" PRId64, name, count,
                       count < least ? "least" : "most", count < least ? least : most);
}

static polyad_status check_counts(const polyad_qr_options *options)
{
    POLYAD_TRY(check_count("the number of columns", options->columns, 1, POLYAD_QR_MAX_COLUMNS));
    POLYAD_TRY(check_count("the window", options->window, 1, POLYAD_QR_MAX_WINDOW));
    POLYAD_TRY(check_count("the stride", options->stride, 1, INT64_MAX));
    POLYAD_TRY(check_count("the number of right-hand sides", options->right_hand_sides, 0, POLYAD_QR_MAX_COLUMNS));
    POLYAD_TRY(check_count("the number of steering vectors", options->steering_count, 0, POLYAD_QR_MAX_COLUMNS));
    POLYAD_TRY(check_count("the latency", options->max_latency, -1, INT64_MAX));
    POLYAD_TRY(check_count("the number of shared windows", options->shared_windows, 0, INT64_MAX));
    POLYAD_TRY(check_count("the number of adapted windows", options->adapted_windows, 0, INT64_MAX));
    return check_count("the stream's length", options->stream_rows, 0, INT64_MAX);
}

static bool is_size(double value)
{
    return isfinite(value) && value >= 0;
}

static const char *objection_to(const polyad_qr_options *options)
{
    if (options->type != POLYAD_F64 && options->type != POLYAD_F32)
        return "the type must be f64 or f32";
    if ((unsigned)options->method > POLYAD_QR_PLAIN)
        return "the method is unknown";
    if ((options->rank_tolerance != -1 && !is_size(options->rank_tolerance)) ||
        (options->noise_floor != -1 && !is_size(options->noise_floor)) || !is_size(options->loading))
        return "the rank tolerance, the noise floor and the loading must be finite and not negative";
    if (options->rank_tolerance >= 0 && options->noise_floor >= 0)
        return "give a rank tolerance or a noise floor, not both";
    if (options->steering_count && !options->steering)
        return "the steering vectors are NULL";
    if (options->with_q && options->method == POLYAD_QR_GRAM)
        return "the method gram has no Q: choose another";
    if (options->with_q && options->loading > 0)
        return "Q cannot be had with loading, which would leave it not orthogonal";
    return NULL;
}

static double relative_tolerance(const polyad_qr_options *options)
{
    if (options->noise_floor >= 0)
        return 0;
    double epsilon = options->type == POLYAD_F32 ? FLT_EPSILON : DBL_EPSILON;
    return options->rank_tolerance >= 0 ? options->rank_tolerance
                                        : (double)MAX(options->window, options->columns) * epsilon;
}

polyad_status polyad_qr_accept_options(polyad_qr_plan *plan, const polyad_qr_options *options)
{
    POLYAD_TRY(check_counts(options));
    const char *objection = objection_to(options);
    if (objection)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "%s", objection);
    plan->options = *options;
    plan->arguments = (struct qr_arguments){.tolerance = relative_tolerance(options),
                                            .noise_floor = fmax(options->noise_floor, 0),
                                            .loading = options->loading,
                                            .parts = options->is_complex ? 2 : 1,
                                            .columns = (int)options->columns,
                                            .sides = (int)options->right_hand_sides,
                                            .with_q = options->with_q,
                                            .window = (int)options->window,
                                            .stride = (int)MIN(options->stride, options->window),
                                            .pivoting = options->pivot ? QR_PIVOTED : QR_UNPIVOTED,
                                            .recompute_norms = options->recompute_norms};
    return POLYAD_OK;
}
