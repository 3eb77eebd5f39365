#include "bench/qr_stream.h"

#include <math.h>
#include <sys/param.h>
#include <time.h>

#define LEAST_PUSH_SECONDS 1e-3
#define TOTAL_SECONDS 0.2

static polyad_qr_options options_in(char **words)
{
    static const char *const methods[] = {"auto", "tree", "block", "gram", "plain", NULL};
    polyad_qr_options options;
    polyad_qr_options_init(&options);
    options.window = (int64_t)number_after(words, "--window", 0);
    options.stride = (int64_t)number_after(words, "--stride", 1);
    options.type = precision_in(words, POLYAD_F64);
    options.pivot = has_word(words, "--pivot");
    options.recompute_norms = has_word(words, "--recompute-norms");
    options.method = (polyad_qr_method)choice_after(words, "--method", methods);
    options.shared_windows = (int64_t)number_after(words, "--shared", 0);
    options.max_latency = (int64_t)number_after(words, "--latency", -1);
    return options;
}

static char *read_and_close(polyad_row_file *file, const struct workload *workload)
{
    char *elements = NULL;
    require(polyad_allocate(&elements, workload->rows * file->columns, (size_t)workload->element_bytes, "a stream"));
    require(polyad_row_file_read(file, workload->rows, workload->options.type, workload->options.is_complex, elements));
    polyad_row_file_close(file);
    return elements;
}

struct workload read_workload(char **words)
{
    polyad_row_file file;
    require(polyad_row_file_open(words[0], &file));
    struct workload workload = {.options = options_in(words), .rows = file.rows};
    workload.options.columns = file.columns;
    workload.options.is_complex = file.is_complex;
    workload.element_bytes = (int64_t)polyad_type_size(workload.options.type) * (file.is_complex ? 2 : 1);
    workload.elements = read_and_close(&file, &workload);
    if (has_word(words, "--rhs")) {
        require(polyad_row_file_open(word_after(words, "--rhs", ""), &file));
        workload.options.right_hand_sides = file.columns;
        workload.sides = read_and_close(&file, &workload);
    }
    return workload;
}

void free_workload(struct workload *workload)
{
    polyad_free(workload->elements);
    polyad_free(workload->sides);
}

const char *row_of(const struct workload *workload, int64_t row)
{
    return workload->elements + row * workload->options.columns * workload->element_bytes;
}

const char *sides_of(const struct workload *workload, int64_t row)
{
    return workload->sides ? workload->sides + row * workload->options.right_hand_sides * workload->element_bytes
                           : NULL;
}

/* Goes round and round the workload's rows. */
static void push_rows(polyad_qr_stream *stream, const struct workload *workload, int64_t *next, int64_t count)
{
    for (int64_t piece = 0; count > 0; count -= piece, *next = (*next + piece) % workload->rows) {
        piece = MIN(count, workload->rows - *next);
        require(polyad_qr_push(stream, row_of(workload, *next), sides_of(workload, *next), piece));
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

struct timing time_polyad(polyad_context *context, const struct workload *workload)
{
    const polyad_qr_options *options = &workload->options;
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
