/* The factors that the iterations begin from. Columns start with a length near one. */
#include "graphs/cp/solver.h"

#include <Random123/philox.h>
#include <inttypes.h>
#include <math.h>

struct filling {
    const struct solver *solver;
    int mode, start;
    const polyad_cp_model *given;
    const double *column_scales; /* for that, in two steps each, so that neither leaves the range */
    const bool *components;      /* for a random one: which to fill, or NULL for all */
};

/* Each value depends only on the seed, the start and its place, so not on how the work is cut. */
static polyad_status fill_random(void *argument, int64_t part, struct range indices)
{
    (void)part;
    const struct filling *filling = argument;
    const struct solver *solver = filling->solver;
    const struct problem *problem = solver->problem;
    const struct axis *axis = &problem->tree.modes[filling->mode];
    const struct factor *factor = &solver->factors[filling->mode];
    const philox4x32_key_t key = {{(uint32_t)problem->options.seed, (uint32_t)(problem->options.seed >> 32)}};
    /* Positive columns are all alike. That suits positive data, and leads signed data into poor local minima. */
    const polyad_tensor_summary *summary = &problem->census.summary;
    bool centred =
        !(problem->options.nonnegative_modes >> filling->mode & 1) && summary->negatives > summary->entries / 4;
    const double scale = (centred ? 0x1p-31 : 0x1p-32) * sqrt(3 / (double)whole_rows(problem, filling->mode));
    const double offset = centred ? 0.5 - 0x1p31 : 0.5;
    const int64_t first_index = problem->shares[filling->mode].first_index;
    for (int64_t index = indices.begin; index < indices.end; index++) {
        int64_t row = row_of_index(axis, index);
        for (int64_t first = 0; row < stored_rows(problem, filling->mode) && first < problem->rank; first += 4) {
            philox4x32_ctr_t place = {
                {(uint32_t)(first_index + index), (uint32_t)first, (uint32_t)filling->mode, (uint32_t)filling->start}};
            philox4x32_ctr_t bits = philox4x32(place, key);
            for (int64_t r = first; r < smaller(first + 4, problem->rank); r++)
                if (!filling->components || filling->components[r])
                    set_real(factor->elements, problem->type, row * problem->columns + r,
                             row < axis->rows ? scale * (bits.v[r - first] + offset) : 0);
        }
    }
    return POLYAD_OK;
}

static polyad_status fill_given(void *argument, int64_t part, struct range indices)
{
    (void)part;
    const struct filling *filling = argument;
    const struct solver *solver = filling->solver;
    const struct problem *problem = solver->problem;
    const polyad_cp_model *given = filling->given;
    for (int64_t index = indices.begin; index < indices.end; index++) {
        int64_t row = row_of_index(&problem->tree.modes[filling->mode], index);
        int64_t given_row = problem->shares[filling->mode].first_index + index;
        for (int64_t r = 0; row < stored_rows(problem, filling->mode) && r < problem->rank; r++) {
            double value = real_at(given->factors[filling->mode], given->type, given_row * problem->rank + r);
            set_real(solver->factors[filling->mode].elements, problem->type, row * problem->columns + r,
                     value * filling->column_scales[r] * filling->column_scales[problem->rank + r]);
        }
    }
    return POLYAD_OK;
}

polyad_status polyad_cp_for_indices(const struct solver *solver, const char *name, int mode, part_job *job,
                                    void *argument)
{
    const struct problem *problem = solver->problem;
    struct parts parts = polyad_parts(problem->context, problem->shape[mode], 20 * (double)problem->rank);
    if (solver->is_in_node || parts.count == 1)
        return job(argument, 0, (struct range){0, parts.items});
    return polyad_for_each_part(problem->context, name, parts, job, argument);
}

static polyad_status fill(const struct filling *filling, part_job *job)
{
    return polyad_cp_for_indices(filling->solver, "fill a factor", filling->mode, job, (void *)filling);
}

