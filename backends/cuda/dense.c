/* A partial MTTKRP by cuBLAS, which stores by columns and so sees each matrix transposed. */
#include "codelets/dense.h"
#include "backends/cuda/libraries.h"
#include "codelets/padded.h"

enum {
    /* Below these the shared kernel should be as fast. */
    LEAST_PRODUCTS = 1 << 24,
    LEAST_MATRIX_ROWS = 64
};

/* The tensor as evenly spaced matrices, each of which gives `rows` rows of the result. */
struct batch {
    cublasOperation_t form;
    int64_t count, rows, leading, least_leading;
};

static struct batch batch_of(const polyad_call *call)
{
    const struct contraction_shape *shape = call->arguments;
    int64_t rows = call->operands[0].rows;
    if (shape->width == 1 && shape->inner_stride == 1)
        return (struct batch){CUBLAS_OP_N, 1, rows, shape->outer_stride, call->operands[2].rows};
    int64_t width = shape->width < rows ? shape->width : rows;
    return (struct batch){CUBLAS_OP_T, rows / shape->width + (width < shape->width), width, shape->inner_stride, width};
}

static polyad_status partial_mttkrp(const polyad_call *call)
{
    const struct contraction_shape *shape = call->arguments;
    const polyad_view *out = &call->operands[0];
    const polyad_view *factor = &call->operands[2];
    const void *tensor = call->operands[1].address;
    struct batch batch = batch_of(call);
    struct libraries *libraries = NULL;
    cublasHandle_t handle = NULL;
    POLYAD_TRY(polyad_cuda_open_blas(call, &libraries, &handle));
#define SIZES_AND_FACTOR(type) \
    handle, CUBLAS_OP_N, batch.form, (int)out->columns, (int)batch.rows, (int)factor->rows, \
        &(type){(type)shape->scale}, factor->address, (int)factor->stride
#define MULTIPLY(single, batched, type) \
    (batch.count == 1 \
         ? libraries->single(SIZES_AND_FACTOR(type), tensor, (int)batch.leading, &(type){0}, out->address, \
                             (int)out->stride) \
         : libraries->batched(SIZES_AND_FACTOR(type), 0, tensor, (int)batch.leading, shape->outer_stride, &(type){0}, \
                              out->address, (int)out->stride, batch.rows * out->stride, (int)batch.count))
    return polyad_cuda_check_blas(out->type == POLYAD_F32
                                      ? MULTIPLY(cublasSgemm_v2, cublasSgemmStridedBatched, float)
                                      : MULTIPLY(cublasDgemm_v2, cublasDgemmStridedBatched, double));
}

const polyad_implementation *polyad_cuda_find_dense(const polyad_call *call)
{
    static const polyad_implementation implementation = {partial_mttkrp, polyad_cuda_blas_workspace, true};
    const polyad_view *out = &call->operands[0];
    struct batch batch = batch_of(call);
    bool is_product = call->operands[1].type == out->type && has_mild_scale(call->arguments) &&
                      batch.count * batch.rows == out->rows && batch.leading >= batch.least_leading;
    bool fits = out->rows <= INT32_MAX && call->operands[2].rows <= INT32_MAX && batch.leading <= INT32_MAX;
    bool is_large =
        batch.rows >= LEAST_MATRIX_ROWS && view_elements(out) * (double)call->operands[2].rows >= LEAST_PRODUCTS;
    return is_product && fits && is_large ? &implementation : NULL;
}
