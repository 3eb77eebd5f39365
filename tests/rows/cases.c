#include "tests/rows/cases.h"

#include <stdio.h>

enum {
    MOST_MATRICES = 4096
};

static void *matrices[MOST_MATRICES];
static int matrix_count;

void add_cases(Suite *suite)
{
    add_systems_tests(suite);
    add_solve_tests(suite);
}

polyad_view new_matrix(polyad_type type, int64_t rows, int64_t columns)
{
    ck_assert_int_lt(matrix_count, MOST_MATRICES);
    assert_ok(polyad_allocate(&matrices[matrix_count], rows * columns, polyad_type_size(type), "a test's matrix"));
    return (polyad_view){matrices[matrix_count++], type, rows, columns, columns};
}

static void free_matrices(void)
{
    while (matrix_count > 0)
        polyad_free(matrices[--matrix_count]);
}

TCase *add_case_with_matrices(Suite *suite, const char *name)
{
    TCase *tests = add_case(suite, name);
    tcase_add_checked_fixture(tests, NULL, free_matrices);
    return tests;
}

polyad_context *opencl_context(void)
{
    polyad_context_options options;
    polyad_context_options_init(&options);
    options.device = POLYAD_DEVICE_OPENCL;
    options.threads = 1;
    polyad_context *context = NULL;
    if (polyad_context_create(&options, &context) != POLYAD_OK)
        printf("SKIPPED: %s\n", polyad_error_message());
    return context;
}

polyad_device run_node(polyad_context *context, const polyad_codelet *codelet, const void *arguments,
                       const polyad_view *operands, int count)
{
    polyad_graph *graph = NULL;
    polyad_tile tiles[MTTKRP_FACTORS + MTTKRP_MAX_FACTORS];
    assert_ok(polyad_graph_create(context, &graph));
    for (int i = 0; i < count; i++) {
        polyad_data *data = NULL;
        assert_ok(polyad_graph_wrap(graph, "operand", operands[i], &data));
        tiles[i] = polyad_whole(data);
    }
    assert_ok(polyad_graph_add(graph, codelet, tiles, count, arguments));
    polyad_plan_options options;
    polyad_plan_options_init(&options);
    options.max_records = 1;
    polyad_plan *plan = NULL;
    assert_ok(polyad_plan_create(graph, &options, &plan));
    assert_ok(polyad_plan_run(plan));
    polyad_device device = polyad_plan_records(plan, &(int64_t){0})->device;
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    return device;
}
