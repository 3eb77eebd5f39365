/*
 * A non-negative component dies when what the others leave is negative along all of its columns, and no sweep brings it
 * back. It starts again, without weight, as a single cell that the model falls short of. So the fit can only rise.
 */
#include "graphs/cp/solver.h"

#include <polyad/ranks.h>

enum {
    PEAKS_PER_COMPONENT = 16
};

/* A penalty removes components on purpose, and MU cannot leave a zero. */
bool polyad_cp_may_revive(const struct problem *problem)
{
    const polyad_cp_options *options = &problem->options;
    bool may = options->max_iterations > 0 && options->solver != POLYAD_SOLVER_MU;
    for (int mode = 0; mode < problem->order; mode++)
        may &= options->nonnegative_modes >> mode & 1 && !is_held(problem, mode) &&
               options->l1[mode] + options->l2[mode] == 0;
    return may;
}

polyad_status polyad_cp_need_peaks(struct problem *problem)
{
    if (problem->peaks.highest)
        return POLYAD_OK;
    return polyad_find_peaks(problem->context, &problem->census, PEAKS_PER_COMPONENT * problem->rank, &problem->peaks);
}

static polyad_status count_dead(const struct solver *solver, int64_t *dead)
{
    const double least_share = 1e-8; /* of the tensor's norm */
    const struct problem *problem = solver->problem;
    for (int64_t r = 0; r < problem->rank; r++)
        *dead += polyad_cp_size_in_solver(solver, r) < least_share * sqrt((double)problem->census.squared_norm);
    return polyad_ranks_broadcast(problem->context, 0, dead, sizeof *dead);
}

/* By how much the model lies below each peak, or 0 if that is too little to be worth a component. */
static polyad_status find_shortfalls(const struct problem *problem, const polyad_cp_model *model, double *shortfalls)
{
    const double least_share = 0.01; /* of the peak */
    for (int64_t i = 0; i < problem->peaks.count; i++) {
        const struct peak *peak = &problem->peaks.highest[i];
        polyad_tensor place = {.order = model->order, .entries = 1, .index_type = POLYAD_I32};
        for (int mode = 0; mode < model->order; mode++) {
            place.shape[mode] = model->shape[mode];
            place.indices[mode] = &peak->place[mode];
        }
        double value = 0;
        POLYAD_TRY(polyad_cp_predict(problem->context, model, &place, &value));
        shortfalls[i] = value < (1 - least_share) * peak->value ? peak->value - value : 0;
    }
    return polyad_ranks_broadcast(problem->context, 0, shortfalls, (size_t)problem->peaks.count * sizeof *shortfalls);
}

static bool share_a_fibre(const struct peak *a, const struct peak *b)
{
    int differences = 0;
    for (int mode = 0; mode < POLYAD_MAX_ORDER; mode++)
        differences += a->place[mode] != b->place[mode];
    return differences <= 1;
}

/* Also strikes out the peaks on its fibres, which one component can reach. Returns NULL if none is left. */
static const struct peak *take_peak(const struct peaks *peaks, double *shortfalls)
{
    int64_t best = 0;
    for (int64_t i = 0; i < peaks->count; i++)
        best = shortfalls[i] > shortfalls[best] ? i : best;
    if (shortfalls[best] == 0)
        return NULL;
    for (int64_t i = 0; i < peaks->count; i++)
        shortfalls[i] *= !share_a_fibre(&peaks->highest[i], &peaks->highest[best]);
    return &peaks->highest[best];
}

static void move_to_peak(polyad_cp_model *model, int64_t r, const struct peak *peak)
{
    model->weights[r] = 0;
    for (int mode = 0; mode < model->order; mode++)
        for (int64_t row = 0; row < model->shape[mode]; row++)
            set_real(model->factors[mode], model->type, row * model->rank + r, row == peak->place[mode]);
}

/* An exported model has its dead components last. */
static polyad_status replace_dead(struct solver *solver, int64_t dead, polyad_cp_model *model, double *shortfalls,
                                  bool *revived)
{
    const struct problem *problem = solver->problem;
    POLYAD_TRY(polyad_cp_model_allocate(model, problem->order, problem->census.shape, problem->rank, problem->type));
    POLYAD_TRY(polyad_cp_export(solver, model, false));
    POLYAD_TRY(find_shortfalls(problem, model, shortfalls));
    for (int64_t r = problem->rank - dead; r < problem->rank; r++) {
        const struct peak *peak = take_peak(&problem->peaks, shortfalls);
        if (!peak)
            break;
        move_to_peak(model, r, peak);
        *revived = true;
    }
    return *revived ? polyad_cp_load_model(solver, model) : POLYAD_OK;
}

polyad_status polyad_cp_revive(struct problem *problem, struct solver *solver, bool *revived)
{
    int64_t dead = 0;
    *revived = false;
    POLYAD_TRY(count_dead(solver, &dead));
    if (dead == 0)
        return POLYAD_OK;
    POLYAD_TRY(polyad_cp_need_peaks(problem));
    double *shortfalls = NULL;
    POLYAD_TRY(polyad_allocate(&shortfalls, problem->peaks.count, sizeof *shortfalls, "a tensor's peaks"));
    polyad_cp_model model = {0};
    polyad_status status = replace_dead(solver, dead, &model, shortfalls, revived);
    polyad_cp_model_free(&model);
    polyad_free(shortfalls);
    return status;
}
