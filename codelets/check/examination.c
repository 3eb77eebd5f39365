/* Running an examination on a context's device. */
#include "codelets/check/examination.h"

#include "codelets/padded.h"

#include <math.h>
#include <string.h>

enum {
    /* A GPU goes node by node twice, then captures, then replays. */
    RUNS = 4
};

static double element(polyad_type type, const void *elements, int64_t index)
{
    if (type == POLYAD_I32)
        return ((const int32_t *)elements)[index];
    return type == POLYAD_F32 ? ((const float *)elements)[index] : ((const double *)elements)[index];
}

double polyad_check_random(struct examination *examination)
{
    examination->random_state = examination->random_state * UINT64_C(6364136223846793005) + 1;
    return (double)(examination->random_state >> 11) * 0x1p-53;
}

void polyad_check_set(struct specimen *specimen, int64_t row, int64_t column, double value)
{
    int64_t index = row * specimen->view.columns + column;
    if (specimen->view.type == POLYAD_I32)
        ((int32_t *)specimen->first_values)[index] = (int32_t)value;
    else if (specimen->view.type == POLYAD_F32)
        ((float *)specimen->first_values)[index] = (float)value;
    else
        ((double *)specimen->first_values)[index] = value;
    specimen->expected[index] = element(specimen->view.type, specimen->first_values, index);
}

static polyad_status allocate_specimen(struct specimen *specimen)
{
    int64_t count = specimen->view.rows * specimen->view.columns;
    size_t size = polyad_type_size(specimen->view.type);
    POLYAD_TRY(polyad_allocate(&specimen->view.address, count, size, "a check"));
    POLYAD_TRY(polyad_allocate(&specimen->first_values, count, size, "a check"));
    return polyad_allocate(&specimen->expected, count, sizeof *specimen->expected, "a check");
}

struct specimen *polyad_check_matrix(struct examination *examination, polyad_type type, int64_t rows, int64_t columns,
                                     int64_t filled)
{
    struct specimen *specimen = &examination->specimens[examination->specimen_count++];
    *specimen = (struct specimen){.view = {NULL, type, rows, columns, columns}, .node = -1};
    if (examination->status == POLYAD_OK)
        examination->status = allocate_specimen(specimen);
    if (examination->status != POLYAD_OK)
        specimen->view.rows = 0;
    for (int64_t row = 0; row < specimen->view.rows; row++)
        for (int64_t column = 0; column < filled; column++)
            polyad_check_set(specimen, row, column, polyad_check_random(examination) - 0.4);
    polyad_graph_wrap(examination->graph, "specimen", specimen->view, &specimen->data);
    return specimen;
}

void polyad_check_node(struct examination *examination, const polyad_codelet *codelet, const void *arguments,
                       double tolerance, struct specimen *const *operands)
{
    polyad_tile tiles[MOST_CHECK_MATRICES];
    int count = 0;
    for (; operands[count]; count++) {
        tiles[count] = polyad_whole(operands[count]->data);
        if (count < POLYAD_MAX_PARAMETERS && codelet->parameters[count].access & POLYAD_WRITE) {
            operands[count]->node = examination->node_count;
            operands[count]->tolerance = tolerance;
        }
    }
    examination->codelets[examination->node_count++] = codelet;
    polyad_graph_add(examination->graph, codelet, tiles, count, arguments);
}

static double error_of(const struct specimen *specimen)
{
    double largest = 1e-300;
    double error = 0;
    for (int64_t row = 0; row < specimen->view.rows; row++) {
        for (int64_t column = 0; column < (specimen->lower_triangle ? row + 1 : specimen->view.columns); column++) {
            double expected = *expected_at(specimen, row, column);
            double actual = element(specimen->view.type, specimen->view.address, row * specimen->view.columns + column);
            largest = fmax(largest, fabs(expected));
            error = isfinite(actual) ? fmax(error, fabs(actual - expected)) : INFINITY;
        }
    }
    return error / largest / specimen->tolerance;
}

