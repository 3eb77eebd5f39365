/* A tensor's values, whatever its types and storage: making room for them, walking over them, and storing them anew. */
#ifndef IO_CELLS_H
#define IO_CELLS_H

#include <polyad/io.h>

static inline bool polyad_is_dense(const polyad_tensor *tensor)
{
    return tensor->storage == POLYAD_DENSE_C || tensor->storage == POLYAD_DENSE_FORTRAN;
}

static inline double polyad_real_at(const void *values, polyad_type type, int64_t position)
{
    return type == POLYAD_F32 ? ((const float *)values)[position] : ((const double *)values)[position];
}

static inline double polyad_value_at(const polyad_tensor *tensor, int64_t position)
{
    return polyad_real_at(tensor->values, tensor->value_type, position);
}

/* From 0. */
static inline int64_t polyad_index_at(const polyad_tensor *sparse, int mode, int64_t entry)
{
    const void *indices = sparse->indices[mode];
    return (sparse->index_type == POLYAD_I32 ? ((const int32_t *)indices)[entry] : ((const int64_t *)indices)[entry]) -
           sparse->index_base;
}

/* The product of the sizes, cut to INT64_MAX. */
int64_t polyad_cell_count(const polyad_tensor *tensor);

/* Whether the last slice of a sparse tensor's mode has an entry, so that the entries show the mode's size. */
bool polyad_ends_with_entry(const polyad_tensor *sparse, int mode);

/* Such as "2 x 3 x 4". */
typedef struct polyad_shape_text {
    char text[POLYAD_MAX_ORDER * sizeof " x -9223372036854775808"];
} polyad_shape_text;

polyad_shape_text polyad_format_shape(int order, const int64_t *shape);

/* Fails if an order or a size is past the limits. A message gives only the cause. */
polyad_status polyad_check_order(int64_t order);
polyad_status polyad_set_shape(polyad_tensor *tensor, int order, const int64_t *shape);

/* Visits the places of a dense tensor in C or Fortran order, whichever it is stored in. */
typedef struct polyad_walk {
    const polyad_tensor *tensor;
    polyad_storage order;
    int64_t index[POLYAD_MAX_ORDER];
    int64_t strides[POLYAD_MAX_ORDER];
    int64_t position; /* in the tensor's values */
    bool ended;
} polyad_walk;

polyad_walk polyad_walk_begin(const polyad_tensor *dense, polyad_storage order);
void polyad_walk_on(polyad_walk *walk);

/* Copies `count` of a dense tensor's values in such an order, from number `first` on. */
void polyad_gather_cells(const polyad_tensor *dense, polyad_storage order, int64_t first, int64_t count,
                         double *values);

/* The same for all, to be freed with polyad_free. */
polyad_status polyad_copy_cells(const polyad_tensor *dense, polyad_storage order, double **values);

typedef struct polyad_entry_arrays {
    int32_t *indices[POLYAD_MAX_ORDER];
    double *values;
    int64_t *lines; /* set by polyad_make_numbered_entries */
} polyad_entry_arrays;

/*
 * Each makes the arrays of a file whose tensor has its shape, in place of any earlier ones. A value has `parts`
 * doubles: two if it is complex.
 */
polyad_status polyad_make_entries(polyad_tensor_file *file, int64_t entries, int parts, polyad_entry_arrays *arrays);
polyad_status polyad_make_numbered_entries(polyad_tensor_file *file, int64_t entries, polyad_entry_arrays *arrays);
polyad_status polyad_make_cells(polyad_tensor_file *file, polyad_storage storage, int parts, double **values);

/* Fills a zeroed file with the values of a dense tensor that are not NaN, and unless `keeps_zeros` not 0 either. */
polyad_status polyad_cells_to_entries(const polyad_tensor *dense, bool keeps_zeros, polyad_tensor_file *file);

/* Fills a zeroed file with a sparse tensor in C order. Absent entries become 0, or NaN if they are missing. */
polyad_status polyad_entries_to_cells(const polyad_tensor *sparse, int parts, polyad_tensor_file *file);

/* Where the values of a dense tensor go, in their order, if they are not to be held. */
typedef struct polyad_cell_sink {
    /* `dense` describes the whole, but its `values` are only the `count` from `first` on. */
    polyad_status (*take)(void *owner, const polyad_tensor *dense, int64_t first, int64_t count);
    void *owner;
} polyad_cell_sink;

#define POLYAD_PIECE_CELLS (1 << 19)

/* Stores the next `count` values, which are at most a piece. */
typedef polyad_status polyad_cell_maker(void *argument, int64_t first, int64_t count, void *values);

/* Has `total` values made for a file that describes a dense tensor. They go to the sink, or if that is NULL, stay. */
polyad_status polyad_fill_cells(const polyad_cell_sink *sink, int64_t total, polyad_cell_maker *make, void *argument,
                                polyad_tensor_file *file);

/* Likewise fills a zeroed file with the tensor that a model stands for. */
polyad_status polyad_model_to_cells(const polyad_cell_sink *sink, const polyad_cp_model *model,
                                    polyad_tensor_file *file);

#endif
