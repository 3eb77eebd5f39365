/* CP on several ranks against the same call in one process. */
#include "tests/mpi/host.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RANK = 3,
    MOST_ORDER = 4
};

/* Which values of a dense tensor a rank starts with. Sparse entries are dealt like cards, unless one rank has all. */
enum holding {
    WORKING_BLOCK,
    WHOLE,
    SLABS, /* uneven ones, along the last mode */
    ON_LAST_RANK
};

struct trial {
    const char *name;
    int64_t shape[MOST_ORDER + 1];
    polyad_storage storage;
    double share; /* of the places that have a value; 0: all */
    double noise;
    enum holding holding;
    polyad_cp_solver solver;
    polyad_cp_schedule schedule;
    bool along_first_mode; /* the grid */
    bool has_start, only_evaluates, has_duplicates, has_two_starts;
    uint32_t held_modes;
};

#define DENSE POLYAD_DENSE_C
static const struct trial trials[] = {
    {"dense", {12, 8, 16}, DENSE, .noise = 0.1},
    {"near fit 1", {9, 7, 5}, POLYAD_DENSE_FORTRAN, .holding = WHOLE, .has_start = true, .only_evaluates = true},
    {"short mode",
     {2, 9, 6, 5},
     DENSE,
     .noise = 0.1,
     .holding = SLABS,
     .solver = POLYAD_SOLVER_ADMM,
     .along_first_mode = true},
    {"own slabs",
     {7, 6, 19},
     DENSE,
     .noise = 0.1,
     .holding = SLABS,
     .solver = POLYAD_SOLVER_MU,
     .schedule = POLYAD_SCHEDULE_BASELINE},
    {"nmf", {30, 20}, DENSE, .noise = 0.1, .holding = ON_LAST_RANK, .solver = POLYAD_SOLVER_HALS},
    {"holes", {9, 8, 7}, DENSE, .share = 0.8, .noise = 0.1, .has_start = true},
    {"sparse", {60, 50, 4}, POLYAD_SPARSE, .share = 0.05, .noise = 0.1, .has_duplicates = true, .has_two_starts = true},
    {"long mode", {20000, 6, 5}, POLYAD_SPARSE, .share = 0.02, .noise = 0.1, .solver = POLYAD_SOLVER_BPP},
    {"empty slices",
     {300, 2, 6, 5},
     POLYAD_SPARSE,
     .share = 0.02,
     .noise = 0.1,
     .holding = ON_LAST_RANK,
     .solver = POLYAD_SOLVER_NESTEROV,
     .schedule = POLYAD_SCHEDULE_REUSE,
     .has_start = true,
     .held_modes = 1},
    {"sparse fit 1", {6, 5, 4}, POLYAD_SPARSE, .has_start = true, .only_evaluates = true},
    {"few entries", {3, 2, 2}, POLYAD_SPARSE, .share = 0.4, .has_start = true, .only_evaluates = true},
    {"observed",
     {12, 10, 8},
     POLYAD_OBSERVED,
     .share = 0.6,
     .noise = 0.1,
     .solver = POLYAD_SOLVER_BPP,
     .has_start = true}};

static double chance(int64_t a, int64_t b)
{
    uint64_t bits = ((uint64_t)a * 1000003 + (uint64_t)b + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 31) * UINT64_C(0xd6e8feb86659fd93);
    return (double)(bits >> 11) * 0x1p-53;
}

static void make_model(const polyad_tensor *tensor, double disturbance, polyad_cp_model *model)
{
    require_ok(polyad_cp_model_allocate(model, tensor->order, tensor->shape, RANK, POLYAD_F64));
    for (int r = 0; r < RANK; r++)
        model->weights[r] = 1 + r;
    for (int mode = 0; mode < tensor->order; mode++)
        for (int64_t i = 0; i < tensor->shape[mode] * RANK; i++)
            ((double *)model->factors[mode])[i] = pow(chance(i, mode), 3) + disturbance * chance(i, mode + 10);
}

