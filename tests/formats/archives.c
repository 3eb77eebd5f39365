/* Files of named arrays: NumPy's and SciPy's .npz, and MATLAB's .mat. */
#include "io/npz.h"
#include "tests/formats/cases.h"

#include <stdlib.h>

#ifdef MATIO_SONAME
#include "io/matlab/loader.h"
#endif

#define INTEGERS(label, ...) \
    ((polyad_npz_item){label, POLYAD_I32, 1, {LENGTH(((int32_t[]){__VA_ARGS__}))}, (int32_t[]){__VA_ARGS__}})
#define KIND(text) ((polyad_npz_item){"format", POLYAD_BYTE, 1, {3}, text})

static const double data[] = {1, 2, 3, 4};

static polyad_npz_item values(int64_t count)
{
    return (polyad_npz_item){"data", POLYAD_F64, 1, {count}, data};
}

static void write_sparse(const char *kind, polyad_npz_item entries, polyad_npz_item first, polyad_npz_item second)
{
    assert_ok(
        polyad_npz_write("t.npz", (polyad_npz_item[6]){KIND(kind), INTEGERS("shape", 2, 4), entries, first, second}));
}

START_TEST(each_sparse_kind_gives_its_matrix)
{
    const polyad_npz_item none = {0};
    write_sparse("csr", values(4), INTEGERS("indptr", 0, 3, 4), INTEGERS("indices", 3, 0, 3, 1));
    assert_reads_as("t.npz", NULL, "2x4: 2 0 0 4 0 4 0 0");
    write_sparse("csc", values(2), INTEGERS("indptr", 0, 0, 1, 1, 2), INTEGERS("indices", 1, 0));
    assert_reads_as("t.npz", NULL, "2x4: 0 0 0 2 0 1 0 0");
    write_sparse("coo", values(2), INTEGERS("row", 1, 0), INTEGERS("col", 2, 3));
    assert_reads_as("t.npz", NULL, "2x4: 0 0 0 2 0 0 1 0");
    write_sparse("coo", values(2), INTEGERS("coords", 1, 0, 2, 3), none);
    assert_reads_as("t.npz", NULL, "2x4: 0 0 0 2 0 0 1 0");
    write_sparse("bsr", (polyad_npz_item){"data", POLYAD_F64, 3, {1, 2, 2}, data}, INTEGERS("indptr", 0, 1),
                 INTEGERS("indices", 1));
    assert_reads_as("t.npz", NULL, "2x4: 0 0 1 2 0 0 3 4");
    write_sparse("dia", (polyad_npz_item){"data", POLYAD_F64, 2, {2, 2}, data}, INTEGERS("offsets", -1, 1), none);
    assert_reads_as("t.npz", NULL, "2x4: 0 4 0 0 1 0 0 0");
}

START_TEST(unsound_sparse_archives_are_refused)
{
    write_sparse("csr", values(2), INTEGERS("indptr", 0, 3, 2), INTEGERS("indices", 0, 1));
    assert_refused("t.npz", NULL, "indptr falls after its element 2");
    write_sparse("csr", values(2), INTEGERS("indptr", 0, 1, 1), INTEGERS("indices", 0, 1));
    assert_refused("t.npz", NULL, "indptr runs from 0 to 1, expected 0 to the 2 entries");
    write_sparse("csc", values(2), INTEGERS("indptr", 0, 1, 2), INTEGERS("indices", 0, 1));
    assert_refused("t.npz", NULL, "indptr has 3 elements, expected 5");
    write_sparse("csr", values(2), INTEGERS("indptr", 0, 1, 2), INTEGERS("indices", 0, 4));
    assert_refused("t.npz", NULL, "index 4 of entry 2 is outside mode 2");
    write_sparse("coo", values(2), INTEGERS("row", 0, -1), INTEGERS("col", 0, 1));
    assert_refused("t.npz", NULL, "index -1 of entry 2 is outside mode 1");
    write_sparse("coo", values(3), INTEGERS("row", 0, 1), INTEGERS("col", 0, 1));
    assert_refused("t.npz", NULL, "it has 2 indices where its values need 3");
    write_sparse("bsr", (polyad_npz_item){"data", POLYAD_F64, 3, {1, 1, 3}, data}, INTEGERS("indptr", 0, 1, 1),
                 INTEGERS("indices", 0));
    assert_refused("t.npz", NULL, "expected blocks that tile the matrix");
    write_sparse("lil", values(2), INTEGERS("row", 0, 1), INTEGERS("col", 0, 1));
    assert_refused("t.npz", NULL, "not csr, csc, bsr, coo or dia");
}

