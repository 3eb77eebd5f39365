/* A simulation that compresses its field at every time step, each time from the last model. Build it as cp.c. */
#include <polyad/polyad.h>

#include <math.h>
#include <stdio.h>

enum {
    SIDE = 32,
    RANK = 2,
    STEPS = 100
};

/* The edges stay at zero. The two fields take turns. */
static double fields[2][SIDE][SIDE][SIDE];

static double bump(int i, int j, int k, double centre)
{
    return exp(-((i - centre) * (i - centre) + (j - centre) * (j - centre) + (k - centre) * (k - centre)) / 8);
}

static void diffuse(double to[SIDE][SIDE][SIDE], double from[SIDE][SIDE][SIDE])
{
    for (int i = 1; i < SIDE - 1; i++)
        for (int j = 1; j < SIDE - 1; j++)
            for (int k = 1; k < SIDE - 1; k++)
                to[i][j][k] = 0.88 * from[i][j][k] + 0.02 * (from[i - 1][j][k] + from[i + 1][j][k] + from[i][j - 1][k] +
                                                             from[i][j + 1][k] + from[i][j][k - 1] + from[i][j][k + 1]);
}

static polyad_status simulate(polyad_cp_plan *plan)
{
    for (int i = 1; i < SIDE - 1; i++)
        for (int j = 1; j < SIDE - 1; j++)
            for (int k = 1; k < SIDE - 1; k++)
                fields[0][i][j][k] = 2 * bump(i, j, k, 12) + bump(i, j, k, 18);
    double worst_fit = 1;
    int64_t most_iterations = 0;
    for (int step = 1; step <= STEPS; step++) {
        diffuse(fields[step % 2], fields[(step - 1) % 2]);
        polyad_cp_report report;
        POLYAD_TRY(polyad_cp_plan_run(plan, fields[step % 2], &report));
        /* Here a real program would write the model out, in place of the field. */
        worst_fit = fmin(worst_fit, report.fit);
        if (step > 1 && report.iterations > most_iterations)
            most_iterations = report.iterations;
    }
    printf("%d times smaller, with a fit of at least %.2f, in at most %d iterations a warm step\n",
           SIDE * SIDE * SIDE / (RANK * (3 * SIDE + 1)), floor(100 * worst_fit) / 100, (int)most_iterations);
    return POLYAD_OK;
}

int main(void)
{
    const polyad_tensor field = {.order = 3, .shape = {SIDE, SIDE, SIDE}, .values = fields, .storage = POLYAD_DENSE_C};
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.tolerance = 1e-5;

    polyad_context *context = NULL;
    polyad_cp_model model = {0};
    polyad_cp_plan *plan = NULL;
    bool failed = polyad_context_create(NULL, &context) ||
                  polyad_cp_model_allocate(&model, field.order, field.shape, RANK, POLYAD_F64) ||
                  polyad_cp_plan_create(context, &field, &options, &model, &plan) || simulate(plan);
    if (failed)
        fprintf(stderr, "%s\n", polyad_error_message());
    polyad_cp_plan_destroy(plan);
    polyad_cp_model_free(&model);
    polyad_context_destroy(context);
    return failed;
}
