/* What helps to choose a model: agreement between starts, the table of ranks, and the warning of cancellation. */
#include "tests/cli/cases.h"

#include <unistd.h>

static double in_row(int row, const char *key)
{
    json_t *value = json_object_get(json_array_get(json_object_get(last.json, "ranks"), (size_t)row), key);
    ck_assert_msg(json_is_number(value), "row %d has no \"%s\"", row, key);
    return json_number_value(value);
}

START_TEST(starts_agree_where_their_fits_do)
{
    write_diagonal();
    run(0, "polyad cp d.tns --rank 1 --starts 20 --json");
    for (int s = 0; s < 20; s++)
        ck_assert_double_eq_tol(element("start_agreements", s), element("start_fits", s) > 0.3, 1e-3);
    run(0, "polyad cp d.tns --rank 1 --starts 3");
    assert_contains(last.out, "agreements    ");
}

START_TEST(the_table_shows_the_planted_rank)
{
    const char *path = _i ? "t.tns" : "t.npy";
    run(0, "polyad random %s --shape 12x10x8 --rank 2 --noise 0.05 %s", path, _i ? "--entries 960" : "");
    run(0, "cat %s | polyad cp - --rank 1:4 --starts 2 --iters 100 --output m.npz --json", path);
    ck_assert_uint_eq(json_array_size(json_object_get(last.json, "ranks")), 4);
    assert_member("shape", "[12,10,8]");
    ck_assert_double_eq(in_row(1, "rank"), 2);
    ck_assert_double_lt(in_row(0, "fit"), 0.6);
    ck_assert_double_eq_tol(in_row(1, "fit"), 0.95, 0.01);
    ck_assert_double_gt(in_row(1, "core_consistency"), 99);
    ck_assert_double_lt(in_row(3, "core_consistency"), 90);
    double fit = in_row(2, "fit");
    ck_assert_int_ne(access("m.npz", F_OK), 0);
    run(0, "polyad cp %s --rank 3 --starts 2 --iters 100 --output alone.npz --json", path);
    ck_assert_double_eq(number("fit"), fit);
    ck_assert(same_bytes("alone.npz", "m.rank3.npz"));
}

START_TEST(the_table_has_a_line_for_each_rank)
{
    write_diagonal();
    run(0, "polyad cp d.tns --rank 1:2 --starts 20");
    assert_contains(last.out, "rank           fit  iterations  core consistency  agreement\n   1  0.4000");
    assert_contains(last.out, "100.0");
    assert_contains(last.out, "\n   2  ");
    ck_assert_ptr_null(strstr(strstr(last.err, "shape") + 1, "shape"));
    run(2, "cp d.tns m.rank2.npz && polyad cp m.rank2.npz --rank 1:2 --output m.npz");
    assert_contains(last.err, "is the input file");
}

/* This tensor has rank 3, but rank 2 comes as near as one likes. */
START_TEST(diverging_components_get_a_warning)
{
    write_text("t.tns", "1 1 2 1\n1 2 1 1\n2 1 1 1\n");
    run(0, "polyad cp t.tns --rank 2 --starts 3 --iters 3000 --tol 0 --json");
    ck_assert(truth("degenerate"));
    assert_contains(last.err, "diverge and cancel");
    ck_assert_int_eq(count_warnings(), 1);
    run(0, "polyad cp t.tns --rank 2 --nonneg --json");
    ck_assert(!truth("degenerate"));
}

void add_choosing_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "choosing");
    tcase_add_test(tests, starts_agree_where_their_fits_do);
    tcase_add_loop_test(tests, the_table_shows_the_planted_rank, 0, 2);
    tcase_add_test(tests, the_table_has_a_line_for_each_rank);
    tcase_add_test(tests, diverging_components_get_a_warning);
}
