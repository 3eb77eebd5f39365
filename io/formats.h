/* What a file format supplies. To add one, write its file, declare it here and list it in formats.c. */
#ifndef IO_FORMATS_H
#define IO_FORMATS_H

#include "io/input.h"

/* What the caller will do with a file. Some files can be read in more than one way. */
typedef enum polyad_purpose {
    POLYAD_FOR_TENSOR,
    POLYAD_FOR_MODEL,
    POLYAD_FOR_EITHER,
    POLYAD_FOR_ROWS /* of a stream: a matrix or vector, which may be complex and hold infinity */
} polyad_purpose;

typedef struct polyad_read_request {
    polyad_context *context; /* or NULL: this thread does all the work */
    polyad_input *input;
    polyad_read_options options;
    const polyad_cp_model *model; /* if not NULL, places in it are wanted: a format may read those, with their lines */
    polyad_purpose purpose;
    bool allows_biases; /* for a model: it may be a recommender's */
    bool *is_complex;   /* for rows: set if each value has a real and an imaginary part, side by side */
} polyad_read_request;

/* Either a tensor or a model, which has been checked. */
typedef struct polyad_write_request {
    polyad_context *context;
    const char *path;
    polyad_write_options options;
    const polyad_tensor *tensor;
    const polyad_tensor_summary *summary; /* of the tensor that the caller gave */
    const polyad_cp_model *model;         /* with its weights */
} polyad_write_request;

typedef polyad_status polyad_writer(const polyad_write_request *request);

typedef struct polyad_format {
    const char *name;
    const char *endings;       /* of the paths that are written in it, with blanks between them */
    const char *model_endings; /* NULL: the same */
    /* Judges by the first bytes, which are in the window. NULL: it is only chosen by name, or by another format. */
    bool (*recognises)(const polyad_input *input);
    /* Fills in a tensor or a model, and may change the format's name. The caller frees the file if this fails. */
    polyad_status (*read)(const polyad_read_request *request, polyad_tensor_file *file);
    polyad_writer *write_sparse, *write_dense, *write_model; /* NULL for what it cannot hold */
    bool only_matrices;
    bool keeps_tensor_labels, keeps_model_labels;
    bool needs_a_path; /* it cannot be gzipped as it is written, or go to standard output */
} polyad_format;

extern const polyad_format polyad_bin_format;
extern const polyad_format polyad_blco_format;
extern const polyad_format polyad_coordinates_format;
extern const polyad_format polyad_csv_format;
extern const polyad_format polyad_factors_format;
extern const polyad_format polyad_foreign_format;
extern const polyad_format polyad_frostt_format;
extern const polyad_format polyad_genten_format;
extern const polyad_format polyad_market_format;
extern const polyad_format polyad_matlab_format;
extern const polyad_format polyad_npy_format;
extern const polyad_format polyad_npz_format;
extern const polyad_format polyad_planc_format;
extern const polyad_format polyad_ratings_format;
extern const polyad_format polyad_splatt_format;
extern const polyad_format polyad_table_format;
extern const polyad_format polyad_toolbox_format;

/* Ended by NULL. */
extern const polyad_format *const polyad_formats[];

polyad_status polyad_find_format(const char *name, const polyad_format **format);

/* Checks the options, which may be NULL, and copies them into the request. */
polyad_status polyad_take_read_options(polyad_read_request *request, const polyad_read_options *options);

/* Reads an input that has just been opened. The caller frees the file if this fails. */
polyad_status polyad_read_input(const polyad_read_request *request, polyad_tensor_file *file);

/* Opens a path and reads it, for a request that lacks the input and the options. On failure the file is zeroed. */
polyad_status polyad_read_path(polyad_read_request request, const char *path, const polyad_read_options *options,
                               polyad_tensor_file *file);

/* Whether text without a keyword has the layout of MovieLens's or Netflix's ratings. */
bool polyad_looks_like_ratings(const polyad_read_request *request);

/* Puts the input's name before a message that gives only the cause. */
polyad_status polyad_blame_input(const polyad_read_request *request, polyad_status status);

/* What the first index is called in a format that stores no indices, or stores them from 0. */
static inline int polyad_chosen_base(const polyad_read_request *request)
{
    return request->options.index_base != 0;
}

/* Fails, because a model is wanted and the input is something else. */
polyad_status polyad_refuse_as_model(const polyad_read_request *request, const char *found);

/* Takes the shape of the options, which is not NULL. */
polyad_status polyad_take_given_shape(const polyad_read_request *request, polyad_tensor *tensor);

/*
 * Refuses the first value of a sparse tensor that the request does not allow. The message gives only the cause, and
 * counts the `earlier` entries of the file too.
 */
polyad_status polyad_check_entry_values(const polyad_read_request *request, const polyad_tensor *sparse,
                                        int64_t earlier);

/* Gives the file labels for no mode yet, unless it has some. */
polyad_status polyad_make_labels(polyad_tensor_file *file);

/* Gives the file a model with zeroed factors, and weights of one. */
polyad_status polyad_make_model(polyad_tensor_file *file, const polyad_cp_model *outline);

#endif
