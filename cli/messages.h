/* Notes, warnings and progress, on standard error. */
#ifndef CLI_MESSAGES_H
#define CLI_MESSAGES_H

#include <polyad/status.h>

/* Prints a line unless --quiet is given. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints a line whether or not it is. */
void warning(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Shows a line that the next replaces: only on a terminal, and at most ten times a second. */
void show_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));
void clear_progress(void);

/* The ending of a noun that follows `count`. */
const char *plural(int64_t count);

/* Passes on a reader's doubt, if it has one. */
void warn_of_doubt(const char *path, const char *doubt);

/* Takes the status of writing a checkpoint. Of failures in a row, only the first is told. */
void warn_of_lost_checkpoint(polyad_status status);

#endif
