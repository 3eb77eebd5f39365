/* The files for Perfetto and Graphviz, and the chains of spans that all formats rest on. */
#include "io/trace/links.h"
#include "tests/trace/cases.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 3
};

/* The node of the complete event that an end of an arrow lies in. */
static int node_under(const json_t *events, const json_t *end)
{
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (strcmp(text_of(event, "ph"), "X") != 0 || number_of(event, "tid") != number_of(end, "tid"))
            continue;
        double since = number_of(end, "ts") - number_of(event, "ts");
        if (since >= 0 && since < number_of(event, "dur"))
            return (int)number_of(json_object_get(event, "args"), "node");
    }
    ck_abort_msg("an arrow ends in no event");
    return 0;
}

START_TEST(perfetto_gets_each_span_and_dependency)
{
    polyad_context *context = test_context(2);
    trace_diamond(context, ROUNDS, _i);
    assert_ok(polyad_trace_write(context, "trace.JSON"));
    json_t *events = load_events("trace.JSON");
    ck_assert_int_eq(count_events(events, "X", NULL), ROUNDS * DIAMOND_NODES);
    ck_assert_int_eq(count_events(events, "X", AWKWARD_NAME), ROUNDS);
    ck_assert_int_eq(count_events(events, "X", "caf?"), ROUNDS);
    ck_assert_int_eq(count_events(events, "M", "thread_name"), _i ? 1 : 2);

    int arrows[DIAMOND_NODES][DIAMOND_NODES] = {0};
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *from = json_array_get(events, i), *to = json_array_get(events, i + 1);
        if (strcmp(text_of(from, "ph"), "s") != 0)
            continue;
        ck_assert(number_of(from, "id") == number_of(to, "id") && number_of(from, "ts") < number_of(to, "ts"));
        arrows[node_under(events, from)][node_under(events, to)]++;
    }
    const int expected[DIAMOND_NODES][DIAMOND_NODES] = {[SPLIT] = {[LEFT] = ROUNDS, [RIGHT] = ROUNDS},
                                                        [LEFT][JOIN] = ROUNDS,
                                                        [RIGHT][JOIN] = ROUNDS,
                                                        [JOIN][TEST] = ROUNDS,
                                                        [TEST][SPLIT] = ROUNDS - 1};
    ck_assert_mem_eq(arrows, expected, sizeof arrows);
    json_decref(events);
}

START_TEST(graphviz_gets_the_graph_and_its_regions)
{
    polyad_context *context = test_context(2);
    trace_diamond(context, ROUNDS, _i);
    assert_ok(polyad_trace_write(context, "trace.dot"));
    char *text = read_file("trace.dot", NULL);
    assert_contains(text, "n0 -> n1;\n    n0 -> n2;\n    n1 -> n3;\n    n2 -> n3;\n    n3 -> n4;\n    n4 -> n0 [");
    assert_contains(text, "[label=\"1: </script><b id=\\\"bold\\\">\\\\N&amp;amp; é\\n3 x ");
    assert_contains(text, "[label=\"2: caf?\\n");
    ck_assert_int_eq(strstr(text, "label=\"merged\"") != NULL, _i);
    free(text);
}

START_TEST(an_empty_trace_is_written)
{
    polyad_context *context = test_context(1);
    assert_ok(polyad_trace_begin(context, NULL));
    assert_ok(polyad_trace_write(context, "empty.html"));
    assert_ok(polyad_trace_write(context, "empty.dot"));
    assert_ok(polyad_trace_write(context, "empty.json"));
    json_t *events = load_events("empty.json");
    ck_assert_int_eq(json_array_size(events), 1);
    json_decref(events);
}

static void note_cause(void *causes, const struct linked_span *linked)
{
    ((int32_t *)causes)[linked->span] = linked->cause;
}

/* Nodes 0 and 1 are independent, and node 2 waits for both. Node 3 is another plan's. */
START_TEST(the_longest_chain_crosses_passes_and_runs)
{
    const polyad_trace_node nodes[] = {{0}, {0}, {.predecessors = {0, 2}}, {.plan = 1, .stage = 1}};
    const polyad_trace_run runs[] = {{0, 20, 0}, {1, 4, 1}, {21, 23, 1}};
    const polyad_trace_span spans[] = {{2, 3, .node = 3, .run = 1}, /* beside the first run */
                                       {0, 5, .node = 0},
                                       {5, 6, .node = 1}, /* ends later, but is shorter */
                                       {6, 7, .node = 2},
                                       {7, 8, .node = 0},
                                       {7, 12, .node = 1},
                                       {12, 13, .node = 2},
                                       {21, 22, .node = 3, .run = 2}};
    const polyad_trace_log log = {.lanes = &(polyad_trace_lane){0},
                                  .nodes = nodes,
                                  .node_count = LENGTH(nodes),
                                  .predecessors = (int32_t[]){0, 1},
                                  .runs = runs,
                                  .run_count = LENGTH(runs),
                                  .spans = spans,
                                  .span_count = LENGTH(spans)};
    int32_t causes[LENGTH(spans)];
    assert_ok(polyad_trace_link(&log, note_cause, causes));
    const int32_t expected[] = {-1, -1, -1, 1, 3, 3, 5, 6};
    ck_assert_mem_eq(causes, expected, sizeof causes);
}

void add_format_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "formats");
    tcase_add_loop_test(tests, perfetto_gets_each_span_and_dependency, 0, 2);
    tcase_add_loop_test(tests, graphviz_gets_the_graph_and_its_regions, 0, 2);
    tcase_add_test(tests, an_empty_trace_is_written);
    tcase_add_test(tests, the_longest_chain_crosses_passes_and_runs);
}
