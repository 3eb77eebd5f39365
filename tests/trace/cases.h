/* What the tests of traces share. */
#ifndef TESTS_TRACE_CASES_H
#define TESTS_TRACE_CASES_H

#include "tests/cli/run.h"

#define PLANTED "\"$POLYAD_SOURCE/examples/planted.tns\""

/* Markup, quotes, an escape, an entity and a line's end, which a writer must leave as they are. */
#define AWKWARD_NAME "</script><b id=\"bold\">\\N&amp;\né"

void add_recording_tests(Suite *suite);
void add_curve_tests(Suite *suite);
void add_format_tests(Suite *suite);
void add_command_tests(Suite *suite);
void add_page_tests(Suite *suite);
void add_rank_tests(Suite *suite);

/* The nodes of a loop's body, in order: `left` and `right` wait for `split`, `join` for both, and the test for that. */
enum {
    SPLIT,
    LEFT,
    RIGHT,
    JOIN,
    TEST,
    DIAMOND_NODES
};

/* What a codelet saw of the clock while it ran. */
struct sighting {
    int node;
    double time;
};

struct diamond {
    polyad_graph *graph;
    polyad_plan *plan;
    polyad_codelet codelets[TEST];
    int32_t cells[TEST];
    int rounds, round;
    struct sighting *sightings;
    _Atomic int64_t sighting_count;
};

/* `left` is named AWKWARD_NAME, and `right` in bytes that are not UTF-8. Each node is a task unless `merged`. */
void begin_diamond(struct diamond *diamond, polyad_context *context, int rounds, bool merged);
void run_diamond(struct diamond *diamond);
void end_diamond(struct diamond *diamond);

/* All three in a new trace, which it reads. */
polyad_trace_log trace_diamond(polyad_context *context, int rounds, bool merged);

/* The events of a Perfetto file, to be released. */
json_t *load_events(const char *path);
const char *text_of(const json_t *object, const char *key); /* "" if there is none */
double number_of(const json_t *object, const char *key);

/* Of this phase and, unless it is NULL, this name. */
int count_events(const json_t *events, const char *phase, const char *name);

#endif
