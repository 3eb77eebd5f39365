/* A model's norm, from the angles between its components. */
#include "graphs/cp/cosines.h"
#include "graphs/cp/model.h"

#include <math.h>
#include <polyad/sizes.h>

polyad_status polyad_cp_model_norm(polyad_context *context, const polyad_cp_model *model, double *norm)
{
    if (!context || !model || !norm)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the context, the model and the norm cannot be NULL");
    POLYAD_TRY(polyad_check_model(model, "the model"));
    struct cosines cosines = {0};
    polyad_status status = polyad_find_cosines(context, model, model, &cosines);
    *norm = status == POLYAD_OK ? polyad_norm_from_cosines(&cosines, model->rank) : NAN;
    polyad_free(cosines.between);
    return status;
}
