/* Measuring where the schedules and inverses overtake each other, on made-up tensors. */
#include "graphs/tune.h"

#include <polyad/cp.h>

#include <math.h>
#include <string.h>

enum {
    ORDER = 3,
    SHORT_MODE = 1000,
    SCHEDULE_RANK = 32,
    /* A GPU replays from its third iteration on. */
    ITERATIONS = 7,
    LENGTHS = 5,
    LEAST_ENTRIES = 1 << 15
};

/* A choice has to win by this much to count, so that noise does not move the thresholds. */
#define CLEAR_WIN 0.97
#define ITERATION_SECONDS 0.01

struct trial {
    polyad_context *context;
    polyad_tensor tensor;
    int32_t *indices;
    double *values;
    polyad_cp_report report;
};

/* Every index of the first mode is used, and the others are scattered. */
static void fill_tensor(struct trial *trial, int64_t entries, int64_t length)
{
    trial->tensor = (polyad_tensor){.order = ORDER,
                                    .shape = {length, SHORT_MODE, SHORT_MODE},
                                    .entries = entries,
                                    .index_type = POLYAD_I32,
                                    .values = trial->values,
                                    .value_type = POLYAD_F64};
    for (int mode = 0; mode < ORDER; mode++)
        trial->tensor.indices[mode] = trial->indices + mode * entries;
    uint64_t state = 1;
    for (int64_t entry = 0; entry < entries; entry++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        trial->indices[entry] = (int32_t)(entry % length);
        trial->indices[entries + entry] = (int32_t)((state >> 44) % SHORT_MODE);
        trial->indices[2 * entries + entry] = (int32_t)((state >> 24 & 0xfffff) % SHORT_MODE);
        trial->values[entry] = (double)(1 + (state >> 20 & 7));
    }
}

static polyad_status time_iteration(struct trial *trial, int64_t rank, polyad_cp_schedule schedule,
                                    polyad_cp_inverse inverse, double *seconds)
{
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.max_iterations = ITERATIONS;
    options.tolerance = 0;
    options.schedule = schedule;
    options.inverse = inverse;
    polyad_cp_model model;
    POLYAD_TRY(polyad_cp_model_allocate(&model, ORDER, trial->tensor.shape, rank, POLYAD_F64));
    polyad_status status = polyad_cp(trial->context, &trial->tensor, &options, &model, &trial->report);
    polyad_cp_model_free(&model);
    *seconds = trial->report.fastest_iteration_seconds;
    return status;
}

/* Alpha grows with the length. Reuse holds up to split's first win, and split from reuse's last. */
static polyad_status tune_schedule(struct trial *trial, int64_t entries, polyad_cp_tuning *tuning)
{
    bool split_has_won = false;
    for (int step = LENGTHS - 1; step >= 0; step--) {
        double reuse = 0;
        double split = 0;
        fill_tensor(trial, entries, entries >> (2 * step + 1));
        POLYAD_TRY(time_iteration(trial, SCHEDULE_RANK, POLYAD_SCHEDULE_REUSE, POLYAD_INVERSE_CHOLESKY, &reuse));
        POLYAD_TRY(time_iteration(trial, SCHEDULE_RANK, POLYAD_SCHEDULE_SPLIT, POLYAD_INVERSE_CHOLESKY, &split));
        split_has_won |= split < CLEAR_WIN * reuse;
        if (reuse < CLEAR_WIN * split) {
            /* About halfway to the next trial. */
            tuning->split_above = 2 * trial->report.alpha;
            tuning->reuse_below = split_has_won ? tuning->reuse_below : tuning->split_above;
        }
    }
    return POLYAD_OK;
}

static polyad_status tune_inverse(struct trial *trial, polyad_cp_tuning *tuning)
{
    fill_tensor(trial, 2 * SHORT_MODE, SHORT_MODE);
    for (int64_t rank = 8; rank <= 128; rank *= 2) {
        double lu = 0;
        double cholesky = 0;
        POLYAD_TRY(time_iteration(trial, rank, POLYAD_SCHEDULE_REUSE, POLYAD_INVERSE_LU, &lu));
        POLYAD_TRY(time_iteration(trial, rank, POLYAD_SCHEDULE_REUSE, POLYAD_INVERSE_CHOLESKY, &cholesky));
        if (lu >= CLEAR_WIN * cholesky)
            break;
        tuning->lu_up_to_rank = rank;
    }
    return POLYAD_OK;
}

/* A processor that is far slower than its nominal speed, such as an emulated one, gets a smaller tensor. */
static polyad_status limit_entries(struct trial *trial, int64_t *entries)
{
    for (int64_t tried = LEAST_ENTRIES; tried < *entries; tried *= 2) {
        double seconds = 0;
        fill_tensor(trial, tried, SHORT_MODE);
        POLYAD_TRY(time_iteration(trial, SCHEDULE_RANK, POLYAD_SCHEDULE_REUSE, POLYAD_INVERSE_CHOLESKY, &seconds));
        *entries = seconds > 2 * ITERATION_SECONDS ? tried : *entries;
    }
    return POLYAD_OK;
}

static polyad_status tune(struct trial *trial, int64_t entries, polyad_cp_tuning *tuning)
{
    POLYAD_TRY(polyad_allocate(&trial->indices, ORDER * entries, sizeof *trial->indices, "a trial tensor"));
    POLYAD_TRY(polyad_allocate(&trial->values, entries, sizeof *trial->values, "a trial tensor"));
    POLYAD_TRY(limit_entries(trial, &entries));
    POLYAD_TRY(tune_schedule(trial, entries, tuning));
    return tune_inverse(trial, tuning);
}

polyad_status polyad_cp_tune(polyad_context *context, polyad_cp_tuning *tuning)
{
    polyad_placement large;
    POLYAD_TRY(polyad_place_for_tuning(context, &large));
    *tuning = (polyad_cp_tuning){.device = large.device};
    memcpy(tuning->name, large.info.name, sizeof tuning->name);

    const double cost_per_entry = 100;
    double entries = ITERATION_SECONDS * large.workers * large.info.per_second.fetched_bytes / cost_per_entry;
    struct trial trial = {.context = context};
    polyad_status status = tune(&trial, (int64_t)fmin(fmax(entries, LEAST_ENTRIES), 1 << 22), tuning);
    polyad_free(trial.indices);
    polyad_free(trial.values);
    return status;
}
