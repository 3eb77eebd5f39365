/* How large a CP model is, and how much memory it takes to fit one. */
#ifndef POLYAD_SIZES_H
#define POLYAD_SIZES_H

#include <polyad/cp.h>

/* The Frobenius norm of the tensor that a model stands for, without forming it. */
POLYAD_API polyad_status polyad_cp_model_norm(polyad_context *context, const polyad_cp_model *model, double *norm);

/*
 * About the most memory that one start of polyad_cp takes at once on the CPU. It counts the model, and the tensor's
 * arrays: a sparse tensor's only until `prepared` is called, when they can be freed.
 */
POLYAD_API polyad_status polyad_cp_estimate_memory(polyad_context *context, const polyad_tensor *tensor, int64_t rank,
                                                   polyad_type precision, double *bytes);

#endif
