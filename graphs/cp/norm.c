/* A model's norm, from the angles between its components. */
#include "graphs/cp/cosines.h"
#include "graphs/cp/model.h"

#include <math.h>
#include <polyad/sizes.h>

static double norm_of(const struct cosines *cosines, int64_t rank)
{
    const double *sizes = cosines->sizes[0];
    double largest = 0, squares = 0;
    for (int64_t r = 0; r < rank; r++)
        largest = fmax(largest, sizes[r]);
    for (int64_t i = 0; i < rank * rank && largest > 0; i++)
        squares += sizes[i / rank] / largest * (sizes[i % rank] / largest) * cosines->between[i];
    return largest * sqrt(fmax(squares, 0));
}

polyad_status polyad_cp_model_norm(polyad_context *context, const polyad_cp_model *model, double *norm)
{
    if (!context || !model || !norm)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the context, the model and the norm cannot be NULL");
    POLYAD_TRY(polyad_check_model(model, "the model"));
    struct cosines cosines = {0};
    polyad_status status = polyad_find_cosines(context, model, model, &cosines);
    *norm = status == POLYAD_OK ? norm_of(&cosines, model->rank) : NAN;
    polyad_free(cosines.between);
    return status;
}
