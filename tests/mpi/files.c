/* Files of every format for host_files.c. Each way of reading has one that is large enough to come in pieces. */
#include "tests/mpi/launch.h"

#ifdef MATIO_SONAME
#include "io/matlab/loader.h"
#endif

#include <stdlib.h>

enum {
    ROWS = 830,
    COLUMNS = 77,
    SLICES = 9,
    CELLS = ROWS * COLUMNS * SLICES,
    ENTRIES = 140000
};

static void write_as(polyad_context *context, const polyad_tensor *tensor, const char *path, const char *format)
{
    assert_ok(polyad_tensor_write(context, path, tensor, &(polyad_write_options){.format = format}, NULL));
}

static void write_dense_files(polyad_context *context)
{
    float *values = calloc(CELLS, sizeof *values);
    for (int i = 0; i < CELLS; i++)
        values[i] = (float)(i % 251) + 0.5F;
    polyad_tensor dense = {.order = 3,
                           .shape = {ROWS, COLUMNS, SLICES},
                           .values = values,
                           .value_type = POLYAD_F32,
                           .storage = POLYAD_DENSE_C};
    write_as(context, &dense, "tensor/dense.npz", NULL);
    write_as(context, &dense, "tensor/dense.npy.gz", NULL);
    dense.order = 2;
    write_as(context, &dense, "tensor/genten.gz", "genten");
    write_as(context, &dense, "tensor/dense.tensor", NULL);
    write_as(context, &dense, "ratings/dense.npz", NULL);
    write_as(context, &dense, "rows/dense.mtx", NULL);
    polyad_tensor wide = dense;
    wide.shape[1] *= SLICES;
    write_as(context, &wide, "rows/wide.npz", NULL);
    for (int rank = 0; rank < 3; rank++) {
        dense.values = values + rank;
        write_as(context, &dense, (const char *[]){"own0.npy", "own1.npy", "own2.npy"}[rank], NULL);
    }
    free(values);
}

static void write_sparse_files(polyad_context *context)
{
    int32_t(*indices)[ENTRIES] = calloc(2, sizeof *indices);
    double *values = calloc(ENTRIES, sizeof *values);
    seed_random(1);
    for (int e = 0; e < ENTRIES; e++) {
        indices[0][e] = (int32_t)random_below(ROWS);
        indices[1][e] = (int32_t)random_below(COLUMNS);
        values[e] = e % 7;
    }
    polyad_tensor sparse = {.order = 2,
                            .shape = {ROWS, COLUMNS},
                            .entries = ENTRIES,
                            .indices = {indices[0], indices[1]},
                            .index_type = POLYAD_I32,
                            .values = values,
                            .value_type = POLYAD_F64};
    write_as(context, &sparse, "tensor/sparse.npz", NULL);
    write_as(context, &sparse, "tensor/splatt.gz", "splatt");
    sparse.entries = 5000;
    write_as(context, &sparse, "ratings/sparse.npz", NULL);
    write_as(context, &sparse, "ratings/sparse.mtx", NULL);
    write_as(context, &sparse, "ratings/splatt", "splatt");
#ifdef MATIO_SONAME
    write_as(context, &sparse, "tensor/sparse.mat", NULL);
#endif
    free(indices);
    free(values);
}

#ifdef MATIO_SONAME
/* The variable comes second, after text, which is no rival. */
static void write_matlab(const char *path, enum mat_ft version, enum matio_compression compression)
{
    int16_t *values = calloc(CELLS, sizeof *values);
    for (int i = 0; i < CELLS; i++)
        values[i] = (int16_t)(i % 251);
    polyad_matio matio;
    assert_ok(polyad_matio_enter(&matio));
    mat_t *mat = matio.Mat_CreateVer(path, NULL, version);
    matvar_t *variables[] = {
        matio.Mat_VarCreate("note", MAT_C_CHAR, MAT_T_UINT8, 2, (size_t[]){1, 3}, "abc", 0),
        matio.Mat_VarCreate("X", MAT_C_INT16, MAT_T_INT16, 3, (size_t[]){ROWS, COLUMNS, SLICES}, values, 0)};
    for (int i = 0; i < LENGTH(variables); i++) {
        ck_assert_int_eq(matio.Mat_VarWrite(mat, variables[i], compression), 0);
        matio.Mat_VarFree(variables[i]);
    }
    matio.Mat_Close(mat);
    polyad_matio_leave(&matio);
    free(values);
}
#endif

