/* Dense files through the command. */
#include "tests/cli/cases.h"

#include <math.h>

static const char *const ways[] = {"polyad cp t.npy", "cat t.npy | polyad cp -", "gzip <t.npy | polyad cp -",
                                   "polyad cp t.npy --precision f32"};

START_TEST(every_way_in_gives_the_same_model)
{
    write_npy("t.npy", "(2, 2, 2)", (double[]){3, 4, 6, 8, 6, 8, 12, 16}, 8);
    run(0, "%s --rank 1 --output t.npz --json", ways[_i]);
    assert_member("format", "\"npy\"");
    assert_member("entries", "8");
    ck_assert_double_eq_tol(number("fit"), 1, strstr(ways[_i], "f32") ? 1e-3 : 1e-6);
    ck_assert_double_eq_tol(element("weights", 0), 25, 1e-4);
    ck_assert_double_eq_tol(predict("t.npz", "2 1 1"), 4, 1e-4);
}

START_TEST(implied_entries_are_fitted)
{
    static const char *const files[] = {
        "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n2\n",
        "%%MatrixMarket matrix coordinate integer skew-symmetric\n3 3 3\n2 1 1\n3 1 2\n3 2 2\n"};
    write_text("t.mtx", files[_i]);
    run(0, "polyad cp t.mtx --rank 1 --json");
    ck_assert_double_eq_tol(number("norm"), 4.242641, 1e-6);
    assert_member("negatives", "3");
    assert_fit(0.292893);
}

START_TEST(info_counts_missing_and_negative_values)
{
    write_npy("t.npy", "(2, 3)", (double[]){3, NAN, -4, NAN, 0, 12}, 6);
    run(0, "polyad info t.npy");
    assert_contains(last.out, "format        npy, dense, f64 in Fortran order\n"
                              "shape         2 x 3\n"
                              "entries       4\n"
                              "missing       2 NaN\n"
                              "negative      1\n");
    assert_contains(last.out, "norm          13\n");
    run(0, "printf '1 1 nan\\n2 2 -3\\n' | polyad info - --absent missing --json");
    assert_member("absent", "\"missing\"");
    assert_member("missing", "1");
    assert_member("negatives", "1");
}

START_TEST(infinity_is_refused_with_the_files_name)
{
    write_npy("t.npy", "(2, 2)", (double[]){1, 2, -INFINITY, 4}, 4);
    run(1, "polyad %s", _i ? "cp t.npy --rank 1" : "info t.npy");
    assert_contains(last.err, "t.npy: ");
    assert_contains(last.err, "inf");
}

START_TEST(a_dense_tensor_is_never_copied)
{
    run(0, "polyad random t.npy --shape 200x200x200 --rank 1 && polyad random small.npy --shape 60x60x60 --rank 1");
    ck_assert(memory_is_inflated || last.peak_bytes < 50000000);
    run(0, "polyad cp small.npy --rank 8 --iters 2 --device cpu --threads 2");
    int64_t overhead = last.peak_bytes;
    run(0, "polyad cp t.npy --rank 8 --iters 2 --device cpu --threads 2");
    ck_assert(memory_is_inflated || last.peak_bytes - overhead < 96000000);
}

void add_dense_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "dense");
    tcase_add_loop_test(tests, every_way_in_gives_the_same_model, 0, LENGTH(ways));
    tcase_add_loop_test(tests, implied_entries_are_fitted, 0, 2);
    tcase_add_test(tests, info_counts_missing_and_negative_values);
    tcase_add_loop_test(tests, infinity_is_refused_with_the_files_name, 0, 2);
    tcase_add_test(tests, a_dense_tensor_is_never_copied);
}
