/* polyad cp on small tensors whose answers are known. */
#include "tests/cli/cases.h"

#include <math.h>

static const char one_to_eight[] = "1 1 1 1\n2 1 1 2\n1 2 1 3\n2 2 1 4\n1 1 2 5\n2 1 2 6\n1 2 2 7\n2 2 2 8\n";

/* Reading refuses numbers that are not finite. */
static void assert_model(const char *path, int64_t rows, int64_t rank, polyad_type type)
{
    polyad_cp_model model;
    assert_ok(polyad_cp_model_read(path, &model, NULL));
    ck_assert_int_eq(model.shape[0], rows);
    ck_assert_int_eq(model.rank, rank);
    ck_assert_int_eq(model.type, type);
    polyad_cp_model_free(&model);
}

START_TEST(json_has_the_promised_keys)
{
    write_text("t.tns", one_to_eight);
    run(0, "polyad cp t.tns --rank 2 --iters 7 --tol 0 --seed 9 --threads 1 --device cpu --scheduler eager "
           "--no-accelerate --json --quiet");
    static const char *const members[][2] = {
        {"device", "\"cpu\""}, {"threads", "1"},       {"shape", "[2,2,2]"},     {"entries", "8"}, {"rank", "2"},
        {"iterations", "7"},   {"converged", "false"}, {"interrupted", "false"}, {"seed", "9"},    {"duplicates", "0"}};
    for (int i = 0; i < LENGTH(members); i++)
        assert_member(members[i][0], members[i][1]);
    static const char *const phases[] = {"read", "prepare", "solve", "write", "iterate", "mttkrp", "gemm", "inverse"};
    for (int i = 0; i < LENGTH(phases); i++)
        ck_assert(json_is_real(json_object_get(json_object_get(last.json, "seconds"), phases[i])));
    ck_assert_str_eq(last.err, "");
}

START_TEST(the_report_says_how_it_ended)
{
    write_text("t.tns", one_to_eight);
    run(0, "polyad cp t.tns --rank 1");
    assert_contains(last.out, ", converged");
    assert_contains(last.out, "seed          1\n");
    assert_contains(last.out, "MTTKRP");
    assert_contains(last.err, "2 x 2 x 2");
    ck_assert_ptr_null(strchr(last.err, '\r'));
    run(0, "polyad cp t.tns --rank 2 --iters 2 --quiet");
    assert_contains(last.out, "2, stopped without converging");
    run(0, "polyad cp t.tns --rank 2 --iters 2 --json");
    assert_contains(last.err, "stopped without converging");
    run(0, "polyad cp t.tns --rank 2 --iters 2 --tol 0");
    assert_contains(last.out, "2, as asked");
}

START_TEST(duplicates_are_summed_before_the_norm)
{
    write_text("t.tns", "1 1 1 1\n1 1 1 2\n2 1 1 4\n");
    run(0, "polyad cp t.tns --rank 1 --json");
    assert_member("duplicates", "1");
    assert_contains(last.err, "1 duplicate");
    ck_assert_double_eq_tol(number("norm"), 5, 1e-12);
    ck_assert_double_eq_tol(element("weights", 0), 5, 1e-6);
    assert_fit(1);
}

START_TEST(a_rank_above_the_datas_still_fits)
{
    int rank = _i ? 5 : 3;
    write_text("t.tns", _i ? one_to_eight
                           : "1 1 1 1\n2 1 1 1\n1 2 1 1\n2 2 1 1\n1 1 2 1\n2 1 2 1\n1 2 2 1\n2 2 2 1\n"
                             "1 1 3 1\n2 1 3 1\n1 2 3 1\n2 2 3 1\n");
    run(0, "polyad cp t.tns --rank %d --output t.npz --json", rank);
    assert_fit(1);
    assert_model("t.npz", 2, rank, POLYAD_F64);
    ck_assert_int_eq(count_warnings(), truth("singular") || truth("degenerate"));
}

START_TEST(extreme_values_neither_overflow_nor_underflow)
{
    static const int exponents[] = {200, -200, 30};
    int exponent = exponents[_i % 3];
    bool single = exponent == 30;
    run(0, "printf '1 1 1 3e%d\\n2 1 1 4e%d\\n' | polyad cp - --rank 1 --precision %s %s --output t.npz --json",
        exponent, exponent, single ? "f32" : "f64", _i < 3 ? "" : "--nonneg");
    ck_assert_double_eq_tol(number("fit"), 1, single ? 1e-3 : 1e-6);
    ck_assert_double_eq_tol(element("weights", 0) / pow(10, exponent), 5, 1e-5);
    assert_model("t.npz", 2, 1, single ? POLYAD_F32 : POLYAD_F64);
}

