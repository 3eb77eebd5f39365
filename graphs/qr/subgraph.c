/* QR in a caller's graph: a loop that loads a batch's samples from the caller's rows, and stores what is delivered. */
#include "graphs/qr/plan.h"

#include <polyad/builder.h>
#include <polyad/builtin.h>
#include <polyad/qr_graph.h>

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

/* A delivery's operands: these, and then the batch's. The cursor is the first window of the batch. */
enum {
    CURSOR,
    LABELS,
    R,
    Q,
    VECTORS,
    DESTINATIONS
};

struct batch_arguments {
    const polyad_qr_plan *plan;
    int64_t windows;
};

static char *row_in(const polyad_view *view, int64_t row)
{
    return (char *)view->address + (size_t)(row * view->stride) * polyad_type_size(view->type);
}

/* Samples leave out the rows that are in no window. Past the stream's end they are zero. */
static polyad_status load_batch(const polyad_call *call)
{
    const polyad_qr_plan *plan = ((const struct batch_arguments *)call->arguments)->plan;
    const polyad_view *samples = &call->operands[0];
    const polyad_view *rows = &call->operands[2];
    int64_t first = *(const int64_t *)call->operands[1].address;
    for (int64_t t = 0; t < samples->rows; t++) {
        int64_t row = (first + t / plan->arguments.stride) * plan->options.stride + t % plan->arguments.stride;
        size_t given = row < rows->rows ? qr_row_bytes(rows) : 0;
        memcpy(row_in(samples, t), row_in(rows, given ? row : 0), given);
        memset(row_in(samples, t) + given, 0, qr_row_bytes(samples) - given);
    }
    return POLYAD_OK;
}

static polyad_status advance(const polyad_call *call)
{
    const struct batch_arguments *arguments = call->arguments;
    int64_t *cursor = call->operands[1].address;
    *cursor += arguments->plan->schedule.batch;
    *(int32_t *)call->operands[0].address = *cursor >= arguments->windows;
    return POLYAD_OK;
}

static int64_t rows_for_each_window(const polyad_qr_options *options, int result)
{
    const int64_t rows[] = {[LABELS] = 1,
                            [R] = options->with_r ? options->columns : 0,
                            [Q] = options->with_q ? options->window : 0,
                            [VECTORS] = qr_vector_count(options)};
    return rows[result];
}

/* A result that the caller does not want has no rows. */
static polyad_status store(const polyad_call *call)
{
    const struct delivery_arguments *arguments = call->arguments;
    int64_t window = *(const int64_t *)call->operands[CURSOR].address + arguments->first;
    const polyad_view *from = &call->operands[DESTINATIONS];
    for (int result = LABELS; result < DESTINATIONS; result++) {
        const polyad_view *to = &call->operands[result];
        int64_t each = rows_for_each_window(&arguments->plan->options, result);
        if (each == 0)
            continue;
        for (int64_t row = 0; row < MIN(from->rows, to->rows - window * each); row++)
            memcpy(row_in(to, window * each + row), row_in(from, row), qr_row_bytes(to));
        from++;
    }
    return POLYAD_OK;
}

static polyad_cost load_cost(const polyad_call *call)
{
    return (polyad_cost){.bytes = 2 * (double)call->operands[0].rows * (double)qr_row_bytes(&call->operands[0])};
}

static polyad_cost store_cost(const polyad_call *call)
{
    polyad_cost cost = {0};
    for (int i = DESTINATIONS; i < call->operand_count; i++)
        cost.bytes += (double)call->operands[i].rows * (double)qr_row_bytes(&call->operands[i]);
    return cost;
}

static polyad_status check_rows(const polyad_call *call)
{
    const polyad_qr_plan *plan = ((const struct batch_arguments *)call->arguments)->plan;
    int64_t elements = plan->options.columns + plan->options.right_hand_sides;
    return polyad_expect(call, 2, plan->options.type, -1, elements * plan->arguments.parts);
}

static polyad_status check_results(const polyad_call *call)
{
    const polyad_qr_plan *plan = ((const struct delivery_arguments *)call->arguments)->plan;
    const polyad_qr_options *options = &plan->options;
    int64_t windows = (options->stream_rows - options->window) / options->stride + 1;
    for (int result = LABELS; result < DESTINATIONS; result++)
        if (plan->graphs->destinations[result].rows != 0)
            POLYAD_TRY(polyad_expect(call, result, result == LABELS ? POLYAD_I32 : options->type,
                                     windows * rows_for_each_window(options, result),
                                     result == LABELS ? QR_ORDER + options->columns
                                                      : options->columns * plan->arguments.parts));
    return POLYAD_OK;
}

