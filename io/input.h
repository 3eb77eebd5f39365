/* The bytes of a file or pipe, gzipped or not, seen through a window that moves forward. */
#ifndef IO_INPUT_H
#define IO_INPUT_H

#include <limits.h>
#include <polyad/io.h>
#include <zlib.h>

/* So many newlines follow all bytes handed out: a last line always ends, and a scanner can load whole words. */
#define POLYAD_INPUT_PADDING 16

typedef struct polyad_input {
    const char *name; /* for messages */
    gzFile stream;
    int descriptor;
    int64_t file_bytes; /* the size of a plain file, which can also be read out of order; otherwise 0 */
    char *window;
    int64_t begin, end; /* the offsets in the input that the window holds */
    int64_t capacity;
    bool ended;                          /* nothing follows the window */
    const struct polyad_cell_sink *sink; /* if the input must not be held whole: where a dense tensor's pieces go */
    struct polyad_dealer *dealer;        /* if, besides, other ranks are waiting to take their parts */
} polyad_input;

/* What messages call it. */
const char *polyad_input_name(const char *path);

/* Opens `path`, or standard input for "-", with its first bytes in the window. Close it even if this fails. */
polyad_status polyad_input_open(polyad_input *input, const char *path);
void polyad_input_close(polyad_input *input);

/* Reads on until the window reaches the offset `end`, or the input ends. The window may move in memory. */
polyad_status polyad_input_extend(polyad_input *input, int64_t end);

/* Reads on to the end, so that the window holds all that has not been dropped. */
polyad_status polyad_input_load(polyad_input *input);

/* Forgets the bytes before `offset`. */
void polyad_input_drop(polyad_input *input, int64_t offset);

/* Copies `count` bytes of a plain file, and the padding, to `bytes`. Any thread may call it. */
polyad_status polyad_input_copy(const polyad_input *input, int64_t offset, int64_t count, char *bytes);

/* Fails for want of the little memory that reading itself needs. */
polyad_status polyad_input_out_of_memory(const polyad_input *input);

/* Fails with POLYAD_ERROR_INPUT, and a message that starts with the input's name. */
polyad_status polyad_input_fail(const polyad_input *input, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* Whether the first bytes are these, which are at most as many as the padding. */
bool polyad_input_starts_with(const polyad_input *input, const char *magic);

typedef struct polyad_path {
    char text[PATH_MAX];
} polyad_path;

/* The length of a path without a last ".gz". */
size_t polyad_unpacked_length(const char *path);

/* Whether a path has one of these endings, in any case and before any ".gz". Blanks separate them. */
bool polyad_has_ending(const char *path, const char *endings);

/* polyad_for_each; but a context may be NULL, as it is for models and rows, and this thread then does all the jobs. */
polyad_status polyad_input_for_each(polyad_context *context, const char *name, int64_t count, double bytes,
                                    polyad_job *job, void *argument);

static inline const char *polyad_input_at(const polyad_input *input, int64_t offset)
{
    return input->window + (offset - input->begin);
}

#endif