START_TEST(a_sparse_tensor_is_never_made_dense)
{
    write_text("t.tns", "1 1 1 3\n3000000 3000000 3000000 4\n");
    static const char *const starts[] = {"--output t.npz", "--init t.npz"};
    for (int i = 0; i < LENGTH(starts); i++) {
        run(0, "polyad cp t.tns --rank 2 %s --json", starts[i]);
        assert_fit(1);
        ck_assert_double_eq_tol(element("weights", 0), 4, 1e-6);
        ck_assert_double_eq_tol(element("weights", 1), 3, 1e-6);
        ck_assert(memory_is_inflated || last.peak_bytes < 1000000000);
    }
    assert_model("t.npz", 3000000, 2, POLYAD_F64);
}

START_TEST(one_seed_gives_one_file)
{
    write_diagonal();
    static const char *const starts[] = {"--rank 1", "--rank 1 --seed 5", "--rank 1 --starts 3", "--init m.npz"};
    run(0, "for name in a b; do polyad cp d.tns %s --output $name.npz || exit; done", starts[_i]);
    ck_assert(same_bytes("a.npz", "b.npz"));
}

START_TEST(another_seed_gives_another_start)
{
    write_diagonal();
    run(0, "for seed in 1 2; do polyad cp d.tns --rank 1 --iters 0 --seed $seed --output $seed.npz || exit; done");
    ck_assert(!same_bytes("1.npz", "2.npz"));
}

START_TEST(restarts_escape_a_local_optimum)
{
    write_diagonal();
    run(0, "polyad cp d.tns --rank 1 --starts 20 --json");
    assert_fit(0.4);
    ck_assert_double_eq_tol(element("start_fits", (int)number("best_start") - 1), 0.4, 1e-6);
    for (int s = 0; s < 20; s++)
        ck_assert_double_eq_tol(fabs(element("start_fits", s) - 0.3), 0.1, 1e-6);
    run(0, "polyad cp d.tns --rank 1 --starts 20");
    assert_contains(last.out, "start fits    0.");
}

START_TEST(a_start_keeps_its_weights)
{
    write_diagonal();
    run(0, "cp m.npz before.npz && polyad cp d.tns --init m.npz --iters %d --json", _i);
    assert_fit(1);
    ck_assert_double_eq(number("iterations"), _i);
    ck_assert(same_bytes("m.npz", "before.npz"));
}

START_TEST(held_modes_keep_their_directions)
{
    write_text("t.tns", "1 1 1 1\n1 2 1 2\n2 1 1 3\n2 2 1 4\n");
    double ones[] = {1, 1};
    polyad_cp_model model = {.order = 3, .shape = {2, 2, 1}, .rank = 1, .factors = {ones, ones, ones}};
    assert_ok(polyad_cp_model_write("m.npz", &model, NULL));
    run(0, "polyad cp t.tns --init m.npz --hold 2,3 --output m.npz --json");
    assert_fit(0.817426);
    assert_ok(polyad_cp_model_read("m.npz", &model, NULL));
    const double *rows = model.factors[0], *columns = model.factors[1], *tubes = model.factors[2];
    ck_assert_double_eq_tol(tubes[0], 1, 1e-12);
    for (int i = 0; i < 2; i++) {
        ck_assert_double_eq_tol(columns[i], M_SQRT1_2, 1e-12);
        ck_assert_double_eq_tol(model.weights[0] * rows[i] * M_SQRT1_2, 1.5 + 2 * i, 1e-6);
    }
    polyad_cp_model_free(&model);
}

void add_cp_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "cp");
    tcase_add_test(tests, json_has_the_promised_keys);
    tcase_add_test(tests, the_report_says_how_it_ended);
    tcase_add_test(tests, duplicates_are_summed_before_the_norm);
    tcase_add_loop_test(tests, a_rank_above_the_datas_still_fits, 0, 2);
    tcase_add_loop_test(tests, extreme_values_neither_overflow_nor_underflow, 0, 6);
    tcase_add_test(tests, a_sparse_tensor_is_never_made_dense);
    tcase_add_loop_test(tests, one_seed_gives_one_file, 0, 4);
    tcase_add_test(tests, another_seed_gives_another_start);
    tcase_add_test(tests, restarts_escape_a_local_optimum);
    tcase_add_loop_test(tests, a_start_keeps_its_weights, 0, 2);
    tcase_add_test(tests, held_modes_keep_their_directions);
}
