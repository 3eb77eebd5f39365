/* Choosing the method, how many windows share a factor, the device, and the size of a batch. */
#include "graphs/qr/plan.h"

#include <math.h>
#include <sys/param.h>

enum {
    /* What going over a factor costs beside its arithmetic, in added samples. */
    SWEEP_COST = 4,
    /* Beyond this, a larger tree only adds latency. */
    MOST_CHOSEN_SHARED = 1 << 14,
    /* So many small factors at a time already hide what a node costs. */
    MOST_CACHED = 64,
    MOST_BATCH = 1 << 16,
    MOST_BATCH_ROWS = 1 << 28,
    /* Each group is several nodes of the graph. */
    MOST_GROUPS = 1 << 12,
    /* For the rows that a batch holds beyond one window. */
    CPU_SAMPLE_BYTES = 1 << 24,
    GPU_SAMPLE_BYTES = 1 << 28,
    GPU_BATCH = 1 << 13
};

/* A longer latency has to gain this much. */
#define WORTHWHILE 0.97
/* Enough work to hide what a task costs, and what a run does. */
#define GROUP_FLOPS 4e6
#define LANE_FLOPS 4e7
#define GPU_FACTOR_BYTES 4e9

static int64_t power_of_two_within(int64_t limit)
{
    int64_t power = 1;
    while (power <= limit / 2)
        power *= 2;
    return power;
}

static double factor_bytes(const polyad_qr_plan *plan)
{
    return (double)(plan->options.columns * polyad_qr_factor_columns(&plan->arguments, plan->options.type)) *
           (double)polyad_type_size(plan->options.type);
}

static double row_bytes(const polyad_qr_plan *plan)
{
    return (double)qr_row_bytes(&plan->own[QR_OWN_SAMPLES]);
}

static int64_t stream_windows(const polyad_qr_options *options)
{
    return MAX(options->stream_rows - options->window, 0) / options->stride + 1;
}

/* The largest batch that the latency allows. */
static int64_t most_batch(const polyad_qr_plan *plan)
{
    const polyad_qr_options *options = &plan->options;
    int64_t most = MIN(MOST_BATCH, MOST_BATCH_ROWS / options->stride + 1);
    if (options->max_latency >= 0)
        most = MIN(most - 1, options->max_latency / options->stride) + 1;
    if (options->adapted_windows)
        most = MIN(most, MIN(options->adapted_windows, most) * MOST_GROUPS);
    return most;
}

static int64_t within_stream(const polyad_qr_plan *plan, int64_t windows)
{
    return plan->options.stream_rows ? MIN(windows, stream_windows(&plan->options)) : windows;
}

/* Windows must share a sample, and for Q enough to fill the triangle. */
static int64_t most_shared(const polyad_qr_plan *plan, polyad_qr_method method)
{
    const polyad_qr_options *options = &plan->options;
    int64_t needed = options->with_q ? MIN(options->columns, options->window) : 1;
    int64_t most = plan->can_keep_factors && method != POLYAD_QR_BLOCK ? MOST_BATCH : most_batch(plan);
    most = MIN((options->window - needed) / plan->arguments.stride + 1, within_stream(plan, most));
    return MIN(most, options->shared_windows ? options->shared_windows : MOST_CHOSEN_SHARED);
}

static double sweeps_cost(double samples)
{
    return samples + SWEEP_COST * ceil(samples / QR_SWEEP_ROWS);
}

/* For each window, in added samples. */
static double window_cost(const polyad_qr_plan *plan, polyad_qr_method method, int64_t shared)
{
    const struct qr_arguments *shape = &plan->arguments;
    double in_root = (double)(shape->window - (shared - 1) * shape->stride);
    double pivoting = plan->options.pivot && method != POLYAD_QR_GRAM ? QR_PIVOTING_COST * shape->columns : 0;
    double cost = (sweeps_cost(in_root) + pivoting) / (double)shared;
    if (method == POLYAD_QR_BLOCK)
        return cost + sweeps_cost((double)((shared - 1) * shape->stride));
    for (int64_t span = shared / 2; span; span /= 2) {
        /* While a factor has fewer samples than columns, its children's ranks differ from its own. */
        bool grows = shape->window - (2 * span - 1) * shape->stride < shape->columns;
        cost += (sweeps_cost((double)(span * shape->stride)) + (grows ? pivoting : 0)) / (double)span;
    }
    return cost;
}

static int64_t choose_shared(const polyad_qr_plan *plan, polyad_qr_method method)
{
    int64_t most = method == POLYAD_QR_PLAIN ? 1 : most_shared(plan, method), best = 1;
    bool is_block = method == POLYAD_QR_BLOCK;
    if (plan->options.shared_windows)
        return is_block ? most : power_of_two_within(most);
    for (int64_t shared = 2; shared <= most; shared += is_block ? 1 : shared)
        if (window_cost(plan, method, shared) < WORTHWHILE * window_cost(plan, method, best))
            best = shared;
    return best;
}

