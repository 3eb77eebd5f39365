/* QR in a caller's graph. */
#include "tests/qr/cases.h"

#include <string.h>

enum {
    ROWS = 61,
    COLUMNS = 3,
    SIDES = 2
};

static polyad_status copy(const polyad_call *call)
{
    const polyad_view *to = &call->operands[0];
    memcpy(to->address, call->operands[1].address, (size_t)(to->rows * to->columns) * sizeof(double));
    return POLYAD_OK;
}

static const polyad_codelet copy_codelet = {
    .name = "copy", .parameters = {{"to", POLYAD_WRITE}, {"from", POLYAD_READ}}, .cpu = {.run = copy}};

static polyad_data *wrap(polyad_graph *graph, void *address, polyad_type type, int64_t rows, int64_t columns)
{
    polyad_data *data = NULL;
    polyad_graph_wrap(graph, "wrapped", (polyad_view){address, type, rows, columns, columns}, &data);
    return data;
}

/* The rows come from a node, and R goes to one. The latency makes several batches, of which the last is not full. */
START_TEST(every_window_agrees_with_lapack)
{
    static double complex rows[ROWS][COLUMNS + SIDES], r[ROWS * COLUMNS][COLUMNS], q[ROWS * ROWS][COLUMNS],
        vectors[ROWS * SIDES][COLUMNS];
    static int32_t labels[ROWS][2 + COLUMNS];
    polyad_qr_options options = options_of(COLUMNS, 9);
    options.is_complex = options.pivot = options.with_q = true;
    options.right_hand_sides = SIDES;
    options.stride = (int64_t[]){1, 2, 11}[_i];
    options.max_latency = 3 * options.stride;
    struct trial trial = new_trial(options, ROWS);
    fill_stream(&trial, 0, COLUMNS, 1);
    fill_stream(&trial, ROWS / 2, COLUMNS - 1, 1);
    for (int row = 0; row < ROWS; row++) {
        memcpy(rows[row], &trial.stream[row * COLUMNS], sizeof(double complex[COLUMNS]));
        memcpy(&rows[row][COLUMNS], &trial.sides[row * SIDES], sizeof(double complex[SIDES]));
    }
    int64_t windows = (ROWS - options.window) / options.stride + 1;

    polyad_context *context = _i == 1 ? two_memory_context() : NULL;
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    assert_ok(polyad_graph_create(context ? context : test_context(1), &graph));
    polyad_qr_operands operands = {.labels = wrap(graph, labels, POLYAD_I32, windows, 2 + COLUMNS),
                                   .q = wrap(graph, q, POLYAD_F64, windows * options.window, 2 * COLUMNS),
                                   .vectors = wrap(graph, vectors, POLYAD_F64, windows * SIDES, 2 * COLUMNS)};
    polyad_graph_scratch(graph, "rows", POLYAD_F64, ROWS, 2 * (COLUMNS + SIDES), &operands.rows);
    polyad_graph_scratch(graph, "r", POLYAD_F64, windows * COLUMNS, 2 * COLUMNS, &operands.r);
    POLYAD_GRAPH_ADD(graph, &copy_codelet, NULL, polyad_whole(operands.rows),
                     polyad_whole(wrap(graph, rows, POLYAD_F64, ROWS, 2 * (COLUMNS + SIDES))));
    polyad_graph_add_qr(graph, &options, &operands);
    POLYAD_GRAPH_ADD(graph, &copy_codelet, NULL,
                     polyad_whole(wrap(graph, r, POLYAD_F64, windows * COLUMNS, 2 * COLUMNS)),
                     polyad_whole(operands.r));
    assert_ok(polyad_plan_create(graph, context ? &(polyad_plan_options){.task_seconds = 0} : NULL, &plan));
    assert_ok(polyad_plan_run(plan));
    memset(r, 0, sizeof r);
    assert_ok(polyad_plan_run(plan));
    for (int64_t k = 0; k < windows; k++)
        assert_agrees_with_lapack(&trial, &(polyad_qr_window){.index = k,
                                                              .finite = labels[k][1],
                                                              .rank = labels[k][0],
                                                              .permutation = &labels[k][2],
                                                              .r = r[k * COLUMNS],
                                                              .r_stride = COLUMNS,
                                                              .q = q[k * options.window],
                                                              .solutions = vectors[k * SIDES],
                                                              .stride = COLUMNS});
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    free_trial(&trial);
}
END_TEST

static polyad_status find_ranks(int64_t window, int64_t row_columns, int64_t label_rows, int32_t *labels)
{
    float rows[] = {1, 0, 0, 1, 0, 2, 0, 0};
    polyad_qr_options options = options_of(2, window);
    options.type = POLYAD_F32;
    options.pivot = true;
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    assert_ok(polyad_graph_create(test_context(1), &graph));
    polyad_graph_add_qr(graph, &options,
                        &(polyad_qr_operands){.rows = wrap(graph, rows, POLYAD_F32, 4, row_columns),
                                              .labels = wrap(graph, labels, POLYAD_I32, label_rows, 4)});
    polyad_status status = polyad_plan_create(graph, NULL, &plan);
    if (status == POLYAD_OK)
        status = polyad_plan_run(plan);
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    return status;
}

START_TEST(ranks_alone_can_be_had_and_wrong_shapes_are_refused)
{
    int32_t labels[3][4];
    assert_ok(find_ranks(2, 2, 3, labels[0]));
    ck_assert(labels[0][0] == 2 && labels[1][0] == 1 && labels[2][0] == 1);
    assert_fails(find_ranks(5, 2, 3, labels[0]), POLYAD_ERROR_ARGUMENT, "4 rows, fewer than the window of 5");
    assert_fails(find_ranks(2, 1, 3, labels[0]), POLYAD_ERROR_ARGUMENT, "(rows): expected 4 x 2 f32, found 4 x 1");
    assert_fails(find_ranks(2, 2, 2, labels[0]), POLYAD_ERROR_ARGUMENT, "(labels): expected 3 x 4 i32, found 2 x 4");
}
END_TEST

void add_subgraph_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "subgraph");
    tcase_add_loop_test(tests, every_window_agrees_with_lapack, 0, 3);
    tcase_add_test(tests, ranks_alone_can_be_had_and_wrong_shapes_are_refused);
}