static const polyad_codelet load_codelet = {
    .name = "qr load",
    .parameters = {{"samples", POLYAD_WRITE}, {"cursor", POLYAD_READ}, {"rows", POLYAD_READ}},
    .argument_bytes = sizeof(struct batch_arguments),
    .check = check_rows,
    .cost = load_cost,
    .cpu.run = load_batch};

static const polyad_codelet store_codelet = {.name = "qr store",
                                             .parameters = {{"cursor", POLYAD_READ},
                                                            {"labels", POLYAD_UPDATE},
                                                            {"r", POLYAD_UPDATE},
                                                            {"q", POLYAD_UPDATE},
                                                            {"vectors", POLYAD_UPDATE},
                                                            {"results", POLYAD_READ}},
                                             .variadic = true,
                                             .argument_bytes = sizeof(struct delivery_arguments),
                                             .check = check_results,
                                             .cost = store_cost,
                                             .cpu.run = store};

static const polyad_codelet advance_codelet = {.name = "qr advance",
                                               .parameters = {{"stop", POLYAD_WRITE}, {"cursor", POLYAD_UPDATE}},
                                               .argument_bytes = sizeof(struct batch_arguments),
                                               .cpu.run = advance};

static polyad_status add_loop(polyad_qr_plan *plan, const polyad_qr_operands *given)
{
    struct qr_batch_graph *target = plan->graphs;
    polyad_graph *graph = target->graph;
    const polyad_qr_options *options = &plan->options;
    polyad_data *cursor = NULL;
    polyad_data *stop = NULL;
    polyad_graph_scratch(graph, "cursor", POLYAD_I64, 1, 1, &cursor);
    polyad_graph_scratch(graph, "stop", POLYAD_I32, 1, 1, &stop);
    polyad_graph_scratch(graph, "samples", options->type, plan->own[QR_OWN_SAMPLES].rows,
                         plan->own[QR_OWN_SAMPLES].columns, &target->own[QR_OWN_SAMPLES]);
    polyad_data *const destinations[] = {cursor, given->labels, given->r, given->q, given->vectors};
    for (int i = 0; i < DESTINATIONS; i++) {
        target->destinations[i] = destinations[i] ? polyad_whole(destinations[i]) : polyad_rows(cursor, 0, 0);
        /* Each delivery writes only some rows, so scratch would seem to be read before it is written. */
        if (destinations[i] && !polyad_data_view(destinations[i]).address)
            POLYAD_GRAPH_ADD(graph, &polyad_codelet_zero, NULL, target->destinations[i]);
    }
    target->destination_count = DESTINATIONS;
    plan->deliver = store_codelet;

    struct batch_arguments arguments = {plan, (options->stream_rows - options->window) / options->stride + 1};
    polyad_graph_loop(graph);
    POLYAD_GRAPH_ADD(graph, &load_codelet, &arguments, polyad_whole(target->own[QR_OWN_SAMPLES]), polyad_whole(cursor),
                     polyad_whole(given->rows));
    polyad_qr_build(plan, target);
    POLYAD_GRAPH_ADD(graph, &advance_codelet, &arguments, polyad_whole(stop), polyad_whole(cursor));
    polyad_graph_break_if(graph, polyad_whole(stop));
    return polyad_graph_end(graph);
}

static void release(void *state)
{
    polyad_qr_plan *plan = state;
    plan->graphs->graph = NULL;
    polyad_qr_plan_destroy(plan);
}

static polyad_status add_qr(polyad_graph *graph, const polyad_qr_options *options, const polyad_qr_operands *operands)
{
    polyad_qr_plan *plan = NULL;
    POLYAD_TRY(polyad_allocate(&plan, 1, sizeof *plan, "a plan"));
    POLYAD_TRY(polyad_graph_adopt(graph, plan, release));
    if (!options || !operands || !operands->rows)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the options, the operands and their rows cannot be NULL");
    polyad_qr_options settled = *options;
    settled.with_r = operands->r;
    settled.with_q = operands->q;
    settled.on_device = false;
    settled.stream_rows = polyad_data_view(operands->rows).rows;
    if (settled.stream_rows < settled.window)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the stream has %" PRId64 " rows, fewer than the window of %" PRId64,
                           settled.stream_rows, settled.window);
    /* A longer stride gives the same one window, and could overflow a row's number. */
    settled.stride = MIN(settled.stride, settled.stream_rows);
    POLYAD_TRY(polyad_qr_prepare(polyad_graph_context(graph), &settled, plan));
    plan->graphs->graph = graph;
    return add_loop(plan, operands);
}

polyad_status polyad_graph_add_qr(polyad_graph *graph, const polyad_qr_options *options,
                                  const polyad_qr_operands *operands)
{
    int64_t first = polyad_graph_data_count(graph);
    polyad_status status = add_qr(graph, options, operands);
    polyad_graph_hide_data(graph, first);
    return polyad_graph_remember(graph, status);
}
