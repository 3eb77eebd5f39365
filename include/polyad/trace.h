/*
 * A trace is the record of all that a context runs: each node of each plan and each job of polyad_for_each, with its
 * operands, predecessors and cost, and each copy between memories. doc/traces.md is the manual.
 *
 * While a trace is begun, read, written or ended, none of the context's plans may be running. On several ranks, each
 * begins and ends its own, and reading and writing are collective: rank 0 gets the records of all.
 */
#ifndef POLYAD_TRACE_H
#define POLYAD_TRACE_H

#include <polyad/codelet.h>
#include <polyad/context.h>

/* What a trace is called, and how much it keeps. */
typedef struct polyad_trace_options {
    const char *title; /* copied; NULL: the program's name */
    /* 250,000, or POLYAD_TRACE_SPANS: the runs of nodes that are kept, shared out among ranks. The rest are counted. */
    int64_t max_spans;
    int64_t reserved[8];
} polyad_trace_options;

/* Fills in the defaults. */
POLYAD_API void polyad_trace_options_init(polyad_trace_options *options);

/*
 * Begins to record, in place of any earlier trace of the context. `options` may be NULL. The trace takes at most 160
 * bytes for each span allowed, and 6 MB more; with the ranks gathered, twice that and 6 MB for each rank.
 */
POLYAD_API polyad_status polyad_trace_begin(polyad_context *context, const polyad_trace_options *options);

/* Writes what has been recorded so far, by the path's ending: .html, .json (Perfetto's) or .dot. Recording goes on. */
POLYAD_API polyad_status polyad_trace_write(polyad_context *context, const char *path);

/* Fails as polyad_trace_write would over this path, but before the work is done. */
POLYAD_API polyad_status polyad_trace_check_path(const char *path);

/* Stops recording and frees the trace. Destroying the context does that too. */
POLYAD_API void polyad_trace_end(polyad_context *context);

/* Plots, for the page. These two calls do nothing without a trace, and are safe in a codelet. */

/* A plot's title and the names of its axes. Any may be NULL. */
typedef struct polyad_plot {
    const char *title; /* curves with one title share a plot */
    const char *x_name, *y_name;
} polyad_plot;

/*
 * Adds a point to the curve whose name `format` gives. An x that is not beyond the last one starts the curve again. A
 * long curve is thinned to the lowest and highest point of each stretch. The first 256 curves are kept.
 */
POLYAD_API void polyad_trace_point(polyad_context *context, const polyad_plot *plot, double x, double y,
                                   const char *format, ...) __attribute__((format(printf, 5, 6)));

/* On rank 0, plots the first 8 columns of a matrix of reals against the row, at up to 256 evenly spaced rows. */
POLYAD_API void polyad_trace_columns(polyad_context *context, polyad_view matrix, const char *title_format, ...)
    __attribute__((format(printf, 3, 4)));

/*
 * The records themselves. They refer to each other by their places in the log's arrays, and to a name by where it
 * begins in `text`. Times are seconds since the trace began.
 */

#define POLYAD_TRACE_MAX_POINTS 1024

/* Consecutive places in one of the log's arrays. */
typedef struct polyad_trace_range {
    int32_t first, count;
} polyad_trace_range;

/* A worker, or a thread of the caller's on which a small plan ran. */
typedef struct polyad_trace_lane {
    int32_t name, rank;
    polyad_device device; /* POLYAD_DEVICE_AUTO for the caller's */
} polyad_trace_lane;

/* A plan, or a call of polyad_for_each. */
typedef struct polyad_trace_plan {
    int32_t name, rank;
    polyad_trace_range stages, nodes;
} polyad_trace_plan;

/* The nodes between two loop edges, conditions, breaks or barriers. */
typedef struct polyad_trace_stage {
    polyad_trace_range nodes;
    int32_t next[2]; /* the stage that follows if the flag tested here is clear, and if it is set; -1: the end */
} polyad_trace_stage;

/* A node of a plan, however often it ran. */
typedef struct polyad_trace_node {
    int32_t codelet; /* its name */
    int32_t plan, stage;
    int32_t task;  /* within the plan; nodes that were merged share it */
    bool is_fused; /* with the node before it */
    polyad_trace_range operands;
    polyad_trace_range predecessors; /* within its stage */
    double flops, bytes;             /* the codelet's estimate */
} polyad_trace_node;

/* A tile that a node uses. */
typedef struct polyad_trace_operand {
    int32_t parameter, data; /* their names */
    polyad_access access;
    polyad_type type;
    int64_t first_row, rows, columns;
} polyad_trace_operand;

/* One run of a plan. */
typedef struct polyad_trace_run {
    double start, end;
    int32_t plan;
} polyad_trace_run;

/* How a span's times were found. */
typedef enum polyad_trace_timing {
    POLYAD_TIMED_ALONE,
    POLYAD_TIMED_IN_QUEUE,  /* a GPU's task was timed, and shared out by what its nodes took alone in an earlier run */
    POLYAD_TIMED_IN_CAPTURE /* the same, and the task was one captured graph */
} polyad_trace_timing;

/* One run of a node. It comes after those of its predecessors. The spans of a lane do not overlap. */
typedef struct polyad_trace_span {
    double start, end;
    int32_t node, run, lane;
    polyad_trace_timing timing;
} polyad_trace_span;

/* A copy between two memories of a rank, or a message to another rank, until its round of messages was through. */
typedef struct polyad_trace_transfer {
    double start, end;
    int64_t first_row, rows, bytes; /* the first is -1 if the rows are scattered */
    int32_t data, from, to;         /* the names of the data and, for a copy, of the two memories */
    int32_t rank, peer;             /* the peer of a copy is -1 */
    bool only_queued;               /* the copy may have gone on after `end` */
} polyad_trace_transfer;

/* The points from polyad_trace_point or polyad_trace_columns, each as x and y. */
typedef struct polyad_trace_curve {
    int32_t title, x_name, y_name, name;
    int32_t count;
    double points[POLYAD_TRACE_MAX_POINTS][2];
} polyad_trace_curve;

/* All the records, with each array's length. */
typedef struct polyad_trace_log {
    const char *text;
    const polyad_trace_lane *lanes;
    const polyad_trace_plan *plans;
    const polyad_trace_stage *stages;
    const polyad_trace_node *nodes;
    const polyad_trace_operand *operands;
    const int32_t *predecessors; /* nodes */
    const polyad_trace_run *runs;
    const polyad_trace_span *spans;
    const polyad_trace_transfer *transfers;
    const polyad_trace_curve *curves;
    int64_t text_count, lane_count, plan_count, stage_count, node_count, operand_count, predecessor_count, run_count,
        span_count, transfer_count, curve_count;

    int32_t title;
    int32_t ranks;
    double seconds;         /* until it was read */
    double kept_seconds;    /* until it was full, or the same */
    int64_t spans_left_out; /* after that */
    int64_t reserved[16];
} polyad_trace_log;

/* Fills in `log`. Its arrays hold until the context next runs a plan, or until its trace is changed or read again. */
POLYAD_API polyad_status polyad_trace_read(polyad_context *context, polyad_trace_log *log);

#endif
