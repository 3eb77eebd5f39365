/*
 * The triangular factor and the rank of every window of a stream of rows. Window k is the matrix A of rows k * stride
 * to k * stride + window - 1, and RᴴR = A[:, permutation]ᴴ A[:, permutation]. doc/qr.md is the manual.
 *
 * An element is one scalar of the options' type, or two for complex data: the real part and then the imaginary one.
 * Matrices are stored row after row, and their strides count elements.
 */
#ifndef POLYAD_QR_H
#define POLYAD_QR_H

#include <polyad/context.h>
#include <polyad/memory.h>

#define POLYAD_QR_MAX_COLUMNS 16384 /* also of right-hand sides, and of steering vectors */
#define POLYAD_QR_MAX_WINDOW (1 << 26)

/* How the windows share their work. */
typedef enum polyad_qr_method {
    POLYAD_QR_AUTO,  /* the fastest of tree, block and plain */
    POLYAD_QR_TREE,  /* factors what a run of windows shares, then what each half of them shares, and so on */
    POLYAD_QR_BLOCK, /* factors what a run of windows shares, and adapts that to each */
    POLYAD_QR_GRAM,  /* sums AᴴA by the tree, then Cholesky: it squares the condition number, and has no Q */
    POLYAD_QR_PLAIN  /* each window from scratch */
} polyad_qr_method;

/* "auto", "tree", "block", "gram" or "plain"; "unknown" for anything else. */
POLYAD_API const char *polyad_qr_method_name(polyad_qr_method method);

/* One window's results. They hold until the callback returns. */
typedef struct polyad_qr_window {
    int64_t index; /* from 0 */
    /* False if it holds NaN or infinity, or its norm overflows. The rank is then 0, and the matrices are NaN. */
    bool finite;
    /* With pivoting, how many singular values are above the threshold. Without, only how many diagonal entries are. */
    int64_t rank;
    const int32_t *permutation; /* column j of R stands for the stream's column permutation[j] */

    const void *r; /* columns by columns, upper triangular, with a real diagonal that is not negative */
    int64_t r_stride;

    /* These are NULL unless the options ask for them. Their rows have `columns` elements, and are `stride` apart. */
    const void *q;         /* a row for each of the window's, with A[:, permutation] = QR */
    const void *solutions; /* a row for each right-hand side b: the shortest x that minimises |Ax - b| */
    const void *weights;   /* a row for each steering vector s: (AᴴA)⁺s */
    int64_t stride;
    int64_t reserved[8];
} polyad_qr_window;

/* A matrix where it was computed. With OpenCL the address is a cl_mem, and the matrix begins `offset` bytes into it. */
typedef struct polyad_qr_array {
    void *address; /* NULL unless the options ask for it */
    size_t offset;
    int64_t stride;
} polyad_qr_array;

/* The results of consecutive windows, each under the one before. They hold for the work that is put in the queue. */
typedef struct polyad_qr_batch {
    int64_t first, count;
    void *queue;            /* a cudaStream_t or cl_command_queue that they are ready in; NULL in the host's memory */
    polyad_qr_array labels; /* a row of int32_t for each window: its rank, whether it is finite, and its permutation */
    polyad_qr_array r, q;
    polyad_qr_array vectors; /* for each window its solutions, and then its weights */
    int64_t reserved[8];
} polyad_qr_batch;

/* The shape of the windows, and what is computed for each. A value before a colon or semicolon is the default. */
typedef struct polyad_qr_options {
    int64_t columns, window; /* these two have no default; a window may have fewer rows than columns */
    int64_t stride;          /* 1 */
    polyad_type type;        /* POLYAD_F64 (the default) or POLYAD_F32 */
    bool is_complex;

    bool pivot;            /* reveal the rank */
    double rank_tolerance; /* as a share of the largest singular value; -1: max(window, columns) times epsilon */
    double noise_floor;    /* an absolute threshold in place of that; -1: none */
    bool recompute_norms;  /* at every pivot; by default they are downdated until they cancel */

    bool with_r; /* true; without it R is computed, but is not handed over or fetched from a GPU */
    bool with_q;
    int64_t right_hand_sides;
    int64_t steering_count;
    const void *steering; /* so many rows of `columns` elements, which the plan copies */
    double loading;       /* everything is computed for AᴴA + loading I; not with Q */

    /* A window is delivered at the latest by the push that brings so many rows after its last; -1: what is fastest. */
    int64_t max_latency;
    polyad_qr_method method;
    int64_t shared_windows;  /* p, the most that share one factor; 0: chosen */
    int64_t adapted_windows; /* q, the most that are finished at a time; 0: chosen */
    bool on_device;          /* leave the results where they were computed, for `receive_batch` */
    int64_t stream_rows;     /* about how long a stream is, if known: it steers the device and the size of batches */
    int64_t reserved[24];
} polyad_qr_options;