/* NaN where there is none. */
static double value_at(const struct trial *trial, const polyad_cp_model *truth, const int64_t *place)
{
    int64_t cell = 0;
    for (int mode = 0; mode < truth->order; mode++)
        cell = cell * truth->shape[mode] + place[mode];
    if (trial->share > 0 && chance(cell, 20) > trial->share)
        return NAN;
    double value = trial->noise * chance(cell, 21);
    for (int r = 0; r < RANK; r++) {
        double product = truth->weights[r];
        for (int mode = 0; mode < truth->order; mode++)
            product *= ((const double *)truth->factors[mode])[place[mode] * RANK + r];
        value += product;
    }
    return value;
}

struct part {
    polyad_tensor tensor;
    polyad_block block;
    double *values;
    int64_t *indices;
};

static void choose_block(polyad_context *context, enum holding holding, struct part *part)
{
    int rank = polyad_context_rank(context);
    int ranks = polyad_context_ranks(context);
    int last = part->tensor.order - 1;
    int64_t size = part->tensor.shape[last];
    if (holding == WORKING_BLOCK)
        require_ok(polyad_tensor_block(context, &part->tensor, NULL, &part->block));
    if (holding == SLABS) {
        part->block.first[last] = size * (ranks - 1 - rank) / ranks;
        part->block.shape[last] = size * (ranks - rank) / ranks - part->block.first[last];
    }
    if (holding == ON_LAST_RANK && rank < ranks - 1)
        part->block.shape[0] = 0;
    part->tensor.block = holding == WHOLE ? NULL : &part->block;
}

static void fill_part(polyad_context *context, const struct trial *trial, const polyad_cp_model *truth,
                      struct part *part)
{
    polyad_tensor *tensor = &part->tensor;
    bool dense = trial->storage >= POLYAD_DENSE_C;
    int ranks = polyad_context_ranks(context);
    memcpy(part->block.shape, tensor->shape, sizeof tensor->shape);
    if (dense)
        choose_block(context, trial->holding, part);
    int64_t cells = 1;
    for (int mode = 0; mode < tensor->order; mode++)
        cells *= part->block.shape[mode];
    require_ok(polyad_allocate(&part->values, 2 * cells, sizeof(double), "values"));
    require_ok(polyad_allocate(&part->indices, 2 * cells * tensor->order, sizeof(int64_t), "indices"));
    tensor->values = part->values;
    for (int64_t cell = 0, card = 0; cell < cells; cell++) {
        int64_t place[MOST_ORDER] = {0};
        for (int64_t step = 0, rest = cell; step < tensor->order; step++) {
            int64_t mode = trial->storage == POLYAD_DENSE_FORTRAN ? step : tensor->order - 1 - step;
            place[mode] = part->block.first[mode] + rest % part->block.shape[mode];
            rest /= part->block.shape[mode];
        }
        double value = value_at(trial, truth, place);
        for (int copy = 0; copy <= (trial->has_duplicates && cell % 3 == 0) && (dense || !isnan(value)); copy++) {
            if (!dense && (trial->holding == ON_LAST_RANK ? ranks - 1 : card++ % ranks) != polyad_context_rank(context))
                continue;
            for (int mode = 0; mode < tensor->order; mode++)
                part->indices[2 * cells * mode + tensor->entries] = place[mode];
            part->values[tensor->entries++] = value;
        }
    }
    for (int mode = 0; mode < tensor->order; mode++)
        tensor->indices[mode] = part->indices + 2 * cells * mode;
}

struct result {
    polyad_cp_model model;
    polyad_cp_report report;
    polyad_tensor_summary summary;
    double consistency;
};

static void keep_summary(void *user, const polyad_tensor_summary *summary)
{
    ((struct result *)user)->summary = *summary;
}

static polyad_cp_options options_for(const struct trial *trial, int ranks, struct result *result)
{
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.max_iterations = trial->only_evaluates ? 0 : 4;
    options.tolerance = 0;
    options.starts = 1 + trial->has_two_starts;
    options.solver = trial->solver;
    options.nonnegative_modes = trial->solver ? UINT32_MAX : 0;
    options.schedule = trial->schedule;
    options.held_modes = trial->held_modes;
    options.prepared = keep_summary;
    options.user = result;
    for (int mode = 0; trial->along_first_mode && trial->shape[mode]; mode++)
        options.grid[mode] = mode ? 1 : ranks;
    return options;
}

