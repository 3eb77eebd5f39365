/* Tensors and models in files. doc/formats.md describes the formats. Every message names the file. */
#ifndef POLYAD_IO_H
#define POLYAD_IO_H

#include <polyad/planted.h>

/* A line of text with more bytes than this may be refused. */
#define POLYAD_MAX_LINE_BYTES (1 << 20)

typedef struct polyad_read_options {
    int index_base;         /* 0 or 1; with the default, -1, it is 0 if any index is 0 and otherwise 1 */
    bool absent_is_missing; /* a sparse file then gives POLYAD_OBSERVED, and its values may be NaN */
    int64_t reserved[16];
} polyad_read_options;

POLYAD_API void polyad_read_options_init(polyad_read_options *options);

/* What was read from a file. It owns the arrays. */
typedef struct polyad_tensor_file {
    polyad_tensor tensor; /* in the file's order, with its duplicates and its index base */
    const char *format;   /* "frostt", "npy" or "matrix-market" */
    char *lines;          /* from polyad_places_read: each entry's own text, ended by a zero byte */
    void *memory;         /* holds the tensor's arrays, */
    void *mapping;        /* unless this does: the file itself, which must not be changed meanwhile */
    int64_t mapped_bytes;
    int64_t reserved[14];
} polyad_tensor_file;

/*
 * Reads a tensor from a file or pipe, gzipped or not; the path "-" is standard input. The format is told from the
 * content. `options` may be NULL. On failure `file` is zeroed, and the message names the first bad line.
 */
POLYAD_API polyad_status polyad_tensor_read(polyad_context *context, const char *path,
                                            const polyad_read_options *options, polyad_tensor_file *file);

/*
 * Likewise reads places for polyad_cp_predict: lines of indices inside the model's shape, with or without a value. A
 * file of another format must have the model's shape, and gives its entries if sparse, its missing values if dense.
 */
POLYAD_API polyad_status polyad_places_read(polyad_context *context, const char *path,
                                            const polyad_read_options *options, const polyad_cp_model *model,
                                            polyad_tensor_file *file);

/* Frees the arrays and lines, and keeps the rest: the format, shape and counts. It may be called again. */
POLYAD_API void polyad_tensor_file_free(polyad_tensor_file *file);

/* What a model file remembers of the data that the model was fitted to. */
typedef struct polyad_model_origin {
    bool zero_based; /* the data called the first row of each factor 0 */
    int64_t reserved[16];
} polyad_model_origin;

/*
 * Writes a NumPy .npz file. Equal models give equal bytes. An earlier file is replaced only once the new one is whole
 * and on the disk. `origin` may be NULL.
 */
POLYAD_API polyad_status polyad_cp_model_write(const char *path, const polyad_cp_model *model,
                                               const polyad_model_origin *origin);

/*
 * Reads such a file, or any .npz with real arrays factor0, factor1, ... The model is POLYAD_F32 if all of them are,
 * and otherwise POLYAD_F64. Free it with polyad_cp_model_free; on failure it is zeroed. `origin` may be NULL.
 */
POLYAD_API polyad_status polyad_cp_model_read(const char *path, polyad_cp_model *model, polyad_model_origin *origin);

/*
 * Writes a planted tensor of which no piece has been taken, with the same care for an earlier file: a dense one as
 * .npy, and another as FROSTT text. Stores the number of entries written.
 */
POLYAD_API polyad_status polyad_planted_write(polyad_context *context, const char *path, polyad_planted *planted,
                                              int64_t *entries);

/* Fails if a file could not be written at `path`, so that a long run need not find out last. It leaves no trace. */
POLYAD_API polyad_status polyad_check_writable(const char *path);

#endif
