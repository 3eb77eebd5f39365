/* A tiled Cholesky factorization, A = UᵀU, in place. The loops stand in for your BLAS. Build it as cp.c. */
#include <polyad/polyad.h>

#include <math.h>
#include <stdio.h>

#define TILES 8
#define SIDE 64
#define SIZE (TILES * SIDE)
#define ROW(operand, i) ((double *)call->operands[operand].address + (i)*call->operands[operand].stride)

/* Row i of the first operand, less the first `count` rows of b weighted by column i of a. */
static void eliminate(const polyad_call *call, int i, int a, int b, int count)
{
    double *restrict row = ROW(0, i);
    for (int k = 0; k < count; k++)
        for (int j = 0; j < SIDE; j++)
            row[j] -= ROW(a, k)[i] * ROW(b, k)[j];
}

/* (tile) or (tile, diagonal): LAPACK's potrf on a tile of the diagonal, or BLAS's trsm on one beside it. */
static polyad_status solve(const polyad_call *call)
{
    int diagonal = call->operand_count - 1;
    for (int i = 0; i < SIDE; i++) {
        eliminate(call, i, diagonal, 0, i);
        double pivot = diagonal ? ROW(diagonal, i)[i] : sqrt(ROW(0, i)[i]);
        if (!(pivot > 0))
            return polyad_fail(POLYAD_ERROR_INPUT, "the matrix is not positive definite");
        for (int j = 0; j < SIDE; j++)
            ROW(0, i)[j] /= pivot;
    }
    return POLYAD_OK;
}

static polyad_status subtract_product(const polyad_call *call)
{
    for (int i = 0; i < SIDE; i++)
        eliminate(call, i, 1, 2, SIDE);
    return POLYAD_OK;
}

static polyad_cost cost(const polyad_call *call)
{
    return (polyad_cost){.flops = 2.0 / 3 * call->operand_count * SIDE * SIDE * SIDE};
}

static const polyad_codelet
    potrf = {.name = "potrf", .parameters = {{"tile", POLYAD_UPDATE}}, .cost = cost, .cpu.run = solve},
    trsm = {.name = "trsm", .parameters = {{"b", POLYAD_UPDATE}, {"u", POLYAD_READ}}, .cost = cost, .cpu.run = solve},
    gemm = {.name = "gemm",
            .parameters = {{"c", POLYAD_UPDATE}, {"a", POLYAD_READ}, {"b", POLYAD_READ}},
            .cost = cost,
            .cpu.run = subtract_product};

/* Each column of tiles is one data. The order of the nodes is that of the textbook; the plan finds the rest. */
static polyad_status make_plan(polyad_graph *graph, double *matrix, polyad_plan **plan)
{
    polyad_data *columns[TILES];
    for (int j = 0; j < TILES; j++)
        polyad_graph_wrap(graph, "A", (polyad_view){matrix + j * SIDE, POLYAD_F64, SIZE, SIDE, SIZE}, &columns[j]);
#define TILE(i, j) polyad_rows(columns[j], (i)*SIDE, SIDE)
    for (int k = 0; k < TILES; k++) {
        POLYAD_GRAPH_ADD(graph, &potrf, NULL, TILE(k, k));
        for (int j = k + 1; j < TILES; j++)
            POLYAD_GRAPH_ADD(graph, &trsm, NULL, TILE(k, j), TILE(k, k));
        for (int i = k + 1; i < TILES; i++)
            for (int j = i; j < TILES; j++)
                POLYAD_GRAPH_ADD(graph, &gemm, NULL, TILE(i, j), TILE(k, i), TILE(k, j));
    }
    return polyad_plan_create(graph, NULL, plan);
}

int main(void)
{
    static double matrix[SIZE * SIZE]; /* min(i, j) + 1, so that U is all ones */
    for (int i = 0; i < SIZE * SIZE; i++)
        matrix[i] = 1 + (i / SIZE < i % SIZE ? i / SIZE : i % SIZE);
    polyad_context *context = NULL;
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    if (polyad_context_create(NULL, &context) || polyad_graph_create(context, &graph) ||
        make_plan(graph, matrix, &plan) || polyad_plan_run(plan)) {
        fprintf(stderr, "%s\n", polyad_error_message());
        return 1;
    }
    int ones = 0;
    for (int i = 0; i < SIZE * SIZE; i++)
        ones += i / SIZE <= i % SIZE && matrix[i] == 1;
    printf("%d of the %d elements of U are right\n", ones, SIZE * (SIZE + 1) / 2);
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    polyad_context_destroy(context);
    return 0;
}
