/*
 * The inside of a QR plan. One run of a graph takes a batch of consecutive windows from samples to delivery.
 *
 * A factor needs no row later than its first window, so a tree can be larger than the batch that the latency allows.
 * Its stream then keeps one factor of each level that spans several batches.
 */
#ifndef GRAPHS_QR_PLAN_H
#define GRAPHS_QR_PLAN_H

#include "codelets/qr.h"

#include <polyad/plan.h>
#include <polyad/qr.h>

enum {
    QR_MOST_LEVELS = 32,
    QR_PIVOTING_COST = 3 /* of one factor, in added samples for each column */
};

/* How a batch is cut up. */
struct qr_schedule {
    polyad_qr_method method;
    int64_t shared;  /* windows under one root */
    int64_t adapted; /* windows that are finished together: a multiple of `shared`, or fewer */
    int64_t batch;   /* a multiple of `shared`, or a smaller power of two */
    int64_t lanes;   /* sets of buffers, so that so many such groups can be under way */
    int kept_levels; /* whose span is more than a batch */
};

/* A stream's own memory. It has the last three only if there are kept levels. */
enum {
    QR_OWN_SAMPLES,
    QR_OWN_FACTORS,
    QR_OWN_LABELS,
    QR_OWN_BOUNDS,
    QR_OWN_COUNT
};

/* A batch begins with roots, or with the second child of a kept factor. It counts windows from that one's first. */
struct qr_batch_graph {
    int64_t first; /* window: 0, or the span of that child */
    polyad_graph *graph;
    polyad_plan *plan;
    polyad_data *own[QR_OWN_COUNT];
    void *addresses[QR_OWN_COUNT];                   /* to which those were last bound */
    polyad_tile destinations[POLYAD_MAX_PARAMETERS]; /* a delivery's first operands: the turn, or a caller's data */
    int destination_count;
};

/* What the run in progress delivers. */
struct qr_delivery {
    polyad_qr_receiver receiver;
    int64_t first, count; /* the batch's windows past `count` hold rows that have not arrived */
    char failure[512];    /* a callback's own message, to which the runtime would add a node's number */
};

struct polyad_qr_plan {
    polyad_context *context;
    bool is_running;
    polyad_qr_options options;
    struct qr_arguments arguments; /* what all nodes share; its stride skips no row, as streams drop those */
    struct qr_schedule schedule;
    polyad_qr_report report;

    bool can_keep_factors;         /* from one batch to the next */
    polyad_view own[QR_OWN_COUNT]; /* the addresses are of stand-ins, on which the graphs are made */
    polyad_view steering;
    polyad_codelet deliver;
    int32_t turn; /* deliveries update it, which keeps them in order */
    struct qr_delivery delivery;
    struct qr_batch_graph graphs[QR_MOST_LEVELS]; /* from the roots, then from each kept level, lowest first */
};

/* Checks the options, and fills in the plan's copy of them and its arguments. */
polyad_status polyad_qr_accept_options(polyad_qr_plan *plan, const polyad_qr_options *options);

/* Fills in the schedule and the placement. */
polyad_status polyad_qr_schedule(polyad_context *context, polyad_qr_plan *plan);

/* Both of those, and all else that comes before the graph. */
polyad_status polyad_qr_prepare(polyad_context *context, const polyad_qr_options *options, polyad_qr_plan *plan);

/* Adds a batch's nodes and scratch to a graph that has a stream's own memory, and counts the scratch in the report. */
void polyad_qr_build(polyad_qr_plan *plan, const struct qr_batch_graph *target);

/* The operands of a delivery are its destinations, the labels, and whichever of R, Q and the vectors are wanted. */
struct delivery_arguments {
    polyad_qr_plan *plan;
    int64_t first; /* within the batch */
};

polyad_codelet polyad_qr_delivery_codelet(bool on_device);

static inline int qr_own_count(const polyad_qr_plan *plan)
{
    return plan->schedule.kept_levels ? QR_OWN_COUNT : 1;
}

static inline int64_t qr_samples_in(const polyad_qr_plan *plan, int64_t windows)
{
    return plan->options.window + (windows - 1) * plan->arguments.stride;
}

static inline polyad_view qr_shape(polyad_type type, int64_t rows, int64_t columns)
{
    return (polyad_view){NULL, type, rows, columns, columns};
}

/* Of so many factors, or their labels or bounds: `array` is QR_FACTORS, QR_LABELS or QR_BOUNDS. */
static inline polyad_view qr_level_shape(const polyad_qr_plan *plan, int array, int64_t count)
{
    polyad_type type = plan->options.type;
    if (array == QR_FACTORS)
        return qr_shape(type, count * plan->options.columns, polyad_qr_factor_columns(&plan->arguments, type));
    return array == QR_LABELS ? qr_shape(POLYAD_I32, count, QR_ORDER + plan->options.columns)
                              : qr_shape(type, count, polyad_qr_padded(QR_BOUND_COUNT, type));
}

static inline size_t qr_row_bytes(const polyad_view *view)
{
    return (size_t)view->columns * polyad_type_size(view->type);
}

static inline int64_t qr_vector_count(const polyad_qr_options *options)
{
    return options->right_hand_sides + options->steering_count;
}

static inline size_t qr_element_bytes(const polyad_qr_options *options)
{
    return polyad_type_size(options->type) * (options->is_complex ? 2 : 1);
}

#endif
