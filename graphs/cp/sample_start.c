/*
 * The start for a large dense tensor: the model of some slices of each mode, with zero rows for the other slices. The
 * first sweep fits those rows to the sampled fibres, so it ends about where dozens of sweeps from chance would.
 */
#include "graphs/cp/slices.h"
#include "graphs/cp/solver.h"

#include <string.h>

enum {
    LEAST_CELLS = 1 << 22,
    /* All of a start's sweeps over the sample then cost as much as one over the tensor. */
    CELLS_PER_SAMPLED = 64,
    SWEEPS = CELLS_PER_SAMPLED,
    STARTS = 2,
    LEAST_CELLS_PER_UNKNOWN = 20
};

struct sample {
    const struct problem *problem;
    polyad_tensor tensor;
    polyad_block block; /* of the sample, that lies in this rank's of the tensor */
    void *values;
    struct slice *slices[POLYAD_MAX_ORDER];
    polyad_cp_model model;
};

static void cut_sides(const struct problem *problem, int64_t side, polyad_tensor *sample)
{
    for (int mode = 0; mode < problem->order; mode++)
        sample->shape[mode] = smaller(side, problem->census.shape[mode]);
    sample->entries = polyad_cells_of(sample, UINT32_MAX);
}

/* The most even shape of the size allowed. Returns whether that determines a model of this rank. */
static bool choose_shape(const struct problem *problem, polyad_tensor *sample)
{
    int64_t side = 1;
    for (int64_t step = INT64_C(1) << 30; step > 0; step /= 2) {
        cut_sides(problem, side + step, sample);
        side += sample->entries <= problem->census.summary.entries / CELLS_PER_SAMPLED ? step : 0;
    }
    cut_sides(problem, side, sample);
    int64_t rows = 0;
    for (int mode = 0; mode < problem->order; mode++)
        rows += sample->shape[mode];
    return sample->entries >= LEAST_CELLS_PER_UNKNOWN * rows * problem->rank;
}

static polyad_status choose_slices(struct sample *sample)
{
    const struct problem *problem = sample->problem;
    const int64_t *counts = sample->tensor.shape;
    for (int mode = 0; mode < problem->order; mode++)
        POLYAD_TRY(polyad_allocate(&sample->slices[mode], counts[mode], sizeof(struct slice), "a sample"));
    POLYAD_TRY(polyad_draw_slices(problem->context, &problem->census, problem->options.seed, counts, sample->slices));
    for (int mode = 0; mode < problem->order; mode++) {
        for (int64_t i = 0; i < counts[mode]; i++) {
            int64_t index = sample->slices[mode][i].index - problem->shares[mode].first_index;
            sample->block.first[mode] += index < 0;
            sample->block.shape[mode] += index >= 0 && index < problem->shape[mode];
        }
    }
    return POLYAD_OK;
}

/* Slice i of this rank's block of the sample, with its index in this rank's block of the tensor. */
static struct slice slice_in_block(const struct sample *sample, int mode, int64_t i)
{
    struct slice slice = sample->slices[mode][sample->block.first[mode] + i];
    slice.index -= sample->problem->shares[mode].first_index;
    return slice;
}

static polyad_status copy_fibres(void *argument, int64_t part, struct range fibres)
{
    (void)part;
    const struct sample *sample = argument;
    const polyad_tensor *whole = &sample->problem->census.tensor;
    int fastest = mode_at(whole, whole->order - 1);
    int64_t length = sample->block.shape[fastest];
    for (int64_t fibre = fibres.begin; fibre < fibres.end; fibre++) {
        int64_t first = 0;
        double scale = 1;
        int64_t stride = whole->shape[fastest];
        for (int64_t place = whole->order - 2, rest = fibre; place >= 0; place--) {
            int mode = mode_at(whole, (int)place);
            struct slice slice = slice_in_block(sample, mode, rest % sample->block.shape[mode]);
            first += stride * slice.index;
            scale *= slice.scale;
            rest /= sample->block.shape[mode];
            stride *= whole->shape[mode];
        }
        for (int64_t i = 0; i < length; i++) {
            struct slice slice = slice_in_block(sample, fastest, i);
            set_real(sample->values, whole->value_type, fibre * length + i,
                     real_at(whole->values, whole->value_type, first + slice.index) * (scale * slice.scale));
        }
    }
    return POLYAD_OK;
}

