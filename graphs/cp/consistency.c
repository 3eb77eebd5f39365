/*
 * Core consistency. The best core is the tensor times each factor's pseudo-inverse. Entries stream through one partial
 * product for each mode, which moves up only when a slower index changes: so sorted entries cost far less than others.
 */
#include "graphs/cp/cosines.h"
#include "graphs/cp/model.h"
#include "graphs/cp/spread.h"
#include "graphs/ranges.h"
#include "graphs/tensor.h"

#include <inttypes.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum {
    MOST_CORE_ELEMENTS = 1 << 24
};

/* The share of a Gram matrix's largest eigenvalue below which one counts as zero. */
#define LEAST_EIGENVALUE 1e-13

struct core_work {
    const polyad_tensor *tensor;
    polyad_block block;          /* of it that this rank has; all, unless it is dense */
    polyad_cp_model balanced;    /* in f64, with each component's norm shared evenly by the modes */
    polyad_cp_model inverses;    /* the transposed pseudo-inverses of those factors */
    int modes[POLYAD_MAX_ORDER]; /* of each level, from the fastest */
    int64_t sizes[POLYAD_MAX_ORDER], starts[POLYAD_MAX_ORDER + 1]; /* of each level; the last is the core */
    double *levels;                                                /* all of them, for each part */
    double *square;                                                /* room for one, and a row */
};

static double *row_of(const polyad_cp_model *model, int mode, int64_t row)
{
    return (double *)model->factors[mode] + row * model->rank;
}

static polyad_status balance(const polyad_cp_model *model, const polyad_cp_model *balanced)
{
    for (int64_t r = 0; r < model->rank; r++) {
        double size = 0;
        POLYAD_TRY(polyad_component_size(model, r, &size));
        for (int mode = 0; size != 0 && mode < model->order; mode++) {
            double scale = pow(fabs(size), 1.0 / model->order) / polyad_column_length(model, mode, r);
            for (int64_t i = 0; i < model->shape[mode]; i++)
                row_of(balanced, mode, i)[r] = real_at(model->factors[mode], model->type, i * model->rank + r) *
                                               (mode == 0 ? copysign(scale, size) : scale);
        }
    }
    return POLYAD_OK;
}

static polyad_status pseudo_invert(polyad_context *context, const struct core_work *work, int mode)
{
    lapack_int rank = (lapack_int)work->balanced.rank;
    double *values = work->square + rank * rank;
    POLYAD_TRY(polyad_factor_products(context, &work->balanced, &work->balanced, mode, work->square));
    if (LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'U', rank, work->square, rank, values) != 0)
        return polyad_fail(POLYAD_ERROR_NUMERIC, "the factor of mode %d has no pseudo-inverse", mode + 1);
    for (int64_t i = 0; i < work->balanced.shape[mode]; i++) {
        for (int64_t k = rank - 1; k >= 0 && values[k] > LEAST_EIGENVALUE * values[rank - 1]; k--) {
            const double *vector = work->square + k * rank;
            double along = 0;
            for (int64_t r = 0; r < rank; r++)
                along += row_of(&work->balanced, mode, i)[r] * vector[r];
            along /= values[k];
            for (int64_t r = 0; r < rank; r++)
                row_of(&work->inverses, mode, i)[r] += along * vector[r];
        }
    }
    return POLYAD_OK;
}

static void add_outer_product(double *sums, const double *row, int64_t rank, const double *lower, int64_t size)
{
    for (int64_t r = 0; r < rank; r++)
        for (int64_t i = 0; i < size; i++)
            sums[r * size + i] += row[r] * lower[i];
}

/* Moves the levels below `top` up into it. They hold entries that share the slower indices of `place`. */
static void move_up(const struct core_work *work, double *levels, const int64_t *place, int top)
{
    for (int level = 1; level <= top; level++) {
        int mode = work->modes[level];
        double *lower = levels + work->starts[level - 1];
        add_outer_product(levels + work->starts[level], row_of(&work->inverses, mode, place[mode]), work->inverses.rank,
                          lower, work->sizes[level - 1]);
        memset(lower, 0, (size_t)work->sizes[level - 1] * sizeof *lower);
    }
}