static void solve(polyad_context *context, const struct trial *trial, struct result *result)
{
    struct part part = {0};
    polyad_tensor *tensor = &part.tensor;
    polyad_tensor_init(tensor);
    tensor->storage = trial->storage;
    for (; trial->shape[tensor->order]; tensor->order++)
        tensor->shape[tensor->order] = trial->shape[tensor->order];
    polyad_cp_model truth, start;
    make_model(tensor, 0, &truth);
    make_model(tensor, trial->only_evaluates ? 1e-7 : 0.3, &start);
    fill_part(context, trial, &truth, &part);
    polyad_cp_options options = options_for(trial, polyad_context_ranks(context), result);
    options.initial = trial->has_start ? &start : NULL;
    require_ok(polyad_cp_model_allocate(&result->model, tensor->order, tensor->shape, RANK, POLYAD_F64));
    require_ok(polyad_cp(context, tensor, &options, &result->model, &result->report));
    require_ok(polyad_cp_core_consistency(context, tensor, &truth, &result->consistency));
    polyad_cp_model_free(&truth);
    polyad_cp_model_free(&start);
    polyad_free(part.values);
    polyad_free(part.indices);
}

static double difference_between(const struct result *a, const struct result *b)
{
    double most = fabs(a->report.fit - b->report.fit) + fabs(a->summary.norm / b->summary.norm - 1) +
                  fabs(a->consistency / b->consistency - 1);
    for (int r = 0; r < RANK; r++)
        most += fabs(a->model.weights[r] - b->model.weights[r]) / a->model.weights[0];
    for (int mode = 0; mode < a->model.order; mode++) {
        for (int64_t i = 0; i < a->model.shape[mode] * RANK; i++) {
            double difference = fabs(((double *)a->model.factors[mode])[i] - ((double *)b->model.factors[mode])[i]);
            most = difference > most || isnan(difference) ? difference : most;
        }
    }
    return most;
}

/* A rank sends the sum of 2 (P / Pn - 1) In R / P words in a sweep, where the rows divide evenly. */
static void check_words(int ranks, const struct result *result)
{
    const polyad_traffic *traffic = result->report.traffic;
    double formula = 0;
    for (int mode = 0; mode < result->model.order; mode++)
        formula +=
            2 * ((double)ranks / result->report.grid[mode] - 1) * (double)result->model.shape[mode] * RANK / ranks;
    double words = (double)(traffic[POLYAD_REDUCE_SCATTER].words + traffic[POLYAD_ALL_GATHER].words) / 4;
    require(words >= formula - 1e-9 && words <= 1.1 * formula);
}

static void check_balance(int ranks, const struct result *result)
{
    int64_t entries = result->summary.entries + result->summary.duplicates;
    require(result->report.most_entries <= entries / ranks + 4);
}

void try_cp(polyad_context *context)
{
    polyad_context *alone = NULL;
    require_ok(polyad_context_create(NULL, &alone));
    int ranks = polyad_context_ranks(context);
    for (const struct trial *trial = trials; trial < trials + sizeof trials / sizeof *trials; trial++) {
        struct result together = {0}, expected = {0};
        solve(context, trial, &together);
        if (trial == trials)
            check_words(ranks, &together);
        if (trial->storage < POLYAD_DENSE_C)
            check_balance(ranks, &together);
        /* The ranks take turns at comparing. */
        if ((trial - trials) % ranks == polyad_context_rank(context)) {
            solve(alone, trial, &expected);
            double difference = difference_between(&expected, &together);
            printf("%s on %d ranks: fit %.9f, off by %.1e\n", trial->name, ranks, together.report.fit, difference);
            fflush(stdout);
            require(difference < 1e-8 && together.summary.duplicates == expected.summary.duplicates);
            require(memcmp(together.summary.empty_slices, expected.summary.empty_slices,
                           sizeof(int64_t) * MOST_ORDER) == 0);
        }
        polyad_cp_model_free(&together.model);
        polyad_cp_model_free(&expected.model);
    }
    polyad_context_destroy(alone);
}
