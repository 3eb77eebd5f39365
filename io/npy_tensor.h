/* Dense tensors whose elements lie as in a .npy file. A plain file that holds the machine's own f64 or f32 is mapped.
 */
#ifndef IO_NPY_TENSOR_H
#define IO_NPY_TENSOR_H

#include "io/formats.h"
#include "io/npy.h"
#include "io/output.h"

/* Sets a tensor's shape, storage and type. A message gives only the cause. */
polyad_status polyad_npy_describe(const polyad_npy_array *array, polyad_tensor *tensor);

/* Whether the elements can be used as they are. */
bool polyad_npy_is_native(const polyad_npy_array *array);

/* Whether values that came from this array may have been rounded. */
bool polyad_npy_was_rounded(const polyad_npy_array *array, const void *values, int64_t count);

/* Reads the elements that fill the input from `offset` on, which is in the window. */
polyad_status polyad_npy_read_cells(const polyad_read_request *request, int64_t offset, const polyad_npy_array *array,
                                    polyad_tensor_file *file);

polyad_status polyad_npy_put_header(polyad_output *output, const polyad_tensor *dense);

#endif
