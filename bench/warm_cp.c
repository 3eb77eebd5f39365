/* Microseconds an iteration of a warm call on a 20 x 20 x 20 tensor at rank 4, with everything that the call does. */
#include "bench/require.h"

#include <math.h>

enum {
    SIDE = 20,
    RANK = 4,
    CALLS = 1001
};

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_microseconds(polyad_context *context, const polyad_tensor *tensor, int64_t iterations,
                                  bool is_planned)
{
    static double seconds[CALLS];
    polyad_cp_model model;
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.starts = 8;
    polyad_cp_plan *plan = NULL;
    require(polyad_cp_model_allocate(&model, tensor->order, tensor->shape, RANK, POLYAD_F64));
    require(polyad_cp(context, tensor, &options, &model, NULL));
    options.starts = 1;
    options.max_iterations = iterations;
    options.tolerance = 0;
    if (is_planned)
        require(polyad_cp_plan_create(context, tensor, &options, &model, &plan));
    options.initial = &model;
    for (int call = 0; call < CALLS; call++) {
        double began = polyad_clock();
        require(plan ? polyad_cp_plan_run(plan, tensor->values, NULL)
                     : polyad_cp(context, tensor, &options, &model, NULL));
        seconds[call] = polyad_clock() - began;
    }
    polyad_cp_plan_destroy(plan);
    polyad_cp_model_free(&model);
    qsort(seconds, CALLS, sizeof *seconds, ascending);
    return 1e6 * seconds[CALLS / 2] / (double)iterations;
}

/* Waves, each an outer product, and noise. */
static void fill(double *values, double noise)
{
    for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
        const int place[] = {i / SIDE / SIDE, i / SIDE % SIDE, i % SIDE};
        values[i] = noise * sin((double)i * i);
        for (int r = 1; r <= RANK; r++)
            values[i] += cos(0.3 * r * place[0]) * cos(0.4 * r * place[1]) * cos(0.5 * r * place[2]);
    }
}

int main(void)
{
    static double values[SIDE * SIDE * SIDE];
    const polyad_tensor tensor = {.order = 3, .shape = {SIDE, SIDE, SIDE}, .values = values, .storage = POLYAD_DENSE_C};
    polyad_context *context = NULL;
    require(polyad_context_create(NULL, &context));
    puts("| noise | iterations a call | polyad_cp_plan_run | polyad_cp |\n|---|---|---|---|");
    for (int is_exact = 0; is_exact < 2; is_exact++) {
        fill(values, is_exact ? 0 : 0.1);
        for (int64_t iterations = 1; iterations <= 25; iterations *= 5)
            printf("| %s | %d | %.1f | %.1f |\n", is_exact ? "none" : "some", (int)iterations,
                   median_microseconds(context, &tensor, iterations, true),
                   median_microseconds(context, &tensor, iterations, false));
    }
    polyad_context_destroy(context);
    return 0;
}
