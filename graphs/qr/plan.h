/* The inside of a QR plan. One run of its graph takes a batch of consecutive windows from samples to delivery. */
#ifndef GRAPHS_QR_PLAN_H
#define GRAPHS_QR_PLAN_H

#include "codelets/qr.h"

#include <polyad/plan.h>
#include <polyad/qr.h>

/* How a batch is cut up. */
struct qr_schedule {
    polyad_qr_method method;
    int64_t shared;        /* windows under one root */
    int64_t adapted;       /* windows that are finished together: a multiple of `shared`, or fewer */
    int64_t batch;         /* a multiple of `shared` */
    int64_t lanes;         /* sets of buffers, so that so many such groups can be under way */
    bool has_pivoted_twin; /* a second tree for solutions, in place of pivoting a copy of each deficient window */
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

    polyad_view samples, steering; /* the address of the samples is that of the stream that ran last */
    void *stand_in;                /* for them, before any has */
    polyad_data *sample_data;
    polyad_codelet deliver;
    polyad_tile destinations[POLYAD_MAX_PARAMETERS]; /* its first operands: the turn, or a caller's data */
    int destination_count;
    int32_t turn; /* deliveries update it, which keeps them in order */
    struct qr_delivery delivery;
    polyad_graph *graph;
    polyad_plan *plan;
};

/* Checks the options, and fills in the plan's copy of them and its arguments. */
polyad_status polyad_qr_accept_options(polyad_qr_plan *plan, const polyad_qr_options *options);

/* Fills in the schedule and the placement. */
polyad_status polyad_qr_schedule(polyad_context *context, polyad_qr_plan *plan);

/* Both of those, and all else that comes before the graph. */
polyad_status polyad_qr_prepare(polyad_context *context, const polyad_qr_options *options, polyad_qr_plan *plan);

/* Adds a batch's nodes and scratch to the graph, which has the samples, and counts their memory in the report. */
void polyad_qr_build(polyad_qr_plan *plan);

/* The operands of a delivery are its destinations, the labels, and whichever of R, Q and the vectors are wanted. */
struct delivery_arguments {
    polyad_qr_plan *plan;
    int64_t first; /* within the batch */
};

polyad_codelet polyad_qr_delivery_codelet(bool on_device);

static inline int64_t qr_vector_count(const polyad_qr_options *options)
{
    return options->right_hand_sides + options->steering_count;
}

static inline size_t qr_element_bytes(const polyad_qr_options *options)
{
    return polyad_type_size(options->type) * (options->is_complex ? 2 : 1);
}

#endif
