/* Random graphs must give what running their nodes in order gives. */
#include "tests/runtime/cases.h"

#include <starpu.h>
#include <string.h>

enum {
    DATA = 4,
    ROWS = 24,
    COLUMNS = 3,
    STRIDE = 5,
    NODES = 120,
    MOST_OPERANDS = 6,
    ROUNDS = 3
};

struct mixing {
    uint64_t salt;
    bool reads_output;
    double claimed_bytes;
};

/* Every output element depends on every element that is read, so any misordering shows. */
static polyad_status mix(const polyad_call *call)
{
    const struct mixing *mixing = call->arguments;
    uint64_t hash = mixing->salt;
    for (int o = mixing->reads_output ? 0 : 1; o < call->operand_count; o++)
        for (int64_t i = 0; i < call->operands[o].rows * COLUMNS; i++)
            hash =
                (hash ^ ((uint64_t *)call->operands[o].address)[i / COLUMNS * call->operands[o].stride + i % COLUMNS]) *
                    UINT64_C(0x100000001b3) +
                (hash >> 40);
    for (int64_t i = 0; i < call->operands[0].rows * COLUMNS; i++)
        ((uint64_t *)call->operands[0].address)[i / COLUMNS * call->operands[0].stride + i % COLUMNS] =
            hash + (uint64_t)i;
    return POLYAD_OK;
}

static polyad_cost claimed_cost(const polyad_call *call)
{
    return (polyad_cost){.bytes = ((const struct mixing *)call->arguments)->claimed_bytes};
}

#define MIXER(access) \
    { \
        .name = "mix", .parameters = {{"out", access}, {"in", POLYAD_READ}}, .variadic = true, \
        .argument_bytes = sizeof(struct mixing), .cost = claimed_cost, .cpu = { \
            .run = mix \
        } \
    }
static const polyad_codelet overwrite = MIXER(POLYAD_WRITE);
static const polyad_codelet update = MIXER(POLYAD_UPDATE);

struct recipe {
    struct {
        int data;
        int64_t first_row, rows;
    } operands[MOST_OPERANDS];
    int operand_count;
    struct mixing mixing;
};

struct trial {
    struct recipe recipes[NODES];
    uint64_t actual[2][DATA][ROWS][STRIDE], expected[DATA][ROWS][STRIDE];
    int64_t round;
    polyad_data *data[DATA];
    polyad_graph *graph;
};

static struct recipe random_recipe(void)
{
    const double costs[] = {0, 0, 5e4, 1e7};
    struct recipe recipe = {.operand_count = 2 + (int)(random_real() * random_real() * (MOST_OPERANDS - 1)),
                            .mixing = {(uint64_t)random_below(1 << 30), random_below(2), costs[random_below(4)]}};
    for (int o = 0; o < recipe.operand_count; o++) {
        int64_t rows = random_below(8) ? random_below(4) : random_below(ROWS + 1);
        recipe.operands[o].data = (int)random_below(DATA);
        recipe.operands[o].first_row = random_below(ROWS - rows + 1);
        recipe.operands[o].rows = rows;
    }
    return recipe;
}

static void add_recipe(const struct trial *trial, const struct recipe *recipe, bool lie)
{
    polyad_tile tiles[MOST_OPERANDS];
    for (int o = 0; o < recipe->operand_count; o++)
        tiles[o] =
            polyad_rows(trial->data[recipe->operands[o].data], recipe->operands[o].first_row, recipe->operands[o].rows);
    assert_ok(polyad_graph_add(trial->graph, recipe->mixing.reads_output && !lie ? &update : &overwrite, tiles,
                               recipe->operand_count, &recipe->mixing));
}

/* With `lie`, nodes that read their output claim only to write it. */
static void build(struct trial *trial, polyad_context *context, bool lie)
{
    polyad_graph *graph = trial->graph = new_graph(context);
    for (int d = 0; d < DATA; d++)
        assert_ok(polyad_graph_wrap(
            graph, "data", (polyad_view){trial->actual[0][d], POLYAD_I64, ROWS, COLUMNS, STRIDE}, &trial->data[d]));
    assert_ok(polyad_graph_loop(graph));
    for (int node = 0; node < NODES;) {
        bool fused = random_below(10) == 0;
        if (fused)
            assert_ok(polyad_graph_fuse(graph));
        for (int64_t left = fused ? random_below(6) : 1; left > 0 && node < NODES; left--, node++) {
            trial->recipes[node] = random_recipe();
            add_recipe(trial, &trial->recipes[node], lie);
        }
        if (fused)
            assert_ok(polyad_graph_end(graph));
    }
    polyad_tile round = wrap_counters(graph, &trial->round, 1);
    polyad_tile stop = new_flag(graph);
    assert_ok(POLYAD_GRAPH_ADD(graph, &increment, NULL, round));
    assert_ok(POLYAD_GRAPH_ADD(graph, &is_multiple, &(int64_t){ROUNDS}, stop, round));
    assert_ok(polyad_graph_break_if(graph, stop));
    assert_ok(polyad_graph_end(graph));
}

