#include "graphs/cp/unit_norm.h"

#include "graphs/cp/precise.h"

#include <math.h>
#include <string.h>

/* Values are summed a run at a time, in strands that the compiler makes vectors of. */
enum {
    STRANDS = 8,
    RUN = 512
};

/* Rows without gaps become one. */
static polyad_view in_long_rows(polyad_view view)
{
    int64_t count = view.rows * view.columns;
    return view.stride == view.columns ? (polyad_view){view.address, view.type, 1, count, count} : view;
}

static long double squares_of_run(const polyad_view values, struct range run)
{
    double strands[STRANDS] = {0};
    int64_t i = run.begin;
    for (; i + STRANDS <= run.end; i += STRANDS) {
#pragma GCC unroll 1
        for (int strand = 0; strand < STRANDS; strand++) {
            double value = real_at(values.address, values.type, i + strand);
            strands[strand] += value * value;
        }
    }
    long double squares = 0;
    for (int strand = 0; strand < STRANDS; strand++)
        squares += strands[strand];
    /* Near the ends of a double's range the run is done again, in a wider one. */
    if (!(squares > 0x1p-900 && squares < 0x1p900)) {
        squares = 0;
        i = run.begin;
    }
    for (; i < run.end; i++)
        squares += (long double)real_at(values.address, values.type, i) * real_at(values.address, values.type, i);
    return squares;
}

static polyad_status sum_squares(const polyad_call *call)
{
    polyad_view values = in_long_rows(call->operands[1]);
    long double squares = 0;
    for (int64_t row = 0; row < values.rows; row++) {
        int64_t end = row * values.stride + values.columns;
        for (int64_t first = row * values.stride; first < end; first += RUN)
            squares += squares_of_run(values, (struct range){first, smaller(first + RUN, end)});
    }
    return store_part(call, squares);
}

static polyad_status check_values(const polyad_call *call)
{
    return polyad_expect(call, 1, call->operands[1].type == POLYAD_F32 ? POLYAD_F32 : POLYAD_F64, -1, -1);
}

static polyad_status find_scale(const polyad_call *call)
{
    long double squares = sum_of_parts(&call->operands[1]);
    if (!isfinite(squares))
        return polyad_fail(POLYAD_ERROR_INPUT, "a value of the tensor is not a finite number");
    if (squares == 0)
        return polyad_fail(POLYAD_ERROR_INPUT, "every value of the tensor is zero, so there is nothing to fit");
    double scale = (double)(1 / sqrtl(squares));
    if (!isnormal(scale))
        return polyad_fail(POLYAD_ERROR_NUMERIC, "the tensor's norm is beyond the range of a double: scale its values");
    *(double *)call->operands[0].address = scale;
    return POLYAD_OK;
}

static polyad_status copy_scaled(const polyad_call *call)
{
    const polyad_view copy = call->operands[0];
    const polyad_view values = in_long_rows(call->operands[1]);
    const double scale = *(const double *)call->operands[2].address;
    for (int64_t row = 0; row < values.rows; row++)
        for (int64_t i = 0; i < values.columns; i++)
            set_real(copy.address, copy.type, row * values.columns + i,
                     scale * real_at(values.address, values.type, row * values.stride + i));
    return POLYAD_OK;
}

static const polyad_codelet squares_codelet = {.name = "cp squares",
                                               .parameters = {{"part", POLYAD_WRITE}, {"values", POLYAD_READ}},
                                               .check = check_values,
                                               .cpu = {.run = sum_squares}};
static const polyad_codelet scale_codelet = {
    .name = "cp norm", .parameters = {{"scale", POLYAD_WRITE}, {"parts", POLYAD_READ}}, .cpu = {.run = find_scale}};
static const polyad_codelet copy_codelet = {
    .name = "cp unit copy",
    .parameters = {{"copy", POLYAD_WRITE}, {"values", POLYAD_READ}, {"scale", POLYAD_READ}},
    .cpu = {.run = copy_scaled}};

polyad_data *polyad_cp_add_unit_copy(polyad_graph *graph, polyad_data *values, polyad_type type, polyad_data *scale)
{
    polyad_view shape = polyad_data_view(values);
    struct parts parts =
        polyad_parts(polyad_graph_context(graph), shape.rows, (double)shape.columns * (double)sizeof(double));
    polyad_data *sums = NULL;
    polyad_data *copy = NULL;
    polyad_graph_scratch(graph, "parts of a norm", POLYAD_BYTE, parts.count, sizeof(long double), &sums);
    polyad_graph_scratch(graph, "scaled tensor", type, shape.rows * shape.columns, 1, &copy);
    for (int64_t part = 0; part < parts.count; part++) {
        struct range rows = polyad_part(parts, part);
        POLYAD_GRAPH_ADD(graph, &squares_codelet, NULL, polyad_rows(sums, part, 1),
                         polyad_rows(values, rows.begin, range_length(rows)));
    }
    POLYAD_GRAPH_ADD(graph, &scale_codelet, NULL, polyad_whole(scale), polyad_whole(sums));
    for (int64_t part = 0; part < parts.count; part++) {
        struct range rows = polyad_part(parts, part);
        POLYAD_GRAPH_ADD(graph, &copy_codelet, NULL,
                         polyad_rows(copy, rows.begin * shape.columns, range_length(rows) * shape.columns),
                         polyad_rows(values, rows.begin, range_length(rows)), polyad_whole(scale));
    }
    return copy;
}
