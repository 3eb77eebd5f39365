/*
 * The residual near fit 1, where the cheap formula has cancelled. Summing squared errors over the entries would not
 * help: the model's share outside them is a difference that cancels just as much. So the two terms that depend on the
 * model are computed again from the factors and entries, in long double.
 */
#include "graphs/cp/builder.h"

enum {
    /* What a multiply-add in long double costs, in vector flops. */
    SLOW_FLOPS = 100,
    PARTS_PER_THREAD = 4
};

/* The operands of both terms: a part of the sum, the weights, and every factor. */
enum {
    PART,
    WEIGHTS,
    FACTORS
};

struct term_arguments {
    const struct solver *solver;
    struct parts parts; /* of the pass's segments, or of the components */
    int64_t part;
};

static long double element(const polyad_call *call, int mode, int64_t row, int64_t column)
{
    const polyad_view *factor = &call->operands[FACTORS + mode];
    return real_at(factor->address, factor->type, row * factor->stride + column);
}

/* Notes the row of each mode that a row of a matrix stands for. */
static void expand(const struct tree *tree, struct matrix_name name, int64_t row, int64_t *rows)
{
    const struct axis *axis = polyad_tree_axis(tree, name);
    for (int i = 0; i < axis->mode_count; i++)
        rows[axis->modes[i]] = axis->mode_count == 1 ? row : axis->members[i][row];
}

static long double model_value(const polyad_call *call, const struct solver *solver, const int64_t *rows)
{
    const double *weights = call->operands[WEIGHTS].address;
    long double value = 0;
    for (int64_t r = 0; r < solver->rank; r++) {
        long double product = weights[r];
        for (int mode = 0; mode < solver->order; mode++)
            product *= element(call, mode, rows[mode], r);
        value += product;
    }
    return value;
}

static struct matrix_name pass_name(const struct solver *solver)
{
    return polyad_tree_pass(&solver->tree, solver->last_mode);
}

static const struct contraction *pass_of(const struct solver *solver)
{
    return &solver->tree.contractions[pass_name(solver).kind][pass_name(solver).index];
}

static long double segment_inner_product(const polyad_call *call, const struct solver *solver,
                                         const struct block *block, int64_t index)
{
    const struct contraction *pass = pass_of(solver);
    const struct layout *layout = &pass->layout;
    int64_t rows[POLYAD_MAX_ORDER] = {0};
    expand(&solver->tree, pass_name(solver), block->rows.begin + layout->segments[index].row, rows);
    long double sum = 0;
    for (int64_t e = index > block->segments.begin ? layout->segments[index - 1].end : 0;
         e < layout->segments[index].end; e++) {
        const char *entry = layout->entries + (block->entries.begin + e) * layout->entry_bytes;
        for (int i = 0; i < pass->input_count; i++)
            expand(&solver->tree, pass->inputs[i], entry_row(entry, layout->format, i), rows);
        sum += entry_value(entry, layout->format) * model_value(call, solver, rows);
    }
    return sum;
}

/* A part of -2 <X, model>. The layout never changes, so it is read where it is. */
static polyad_status cross_term(const polyad_call *call)
{
    const struct term_arguments *arguments = call->arguments;
    const struct block *block = pass_of(arguments->solver)->layout.tiling.blocks;
    long double sum = 0;
    struct range segments = polyad_part(arguments->parts, arguments->part);
    for (int64_t index = segments.begin; index < segments.end; index++) {
        while (index >= block->segments.end)
            block++;
        sum += segment_inner_product(call, arguments->solver, block, index);
    }
    sum *= -2;
    memcpy(call->operands[PART].address, &sum, sizeof sum);
    return POLYAD_OK;
}

static size_t model_term_workspace(const polyad_call *call)
{
    return 2 * (size_t)((const struct term_arguments *)call->arguments)->solver->rank * sizeof(long double);
}

