#include "bench/qr_stream.h"

#include <cblas.h>
#include <math.h>
#include <sys/param.h>
#include <time.h>

#define LEAST_PUSH_SECONDS 1e-3
#define TOTAL_SECONDS 0.3

static double *random_matrix(int64_t elements)
{
    double *matrix = NULL;
    require(polyad_allocate(&matrix, elements, sizeof *matrix, "a stream"));
    for (int64_t i = 0; i < elements; i++)
        matrix[i] = drand48() - 0.5;
    return matrix;
}

void make_stream(struct workload *workload)
{
    int width = workload->columns * (workload->is_complex ? 2 : 1);
    int inner = workload->rank == workload->columns ? width : workload->rank;
    double *weights = random_matrix(workload->rows * inner), *basis = random_matrix(inner * width);
    require(polyad_allocate(&workload->elements, workload->rows * width, sizeof(double), "a stream"));
    openblas_set_num_threads(1);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)workload->rows, width, inner, 1, weights, inner, basis,
                width, 0, workload->elements, width);
    polyad_free(weights);
    polyad_free(basis);
}

polyad_qr_options options_for(const struct workload *workload)
{
    polyad_qr_options options;
    polyad_qr_options_init(&options);
    options.columns = workload->columns;
    options.window = workload->window;
    options.is_complex = workload->is_complex;
    return options;
}

/* Goes round and round the workload's rows. */
static void push_rows(polyad_qr_stream *stream, const struct workload *workload, int64_t *next, int64_t count)
{
    for (int64_t piece = 0; count > 0; count -= piece, *next = (*next + piece) % workload->rows) {
        piece = MIN(count, workload->rows - *next);
        require(polyad_qr_push(stream, workload->elements + *next * workload->columns * (workload->is_complex ? 2 : 1),
                               NULL, piece));
    }
}

static polyad_status count_windows(void *user, const polyad_qr_batch *batch)
{
    *(int64_t *)user += batch->count;
    return POLYAD_OK;
}

/* Work on the calling thread alone is timed by that thread's clock, which stops while others have the core. */
static double now(const polyad_placement *placement)
{
    struct timespec time;
    clock_gettime(placement->workers == 1 && !placement->gpus ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

struct timing time_polyad(polyad_context *context, const struct workload *workload, const polyad_qr_options *options)
{
    polyad_qr_plan *plan = NULL;
    polyad_qr_stream *stream = NULL;
    int64_t next = 0, windows = 0;
    require(polyad_qr_plan_create(context, options, &plan));
    require(polyad_qr_stream_create(plan, &(polyad_qr_receiver){.receive_batch = count_windows, .user = &windows},
                                    &stream));
    struct timing timing = {INFINITY, *polyad_qr_plan_report(plan)};
    int64_t batch_rows = timing.report.latency + options->stride;
    push_rows(stream, workload, &next, options->window + 4 * batch_rows);
    for (double end = polyad_clock() + TOTAL_SECONDS; polyad_clock() < end;) {
        double start = now(&timing.report.placement);
        for (windows = 0; !windows || now(&timing.report.placement) - start < LEAST_PUSH_SECONDS;)
            push_rows(stream, workload, &next, batch_rows);
        timing.seconds = fmin(timing.seconds, (now(&timing.report.placement) - start) / (double)windows);
    }
    polyad_qr_stream_destroy(stream);
    polyad_qr_plan_destroy(plan);
    return timing;
}