/* Finds the two scales that give each column of the given factor unit length, and moves them into the weights. */
static polyad_status measure_columns(struct solver *solver, const polyad_cp_model *given, int mode, double *scales,
                                     long double *weights)
{
    const struct problem *problem = solver->problem;
    int64_t rank = problem->rank;
    double *squares = scales + rank;
    for (int64_t r = 0; r < 2 * rank; r++)
        scales[r] = 0;
    for (int64_t row = 0; row < given->shape[mode]; row++) {
        for (int64_t r = 0; r < rank; r++) {
            double size = fabs(real_at(given->factors[mode], given->type, row * rank + r));
            if (!isfinite(size))
                return polyad_fail(POLYAD_ERROR_INPUT, "row %" PRId64 " of mode %d of the start is not finite", row + 1,
                                   mode + 1);
            scales[r] = size > scales[r] ? size : scales[r];
        }
    }
    for (int64_t r = 0; r < rank; r++)
        scales[r] = polyad_scale_for(scales[r]);
    for (int64_t row = 0; row < given->shape[mode]; row++)
        for (int64_t r = 0; r < rank; r++)
            squares[r] += pow(real_at(given->factors[mode], given->type, row * rank + r) * scales[r], 2);
    for (int64_t r = 0; r < rank; r++) {
        weights[r] *= (long double)sqrt(squares[r]) / scales[r];
        /* A held factor keeps its directions, so a free one takes the sign of a negative weight. */
        double sign = mode == problem->first_mode && weights[r] < 0 ? -1 : 1;
        squares[r] = squares[r] > 0 ? sign / sqrt(squares[r]) : 0;
    }
    return POLYAD_OK;
}

polyad_status polyad_cp_load_model(struct solver *solver, const polyad_cp_model *model)
{
    const struct problem *problem = solver->problem;
    _Static_assert(sizeof(long double) + 2 * sizeof(double) <= ROOM_BYTES, "a weight and two scales fit");
    long double *weights = solver->room;
    double *scales = (double *)(weights + problem->rank);
    const double *given = model->weights;
    for (int64_t r = 0; r < problem->rank; r++) {
        if (given && !isfinite(given[r]))
            return polyad_fail(POLYAD_ERROR_INPUT, "weight %" PRId64 " of the start is not finite", r + 1);
        weights[r] = (long double)(given ? given[r] : 1) * problem->census.reading.scale;
    }
    for (int mode = 0; mode < problem->order; mode++) {
        POLYAD_TRY(measure_columns(solver, model, mode, scales, weights));
        POLYAD_TRY(fill(&(struct filling){solver, mode, 1, model, scales, NULL}, fill_given));
    }
    /* Row solves square the old rows. A start that far above the values has only its directions to give anyway. */
    const double heaviest = has_missing(problem) && problem->options.max_iterations > 0 ? 1e100 : INFINITY;
    for (int64_t r = 0; r < problem->rank; r++)
        solver->weights[r] = fmin((double)fabsl(weights[r]), heaviest);
    return POLYAD_OK;
}

/* Gives random factors the data's mean magnitude. Far from it, the first column that HALS updates would take all. */
static double matching_weight(const struct problem *problem)
{
    const double mean_over_root_mean_square = 0.866;
    bool observed = has_missing(problem);
    double weight =
        problem->census.magnitude / (double)(problem->rank * (observed ? problem->census.summary.entries : 1));
    for (int mode = 0; mode < problem->order; mode++)
        weight *= pow((double)whole_rows(problem, mode), observed ? 0.5 : -0.5) / mean_over_root_mean_square;
    return weight;
}

/*
 * From a random start, exact row solves fit the few observed entries at once, by values that run away in the holes. So
 * the start is first swept with a ridge that fades. It begins at a row's mean diagonal, which is the share observed.
 */
static void plan_warm_sweeps(struct solver *solver)
{
    const int sweeps = 30;
    const struct problem *problem = solver->problem;
    double share = (double)problem->census.summary.entries;
    for (int mode = 0; mode < problem->order; mode++)
        share /= (double)whole_rows(problem, mode);
    solver->outcome.warm_sweeps = sweeps;
    solver->outcome.steering[1] = share;
}

static polyad_status draw_columns(const struct solver *solver, int start, const bool *components)
{
    for (int mode = 0; mode < solver->problem->order; mode++)
        if (!is_held(solver->problem, mode))
            POLYAD_TRY(fill(&(struct filling){solver, mode, start, NULL, NULL, components}, fill_random));
    return POLYAD_OK;
}

polyad_status polyad_cp_redraw(struct solver *solver, const bool *is_idle)
{
    for (int64_t r = 0; r < solver->problem->rank; r++)
        solver->weights[r] *= !is_idle[r];
    return draw_columns(solver, 1, is_idle);
}

polyad_status polyad_cp_load_random_start(struct solver *solver, int start)
{
    const struct problem *problem = solver->problem;
    POLYAD_TRY(draw_columns(solver, start, NULL));
    for (int64_t r = 0; r < problem->rank; r++)
        solver->weights[r] = matching_weight(problem);
    if (has_missing(problem) && problem->options.max_iterations > 0)
        plan_warm_sweeps(solver);
    return POLYAD_OK;
}

polyad_status polyad_cp_load_start(struct solver *solver, int start)
{
    const polyad_cp_model *given = solver->problem->options.initial;
    return start == 1 && given ? polyad_cp_load_model(solver, given) : polyad_cp_load_random_start(solver, start);
}
