/* Fits non-negative factors with the default options, and prints the seconds since the call and the error after each
 * iteration. */
#include "bench/require.h"

#include <string.h>

static const char *const solvers[] = {"auto", "als", "mu", "hals", "bpp", "admm", "nesterov", NULL};

static bool print_progress(void *start, const polyad_cp_progress *progress)
{
    printf("time::%.6f::relative_error::%.10g\n", polyad_clock() - *(double *)start, 1 - progress->fit);
    return fflush(stdout) == 0;
}

int main(int argc, char **argv)
{
    int solver = 0;
    while (argc == 6 && solvers[solver] && strcmp(solvers[solver], argv[3]) != 0)
        solver++;
    if (argc != 6 || !solvers[solver]) {
        fputs("Usage: fit_trace FILE RANK SOLVER SEED THREADS\n", stderr);
        return 2;
    }
    polyad_context_options workers;
    polyad_context_options_init(&workers);
    workers.threads = (int)strtol(argv[5], NULL, 10);
    workers.device = POLYAD_DEVICE_CPU;
    polyad_context *context;
    require(polyad_context_create(&workers, &context));
    polyad_tensor_file file;
    require(polyad_tensor_read(context, argv[1], NULL, &file));
    polyad_cp_model model;
    require(
        polyad_cp_model_allocate(&model, file.tensor.order, file.tensor.shape, strtol(argv[2], NULL, 10), POLYAD_F64));

    double start = polyad_clock();
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.nonnegative_modes = UINT32_MAX;
    options.solver = (polyad_cp_solver)solver;
    options.seed = strtoull(argv[4], NULL, 10);
    options.progress = print_progress;
    options.user = &start;
    require(polyad_cp(context, &file.tensor, &options, &model, NULL));

    polyad_cp_model_free(&model);
    polyad_tensor_file_free(&file);
    polyad_context_destroy(context);
    return 0;
}
