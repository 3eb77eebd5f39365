/* cuBLAS and cuSOLVER for the mock, through CBLAS and LAPACKE. With these here, the linker leaves out the loader. */
#include "tests/backends/mock_cuda/mock.h"

#include "backends/cuda/loader.h"

#include <cblas.h>
#include <lapacke.h>
#include <string.h>

struct cublasContext {
    cudaStream_t stream;
    bool has_workspace;
};

struct cusolverDnContext {
    cudaStream_t stream;
};

static int queue_call(cudaStream_t stream, void (*run)(const void *), const void *arguments, size_t bytes)
{
    LOCKED;
    mock.library_calls++;
    return mock_queue(stream, run, arguments, bytes) != cudaSuccess;
}

static void require_matrix(const void *address, int rows, int columns, int stride, size_t size)
{
    REQUIRE(stride >= rows, "a leading dimension is too small");
    mock_require_on_device(address, ((size_t)(columns - 1) * (size_t)stride + (size_t)rows) * size);
}

static cublasStatus_t mock_cublasCreate_v2(cublasHandle_t *handle)
{
    if (mock_forbid_in_capture() != cudaSuccess)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = mock_create(sizeof **handle);
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t mock_cublasDestroy_v2(cublasHandle_t handle)
{
    mock_destroy(handle);
    return CUBLAS_STATUS_SUCCESS;
}

/* As the real one does, this drops the workspace. */
static cublasStatus_t mock_cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream)
{
    *handle = (struct cublasContext){stream, false};
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t mock_cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace, size_t bytes)
{
    mock_require_on_device(workspace, bytes);
    handle->has_workspace = true;
    return (uintptr_t)workspace % 256 ? CUBLAS_STATUS_INVALID_VALUE : CUBLAS_STATUS_SUCCESS;
}

struct product {
    size_t size;
    cublasOperation_t turn_a, turn_b;
    int m, n, k, lda, ldb, ldc;
    double alpha, beta;
    const void *a, *b;
    void *c;
};

static void run_product(const void *arguments)
{
    const struct product *p = arguments;
    CBLAS_TRANSPOSE turn_a = p->turn_a == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
    CBLAS_TRANSPOSE turn_b = p->turn_b == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
    if (p->size == sizeof(float))
        cblas_sgemm(CblasColMajor, turn_a, turn_b, p->m, p->n, p->k, (float)p->alpha, p->a, p->lda, p->b, p->ldb,
                    (float)p->beta, p->c, p->ldc);
    else
        cblas_dgemm(CblasColMajor, turn_a, turn_b, p->m, p->n, p->k, p->alpha, p->a, p->lda, p->b, p->ldb, p->beta,
                    p->c, p->ldc);
}

static cublasStatus_t queue_product(cublasHandle_t handle, struct product p)
{
    REQUIRE(handle->has_workspace, "cuBLAS would allocate a workspace");
    bool plain_a = p.turn_a == CUBLAS_OP_N;
    bool plain_b = p.turn_b == CUBLAS_OP_N;
    require_matrix(p.a, plain_a ? p.m : p.k, plain_a ? p.k : p.m, p.lda, p.size);
    require_matrix(p.b, plain_b ? p.k : p.n, plain_b ? p.n : p.k, p.ldb, p.size);
    require_matrix(p.c, p.m, p.n, p.ldc, p.size);
    return queue_call(handle->stream, run_product, &p, sizeof p) ? CUBLAS_STATUS_EXECUTION_FAILED
                                                                 : CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t mock_cublasDgemm_v2(cublasHandle_t handle, cublasOperation_t turn_a, cublasOperation_t turn_b,
                                          int m, int n, int k, const double *alpha, const double *a, int lda,
                                          const double *b, int ldb, const double *beta, double *c, int ldc)
{
    return queue_product(handle,
                         (struct product){sizeof *a, turn_a, turn_b, m, n, k, lda, ldb, ldc, *alpha, *beta, a, b, c});
}

static cublasStatus_t mock_cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t turn_a, cublasOperation_t turn_b,
                                          int m, int n, int k, const float *alpha, const float *a, int lda,
                                          const float *b, int ldb, const float *beta, float *c, int ldc)
{
    return queue_product(handle,
                         (struct product){sizeof *a, turn_a, turn_b, m, n, k, lda, ldb, ldc, *alpha, *beta, a, b, c});
}

static cusolverStatus_t mock_cusolverDnCreate(cusolverDnHandle_t *handle)
{
    if (mock_forbid_in_capture() != cudaSuccess)
        return CUSOLVER_STATUS_NOT_INITIALIZED;
    *handle = mock_create(sizeof **handle);
    return CUSOLVER_STATUS_SUCCESS;
}

