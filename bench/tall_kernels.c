/* The CPU's GEMM and Gram kernels against the BLAS calls that they stand in for, on one block of rows in f64. */
#include "backends/cpu/backend.h"
#include "bench/require.h"
#include "codelets/padded.h"

#include <cblas.h>
#include <math.h>

enum {
    ROWS = 384,
    REPEATS = 2000
};

static void blas_gemm(const polyad_view *v, int rank)
{
    int stride = (int)v[0].stride;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ROWS, rank, rank, 1, v[1].address, stride, v[2].address,
                stride, 0, v[0].address, stride);
}

static void blas_gram(const polyad_view *v, int rank)
{
    int stride = (int)v[0].stride;
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, rank, ROWS, 1, v[1].address, stride, 1, v[0].address, stride);
}

static double speedup(const polyad_codelet *codelet, polyad_call call, void (*blas)(const polyad_view *, int), int rank)
{
    polyad_kernel *kernel = polyad_cpu_backend.find(codelet, &call)->run;
    double ours = INFINITY;
    double theirs = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double start = polyad_clock();
        require(kernel(&call));
        double middle = polyad_clock();
        blas(call.operands, rank);
        theirs = fmin(theirs, polyad_clock() - middle);
        ours = fmin(ours, middle - start);
    }
    return theirs / ours;
}

static polyad_view matrix(int64_t rows, int rank)
{
    int64_t columns = polyad_padded_columns(rank, POLYAD_F64);
    double *elements = NULL;
    require(polyad_allocate(&elements, rows * columns, sizeof *elements, "a matrix"));
    for (int64_t i = 0; i < rows * columns; i++)
        elements[i] = i % columns < rank ? sin((double)i) : 0;
    return (polyad_view){elements, POLYAD_F64, rows, columns, columns};
}

int main(void)
{
    const int ranks[] = {4, 10, 32, 50, 100, 256};
    openblas_set_num_threads(1);
    printf("| rank | GEMM: times OpenBLAS (%s kernels) | Gram |\n|---|---|---|\n", openblas_get_corename());
    for (size_t i = 0; i < sizeof ranks / sizeof *ranks; i++) {
        int rank = ranks[i];
        polyad_view v[] = {matrix(ROWS, rank), matrix(ROWS, rank), matrix(rank, rank)};
        double gemm = speedup(&polyad_codelet_gemm, (polyad_call){.operands = v, .operand_count = 3}, blas_gemm, rank);
        polyad_call gram = {.operands = (polyad_view[]){v[2], v[1]}, .operand_count = 2};
        printf("| %d | %.1f | %.1f |\n", rank, gemm, speedup(&polyad_codelet_gram, gram, blas_gram, rank));
        for (int j = 0; j < 3; j++)
            polyad_free(v[j].address);
    }
    return 0;
}
