#include "graphs/qr/plan.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static polyad_view padded_rows(const polyad_qr_plan *plan, int64_t rows, int64_t elements)
{
    int64_t columns = polyad_qr_padded(elements * plan->arguments.parts, plan->options.type);
    return (polyad_view){NULL, plan->options.type, rows, columns, columns};
}

static polyad_status copy_steering(polyad_qr_plan *plan)
{
    const polyad_qr_options *options = &plan->options;
    plan->steering = padded_rows(plan, MAX(options->steering_count, 1), options->columns);
    size_t given = (size_t)options->columns * qr_element_bytes(options);
    size_t padded = (size_t)plan->steering.stride * polyad_type_size(options->type);
    POLYAD_TRY(polyad_allocate(&plan->steering.address, plan->steering.rows, padded, "the steering vectors"));
    char *copy = plan->steering.address;
    for (size_t i = 0; i < (size_t)options->steering_count; i++)
        memcpy(copy + i * padded, (const char *)options->steering + i * given, given);
    for (int64_t i = 0; i < plan->steering.rows * plan->steering.stride; i++)
        if (!isfinite(options->type == POLYAD_F32 ? ((const float *)plan->steering.address)[i]
                                                  : ((const double *)plan->steering.address)[i]))
            return polyad_fail(POLYAD_ERROR_INPUT, "a steering vector holds a value that is not finite");
    return POLYAD_OK;
}

/* Each stream brings its own samples. The plan is made on a stand-in, which takes no memory as nothing touches it. */
static polyad_status make_plan(polyad_context *context, polyad_qr_plan *plan)
{
    POLYAD_TRY(polyad_allocate(&plan->stand_in, plan->samples.rows * plan->samples.stride,
                               polyad_type_size(plan->options.type), "a window's rows"));
    plan->samples.address = plan->stand_in;
    POLYAD_TRY(polyad_graph_create(context, &plan->graph));
    polyad_data *turn = NULL;
    polyad_graph_wrap(plan->graph, "samples", plan->samples, &plan->sample_data);
    polyad_graph_wrap(plan->graph, "turn", (polyad_view){&plan->turn, POLYAD_I32, 1, 1, 1}, &turn);
    plan->destinations[plan->destination_count++] = polyad_whole(turn);
    plan->deliver = polyad_qr_delivery_codelet(plan->options.on_device);
    polyad_qr_build(plan);
    polyad_plan_options options;
    polyad_plan_options_init(&options);
    options.placement = &plan->report.placement;
    return polyad_plan_create(plan->graph, &options, &plan->plan);
}

polyad_status polyad_qr_prepare(polyad_context *context, const polyad_qr_options *options, polyad_qr_plan *plan)
{
    plan->context = context;
    POLYAD_TRY(polyad_qr_accept_options(plan, options));
    POLYAD_TRY(copy_steering(plan));
    plan->samples = padded_rows(plan, options->window, options->columns + options->right_hand_sides);
    POLYAD_TRY(polyad_qr_schedule(context, plan));
    plan->samples.rows += (plan->schedule.batch - 1) * plan->arguments.stride;
    return POLYAD_OK;
}

polyad_status polyad_qr_plan_create(polyad_context *context, const polyad_qr_options *options, polyad_qr_plan **plan)
{
    *plan = NULL;
    if (!context || !options)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the context or the options are NULL");
    polyad_qr_plan *made = NULL;
    POLYAD_TRY(polyad_allocate(&made, 1, sizeof *made, "a plan"));
    polyad_status status = polyad_qr_prepare(context, options, made);
    if (status == POLYAD_OK)
        status = make_plan(context, made);
    if (status == POLYAD_OK)
        *plan = made;
    else
        polyad_qr_plan_destroy(made);
    return status;
}

void polyad_qr_plan_destroy(polyad_qr_plan *plan)
{
    if (!plan)
        return;
    polyad_plan_destroy(plan->plan);
    polyad_graph_destroy(plan->graph);
    polyad_free(plan->stand_in);
    polyad_free(plan->steering.address);
    polyad_free(plan);
}

const polyad_qr_report *polyad_qr_plan_report(const polyad_qr_plan *plan)
{
    return &plan->report;
}
