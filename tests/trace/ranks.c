/* One trace from several ranks. */
#include "tests/mpi/launch.h"
#include "tests/trace/cases.h"

#include <math.h>
#include <polyad/build.h>
#include <stdio.h>
#include <string.h>

enum {
    RANKS = 3,
    ITERATIONS = 4
};

#define CP "polyad cp " PLANTED " --rank 2 --iters %d --tol 0 --threads 1 "

static bool has_mpi(void)
{
    if (!polyad_has_mpi())
        puts("SKIPPED: traces of several ranks need MPI");
    return polyad_has_mpi();
}

static const char *const exchanges[][2] = {
    {"reduce-scatter", "reduce_scatter"}, {"all-gather", "all_gather"}, {"all-reduce", "all_reduce"}};

struct tally {
    int judgements;
    double judged[ITERATIONS];
    double bytes_sent[LENGTH(exchanges)];
};

static double bytes_sent_during(const json_t *events, const json_t *task)
{
    double bytes = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (strcmp(text_of(event, "ph"), "b") != 0 || strncmp(text_of(event, "name"), "to rank ", 8) != 0)
            continue;
        double since = number_of(event, "ts") - number_of(task, "ts");
        if (number_of(event, "pid") == number_of(task, "pid") && since >= 0 && since < number_of(task, "dur"))
            bytes += number_of(json_object_get(event, "args"), "bytes");
    }
    return bytes;
}

static void count_event(const json_t *events, const json_t *event, struct tally *tallies)
{
    struct tally *tally = &tallies[(int)number_of(event, "pid") - 1];
    if (strcmp(text_of(event, "name"), "cp judge") == 0)
        tally->judged[tally->judgements++ % ITERATIONS] = number_of(event, "ts");
    for (int kind = 0; kind < LENGTH(exchanges); kind++)
        if (strcmp(text_of(event, "name"), exchanges[kind][0]) == 0)
            tally->bytes_sent[kind] += bytes_sent_during(events, event);
}

static void tally_ranks(const char *path, struct tally *tallies)
{
    json_t *events = load_events(path);
    ck_assert_int_eq(count_events(events, "M", "process_name"), RANKS);
    for (size_t i = 0; i < json_array_size(events); i++)
        count_event(events, json_array_get(events, i), tallies);
    json_decref(events);
}

START_TEST(rank_0_writes_the_spans_and_messages_of_all)
{
    if (!has_mpi())
        return;
    run(0, MPIRUN "%d " CP "--json --trace trace.json", RANKS, ITERATIONS);
    struct tally tallies[RANKS] = {0};
    tally_ranks("trace.json", tallies);
    for (int rank = 0; rank < RANKS; rank++) {
        ck_assert_int_eq(tallies[rank].judgements, ITERATIONS);
        /* A vote lies between two iterations, so on one clock no rank is a whole iteration ahead. */
        for (int i = 1; i < ITERATIONS; i++)
            ck_assert_double_lt(tallies[(rank + 1) % RANKS].judged[i - 1], tallies[rank].judged[i]);
    }
    for (int kind = 0; kind < LENGTH(exchanges); kind++) {
        double most = 0;
        for (int rank = 0; rank < RANKS; rank++)
            most = fmax(most, tallies[rank].bytes_sent[kind]);
        ck_assert_double_eq(most, 8 * number_of(json_object_get(last.json, "words_sent"), exchanges[kind][1]));
    }
}

START_TEST(only_rank_0_needs_the_variable)
{
    if (!has_mpi())
        return;
    run(0,
        MPIRUN "%d sh -c '[ $OMPI_COMM_WORLD_RANK != 0 ] || export POLYAD_TRACE=trace.dot; exec \"$@\"' sh " CP
               ">/dev/null && grep -c 'cp judge' trace.dot",
        RANKS, ITERATIONS);
    ck_assert_str_eq(last.out, "3\n");
}

START_TEST(a_bad_path_ends_all_ranks)
{
    if (!has_mpi())
        return;
    run(1, "POLYAD_TRACE=absent/trace.html " MPIRUN "2 " CP, ITERATIONS);
    assert_contains(last.err, "POLYAD_TRACE: cannot write absent/trace.html");
}

void add_rank_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "ranks");
    tcase_add_test(tests, rank_0_writes_the_spans_and_messages_of_all);
    tcase_add_test(tests, only_rank_0_needs_the_variable);
    tcase_add_test(tests, a_bad_path_ends_all_ranks);
}