/* `follows` says that `place` is that of the entry before. */
static polyad_status find_place(const struct core_work *work, int64_t entry, bool follows, int64_t *place)
{
    const polyad_tensor *tensor = work->tensor;
    const polyad_block *block = &work->block;
    int fastest = work->modes[0];
    if (is_dense(tensor) && follows && ++place[fastest] < block->first[fastest] + block->shape[fastest])
        return POLYAD_OK;
    for (int64_t level = 0, rest = entry; level < tensor->order; level++) {
        int mode = work->modes[level];
        uint64_t index = is_dense(tensor) ? (uint64_t)(block->first[mode] + rest % block->shape[mode])
                                          : tensor_index(tensor, mode, entry);
        if (index >= (uint64_t)tensor->shape[mode])
            return polyad_refuse_index(tensor, mode, entry, tensor->shape[mode]);
        place[mode] = (int64_t)index;
        rest /= block->shape[mode];
    }
    return POLYAD_OK;
}

static double model_value(const polyad_cp_model *model, const int64_t *place)
{
    double sum = 0;
    for (int64_t r = 0; r < model->rank; r++) {
        double product = 1;
        for (int mode = 0; mode < model->order; mode++)
            product *= row_of(model, mode, place[mode])[r];
        sum += product;
    }
    return sum;
}

/* The model fills the holes. Observed entries give only their residual, since the model's own core is added apart. */
static double value_to_add(const struct core_work *work, int64_t entry, const int64_t *place)
{
    double value = real_at(work->tensor->values, work->tensor->value_type, entry);
    if (work->tensor->storage == POLYAD_OBSERVED)
        return isnan(value) ? 0 : value - model_value(&work->balanced, place);
    return is_dense(work->tensor) && isnan(value) ? model_value(&work->balanced, place) : value;
}

static polyad_status contract_part(void *argument, int64_t part, struct range entries)
{
    const struct core_work *work = argument;
    int order = work->tensor->order;
    double *levels = work->levels + part * work->starts[order];
    int64_t place[POLYAD_MAX_ORDER] = {0};
    int64_t previous[POLYAD_MAX_ORDER] = {0};
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        POLYAD_TRY(find_place(work, entry, entry > entries.begin, place));
        int top = order - 1;
        while (top > 0 && place[work->modes[top]] == previous[work->modes[top]])
            top--;
        move_up(work, levels, previous, top);
        for (int level = 1; level <= top; level++)
            previous[work->modes[level]] = place[work->modes[level]];
        double value = value_to_add(work, entry, place);
        if (!isfinite(value))
            return polyad_fail(POLYAD_ERROR_INPUT, "entry %" PRId64 " is not finite", entry + work->tensor->index_base);
        add_outer_product(levels, &value, 1, row_of(&work->inverses, work->modes[0], place[work->modes[0]]),
                          work->inverses.rank);
    }
    move_up(work, levels, previous, order - 1);
    return POLYAD_OK;
}

/* Each component, times the pseudo-inverses, is an outer product. Their sum is diagonal at full rank. */
static void add_core_of_model(const struct core_work *work)
{
    int64_t rank = work->balanced.rank;
    double *column = work->square;
    for (int64_t r = 0; r < rank; r++) {
        for (int level = 0; level < work->tensor->order; level++) {
            int mode = work->modes[level];
            memset(column, 0, (size_t)rank * sizeof *column);
            for (int64_t i = 0; i < work->balanced.shape[mode]; i++)
                add_outer_product(column, &row_of(&work->balanced, mode, i)[r], 1, row_of(&work->inverses, mode, i),
                                  rank);
            double *lower = level ? work->levels + work->starts[level - 1] : &(double){1};
            int64_t size = work->sizes[level] / rank;
            add_outer_product(work->levels + work->starts[level], column, rank, lower, size);
            memset(lower, 0, (size_t)size * sizeof *lower);
        }
    }
}

static double percent_of(const struct core_work *work, const double *core)
{
    int top = work->tensor->order - 1;
    int64_t diagonal_step = 1 + work->starts[top];
    double sum = 0;
    for (int64_t i = 0; i < work->sizes[top]; i++) {
        double difference = core[i] - (i % diagonal_step == 0);
        sum += difference * difference;
    }
    return 100 * (1 - sum / (double)work->balanced.rank);
}

