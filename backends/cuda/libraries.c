/* The calls that go to cuBLAS and cuSOLVER. They store by columns, so they see each of our matrices transposed. */
#include "backends/cuda/libraries.h"

#include "codelets/dense.h"
#include "codelets/small.h"

enum {
    /* Below these the shared kernels should be as fast, and a run is spared loading a library. */
    LEAST_BLAS_PRODUCTS = 1 << 26,
    LEAST_BLAS_GRAM_RANK = 65,
    LEAST_SOLVER_SIZE = 97,
    /* What cuBLAS asks for on sm_80. Given one, it allocates nothing during a capture. */
    BLAS_WORKSPACE = 4 << 20,
    /* cuSOLVER tells its need only to a running device, so it gets room for this many matrices beside that. */
    SOLVER_WORKSPACE_MATRICES = 4
};

static polyad_status check(unsigned status, const char *library)
{
    return status ? polyad_fail(POLYAD_ERROR_DEVICE, "%s failed with status %u", library, status) : POLYAD_OK;
}

polyad_status polyad_cuda_check_blas(cublasStatus_t status)
{
    return check((int)status, "cuBLAS");
}

static polyad_status find_libraries(const polyad_call *call, struct lane **lane, struct libraries **libraries)
{
    *lane = call->backend;
    struct gpu *gpu = (*lane)->gpu;
    if (!gpu->libraries)
        POLYAD_TRY(polyad_allocate(&gpu->libraries, 1, sizeof *gpu->libraries, "a device"));
    *libraries = gpu->libraries;
    return POLYAD_OK;
}

polyad_status polyad_cuda_open_blas(const polyad_call *call, struct libraries **libraries, cublasHandle_t *handle)
{
    struct lane *lane = NULL;
    POLYAD_TRY(find_libraries(call, &lane, libraries));
    if (!lane->blas) {
        POLYAD_TRY(polyad_cuda_load_blas(*libraries));
        POLYAD_TRY(check((*libraries)->cublasCreate_v2(handle), "cuBLAS"));
        lane->blas = *handle;
        POLYAD_TRY(check((*libraries)->cublasSetStream_v2(*handle, lane->stream), "cuBLAS"));
    }
    *handle = lane->blas;
    return check((*libraries)->cublasSetWorkspace_v2(*handle, call->workspace, BLAS_WORKSPACE), "cuBLAS");
}

static polyad_status open_solver(const polyad_call *call, struct libraries **libraries, cusolverDnHandle_t *handle)
{
    struct lane *lane = NULL;
    POLYAD_TRY(find_libraries(call, &lane, libraries));
    if (!lane->solver) {
        POLYAD_TRY(polyad_cuda_load_solver(*libraries));
        POLYAD_TRY(check((*libraries)->cusolverDnCreate(handle), "cuSOLVER"));
        lane->solver = *handle;
        POLYAD_TRY(check((*libraries)->cusolverDnSetStream(*handle, lane->stream), "cuSOLVER"));
    }
    *handle = lane->solver;
    return POLYAD_OK;
}

void polyad_cuda_close_libraries(struct gpu *gpu)
{
    for (struct lane *lane = gpu->lanes; lane < gpu->lanes + LANES; lane++) {
        if (lane->blas)
            gpu->libraries->cublasDestroy_v2(lane->blas);
        if (lane->solver)
            gpu->libraries->cusolverDnDestroy(lane->solver);
    }
    polyad_free(gpu->libraries);
}

size_t polyad_cuda_blas_workspace(const polyad_call *call)
{
    (void)call;
    return BLAS_WORKSPACE;
}

static polyad_status gemm(const polyad_call *call)
{
    const polyad_view *out = &call->operands[0];
    const polyad_view *a = &call->operands[1];
    const polyad_view *b = &call->operands[2];
    struct libraries *libraries = NULL;
    cublasHandle_t handle = NULL;
    POLYAD_TRY(polyad_cuda_open_blas(call, &libraries, &handle));
#define GEMM(function, type) \
    libraries->function(handle, CUBLAS_OP_N, CUBLAS_OP_N, (int)out->columns, (int)out->rows, (int)b->rows, &(type){1}, \
                        b->address, (int)b->stride, a->address, (int)a->stride, &(type){0}, out->address, \
                        (int)out->stride)
    return check(out->type == POLYAD_F32 ? GEMM(cublasSgemm_v2, float) : GEMM(cublasDgemm_v2, double), "cuBLAS");
}

