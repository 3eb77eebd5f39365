/* The residual of a dense tensor near fit 1, where the cheap formula has cancelled: the squared errors themselves. */
#include "graphs/cp/precise.h"

#include <cblas.h>

enum {
    /* The model is formed in blocks of so many fibres, and so many values along them. */
    BLOCK = 128
};

struct error_arguments {
    const struct problem *problem;
    struct range fibres; /* along the fastest mode */
};

static int64_t fibre_length(const struct problem *problem)
{
    return problem->shape[mode_at(&problem->census.tensor, problem->order - 1)];
}

static size_t workspace_bytes(const polyad_call *call)
{
    const struct problem *problem = ((const struct error_arguments *)call->arguments)->problem;
    return (size_t)(2 * problem->rank + smaller(BLOCK, fibre_length(problem))) * BLOCK * sizeof(double);
}

/* The weights times the rows of all but the two fastest modes, for one slice across those two. */
static void load_slice(const polyad_call *call, const struct problem *problem, int64_t slice, double *row)
{
    memcpy(row, call->operands[WEIGHTS].address, (size_t)problem->rank * sizeof *row);
    for (int place = problem->order - 3; place >= 0; place--) {
        int mode = mode_at(&problem->census.tensor, place);
        for (int64_t r = 0; r < problem->rank; r++)
            row[r] *= factor_element(call, mode, slice % problem->shape[mode], r);
        slice /= problem->shape[mode];
    }
}

/* For each fibre, the weights times its rows of the slower modes. A slice's first row is overwritten last. */
static void load_fibres(const polyad_call *call, const struct problem *problem, struct range fibres, double *rows)
{
    int mode = mode_at(&problem->census.tensor, problem->order - 2);
    int64_t rank = problem->rank;
    for (int64_t fibre = fibres.begin, count = 0; fibre < fibres.end; fibre += count, rows += count * rank) {
        int64_t first = fibre % problem->shape[mode];
        count = smaller(problem->shape[mode] - first, fibres.end - fibre);
        load_slice(call, problem, fibre / problem->shape[mode], rows);
        for (int64_t i = count - 1; i >= 0; i--)
            for (int64_t r = 0; r < rank; r++)
                rows[i * rank + r] = rows[r] * factor_element(call, mode, first + i, r);
    }
}

static double block_error(const polyad_call *call, const struct problem *problem, struct range fibres,
                          struct range along)
{
    const polyad_tensor *tensor = &problem->census.tensor;
    int mode = mode_at(tensor, problem->order - 1);
    /* Where there are holes, the caller's values show them. They never change, so they are read where they are. */
    const void *values =
        has_missing(problem) ? problem->census.holes.values : call->operands[FACTORS + problem->order].address;
    int rank = (int)problem->rank;
    double *slower = call->workspace;
    double *fastest = slower + BLOCK * problem->rank;
    double *errors = fastest + BLOCK * problem->rank;
    for (int64_t j = 0; j < range_length(along); j++)
        for (int64_t r = 0; r < rank; r++)
            fastest[j * rank + r] = factor_element(call, mode, along.begin + j, r);
    int length = (int)range_length(along);
    double scale = problem->census.reading.scale;
    /* Whole fibres follow each other, so they are one run. */
    int64_t run = length == problem->shape[mode] ? range_length(fibres) * length : length;
    for (int64_t done = 0; done < range_length(fibres) * length; done += run) {
        int64_t first = (fibres.begin + done / length) * problem->shape[mode] + along.begin;
        for (int64_t j = 0; j < run; j++)
            errors[done + j] = real_at(values, tensor->value_type, first + j) * scale;
    }
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)range_length(fibres), length, rank, -1, slower, rank,
                fastest, rank, 1, errors, length);
    for (int64_t i = 0; has_missing(problem) && i < range_length(fibres) * length; i++)
        errors[i] = isnan(errors[i]) ? 0 : errors[i];
    return cblas_ddot((int)range_length(fibres) * length, errors, 1, errors, 1);
}

static polyad_status squared_errors(const polyad_call *call)
{
    const struct error_arguments *arguments = call->arguments;
    const struct problem *problem = arguments->problem;
    int64_t length = fibre_length(problem);
    long double squares = 0;
    for (int64_t first = arguments->fibres.begin; first < arguments->fibres.end; first += BLOCK) {
        struct range fibres = {first, smaller(first + BLOCK, arguments->fibres.end)};
        load_fibres(call, problem, fibres, call->workspace);
        for (int64_t j = 0; j < length; j += BLOCK)
            squares += block_error(call, problem, fibres, (struct range){j, smaller(j + BLOCK, length)});
    }
    return store_part(call, squares);
}

static polyad_cost cost(const polyad_call *call)
{
    const struct error_arguments *arguments = call->arguments;
    const struct problem *problem = arguments->problem;
    double cells = (double)(range_length(arguments->fibres) * fibre_length(problem));
    return (polyad_cost){.flops = 2 * cells * (double)problem->rank, .bytes = 16 * cells};
}

static const polyad_codelet codelet = {.name = "squared errors",
                                       .parameters = PART_PARAMETERS,
                                       .variadic = true,
                                       .argument_bytes = sizeof(struct error_arguments),
                                       .cost = cost,
                                       .cpu = {.run = squared_errors, .workspace = workspace_bytes}};

void polyad_cp_add_dense_residual(struct builder *builder, polyad_data *residual)
{
    const struct problem *problem = builder->problem;
    int64_t cells = problem->census.tensor.entries;
    struct parts parts = {.items = cells / larger(1, fibre_length(problem)),
                          .count = smaller(polyad_cp_precise_parts(problem), cells / (BLOCK * BLOCK) + 1)};
    polyad_data *sums = polyad_cp_precise_sums(builder, parts.count);
    for (int64_t part = 0; part < parts.count; part++)
        polyad_cp_add_precise_part(builder, &codelet, &(struct error_arguments){problem, polyad_part(parts, part)},
                                   polyad_rows(sums, part, 1));
    polyad_cp_add_squared_errors(builder, polyad_whole(sums), residual);
}
