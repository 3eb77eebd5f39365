/* Loops, conditions and fused blocks. */
#include "tests/runtime/cases.h"

static const double grains[] = {MERGED, UNMERGED};

static polyad_tile multiple_flag(polyad_graph *graph, polyad_tile counter, int64_t divisor)
{
    polyad_tile flag = new_flag(graph);
    assert_ok(POLYAD_GRAPH_ADD(graph, &is_multiple, &divisor, flag, counter));
    return flag;
}

START_TEST(nested_blocks_follow_the_same_program_in_c)
{
    int64_t expected[4] = {0};
    for (;;) {
        if (++expected[0] % 7 == 0)
            break;
        for (;;) {
            if (++expected[1] % 2 == 0 && ++expected[2] % 3 == 0)
                break;
        }
        if (++expected[3] % 100 == 0)
            break;
    }

    int64_t actual[4] = {0};
    polyad_graph *graph = new_graph(test_context(2));
    polyad_tile counters[4];
    for (int i = 0; i < 4; i++)
        counters[i] = wrap_counters(graph, &actual[i], 1);
    polyad_graph_loop(graph);
    POLYAD_GRAPH_ADD(graph, &increment, NULL, counters[0]);
    polyad_graph_break_if(graph, multiple_flag(graph, counters[0], 7));
    polyad_graph_loop(graph);
    POLYAD_GRAPH_ADD(graph, &increment, NULL, counters[1]);
    polyad_graph_if(graph, multiple_flag(graph, counters[1], 2));
    POLYAD_GRAPH_ADD(graph, &increment, NULL, counters[2]);
    polyad_graph_break_if(graph, multiple_flag(graph, counters[2], 3));
    polyad_graph_end(graph);
    polyad_graph_end(graph);
    POLYAD_GRAPH_ADD(graph, &increment, NULL, counters[3]);
    polyad_graph_break_if(graph, multiple_flag(graph, counters[3], 100));
    polyad_graph_end(graph);

    polyad_plan *plan = new_plan(graph, grains[_i]);
    assert_ok(polyad_plan_run(plan));
    ck_assert_mem_eq(actual, expected, sizeof actual);
    destroy_plan(plan, graph);
}
END_TEST

START_TEST(a_long_loop_needs_no_stack)
{
    int64_t count = 0;
    polyad_graph *graph = new_graph(test_context(2));
    polyad_tile counter = wrap_counters(graph, &count, 1);
    polyad_graph_loop(graph);
    POLYAD_GRAPH_ADD(graph, &increment, NULL, counter);
    polyad_graph_break_if(graph, multiple_flag(graph, counter, 50000));
    polyad_graph_end(graph);
    polyad_plan *plan = new_plan(graph, grains[_i]);
    assert_ok(polyad_plan_run(plan));
    ck_assert_int_eq(count, 50000);
    int64_t kept = 0;
    polyad_plan_records(plan, &kept);
    ck_assert_int_eq(kept, 10000);
    destroy_plan(plan, graph);
}
END_TEST

START_TEST(a_fused_block_is_one_task)
{
    int64_t counts[10] = {0};
    polyad_graph *graph = new_graph(test_context(2));
    polyad_data *data = wrap_counters(graph, counts, 10).data;
    for (int i = 0; i < 10; i++) {
        if (i % 5 == 0)
            polyad_graph_fuse(graph);
        POLYAD_GRAPH_ADD(graph, &increment, NULL, polyad_rows(data, i, 1));
        if (i % 5 == 4)
            polyad_graph_end(graph);
    }
    polyad_plan *plan = new_plan(graph, UNMERGED);
    ck_assert_int_eq(polyad_plan_task_count(plan), 2);
    assert_ok(polyad_plan_run(plan));
    for (int i = 0; i < 10; i++)
        ck_assert_int_eq(counts[i], 1);
    destroy_plan(plan, graph);
}
END_TEST

START_TEST(an_empty_graph_runs)
{
    polyad_graph *graph = new_graph(test_context(2));
    polyad_plan *plan = new_plan(graph, grains[_i]);
    assert_ok(polyad_plan_run(plan));
    assert_ok(polyad_plan_start(plan));
    assert_ok(polyad_plan_wait(plan));
    ck_assert_int_eq(polyad_plan_task_count(plan), 0);
    destroy_plan(plan, graph);
}
END_TEST

void add_block_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "blocks");
    tcase_add_loop_test(tests, nested_blocks_follow_the_same_program_in_c, 0, 2);
    tcase_add_loop_test(tests, a_long_loop_needs_no_stack, 0, 2);
    tcase_add_test(tests, a_fused_block_is_one_task);
    tcase_add_loop_test(tests, an_empty_graph_runs, 0, 2);
}
