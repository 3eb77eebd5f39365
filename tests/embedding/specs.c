/* Graphs given as tables. */
#include "tests/embedding/cases.h"

static polyad_status append_digit(const polyad_call *call)
{
    int32_t *numbers = call->operands[0].address;
    for (int64_t i = 0; i < call->operands[0].rows; i++)
        numbers[i * call->operands[0].stride] =
            10 * numbers[i * call->operands[0].stride] + *(const int *)call->arguments;
    return POLYAD_OK;
}

static const polyad_codelet append = {.name = "append",
                                      .parameters = {{"numbers", POLYAD_UPDATE}},
                                      .argument_bytes = sizeof(int),
                                      .cpu = {.run = append_digit}};
static const int digits[] = {0, 1, 2, 3, 4, 5};

START_TEST(specs_and_calls_make_one_graph)
{
    static int32_t numbers[3][2];
    static const polyad_data_spec data[] = {{"numbers", POLYAD_I32, 3, 1, numbers, 2}};
    static const polyad_node_spec nodes[] = {
        {.step = POLYAD_STEP_FUSE},
        {.codelet = &append, .operands = {{.data = "numbers"}}, .arguments = &digits[1]},
        {.codelet = &append, .operands = {{"numbers", 1, 0}}, .arguments = &digits[2]},
        {.step = POLYAD_STEP_END},
        {.step = POLYAD_STEP_BARRIER},
        {.step = POLYAD_STEP_IF, .operands = {{"flags", 0, 1}}},
        {.codelet = &append, .operands = {{.data = "numbers"}}, .arguments = &digits[3]},
        {.step = POLYAD_STEP_END},
        {.step = POLYAD_STEP_IF, .operands = {{"flags", 1, 1}}},
        {.codelet = &append, .operands = {{"numbers", 1, 1}}, .arguments = &digits[4]},
        {.step = POLYAD_STEP_END}};
    int32_t flags[] = {0, 1};
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    polyad_data *wrapped = NULL;
    assert_ok(polyad_graph_create(test_context(2), &graph));
    polyad_graph_wrap(graph, "flags", (polyad_view){flags, POLYAD_I32, 2, 1, 1}, &wrapped);
    assert_ok(polyad_graph_add_spec(graph, &(polyad_graph_spec){POLYAD_TABLE(data), POLYAD_TABLE(nodes)}));
    POLYAD_GRAPH_ADD(graph, &append, &digits[5], polyad_whole(polyad_graph_find(graph, "numbers")));
    ck_assert_ptr_null(polyad_graph_find(graph, "number"));
    assert_ok(polyad_plan_create(graph, NULL, &plan));
    assert_ok(polyad_plan_run(plan));
    ck_assert_mem_eq(numbers, ((int32_t[3][2]){{15}, {1245}, {125}}), sizeof numbers);
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
}
END_TEST

START_TEST(a_loop_runs_on_the_workers)
{
    assert_ok(run_own_graph(test_context(2)));
}
END_TEST

/* Each algorithm has data of its own with one of these names. */
START_TEST(an_algorithms_data_takes_no_name)
{
    double x[2][2] = {{1, 2}, {3, 4}};
    const polyad_data_spec before[] = {{"x", POLYAD_F64, 2, 2, x, 0},
                                       {"w", POLYAD_F64, 1, 1, NULL, 0},
                                       {"a", POLYAD_F64, 2, 1, NULL, 0},
                                       {"b", POLYAD_F64, 2, 1, NULL, 0}};
    const polyad_data_spec after[] = {{"weights", POLYAD_F64, 1, 1, NULL, 0},
                                      {"samples", POLYAD_F64, 1, 1, NULL, 0},
                                      {"ratings", POLYAD_F64, 1, 1, NULL, 0}};
    polyad_context *context = test_context(1);
    polyad_graph *graph = NULL;
    assert_ok(polyad_graph_create(context, &graph));
    polyad_graph_add_spec(graph, &(polyad_graph_spec){POLYAD_TABLE(before), NULL, 0});
    polyad_cp_operands cp = {.values = polyad_graph_find(graph, "x"),
                             .weights = polyad_graph_find(graph, "w"),
                             .factors = {polyad_graph_find(graph, "a"), polyad_graph_find(graph, "b")}};
    polyad_graph_add_cp(graph, &(polyad_tensor){.order = 2, .shape = {2, 2}, .storage = POLYAD_DENSE_C}, NULL, &cp);
    polyad_qr_options qr;
    polyad_qr_options_init(&qr);
    qr.columns = qr.window = 2;
    polyad_graph_add_qr(graph, &qr, &(polyad_qr_operands){.rows = cp.values});
    polyad_ratings ratings;
    polyad_ratings_init(&ratings);
    ratings.users = ratings.items = ratings.entries = 1;
    ratings.user_rows = ratings.item_rows = &(int32_t){0};
    polyad_als_model model;
    polyad_als_problem *problem = NULL;
    assert_ok(polyad_als_model_allocate(&model, 1, 1, 1, POLYAD_F64));
    assert_ok(polyad_als_problem_create(context, &ratings, NULL, &model, &problem));
    polyad_als_problem_add(problem, graph, polyad_whole(cp.weights));

    assert_ok(polyad_graph_add_spec(graph, &(polyad_graph_spec){POLYAD_TABLE(after), NULL, 0}));
    ck_assert_ptr_null(polyad_graph_find(graph, "stop"));
    ck_assert_ptr_eq(polyad_graph_find(graph, "x"), cp.values);
    polyad_graph_destroy(graph);
    polyad_als_problem_destroy(problem);
    polyad_als_model_free(&model);
}
END_TEST

