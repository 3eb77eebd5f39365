/* Past the end, the last is read again and its result dropped, which keeps tests out of the inner loops. */
DEVICE long clamped(long index, long count)
{
    return index < count ? index : count - 1;
}

/* (out, a, b): a thread for a few rows of one column. */
KERNEL(gemm)
{
    long first = THREAD / COLUMNS(0) * GEMM_THREAD_ROWS;
    int column = (int)(THREAD % COLUMNS(0));
    if (first >= ROWS(0))
        return;
    scalar sums[GEMM_THREAD_ROWS] = {0};
    for (int k = 0; k < ROWS(2); k++) {
        scalar b = AT(const scalar, 2, k, column);
        UNROLL
        for (int i = 0; i < GEMM_THREAD_ROWS; i++)
            sums[i] += AT(const scalar, 1, clamped(first + i, ROWS(0)), k) * b;
    }
    UNROLL
    for (int i = 0; i < GEMM_THREAD_ROWS; i++)
        if (first + i < ROWS(0))
            AT(scalar, 0, first + i, column) = sums[i];
}

/* Adds the products over some rows of a, which are few enough to be summed in the working precision. */
DEVICE void add_gram_run(PARAMETERS, long begin, long end, int row, int column, double *totals)
{
    scalar sums[GRAM_TILE * GRAM_TILE] = {0};
    for (long k = begin; k < end; k++) {
        UNROLL
        for (int t = 0; t < GRAM_TILE * GRAM_TILE; t++)
            sums[t] += AT(const scalar, 1, k, clamped(row + t / GRAM_TILE, COLUMNS(1))) *
                       AT(const scalar, 1, k, clamped(column + t % GRAM_TILE, COLUMNS(1)));
    }
    UNROLL
    for (int t = 0; t < GRAM_TILE * GRAM_TILE; t++)
        totals[t] += sums[t];
}

/* (parts, a): a thread for a square tile of one part. A part has integers[0] rows, and sums integers[1] rows of a. */
KERNEL(gram)
{
    const int run = 64;
    int rank = arguments.integers[0];
    int across = (COLUMNS(0) + GRAM_TILE - 1) / GRAM_TILE;
    int down = (rank + GRAM_TILE - 1) / GRAM_TILE;
    long part = THREAD / (across * down);
    int row = (int)(THREAD / across % down) * GRAM_TILE;
    int column = (int)(THREAD % across) * GRAM_TILE;
    if (part * rank >= ROWS(0))
        return;
    long end = clamped((part + 1) * arguments.integers[1], ROWS(1) + 1);
    double totals[GRAM_TILE * GRAM_TILE] = {0};
    for (long k = part * arguments.integers[1]; column <= row && k < end; k += run)
        add_gram_run(PASSED, k, clamped(k + run, end + 1), row, column, totals);
    UNROLL
    for (int t = 0; t < GRAM_TILE * GRAM_TILE; t++)
        if (row + t / GRAM_TILE < rank && column + t % GRAM_TILE < COLUMNS(0))
            AT(double, 0, part *rank + row + t / GRAM_TILE, column + t % GRAM_TILE) = totals[t];
}

/* (parts, a, b): a thread for one column of one part, which sums integers[1] rows. */
KERNEL(column_dots)
{
    long part = THREAD / COLUMNS(0);
    int column = (int)(THREAD % COLUMNS(0));
    if (part >= ROWS(0))
        return;
    long end = clamped((part + 1) * arguments.integers[1], ROWS(1) + 1);
    double total = 0;
    for (long k = part * arguments.integers[1]; k < end; k++)
        total += AT(const scalar, 1, k, column) * AT(const scalar, 2, k, column);
    AT(double, 0, part, column) = total;
}
