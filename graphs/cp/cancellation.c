/* Finding components that grow without bound and cancel, as they do where no best model exists. */
#include "graphs/cp/cosines.h"
#include "graphs/cp/model.h"

#include <math.h>

/*
 * The cosine of diverging components tends to -1, and -0.85 is the customary alarm. But the spare components of a rank
 * that is too high can be opposite too, so both must also be large: each more than this share of the whole model,
 * and so together more than all of it.
 */
#define OPPOSITE_COSINE (-0.85)
#define LARGE_SHARE 0.5

/* A matrix always has a best model. So, as a rule, has a tensor with fewer places than the model has free values. */
static bool can_diverge(const polyad_cp_model *model)
{
    double places = 1;
    double free_values = 1;
    int long_modes = 0;
    for (int mode = 0; mode < model->order; mode++) {
        places *= (double)model->shape[mode];
        free_values += (double)model->shape[mode] - 1;
        long_modes += model->shape[mode] > 1;
    }
    return long_modes > 2 && free_values * (double)model->rank <= places;
}

/* A degenerate pair comes before any that is not. */
static polyad_cp_cancellation worst_pair(const struct cosines *cosines, const polyad_cp_model *model)
{
    int64_t rank = model->rank;
    double large = can_diverge(model) ? LARGE_SHARE * polyad_norm_from_cosines(cosines, rank) : INFINITY;
    polyad_cp_cancellation worst = {.cosine = 1};
    for (int64_t r = 0; r < rank; r++) {
        for (int64_t s = r + 1; s < rank; s++) {
            double cosine = cosines->between[r * rank + s];
            bool degenerate = cosine < OPPOSITE_COSINE && fmin(cosines->sizes[0][r], cosines->sizes[0][s]) > large;
            if (s == 1 || degenerate > worst.degenerate || (degenerate == worst.degenerate && cosine < worst.cosine))
                worst = (polyad_cp_cancellation){.degenerate = degenerate, .components = {r, s}, .cosine = cosine};
        }
    }
    return worst;
}

polyad_status polyad_cp_find_cancellation(polyad_context *context, const polyad_cp_model *model,
                                          polyad_cp_cancellation *cancellation)
{
    POLYAD_TRY(polyad_check_model(model, "the model"));
    struct cosines cosines = {0};
    polyad_status status = polyad_find_cosines(context, model, model, &cosines);
    if (status == POLYAD_OK)
        *cancellation = worst_pair(&cosines, model);
    polyad_free(cosines.between);
    return status;
}
