/*
 * A contraction's operands are (parts, input, factor), and `steps` has its width, outer stride and inner stride. Each
 * part has integers[0] terms of the sums of all steps[3] rows. With one part, that is the result.
 */
DEVICE long first_item_of(PARAMETERS, long row)
{
    return row / arguments.steps[0] * arguments.steps[1] + row % arguments.steps[0];
}

DEVICE long end_of_part(PARAMETERS, long part)
{
    long end = (part + 1) * arguments.integers[0];
    return end < ROWS(2) ? end : ROWS(2);
}

/* integers[1] says whether the tensor is in f32, and reals[0] is its scale. */
DEVICE scalar scaled_value(PARAMETERS, long item)
{
    double value = arguments.integers[1] ? (double)((GLOBAL const float *)BYTES(1))[item]
                                         : ((GLOBAL const double *)BYTES(1))[item];
    return (scalar)(value * arguments.reals[0]);
}

/*
 * A group for a tile of one part, and a thread for a few of its rows and columns. The next terms are on their way into
 * registers while these are multiplied. Neighbouring threads load neighbouring values, whichever index that takes.
 */
KERNEL(partial_mttkrp)
{
    SHARED scalar values[DENSE_TERMS][DENSE_TILE_ROWS + 1];
    SHARED scalar weights[DENSE_TERMS][DENSE_TILE_COLUMNS];
    const long rows = arguments.steps[3];
    const int across = (COLUMNS(0) + DENSE_TILE_COLUMNS - 1) / DENSE_TILE_COLUMNS;
    const long down = (rows + DENSE_TILE_ROWS - 1) / DENSE_TILE_ROWS;
    const int first_column = (int)(GROUP % across) * DENSE_TILE_COLUMNS;
    const long first_row = GROUP / across % down * DENSE_TILE_ROWS;
    const long part = GROUP / across / down;
    const long begin = part * arguments.integers[0];
    const long end = end_of_part(PASSED, part);
    const int row_in_tile = IN_GROUP / DENSE_THREADS_ACROSS;
    const int column_in_tile = IN_GROUP % DENSE_THREADS_ACROSS;

    int load_rows[DENSE_LOADS];
    int load_terms[DENSE_LOADS];
    long items[DENSE_LOADS];
    UNROLL
    for (int i = 0; i < DENSE_LOADS; i++) {
        int place = IN_GROUP + i * GROUP_SIZE;
        load_rows[i] = arguments.steps[2] < DENSE_TERMS ? place / DENSE_TERMS : place % DENSE_TILE_ROWS;
        load_terms[i] = arguments.steps[2] < DENSE_TERMS ? place % DENSE_TERMS : place / DENSE_TILE_ROWS;
        items[i] = first_item_of(PASSED, first_row + load_rows[i] < rows ? first_row + load_rows[i] : rows - 1);
    }

    scalar sums[DENSE_THREAD_SIDE * DENSE_THREAD_SIDE] = {0};
    for (long next = begin; next < end + DENSE_TERMS; next += DENSE_TERMS) {
        scalar loaded[DENSE_LOADS];
        UNROLL
        for (int i = 0; i < DENSE_LOADS; i++)
            loaded[i] = next + load_terms[i] < end
                            ? scaled_value(PASSED, items[i] + (next + load_terms[i]) * arguments.steps[2])
                            : 0;
        long weight_term = next + IN_GROUP / DENSE_TILE_COLUMNS;
        int weight_column = first_column + IN_GROUP % DENSE_TILE_COLUMNS;
        scalar weight =
            weight_term < end && weight_column < COLUMNS(0) ? AT(const scalar, 2, weight_term, weight_column) : 0;
        if (next > begin) {
            UNROLL
            for (int k = 0; k < DENSE_TERMS; k++) {
                UNROLL
                for (int t = 0; t < DENSE_THREAD_SIDE * DENSE_THREAD_SIDE; t++)
                    sums[t] += values[k][row_in_tile + t / DENSE_THREAD_SIDE * DENSE_THREADS_DOWN] *
                               weights[k][column_in_tile + t % DENSE_THREAD_SIDE * DENSE_THREADS_ACROSS];
            }
        }
        BARRIER();
        UNROLL
        for (int i = 0; i < DENSE_LOADS; i++)
            values[load_terms[i]][load_rows[i]] = loaded[i];
        weights[IN_GROUP / DENSE_TILE_COLUMNS][IN_GROUP % DENSE_TILE_COLUMNS] = weight;
        BARRIER();
    }

    UNROLL
    for (int t = 0; t < DENSE_THREAD_SIDE * DENSE_THREAD_SIDE; t++) {
        long row = first_row + row_in_tile + t / DENSE_THREAD_SIDE * DENSE_THREADS_DOWN;
        int column = first_column + column_in_tile + t % DENSE_THREAD_SIDE * DENSE_THREADS_ACROSS;
        if (row < rows && column < COLUMNS(0))
            AT(scalar, 0, (part * rows) + row, column) = sums[t];
    }
}

/* A thread for an element of one part. */
KERNEL(multi_ttv)
{
    long row = THREAD / COLUMNS(0);
    int column = (int)(THREAD % COLUMNS(0));
    if (row >= ROWS(0))
        return;
    long part = row / arguments.steps[3];
    long item = first_item_of(PASSED, row % arguments.steps[3]);
    long end = end_of_part(PASSED, part);
    scalar sum = 0;
    UNROLL_FOUR
    for (long k = part * arguments.integers[0]; k < end; k++)
        sum += AT(const scalar, 1, item + k * arguments.steps[2], column) * AT(const scalar, 2, k, column);
    AT(scalar, 0, row, column) = sum;
}

/* (total, parts): a thread for an element, where the parts are too few for the kernel `sum` to share them out. */
KERNEL(sum_few)
{
    long row = THREAD / COLUMNS(0);
    int column = (int)(THREAD % COLUMNS(0));
    if (row >= ROWS(0))
        return;
    scalar total = 0;
    UNROLL_FOUR
    for (long i = row; i < ROWS(1); i += ROWS(0))
        total += AT(const scalar, 1, i, column);
    AT(scalar, 0, row, column) = total;
}

/* (out, a, b): a thread for an element. */
KERNEL(khatri_rao)
{
    long row = THREAD / COLUMNS(0);
    int column = (int)(THREAD % COLUMNS(0));
    if (row < ROWS(0))
        AT(scalar, 0, row, column) =
            AT(const scalar, 1, row / ROWS(2), column) * AT(const scalar, 2, row % ROWS(2), column);
}
