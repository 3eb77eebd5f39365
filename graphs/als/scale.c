/* The size of the ratings: the defaults that follow it, and taking it off the entries. */
#include "graphs/als/problem.h"

#include <math.h>

/* The default lambda suits a standard deviation within this factor of 1, and an alpha of 1 a mean up to so many. */
#define USUAL_SPREAD 1.25
#define USUAL_FEEDBACK 5

enum moment {
    SUM,
    SIZES,
    SQUARES,
    NONZEROS,
    MOMENTS
};

/* Of the ratings on all ranks. */
static polyad_status find_moments(const polyad_als_problem *problem, double moments[MOMENTS])
{
    const struct als_side *users = &problem->sides[ALS_USERS];
    const struct entry_format format = als_entry_format(problem->type);
    double sums[MOMENTS] = {0};
    for (int64_t entry = 0; entry < als_own_entries(users); entry++) {
        double value = entry_value(users->entries + entry * entry_bytes(format, 1), format);
        sums[SUM] += value;
        sums[SIZES] += fabs(value);
        sums[SQUARES] += value * value;
        sums[NONZEROS] += value != 0;
    }
    memcpy(moments, sums, sizeof sums);
    return polyad_ranks_reduce(problem->context, POLYAD_SUM, POLYAD_F64, moments, MOMENTS);
}

static void settle_confidence(polyad_als_problem *problem, const double moments[MOMENTS])
{
    polyad_als_loss *loss = &problem->options.loss;
    double usual_sizes = USUAL_FEEDBACK * moments[NONZEROS];
    if (loss->alpha < 0)
        loss->alpha = moments[SIZES] > usual_sizes ? usual_sizes / moments[SIZES] : 1;
    problem->typical_weight = 1 + loss->alpha * sqrt(moments[SQUARES] / fmax(moments[NONZEROS], 1));
}

static double default_scale(double mean, double mean_square)
{
    /* Equal ratings leave only the sums' rounding. */
    const double least_share = 1e-8;
    double variance = mean_square - mean * mean;
    double spread = variance > least_share * mean_square ? sqrt(variance) : 1;
    return spread < 1 / USUAL_SPREAD || spread > USUAL_SPREAD ? spread : 1;
}

static void settle_mean_and_scale(polyad_als_problem *problem, const double moments[MOMENTS])
{
    polyad_als_options *options = &problem->options;
    double count = (double)larger(problem->entries, 1);
    problem->typical_weight = 1;
    problem->mean = options->hold_items ? options->initial->mean + options->initial->unseen_mean : moments[SUM] / count;
    if (options->loss.scale == 0)
        options->loss.scale = default_scale(problem->mean, moments[SQUARES] / count);
}

static polyad_status scale_side(void *argument, int64_t name)
{
    const polyad_als_problem *problem = argument;
    const struct entry_format format = als_entry_format(problem->type);
    const double mean = problem->options.loss.biases ? problem->mean : 0;
    const double inverse = 1 / problem->options.loss.scale;
    char *entry = problem->sides[name].entries;
    for (int64_t left = als_own_entries(&problem->sides[name]); left > 0; left--, entry += entry_bytes(format, 1))
        set_entry_value(entry, format, (entry_value(entry, format) - mean) * inverse);
    return POLYAD_OK;
}

polyad_status polyad_als_scale_entries(polyad_als_problem *problem)
{
    double moments[MOMENTS];
    POLYAD_TRY(find_moments(problem, moments));
    if (problem->options.loss.implicit) {
        settle_confidence(problem, moments);
        return POLYAD_OK;
    }
    settle_mean_and_scale(problem, moments);
    double bytes = 16 * (double)als_own_entries(&problem->sides[ALS_USERS]);
    return polyad_for_each(problem->context, "scale ratings", ALS_SIDES, bytes, scale_side, problem);
}
