/*
 * qr_cuda FILE --window M --device cuda [OPTION]...: sliding QR of real f64 rows with the results left on a GPU,
 * against cuBLAS's geqrfBatched on windows that are there already.
 */
#include "bench/qr_stream.h"

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <math.h>

enum {
    WINDOWS = 4096,
    REPEATS = 3
};

static void require_cuda(int status, const char *doing)
{
    require(status ? polyad_fail(POLYAD_ERROR_DEVICE, "CUDA error %d while %s", status, doing) : POLYAD_OK);
}

static void *on_gpu(size_t bytes)
{
    void *block = NULL;
    require_cuda(cudaMalloc(&block, bytes), "allocating");
    return block;
}

/* To cuBLAS the stream is a matrix with a column for each sample, so each window is transposed out of it. */
static void load_windows(cublasHandle_t blas, const struct workload *workload, const double *stream, double *windows)
{
    int m = (int)workload->options.window, n = (int)workload->options.columns;
    for (int64_t i = 0; i < WINDOWS; i++)
        require_cuda(cublasDgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, m, n, &(double){1}, stream + i * n, n, &(double){0},
                                 windows + i * m * n, m, windows + i * m * n, m),
                     "copying a window");
    require_cuda(cudaDeviceSynchronize(), "copying the windows");
}

static double **pointers_to(double *first, int64_t apart)
{
    double *pointers[WINDOWS];
    for (int64_t i = 0; i < WINDOWS; i++)
        pointers[i] = first + i * apart;
    double **copy = on_gpu(sizeof pointers);
    require_cuda(cudaMemcpy(copy, pointers, sizeof pointers, cudaMemcpyHostToDevice), "copying pointers");
    return copy;
}

/* For a window, without the copies. */
static double time_cublas(cublasHandle_t blas, const struct workload *workload)
{
    int m = (int)workload->options.window, n = (int)workload->options.columns, info = 0;
    size_t row_bytes = (size_t)n * sizeof(double);
    double *stream = on_gpu((size_t)workload->rows * row_bytes);
    double *windows = on_gpu((size_t)WINDOWS * (size_t)m * row_bytes), *taus = on_gpu(WINDOWS * row_bytes);
    double **window_list = pointers_to(windows, m * n), **tau_list = pointers_to(taus, n);
    require_cuda(cudaMemcpy(stream, workload->elements, (size_t)workload->rows * row_bytes, cudaMemcpyHostToDevice),
                 "copying the stream");
    double best = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        load_windows(blas, workload, stream, windows);
        double start = polyad_clock();
        require_cuda(cublasDgeqrfBatched(blas, m, n, window_list, m, tau_list, &info, WINDOWS), "factoring");
        require_cuda(cudaDeviceSynchronize(), "factoring");
        best = fmin(best, polyad_clock() - start);
    }
    void *blocks[] = {stream, windows, taus, window_list, tau_list};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        cudaFree(blocks[i]);
    return best / WINDOWS;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: qr_cuda FILE --window M --device cuda [OPTION]...\n", stderr);
        return 2;
    }
    struct workload workload = read_workload(argv + 1);
    if (workload.options.type != POLYAD_F64 || workload.options.is_complex ||
        workload.rows < WINDOWS + workload.options.window)
        require(polyad_fail(POLYAD_ERROR_INPUT, "the stream must have %d windows of real f64 rows", WINDOWS));
    workload.options.on_device = true;
    workload.options.max_latency = WINDOWS - 1;
    polyad_context *context = context_for(argv);
    cublasHandle_t blas = NULL;
    require_cuda(cublasCreate(&blas), "starting cuBLAS");
    double peer = time_cublas(blas, &workload);
    printf("{\"seconds\": %g, \"peers\": {\"cuBLAS\": %g}}\n", time_polyad(context, &workload).seconds, peer);
    cublasDestroy(blas);
    polyad_context_destroy(context);
    free_workload(&workload);
    return EXIT_SUCCESS;
}
