/* What the QR benchmarks share: a stream from a file, and timing polyad on it. */
#ifndef BENCH_QR_STREAM_H
#define BENCH_QR_STREAM_H

#include "bench/words.h"

struct workload {
    polyad_qr_options options;
    int64_t rows, element_bytes;
    char *elements, *sides; /* the sides are NULL without --rhs */
};

/* `words` are the operand and the options of `polyad qr`. */
struct workload read_workload(char **words);

void free_workload(struct workload *workload);

const char *row_of(const struct workload *workload, int64_t row);
const char *sides_of(const struct workload *workload, int64_t row);

struct timing {
    double seconds; /* for a window, in the fastest of several pushes of whole batches */
    polyad_qr_report report;
};

struct timing time_polyad(polyad_context *context, const struct workload *workload);

#endif
