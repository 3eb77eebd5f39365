/* What the QR benchmarks share: a made-up stream, and timing polyad on it. */
#ifndef BENCH_QR_STREAM_H
#define BENCH_QR_STREAM_H

#include "bench/require.h"

struct workload {
    int columns, window, rank;
    bool is_complex;
    int64_t rows;
    double *elements;
};

/* Fills in the elements: random combinations of `rank` random rows. Free them with polyad_free. */
void make_stream(struct workload *workload);

polyad_qr_options options_for(const struct workload *workload);

struct timing {
    double seconds; /* for a window, in the fastest of several pushes of whole batches */
    polyad_qr_report report;
};

struct timing time_polyad(polyad_context *context, const struct workload *workload, const polyad_qr_options *options);

#endif