static cusolverStatus_t mock_cusolverDnDestroy(cusolverDnHandle_t handle)
{
    mock_destroy(handle);
    return CUSOLVER_STATUS_SUCCESS;
}

static cusolverStatus_t mock_cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream)
{
    handle->stream = stream;
    return CUSOLVER_STATUS_SUCCESS;
}

/* A factorization if it has `work`, which it overwrites, and else a solve; LU if it has `pivots`, and else Cholesky. */
struct system {
    int n, lda, count, ldb;
    cublasFillMode_t fill;
    double *a, *b, *work;
    int *pivots, *info;
};

static void run_system(const void *arguments)
{
    const struct system *s = arguments;
    char fill = s->fill == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U';
    if (s->work) {
        memset(s->work, 0xff, (size_t)(s->n * s->n) * sizeof *s->work);
        *s->info = s->pivots ? LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, s->n, s->n, s->a, s->lda, s->pivots)
                             : LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, fill, s->n, s->a, s->lda);
    } else if (s->pivots) {
        *s->info = LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, 'N', s->n, s->count, s->a, s->lda, s->pivots, s->b, s->ldb);
    } else {
        *s->info = LAPACKE_dpotrs_work(LAPACK_COL_MAJOR, fill, s->n, s->count, s->a, s->lda, s->b, s->ldb);
    }
}

static cusolverStatus_t queue_system(cusolverDnHandle_t handle, struct system s)
{
    require_matrix(s.a, s.n, s.n, s.lda, sizeof(double));
    require_matrix(s.work ? s.work : s.b, s.n, s.work ? s.n : s.count, s.work ? s.n : s.ldb, sizeof(double));
    mock_require_on_device(s.pivots, s.pivots ? (size_t)s.n * sizeof(int) : 0);
    mock_require_on_device(s.info, sizeof(int));
    return queue_call(handle->stream, run_system, &s, sizeof s) ? CUSOLVER_STATUS_EXECUTION_FAILED
                                                                : CUSOLVER_STATUS_SUCCESS;
}

static cusolverStatus_t mock_cusolverDnDgetrf_bufferSize(cusolverDnHandle_t handle, int m, int n, double *a, int lda,
                                                         int *size)
{
    require_matrix(a, m, n, lda, sizeof *a);
    *size = m * n;
    return handle ? CUSOLVER_STATUS_SUCCESS : CUSOLVER_STATUS_NOT_INITIALIZED;
}

static cusolverStatus_t mock_cusolverDnDpotrf_bufferSize(cusolverDnHandle_t handle, cublasFillMode_t fill, int n,
                                                         double *a, int lda, int *size)
{
    (void)fill;
    return mock_cusolverDnDgetrf_bufferSize(handle, n, n, a, lda, size);
}

static cusolverStatus_t mock_cusolverDnDpotrf(cusolverDnHandle_t handle, cublasFillMode_t fill, int n, double *a,
                                              int lda, double *work, int size, int *info)
{
    REQUIRE(size >= n * n, "cuSOLVER's workspace is too small");
    return queue_system(handle, (struct system){n, lda, .fill = fill, .a = a, .work = work, .info = info});
}

static cusolverStatus_t mock_cusolverDnDpotrs(cusolverDnHandle_t handle, cublasFillMode_t fill, int n, int count,
                                              const double *a, int lda, double *b, int ldb, int *info)
{
    return queue_system(handle, (struct system){n, lda, count, ldb, fill, (double *)a, b, .info = info});
}

static cusolverStatus_t mock_cusolverDnDgetrf(cusolverDnHandle_t handle, int m, int n, double *a, int lda, double *work,
                                              int *pivots, int *info)
{
    REQUIRE(m == n && pivots, "only square, pivoted LU is modelled");
    return queue_system(handle, (struct system){n, lda, .a = a, .work = work, .pivots = pivots, .info = info});
}

static cusolverStatus_t mock_cusolverDnDgetrs(cusolverDnHandle_t handle, cublasOperation_t turn, int n, int count,
                                              const double *a, int lda, const int *pivots, double *b, int ldb,
                                              int *info)
{
    REQUIRE(turn == CUBLAS_OP_N, "a transposed solve is not modelled");
    return queue_system(
        handle, (struct system){n, lda, count, ldb, .a = (double *)a, .b = b, .pivots = (int *)pivots, .info = info});
}

#define USE_MOCK(name) libraries->name = mock_##name;

polyad_status polyad_cuda_load_blas(struct libraries *libraries)
{
    BLAS_FUNCTIONS(USE_MOCK)
    return POLYAD_OK;
}

polyad_status polyad_cuda_load_solver(struct libraries *libraries)
{
    SOLVER_FUNCTIONS(USE_MOCK)
    return POLYAD_OK;
}
