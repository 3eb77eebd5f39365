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
    struct parts parts; /* of the pass's segments, or of the rows of the dots */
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

static size_t dots_workspace(const polyad_call *call)
{
    return (size_t)((const struct term_arguments *)call->arguments)->problem->rank * sizeof(long double);
}

/* The dots of column r of a factor with itself and those before it, over the rows that this rank owns. */
static void find_dots(const polyad_call *call, const struct problem *problem, int mode, int64_t r, double *pairs)
{
    long double *dots = call->workspace;
    memset(dots, 0, (size_t)problem->rank * sizeof *dots);
    for (int range = 0; range < OWNED_RANGES; range++) {
        struct range rows = owned_rows(problem, mode, range, model_rows(problem, mode));
        for (int64_t row = rows.begin; row < rows.end; row++)
            for (int64_t s = 0; s <= r; s++)
                dots[s] += (long double)factor_element(call, mode, row, r) * factor_element(call, mode, row, s);
    }
    for (int64_t s = 0; s < problem->rank; s++)
        store_pair(pairs + 2 * s, dots[s], 1);
}

/* Some rows of the dots, which have one for each component and mode. */
static polyad_status dots(const polyad_call *call)
{
    const struct term_arguments *arguments = call->arguments;
    int order = arguments->problem->order;
    struct range rows = polyad_part(arguments->parts, arguments->part);
    double *pairs = call->operands[PART].address;
    for (int64_t row = rows.begin; row < rows.end; row++, pairs += call->operands[PART].stride)
        find_dots(call, arguments->problem, (int)(row % order), row / order, pairs);
    return POLYAD_OK;
}

/* (residual, cross term, weights, dots): |X|² - 2 <X, model> + |model|². */
static polyad_status combine(const polyad_call *call)
{
    const struct problem *problem = *(const struct problem *const *)call->arguments;
    const double *weights = call->operands[2].address;
    const polyad_view *pairs = &call->operands[3];
    long double sum = 0;
    for (int64_t r = 0; r < problem->rank; r++) {
        for (int64_t s = 0; s <= r; s++) {
            long double product = (s < r ? 2.0L : 1.0L) * weights[r] * weights[s];
            for (int64_t row = r * problem->order; row < (r + 1) * problem->order; row++)
                product *= load_pair((const double *)pairs->address + row * pairs->stride + 2 * s);
            sum += product;
        }
    }
    *(double *)call->operands[0].address =
        (double)(problem->census.squared_norm + load_pair(call->operands[1].address) + sum);
    return POLYAD_OK;
}

static polyad_cost cross_term_cost(const polyad_call *call)
{
    const struct term_arguments *arguments = call->arguments;
    const struct problem *problem = arguments->problem;
    double products = (double)pass_of(problem)->layout.entry_count * (double)problem->rank * problem->order;
    return (polyad_cost){.flops = SLOW_FLOPS * products / (double)arguments->parts.count};
}

static polyad_cost dots_cost(const polyad_call *call)
{
    const struct term_arguments *arguments = call->arguments;
    int64_t rank = arguments->problem->rank;
    double products = 0;
    for (int i = FACTORS; i < call->operand_count; i++)
        products += (double)call->operands[i].rows * (double)(rank * rank);
    return (polyad_cost){.flops = SLOW_FLOPS * products / (double)arguments->parts.count};
}

static const polyad_codelet cross_term_codelet = {.name = "precise cross term",
                                                  .parameters = PART_PARAMETERS,
                                                  .variadic = true,
                                                  .argument_bytes = sizeof(struct term_arguments),
                                                  .cost = cross_term_cost,
                                                  .cpu = {.run = cross_term}};

static const polyad_codelet dots_codelet = {.name = "precise dots",
                                            .parameters = PART_PARAMETERS,
                                            .variadic = true,
                                            .argument_bytes = sizeof(struct term_arguments),
                                            .cost = dots_cost,
                                            .cpu = {.run = dots, .workspace = dots_workspace}};

static const polyad_codelet combine_codelet = {.name = "precise residual",
                                               .parameters = {{"residual", POLYAD_WRITE},
                                                              {"cross term", POLYAD_READ},
                                                              {"weights", POLYAD_READ},
                                                              {"dots", POLYAD_READ}},
                                               .argument_bytes = sizeof(struct problem *),
                                               .cpu = {.run = combine}};

static polyad_tile add_cross_term(const struct builder *builder)
{
    const struct problem *problem = builder->problem;
    struct parts parts = {.items = pass_of(problem)->layout.segment_count, .count = polyad_cp_precise_parts(problem)};
    polyad_data *sums = polyad_cp_precise_sums(builder, parts.count);
    for (int64_t part = 0; part < parts.count; part++)
        polyad_cp_add_precise_part(builder, &cross_term_codelet, &(struct term_arguments){problem, parts, part},
                                   polyad_rows(sums, part, 1));
    return polyad_whole(sums);
}

static polyad_tile add_dots(const struct builder *builder)
{
    const struct problem *problem = builder->problem;
    struct parts parts = {.items = problem->rank * problem->order};
    parts.count = smaller(parts.items, larger(1, polyad_cp_precise_parts(problem)));
    polyad_data *pairs = NULL;
    polyad_graph_scratch(builder->graph, "precise dots", POLYAD_F64, parts.items, 2 * problem->rank, &pairs);
    for (int64_t part = 0; part < parts.count; part++)
        polyad_cp_add_precise_part(builder, &dots_codelet, &(struct term_arguments){problem, parts, part},
                                   rows_of(pairs, polyad_part(parts, part)));
    polyad_cp_add_pairs_over_ranks(builder, pairs);
    return polyad_whole(pairs);
}

void polyad_cp_add_sparse_residual(struct builder *builder, polyad_data *residual)
{
    polyad_tile parts = add_cross_term(builder);
    if (has_missing(builder->problem)) {
        polyad_cp_add_squared_errors(builder, parts, residual);
        return;
    }
    polyad_tile pairs = add_dots(builder);
    polyad_tile total = polyad_whole(polyad_cp_add_precise_total(builder, parts));
    POLYAD_GRAPH_ADD(builder->graph, &combine_codelet, &builder->problem, polyad_whole(residual), total,
                     polyad_whole(builder->weights), pairs);
}
