/* One run of polyad qr. */
#ifndef CLI_QR_RUN_H
#define CLI_QR_RUN_H

#include "cli/report.h"

#include <polyad/qr_io.h>

typedef struct qr_run {
    polyad_context *context;
    const char *path;
    polyad_row_file stream, sides, steering;
    polyad_qr_options options;
    char *steering_rows, *piece, *side_piece;
    int64_t piece_rows;
    polyad_qr_plan *plan;
    polyad_qr_stream *factoring;
    polyad_qr_file *output;
    int64_t windows, non_finite, rank_min, rank_max;
    phases seconds;
} qr_run;

polyad_status report_qr(const qr_run *run);

#endif
