/*
 * Nulls a moving jammer. A line of antennas hears noise and a jammer 50 dB above it. For each window of snapshots,
 * polyad gives the weights that pass the target's direction and as little else as they can.
 *
 *     cc jammer.c $(pkg-config --cflags --libs polyad) -lm
 */
#include <polyad/qr.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define ANTENNAS 8
#define WINDOW 64
#define SNAPSHOTS 2000
#define TARGET_ANGLE 0.2
#define JAMMER_AMPLITUDE 316.0

struct score {
    long windows;
    double worst_jammer_gain; /* as a share of the target's */
};

/* What one antenna hears of a unit wave from an angle, in radians, if they are half a wavelength apart. */
static double complex response(int antenna, double angle)
{
    return cexp(I * acos(-1) * antenna * sin(angle));
}

static double jammer_angle(int64_t snapshot)
{
    return -0.6 + 1e-5 * (double)snapshot;
}

/* A fixed sequence, with a power of 1. */
static double complex random_phase(void)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1;
    return cexp(2 * I * acos(-1) * ldexp((double)(state >> 11), -53));
}

/* The beam's output is a snapshot times the weights. */
static double gain(const double complex *weights, double angle)
{
    double complex sum = 0;
    for (int antenna = 0; antenna < ANTENNAS; antenna++)
        sum += response(antenna, angle) * weights[antenna];
    return cabs(sum);
}

static polyad_status on_window(void *user, const polyad_qr_window *window)
{
    struct score *score = user;
    double next_angle = jammer_angle(window->index + WINDOW);
    double jammer_gain = gain(window->weights, next_angle) / gain(window->weights, TARGET_ANGLE);
    score->windows++;
    score->worst_jammer_gain = fmax(score->worst_jammer_gain, jammer_gain);
    return POLYAD_OK;
}

static polyad_status listen(polyad_qr_stream *stream)
{
    for (int64_t t = 0; t < SNAPSHOTS; t++) {
        double complex snapshot[ANTENNAS], jammer = JAMMER_AMPLITUDE * random_phase();
        for (int antenna = 0; antenna < ANTENNAS; antenna++)
            snapshot[antenna] = jammer * response(antenna, jammer_angle(t)) + random_phase();
        POLYAD_TRY(polyad_qr_push(stream, snapshot, NULL, 1));
    }
    return polyad_qr_finish(stream);
}

static polyad_status make_plan(polyad_context *context, polyad_qr_plan **plan)
{
    double complex steering[ANTENNAS];
    for (int antenna = 0; antenna < ANTENNAS; antenna++)
        steering[antenna] = conj(response(antenna, TARGET_ANGLE));
    polyad_qr_options options;
    polyad_qr_options_init(&options);
    options.columns = ANTENNAS;
    options.window = WINDOW;
    options.is_complex = true;
    options.steering_count = 1;
    options.steering = steering;
    options.loading = WINDOW; /* as much again as the noise, which steadies the sidelobes */
    options.max_latency = 15; /* snapshots */
    return polyad_qr_plan_create(context, &options, plan);
}

int main(void)
{
    struct score score = {0};
    polyad_qr_receiver receiver = {.receive = on_window, .user = &score};
    polyad_context *context = NULL;
    polyad_qr_plan *plan = NULL;
    polyad_qr_stream *stream = NULL;
    bool failed = polyad_context_create(NULL, &context) || make_plan(context, &plan) ||
                  polyad_qr_stream_create(plan, &receiver, &stream) || listen(stream);
    if (failed)
        fprintf(stderr, "%s\n", polyad_error_message());
    else
        printf("%ld windows: the jammer is at least %.0f dB below the target\n", score.windows,
               floor(-20 * log10(score.worst_jammer_gain)));
    polyad_qr_stream_destroy(stream);
    polyad_qr_plan_destroy(plan);
    polyad_context_destroy(context);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
