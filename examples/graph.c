/* A graph of your own: halve a vector, tile by tile, until it is small. Build it as cp.c. */
#include <polyad/polyad.h>

#include <stdio.h>

enum {
    TILES = 8,
    TILE_ROWS = 100000
};

static polyad_status halve(const polyad_call *call)
{
    const polyad_view *x = &call->operands[0];
    for (int64_t i = 0; i < x->rows; i++)
        ((double *)x->address)[i * x->stride] /= 2;
    return POLYAD_OK;
}

static polyad_status is_small(const polyad_call *call)
{
    *(int32_t *)call->operands[0].address = *(const double *)call->operands[1].address < 1;
    return POLYAD_OK;
}

static const polyad_codelet halve_codelet = {
    .name = "halve", .parameters = {{"x", POLYAD_UPDATE}}, .cpu = {.run = halve}};
static const polyad_codelet is_small_codelet = {
    .name = "is small", .parameters = {{"stop", POLYAD_WRITE}, {"x", POLYAD_READ}}, .cpu = {.run = is_small}};

/* The graph keeps its first error for polyad_plan_create, so none is checked here. */
static void build(polyad_graph *graph, double *numbers)
{
    polyad_data *x = NULL;
    polyad_data *stop = NULL;
    polyad_graph_wrap(graph, "x", (polyad_view){numbers, POLYAD_F64, TILES * TILE_ROWS, 1, 1}, &x);
    polyad_graph_scratch(graph, "stop", POLYAD_I32, 1, 1, &stop);
    polyad_graph_loop(graph);
    for (int tile = 0; tile < TILES; tile++)
        POLYAD_GRAPH_ADD(graph, &halve_codelet, NULL, polyad_rows(x, tile * TILE_ROWS, TILE_ROWS));
    POLYAD_GRAPH_ADD(graph, &is_small_codelet, NULL, polyad_whole(stop), polyad_rows(x, 0, 1));
    polyad_graph_break_if(graph, polyad_whole(stop));
    polyad_graph_end(graph);
}

int main(void)
{
    static double numbers[TILES * TILE_ROWS];
    for (int i = 0; i < TILES * TILE_ROWS; i++)
        numbers[i] = 1000;

    polyad_context *context = NULL;
    polyad_graph *graph = NULL;
    polyad_plan *plan = NULL;
    polyad_status status = polyad_context_create(NULL, &context);
    if (status == POLYAD_OK)
        status = polyad_graph_create(context, &graph);
    if (status == POLYAD_OK) {
        build(graph, numbers);
        status = polyad_plan_create(graph, NULL, &plan);
    }
    if (status == POLYAD_OK)
        status = polyad_plan_run(plan);
    if (status == POLYAD_OK)
        printf("the last number is %.7f\n", numbers[TILES * TILE_ROWS - 1]);
    else
        fprintf(stderr, "%s\n", polyad_error_message());
    polyad_plan_destroy(plan);
    polyad_graph_destroy(graph);
    polyad_context_destroy(context);
    return status != POLYAD_OK;
}
