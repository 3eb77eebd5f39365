/* The node that hands results to the caller. Being in the graph, it gets them while they are in the cache. */
#include "graphs/qr/plan.h"

#include <polyad/trace.h>
#include <stdio.h>
#include <sys/param.h>

static polyad_qr_array array_of(const polyad_call *call, int operand, int parts)
{
    const polyad_view *view = &call->operands[operand];
    return (polyad_qr_array){view->address, call->offsets ? call->offsets[operand] : 0, view->stride / parts};
}

static polyad_qr_batch batch_of(const polyad_call *call)
{
    const struct delivery_arguments *arguments = call->arguments;
    const polyad_qr_plan *plan = arguments->plan;
    polyad_qr_batch batch = {.first = plan->delivery.first + arguments->first,
                             .count = MIN(call->operands[1].rows, plan->delivery.count - arguments->first),
                             .queue = call->queue,
                             .labels = array_of(call, 1, 1)};
    int operand = 2;
    if (plan->options.with_r)
        batch.r = array_of(call, operand++, plan->arguments.parts);
    if (plan->options.with_q)
        batch.q = array_of(call, operand++, plan->arguments.parts);
    if (qr_vector_count(&plan->options))
        batch.vectors = array_of(call, operand, plan->arguments.parts);
    return batch;
}

static const void *row_in(polyad_qr_array array, int64_t row, size_t element_bytes)
{
    return array.address ? (const char *)array.address + (size_t)(row * array.stride) * element_bytes : NULL;
}

/* One struct serves them all: clearing its reserved words would cost a narrow window a tenth of its time. */
static polyad_status receive_each(const polyad_qr_receiver *receiver, const polyad_qr_options *options,
                                  const polyad_qr_batch *batch)
{
    size_t bytes = qr_element_bytes(options);
    polyad_qr_window window = {.r_stride = batch->r.stride, .stride = MAX(batch->q.stride, batch->vectors.stride)};
    for (int64_t i = 0; i < batch->count; i++) {
        const int32_t *labels = (const int32_t *)batch->labels.address + i * batch->labels.stride;
        int64_t first_vector = i * qr_vector_count(options);
        window.index = batch->first + i;
        window.finite = labels[QR_FINITE];
        window.rank = labels[QR_RANK];
        window.permutation = labels + QR_ORDER;
        window.r = row_in(batch->r, i * options->columns, bytes);
        window.q = row_in(batch->q, i * options->window, bytes);
        if (options->right_hand_sides)
            window.solutions = row_in(batch->vectors, first_vector, bytes);
        if (options->steering_count)
            window.weights = row_in(batch->vectors, first_vector + options->right_hand_sides, bytes);
        POLYAD_TRY(receiver->receive(receiver->user, &window));
    }
    return POLYAD_OK;
}

static void plot_ranks(const polyad_qr_plan *plan, const polyad_qr_batch *batch)
{
    static const polyad_plot plot = {"Rank over time", "window", "rank"};
    for (int64_t i = 0; i < batch->count; i++) {
        const int32_t *labels = (const int32_t *)batch->labels.address + i * batch->labels.stride;
        polyad_trace_point(plan->context, &plot, (double)(batch->first + i), labels[QR_RANK], "rank");
    }
}

static polyad_status call_receiver(const polyad_qr_plan *plan, polyad_qr_batch batch)
{
    if (!batch.queue)
        plot_ranks(plan, &batch);
    const polyad_qr_receiver *receiver = &plan->delivery.receiver;
    if (receiver->receive_batch && batch.count > 0)
        POLYAD_TRY(receiver->receive_batch(receiver->user, &batch));
    return receiver->receive ? receive_each(receiver, &plan->options, &batch) : POLYAD_OK;
}

static polyad_status deliver(const polyad_call *call)
{
    polyad_qr_plan *plan = ((const struct delivery_arguments *)call->arguments)->plan;
    polyad_status status = call_receiver(plan, batch_of(call));
    if (status != POLYAD_OK)
        snprintf(plan->delivery.failure, sizeof plan->delivery.failure, "%s", polyad_error_message());
    return status;
}

/* What the callbacks take is unknown. */
static polyad_cost delivery_cost(const polyad_call *call)
{
    return (polyad_cost){.flops = (double)call->operands[1].rows};
}

polyad_codelet polyad_qr_delivery_codelet(bool on_device)
{
    polyad_codelet codelet = {.name = "qr deliver",
                              .parameters = {{"turn", POLYAD_UPDATE}, {"results", POLYAD_READ}},
                              .variadic = true,
                              .argument_bytes = sizeof(struct delivery_arguments),
                              .cost = delivery_cost,
                              .cpu.run = deliver};
    if (on_device)
        codelet.cuda.run = codelet.opencl.run = deliver;
    return codelet;
}