static const polyad_inverse_arguments no_tolerance;

static const struct {
    polyad_data_spec data;
    polyad_node_spec node;
    const char *message;
} mistakes[] = {
    {.node = {.codelet = &polyad_codelet_gemm, .operands = {{.data = "a"}, {.data = "b"}, {.data = "b"}}},
     .message = "the spec's nodes[2]: node 1 (gemm), operand 1 (a): expected 6 x 4 f64, found 4 x 4 f64"},
    {.node = {.codelet = &polyad_codelet_gram, .operands = {{.data = "b"}, {.data = "A"}}},
     .message = "node 1 (gram), operand 1 (a): expected the name of some data, found \"A\""},
    {.node = {.codelet = &polyad_codelet_gram, .operands = {{.data = "b"}}},
     .message = "node 1 (gram): expected 2 operands, found 1"},
    {.node = {.codelet = &polyad_codelet_zero, .operands = {{"a", 5, 2}}},
     .message = "node 1 (zero), operand 0 (out): 2 rows from row 5 do not lie in the 6 rows of \"a\""},
    {.node = {.codelet = &polyad_codelet_gram, .operands = {{.data = "b"}, {.data = "a"}}},
     .message = "node 1 (gram), operand 1 (a): it reads row 0 of the scratch \"a\" before any node writes it"},
    {.node = {.codelet = &polyad_codelet_gemm, .operands = {{"a", 1, 3}, {"a", 3, 3}, {.data = "b"}}},
     .message = "(gemm), operand 0 (out): expected rows of its own, but operand 1 also has row 3 of \"a\""},
    {.node = {.codelet = &polyad_codelet_hadamard, .operands = {{.data = "b"}, {"a", 0, 4}, {.data = "b"}}},
     .message = "operand 2 also has row 0"},
    {.data = {.name = "flag", .type = POLYAD_I32, .rows = 1, .columns = 1},
     .node =
         {&polyad_codelet_lu_inverse, {{"a", 0, 4}, {.data = "flag"}, {.data = "b"}}, &no_tolerance, POLYAD_STEP_NODE},
     .message = "a tolerance above zero"},
    {.node = {.codelet = &append, .operands = {{.data = "b"}}}, .message = "node 1 (append): expected arguments"},
    {.node = {.operands = {{.data = "b"}}}, .message = "nodes[2]: node 1: expected a codelet"},
    {.node = {.step = POLYAD_STEP_IF, .operands = {{.data = "b"}}},
     .message = "operand 0 (flag): expected 1 x 1 i32, found 4 x 4 f64"},
    {.node = {.step = POLYAD_STEP_IF}, .message = "nodes[2]: expected no codelet and one operand, the flag"},
    {.node = {.step = POLYAD_STEP_LOOP, .codelet = &append}, .message = "expected no codelet and no operand"},
    {.node = {.step = POLYAD_STEP_LOOP}, .message = "a loop was never closed"},
    {.node = {.step = (polyad_step)7}, .message = "the step is unknown"},
    {.data = {.name = "a", .rows = 1, .columns = 1}, .message = "data[2]: the graph already has data called \"a\""},
    {.data = {.name = "c", .rows = 1}, .message = "data[2]: data \"c\" cannot have 1 rows of 0 columns"}};

START_TEST(a_wrong_spec_is_refused_before_it_runs)
{
    const polyad_data_spec data[] = {
        {"a", POLYAD_F64, 6, 4, NULL, 0}, {"b", POLYAD_F64, 4, 4, NULL, 0}, mistakes[_i].data};
    const polyad_node_spec nodes[] = {{.codelet = &polyad_codelet_zero, .operands = {{.data = "b"}}},
                                      {.step = POLYAD_STEP_BARRIER},
                                      mistakes[_i].node};
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    assert_ok(polyad_graph_create(test_context(1), &graph));
    polyad_graph_add_spec(graph, &(polyad_graph_spec){data, data[2].name ? 3 : 2, POLYAD_TABLE(nodes)});
    assert_fails(polyad_plan_create(graph, NULL, &plan), POLYAD_ERROR_ARGUMENT, mistakes[_i].message);
    polyad_graph_destroy(graph);
}
END_TEST

void add_spec_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "specs");
    tcase_add_test(tests, specs_and_calls_make_one_graph);
    tcase_add_test(tests, a_loop_runs_on_the_workers);
    tcase_add_test(tests, an_algorithms_data_takes_no_name);
    tcase_add_loop_test(tests, a_wrong_spec_is_refused_before_it_runs, 0, LENGTH(mistakes));
}
