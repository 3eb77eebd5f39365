/* Timing the variants on made-up ratings. */
#include "graphs/tune.h"
#include "graphs/als/problem.h"

#include <math.h>

enum {
    USER_ENTRIES = 64,
    USERS_PER_ITEM = 4,
    EXACT_RANK = 10,
    CPU_ITERATIONS = 3,
    /* A GPU replays from its third iteration on. */
    GPU_ITERATIONS = 5
};

struct trial {
    polyad_context *context;
    polyad_ratings ratings;
    int32_t *rows;
};

/* Items' popularity is skewed, as it is in real ratings. Rows then have about a hundred entries on average. */
static void fill_ratings(struct trial *trial, int64_t users)
{
    int64_t entries = users * USER_ENTRIES;
    trial->ratings = (polyad_ratings){.users = users,
                                      .items = users / USERS_PER_ITEM,
                                      .entries = entries,
                                      .user_rows = trial->rows,
                                      .item_rows = trial->rows + entries,
                                      .index_type = POLYAD_I32,
                                      .value_type = POLYAD_F32};
    uint64_t state = 1;
    for (int64_t entry = 0; entry < entries; entry++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        double draw = (double)(state >> 40) * 0x1p-24;
        trial->rows[entry] = (int32_t)(entry / USER_ENTRIES);
        trial->rows[entries + entry] = (int32_t)(draw * draw * (double)trial->ratings.items);
    }
}

static polyad_status time_iteration(const struct trial *trial, int64_t rank, polyad_als_variant variant,
                                    const polyad_als_tuning *tuning, double *seconds)
{
    polyad_als_options options;
    polyad_als_options_init(&options);
    options.loss.implicit = true;
    options.max_iterations = tuning->device == POLYAD_DEVICE_CPU ? CPU_ITERATIONS : GPU_ITERATIONS;
    options.tolerance = 0;
    options.variant = variant;
    options.tunings = tuning;
    options.tuning_count = 1;
    polyad_als_model model;
    polyad_als_report report;
    POLYAD_TRY(polyad_als_model_allocate(&model, trial->ratings.users, trial->ratings.items, rank, POLYAD_F32));
    polyad_status status = polyad_als(trial->context, &trial->ratings, &options, &model, &report);
    polyad_als_model_free(&model);
    *seconds = report.fastest_iteration_seconds;
    return status;
}

static polyad_status tune_exact(const struct trial *trial, polyad_als_tuning *tuning)
{
    double least = INFINITY;
    polyad_als_tuning tried = *tuning;
    for (tried.exact = POLYAD_ALS_BATCHED; tried.exact <= POLYAD_ALS_VECTOR; tried.exact++) {
        for (tried.group_size = 8; tried.group_size <= 64; tried.group_size *= 2) {
            double seconds = 0;
            POLYAD_TRY(time_iteration(trial, EXACT_RANK, tried.exact, &tried, &seconds));
            *tuning = seconds < least ? tried : *tuning;
            least = fmin(least, seconds);
        }
    }
    return POLYAD_OK;
}

/* They take over about halfway between the last rank that they lose and the first that they clearly win. */
static polyad_status tune_cg(const struct trial *trial, polyad_als_tuning *tuning)
{
    static const int64_t ranks[] = {16, 24, 32, 48, 64, 96, 128};
    const double clear_win = 0.95;
    for (size_t i = 1; i < sizeof ranks / sizeof *ranks; i++) {
        double exact = 0;
        double cg = 0;
        POLYAD_TRY(time_iteration(trial, ranks[i], tuning->exact, tuning, &exact));
        POLYAD_TRY(time_iteration(trial, ranks[i], POLYAD_ALS_CG, tuning, &cg));
        tuning->cg_from_rank = (ranks[i - 1] + ranks[i]) / 2 + 1;
        if (cg < clear_win * exact)
            break;
    }
    return POLYAD_OK;
}

static polyad_status tune(struct trial *trial, int64_t users, polyad_als_tuning *tuning)
{
    POLYAD_TRY(polyad_allocate(&trial->rows, 2 * users * USER_ENTRIES, sizeof *trial->rows, "trial ratings"));
    fill_ratings(trial, users);
    if (tuning->device != POLYAD_DEVICE_CPU)
        POLYAD_TRY(tune_exact(trial, tuning));
    return tune_cg(trial, tuning);
}

polyad_status polyad_als_tune(polyad_context *context, polyad_als_tuning *tuning)
{
    polyad_placement placement;
    POLYAD_TRY(polyad_place_for_tuning(context, &placement));
    *tuning = (polyad_als_tuning){.device = placement.device, .exact = POLYAD_ALS_VECTOR};
    memcpy(tuning->name, placement.info.name, sizeof tuning->name);

    /* A few milliseconds an iteration. */
    const double cost_per_user = 5e4;
    double users = 0.005 * placement.workers * placement.info.per_second.fetched_bytes / cost_per_user;
    struct trial trial = {.context = context};
    polyad_status status = tune(&trial, (int64_t)fmin(fmax(users, 1 << 9), 1 << 16), tuning);
    polyad_free(trial.rows);
    return status;
}
