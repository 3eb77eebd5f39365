/* The files of a sliding QR, read and written in memory that does not grow with them. Every message names the file. */
#ifndef POLYAD_QR_IO_H
#define POLYAD_QR_IO_H

#include <polyad/io.h>
#include <polyad/qr.h>

/*
 * A matrix, real or complex, that is read some rows at a time. A vector is one column. A .npy file is streamed, and
 * one of any other format is held in memory.
 */
typedef struct polyad_row_file {
    int64_t rows, columns;
    bool is_vector, is_complex;
    bool is_dealt; /* by rank 0, to the others */
    struct polyad_row_reader *reader;
    const char *doubt; /* as in polyad_tensor_file */
    int64_t reserved[7];
} polyad_row_file;

/* A file or pipe, gzipped or not; "-" is standard input. Fortran order needs a plain file. Close it in any case. */
POLYAD_API polyad_status polyad_row_file_open(const char *path, polyad_row_file *file);

/* The same with options, which may be NULL. */
POLYAD_API polyad_status polyad_row_file_open_as(const char *path, const polyad_read_options *options,
                                                 polyad_row_file *file);

/* Frees the reader, and keeps the shape. It may be called again. */
POLYAD_API void polyad_row_file_close(polyad_row_file *file);

/* Reads `count` more rows as POLYAD_F64 or POLYAD_F32. A real file can be read as complex. NaN and infinity pass. */
POLYAD_API polyad_status polyad_row_file_read(polyad_row_file *file, int64_t count, polyad_type type, bool as_complex,
                                              void *rows);

/*
 * Opens it collectively on the context's ranks. Only rank 0 needs the file. If there are several, it keeps a dense
 * matrix of another format than .npy in a temporary file in TMPDIR. `options` may be NULL.
 */
POLYAD_API polyad_status polyad_row_file_open_parts(polyad_context *context, const char *path,
                                                    const polyad_read_options *options, polyad_row_file *file);

/*
 * Reads such a file collectively. The next `count` rows are cut evenly among the ranks, in order; each gets its own and
 * their number.
 */
POLYAD_API polyad_status polyad_row_file_read_part(polyad_context *context, polyad_row_file *file, int64_t count,
                                                   polyad_type type, bool as_complex, void *rows, int64_t *own_count);

/* A NumPy .npz file of results, as doc/qr.md describes. Until it is committed they wait in unnamed files beside it. */
typedef struct polyad_qr_file polyad_qr_file;

/* What a file of results must know beyond the plan's options. */
typedef struct polyad_qr_file_shape {
    int64_t windows;
    bool side_is_vector, steering_is_vector; /* there is one, and its results get no axis for that */
    int64_t reserved[8];
} polyad_qr_file_shape;

/* For what a plan with these options delivers. Fails if the disk has no room for it. */
POLYAD_API polyad_status polyad_qr_file_create(const char *path, const polyad_qr_options *options,
                                               const polyad_qr_file_shape *shape, polyad_qr_file **file);

/* Adds the next window's results, as a receiver gets them. */
POLYAD_API polyad_status polyad_qr_file_append(polyad_qr_file *file, const polyad_qr_window *window);

/*
 * For several ranks: only rank 0 gives a path, and commits. The others give NULL, and keep their windows in memory
 * until this collective call puts them after rank 0's, in the order of the ranks.
 */
POLYAD_API polyad_status polyad_qr_file_gather(polyad_context *context, polyad_qr_file *file);

/* After the last window. An earlier file is replaced only once the new one is whole and on the disk. */
POLYAD_API polyad_status polyad_qr_file_commit(polyad_qr_file *file);

/* Frees it. Unless it was committed, nothing has changed at its path. */
POLYAD_API void polyad_qr_file_destroy(polyad_qr_file *file);

#endif
