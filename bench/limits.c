/* limits [--threads N]: the f64 flops, and the bytes from memory, that one core gets a second while all are busy. */
#include "bench/words.h"

#include <math.h>
#include <string.h>

enum {
    CHAINS = 12, /* enough to hide the latency of a multiply-add, and few enough for 16 registers */
    STEPS = 1 << 24,
    STREAMS = 4, /* one alone does not keep a core's prefetchers busy */
    STREAMED_BYTES = 1 << 30,
    REPEATS = 10
};

struct loops {
    int lanes;
    double (*multiply_add)(double x);
    double (*sum)(const void *memory, int64_t bytes);
};

#define WIDTH 16
#define LOOP(name) name##_baseline
#define TARGET
#include "bench/limits_loops.h"

#ifdef __x86_64__
#define WIDTH 32
#define LOOP(name) name##_avx2
#define TARGET __attribute__((target("avx2,fma")))
#include "bench/limits_loops.h"

#define WIDTH 64
#define LOOP(name) name##_avx512
#define TARGET __attribute__((target("avx512f")))
#include "bench/limits_loops.h"
#endif

static const struct loops *widest_loops(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return &loops_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &loops_avx2;
#endif
    return &loops_baseline;
}

struct shares {
    char *memory;
    int64_t bytes; /* of each core */
};

static polyad_status checked(double result)
{
    return isfinite(result) ? POLYAD_OK : polyad_fail(POLYAD_ERROR_NUMERIC, "a loop has gone wrong");
}

static polyad_status compute(void *unused, int64_t core)
{
    (void)unused;
    return checked(widest_loops()->multiply_add(1 / (2.0 + (double)core)));
}

static polyad_status touch(void *argument, int64_t core)
{
    const struct shares *shares = argument;
    memset(shares->memory + core * shares->bytes, 1, (size_t)shares->bytes);
    return POLYAD_OK;
}

static polyad_status stream(void *argument, int64_t core)
{
    const struct shares *shares = argument;
    return checked(widest_loops()->sum(shares->memory + core * shares->bytes, shares->bytes));
}

static double least_seconds(polyad_context *context, polyad_job *job, struct shares *shares, int repeats)
{
    double least = INFINITY;
    for (int repeat = 0; repeat < repeats; repeat++) {
        double began = polyad_clock();
        require(polyad_for_each(context, "limit", polyad_context_threads(context), STREAMED_BYTES, job, shares));
        least = fmin(least, polyad_clock() - began);
    }
    return least;
}

int main(int argc, char **argv)
{
    (void)argc;
    const int page = 4096;
    polyad_context *context = context_for(argv);
    struct shares shares = {NULL, STREAMED_BYTES / polyad_context_threads(context) / page * page};
    require(polyad_allocate(&shares.memory, STREAMED_BYTES, 1, "the memory to stream"));
    least_seconds(context, touch, &shares, 1);
    double flops = 2.0 * CHAINS * STEPS * widest_loops()->lanes / least_seconds(context, compute, NULL, REPEATS);
    double bytes = (double)shares.bytes / least_seconds(context, stream, &shares, REPEATS);
    printf("{\"flops\": %g, \"bytes\": %g}\n", flops, bytes);
    polyad_free(shares.memory);
    polyad_context_destroy(context);
    return EXIT_SUCCESS;
}
