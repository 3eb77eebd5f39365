#include "tests/qr/cases.h"

#include <stdlib.h>
#include <sys/param.h>

polyad_qr_options options_of(int64_t columns, int64_t window)
{
    polyad_qr_options options;
    polyad_qr_options_init(&options);
    options.columns = columns;
    options.window = window;
    return options;
}

static double complex rounded(const polyad_qr_options *options, double complex value)
{
    return options->type == POLYAD_F32 ? (float complex)value : value;
}

static double complex *random_elements(const polyad_qr_options *options, int64_t count)
{
    double complex *elements = calloc((size_t)count + 1, sizeof *elements);
    for (int64_t i = 0; i < count; i++) {
        double re = random_real() - 0.5, im = options->is_complex ? random_real() - 0.5 : 0;
        elements[i] = rounded(options, re + im * I);
    }
    return elements;
}

struct trial new_trial(polyad_qr_options options, int64_t rows)
{
    struct trial trial = {.options = options, .rows = rows, .verified_every = 1};
    trial.stream = calloc((size_t)(rows * options.columns), sizeof *trial.stream);
    trial.ranks = calloc((size_t)rows, sizeof *trial.ranks);
    trial.last_r = calloc((size_t)(options.columns * options.columns), sizeof *trial.last_r);
    trial.sides = random_elements(&options, rows * options.right_hand_sides);
    trial.steering = random_elements(&options, options.steering_count * options.columns);
    return trial;
}

void free_trial(struct trial *trial)
{
    free(trial->stream);
    free(trial->sides);
    free(trial->steering);
    free(trial->ranks);
    free(trial->last_r);
}

void fill_stream(struct trial *trial, int64_t first, int64_t rank, double scale)
{
    int64_t size = trial->options.columns;
    double complex *basis = random_elements(&trial->options, rank * size);
    double complex *weights = random_elements(&trial->options, trial->rows * rank);
    for (int64_t i = first * size; i < trial->rows * size; i++) {
        double complex sum = rank == size ? weights[i] : 0;
        for (int64_t k = 0; rank < size && k < rank; k++)
            sum += weights[i / size * rank + k] * basis[k * size + i % size];
        trial->stream[i] = rounded(&trial->options, sum * scale);
    }
    free(basis);
    free(weights);
}

void copy_stream(struct trial *trial, const double *rows, double scale)
{
    for (int64_t i = 0; i < trial->rows * trial->options.columns; i++)
        trial->stream[i] = rounded(&trial->options, rows[i] * scale);
}

/* As the library takes them. */
static char *packed(const polyad_qr_options *options, const double complex *elements, int64_t count)
{
    int parts = options->is_complex ? 2 : 1;
    void *scalars = calloc((size_t)(count * parts) + 1, polyad_type_size(options->type));
    for (int64_t i = 0; i < count * parts; i++) {
        double value = i % parts ? cimag(elements[i / parts]) : creal(elements[i / parts]);
        if (options->type == POLYAD_F32)
            ((float *)scalars)[i] = (float)value;
        else
            ((double *)scalars)[i] = value;
    }
    return scalars;
}

static polyad_status on_window(void *user, const polyad_qr_window *window)
{
    struct trial *trial = user;
    if (window->index != trial->windows++)
        return polyad_fail(POLYAD_ERROR_INPUT, "window %ld is out of order", (long)window->index);
    trial->ranks[window->index] = window->rank;
    trial->non_finite += !window->finite;
    const polyad_qr_options *options = &trial->options;
    bool is_last = (window->index + 1) * options->stride + options->window > trial->rows;
    for (int64_t i = 0, size = options->columns; is_last && i < size * size; i++)
        trial->last_r[i] = element_in(options, window->r, i / size * window->r_stride + i % size);
    if (trial->verified_every && window->index % trial->verified_every == 0)
        assert_agrees_with_lapack(trial, window);
    return POLYAD_OK;
}

static void push_pieces(const struct trial *trial, polyad_qr_stream *stream)
{
    const polyad_qr_options *options = &trial->options;
    int64_t bytes = (int64_t)polyad_type_size(options->type) * (options->is_complex ? 2 : 1);
    char *rows = packed(options, trial->stream, trial->rows * options->columns);
    char *sides = packed(options, trial->sides, trial->rows * options->right_hand_sides);
    for (int64_t done = 0, count = 0; done < trial->rows; done += count) {
        count = 1 + random_below(MIN(trial->rows - done, 1 + trial->rows / 3));
        assert_ok(polyad_qr_push(stream, rows + done * options->columns * bytes,
                                 options->right_hand_sides ? sides + done * options->right_hand_sides * bytes : NULL,
                                 count));
        if (random_below(8) == 0)
            assert_ok(polyad_qr_flush(stream));
    }
    free(rows);
    free(sides);
}

void run_trial(polyad_context *context, struct trial *trial)
{
    polyad_qr_options options = trial->options;
    char *steering = packed(&options, trial->steering, options.steering_count * options.columns);
    options.steering = steering;
    polyad_qr_plan *plan = NULL;
    polyad_qr_stream *stream = NULL;
    assert_ok(polyad_qr_plan_create(context, &options, &plan));
    free(steering);
    trial->report = *polyad_qr_plan_report(plan);
    trial->windows = trial->non_finite = 0;
    assert_ok(polyad_qr_stream_create(plan, &(polyad_qr_receiver){.receive = on_window, .user = trial}, &stream));
    push_pieces(trial, stream);
    assert_ok(polyad_qr_finish(stream));
    ck_assert_int_eq(trial->windows, (trial->rows - options.window) / options.stride + 1);
    polyad_qr_stream_destroy(stream);
    polyad_qr_plan_destroy(plan);
}

static polyad_qr_options random_options(polyad_qr_method method, polyad_type type)
{
    polyad_qr_options options = options_of(1 + random_below(random_below(3) ? 9 : 36), 1);
    options.window += random_below(4 * options.columns + 8);
    options.stride += random_below(2) ? 0 : random_below(random_below(4) ? 4 : 2 * options.window);
    options.method = method;
    options.type = type;
    options.is_complex = random_below(2);
    options.pivot = random_below(2);
    options.recompute_norms = random_below(2);
    options.with_q = method != POLYAD_QR_GRAM && random_below(3) == 0;
    options.loading = !options.with_q && random_below(6) == 0 ? 0.25 : 0;
    options.right_hand_sides = random_below(3);
    options.steering_count = random_below(3);
    options.shared_windows = random_below(2) ? 0 : random_below(20);
    options.adapted_windows = random_below(2) ? 0 : random_below(12);
    options.max_latency = random_below(2) ? -1 : random_below(10);
    options.rank_tolerance = type == POLYAD_F32 ? 1e-4 : 1e-6;
    if (method == POLYAD_QR_GRAM && type == POLYAD_F32)
        options.rank_tolerance = 1e-2;
    if (random_below(3) == 0) {
        options.noise_floor = options.rank_tolerance;
        options.rank_tolerance = -1;
    }
    return options;
}

void run_random_trial(polyad_context *context, polyad_qr_method method, polyad_type type)
{
    polyad_qr_options options = random_options(method, type);
    options.stream_rows = options.window + options.stride * random_below(40) + random_below(3);
    struct trial trial = new_trial(options, options.stream_rows);
    for (int64_t first = 0; first < trial.rows; first += 1 + random_below(2 * options.window + options.stride))
        fill_stream(&trial, first, random_below(2) ? options.columns : random_below(options.columns), 1);
    run_trial(context, &trial);
    free_trial(&trial);
}
