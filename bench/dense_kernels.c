/*
 * The CPU's partial MTTKRP against OpenBLAS on one thread, with the tensor coming from memory. Each time is the least
 * for one tile of output rows. The flops leave out the padding, which OpenBLAS is spared. `dense_kernels f32` for f32.
 */
#include "backends/cpu/backend.h"
#include "bench/require.h"
#include "codelets/dense.h"
#include "codelets/padded.h"

#include <cblas.h>
#include <math.h>
#include <string.h>
#include <time.h>

enum {
    TENSOR_VALUES = 66000000,
    OUT_VALUES = 16000000,
    FACTOR_VALUES = 20000 * 112,
    REPEATS = 5
};

static const struct geometry {
    const char *name;
    int64_t outers, depth, width, inner_stride;
} geometries[] = {
    {"last", 20000, 40, 1, 1},       {"last", 10000, 90, 1, 1},       {"last", 4000, 400, 1, 1},
    {"last", 500, 4000, 1, 1},       {"last", 250, 8100, 1, 1},       {"last", 125, 20000, 1, 1},
    {"first", 1, 90, 15000, 729000}, {"first", 1, 400, 4000, 160000}, {"first", 1, 2000, 1000, 20000},
    {"first", 1, 8000, 250, 8100},   {"middle", 10, 400, 400, 400},   {"middle", 150, 90, 90, 90},
    {"middle", 100, 400, 40, 40},    {"middle", 1000, 400, 3, 3},
};

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *value_at(const polyad_view *view, int64_t index)
{
    return (char *)view->address + index * (int64_t)polyad_type_size(view->type);
}

static void blas_product(const polyad_view *v, const struct geometry *geometry, int rank)
{
    bool last = geometry->width == 1;
    enum CBLAS_TRANSPOSE form = last ? CblasNoTrans : CblasTrans;
    int rows = (int)(last ? geometry->outers : geometry->width);
    int depth = (int)geometry->depth;
    int leading = last ? depth : (int)geometry->inner_stride;
    int stride = (int)v[0].stride;
    for (int64_t a = 0; a < (last ? 1 : geometry->outers); a++) {
        void *tensor = value_at(&v[1], a * depth * leading);
        void *out = value_at(&v[0], a * rows * stride);
        if (v[0].type == POLYAD_F32)
            cblas_sgemm(CblasRowMajor, form, CblasNoTrans, rows, rank, depth, 1, tensor, leading, v[2].address, stride,
                        0, out, stride);
        else
            cblas_dgemm(CblasRowMajor, form, CblasNoTrans, rows, rank, depth, 1, tensor, leading, v[2].address, stride,
                        0, out, stride);
    }
}

static void fill(const polyad_view *view, int64_t filled)
{
    for (int64_t row = 0; row < view->rows; row++) {
        for (int64_t column = 0; column < view->columns; column++) {
            int64_t at = row * view->stride + column;
            double value = column < filled ? (double)(at % 61 + 1) : 0;
            if (view->type == POLYAD_F32)
                ((float *)view->address)[at] = (float)value;
            else
                ((double *)view->address)[at] = value;
        }
    }
}

/* Each call takes the next tile, so that no cache holds it. */
static void move_to_next_tile(polyad_view *tile, const polyad_view *whole, const struct geometry *geometry)
{
    static int64_t turn;
    turn++;
    int64_t out_values = tile[0].rows * tile[0].stride;
    bool first = geometry->outers == 1;
    int64_t step = first ? geometry->width : tile[0].rows * geometry->depth;
    int64_t tiles = (first ? geometry->inner_stride : TENSOR_VALUES) / step;
    tile[0].address = value_at(&whole[0], turn % (OUT_VALUES / out_values) * out_values);
    tile[1].address = value_at(&whole[1], turn % tiles * step);
}

static void compare(const polyad_view *whole, const struct geometry *geometry, int rank)
{
    polyad_type type = whole[0].type;
    int64_t columns = polyad_padded_columns(rank, type);
    polyad_view tile[] = {{NULL, type, geometry->outers * geometry->width, columns, columns},
                          whole[1],
                          {whole[2].address, type, geometry->depth, columns, columns}};
    fill(&tile[2], rank);
    struct contraction_shape shape = {geometry->width, geometry->depth * geometry->inner_stride, geometry->inner_stride,
                                      1, rank};
    polyad_call call = {.operands = tile, .operand_count = 3, .arguments = &shape};
    const polyad_implementation *kernel = polyad_cpu_backend.find(&polyad_codelet_partial_mttkrp, &call);
    require(polyad_allocate(&call.workspace, 1, kernel->workspace(&call), "a workspace"));
    double ours = INFINITY;
    double theirs = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        move_to_next_tile(tile, whole, geometry);
        double start = thread_seconds();
        require(kernel->run(&call));
        double middle = thread_seconds();
        move_to_next_tile(tile, whole, geometry);
        blas_product(tile, geometry, rank);
        theirs = fmin(theirs, thread_seconds() - middle);
        ours = fmin(ours, middle - start);
    }
    printf(" %.0f (%.2f) |", 2e-9 * (double)(tile[0].rows * geometry->depth * rank) / ours, theirs / ours);
    polyad_free(call.workspace);
}

int main(int argc, char **argv)
{
    polyad_type type = argc > 1 && strcmp(argv[1], "f32") == 0 ? POLYAD_F32 : POLYAD_F64;
    const int ranks[] = {10, 32, 50, 100};
    polyad_view whole[] = {
        {NULL, type, OUT_VALUES, 1, 1}, {NULL, type, TENSOR_VALUES, 1, 1}, {NULL, type, FACTOR_VALUES, 1, 1}};
    for (int i = 0; i < 3; i++) {
        require(polyad_allocate(&whole[i].address, whole[i].rows, polyad_type_size(type), "an operand"));
        fill(&whole[i], 1);
    }
    openblas_set_num_threads(1);
    printf("GFLOP/s (times OpenBLAS with %s kernels)\n\n", openblas_get_corename());
    printf("| summed mode | terms | width | rank 10 | 32 | 50 | 100 |\n|---|---|---|---|---|---|---|\n");
    for (size_t g = 0; g < sizeof geometries / sizeof *geometries; g++) {
        printf("| %s | %d | %d |", geometries[g].name, (int)geometries[g].depth, (int)geometries[g].width);
        for (size_t r = 0; r < sizeof ranks / sizeof *ranks; r++)
            compare(whole, &geometries[g], ranks[r]);
        printf("\n");
    }
    for (int i = 0; i < 3; i++)
        polyad_free(whole[i].address);
    return 0;
}
