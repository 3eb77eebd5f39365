/* polyad qr, as a user runs it. */
#include "tests/cli/run.h"
#include "tests/qr/cases.h"

#include "io/npy.h"

#include <math.h>
#include <stdio.h>

static void write_stream(const char *path, int64_t rows, int64_t columns, double first)
{
    char header[POLYAD_NPY_HEADER_BYTES];
    FILE *file = fopen(path, "wb");
    fwrite(header, 1, polyad_npy_format_header(POLYAD_F64, 2, (const int64_t[]){rows, columns}, header), file);
    for (int64_t i = 0; i < rows * columns; i++)
        fwrite(&(double){i ? random_real() : first}, sizeof(double), 1, file);
    ck_assert_int_eq(fclose(file), 0);
}

START_TEST(it_reports_the_ranks)
{
    write_stream("a.npy", 30, 4, NAN);
    run(0, "polyad qr a.npy --window 3 --stride 2 --pivot --threads 1 --json --output file.npz");
    ck_assert(number("windows") == 14 && number("columns") == 4 && number("non_finite_windows") == 1);
    ck_assert(number("rank_min") == 3 && number("rank_max") == 3);
    assert_contains(last.err, "in 1 window,");
    run(0, "gzip <a.npy | polyad qr - --window 3 --stride 2 --pivot --threads 1 --output pipe.npz");
    assert_contains(last.out, "3 to 3");
    ck_assert(same_bytes("file.npz", "pipe.npz"));
}

START_TEST(failures_name_the_cause_and_keep_the_old_file)
{
    static const struct {
        int status;
        const char *line, *words;
    } failures[] = {
        {2, "polyad qr a.npy", "--window is missing"},
        {2, "polyad qr a.npy --window 5 --rank-tol 1 --noise-floor 1", "not both"},
        {2, "polyad qr a.npy --window 5 --rank 3", "unknown option --rank"},
        {2, "polyad qr a.npy --window=5 --rank=3", "unknown option --rank"},
        {2, "polyad qr a.npy --window 5 --method gram --q", "no Q"},
        {1, "polyad qr a.npy --window 31", "a.npy has 30 rows, fewer than the window of 31"},
        {1, "polyad qr a.npy --window 5 --rhs b.npy", "b.npy has 29 rows"},
        {1, "polyad qr a.npy --window 5 --steering b.npy", "each of the 4 columns"},
        {1, "polyad qr absent.npy --window 5", "cannot read absent.npy"},
        {1, "echo 1 2 3 4 5 6 | polyad qr - --window 5", "standard input has 1 row"},
        {1, "head -c 900 a.npy | polyad qr - --window 5", "cut off"},
        {1, "cat a.npy b.npy | polyad qr - --window 5", "more than its header declares"},
    };
    write_stream("a.npy", 30, 4, 1);
    write_stream("b.npy", 29, 1, 1);
    write_text("old.npz", "old");
    for (int i = 0; i < LENGTH(failures); i++) {
        run(failures[i].status, "%s --threads 1 --output old.npz", failures[i].line);
        assert_contains(last.err, failures[i].words);
    }
    assert_file_holds("old.npz", "old");
    ck_assert_int_eq(count_files(), 5);
}

START_TEST(memory_does_not_grow_with_the_stream)
{
    write_stream("short.npy", 1000, 8, 1);
    write_stream("long.npy", 100000, 8, 1);
    run(0, "polyad qr short.npy --window 32 --threads 1 --output short.npz");
    int64_t short_peak = last.peak_bytes;
    run(0, "polyad qr long.npy --window 32 --threads 1 --output long.npz");
    ck_assert_int_lt(last.peak_bytes - short_peak, 3000000);
}

START_TEST(numpy_agrees)
{
    write_text(
        "script.py",
        "import numpy as np, os\n"
        "def qr(words):\n"
        "    assert os.system('polyad qr a.npy --window 9 --stride 2 --threads 1 --output o.npz ' + words) == 0\n"
        "    return np.load('o.npz')\n"
        "rng = np.random.default_rng(1)\n"
        "b, s = rng.integers(-9, 9, 40).astype('>i2'), rng.random((5, 2))\n"
        "np.save('b.npy', b), np.save('s.npy', s)\n"
        "real = rng.random((40, 3)) @ rng.random((3, 5))\n"
        "for a in real, np.asfortranarray(real * 1j ** rng.random((40, 1))):\n"
        "    np.save('a.npy', a)\n"
        "    o = qr('--pivot --q --rhs b.npy --steering s.npy')\n"
        "    assert o['R'].shape == (16, 5, 5) and o['R'].dtype == a.dtype and o['format_version'] == 1\n"
        "    assert o['finite'].dtype == bool and o['finite'].all() and (o['rank'] == 3).all()\n"
        "    for k in range(16):\n"
        "        w = a[2 * k:2 * k + 9]\n"
        "        inverse = np.linalg.pinv(w, 1e-10)\n"
        "        assert np.allclose(o['Q'][k] @ o['R'][k], w[:, o['perm'][k]])\n"
        "        assert np.allclose(o['solution'][k], inverse @ b[2 * k:2 * k + 9])\n"
        "        assert np.allclose(o['weights'][k], inverse @ inverse.conj().T @ s)\n"
        "o = qr('--no-r --rhs b.npy --precision f32')\n"
        "assert o.files == ['format_version', 'perm', 'rank', 'finite', 'solution']\n"
        "assert o['solution'].dtype == np.complex64 and o['solution'].shape == (16, 5)\n");
    finish(start("for python in python3 /usr/bin/python3; do "
                 "$python -c 'import numpy' && exec $python script.py; done; exit 77"));
    if (last.status == 77)
        puts("SKIPPED: no python3 has NumPy");
    else
        ck_assert_msg(last.status == 0, "%.1500s", last.err);
}

void add_command_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "command");
    tcase_add_test(tests, it_reports_the_ranks);
    tcase_add_test(tests, failures_name_the_cause_and_keep_the_old_file);
    tcase_add_test(tests, memory_does_not_grow_with_the_stream);
    tcase_add_test(tests, numpy_agrees);
}
