/* Missing values: NaN in a dense file, and what a sparse one leaves out or marks. */
#include "tests/cli/cases.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const inputs[] = {"t.npy", "t.tns --absent missing", "nan.tns --absent missing"};

static const double observed[] = {1, 2, 3, 2, 1};
static const char *const observed_places[] = {"1 1", "2 1", "3 1", "1 2", "2 2"};

/* [1 2; 2 1; 3 missing] */
static void write_matrix_with_a_hole(void)
{
    write_npy("t.npy", "(3, 2)", (double[]){1, 2, 3, 2, 1, NAN}, 6);
    write_text("t.tns", "1 1 1\n2 1 2\n3 1 3\n1 2 2\n2 2 1\n");
    write_text("nan.tns", "1 1 1\n2 1 2\n3 1 3\n3 2 nan\n1 2 2\n2 2 1\n");
}

START_TEST(the_fit_is_over_the_observed_entries)
{
    write_matrix_with_a_hole();
    run(0, "polyad cp %s --rank 1 --tol 1e-14 --output t.npz --json", inputs[_i]);
    assert_fit(0.770584);
    assert_member("entries", "5");
    double reported = number("fit"), squares = 0;
    for (int e = 0; e < LENGTH(observed); e++)
        squares += pow(predict("t.npz", observed_places[e]) - observed[e], 2);
    ck_assert_double_eq_tol(1 - sqrt(squares / 19), reported, 1e-10);
    ck_assert_double_eq_tol(predict("t.npz", "3 2"), 3, 1e-5);
}

START_TEST(the_fit_never_falls)
{
    write_matrix_with_a_hole();
    double earlier = -INFINITY;
    for (int iterations = 0; iterations <= 12; iterations++) {
        run(0, "polyad cp %s --rank 1 --iters %d --tol 0 --json", inputs[_i], iterations);
        ck_assert_double_ge(number("fit"), earlier - 1e-12);
        earlier = number("fit");
    }
}

/* The only exact completion of rank 1 has 10,000 in the hole. */
START_TEST(a_model_that_runs_away_in_the_holes_gets_a_warning)
{
    write_text("t.tns", "1 1 1e-4\n1 2 1\n2 1 1\n");
    run(0, "polyad cp t.tns --rank 1 --absent missing");
    assert_contains(last.err, "times as large in the holes");
}

START_TEST(a_held_mode_is_not_called_non_negative)
{
    write_matrix_with_a_hole();
    run(0, "polyad cp t.npy --rank 1 --output m.npz");
    run(0, "polyad cp t.npy --init m.npz --hold 2 --nonneg --json");
    assert_member("nonneg_modes", "[1]");
}

START_TEST(opencl_agrees_with_the_cpu)
{
    write_matrix_with_a_hole();
    finish(start("polyad cp t.npy --rank 1 --iters 0 --device opencl --output start.npz"));
    if (last.status != 0 && strstr(last.err, "there is no opencl device")) {
        puts("SKIPPED: there is no OpenCL device");
        return;
    }
    double fits[2], holes[2];
    for (int d = 0; d < 2; d++) {
        run(0, "polyad cp %s --init start.npz --iters 10 --tol 0 --device %s --output t.npz --json", inputs[_i],
            d ? "opencl" : "cpu");
        assert_member("device", d ? "\"opencl\"" : "\"cpu\"");
        fits[d] = number("fit");
        holes[d] = predict("t.npz", "3 2");
    }
    ck_assert_double_eq_tol(fits[0], fits[1], 1e-9);
    ck_assert_double_eq_tol(holes[0], holes[1], 1e-9);
}

START_TEST(a_hole_is_completed)
{
    write_npy("t.npy", "(2, 2, 2)", (double[]){1, 2, 3, 6, 5, 10, 15, NAN}, 8);
    write_text("t.tns", "1 1 1 1\n2 1 1 2\n1 2 1 3\n2 2 1 6\n1 1 2 5\n2 1 2 10\n1 2 2 15\n");
    run(0, "polyad cp %s --rank 1 %s --output t.npz --json", inputs[_i % 2], _i / 2 ? "--nonneg" : "");
    assert_fit(1);
    run(0, "polyad predict t.npz t.npy");
    ck_assert_int_eq(strncmp(last.out, "2 2 2 ", 6), 0);
    char *end;
    ck_assert_double_eq_tol(strtod(last.out + 6, &end), 30, 1e-3);
    ck_assert_str_eq(end, "\n");
}

START_TEST(other_formats_give_places)
{
    double rows[] = {1, 2}, columns[] = {1, 10, 100};
    assert_ok(polyad_cp_model_write(
        "m.npz", &(polyad_cp_model){.order = 2, .shape = {2, 3}, .rank = 1, .factors = {rows, columns}}, NULL));
    float values[] = {0, NAN, 0, NAN, 0, 0};
    write_npy_bytes("c.npy", 1, "{'descr': '=f4', 'fortran_order': False, 'shape': (2, 3)}", 0, values, sizeof values);
    run(0, "polyad predict m.npz c.npy");
    ck_assert_str_eq(last.out, "1 2 10\n2 1 2\n");
    write_text("t.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 2\n2 3 nan\n1 1 7\n");
    run(0, "polyad predict m.npz t.mtx");
    ck_assert_str_eq(last.out, "2 3 200\n1 1 1\n");
    write_npy("whole.npy", "(2, 3)", (double[6]){0}, 6);
    run(0, "polyad predict m.npz whole.npy");
    ck_assert_str_eq(last.out, "");
    write_npy("other.npy", "(3, 2)", (double[6]){0}, 6);
    run(1, "polyad predict m.npz other.npy");
    assert_contains(last.err, "other.npy: mode 1 has size 3, but the model's has 2");
}

void add_missing_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "missing");
    tcase_add_loop_test(tests, the_fit_is_over_the_observed_entries, 0, LENGTH(inputs));
    tcase_add_loop_test(tests, the_fit_never_falls, 0, 2);
    tcase_add_test(tests, a_model_that_runs_away_in_the_holes_gets_a_warning);
    tcase_add_test(tests, a_held_mode_is_not_called_non_negative);
    tcase_add_loop_test(tests, opencl_agrees_with_the_cpu, 0, 2);
    tcase_add_loop_test(tests, a_hole_is_completed, 0, 4);
    tcase_add_test(tests, other_formats_give_places);
}