START_TEST(several_arrays_need_a_choice)
{
    assert_ok(polyad_npz_write(
        "t.npz", (polyad_npz_item[4]){{"x", POLYAD_F64, 2, {2, 2}, data}, INTEGERS("y", 5, 6), KIND("abc")}));
    assert_refused("t.npz", NULL, "choose one with --array NAME: \"x\" (2 x 2, f8), \"y\" (2, i4), \"format\" (S3)");
    polyad_read_options options = default_options();
    options.array = "x";
    assert_reads_as("t.npz", &options, "2x2: 1 2 3 4");
    options.array = "z";
    assert_refused("t.npz", &options, "it has no array z, only \"x\"");
    options.array = "format";
    assert_refused("t.npz", &options, "array format: it has dtype S");
    assert_ok(polyad_npz_write("t.npz", (polyad_npz_item[2]){INTEGERS("y", 5, 6)}));
    assert_rows_are("t.npz", "2x1: 5 0 6 0");
}

START_TEST(no_cut_of_a_matlab_file_passes)
{
    const polyad_tensor dense = {.order = 2, .shape = {2, 2}, .values = data, .storage = POLYAD_DENSE_C};
    polyad_status status = polyad_tensor_write(context, "t.mat", &dense, NULL, NULL);
    if (!has_matio) {
        assert_fails(status, POLYAD_ERROR_FILE, "built without it");
        return;
    }
    assert_ok(status);
    size_t count;
    char *bytes = read_file("t.mat", &count);
    write_gzip("t.gz", bytes, count);
    assert_reads_as("t.gz", NULL, "2x2: 1 2 3 4");
    for (size_t length = 120; length < count; length++) {
        write_bytes("t.mat", bytes, length);
        assert_refused("t.mat", NULL, "");
    }
    /* The first size, after the header and the variable's tag, flags and tag of sizes. */
    memcpy(bytes + 160, &(int32_t){3}, sizeof(int32_t));
    write_bytes("t.mat", bytes, count);
    assert_refused("t.mat", NULL, "damaged");
    free(bytes);
    run(1, "echo 9000 9000 9000 1.5 >wide.tns && polyad convert wide.tns wide.mat");
    assert_contains(last.err, "at most 2 GiB");
}

#ifdef MATIO_SONAME
START_TEST(a_matlab_file_in_hdf5_comes_through_a_pipe)
{
    polyad_matio matio;
    assert_ok(polyad_matio_enter(&matio));
    mat_t *mat = matio.Mat_CreateVer("t.mat", NULL, MAT_FT_MAT73);
    matvar_t *variable = matio.Mat_VarCreate("a", MAT_C_DOUBLE, MAT_T_DOUBLE, 2, (size_t[]){2, 2}, (void *)data, 0);
    ck_assert(mat && matio.Mat_VarWrite(mat, variable, MAT_COMPRESSION_ZLIB) == 0 && matio.Mat_Close(mat) == 0);
    matio.Mat_VarFree(variable);
    polyad_matio_leave(&matio);
    run(0, "cat t.mat | TMPDIR=. polyad convert - - --to table");
    ck_assert_str_eq(last.out, "1,3\n2,4\n");
    ck_assert_int_eq(count_files(), 3);
    run(0, "(printf 'MATLAB 7.0'; tail -c +11 t.mat) | polyad info -");
    run(1, "head -c 2000 t.mat | polyad info -");
    assert_contains(last.err, "damaged");
    ck_assert_ptr_null(strstr(last.err, "HDF5"));
}

START_TEST(a_number_beside_a_cell_is_not_taken_for_the_tensor)
{
    polyad_matio matio;
    assert_ok(polyad_matio_enter(&matio));
    mat_t *mat = matio.Mat_CreateVer("t.mat", NULL, MAT_FT_MAT5);
    matvar_t *variables[] = {matio.Mat_VarCreate("n", MAT_C_DOUBLE, MAT_T_DOUBLE, 2, (size_t[]){1, 1}, (void *)data, 0),
                             matio.Mat_VarCreate("X", MAT_C_CELL, MAT_T_CELL, 2, (size_t[]){0, 0}, NULL, 0)};
    for (int i = 0; i < 2; i++) {
        ck_assert_int_eq(matio.Mat_VarWrite(mat, variables[i], MAT_COMPRESSION_NONE), 0);
        matio.Mat_VarFree(variables[i]);
    }
    matio.Mat_Close(mat);
    polyad_matio_leave(&matio);
    assert_refused("t.mat", NULL, "its numeric variable (--array n), or in another");
    assert_reads_as("t.mat", &(polyad_read_options){.index_base = -1, .array = "n"}, "1x1: 1");
}
#endif

