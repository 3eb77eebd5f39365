/*
 * The tiled Cholesky of examples/cholesky.c with OpenBLAS's kernels, on polyad and directly on StarPU, with the same
 * workers. Usage: cholesky [THREADS]. Each time is the best of several that take turns.
 */
#include "bench/require.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <starpu.h>
#include <string.h>

enum {
    MOST_TILES = 64,
    REPEATS = 7
};

/* Tile (i, j) is the `side` rows from row (i * tiles + j) * side, so that each is in one piece. */
struct matrix {
    int tiles, side;
    double *elements;
};

/* One operand: potrf. Two: trsm. Three: gemm, or syrk if the last two are the same. */
static void factor_tile(double *const *tile, int count, int side)
{
    if (count == 1)
        LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', side, tile[0], side);
    else if (count == 2)
        cblas_dtrsm(CblasRowMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, side, side, 1, tile[1], side,
                    tile[0], side);
    else if (tile[1] == tile[2])
        cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, side, side, -1, tile[1], side, 1, tile[0], side);
    else
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, side, side, side, -1, tile[1], side, tile[2], side, 1,
                    tile[0], side);
}

typedef void submitter(void *state, const int *tiles, int count, int priority);

/* The priorities are those of StarPU's own example. */
static void submit_all(int n, submitter *submit, void *state)
{
    for (int k = 0; k < n; k++) {
        submit(state, (int[]){k * n + k}, 1, 2 * n - 2 * k);
        for (int j = k + 1; j < n; j++)
            submit(state, (int[]){k * n + j, k * n + k}, 2, 2 * n - 2 * k - j);
        for (int i = k + 1; i < n; i++)
            for (int j = i; j < n; j++)
                submit(state, (int[]){i * n + j, k * n + i, k * n + j}, 3, 2 * n - 2 * k - i - j);
    }
}

static polyad_status run_node(const polyad_call *call)
{
    double *tiles[3] = {0};
    for (int i = 0; i < call->operand_count; i++)
        tiles[i] = call->operands[i].address;
    factor_tile(tiles, call->operand_count, (int)call->operands[0].rows);
    return POLYAD_OK;
}

static polyad_cost cost(const polyad_call *call)
{
    return (polyad_cost){.flops = 2.0 / 3 * call->operand_count * pow((double)call->operands[0].rows, 3)};
}

struct builder {
    polyad_graph *graph;
    polyad_data *data;
    int side;
};

static void add_node(void *state, const int *tiles, int count, int priority)
{
    static const polyad_codelet codelets[] = {
        {.name = "potrf", .parameters = {{"tile", POLYAD_UPDATE}}, .cost = cost, .cpu.run = run_node},
        {.name = "update",
         .parameters = {{"tile", POLYAD_UPDATE}, {"others", POLYAD_READ}},
         .variadic = true,
         .cost = cost,
         .cpu.run = run_node}};
    const struct builder *builder = state;
    (void)priority;
    polyad_tile operands[3];
    for (int i = 0; i < count; i++)
        operands[i] = polyad_rows(builder->data, tiles[i] * builder->side, builder->side);
    polyad_graph_add(builder->graph, &codelets[count > 1], operands, count, NULL);
}

static void run_task(void *buffers[], void *unused)
{
    (void)unused;
    int count = (int)STARPU_TASK_GET_NBUFFERS(starpu_task_get_current());
    double *tiles[3] = {0};
    for (int i = 0; i < count; i++)
        tiles[i] = (double *)STARPU_MATRIX_GET_PTR(buffers[i]); // NOLINT(performance-no-int-to-ptr)
    factor_tile(tiles, count, (int)STARPU_MATRIX_GET_NX(buffers[0]));
}

static void submit_task(void *handles, const int *tiles, int count, int priority)
{
    static struct starpu_codelet codelets[] = {
        {.cpu_funcs = {run_task}, .nbuffers = 1, .modes = {STARPU_RW}},
        {.cpu_funcs = {run_task}, .nbuffers = 2, .modes = {STARPU_RW, STARPU_R}},
        {.cpu_funcs = {run_task}, .nbuffers = 3, .modes = {STARPU_RW, STARPU_R, STARPU_R}}};
    struct starpu_task *task = starpu_task_create();
    task->cl = &codelets[count - 1];
    task->priority = priority;
    for (int i = 0; i < count; i++)
        task->handles[i] = ((starpu_data_handle_t *)handles)[tiles[i]];
    if (starpu_task_submit(task) != 0)
        require(polyad_fail(POLYAD_ERROR_DEVICE, "StarPU refused a task"));
}