static void choose_method(polyad_qr_plan *plan)
{
    polyad_qr_method method = plan->options.method;
    if (method == POLYAD_QR_AUTO) {
        double tree = window_cost(plan, POLYAD_QR_TREE, choose_shared(plan, POLYAD_QR_TREE));
        double block = window_cost(plan, POLYAD_QR_BLOCK, choose_shared(plan, POLYAD_QR_BLOCK));
        method = block < WORTHWHILE * tree ? POLYAD_QR_BLOCK : POLYAD_QR_TREE;
        method = choose_shared(plan, method) == 1 ? POLYAD_QR_PLAIN : method;
    }
    plan->schedule = (struct qr_schedule){.method = method, .shared = choose_shared(plan, method)};
}

static double window_flops(const polyad_qr_plan *plan)
{
    double scalars = factor_bytes(plan) / (double)polyad_type_size(plan->options.type);
    return 2 * scalars * plan->arguments.parts * window_cost(plan, plan->schedule.method, plan->schedule.shared);
}

/* A GPU is worth it by itself only for a long stream, in large batches, whose factors need not cross the bus. */
static polyad_status place(polyad_context *context, polyad_qr_plan *plan)
{
    const polyad_qr_options *options = &plan->options;
    double batch = (double)MIN(within_stream(plan, most_batch(plan)), GPU_BATCH);
    double windows = options->stream_rows ? (double)stream_windows(options) : options->on_device ? 1e9 : 0;
    bool suits_gpu = batch >= GPU_BATCH / 8.0 && (options->on_device || !(options->with_r || options->with_q));
    polyad_job_size job = {.cost.flops = batch * window_flops(plan),
                           .passes = suits_gpu ? windows / batch : 0,
                           .written_bytes = (double)plan->schedule.shared * 4 * factor_bytes(plan)};
    return polyad_context_place(context, &job, &plan->report.placement);
}

/* Rounds the sizes down until they fit one another. */
static void set_sizes(polyad_qr_plan *plan, double adapted, double batch, double sample_bytes)
{
    struct qr_schedule *schedule = &plan->schedule;
    int64_t shared = schedule->shared;
    if (plan->options.adapted_windows)
        adapted = (double)plan->options.adapted_windows;
    batch = fmin(fmax(batch, adapted), sample_bytes / row_bytes(plan) / plan->arguments.stride);
    schedule->batch = MAX((int64_t)fmin(batch, (double)most_batch(plan)) / shared, 1) * shared;
    if (plan->options.stream_rows) { /* the last batch costs as much as a full one, so they are evened out */
        int64_t roots = (stream_windows(&plan->options) - 1) / shared + 1;
        int64_t runs = (roots - 1) / (schedule->batch / shared) + 1;
        schedule->batch = ((roots - 1) / runs + 1) * shared;
    }
    for (; shared >> schedule->kept_levels > most_batch(plan); schedule->kept_levels++)
        schedule->batch /= 2;
    schedule->adapted = (int64_t)fmax(1, fmin(adapted, (double)schedule->batch));
    if (schedule->adapted >= shared)
        schedule->adapted -= schedule->adapted % shared;
    else if (schedule->method != POLYAD_QR_BLOCK)
        schedule->adapted = power_of_two_within(schedule->adapted);
}

/* Level by level, so that each launch has thousands of factors. Their parents and workspace take as much again. */
static void size_for_gpu(polyad_qr_plan *plan)
{
    double bytes = fmin(GPU_FACTOR_BYTES, (double)plan->report.placement.info.memory_bytes / 2);
    double windows = fmin(GPU_BATCH, bytes / (5 * factor_bytes(plan)));
    plan->schedule.lanes = 1;
    set_sizes(plan, windows, windows, GPU_SAMPLE_BYTES);
}

/* Depth first, so that a factor is delivered, and its memory used again, while it is still in the cache. */
static void size_for_cpu(const polyad_context *context, polyad_qr_plan *plan)
{
    int workers = plan->report.placement.workers;
    double flops = window_flops(plan);
    double adapted = fmax(2, fmin(MOST_CACHED, (double)polyad_context_cache_bytes(context) / (4 * factor_bytes(plan))));
    double batch = 0;
    if (workers > 1) {
        adapted = fmax(adapted, GROUP_FLOPS / flops);
        batch = 2 * workers * fmax(fmax(adapted, (double)plan->schedule.shared), LANE_FLOPS / flops);
    }
    plan->schedule.lanes = workers > 1 ? 2 * workers : 1;
    set_sizes(plan, adapted, batch, (double)CPU_SAMPLE_BYTES * workers);
}

polyad_status polyad_qr_schedule(polyad_context *context, polyad_qr_plan *plan)
{
    choose_method(plan);
    POLYAD_TRY(place(context, plan));
    if (plan->report.placement.gpus) {
        plan->can_keep_factors = false; /* they would cross the bus twice in each batch */
        choose_method(plan);
        size_for_gpu(plan);
    } else {
        size_for_cpu(context, plan);
    }
    plan->report.method = plan->schedule.method;
    plan->report.shared_windows = plan->schedule.shared;
    plan->report.adapted_windows = plan->schedule.adapted;
    plan->report.latency = (plan->schedule.batch - 1) * plan->options.stride;
    return POLYAD_OK;
}
