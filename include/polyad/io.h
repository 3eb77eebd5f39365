/* Tensors and models in files. doc/formats.md describes the formats. Every message names the file. */
#ifndef POLYAD_IO_H
#define POLYAD_IO_H

#include <polyad/labels.h>
#include <polyad/planted.h>

/* A line of text with more bytes than this may be refused. */
#define POLYAD_MAX_LINE_BYTES (1 << 20)

/* The names that a table gave to the indices of its modes. */
typedef struct polyad_tensor_labels {
    polyad_labels *modes[POLYAD_MAX_ORDER]; /* NULL for a mode without any */
} polyad_tensor_labels;

/* For labels that were taken out of a file. NULL is allowed. */
POLYAD_API void polyad_tensor_labels_free(polyad_tensor_labels *labels);

/*
 * Puts the rows of a model, whose labels are `own`, in the order of the labels `wanted`. Where a mode of the model
 * lacks one of those, it is left as it is, or if its bit is set in `strict_modes`, the call fails. Either may be NULL.
 */
POLYAD_API polyad_status polyad_cp_model_align(polyad_cp_model *model, const polyad_tensor_labels *own,
                                               const polyad_tensor_labels *wanted, uint32_t strict_modes);

/* Of a file that lists values without their indices. */
typedef enum polyad_element_order {
    POLYAD_ORDER_OF_FORMAT,
    POLYAD_ORDER_ROW,   /* the last index runs fastest */
    POLYAD_ORDER_COLUMN /* the first does */
} polyad_element_order;

/* Whether the first row of a table holds names. */
typedef enum polyad_table_header {
    POLYAD_HEADER_AUTO,
    POLYAD_HEADER_PRESENT,
    POLYAD_HEADER_ABSENT
} polyad_table_header;

/* How to read a file, where its content does not settle that. */
typedef struct polyad_read_options {
    int index_base;         /* 0 or 1; with the default, -1, it is 0 if any index is 0 and otherwise 1 */
    bool absent_is_missing; /* a sparse file then gives POLYAD_OBSERVED, and its values may be NaN */
    const char *format;     /* a name from doc/formats.md; NULL: told from the content */
    const char *array;      /* which to take from a .npz or MATLAB file that has several */
    const char *columns;  /* of a table: names, numbers from 1 or ranges such as 2:9, with commas between; NULL: all */
    const int64_t *shape; /* NULL, or for PLANC's and FROSTT's files, which store none: sizes, ended by a 0 */
    const polyad_tensor_labels *labels; /* for places: the model's, by which they are then named */
    polyad_element_order element_order; /* for Tensor Toolbox text */
    polyad_table_header header;
    int64_t reserved[10];
} polyad_read_options;

/* Fills in the defaults. */
POLYAD_API void polyad_read_options_init(polyad_read_options *options);

/* What was read from a file. It owns the arrays. */
typedef struct polyad_tensor_file {
    polyad_tensor tensor; /* in the file's order, with its duplicates and its index base */
    const char *format;   /* a name from doc/formats.md, such as "frostt", "npy" or "matrix-market" */
    char *lines;          /* from polyad_places_read: each entry's own text, ended by a zero byte */
    void *memory;         /* holds the tensor's arrays, */
    void *mapping;        /* unless this does: the file itself, which must not be changed meanwhile */
    int64_t mapped_bytes;
    polyad_cp_model *model;       /* in place of the tensor, from the calls that read models */
    polyad_tensor_labels *labels; /* or NULL */
    const char *doubt;            /* NULL, or a warning that names another way to read the file */
    const int64_t *line_numbers;  /* of the entries in text, if absent ones are missing; or NULL */
    int64_t replaced;             /* ratings that a later one of the same pair replaced */
    uint32_t labelled_modes;      /* bit n set: it has labels for mode n */
    bool rounded;                 /* it has integers of 2^53 or more, which a double may not hold exactly */
    bool skipped_columns;         /* ratings have further columns, such as times */
    bool has_biases; /* the model is a recommender's: its last column is the biases, weighted by the mean */
    char separator;  /* between the fields of `lines` */
    int64_t reserved[8];
} polyad_tensor_file;

/*
 * Reads a tensor from a file or pipe, gzipped or not; the path "-" is standard input. The format is told from the
 * content. `options` may be NULL. On failure `file` is zeroed, and the message names the first bad line.
 */
POLYAD_API polyad_status polyad_tensor_read(polyad_context *context, const char *path,
                                            const polyad_read_options *options, polyad_tensor_file *file);

