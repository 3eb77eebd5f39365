/* A codelet of your own, with a check, a cost and a workspace: each row's median. Build it as cp.c. */
#include <polyad/polyad.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROWS = 400,
    COLUMNS = 101,
    TILE_ROWS = 50
};

enum {
    MEDIANS,
    SAMPLES
};

/* Called as a node is added, so a wrong graph never runs. */
static polyad_status check(const polyad_call *call)
{
    POLYAD_TRY(polyad_expect(call, SAMPLES, POLYAD_F64, -1, -1));
    return polyad_expect(call, MEDIANS, POLYAD_F64, call->operands[SAMPLES].rows, 1);
}

/* It decides which nodes are worth a task of their own. A rough figure will do. */
static polyad_cost cost(const polyad_call *call)
{
    const polyad_view *samples = &call->operands[SAMPLES];
    double count = (double)(samples->rows * samples->columns);
    return (polyad_cost){.flops = 200 * count * log2((double)samples->columns), .bytes = 8 * count};
}

static size_t one_row(const polyad_call *call)
{
    return (size_t)call->operands[SAMPLES].columns * sizeof(double);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static polyad_status find_medians(const polyad_call *call)
{
    const polyad_view *medians = &call->operands[MEDIANS];
    const polyad_view *samples = &call->operands[SAMPLES];
    double *sorted = call->workspace;
    for (int64_t row = 0; row < samples->rows; row++) {
        memcpy(sorted, (const double *)samples->address + row * samples->stride, one_row(call));
        qsort(sorted, (size_t)samples->columns, sizeof *sorted, ascending);
        ((double *)medians->address)[row * medians->stride] = sorted[samples->columns / 2];
    }
    return POLYAD_OK;
}

static const polyad_codelet median = {.name = "median",
                                      .parameters = {{"medians", POLYAD_WRITE}, {"samples", POLYAD_READ}},
                                      .check = check,
                                      .cost = cost,
                                      .cpu = {.run = find_medians, .workspace = one_row}};

static double samples[ROWS][COLUMNS], medians[ROWS];

/* The graph keeps its first error for polyad_plan_create. */
static polyad_status make_plan(polyad_graph *graph, polyad_plan **plan)
{
    polyad_data *in = NULL;
    polyad_data *out = NULL;
    polyad_graph_wrap(graph, "samples", (polyad_view){samples, POLYAD_F64, ROWS, COLUMNS, COLUMNS}, &in);
    polyad_graph_wrap(graph, "medians", (polyad_view){medians, POLYAD_F64, ROWS, 1, 1}, &out);
    for (int row = 0; row < ROWS; row += TILE_ROWS)
        POLYAD_GRAPH_ADD(graph, &median, NULL, polyad_rows(out, row, TILE_ROWS), polyad_rows(in, row, TILE_ROWS));
    return polyad_plan_create(graph, NULL, plan);
}

int main(void)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            samples[row][column] = row + 37 * column % COLUMNS;

    polyad_context *context = NULL;
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    if (polyad_context_create(NULL, &context) || polyad_graph_create(context, &graph) || make_plan(graph, &plan) ||
        polyad_plan_run(plan)) {
        fprintf(stderr, "%s\n", polyad_error_message());
        return 1;
    }
    printf("the medians run from %g to %g\n", medians[0], medians[ROWS - 1]);
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    polyad_context_destroy(context);
    return 0;
}