static void keep_worst(polyad_check_result result, polyad_check_result *results, int *count)
{
    int place = 0;
    while (place < *count && (results[place].codelet != result.codelet || results[place].device != result.device))
        place++;
    if (place == MOST_CHECK_NODES)
        place--;
    if (place == *count || result.error > results[place].error)
        results[place] = result;
    *count += place == *count;
}

static polyad_status run_once(const struct examination *examination, polyad_plan *plan, polyad_check_result *results,
                              int *result_count)
{
    const struct specimen *end = examination->specimens + examination->specimen_count;
    for (const struct specimen *specimen = examination->specimens; specimen < end; specimen++)
        memcpy(specimen->view.address, specimen->first_values, (size_t)view_bytes(&specimen->view));
    POLYAD_TRY(polyad_plan_run(plan));
    polyad_device devices[MOST_CHECK_NODES] = {0};
    int64_t count = 0;
    for (const polyad_record *record = polyad_plan_records(plan, &count); count > 0; count--, record++)
        devices[record->node] = record->device;
    for (const struct specimen *specimen = examination->specimens; specimen < end; specimen++)
        if (specimen->node >= 0)
            keep_worst((polyad_check_result){examination->codelets[specimen->node]->name, devices[specimen->node],
                                             error_of(specimen)},
                       results, result_count);
    return POLYAD_OK;
}

static polyad_status examine(struct examination *examination, polyad_check_result *results, int *result_count)
{
    polyad_check_add_cases(examination);
    POLYAD_TRY(examination->status);
    polyad_plan_options options;
    polyad_plan_options_init(&options);
    options.max_records = MOST_CHECK_NODES;
    polyad_plan *plan = NULL;
    polyad_status status = polyad_plan_create(examination->graph, &options, &plan);
    for (int run = 0; status == POLYAD_OK && run < RUNS; run++)
        status = run_once(examination, plan, results, result_count);
    polyad_plan_destroy(plan);
    return status;
}

polyad_status polyad_check_shape_on(polyad_context *context, polyad_type type, int64_t rank, int64_t rows,
                                    polyad_check_result results[MOST_CHECK_NODES], int *result_count)
{
    struct examination examination = {.type = type,
                                      .rank = rank,
                                      .columns = polyad_padded_columns(rank, type),
                                      .rows = rows,
                                      .random_state = (uint64_t)(rank + rows)};
    POLYAD_TRY(polyad_graph_create(context, &examination.graph));
    polyad_status status = examine(&examination, results, result_count);
    polyad_graph_destroy(examination.graph);
    for (int i = 0; i < examination.specimen_count; i++) {
        polyad_free(examination.specimens[i].view.address);
        polyad_free(examination.specimens[i].first_values);
        polyad_free(examination.specimens[i].expected);
    }
    return status;
}

polyad_status polyad_context_check(polyad_context *context,
                                   void (*report)(void *user, const polyad_check_result *result), void *user)
{
    /* The last is large enough for the vendors' libraries to take over. */
    static const struct {
        int64_t rank, rows;
    } shapes[] = {{1, 1}, {3, 70}, {21, 333}, {130, 4001}};
    polyad_check_result results[MOST_CHECK_NODES];
    int count = 0;
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        for (polyad_type type = POLYAD_F64; type <= POLYAD_F32; type++)
            POLYAD_TRY(polyad_check_shape_on(context, type, shapes[i].rank, shapes[i].rows, results, &count));
    const polyad_check_result *wrong = NULL;
    for (const polyad_check_result *result = results; result < results + count; result++) {
        if (report)
            report(user, result);
        wrong = result->error > 1 ? result : wrong;
    }
    return wrong ? polyad_fail(POLYAD_ERROR_DEVICE, "the codelet \"%s\" gives wrong results on the device %s",
                               wrong->codelet, polyad_device_name(wrong->device))
                 : POLYAD_OK;
}