static const char script[] =
    "import numpy as np, scipy.io as io, scipy.sparse as sp\n"
    "a = np.array([[1, 0, 0, 2], [0, 3, 0, 0]])\n"
    "for name in ('d.mat', 's.mat'):\n"
    "    assert (sp.coo_matrix(io.loadmat(name)['X']).toarray() == a).all()\n"
    "assert (sp.load_npz('s.npz').toarray() == a).all() and (np.load('d.npz')['tensor'] == a).all()\n"
    "assert (io.mmread('s.mtx').toarray() == a).all() and (io.mmread('d.mtx') == a).all()\n"
    "for kind in ('csr', 'csc', 'coo', 'bsr', 'dia'):\n"
    "    sp.save_npz(kind, sp.coo_matrix(a).asformat(kind))\n"
    "np.savez_compressed('dense', np.asfortranarray(a, '>i2'))\n"
    "io.savemat('dense.mat', {'a': a.astype('i2'), 'note': 'text'}, do_compression=True)\n"
    "damaged = bytearray(open('dense.mat', 'rb').read())\n"
    "damaged[150] ^= 1\n"
    "open('damaged.mat', 'wb').write(damaged)\n"
    "io.savemat('sparse.mat', {'a': sp.csc_matrix(a * 1.0)})\n"
    "io.savemat('old.mat', {'a': a * 1.0}, format='4')\n"
    "open('cut.mat', 'wb').write(open('old.mat', 'rb').read()[:-1])\n"
    "io.savemat('two.mat', {'a': a, 'b': a > 0})\n"
    "z = np.array([[1 + 2j, 3], [0, -4j]])\n"
    "np.savez('z', z.astype('c8'))\n"
    "sp.save_npz('zs', sp.csr_matrix(z))\n"
    "io.savemat('z.mat', {'z': z})\n"
    "io.savemat('zs.mat', {'z': sp.csc_matrix(z)})\n";

START_TEST(scipy_and_polyad_read_each_other)
{
    write_text("s.tns", "1 1 1\n2 2 3\n1 4 2\n");
    write_text("script.py", script);
    finish(start("polyad convert s.tns d.npy && for to in mat npz mtx; do polyad convert s.tns s.$to && polyad convert "
                 "d.npy d.$to || exit 77; done; "
                 "for python in python3 /usr/bin/python3; do $python -c 'import scipy' && exec $python script.py; "
                 "done; exit 77"));
    if (last.status == 77 && (!has_matio || strstr(last.err, "scipy"))) {
        puts("SKIPPED: there is no matio, or no python3 has SciPy");
        return;
    }
    ck_assert_msg(last.status == 0, "%.1500s", last.err);
    static const char *const real[] = {"csr.npz",   "csc.npz",   "coo.npz",    "bsr.npz", "dia.npz",
                                       "dense.npz", "dense.mat", "sparse.mat", "old.mat"};
    for (int i = 0; i < LENGTH(real); i++)
        assert_reads_as(real[i], NULL, "2x4: 1 0 0 2 0 3 0 0");
    assert_refused("damaged.mat", NULL, "the variable at byte 128 is damaged");
    assert_refused("cut.mat", NULL, "it is cut off");
    assert_refused("two.mat", NULL, "\"a\" (2 x 4, int64), \"b\" (2 x 4, uint8)");
    static const char *const complex_ones[] = {"z.npz", "zs.npz", "z.mat", "zs.mat"};
    for (int i = 0; i < LENGTH(complex_ones); i++) {
        assert_rows_are(complex_ones[i], "2x2: 1 2 3 0 0 0 0 -4");
        assert_refused(complex_ones[i], NULL, "it is complex");
    }
}

void add_archives_tests(Suite *suite)
{
    TCase *tests = add_reading_case(suite, "archives");
    tcase_add_test(tests, each_sparse_kind_gives_its_matrix);
    tcase_add_test(tests, unsound_sparse_archives_are_refused);
    tcase_add_test(tests, several_arrays_need_a_choice);
    tcase_add_test(tests, no_cut_of_a_matlab_file_passes);
#ifdef MATIO_SONAME
    tcase_add_test(tests, a_matlab_file_in_hdf5_comes_through_a_pipe);
    tcase_add_test(tests, a_number_beside_a_cell_is_not_taken_for_the_tensor);
#endif
    tcase_add_test(tests, scipy_and_polyad_read_each_other);
}