#define AWK(program, path) "awk 'BEGIN { " program " }' >" path
#define MARKET(kind) "print \"%%MatrixMarket matrix " kind "\"; "

/* Blanks before the numbers make the text long. */
static const char *const scripts[] = {
    AWK("print \",a,b,c\"; for (i = 0; i < 9000; i++) printf \"r%d,%d.5,%1000d,7.5\\n\", i, i % 5, i",
        "tensor/table.csv"),
    AWK("print \"who,what,value\"; for (i = 0; i < 9000; i++) printf \"u%d,i%d,%1000d\\n\", 9000 - i, i % 31, i",
        "long") " && gzip -1 <long >tensor/labels.csv.gz",
    /* The last column is empty for megabytes, but not in all the rows that tell a table's layout. */
    AWK("for (i = 0; i < 9; i++) printf \"%d.5,%700000d.5,%s\\n\", i % 2, i, i < 8 ? \"\" : 2.5", "tensor/wide.csv"),
    "head -n 900 tensor/table.csv >rows/table.csv && (cat rows/table.csv; echo total,1,2,3) >tensor/bad.csv",
    AWK("print \"user,item,rating\"; for (i = 0; i < 900; i++) print i * i % 53 \",\" i % 7 \",\" i % 5",
        "tensor/ratings.csv"),
    AWK(MARKET("array real skew-symmetric") "print 110, 110; for (i = 0; i < 55 * 109; i++) printf \"%800d\\n\", i",
        "tensor/skew.mtx"),
    AWK(MARKET("coordinate pattern symmetric") "print 99, 99, 900; for (i = 0; i < 900; i++) print 50 + i % 50, 1 + i "
                                               "% 47",
        "tensor/symmetric.mtx"),
    "sed '3s/.*/7 7/; 4s/.*/2 3/; $s/.*/3 2/' tensor/symmetric.mtx >tensor/bad-images.mtx",
    "head -n 999 tensor/dense.tensor >tensor/bad-short.tensor && head -c 9000 tensor/dense.npy.gz >tensor/bad-cut.gz",
    "cp tensor/dense.npz tensor/bad-sum.npz && printf x | dd of=tensor/bad-sum.npz bs=1 seek=9000 conv=notrunc",
    "polyad random x.npy --shape 9x8x7 --rank 2 --output x.npz --quiet",
    "polyad convert x.npz tensor/x.ktensor --quiet", "touch -r own0.npy own1.npy own2.npy"};

START_TEST(every_format_read_in_parts_is_what_one_process_reads)
{
    run(0, "mkdir tensor ratings rows spill");
    polyad_context *context;
    assert_ok(polyad_context_create(&(polyad_context_options){.threads = 1}, &context));
    write_dense_files(context);
    write_sparse_files(context);
    polyad_context_destroy(context);
#ifdef MATIO_SONAME
    write_matlab("tensor/5.mat", MAT_FT_MAT5, MAT_COMPRESSION_ZLIB);
    write_matlab("tensor/73.mat", MAT_FT_MAT73, MAT_COMPRESSION_NONE);
#endif
    for (int i = 0; i < LENGTH(scripts); i++)
        run(0, "%s", scripts[i]);
    run(0, "TMPDIR=$PWD/spill " MPIRUN "3 " HOST "files 3 && find spill -name 'polyad-*'");
    ck_assert_str_eq(last.out, "");
}

void add_files_tests(Suite *suite)
{
    tcase_add_test(add_case(suite, "files"), every_format_read_in_parts_is_what_one_process_reads);
}
