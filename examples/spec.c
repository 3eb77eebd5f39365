/*
 * A graph as static tables, with built-in codelets and one of your own: the power method, which multiplies a row by a
 * matrix until its direction settles. Build it as cp.c.
 */
#include <polyad/polyad.h>

#include <math.h>
#include <stdio.h>

enum {
    SIZE = 4 /* built-in codelets take widths that polyad_padded_columns leaves as they are */
};

static double matrix[SIZE][SIZE] = {{2, 1, 0, 0}, {1, 2, 1, 0}, {0, 1, 2, 1}, {0, 0, 1, 2}};
static double direction[SIZE] = {1};
static double eigenvalue;

static polyad_status normalise(const polyad_call *call)
{
    double *unit = call->operands[0].address;
    double *length = call->operands[1].address;
    const double *image = call->operands[3].address;
    double new_length = 0;
    for (int i = 0; i < SIZE; i++)
        new_length = hypot(new_length, image[i]);
    for (int i = 0; i < SIZE; i++)
        unit[i] = image[i] / new_length;
    *(int32_t *)call->operands[2].address = fabs(new_length - *length) < *(const double *)call->arguments;
    *length = new_length;
    return POLYAD_OK;
}

static const polyad_codelet normalise_codelet = {
    .name = "normalise",
    .parameters = {{"unit", POLYAD_WRITE}, {"length", POLYAD_UPDATE}, {"stop", POLYAD_WRITE}, {"image", POLYAD_READ}},
    .argument_bytes = sizeof(double),
    .cpu = {.run = normalise}};

static const double tolerance = 1e-12;

/* Data without an address is scratch. */
static const polyad_data_spec data[] = {
    {.name = "matrix", .type = POLYAD_F64, .rows = SIZE, .columns = SIZE, .address = matrix},
    {.name = "direction", .type = POLYAD_F64, .rows = 1, .columns = SIZE, .address = direction},
    {.name = "eigenvalue", .type = POLYAD_F64, .rows = 1, .columns = 1, .address = &eigenvalue},
    {.name = "image", .type = POLYAD_F64, .rows = 1, .columns = SIZE},
    {.name = "stop", .type = POLYAD_I32, .rows = 1, .columns = 1}};

static const polyad_node_spec nodes[] = {
    {.step = POLYAD_STEP_LOOP},
    {.codelet = &polyad_codelet_gemm, .operands = {{.data = "image"}, {.data = "direction"}, {.data = "matrix"}}},
    {.codelet = &normalise_codelet,
     .operands = {{.data = "direction"}, {.data = "eigenvalue"}, {.data = "stop"}, {.data = "image"}},
     .arguments = &tolerance},
    {.step = POLYAD_STEP_BREAK_IF, .operands = {{.data = "stop"}}},
    {.step = POLYAD_STEP_END}};

static const polyad_graph_spec spec = {POLYAD_TABLE(data), POLYAD_TABLE(nodes)};

int main(void)
{
    polyad_context *context = NULL;
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    if (polyad_context_create(NULL, &context) || polyad_graph_create(context, &graph) ||
        polyad_graph_add_spec(graph, &spec) || polyad_plan_create(graph, NULL, &plan) || polyad_plan_run(plan)) {
        fprintf(stderr, "%s\n", polyad_error_message());
        return 1;
    }
    printf("the largest eigenvalue is %.6f\n", eigenvalue);
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    polyad_context_destroy(context);
    return 0;
}
