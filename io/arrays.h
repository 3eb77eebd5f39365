/* Tensors from arrays that a library has read into memory, in any of NumPy's types. Messages give only the cause. */
#ifndef IO_ARRAYS_H
#define IO_ARRAYS_H

#include "io/cells.h"
#include "io/npy_tensor.h"

typedef struct polyad_array {
    polyad_npy_array type;
    void *bytes;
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

/* Fails unless the array holds numbers that the request allows, and tells the request if they are complex. */
polyad_status polyad_accept_values(const polyad_read_request *request, const polyad_array *values);

/* Makes a dense tensor. If the array's bytes, from polyad_allocate, can be used as they are, the file takes them. */
polyad_status polyad_array_to_cells(const polyad_read_request *request, polyad_array *array, bool may_take,
                                    polyad_tensor_file *file);

/* Checks an index, from 0, and stores it. */
polyad_status polyad_store_index(const polyad_tensor *tensor, const polyad_entry_arrays *arrays, int mode,
                                 int64_t entry, int64_t index);

/* A matrix by compressed rows or columns, whose entries may be blocks. */
typedef struct polyad_compressed {
    const polyad_array *starts, *indices, *values;
    int major_mode;
    int64_t block[2];
} polyad_compressed;

/* The file's tensor has its shape. */
polyad_status polyad_compressed_to_entries(const polyad_compressed *matrix, polyad_tensor_file *file);

#endif
