/*
 * The residual of a sparse tensor near fit 1, where the cheap formula has cancelled. Summing squared errors over the
 * entries would not help: the model's share outside them is a difference that cancels just as much. So the two terms
 * that depend on the model are computed again from the factors and entries, in long double.
 */
#include "graphs/cp/precise.h"

enum {
    /* What a multiply-add in long double costs, in vector flops. */
    SLOW_FLOPS = 100
};

struct term_arguments {
    const struct problem *problem;
    struct parts parts; /* of the pass's segments, or of the components */
    int64_t part;
};

/* Notes the row of each mode that a row of a matrix stands for. */
static void expand(const struct tree *tree, struct matrix_name name, int64_t row, int64_t *rows)
{
    const struct axis *axis = polyad_tree_axis(tree, name);
    for (int i = 0; i < axis->mode_count; i++)
        rows[axis->modes[i]] = axis->mode_count == 1 ? row : axis->members[i][row];
}

static long double model_value(const polyad_call *call, const struct problem *problem, const int64_t *rows)
{
    const double *weights = call->operands[WEIGHTS].address;
    long double value = 0;
    for (int64_t r = 0; r < problem->rank; r++) {
        long double product = weights[r];
        for (int mode = 0; mode < problem->order; mode++)
            product *= factor_element(call, mode, rows[mode], r);
        value += product;
    }
    return value;
}

static struct matrix_name pass_name(const struct problem *problem)
{
    return polyad_tree_pass(&problem->tree, problem->last_mode);
}

static const struct contraction *pass_of(const struct problem *problem)
{
    return &problem->tree.contractions[pass_name(problem).kind][pass_name(problem).index];
}

static long double segment_term(const polyad_call *call, const struct problem *problem, const struct block *block,
                                int64_t index)
{
    const struct contraction *pass = pass_of(problem);
    const struct layout *layout = &pass->layout;
    int64_t rows[POLYAD_MAX_ORDER] = {0};
    expand(&problem->tree, pass_name(problem), block->rows.begin + layout->segments[index].row, rows);
    long double sum = 0;
    for (int64_t e = index > block->segments.begin ? layout->segments[index - 1].end : 0;
         e < layout->segments[index].end; e++) {
        const char *entry = layout->entries + (block->entries.begin + e) * layout->entry_bytes;
        for (int i = 0; i < pass->input_count; i++)
            expand(&problem->tree, pass->inputs[i], entry_row(entry, layout->format, i), rows);
        long double value = entry_value(entry, layout->format);
        long double model = model_value(call, problem, rows);
        sum += has_missing(problem) ? (value - model) * (value - model) : -2 * value * model;
    }
    return sum;
}

/* A part of -2 <X, model>, or with missing values of the squared errors. The layout never changes, so it is read where
 * it is. */
static polyad_status cross_term(const polyad_call *call)
{
    const struct term_arguments *arguments = call->arguments;
    const struct block *block = pass_of(arguments->problem)->layout.tiling.blocks;
    long double sum = 0;
    struct range segments = polyad_part(arguments->parts, arguments->part);
    for (int64_t index = segments.begin; index < segments.end; index++) {
        while (index >= block->segments.end)
            block++;
        sum += segment_term(call, arguments->problem, block, index);
    }
    return store_part(call, sum);
}

static size_t model_term_workspace(const polyad_call *call)
{
    return 2 * (size_t)((const struct term_arguments *)call->arguments)->problem->rank * sizeof(long double);
}

/* Component r's products with itself and, counted twice, with those before it. */
static long double component_products(const polyad_call *call, const struct problem *problem, int64_t r)
{
    const double *weights = call->operands[WEIGHTS].address;
    long double *products = call->workspace;
    long double *dots = products + problem->rank;
    for (int64_t s = 0; s <= r; s++)
        products[s] = (s < r ? 2.0L : 1.0L) * weights[r] * weights[s];
    for (int mode = 0; mode < problem->order; mode++) {
        memset(dots, 0, (size_t)(r + 1) * sizeof *dots);
        for (int64_t row = 0; row < model_rows(problem, mode); row++)
            for (int64_t s = 0; s <= r; s++)
                dots[s] += (long double)factor_element(call, mode, row, r) * factor_element(call, mode, row, s);
        for (int64_t s = 0; s <= r; s++)
            products[s] *= dots[s];
    }
    long double sum = 0;
    for (int64_t s = 0; s <= r; s++)
        sum += products[s];
    return sum;
}

/* A part of |model|². */
static polyad_status model_term(const polyad_call *call)
{
    const struct term_arguments *arguments = call->arguments;
    long double sum = 0;
    for (int64_t r = arguments->part; r < arguments->parts.items; r += arguments->parts.count)
        sum += component_products(call, arguments->problem, r);
    return store_part(call, sum);
}

static polyad_cost cross_term_cost(const polyad_call *call)
{
    const struct term_arguments *arguments = call->arguments;
    const struct problem *problem = arguments->problem;
    double products = (double)pass_of(problem)->layout.entry_count * (double)problem->rank * problem->order;
    return (polyad_cost){.flops = SLOW_FLOPS * products / (double)arguments->parts.count};
}

static polyad_cost model_term_cost(const polyad_call *call)
{
    const struct term_arguments *arguments = call->arguments;
    double products = 0;
    for (int i = FACTORS; i < call->operand_count; i++)
        products += (double)call->operands[i].rows * (double)(arguments->parts.items * arguments->parts.items);
    return (polyad_cost){.flops = SLOW_FLOPS * products / (double)arguments->parts.count};
}

static const polyad_codelet cross_term_codelet = {.name = "precise cross term",
                                                  .parameters = PART_PARAMETERS,
                                                  .variadic = true,
                                                  .argument_bytes = sizeof(struct term_arguments),
                                                  .cost = cross_term_cost,
                                                  .cpu = {.run = cross_term}};

static const polyad_codelet model_term_codelet = {.name = "precise model term",
                                                  .parameters = PART_PARAMETERS,
                                                  .variadic = true,
                                                  .argument_bytes = sizeof(struct term_arguments),
                                                  .cost = model_term_cost,
                                                  .cpu = {.run = model_term, .workspace = model_term_workspace}};

static void add_term(const struct builder *builder, const polyad_codelet *codelet, struct parts parts,
                     polyad_data *sums, int64_t first)
{
    for (int64_t part = 0; part < parts.count; part++)
        polyad_cp_add_precise_part(builder, codelet, &(struct term_arguments){builder->problem, parts, part},
                                   polyad_rows(sums, first + part, 1));
}

void polyad_cp_add_sparse_residual(struct builder *builder, polyad_data *residual)
{
    const struct problem *problem = builder->problem;
    int64_t count = polyad_cp_precise_parts(problem);
    polyad_data *sums = polyad_cp_precise_sums(builder, has_missing(problem) ? count : 2 * count);
    add_term(builder, &cross_term_codelet,
             (struct parts){.items = pass_of(problem)->layout.segment_count, .count = count}, sums, 0);
    if (!has_missing(problem))
        add_term(builder, &model_term_codelet, (struct parts){.items = problem->rank, .count = count}, sums, count);
    polyad_cp_add_precise_total(builder, sums, has_missing(problem) ? 0 : problem->census.squared_norm, residual);
}
