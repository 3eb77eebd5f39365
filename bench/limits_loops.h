/* limits.c includes this once for each width of vector, with WIDTH in bytes, LOOP and TARGET defined. */
typedef double LOOP(vector) __attribute__((vector_size(WIDTH)));

TARGET static double LOOP(total)(const LOOP(vector) * vectors, int count)
{
    double total = 0;
    for (int i = 0; i < count; i++)
        for (int lane = 0; lane < WIDTH / (int)sizeof(double); lane++)
            total += vectors[i][lane];
    return total;
}

TARGET static double LOOP(multiply_add)(double x)
{
    LOOP(vector) sums[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++)
        sums[chain] = (LOOP(vector)){0} + (double)chain;
    for (int step = 0; step < STEPS; step++)
#pragma GCC unroll 12
        for (int chain = 0; chain < CHAINS; chain++)
            sums[chain] = sums[chain] * x + x;
    return LOOP(total)(sums, CHAINS);
}

TARGET static double LOOP(sum)(const void *memory, int64_t bytes)
{
    const LOOP(vector) *vectors = memory;
    int64_t length = bytes / WIDTH / STREAMS;
    LOOP(vector) sums[STREAMS] = {0};
    for (int64_t i = 0; i < length; i++)
#pragma GCC unroll 4
        for (int stream = 0; stream < STREAMS; stream++)
            sums[stream] += vectors[stream * length + i];
    return LOOP(total)(sums, STREAMS);
}

static const struct loops LOOP(loops) = {WIDTH / sizeof(double), LOOP(multiply_add), LOOP(sum)};

#undef WIDTH
#undef LOOP
#undef TARGET
