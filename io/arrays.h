/* Tensors from arrays that a library reads, in any of NumPy's types. Messages give only the cause. */
#ifndef IO_ARRAYS_H
#define IO_ARRAYS_H

#include "io/cells.h"
#include "io/image.h"
#include "io/npy_tensor.h"

typedef struct polyad_array {
    polyad_npy_array type;
    void *bytes;
    polyad_image *image; /* that holds the bytes; or NULL */
} polyad_array;

/* Two for a complex array. */
static inline int polyad_array_parts(const polyad_array *array)
{
    return array->type.is_complex ? 2 : 1;
}

static inline int64_t polyad_array_count(const polyad_array *array)
{
    return array->type.elements / polyad_array_parts(array);
}

/* Stores the parts of the element at a position in C order. */
void polyad_array_get(const polyad_array *array, int64_t position, double *parts);

/* Likewise gives an element of an array of integers, cut to 2^53 in size. */
int64_t polyad_array_integer(const polyad_array *array, int64_t position);

/* Fails unless an array holds numbers that the request allows, and tells the request if they are complex. */
polyad_status polyad_accept_values(const polyad_read_request *request, const polyad_npy_array *values);

/* Gives back the memory that reading an array in an image has taken. */
void polyad_array_release(const polyad_array *array);

/* Makes a dense tensor from the elements of such an array, which the source is about to give. */
polyad_status polyad_source_to_cells(const polyad_read_request *request, const polyad_npy_array *array,
                                     const polyad_npy_source *source, polyad_tensor_file *file);

/* Makes a sparse tensor, entry by entry. With a dealer, the file has only a piece, which is dealt out when full. */
typedef struct polyad_entry_writer {
    const polyad_read_request *request;
    polyad_tensor_file *file; /* whose tensor has its shape */
    const polyad_array *values, *indices[2];
    polyad_entry_arrays arrays;
    int64_t total, earlier, count; /* in all, before the piece, and in it */
} polyad_entry_writer;

/* Set the members up to the indices first. */
polyad_status polyad_begin_entries(polyad_entry_writer *writer, int64_t total);

/* Checks an index, from 0, and stores it. */
polyad_status polyad_store_index(const polyad_entry_writer *writer, int mode, int64_t index);

/* Ends the entry, with the value at this position. */
polyad_status polyad_store_value(polyad_entry_writer *writer, int64_t position);

/* A matrix by compressed rows or columns, whose entries may be blocks. */
typedef struct polyad_compressed {
    const polyad_array *starts, *indices;
    int major_mode;
    int64_t block[2];
} polyad_compressed;

/* Begins the writer, and stores all entries. */
polyad_status polyad_compressed_to_entries(const polyad_compressed *matrix, polyad_entry_writer *writer);

#endif
