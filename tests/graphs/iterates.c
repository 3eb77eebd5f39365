/* Whatever tree, tiles and kernels are chosen, the iterates are the textbook's. */
#include "codelets/padded.h"
#include "graphs/cp/tree.h"
#include "tests/graphs/cases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct problem {
    int order;
    int64_t shape[POLYAD_MAX_ORDER];
    int64_t entries, rank;
    uint32_t held_modes;
    const char
        *tree; /* each mode's group, in capitals if it is tabled; it shows that a row tests what it is meant to */
} problems[] = {
    {2, {300, 200}, 5000, 7, 0, "ab"},
    {3, {3000, 2000, 2500}, 60000, 10, 0, "abc"},
    {3, {70000, 90, 80000}, 30000, 3, 0, "abc"},
    {3, {400, 500, 300}, 9000, 70, 0, "abc"},
    {3, {12, 9, 3000}, 80000, 17, 0, "AAb"},
    {3, {12, 3000, 9}, 80000, 17, 0, "BaB"},
    {3, {12, 3000, 9}, 80000, 17, 2, "BaB"},
    {3, {12, 3000, 9}, 80000, 17, 1, "BaB"},
    {3, {12, 3000, 9}, 80000, 17, 4, "BaB"},
    {4, {20, 15, 30, 10}, 90000, 32, 0, "AABB"},
    {4, {20, 15, 30, 10}, 90000, 9, 6, "BAAB"},
    {4, {2000, 3, 900, 1500}, 40000, 1, 0, "abbc"},
    {5, {3, 104, 16, 12, 24}, 70000, 5, 0, "BAABB"},
    {6, {200, 300, 250, 150, 100, 350}, 20000, 2, 0, "abcdef"},
    {8, {4, 3, 5, 2, 6, 3, 4, 5}, 50000, 6, 0, "BAAAABBB"},
    {16, {2, 3, 2, 2, 3, 2, 2, 2, 3, 2, 2, 2, 2, 3, 2, 2}, 20000, 4, 0x0180, "BBAAAAAAAABBBBBB"},
};

static polyad_tensor make_tensor(int index)
{
    seed_random((uint64_t)index);
    return random_tensor(problems[index].order, problems[index].shape, problems[index].entries, index % 2);
}

static void assert_textbook_iterates(polyad_context *context, int index, polyad_type type)
{
    const struct problem *problem = &problems[index];
    const int sweeps = 3;
    polyad_tensor tensor = make_tensor(index);
    polyad_cp_model expected = random_model(&tensor, problem->rank);
    polyad_cp_model model = new_model(&tensor, problem->rank, type);
    polyad_cp_options options = exact_options(&expected, sweeps);
    options.held_modes = problem->held_modes;
    polyad_cp_report report;
    assert_ok(polyad_cp(context, &tensor, &options, &model, &report));
    for (int sweep = 0; sweep < sweeps; sweep++)
        textbook_sweep(&tensor, &expected, problem->held_modes);

    ck_assert_int_eq(report.iterations, sweeps);
    ck_assert_double_eq_tol(report.fit, textbook_fit(&tensor, &expected), type == POLYAD_F32 ? 1e-4 : 1e-10);
    ck_assert_double_le(model_distance(&expected, &model), type == POLYAD_F32 ? 5e-3 : 1e-8);
    assert_normalised(&model);
    polyad_cp_model_free(&model);
    polyad_cp_model_free(&expected);
    free_tensor(&tensor);
}

START_TEST(double_precision)
{
    assert_textbook_iterates(test_context(1 + _i % 3), _i, POLYAD_F64);
}
END_TEST

START_TEST(single_precision)
{
    assert_textbook_iterates(test_context(2), _i, POLYAD_F32);
}
END_TEST

START_TEST(two_memory_nodes)
{
    setenv("STARPU_SCHED", "random", 1);
    polyad_context *context = two_memory_context();
    if (context)
        assert_textbook_iterates(context, _i, POLYAD_F64);
}
END_TEST

START_TEST(the_expected_tree_is_chosen)
{
    polyad_context *context = test_context(1);
    polyad_tensor tensor = make_tensor(_i);
    struct census census = {0};
    static struct tree tree;
    assert_ok(polyad_census_take(context, &tensor, POLYAD_F64, &census));
    struct tree_request request = {.tensor = &tensor,
                                   .census = &census,
                                   .rank = problems[_i].rank,
                                   .row_bytes = 8 * polyad_padded_columns(problems[_i].rank, POLYAD_F64)};
    assert_ok(polyad_tree_choose(context, &request, INFINITY, &tree));
    char groups[POLYAD_MAX_ORDER + 1] = "";
    for (int mode = 0; mode < tensor.order; mode++)
        groups[mode] = (char)((tree.grouping.groups[tree.group_of[mode]].tabled ? 'A' : 'a') + tree.group_of[mode]);
    ck_assert_str_eq(groups, problems[_i].tree);
    polyad_tree_free(&tree);
    polyad_census_free(&census);
    free_tensor(&tensor);
}
END_TEST

START_TEST(a_seed_gives_the_same_bits_and_other_threads_the_same_model)
{
    polyad_tensor tensor = make_tensor(1);
    polyad_cp_options options = exact_options(NULL, 4);
    const int threads[] = {2, 2, 3, 2};
    polyad_cp_model models[4];
    for (int i = 0; i < 4; i++) {
        options.seed = i < 3 ? 7 : 8;
        models[i] = new_model(&tensor, 6, POLYAD_F64);
        assert_ok(polyad_cp(test_context(threads[i]), &tensor, &options, &models[i], NULL));
    }
    for (int mode = 0; mode < tensor.order; mode++)
        ck_assert(memcmp(models[0].factors[mode], models[1].factors[mode],
                         (size_t)tensor.shape[mode] * 6 * sizeof(double)) == 0);
    ck_assert_double_le(model_distance(&models[0], &models[2]), 1e-8);
    ck_assert_double_ge(model_distance(&models[0], &models[3]), 1e-3);
    for (int i = 0; i < 4; i++)
        polyad_cp_model_free(&models[i]);
    free_tensor(&tensor);
}
END_TEST

START_TEST(no_iterations_return_the_start)
{
    polyad_tensor tensor = make_tensor(_i);
    polyad_cp_model start = random_model(&tensor, 3);
    polyad_cp_model model = new_model(&tensor, 3, POLYAD_F64);
    polyad_cp_options options = exact_options(&start, 0);
    polyad_cp_report report;
    assert_ok(polyad_cp(test_context(2), &tensor, &options, &model, &report));
    ck_assert_int_eq(report.iterations, 0);
    ck_assert_double_eq_tol((1 - report.fit) / (1 - textbook_fit(&tensor, &start)), 1, 1e-12);
    ck_assert_double_le(model_distance(&start, &model), 1e-8);
    assert_normalised(&model);
    polyad_cp_model_free(&model);
    polyad_cp_model_free(&start);
    free_tensor(&tensor);
}
END_TEST

void add_iterate_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "iterates");
    tcase_add_loop_test(tests, double_precision, 0, LENGTH(problems));
    tcase_add_loop_test(tests, single_precision, 0, LENGTH(problems));
    tcase_add_loop_test(tests, two_memory_nodes, 0, LENGTH(problems));
    tcase_add_loop_test(tests, the_expected_tree_is_chosen, 0, LENGTH(problems));
    tcase_add_test(tests, a_seed_gives_the_same_bits_and_other_threads_the_same_model);
    tcase_add_loop_test(tests, no_iterations_return_the_start, 0, 6);
}