/* As a full product, because cuBLAS splits the long dimension of those. */
static polyad_status gram(const polyad_call *call)
{
    const polyad_view *sum = &call->operands[0];
    const polyad_view *a = &call->operands[1];
    struct libraries *libraries = NULL;
    cublasHandle_t handle = NULL;
    POLYAD_TRY(polyad_cuda_open_blas(call, &libraries, &handle));
    return check(libraries->cublasDgemm_v2(handle, CUBLAS_OP_N, CUBLAS_OP_T, (int)sum->columns, (int)sum->rows,
                                           (int)a->rows, &(double){1}, a->address, (int)a->stride, a->address,
                                           (int)a->stride, &(double){1}, sum->address, (int)sum->stride),
                 "cuBLAS");
}

static size_t solver_bytes(const polyad_call *call)
{
    size_t size = (size_t)call->operands[0].rows;
    return BLAS_WORKSPACE + SOLVER_WORKSPACE_MATRICES * size * size * sizeof(double);
}

static size_t inverse_workspace(const polyad_call *call)
{
    return polyad_gpu_inverse_operands(call, &(struct launch){0}) + solver_bytes(call);
}

static void *operand_address(const struct launch *launch, int operand)
{
    return (char *)launch->blocks[operand] + launch->arguments.operands[operand].address;
}

static polyad_status solve(const polyad_call *call, struct launch *launch, bool pivoting)
{
    struct libraries *library = NULL;
    cusolverDnHandle_t handle = NULL;
    POLYAD_TRY(open_solver(call, &library, &handle));
    const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
    int n = (int)call->operands[0].rows;
    double *matrix = operand_address(launch, INVERSE_SCALED);
    double *solution = operand_address(launch, INVERSE_SOLUTION);
    int *pivots = operand_address(launch, INVERSE_ROTATIONS);
    int *info = operand_address(launch, INVERSE_INFO);
    double *work = (double *)((char *)call->workspace + inverse_workspace(call) - solver_bytes(call));

    int needed = 0;
    POLYAD_TRY(check(pivoting ? library->cusolverDnDgetrf_bufferSize(handle, n, n, matrix, n, &needed)
                              : library->cusolverDnDpotrf_bufferSize(handle, lower, n, matrix, n, &needed),
                     "cuSOLVER"));
    if ((size_t)needed * sizeof *work > solver_bytes(call))
        return polyad_gpu_solve_in_one_group(call, launch, pivoting);
    /* The solve has an `info` of its own, so that the factorization's stays for the last kernel. */
    if (pivoting) {
        POLYAD_TRY(check(library->cusolverDnDgetrf(handle, n, n, matrix, n, work, pivots, info), "cuSOLVER"));
        return check(library->cusolverDnDgetrs(handle, CUBLAS_OP_N, n, n, matrix, n, pivots, solution, n, info + 1),
                     "cuSOLVER");
    }
    POLYAD_TRY(check(library->cusolverDnDpotrf(handle, lower, n, matrix, n, work, needed, info), "cuSOLVER"));
    return check(library->cusolverDnDpotrs(handle, lower, n, n, matrix, n, solution, n, info + 1), "cuSOLVER");
}

static polyad_status cholesky_inverse(const polyad_call *call)
{
    return polyad_gpu_invert(call, false, solve);
}

static polyad_status lu_inverse(const polyad_call *call)
{
    return polyad_gpu_invert(call, true, solve);
}

static bool is_large(const polyad_codelet *codelet, const polyad_call *call)
{
    if (codelet == &polyad_codelet_cholesky_inverse || codelet == &polyad_codelet_lu_inverse)
        return call->operands[0].rows >= LEAST_SOLVER_SIZE;
    const polyad_view *a = &call->operands[1];
    int64_t rank = call->operands[codelet == &polyad_codelet_gemm ? 2 : 0].rows;
    /* cuBLAS cannot keep a sum of f32 products in f64. */
    bool suits = codelet == &polyad_codelet_gemm || (a->type == POLYAD_F64 && rank >= LEAST_BLAS_GRAM_RANK);
    return suits && a->rows <= INT32_MAX && a->rows * a->columns * rank >= LEAST_BLAS_PRODUCTS;
}

const polyad_implementation *polyad_cuda_find_in_libraries(const polyad_codelet *codelet, const polyad_call *call)
{
    static const struct backend_entry table[] = {
        {&polyad_codelet_gemm, {gemm, polyad_cuda_blas_workspace, true}},
        {&polyad_codelet_gram, {gram, polyad_cuda_blas_workspace, true}},
        {&polyad_codelet_cholesky_inverse, {cholesky_inverse, inverse_workspace, true}},
        {&polyad_codelet_lu_inverse, {lu_inverse, inverse_workspace, true}},
        {0}};
    if (codelet == &polyad_codelet_partial_mttkrp)
        return polyad_cuda_find_dense(call);
    const polyad_implementation *found = look_up(table, codelet);
    return found && is_large(codelet, call) ? found : NULL;
}