/* Component r's products with itself and, counted twice, with those before it. */
static long double component_products(const polyad_call *call, const struct solver *solver, int64_t r)
{
    const double *weights = call->operands[WEIGHTS].address;
    long double *products = call->workspace;
    long double *dots = products + solver->rank;
    for (int64_t s = 0; s <= r; s++)
        products[s] = (s < r ? 2.0L : 1.0L) * weights[r] * weights[s];
    for (int mode = 0; mode < solver->order; mode++) {
        memset(dots, 0, (size_t)(r + 1) * sizeof *dots);
        for (int64_t row = 0; row < solver->factors[mode].model_rows; row++)
            for (int64_t s = 0; s <= r; s++)
                dots[s] += element(call, mode, row, r) * element(call, mode, row, s);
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
        sum += component_products(call, arguments->solver, r);
    memcpy(call->operands[PART].address, &sum, sizeof sum);
    return POLYAD_OK;
}

static polyad_cost cross_term_cost(const polyad_call *call)
{
    const struct term_arguments *arguments = call->arguments;
    const struct solver *solver = arguments->solver;
    double products = (double)pass_of(solver)->layout.entry_count * (double)solver->rank * solver->order;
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

#define TERM_PARAMETERS \
    { \
        {"part", POLYAD_WRITE}, {"weights", POLYAD_READ}, \
        { \
            "factor", POLYAD_READ \
        } \
    }

static const polyad_codelet cross_term_codelet = {.name = "precise cross term",
                                                  .parameters = TERM_PARAMETERS,
                                                  .variadic = true,
                                                  .argument_bytes = sizeof(struct term_arguments),
                                                  .cost = cross_term_cost,
                                                  .cpu = {.run = cross_term}};

static const polyad_codelet model_term_codelet = {.name = "precise model term",
                                                  .parameters = TERM_PARAMETERS,
                                                  .variadic = true,
                                                  .argument_bytes = sizeof(struct term_arguments),
                                                  .cost = model_term_cost,
                                                  .cpu = {.run = model_term, .workspace = model_term_workspace}};

static polyad_status total(const polyad_call *call)
{
    const polyad_view *parts = &call->operands[1];
    long double sum = *(const long double *)call->arguments;
    for (int64_t i = 0; i < parts->rows; i++) {
        long double part = 0;
        memcpy(&part, (const char *)parts->address + i * parts->stride, sizeof part);
        sum += part;
    }
    *(double *)call->operands[0].address = (double)sum;
    return POLYAD_OK;
}

static const polyad_codelet total_codelet = {.name = "precise residual",
                                             .parameters = {{"residual", POLYAD_WRITE}, {"parts", POLYAD_READ}},
                                             .argument_bytes = sizeof(long double),
                                             .cpu = {.run = total}};

static void add_term(const struct builder *builder, const polyad_codelet *codelet, struct parts parts, polyad_tile sums)
{
    const struct solver *solver = builder->solver;
    polyad_tile operands[FACTORS + POLYAD_MAX_ORDER] = {[WEIGHTS] = polyad_whole(builder->weights)};
    for (int mode = 0; mode < solver->order; mode++)
        operands[FACTORS + mode] = factor_rows(builder, mode, (struct range){0, solver->factors[mode].model_rows});
    for (int64_t part = 0; part < parts.count; part++) {
        operands[PART] = polyad_rows(sums.data, sums.first_row + part, 1);
        polyad_graph_add(builder->graph, codelet, operands, FACTORS + solver->order,
                         &(struct term_arguments){solver, parts, part});
    }
}

void polyad_cp_add_precise_residual(struct builder *builder, polyad_data *residual)
{
    const struct solver *solver = builder->solver;
    int64_t count = (int64_t)PARTS_PER_THREAD * polyad_context_threads(solver->context);
    polyad_data *sums = NULL;
    polyad_graph_scratch(builder->graph, "precise parts", POLYAD_BYTE, 2 * count, sizeof(long double), &sums);
    add_term(builder, &cross_term_codelet,
             (struct parts){.items = pass_of(solver)->layout.segment_count, .count = count},
             polyad_rows(sums, 0, count));
    add_term(builder, &model_term_codelet, (struct parts){.items = solver->rank, .count = count},
             polyad_rows(sums, count, count));
    POLYAD_GRAPH_ADD(builder->graph, &total_codelet, &solver->census.squared_norm, polyad_whole(residual),
                     polyad_whole(sums));
}