/* Fills it with min(i, j) + 1, whose factor is all ones; or checks that it holds that factor. */
static void visit(const struct matrix *matrix, bool checks)
{
    double *element = matrix->elements;
    for (int tile = 0; tile < matrix->tiles * matrix->tiles; tile++) {
        for (int place = 0; place < matrix->side * matrix->side; place++, element++) {
            int i = tile / matrix->tiles * matrix->side + place / matrix->side;
            int j = tile % matrix->tiles * matrix->side + place % matrix->side;
            if (!checks)
                *element = 1 + (i < j ? i : j);
            else if (i <= j && *element != 1)
                require(polyad_fail(POLYAD_ERROR_NUMERIC, "the factor is wrong at (%d, %d)", i, j));
        }
    }
}

/* With the graph and plan, or the handles, made and destroyed; and without. */
struct times {
    double whole, run;
};

static struct times on_polyad(polyad_context *context, const struct matrix *matrix)
{
    double began = polyad_clock();
    struct builder builder = {.side = matrix->side};
    polyad_plan *plan = NULL;
    require(polyad_graph_create(context, &builder.graph));
    polyad_graph_wrap(builder.graph, "A",
                      (polyad_view){matrix->elements, POLYAD_F64, matrix->tiles * matrix->tiles * matrix->side,
                                    matrix->side, matrix->side},
                      &builder.data);
    submit_all(matrix->tiles, add_node, &builder);
    require(polyad_plan_create(builder.graph, NULL, &plan));
    double planned = polyad_clock();
    require(polyad_plan_run(plan));
    double run = polyad_clock() - planned;
    polyad_plan_destroy(plan);
    polyad_graph_destroy(builder.graph);
    return (struct times){polyad_clock() - began, run};
}

static struct times on_starpu(const struct matrix *matrix)
{
    static starpu_data_handle_t handles[MOST_TILES * MOST_TILES];
    uint32_t side = (uint32_t)matrix->side;
    int n = matrix->tiles;
    starpu_resume();
    double began = polyad_clock();
    for (int tile = 0; tile < n * n; tile++)
        if (tile / n <= tile % n)
            starpu_matrix_data_register(&handles[tile], STARPU_MAIN_RAM,
                                        (uintptr_t)(matrix->elements + (size_t)tile * side * side), side, side, side,
                                        sizeof(double));
    double registered = polyad_clock();
    submit_all(n, submit_task, handles);
    starpu_task_wait_for_all();
    double run = polyad_clock() - registered;
    for (int tile = 0; tile < n * n; tile++)
        if (tile / n <= tile % n)
            starpu_data_unregister(handles[tile]);
    struct times times = {polyad_clock() - began, run};
    starpu_pause();
    return times;
}

static void compare(polyad_context *context, int tiles, int side)
{
    struct matrix matrix = {tiles, side, NULL};
    require(polyad_allocate(&matrix.elements, tiles * tiles * side * side, sizeof(double), "the matrix"));
    struct times best[2] = {{INFINITY, INFINITY}, {INFINITY, INFINITY}};
    for (int turn = 0; turn < 2 * REPEATS; turn++) {
        visit(&matrix, false);
        struct times times = turn % 2 ? on_starpu(&matrix) : on_polyad(context, &matrix);
        visit(&matrix, true);
        best[turn % 2] = (struct times){fmin(best[turn % 2].whole, times.whole), fmin(best[turn % 2].run, times.run)};
    }
    printf("| %d | %d | %.2f | %.2f | %.2f | %.2f |\n", tiles * side, side, 1e3 * best[0].whole, 1e3 * best[1].whole,
           best[1].whole / best[0].whole, best[1].run / best[0].run);
    polyad_free(matrix.elements);
}

static polyad_status do_nothing(const polyad_call *call)
{
    (void)call;
    return POLYAD_OK;
}

/* A plan without merging always starts StarPU. */
static void start_workers(polyad_context *context)
{
    static const polyad_codelet nothing = {.name = "nothing", .cpu.run = do_nothing};
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    require(polyad_graph_create(context, &graph));
    polyad_graph_add(graph, &nothing, NULL, 0, NULL);
    require(polyad_plan_create(graph, &(polyad_plan_options){.task_seconds = 0}, &plan));
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
}

int main(int argc, char **argv)
{
    const int cases[][2] = {{8, 64}, {32, 32}, {16, 64}, {64, 32}, {32, 64}, {16, 128}, {8, 256}, {12, 320}};
    polyad_context *context = NULL;
    require(polyad_context_create(&(polyad_context_options){.threads = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0},
                                  &context));
    start_workers(context);
    openblas_set_num_threads(1);
    printf("%d threads\n\n| size | tile | polyad, ms | StarPU, ms | speed-up | of the run alone |\n",
           polyad_context_threads(context));
    puts("|---|---|---|---|---|---|");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        compare(context, cases[i][0], cases[i][1]);
    polyad_context_destroy(context);
    return 0;
}
