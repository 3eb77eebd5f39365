/* What a .npz archive may hold besides a dense array: a CP model, or one of SciPy's sparse kinds. */
#ifndef IO_NPZ_FORMAT_H
#define IO_NPZ_FORMAT_H

#include "io/formats.h"
#include "io/npz.h"

bool polyad_npz_is_model(const polyad_npz *archive);
polyad_status polyad_npz_model_read(const polyad_npz *archive, polyad_tensor_file *file);
polyad_status polyad_npz_model_write(const polyad_write_request *request);

bool polyad_npz_is_sparse(const polyad_npz *archive);
polyad_status polyad_npz_sparse_read(const polyad_read_request *request, const polyad_npz *archive,
                                     polyad_tensor_file *file);
polyad_status polyad_npz_sparse_write(const polyad_write_request *request);

#endif