static polyad_status take(struct sample *sample)
{
    const struct problem *problem = sample->problem;
    polyad_tensor *tensor = &sample->tensor;
    POLYAD_TRY(choose_slices(sample));
    int64_t cells = block_cells(&sample->block, tensor->order);
    POLYAD_TRY(polyad_allocate(&sample->values, cells, polyad_type_size(tensor->value_type), "a sample"));
    tensor->values = sample->values;
    tensor->block = &sample->block;
    int64_t length = larger(1, sample->block.shape[mode_at(tensor, tensor->order - 1)]);
    struct parts fibres = polyad_parts(problem->context, cells / length, 64 * (double)length);
    return polyad_for_each_part(problem->context, "take a sample", fibres, copy_fibres, sample);
}

/* Components that the sample has no use for, or that cancel, would hold the whole tensor's sweeps back. */
static polyad_status fit(struct sample *sample, bool *is_sound)
{
    const double least_weight_share = 1e-4;
    const struct problem *problem = sample->problem;
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.max_iterations = SWEEPS;
    options.tolerance = 1e-5;
    options.starts = STARTS;
    options.seed = problem->options.seed;
    options.nonnegative_modes = problem->options.nonnegative_modes;
    polyad_cp_model *model = &sample->model;
    polyad_cp_report report;
    POLYAD_TRY(polyad_cp_model_allocate(model, problem->order, sample->tensor.shape, problem->rank, problem->type));
    polyad_status status = polyad_cp_fit_sample(problem->context, &sample->tensor, &options, model, &report);
    /* All its values are zero, or its model has left the range. */
    if (status == POLYAD_ERROR_INPUT || status == POLYAD_ERROR_NUMERIC)
        return POLYAD_OK;
    POLYAD_TRY(status);
    polyad_cp_cancellation cancellation;
    POLYAD_TRY(polyad_cp_find_cancellation(problem->context, model, &cancellation));
    *is_sound = !report.singular && !cancellation.degenerate &&
                model->weights[model->rank - 1] > least_weight_share * model->weights[0];
    return POLYAD_OK;
}

static void spread_rows(const struct sample *sample, int mode, polyad_cp_model *start)
{
    for (int64_t i = 0; i < sample->tensor.shape[mode]; i++) {
        struct slice slice = sample->slices[mode][i];
        for (int64_t r = 0; r < start->rank; r++)
            set_real(start->factors[mode], start->type, slice.index * start->rank + r,
                     real_at(sample->model.factors[mode], start->type, i * start->rank + r) / slice.scale);
    }
}

static polyad_status make_start(struct sample *sample, polyad_cp_model *start)
{
    const struct problem *problem = sample->problem;
    bool is_sound = false;
    POLYAD_TRY(take(sample));
    POLYAD_TRY(fit(sample, &is_sound));
    if (!is_sound)
        return POLYAD_OK;
    POLYAD_TRY(polyad_cp_model_allocate(start, problem->order, problem->census.shape, problem->rank, problem->type));
    memcpy(start->weights, sample->model.weights, (size_t)problem->rank * sizeof *start->weights);
    for (int mode = 0; mode < problem->order; mode++)
        spread_rows(sample, mode, start);
    return POLYAD_OK;
}

polyad_status polyad_cp_sample_start(const struct problem *problem, polyad_cp_model *start)
{
    const polyad_cp_options *options = &problem->options;
    struct sample sample = {.problem = problem, .tensor = problem->census.tensor};
    if (!options->accelerate || options->initial || options->max_iterations == 0 || problem->order < 3 ||
        !is_dense(&sample.tensor) || has_missing(problem) || problem->census.summary.entries < LEAST_CELLS ||
        !choose_shape(problem, &sample.tensor))
        return POLYAD_OK;
    polyad_status status = make_start(&sample, start);
    polyad_cp_model_free(&sample.model);
    polyad_free(sample.values);
    for (int mode = 0; mode < problem->order; mode++)
        polyad_free(sample.slices[mode]);
    return status;
}
