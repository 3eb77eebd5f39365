#include "tests/trace/cases.h"

#include <stdlib.h>
#include <string.h>

struct arguments {
    struct diamond *diamond;
    int node;
};

static polyad_status sight(const polyad_call *call)
{
    const struct arguments *arguments = call->arguments;
    struct diamond *diamond = arguments->diamond;
    diamond->sightings[diamond->sighting_count++] = (struct sighting){arguments->node, polyad_clock()};
    *(int32_t *)call->operands[0].address = arguments->node == JOIN && ++diamond->round == diamond->rounds;
    return POLYAD_OK;
}

static polyad_cost cost(const polyad_call *call)
{
    return (polyad_cost){.flops = 10 * call->operand_count, .bytes = 7};
}

static void add_nodes(struct diamond *diamond)
{
    static const int inputs[TEST][2] = {[LEFT] = {SPLIT, SPLIT}, [RIGHT] = {SPLIT, SPLIT}, [JOIN] = {LEFT, RIGHT}};
    polyad_data *cells = NULL;
    polyad_graph_wrap(diamond->graph, "<i>cells</i>", (polyad_view){diamond->cells, POLYAD_I32, TEST, 1, 1}, &cells);
    polyad_graph_loop(diamond->graph);
    for (int node = 0; node < TEST; node++) {
        const polyad_tile tiles[] = {polyad_rows(cells, node, 1), polyad_rows(cells, inputs[node][0], 1),
                                     polyad_rows(cells, inputs[node][1], 1)};
        polyad_graph_add(diamond->graph, &diamond->codelets[node], tiles, node == JOIN ? 3 : 2,
                         &(struct arguments){diamond, node});
    }
    polyad_graph_break_if(diamond->graph, polyad_rows(cells, JOIN, 1));
    polyad_graph_end(diamond->graph);
}

void begin_diamond(struct diamond *diamond, polyad_context *context, int rounds, bool merged)
{
    static const char *const names[] = {"split", AWKWARD_NAME, "caf\xe9", "join"};
    *diamond = (struct diamond){.rounds = rounds, .sightings = calloc((size_t)rounds, TEST * sizeof(struct sighting))};
    for (int node = 0; node < TEST; node++)
        diamond->codelets[node] = (polyad_codelet){.name = names[node],
                                                   .parameters = {{"out", POLYAD_WRITE}, {"in", POLYAD_READ}},
                                                   .variadic = true,
                                                   .argument_bytes = sizeof(struct arguments),
                                                   .cost = cost,
                                                   .cpu.run = sight};
    assert_ok(polyad_graph_create(context, &diamond->graph));
    add_nodes(diamond);
    assert_ok(polyad_plan_create(diamond->graph, merged ? NULL : &(polyad_plan_options){0}, &diamond->plan));
}

void run_diamond(struct diamond *diamond)
{
    diamond->round = 0;
    diamond->sighting_count = 0;
    assert_ok(polyad_plan_run(diamond->plan));
}

void end_diamond(struct diamond *diamond)
{
    polyad_plan_destroy(diamond->plan);
    polyad_graph_destroy(diamond->graph);
    free(diamond->sightings);
}

polyad_trace_log trace_diamond(polyad_context *context, int rounds, bool merged)
{
    polyad_trace_options options;
    polyad_trace_options_init(&options);
    options.title = AWKWARD_NAME;
    assert_ok(polyad_trace_begin(context, &options));
    struct diamond diamond;
    begin_diamond(&diamond, context, rounds, merged);
    run_diamond(&diamond);
    end_diamond(&diamond);
    polyad_trace_log log;
    assert_ok(polyad_trace_read(context, &log));
    return log;
}

json_t *load_events(const char *path)
{
    json_error_t error;
    json_t *file = json_load_file(path, JSON_REJECT_DUPLICATES, &error);
    ck_assert_msg(file, "%s, line %d: %s", path, error.line, error.text);
    json_t *events = json_incref(json_object_get(file, "traceEvents"));
    json_decref(file);
    ck_assert(json_is_array(events));
    return events;
}

const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double number_of(const json_t *object, const char *key)
{
    if (!json_is_number(json_object_get(object, key)))
        ck_abort_msg("\"%s\" is no number", key);
    return json_number_value(json_object_get(object, key));
}

int count_events(const json_t *events, const char *phase, const char *name)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        count += strcmp(text_of(event, "ph"), phase) == 0 && (!name || strcmp(text_of(event, "name"), name) == 0);
    }
    return count;
}

void add_cases(Suite *suite)
{
    add_recording_tests(suite);
    add_curve_tests(suite);
    add_format_tests(suite);
    add_command_tests(suite);
    add_page_tests(suite);
    add_rank_tests(suite);
}
