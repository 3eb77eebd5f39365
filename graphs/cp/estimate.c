/* The memory that a run on the CPU will take, from the choices that it would make. Nothing is laid out. */
#include "graphs/cp/solver.h"

#include "codelets/padded.h"

#include <math.h>
#include <polyad/sizes.h>

struct forecast {
    struct census census;
    struct tree tree;
    int64_t rank, columns, row_bytes;
    polyad_type type;
    double prepared; /* what is made from the tensor, and lasts through the iterations */
    double scratch;  /* what only the iterations need */
    double used_rows;
};

static double count_slices(const polyad_tensor *tensor)
{
    double slices = 0;
    for (int mode = 0; mode < tensor->order; mode++)
        slices += (double)tensor->shape[mode];
    return slices;
}

/* As polyad_layout_make stores it. */
static double layout_bytes(int64_t entries, int value_bytes, int inputs, int64_t longest_input, int64_t rows)
{
    struct entry_format format = {.value_bytes = value_bytes, .index_bytes = longest_input > UINT16_MAX + 1 ? 4 : 2};
    return (double)entries * entry_bytes(format, inputs) + (double)rows * sizeof(struct segment);
}

static const struct axis *group_axis(const struct tree *tree, int group)
{
    struct group modes = tree->grouping.groups[group];
    return modes.mode_count > 1 ? &tree->tuples[group] : &tree->modes[modes.first_mode];
}

/* A group's pass over the entries, and its passes over its own tuples. */
static double group_bytes(const struct forecast *run, int group)
{
    const struct tree *tree = &run->tree;
    int inputs = 0;
    int64_t longest = 0;
    for (int mode = 0; mode < tree->order; mode++) {
        int other = tree->group_of[mode];
        struct group modes = tree->grouping.groups[other];
        if (other == group || (modes.tabled && mode != modes.first_mode))
            continue;
        inputs++;
        longest = larger(longest, modes.tabled ? group_axis(tree, other)->rows : tree->modes[mode].rows);
    }
    struct group own = tree->grouping.groups[group];
    int64_t rows = group_axis(tree, group)->rows;
    int value_bytes = (int)polyad_type_size(run->census.reading.type);
    double bytes = layout_bytes(run->census.tensor.entries, value_bytes, inputs, longest, rows);
    if (own.mode_count > 1)
        bytes += (own.mode_count + own.tabled) * layout_bytes(rows, sizeof(float), own.mode_count, rows, 0) +
                 (double)rows * (own.mode_count + 1) * sizeof(uint32_t);
    return bytes;
}

/* Choosing a tree takes memory for each slice, which may be just what is lacking. With so few entries it is flat. */
static polyad_status foresee_tree(polyad_context *context, struct forecast *run)
{
    const polyad_tensor *tensor = &run->census.tensor;
    struct tree *tree = &run->tree;
    if (count_slices(tensor) <= 16 * (double)tensor->entries) {
        struct tree_request request = {
            .tensor = tensor, .census = &run->census, .rank = run->rank, .row_bytes = run->row_bytes};
        return polyad_tree_choose(context, &request, INFINITY, tree);
    }
    tree->order = tree->grouping.count = tensor->order;
    for (int mode = 0; mode < tensor->order; mode++) {
        tree->modes[mode].rows = tensor->shape[mode] - run->census.summary.empty_slices[mode];
        tree->grouping.groups[mode] = (struct group){.first_mode = mode, .mode_count = 1};
        tree->group_of[mode] = mode;
    }
    return POLYAD_OK;
}

static polyad_status foresee_entries(polyad_context *context, struct forecast *run)
{
    const polyad_tensor *tensor = &run->census.tensor;
    POLYAD_TRY(foresee_tree(context, run));
    for (int group = 0; group < run->tree.grouping.count; group++)
        run->prepared += group_bytes(run, group);
    for (int mode = 0; mode < tensor->order; mode++) {
        run->prepared += (double)tensor->shape[mode] * sizeof(uint32_t);
        run->used_rows += (double)run->tree.modes[mode].rows;
    }
    run->scratch = run->tree.grouping.bytes;
    return POLYAD_OK;
}

