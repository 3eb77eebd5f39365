#include "tests/solvers/problem.h"

#include "codelets/padded.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static polyad_context *context;
static void *allocations[4096];
static int allocation_count;

static void clean_up(void)
{
    polyad_context_destroy(context);
    while (allocation_count > 0)
        polyad_free(allocations[--allocation_count]);
}

bool use_device(polyad_device device)
{
    polyad_context_options options;
    polyad_context_options_init(&options);
    options.threads = 1;
    options.device = device;
    polyad_status status = polyad_context_create(&options, &context);
    if (status != POLYAD_OK && device != POLYAD_DEVICE_CPU) {
        printf("SKIPPED: %s\n", polyad_error_message());
        return false;
    }
    assert_ok(status);
    ck_assert_int_eq(atexit(clean_up), 0);
    return true;
}

double get(polyad_view matrix, int64_t row, int64_t column)
{
    int64_t index = row * matrix.stride + column;
    return matrix.type == POLYAD_F32 ? ((float *)matrix.address)[index] : ((double *)matrix.address)[index];
}

void set(polyad_view matrix, int64_t row, int64_t column, double value)
{
    if (matrix.type == POLYAD_F32)
        ((float *)matrix.address)[row * matrix.stride + column] = (float)value;
    else
        ((double *)matrix.address)[row * matrix.stride + column] = value;
}

polyad_view make_matrix(const struct problem *problem, polyad_type type, int64_t rows)
{
    int64_t columns = polyad_padded_columns(problem->recipe.rank, problem->recipe.type);
    polyad_view matrix = {NULL, type, rows, columns, columns};
    ck_assert_int_lt(allocation_count, LENGTH(allocations));
    assert_ok(polyad_allocate(&matrix.address, rows * columns, polyad_type_size(type), "a test"));
    allocations[allocation_count++] = matrix.address;
    return matrix;
}

polyad_view make_output(const struct problem *problem)
{
    polyad_view block = make_matrix(problem, problem->recipe.type, problem->recipe.rows);
    for (int64_t i = 0; i < block.rows * block.columns; i++)
        set(block, 0, i, NAN);
    return block;
}

/* Each column is a component, of unit length. */
static polyad_view random_components(const struct problem *problem)
{
    const struct recipe *recipe = &problem->recipe;
    polyad_view samples = make_matrix(problem, POLYAD_F64, recipe->samples);
    for (int64_t r = 0; r < recipe->rank; r++) {
        double length = 0;
        for (int64_t s = 0; s < samples.rows; s++) {
            set(samples, s, r, recipe->offset + random_real() - 0.5);
            length = hypot(length, get(samples, s, r));
        }
        for (int64_t s = 0; s < samples.rows; s++)
            set(samples, s, r, recipe->vanished && r == recipe->rank / 2 ? 0 : get(samples, s, r) / length);
    }
    return samples;
}

/* The samples times a sparse vector, with noise, and projected back: so f has a minimum, however singular G is. */
static void fill_row(const struct problem *problem, polyad_view samples, int64_t row)
{
    const struct recipe *recipe = &problem->recipe;
    double m[256] = {0};
    double truth[LENGTH(m)];
    for (int64_t r = 0; r < recipe->rank; r++) {
        truth[r] = fmax(0, 2 * random_real() - 0.8);
        set(problem->start, row, r, row % 5 == 4 ? 0 : (random_real() - 0.3 * (double)(row % 2)) * recipe->size);
    }
    for (int64_t s = 0; row % 7 != 6 && s < samples.rows; s++) {
        double datum = 0.2 * (random_real() - 0.5);
        for (int64_t r = 0; r < recipe->rank; r++)
            datum += get(samples, s, r) * truth[r];
        for (int64_t r = 0; r < recipe->rank; r++)
            m[r] += get(samples, s, r) * datum;
    }
    for (int64_t r = 0; r < recipe->rank; r++)
        set(problem->m, row, r, m[r] * recipe->size);
}

