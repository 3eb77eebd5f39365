/* The lines of an input, for all text formats: one by one for a header, and in parallel for the rest. */
#ifndef IO_TEXT_H
#define IO_TEXT_H

#include "io/input.h"

/* A line that is neither blank nor a comment. */
typedef struct polyad_line {
    int64_t number;      /* from 1 */
    int64_t begin, end;  /* the offsets of its first field and of the end of its last */
    int64_t next_offset; /* where the following line starts */
    int fields;          /* 0: the input has ended */
} polyad_line;

/* Moves to the next such line; a zeroed `line` stands before the first. All that was passed stays in the window. */
polyad_status polyad_text_next_line(polyad_input *input, polyad_line *line);

/* The same, for a format in which lines that start with this mark are comments too. */
polyad_status polyad_text_next_line_after(polyad_input *input, char comment, polyad_line *line);

/* Where that would first stop, or the window's end: for recognising a format. */
const char *polyad_text_first_field(const polyad_input *input, char comment);

/* Fails with POLYAD_ERROR_INPUT, and a message that starts with the input's name and the line. */
polyad_status polyad_text_fail(const polyad_input *input, int64_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

/* Fails likewise, saying that `field` was found in place of what was `expected`. */
polyad_status polyad_text_unexpected(const polyad_input *input, int64_t line, const char *field, const char *expected)
    __attribute__((cold));

/* Reads all of a line's fields as whole numbers. */
polyad_status polyad_text_wholes(const polyad_input *input, const polyad_line *line, const char *expected,
                                 int64_t *values);

/* Reads a line that must be `count` finite numbers. */
polyad_status polyad_text_reals(const polyad_input *input, const polyad_line *line, int64_t count, double *values);

/* Checks the sizes that a header's line declares. */
polyad_status polyad_text_check_sizes(const polyad_input *input, const polyad_line *line, int order,
                                      const int64_t *shape);

/* Whole lines: one job's work. */
typedef struct polyad_chunk {
    int64_t begin, end;
    int64_t first_line, lines;
} polyad_chunk;

/*
 * The chunks that can be reached at once: all of a plain file, or the next few megabytes of a stream. To begin, set
 * the first two members and zero the others. Free `chunks` at the end.
 */
typedef struct polyad_batch {
    int64_t next_offset, next_line; /* where the batch after this one starts */
    polyad_chunk *chunks;
    int64_t count;
    bool last;
} polyad_batch;

/* Moves to the next batch, and counts its lines. */
polyad_status polyad_text_next_batch(polyad_context *context, polyad_input *input, polyad_batch *batch);

/* Parses the text of chunk number `index`. It may be called again for a chunk on which it failed. */
typedef polyad_status polyad_chunk_parser(void *argument, int64_t index, const char *text);

/*
 * Parses a batch in parallel. The failure returned is the first in the input, whichever was met first. `*reached` is
 * the number of chunks up to and including that one, or of all.
 */
polyad_status polyad_text_parse(polyad_context *context, const polyad_input *input, const polyad_batch *batch,
                                polyad_chunk_parser *parser, void *argument, int64_t *reached);

#endif