/*
 * The same on several ranks, collectively: each gets the whole tensor's description and a part for polyad_cp. `grid` is
 * NULL or as in polyad_cp_options. Only rank 0 gets labels and doubts. It may use temporary files in TMPDIR.
 */
POLYAD_API polyad_status polyad_tensor_read_part(polyad_context *context, const char *path,
                                                 const polyad_read_options *options, const int *grid,
                                                 polyad_tensor_file *file);

/*
 * Likewise reads places for polyad_cp_predict: lines of indices inside the model's shape, with or without a value. A
 * file of another format must have the model's shape, and gives its entries if sparse, its missing values if dense.
 */
POLYAD_API polyad_status polyad_places_read(polyad_context *context, const char *path,
                                            const polyad_read_options *options, const polyad_cp_model *model,
                                            polyad_tensor_file *file);

/* Likewise reads a CP model in any format, with its labels. The tensor holds only the shape and the index base. */
POLYAD_API polyad_status polyad_model_file_read(const char *path, polyad_tensor_file *file);

/* Reads whichever of the two the file holds. */
POLYAD_API polyad_status polyad_file_read(polyad_context *context, const char *path, const polyad_read_options *options,
                                          polyad_tensor_file *file);

/*
 * Fails, naming both lines, if two lines of a file with `line_numbers` give the same place. It is slow: call it to
 * explain why a tensor was refused. The message does not name the file.
 */
POLYAD_API polyad_status polyad_tensor_file_find_repeat(const polyad_tensor_file *file);

/* Frees all that the file owns, and keeps the rest: the format, shape and counts. It may be called again. */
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
 * Reads such a file, any .npz with real arrays factor0, factor1, ..., or a model in another format. It is POLYAD_F32
 * if all its factors are, and otherwise POLYAD_F64. Free it with polyad_cp_model_free; on failure it is zeroed.
 * `origin` may be NULL.
 */
POLYAD_API polyad_status polyad_cp_model_read(const char *path, polyad_cp_model *model, polyad_model_origin *origin);

/*
 * Writes a planted tensor of which no piece has been taken, with the same care for an earlier file: a dense one as
 * .npy, and another as FROSTT text. Stores the number of entries written.
 */
POLYAD_API polyad_status polyad_planted_write(polyad_context *context, const char *path, polyad_planted *planted,
                                              int64_t *entries);

/* How to write a tensor or a model. The defaults are all zeros. */
typedef struct polyad_write_options {
    const char *format;                 /* a name from doc/formats.md; NULL: told from the path's ending */
    const polyad_tensor_labels *labels; /* or NULL */
    bool zero_based;                    /* of a model: as in its origin */
    bool absent_is_missing;             /* of a dense tensor: a sparse format lists its zeros, and leaves out its NaN */
    bool has_biases;                    /* of a model in CSV: as in polyad_tensor_file */
    bool allow_loss;                    /* leave out labels or a shape that the format cannot hold, and do not fail */
    int64_t reserved[16];
} polyad_write_options;

/* Fills in the defaults. */
POLYAD_API void polyad_write_options_init(polyad_write_options *options);

/*
 * Writes a tensor so that it reads back with the same shape, values and labels, or fails and names what would be lost.
 * Earlier files get the same care as from polyad_cp_model_write. A path that ends in .gz is gzipped, and "-" is
 * standard output. `options` may be NULL, and so may `format`, which gets the format's name.
 */
POLYAD_API polyad_status polyad_tensor_write(polyad_context *context, const char *path, const polyad_tensor *tensor,
                                             const polyad_write_options *options, const char **format);

/* The same for a model. */
POLYAD_API polyad_status polyad_cp_model_export(const char *path, const polyad_cp_model *model,
                                                const polyad_write_options *options, const char **format);

/* Room for the text of any number, and for what is overwritten after it. */
#define POLYAD_REAL_BYTES 32

/*
 * Spells a number as printf's %.*g does in the C locale, with 1 to 17 digits, but much sooner. NaN has no sign. The
 * text is ended by a zero byte, and its length is returned.
 */
POLYAD_API size_t polyad_spell_real(double value, int digits, char *text);

/* Fails if a file could not be written at `path`, so that a long run need not find out last. It leaves no trace. */
POLYAD_API polyad_status polyad_check_writable(const char *path);

/* The same for a .npz file. It also fails if the name would pass for another format's, such as .csv or .gz. */
POLYAD_API polyad_status polyad_check_npz_path(const char *path);

#endif