static void foresee_cells(struct forecast *run)
{
    const polyad_tensor *tensor = &run->census.tensor;
    struct chain chain;
    polyad_chain_choose(tensor, (UINT32_C(1) << tensor->order) - 1, run->columns, run->row_bytes, &chain);
    run->scratch = (double)(chain.most_partial_rows + chain.most_table_rows) * (double)run->row_bytes;
    for (int mode = 0; mode < tensor->order; mode++)
        run->used_rows += (double)tensor->shape[mode];
}

/* The copy without NaN, and a list for each mode. */
static void foresee_holes(struct forecast *run)
{
    const polyad_tensor *tensor = &run->census.tensor;
    int64_t longest = 0;
    for (int mode = 0; mode < tensor->order; mode++)
        longest = larger(longest, tensor->shape[mode]);
    run->prepared = cell_count(tensor) * (double)polyad_type_size(tensor->value_type);
    for (int mode = 0; mode < tensor->order; mode++)
        run->prepared +=
            layout_bytes(run->census.holes.count, sizeof(float), tensor->order - 1, longest, tensor->shape[mode]);
}

static double tensor_bytes(const polyad_tensor *tensor)
{
    double value_bytes = (double)polyad_type_size(tensor->value_type);
    if (is_dense(tensor))
        return value_bytes * cell_count(tensor);
    return (double)tensor->entries * (value_bytes + tensor->order * (double)polyad_type_size(tensor->index_type));
}

/* The largest of the three stages: preparing, iterating, and moving the factors into the model one by one. */
static double peak_bytes(const polyad_context *context, const polyad_tensor *given, const struct forecast *run)
{
    const polyad_tensor *tensor = &run->census.tensor;
    double slices = count_slices(tensor), longest = 0;
    for (int mode = 0; mode < tensor->order; mode++)
        longest = fmax(longest, (double)tensor->shape[mode]);
    double kept = is_dense(given) ? tensor_bytes(given) : 0;
    double preparing = tensor_bytes(given) + (run->census.copy ? tensor_bytes(tensor) : 0);
    if (!is_dense(tensor))
        preparing +=
            fmax(run->prepared + longest * sizeof(int64_t), ((double)tensor->entries + slices) * sizeof(int64_t));
    else
        preparing += run->prepared + (double)run->census.holes.count * sizeof(int64_t);
    double squares = count_small_matrices(tensor->order, polyad_context_threads(context));
    double factors = run->used_rows * (double)run->row_bytes;
    double iterating =
        run->prepared + run->scratch + factors + squares * (double)(run->rank * run->columns) * sizeof(double);
    double model_row_bytes = (double)run->rank * (double)polyad_type_size(run->type);
    double finishing = fmax(factors + longest * model_row_bytes, slices * model_row_bytes) +
                       (is_dense(tensor) ? 0 : slices * sizeof(uint32_t));
    return fmax(preparing, kept + fmax(iterating, finishing));
}

static polyad_status foresee(polyad_context *context, const polyad_tensor *tensor, struct forecast *run)
{
    run->census.allows_holes = polyad_context_ranks(context) == 1;
    POLYAD_TRY(polyad_census_take(context, tensor, run->type, &run->census));
    if (!is_dense(&run->census.tensor))
        return foresee_entries(context, run);
    foresee_cells(run);
    if (run->census.holes.count)
        foresee_holes(run);
    return POLYAD_OK;
}

polyad_status polyad_cp_estimate_memory(polyad_context *context, const polyad_tensor *tensor, int64_t rank,
                                        polyad_type precision, double *bytes)
{
    if (!context || !tensor || !bytes || rank < 1 || rank > POLYAD_MAX_RANK ||
        (precision != POLYAD_F64 && precision != POLYAD_F32))
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "an estimate needs a context, a tensor, a rank from 1 to %d, and f64 or f32",
                           POLYAD_MAX_RANK);
    struct forecast *run = NULL;
    POLYAD_TRY(polyad_allocate(&run, 1, sizeof *run, "an estimate"));
    run->rank = rank;
    run->type = precision;
    run->columns = polyad_padded_columns(rank, precision);
    run->row_bytes = run->columns * (int64_t)polyad_type_size(precision);
    polyad_status status = foresee(context, tensor, run);
    *bytes = status == POLYAD_OK ? peak_bytes(context, tensor, run) : 0;
    polyad_tree_free(&run->tree);
    polyad_holes_free(&run->census.holes);
    polyad_census_free(&run->census);
    polyad_free(run);
    return status;
}