/* Fills in the defaults. */
POLYAD_API void polyad_qr_options_init(polyad_qr_options *options);

/* A plan holds the graph and its working memory. Any number of streams can share it, if they take turns. */
typedef struct polyad_qr_plan polyad_qr_plan;

/* Checks and copies the options, chooses the method and the device, and makes the graph. */
POLYAD_API polyad_status polyad_qr_plan_create(polyad_context *context, const polyad_qr_options *options,
                                               polyad_qr_plan **plan);

/* Frees the plan. Destroy its streams first. */
POLYAD_API void polyad_qr_plan_destroy(polyad_qr_plan *plan);

/* What a plan has chosen. */
typedef struct polyad_qr_report {
    polyad_qr_method method; /* never AUTO */
    int64_t shared_windows, adapted_windows;
    int64_t latency;       /* in rows */
    int64_t working_bytes; /* one stream's rows, the shared factors, and one worker's workspace */
    int64_t output_bytes;  /* the results that wait to be delivered */
    polyad_placement placement;
    int64_t reserved[16];
} polyad_qr_report;

/* The plan's own report, which lasts as long as the plan. */
POLYAD_API const polyad_qr_report *polyad_qr_plan_report(const polyad_qr_plan *plan);

/*
 * Where a stream's results go. Either callback may be NULL. They are called in the order of the windows, one at a time,
 * during a push, flush or finish, and maybe on a worker's thread. They must not use a stream of the same plan. A
 * failure, from polyad_fail, is returned by that call; to stop a stream, fail with POLYAD_CANCELLED.
 */
typedef struct polyad_qr_receiver {
    polyad_status (*receive)(void *user, const polyad_qr_window *window); /* not with `on_device` */
    void *user;
    polyad_status (*receive_batch)(void *user, const polyad_qr_batch *batch);
    int64_t reserved[8];
} polyad_qr_receiver;

/* The rows that later windows still need, and the count of those that were delivered. */
typedef struct polyad_qr_stream polyad_qr_stream;

/* Makes an empty stream. The receiver is copied. */
POLYAD_API polyad_status polyad_qr_stream_create(polyad_qr_plan *plan, const polyad_qr_receiver *receiver,
                                                 polyad_qr_stream **stream);

/* Frees the stream. Windows that were not delivered are dropped, so finish it first. */
POLYAD_API void polyad_qr_stream_destroy(polyad_qr_stream *stream);

/*
 * Adds `count` rows of `columns` elements, without gaps, and as many of `right_hand_sides` elements in `sides`, which
 * is otherwise NULL. They are copied. After a failure other than of its arguments, a stream can only be finished.
 */
POLYAD_API polyad_status polyad_qr_push(polyad_qr_stream *stream, const void *rows, const void *sides, int64_t count);

/*
 * The same for a stream that is spread over the context's ranks, in place of polyad_qr_push. It is collective: the
 * ranks' rows, in the order of the ranks, come next in the stream, and any rank may have none. Each window goes to the
 * receiver of the rank with its last row. On several ranks that happens during the call, so parts should be long.
 */
POLYAD_API polyad_status polyad_qr_push_part(polyad_qr_stream *stream, const void *rows, const void *sides,
                                             int64_t count);

/* Delivers every window that is complete, at the cost of a whole batch. The stream can go on. */
POLYAD_API polyad_status polyad_qr_flush(polyad_qr_stream *stream);

/* Flushes, and fails if the stream was shorter than the window. In any case it is then empty, and can begin again. */
POLYAD_API polyad_status polyad_qr_finish(polyad_qr_stream *stream);

#endif
