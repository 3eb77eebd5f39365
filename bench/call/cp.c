/* polyad_cp. With --until ERROR it prints each iteration's seconds and error as PLANC does, and stops at that error. */
#include "bench/call/call.h"

#include <inttypes.h>

/* A stride that shares no factor with the count visits every entry once, in no useful order. */
static int64_t shuffled(int64_t entry, int64_t entries)
{
    const int64_t prime = 2147483647;
    return entry * prime % entries;
}

/* A host's worst arrays: shuffled, with 64-bit indices, and with values that do not fit 32 bits as counts do. */
static polyad_tensor worst_arrays(const polyad_tensor *read)
{
    if (read->index_type != POLYAD_I32 || read->value_type != POLYAD_F64)
        require(polyad_fail(POLYAD_ERROR_INPUT, "a sparse tensor must come from text"));
    polyad_tensor tensor = *read;
    tensor.index_type = POLYAD_I64;
    for (int mode = 0; mode < read->order; mode++) {
        int64_t *indices = NULL;
        require(polyad_allocate(&indices, read->entries, sizeof *indices, "indices"));
        for (int64_t entry = 0; entry < read->entries; entry++)
            indices[entry] = ((const int32_t *)read->indices[mode])[shuffled(entry, read->entries)];
        tensor.indices[mode] = indices;
    }
    double *values = NULL;
    require(polyad_allocate(&values, read->entries, sizeof *values, "values"));
    for (int64_t entry = 0; entry < read->entries; entry++)
        values[entry] = ((const double *)read->values)[shuffled(entry, read->entries)] * (1 + 0x1p-40);
    tensor.values = values;
    return tensor;
}

static void free_arrays(const polyad_tensor *tensor)
{
    for (int mode = 0; mode < tensor->order; mode++)
        polyad_free((void *)tensor->indices[mode]);
    polyad_free((void *)tensor->values);
}

struct race {
    double began, goal;
};

static bool print_step(void *user, const polyad_cp_progress *progress)
{
    const struct race *race = user;
    if (progress->iteration == 0)
        return true;
    printf("time::%.6f::relative_error::%.12g\n", polyad_clock() - race->began, 1 - progress->fit);
    return fflush(stdout) == 0 && 1 - progress->fit > race->goal;
}

static polyad_cp_options options_in(char **words)
{
    static const char *const solvers[] = {"auto", "als", "mu", "hals", "bpp", "admm", "nesterov", NULL};
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.max_iterations = (int64_t)number_after(words, "--iters", (double)options.max_iterations);
    options.tolerance = number_after(words, "--tol", options.tolerance);
    options.seed = (uint64_t)number_after(words, "--seed", (double)options.seed);
    options.accelerate = !has_word(words, "--no-accelerate");
    options.solver = (polyad_cp_solver)choice_after(words, "--solver", solvers);
    options.nonnegative_modes = has_word(words, "--nonneg") ? UINT32_MAX : 0;
    options.progress = has_word(words, "--until") ? print_step : NULL;
    return options;
}

static void fit(polyad_context *context, const polyad_tensor *tensor, char **words)
{
    polyad_cp_model model;
    require(polyad_cp_model_allocate(&model, tensor->order, tensor->shape, (int64_t)number_after(words, "--rank", 1),
                                     precision_in(words, POLYAD_F64)));
    polyad_cp_options options = options_in(words);
    options.user = &(struct race){polyad_clock(), number_after(words, "--until", 0)};
    polyad_cp_report report;
    require(polyad_cp(context, tensor, &options, &model, &report));
    printf("{\"fit\": %.17g, \"iterations\": %" PRId64 ", \"seconds\": {\"iterate\": %g}}\n", report.fit,
           report.iterations, report.iterate_seconds);
    polyad_cp_model_free(&model);
}

void call_cp(polyad_context *context, char **words)
{
    polyad_tensor_file file;
    require(polyad_tensor_read(context, words[0], NULL, &file));
    if (file.tensor.storage == POLYAD_SPARSE) {
        polyad_tensor tensor = worst_arrays(&file.tensor);
        polyad_tensor_file_free(&file);
        fit(context, &tensor, words);
        free_arrays(&tensor);
    } else {
        fit(context, &file.tensor, words);
        polyad_tensor_file_free(&file);
    }
}
