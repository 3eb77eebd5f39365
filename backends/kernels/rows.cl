/* Each row's own normal equations. The sums use the segments, carries and integers[] of mttkrp.cl. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it is declared here */
#define FOR_TILE(i) \
    UNROLL \
    for (int i = 0; (i) < SYSTEM_TILE; (i)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Some of an entry's Khatri-Rao row, which has the entry's value after its `rank` elements. */
DEVICE void load_products(PARAMETERS, GLOBAL const unsigned *entry, int factors, int first, scalar *products)
{
    int rank = arguments.integers[3];
    FOR_TILE (i)
        products[i] = first + i == rank ? value_of_entry(PASSED, entry) : 1;
    UNROLL
    for (int f = 0; f < factors; f++) {
        GLOBAL const scalar *row = &AT(const scalar, SPARSE_FACTORS + f, row_of_entry(PASSED, entry, f), 0);
        FOR_TILE (i)
            products[i] *= first + i < rank ? row[first + i] : 1;
    }
}

DEVICE void sum_tile(PARAMETERS, long segment, int factors, int top, int left, scalar *sums)
{
    unsigned end = AT(const unsigned, SPARSE_SEGMENTS, segment, 1);
    for (unsigned e = segment ? AT(const unsigned, SPARSE_SEGMENTS, segment - 1, 1) : 0; e < end; e++) {
        scalar down[SYSTEM_TILE];
        scalar across[SYSTEM_TILE];
        load_products(PASSED, &AT(const unsigned, SPARSE_ENTRIES, (long)e, 0), factors, top, down);
        load_products(PASSED, &AT(const unsigned, SPARSE_ENTRIES, (long)e, 0), factors, left, across);
        FOR_TILE (i)
            FOR_TILE (j)
                sums[i * SYSTEM_TILE + j] += down[i] * across[j];
    }
}

/* A thread for each tile of each segment's triangle. integers[3] is the rank. Rows without entries are left alone. */
KERNEL(row_systems)
{
    int rank = arguments.integers[3];
    int side = rank / SYSTEM_TILE + 1;
    int tiles = side * (side + 1) / 2;
    long segment = THREAD / tiles;
    int tile = (int)(THREAD % tiles);
    if (segment >= ROWS(SPARSE_SEGMENTS))
        return;
    int band = (int)((sqrt(8.0 * tile + 2) - 1) / 2);
    int top = band * SYSTEM_TILE;
    int left = (tile - band * (band + 1) / 2) * SYSTEM_TILE;

    scalar sums[SYSTEM_TILE * SYSTEM_TILE] = {0};
    int factors = arguments.operand_count - SPARSE_FACTORS;
    if (factors == 1)
        sum_tile(PASSED, segment, 1, top, left, sums);
    else if (factors == 2)
        sum_tile(PASSED, segment, 2, top, left, sums);
    else
        sum_tile(PASSED, segment, factors, top, left, sums);

    GLOBAL scalar *system = segment_destination(PASSED, segment, tile == 0);
    FOR_TILE (i)
        FOR_TILE (j)
            if (top + i <= rank && left + j <= top + i && left + j < rank)
                system[(top + i) * (top + i + 1) / 2 + left + j] = sums[i * SYSTEM_TILE + j];
    for (int padding = rank * (rank + 3) / 2 + tile; padding < COLUMNS(SPARSE_OUT); padding += tiles)
        system[padding] = 0;
}

/*
 * A thread for each row of ROWS_EXPLAINED, which gets the sum over the rows that it solves. integers[] are the rank and
 * whether it is non-negative; reals[] are l1, l2 and the least value.
 */
KERNEL(row_solve)
{
    if (THREAD >= ROWS(ROWS_EXPLAINED))
        return;
    struct row_problem problem;
    problem.rank = arguments.integers[0];
    problem.nonnegative = arguments.integers[1];
    problem.l1 = arguments.reals[0];
    problem.l2 = arguments.reals[1] + AT(const double, ROWS_STEERING, 0, 1);
    problem.least_value = arguments.reals[2];
    problem.relaxation = AT(const double, ROWS_STEERING, 0, 0);
    problem.to_solver = &AT(const double, ROWS_TO_SOLVER, 0, 0);
    problem.of_mttkrp = &AT(const double, ROWS_OF_MTTKRP, 0, 0);
    problem.from_solver = &AT(const double, ROWS_FROM_SOLVER, 0, 0);
    struct row_state row = row_state_in(&AT(double, ROWS_ROOMS, THREAD / ROW_LANES, THREAD % ROW_LANES), problem);
    double explained = 0;
    for (long i = THREAD; i < ROWS(ROWS_FACTOR); i += ROWS(ROWS_EXPLAINED))
        explained += row_update(&row, &AT(scalar, ROWS_FACTOR, i, 0), &AT(const scalar, ROWS_SYSTEMS, i, 0));
    AT(double, ROWS_EXPLAINED, THREAD, 0) = explained;
}
