/* A plan of CP alone, on the caller's arrays. */
#include "graphs/cp/model.h"
#include "graphs/tensor.h"

#include <polyad/cp_plan.h>
#include <polyad/plan.h>

#include <math.h>

struct polyad_cp_plan {
    polyad_graph *graph;
    polyad_plan *plan;
    polyad_data *values;
    const void *address; /* that those are bound to */
    polyad_cp_report report;
};

static polyad_status make(polyad_context *context, const polyad_tensor *tensor, const polyad_cp_options *options,
                          const polyad_cp_model *model, polyad_cp_plan *plan)
{
    POLYAD_TRY(polyad_check_fits_tensor(model, "the model", tensor));
    POLYAD_TRY(polyad_graph_create(context, &plan->graph));
    int64_t cells = (int64_t)fmin(cell_count(tensor), (double)POLYAD_MAX_ENTRIES);
    plan->address = tensor->values;
    polyad_graph_wrap(plan->graph, "values", (polyad_view){(void *)tensor->values, tensor->value_type, cells, 1, 1},
                      &plan->values);
    polyad_cp_operands operands = {.values = plan->values, .report = &plan->report};
    polyad_graph_wrap(plan->graph, "weights", (polyad_view){model->weights, POLYAD_F64, model->rank, 1, 1},
                      &operands.weights);
    for (int mode = 0; mode < model->order; mode++)
        polyad_graph_wrap(
            plan->graph, "factor",
            (polyad_view){model->factors[mode], model->type, model->shape[mode], model->rank, model->rank},
            &operands.factors[mode]);
    POLYAD_TRY(polyad_graph_add_cp(plan->graph, tensor, options, &operands));
    polyad_plan_options plan_options;
    polyad_plan_options_init(&plan_options);
    plan_options.placement = &plan->report.placement;
    return polyad_plan_create(plan->graph, &plan_options, &plan->plan);
}

polyad_status polyad_cp_plan_create(polyad_context *context, const polyad_tensor *tensor,
                                    const polyad_cp_options *options, const polyad_cp_model *model,
                                    polyad_cp_plan **plan)
{
    *plan = NULL;
    if (!tensor || !model)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the tensor and the model cannot be NULL");
    polyad_cp_plan *made = NULL;
    POLYAD_TRY(polyad_allocate(&made, 1, sizeof *made, "a plan"));
    polyad_status status = make(context, tensor, options, model, made);
    if (status == POLYAD_OK)
        *plan = made;
    else
        polyad_cp_plan_destroy(made);
    return status;
}

void polyad_cp_plan_destroy(polyad_cp_plan *plan)
{
    if (!plan)
        return;
    polyad_plan_destroy(plan->plan);
    polyad_graph_destroy(plan->graph);
    polyad_free(plan);
}

polyad_status polyad_cp_plan_run(polyad_cp_plan *plan, const void *values, polyad_cp_report *report)
{
    if (!plan || !values)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the plan and the values cannot be NULL");
    if (values != plan->address)
        POLYAD_TRY(polyad_plan_bind(plan->plan, plan->values, (void *)values));
    plan->address = values;
    POLYAD_TRY(polyad_plan_run(plan->plan));
    if (report)
        *report = plan->report;
    return POLYAD_OK;
}