/* Entries may stay where they are, since the core is their sum. */
static polyad_status find_part(polyad_context *context, const polyad_tensor *tensor, const polyad_cp_model *model,
                               struct spread *spread, struct core_work *work)
{
    if (tensor->order != model->order ||
        memcmp(tensor->shape, model->shape, (size_t)model->order * sizeof *model->shape) != 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the model's shape is not the tensor's");
    POLYAD_TRY(is_dense(tensor) ? polyad_spread(context, tensor, NULL, spread) : polyad_check_tensor(tensor));
    work->tensor = is_dense(tensor) ? &spread->part : tensor;
    memcpy(work->block.shape, tensor->shape, sizeof tensor->shape);
    if (has_block(work->tensor))
        work->block = *work->tensor->block;
    return POLYAD_OK;
}

static polyad_status lay_out_levels(struct core_work *work, int64_t rank)
{
    int order = work->tensor->order;
    for (int level = 0; level < order; level++) {
        work->modes[level] = work->tensor->storage == POLYAD_DENSE_FORTRAN ? level : order - 1 - level;
        work->sizes[level] = level ? work->sizes[level - 1] * rank : rank;
        work->starts[level + 1] = work->starts[level] + work->sizes[level];
        if (work->sizes[level] > MOST_CORE_ELEMENTS)
            return polyad_fail(POLYAD_ERROR_INPUT,
                               "core consistency needs a core of %" PRId64 "^%d values, but at most 2^24 are allowed",
                               rank, order);
    }
    return POLYAD_OK;
}

static polyad_status contract(polyad_context *context, struct core_work *work, const polyad_cp_model *model,
                              double *percent)
{
    POLYAD_TRY(lay_out_levels(work, model->rank));
    int64_t entries = is_dense(work->tensor) ? block_cells(&work->block, model->order) : work->tensor->entries;
    int64_t part_size = work->starts[model->order];
    struct parts parts = polyad_parts(context, entries, 8 * (double)model->rank);
    parts.count = smaller(parts.count, larger(1, MOST_CORE_ELEMENTS / part_size));
    POLYAD_TRY(polyad_allocate(&work->levels, parts.count * part_size, sizeof(double), "the core"));
    POLYAD_TRY(polyad_allocate(&work->square, model->rank * (model->rank + 1), sizeof(double), "a Gram matrix"));
    POLYAD_TRY(polyad_cp_model_allocate(&work->balanced, model->order, model->shape, model->rank, POLYAD_F64));
    POLYAD_TRY(polyad_cp_model_allocate(&work->inverses, model->order, model->shape, model->rank, POLYAD_F64));
    POLYAD_TRY(balance(model, &work->balanced));
    for (int mode = 0; mode < model->order; mode++)
        POLYAD_TRY(pseudo_invert(context, work, mode));
    POLYAD_TRY(polyad_for_each_part(context, "core consistency", parts, contract_part, work));
    if (work->tensor->storage == POLYAD_OBSERVED && polyad_context_rank(context) == 0)
        add_core_of_model(work);
    int top = model->order - 1;
    double *core = work->levels + work->starts[top];
    for (int64_t part = 1; part < parts.count; part++)
        for (int64_t i = 0; i < work->sizes[top]; i++)
            core[i] += core[part * part_size + i];
    POLYAD_TRY(polyad_ranks_reduce(context, POLYAD_SUM, POLYAD_F64, core, work->sizes[top]));
    *percent = percent_of(work, core);
    return POLYAD_OK;
}

polyad_status polyad_cp_core_consistency(polyad_context *context, const polyad_tensor *tensor,
                                         const polyad_cp_model *model, double *percent)
{
    struct spread spread = {0};
    struct core_work work = {0};
    polyad_ranks_begin(context);
    polyad_status status = polyad_check_model(model, "the model");
    if (status == POLYAD_OK)
        status = find_part(context, tensor, model, &spread, &work);
    if (status == POLYAD_OK)
        status = contract(context, &work, model, percent);
    polyad_spread_free(&spread);
    polyad_free(work.levels);
    polyad_free(work.square);
    polyad_cp_model_free(&work.balanced);
    polyad_cp_model_free(&work.inverses);
    return polyad_ranks_end(context, status);
}
