/* The bytes of a file being written, gzipped or not. After a failure nothing more is put, and the end reports it. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include <polyad/io.h>
#include <zlib.h>

typedef struct polyad_output {
    gzFile stream;
    int descriptor;
    int index; /* of the file, among those written together */
    int error; /* errno, from the first failure */
    bool is_draft;
    int64_t passed; /* bytes that the stream has been given */
    size_t held;    /* and that wait here, since a call to it takes longer than spelling a number */
    char bytes[1 << 14];
} polyad_output;

static inline int64_t polyad_output_position(const polyad_output *output)
{
    return output->passed + (int64_t)output->held;
}

/* It runs in the C locale. A failure's message gives only the cause. */
typedef polyad_status polyad_output_writer(polyad_output *output, const void *content);

/* Replaces a file as polyad_replace_file does. A path that ends in .gz is gzipped, and "-" is standard output. */
polyad_status polyad_output_write(const char *path, polyad_output_writer *writer, const void *content);

/* The same for files that belong together. */
polyad_status polyad_output_write_all(const char *const *paths, int count, polyad_output_writer *writer,
                                      const void *content);

/* Fails if a plain file of this size would fill the disk, as a slip in a shape can. */
polyad_status polyad_output_require_room(const polyad_output *output, double bytes);

void polyad_put(polyad_output *output, const void *bytes, size_t count);

/* For up to a few thousand bytes. */
void polyad_put_text(polyad_output *output, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* With the digits that give the same double back, and then the character `after`. */
void polyad_put_real(polyad_output *output, double value, char after);

/* An unsigned number of 4 or 8 bytes, or a double, in the machine's byte order. */
void polyad_put_word(polyad_output *output, int bytes, int64_t value);
void polyad_put_double(polyad_output *output, double value);

/* A line of sizes. */
void polyad_put_shape(polyad_output *output, int order, const int64_t *shape);

/* A line for each row of a matrix in C order. */
void polyad_put_rows(polyad_output *output, const void *values, polyad_type type, int64_t rows, int64_t columns);

/* A dense tensor's values in Fortran order: a line for each, or as doubles. */
polyad_status polyad_put_column_lines(polyad_context *context, polyad_output *output, const polyad_tensor *dense);
polyad_status polyad_put_column_doubles(polyad_output *output, const polyad_tensor *dense);

/* A line for each entry of a sparse tensor: the indices from 1, and the value with so many digits. */
polyad_status polyad_put_entry_lines(polyad_context *context, polyad_output *output, const polyad_tensor *sparse,
                                     int digits);

#endif
