/* Each row's own normal equations. The sums use the segments, carries and integers[] of mttkrp.cl, and the rank. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it is declared here */
#define FOR_TILE(i) \
    UNROLL \
    for (int i = 0; (i) < SYSTEM_TILE; (i)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define SYSTEM_RANK (arguments.integers[3])
#define SYSTEM_TILES TRIANGLE(SYSTEM_RANK / SYSTEM_TILE + 1)
#define TEAM_SIZE ((int)arguments.steps[ROWS_TEAM])

/* An entry's weight in A. In b and c it is larger by steps[ROWS_IMPLICIT]. */
DEVICE scalar weight_of_value(PARAMETERS, scalar value)
{
    return arguments.steps[ROWS_IMPLICIT] ? (scalar)arguments.reals[0] * (value < 0 ? -value : value) : 1;
}

DEVICE scalar target_of_value(PARAMETERS, scalar value)
{
    return arguments.steps[ROWS_IMPLICIT] ? (scalar)(value > 0) : value;
}

DEVICE scalar target_of_entry(PARAMETERS, GLOBAL const unsigned *entry)
{
    scalar target = target_of_value(PASSED, value_of_entry(PASSED, entry));
    if (arguments.steps[ROWS_OFFSET])
        target -= AT(const scalar, SPARSE_FACTORS, row_of_entry(PASSED, entry, 0), SYSTEM_RANK);
    return target;
}

DEVICE scalar weight_in_row(PARAMETERS, scalar weight, int system_row)
{
    return system_row == SYSTEM_RANK ? weight + (scalar)arguments.steps[ROWS_IMPLICIT] : weight;
}

DEVICE unsigned segment_begin(PARAMETERS, long segment)
{
    return segment ? AT(const unsigned, SPARSE_SEGMENTS, segment - 1, 1) : 0;
}

/* A square of a system that one thread sums in its registers. */
struct system_tile {
    int top, left;
    scalar sums[SYSTEM_TILE * SYSTEM_TILE];
};

DEVICE void begin_tile(struct system_tile *tile, int number)
{
    int band = (int)((sqrt(8.0 * number + 2) - 1) / 2);
    tile->top = band * SYSTEM_TILE;
    tile->left = (number - TRIANGLE(band)) * SYSTEM_TILE;
    FOR_TILE (i)
        FOR_TILE (j)
            tile->sums[i * SYSTEM_TILE + j] = 0;
}

DEVICE void add_to_tile(PARAMETERS, struct system_tile *tile, scalar weight, const scalar *down, const scalar *across)
{
    FOR_TILE (i) {
        scalar weighted = down[i] * weight_in_row(PASSED, weight, tile->top + i);
        FOR_TILE (j)
            tile->sums[i * SYSTEM_TILE + j] += weighted * across[j];
    }
}

DEVICE void clear_system_padding(PARAMETERS, GLOBAL scalar *system)
{
    for (int padding = TRIANGLE(SYSTEM_RANK + 1); padding < COLUMNS(SPARSE_OUT); padding++)
        system[padding] = 0;
}

DEVICE void store_tile(PARAMETERS, const struct system_tile *tile, long segment)
{
    GLOBAL scalar *system = segment_destination(PASSED, segment, tile->top == 0);
    FOR_TILE (i)
        FOR_TILE (j)
            if (tile->top + i <= SYSTEM_RANK && tile->left + j <= tile->top + i)
                system[TRIANGLE(tile->top + i) + tile->left + j] = tile->sums[i * SYSTEM_TILE + j];
    if (tile->top == 0)
        clear_system_padding(PASSED, system);
}

/* Some of an entry's Khatri-Rao row, which has the entry's target after its `rank` elements. */
DEVICE void load_products(PARAMETERS, GLOBAL const unsigned *entry, int factors, int first, scalar *products)
{
    FOR_TILE (i)
        products[i] = first + i == SYSTEM_RANK ? target_of_entry(PASSED, entry) : 1;
    UNROLL
    for (int f = 0; f < factors; f++) {
        GLOBAL const scalar *row = &AT(const scalar, SPARSE_FACTORS + f, row_of_entry(PASSED, entry, f), 0);
        FOR_TILE (i)
            products[i] *= first + i < SYSTEM_RANK ? row[first + i] : 1;
    }
}

DEVICE void sum_tile(PARAMETERS, long segment, int factors, struct system_tile *tile)
{
    unsigned end = segment_begin(PASSED, segment + 1);
    for (unsigned e = segment_begin(PASSED, segment); e < end; e++) {
        GLOBAL const unsigned *entry = &AT(const unsigned, SPARSE_ENTRIES, (long)e, 0);
        scalar down[SYSTEM_TILE];
        scalar across[SYSTEM_TILE];
        load_products(PASSED, entry, factors, tile->top, down);
        load_products(PASSED, entry, factors, tile->left, across);
        add_to_tile(PASSED, tile, weight_of_value(PASSED, value_of_entry(PASSED, entry)), down, across);
    }
}

/* A team for each segment, whose threads share out the tiles of its triangle. Rows without entries are left alone. */
KERNEL(row_systems)
{
    long segment = THREAD / TEAM_SIZE;
    if (segment >= ROWS(SPARSE_SEGMENTS))
        return;
    int factors = arguments.operand_count - SPARSE_FACTORS;
    for (int number = (int)(THREAD % TEAM_SIZE); number < SYSTEM_TILES; number += TEAM_SIZE) {
        struct system_tile tile;
        begin_tile(&tile, number);
        if (factors == 1)
            sum_tile(PASSED, segment, 1, &tile);
        else if (factors == 2)
            sum_tile(PASSED, segment, 2, &tile);
        else
            sum_tile(PASSED, segment, factors, &tile);
        store_tile(PASSED, &tile, segment);
    }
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
