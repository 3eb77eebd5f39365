/* The state of a stream of rows. */
#ifndef GRAPHS_QR_STREAM_H
#define GRAPHS_QR_STREAM_H

#include "graphs/qr/plan.h"

enum {
    STREAM_ROWS,
    STREAM_SIDES,
    STREAM_ARRAYS
};

struct polyad_qr_stream {
    polyad_qr_plan *plan;
    polyad_qr_receiver receiver;
    char *own[QR_OWN_COUNT];
    size_t sample_bytes;
    struct progress {
        int64_t held;      /* samples */
        int64_t passed;    /* windows among those that are delivered, while their tree has more batches to come */
        int64_t delivered; /* windows */
        int64_t phase;     /* rows since the last multiple of the stride; those past the window are in none */
        bool has_failed;
    } progress;

    int64_t rows_in_parts;        /* that all ranks have pushed */
    char *carried[STREAM_ARRAYS]; /* on rank 0: those from the beginning of the next window */
};

/* Whether a push can take these arguments now. */
polyad_status polyad_qr_check_push(const polyad_qr_stream *stream, const void *rows, const void *sides, int64_t count);

/* A push whose arguments have been checked. */
polyad_status polyad_qr_take_rows(polyad_qr_stream *stream, const void *rows, const void *sides, int64_t count);

#endif
