/* The parts that several subcommands have in their reports, as text and as JSON. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "cli/json.h"
#include "cli/messages.h"

#include <polyad/io.h>
#include <stdio.h>

/* Where a label's value starts in a report. */
#define LABEL "%-14s"

bool is_dense(const polyad_tensor *tensor);

/* The lines on the shape and the labels. */
void describe_shape(FILE *stream, const polyad_tensor_file *file);
json_t *labelled_modes_json(const polyad_tensor_file *file);

/* Says what was read. */
void describe_tensor(FILE *stream, const polyad_tensor_file *file, const polyad_tensor_summary *summary);

/* The same as a JSON object, for a subcommand to add its own keys to. */
json_t *tensor_json(const char *path, const polyad_tensor_file *file, const polyad_tensor_summary *summary);

/* The line on the device. */
void print_placement(const polyad_context *context, const polyad_placement *placement, polyad_type precision);

/* The line on the MPI ranks, if there are several. */
void print_ranks(const polyad_context *context);

/* The keys for those two. */
json_t *placement_json(const polyad_context *context, const polyad_placement *placement, polyad_type precision);

/* The seconds that every solver reports. */
typedef struct phases {
    double read, prepare, solve, write;
} phases;

void print_phases(phases seconds);

/* The key "seconds", with those and with the keys of `more`, which it takes. */
json_t *seconds_json(phases seconds, json_t *more);

/* Without taking the stream's lock. -0 becomes 0. */
void put_number(FILE *stream, double value, int digits);

/* Fails if anything could not be written to standard output. Call it straight after writing, while errno says why. */
polyad_status flush_results(void);

#endif
