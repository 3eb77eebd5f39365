/* What subcommands print: results on standard output, and the rest on standard error. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include <jansson.h>
#include <polyad/io.h>
#include <stdio.h>

/* Where a label's value starts in a report. */
#define LABEL "%-14s"

/* Prints a line unless --quiet is given. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints a line whether or not it is. */
void warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Shows a line that the next replaces: only on a terminal, and at most ten times a second. */
void show_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));
void clear_progress(void);

/* The ending of a noun that follows `count`. */
const char *plural(int64_t count);

bool is_dense(const polyad_tensor *tensor);

/* Passes on a reader's doubt, if it has one. */
void warn_of_doubt(const char *path, const char *doubt);

/* Takes the status of writing a checkpoint. Of failures in a row, only the first is told. */
void warn_of_lost_checkpoint(polyad_status status);

/* The lines on the shape and the labels. */
void describe_shape(FILE *stream, const polyad_tensor_file *file);
json_t *labelled_modes_json(const polyad_tensor_file *file);

/* Says what was read. */
void describe_tensor(FILE *stream, const polyad_tensor_file *file, const polyad_tensor_summary *summary);

/* The same as a JSON object, for a subcommand to add its own keys to. */
json_t *tensor_json(const char *path, const polyad_tensor_file *file, const polyad_tensor_summary *summary);

/* A number that is not finite becomes null. */
json_t *json_finite(double value);
json_t *json_reals(const double *values, int64_t count);

json_t *json_integers(const int64_t *values, int count);

/* JSON is UTF-8, and a file name need not be. One that is not gets question marks for its bytes beyond ASCII. */
json_t *json_path(const char *path);

/* Takes two objects, and gives one with the keys of both. An object that is NULL means that memory ran out. */
json_t *join_json(json_t *object, json_t *more);

/* Joins two objects, prints the result and frees it. */
polyad_status print_json(json_t *object, json_t *more);

/* Without taking the stream's lock. -0 becomes 0. */
void put_number(FILE *stream, double value, int digits);

/* Fails if anything could not be written to standard output. Call it straight after writing, while errno says why. */
polyad_status flush_results(void);

#endif