struct problem make_problem(struct recipe recipe)
{
    struct problem problem = {recipe, .arguments = {true, recipe.l1 * recipe.size, 1}};
    problem.system = make_matrix(&problem, POLYAD_F64, recipe.rank);
    problem.start = make_matrix(&problem, recipe.type, recipe.rows);
    problem.m = make_matrix(&problem, recipe.type, recipe.rows);
    polyad_view samples = random_components(&problem);
    for (int64_t i = 0; i < recipe.rank; i++)
        for (int64_t j = 0; j < recipe.rank; j++)
            for (int64_t s = 0; s < samples.rows; s++)
                set(problem.system, i, j, get(problem.system, i, j) + get(samples, s, i) * get(samples, s, j));
    for (int64_t row = 0; row < recipe.rows; row++)
        fill_row(&problem, samples, row);
    return problem;
}

static polyad_tile wrap(polyad_graph *graph, polyad_view matrix)
{
    polyad_data *data = NULL;
    assert_ok(polyad_graph_wrap(graph, "matrix", matrix, &data));
    return polyad_whole(data);
}

/* Adds a node for each block. Operands that are `whole`, by their bits, are not cut. */
static void add_blocks(polyad_graph *graph, const struct problem *problem, const polyad_codelet *codelet,
                       const polyad_tile *operands, int count, unsigned whole, int64_t block_rows)
{
    for (int64_t first = 0; first < problem->recipe.rows; first += block_rows) {
        int64_t left = problem->recipe.rows - first;
        polyad_tile tiles[POLYAD_MAX_PARAMETERS];
        for (int i = 0; i < count; i++)
            tiles[i] = whole >> i & 1 ? operands[i]
                                      : polyad_rows(operands[i].data, first, left < block_rows ? left : block_rows);
        assert_ok(polyad_graph_add(graph, codelet, tiles, count, &problem->arguments));
    }
}

static void run_and_destroy(polyad_graph *graph)
{
    polyad_plan *plan = NULL;
    assert_ok(polyad_plan_create(graph, NULL, &plan));
    assert_ok(polyad_plan_run(plan));
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
}

polyad_view solve(const struct problem *problem, const struct nonnegative_solver *solver, int sweeps,
                  int64_t block_rows)
{
    polyad_graph *graph = NULL;
    assert_ok(polyad_graph_create(context, &graph));
    polyad_view solutions[] = {make_output(problem), make_output(problem)};
    polyad_tile turns[] = {wrap(graph, solutions[0]), wrap(graph, solutions[1])};
    polyad_tile start = wrap(graph, problem->start);
    polyad_tile m = wrap(graph, problem->m);
    polyad_tile state = wrap(graph, make_matrix(problem, problem->recipe.type, problem->recipe.rows));
    polyad_tile prepared = wrap(graph, make_matrix(problem, POLYAD_F64, prepared_rows(problem->recipe.rank)));
    polyad_tile system = wrap(graph, problem->system);
    assert_ok(POLYAD_GRAPH_ADD(graph, solver->prepare, NULL, prepared, system));
    for (int sweep = 0; sweep < sweeps; start = turns[sweep++ % 2])
        add_blocks(graph, problem, solver->solve, (polyad_tile[]){turns[sweep % 2], start, m, prepared, state},
                   4 + solver->has_state, 1 << 3, block_rows);
    run_and_destroy(graph);
    return solutions[(sweeps - 1) % 2];
}

polyad_view commit(const struct problem *problem, polyad_view solution, double relaxation, int64_t block_rows)
{
    polyad_graph *graph = NULL;
    assert_ok(polyad_graph_create(context, &graph));
    polyad_view factor = make_output(problem);
    polyad_view scale = make_matrix(problem, POLYAD_F64, 1);
    for (int64_t r = 0; r < problem->recipe.rank; r++)
        set(scale, 0, r, 1 / problem->recipe.size);
    polyad_tile operands[] = {wrap(graph, factor),
                              wrap(graph, solution),
                              wrap(graph, problem->start),
                              wrap(graph, problem->m),
                              wrap(graph, problem->system),
                              wrap(graph, scale),
                              wrap(graph, (polyad_view){&relaxation, POLYAD_F64, 1, 1, 1})};
    add_blocks(graph, problem, &polyad_codelet_commit, operands, LENGTH(operands), 7 << 4, block_rows);
    run_and_destroy(graph);
    return factor;
}