static void run_in_order(struct trial *trial)
{
    for (int step = 0; step < ROUNDS * NODES; step++) {
        const struct recipe *recipe = &trial->recipes[step % NODES];
        polyad_view views[MOST_OPERANDS] = {0};
        for (int o = 0; o < recipe->operand_count; o++)
            views[o] = (polyad_view){trial->expected[recipe->operands[o].data] + recipe->operands[o].first_row,
                                     POLYAD_I64, recipe->operands[o].rows, COLUMNS, STRIDE};
        mix(&(polyad_call){.operands = views, .operand_count = recipe->operand_count, .arguments = &recipe->mixing});
    }
}

struct verdict {
    bool agrees;
    unsigned memories; /* a bit for each that was used */
};

/* Replays the plan on new values in the same arrays, and on other arrays. */
static struct verdict try_graph(polyad_context *context, uint64_t seed, double task_seconds, bool lie)
{
    static struct trial trial;
    seed_random(seed);
    build(&trial, context, lie);
    polyad_plan *plan = new_plan(trial.graph, task_seconds);
    struct verdict verdict = {.agrees = true};
    for (int run = 0; run < 3; run++) {
        for (size_t i = 0; i < sizeof trial.expected / sizeof(uint64_t); i++)
            ((uint64_t *)trial.expected)[i] = (uint64_t)random_below(1000);
        memcpy(trial.actual[run / 2], trial.expected, sizeof trial.expected);
        for (int d = 0; run == 2 && d < DATA; d++)
            assert_ok(polyad_plan_bind(plan, trial.data[d], trial.actual[1][d]));
        assert_ok(polyad_plan_run(plan));
        run_in_order(&trial);
        verdict.agrees &= memcmp(trial.actual[run / 2], trial.expected, sizeof trial.expected) == 0;
        int64_t count = 0;
        const polyad_record *records = polyad_plan_records(plan, &count);
        ck_assert_int_eq(count, (int64_t)ROUNDS * (NODES + 3));
        for (int64_t i = 0; i < count; i++)
            verdict.memories |= 1U << records[i].memory;
    }
    destroy_plan(plan, trial.graph);
    return verdict;
}

static const char *const schedulers[] = {"lws", "ws", "eager", "prio", "random", "dmdas", "modular-heft"};

START_TEST(agree_with_program_order)
{
    setenv("STARPU_SCHED", schedulers[_i], 1);
    polyad_context *context = test_context(2);
    for (uint64_t seed = 0; seed < 12; seed++)
        ck_assert_msg(try_graph(context, 100 * (uint64_t)_i + seed, seed % 2 ? MERGED : UNMERGED, false).agrees,
                      "graph %d differs under %s", (int)seed, schedulers[_i]);
    ck_assert_str_eq(starpu_sched_get_sched_policy()->policy_name, schedulers[_i]);
}
END_TEST

START_TEST(agree_with_more_workers_or_one)
{
    polyad_context *context = test_context(_i ? 5 : 1);
    for (uint64_t seed = 0; seed < 4; seed++)
        ck_assert(try_graph(context, 2000 + seed, seed % 2 ? MERGED : UNMERGED, false).agrees);
}
END_TEST

START_TEST(agree_on_two_memory_nodes)
{
    setenv("STARPU_SCHED", schedulers[_i], 1);
    polyad_context *context = two_memory_context();
    if (!context)
        return;
    unsigned memories = 0;
    for (uint64_t seed = 0; seed < 6 || (memories != 3 && seed < 200); seed++) {
        struct verdict verdict = try_graph(context, 3000 + seed, seed % 2 ? MERGED : UNMERGED, false);
        ck_assert_msg(verdict.agrees, "graph %d differs under %s", (int)seed, schedulers[_i]);
        memories |= verdict.memories;
    }
    ck_assert_uint_eq(starpu_memory_nodes_get_count(), 2);
    ck_assert_uint_eq(memories, 3);
}
END_TEST

/* The lie changes no dependency, so only a second memory node can expose it. */
START_TEST(wrong_access_mode_fails_on_two_memory_nodes)
{
    setenv("STARPU_SCHED", "random", 1);
    ck_assert(try_graph(test_context(2), 1, UNMERGED, true).agrees);
    polyad_context *context = two_memory_context();
    if (context)
        ck_assert(!try_graph(context, 1, UNMERGED, true).agrees);
}
END_TEST

void add_random_graph_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "random graphs");
    tcase_add_loop_test(tests, agree_with_program_order, 0, LENGTH(schedulers));
    tcase_add_loop_test(tests, agree_with_more_workers_or_one, 0, 2);
    tcase_add_loop_test(tests, agree_on_two_memory_nodes, 0, LENGTH(schedulers));
    tcase_add_test(tests, wrong_access_mode_fails_on_two_memory_nodes);
}
