/* A run of cp or nmf: one tensor, and the model that was last fitted to it. */
#ifndef CLI_CP_RUN_H
#define CLI_CP_RUN_H

#include <polyad/io.h>

typedef struct cp_run {
    polyad_context *context;
    const char *path;
    bool is_nmf;
    bool keeps_tensor; /* it is needed after the first fit */
    bool described;
    polyad_tensor_file file;
    polyad_tensor_summary summary;
    polyad_cp_options options;
    polyad_tensor_file start;     /* from --init */
    polyad_tensor_labels *labels; /* the file's, which outlast its arrays */
    polyad_cp_model model;
    polyad_cp_report report;
    polyad_cp_cancellation cancellation;
    const char *output; /* where the model went, or NULL */
    double read_seconds, write_seconds;
} cp_run;

/* Reads the tensor and the start, and settles the options. Free the run even if this fails. */
polyad_status begin_cp_run(cp_run *run);

/* Fits a model in place of the last, and writes it to `output` unless that is NULL. */
polyad_status fit_model(cp_run *run, int64_t rank, const char *output);

void free_cp_run(cp_run *run);

#endif
