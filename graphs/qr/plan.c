#include "graphs/qr/plan.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static polyad_view padded_rows(const polyad_qr_plan *plan, int64_t rows, int64_t elements)
{
    int64_t columns = polyad_qr_padded(elements * plan->arguments.parts, plan->options.type);
    return qr_shape(plan->options.type, rows, columns);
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

static polyad_status make_graph(polyad_qr_plan *plan, struct qr_batch_graph *made)
{
    static const char *const names[] = {"samples", "kept factors", "kept labels", "kept bounds"};
    POLYAD_TRY(polyad_graph_create(plan->context, &made->graph));
    for (int i = 0; i < qr_own_count(plan); i++) {
        polyad_view view = plan->own[i];
        if (i == QR_OWN_SAMPLES)
            view.rows = qr_samples_in(plan, made->first + plan->schedule.batch);
        polyad_graph_wrap(made->graph, names[i], view, &made->own[i]);
    }
    polyad_data *turn = NULL;
    polyad_graph_wrap(made->graph, "turn", (polyad_view){&plan->turn, POLYAD_I32, 1, 1, 1}, &turn);
    made->destinations[made->destination_count++] = polyad_whole(turn);
    polyad_qr_build(plan, made);
    polyad_plan_options options;
    polyad_plan_options_init(&options);
    options.placement = &plan->report.placement;
    return polyad_plan_create(made->graph, &options, &made->plan);
}

/* Each stream brings its own memory. The stand-ins take none, as nothing touches them. */
static polyad_status make_graphs(polyad_qr_plan *plan)
{
    for (polyad_view *own = plan->own; own < plan->own + qr_own_count(plan); own++) {
        POLYAD_TRY(polyad_allocate(&own->address, own->rows, qr_row_bytes(own), "a window's rows"));
        plan->report.working_bytes += own->rows * (int64_t)qr_row_bytes(own);
    }
    plan->deliver = polyad_qr_delivery_codelet(plan->options.on_device);
    for (int i = 0; i <= plan->schedule.kept_levels; i++) {
        plan->graphs[i].first = i ? plan->schedule.batch << (i - 1) : 0;
        POLYAD_TRY(make_graph(plan, &plan->graphs[i]));
    }
    return POLYAD_OK;
}

polyad_status polyad_qr_prepare(polyad_context *context, const polyad_qr_options *options, polyad_qr_plan *plan)
{
    plan->context = context;
    POLYAD_TRY(polyad_qr_accept_options(plan, options));
    POLYAD_TRY(copy_steering(plan));
    polyad_view *samples = &plan->own[QR_OWN_SAMPLES];
    *samples = padded_rows(plan, 0, options->columns + options->right_hand_sides);
    POLYAD_TRY(polyad_qr_schedule(context, plan));
    samples->rows = qr_samples_in(plan, MAX(plan->schedule.batch, plan->schedule.shared));
    for (int array = QR_FACTORS; array <= QR_BOUNDS; array++)
        plan->own[QR_OWN_FACTORS + array] = qr_level_shape(plan, array, plan->schedule.kept_levels);
    return POLYAD_OK;
}

polyad_status polyad_qr_plan_create(polyad_context *context, const polyad_qr_options *options, polyad_qr_plan **plan)
{
    *plan = NULL;
    if (!context || !options)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the context or the options are NULL");
    polyad_qr_plan *made = NULL;
    POLYAD_TRY(polyad_allocate(&made, 1, sizeof *made, "a plan"));
    made->can_keep_factors = !options->with_q; /* a sample's column in Q depends on where a batch starts to count */
    polyad_status status = polyad_qr_prepare(context, options, made);
    if (status == POLYAD_OK)
        status = make_graphs(made);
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
    for (int i = 0; i <= plan->schedule.kept_levels; i++) {
        polyad_plan_destroy(plan->graphs[i].plan);
        polyad_graph_destroy(plan->graphs[i].graph);
    }
    for (int i = 0; i < QR_OWN_COUNT; i++)
        polyad_free(plan->own[i].address);
    polyad_free(plan->steering.address);
    polyad_free(plan);
}

const polyad_qr_report *polyad_qr_plan_report(const polyad_qr_plan *plan)
{
    return &plan->report;
}
