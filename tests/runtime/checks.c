/* A wrong graph is refused before anything runs, by a message that names the node and operand. */
#include "tests/runtime/cases.h"

static int64_t counts[4];
static polyad_context *context;
static polyad_graph *graph;
static polyad_tile counters;

/* With one good node, so that the wrong one is node 1. */
static void begin_graph(void)
{
    context = test_context(2);
    graph = new_graph(context);
    counters = wrap_counters(graph, counts, 4);
    assert_ok(POLYAD_GRAPH_ADD(graph, &increment, NULL, counters));
}

static void assert_refused(const char *words)
{
    polyad_plan *plan = NULL;
    polyad_fail(POLYAD_ERROR_FILE, "another failure in between");
    assert_fails(polyad_plan_create(graph, NULL, &plan), POLYAD_ERROR_ARGUMENT, words);
    ck_assert_ptr_null(plan);
    ck_assert_int_eq(counts[0], 0);
    polyad_graph_destroy(graph);
}

START_TEST(wrong_operands)
{
    begin_graph();
    POLYAD_GRAPH_ADD(graph, &increment, NULL, counters, counters);
    assert_refused("node 1 (increment): expected 1 operands, found 2");

    begin_graph();
    POLYAD_GRAPH_ADD(graph, &increment, NULL, polyad_rows(counters.data, 3, 2));
    assert_refused(
        "node 1 (increment), operand 0 (counter): 2 rows from row 3 do not lie in the 4 rows of \"counters\"");

    begin_graph();
    POLYAD_GRAPH_ADD(graph, &increment, NULL, new_flag(graph));
    assert_refused("operand 0 (counter): expected 1 x 1 i64, found 1 x 1 i32");

    begin_graph();
    polyad_graph *other = new_graph(context);
    POLYAD_GRAPH_ADD(graph, &is_multiple, &counts[0], new_flag(graph), wrap_counters(other, counts, 1));
    assert_refused("operand 1 (counter): expected data of this graph");
    polyad_graph_destroy(other);

    begin_graph();
    POLYAD_GRAPH_ADD(graph, &is_multiple, NULL, new_flag(graph), counters);
    assert_refused("expected arguments");
}
END_TEST

START_TEST(only_the_first_error_counts)
{
    begin_graph();
    polyad_data *data = NULL;
    assert_fails(polyad_graph_wrap(graph, "thin", (polyad_view){counts, POLYAD_I64, 2, 2, 1}, &data),
                 POLYAD_ERROR_ARGUMENT, "thin");
    assert_fails(POLYAD_GRAPH_ADD(graph, &increment, NULL, polyad_whole(data)), POLYAD_ERROR_ARGUMENT, "thin");
    assert_refused("data \"thin\" cannot have 2 rows of 2 columns, 1 apart");
}
END_TEST

START_TEST(scratch_is_written_before_it_is_read)
{
    begin_graph();
    polyad_data *data = NULL;
    assert_ok(polyad_graph_scratch(graph, "sums", POLYAD_I64, 4, 1, &data));
    POLYAD_GRAPH_ADD(graph, &increment, NULL, polyad_rows(data, 2, 2));
    assert_refused("node 1 (increment), operand 0 (counter): it reads row 2 of the scratch \"sums\" before");
}
END_TEST

START_TEST(a_codelet_needs_a_kernel)
{
    static const polyad_codelet idea = {.name = "idea", .parameters = {{"x", POLYAD_READ}}};
    begin_graph();
    POLYAD_GRAPH_ADD(graph, &idea, NULL, counters);
    assert_refused("node 1 (idea): no backend can run it");
}
END_TEST

START_TEST(blocks_must_be_well_formed)
{
    begin_graph();
    polyad_graph_loop(graph);
    assert_refused("a loop was never closed");

    begin_graph();
    polyad_graph_loop(graph);
    polyad_graph_end(graph);
    assert_refused("no break");

    begin_graph();
    polyad_graph_break_if(graph, new_flag(graph));
    assert_refused("outside any loop");

    begin_graph();
    polyad_graph_end(graph);
    assert_refused("no block to close");

    begin_graph();
    polyad_graph_fuse(graph);
    polyad_graph_loop(graph);
    assert_refused("a fused block can hold only nodes");

    begin_graph();
    polyad_graph_if(graph, counters);
    assert_refused("operand 0 (flag): expected 1 x 1 i32");
}
END_TEST

START_TEST(a_planned_graph_is_closed_but_unharmed)
{
    begin_graph();
    polyad_plan *plan = new_plan(graph, MERGED);
    assert_fails(POLYAD_GRAPH_ADD(graph, &increment, NULL, counters), POLYAD_ERROR_ARGUMENT, "cannot change");
    polyad_plan *second = new_plan(graph, UNMERGED);
    assert_ok(polyad_plan_run(plan));
    assert_ok(polyad_plan_run(second));
    ck_assert_int_eq(counts[3], 2);
    polyad_plan_destroy(second);
    destroy_plan(plan, graph);
}
END_TEST

START_TEST(scratch_beyond_memory_is_refused)
{
    begin_graph();
    polyad_data *data = NULL;
    assert_ok(polyad_graph_scratch(graph, "an ocean", POLYAD_F64, INT64_C(1) << 40, 1000, &data));
    polyad_plan *plan = NULL;
    assert_fails(polyad_plan_create(graph, NULL, &plan), POLYAD_ERROR_MEMORY, "an ocean");
    polyad_graph_destroy(graph);
}
END_TEST

void add_check_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "checks");
    tcase_add_test(tests, wrong_operands);
    tcase_add_test(tests, only_the_first_error_counts);
    tcase_add_test(tests, scratch_is_written_before_it_is_read);
    tcase_add_test(tests, a_codelet_needs_a_kernel);
    tcase_add_test(tests, blocks_must_be_well_formed);
    tcase_add_test(tests, a_planned_graph_is_closed_but_unharmed);
    tcase_add_test(tests, scratch_beyond_memory_is_refused);
}
