/*
 * The quick way to solve rows' normal equations: Cholesky's method without roots or pivoting, in the systems' own
 * precision. It has no branch on a value, so it solves a row in each lane of a CPU's vector, or in each thread of a
 * GPU. Where its pivots show that it cannot be trusted, row_method.cl takes the row.
 *
 * b and c are a last row of the triangle, so factoring also substitutes forwards, and turns c into the least loss.
 * The CPU sets LANES to its vector, and LANEWISE_CHOICE and CHOLESKY_ROWS to suit it.
 */
#ifndef LANES
#define LANES scalar
#define LANEWISE_CHOICE(condition, yes, no) ((condition) ? (yes) : (no))
#define CHOLESKY_ROWS 4
#endif
#define PACKED(system, i, j) ITEM(system, TRIANGLE(i) + (j))

/* Takes the columns before `left` from a tile of the panel that begins there. */
DEVICE void cholesky_reduce_tile(GLOBAL LANES *system, int rank, int top, int left, GLOBAL const LANES *multiples)
{
    GLOBAL LANES *rows[CHOLESKY_ROWS];
    LANES sums[CHOLESKY_ROWS][CHOLESKY_PANEL];
    LANES zero = {0};
    UNROLL
    for (int i = 0; i < CHOLESKY_ROWS; i++) {
        rows[i] = &PACKED(system, top + i < rank ? top + i : rank, 0);
        UNROLL
        for (int j = 0; j < CHOLESKY_PANEL; j++)
            sums[i][j] = zero;
    }
    for (int k = 0; k < left; k++) {
        UNROLL
        for (int i = 0; i < CHOLESKY_ROWS; i++) {
            UNROLL
            for (int j = 0; j < CHOLESKY_PANEL; j++)
                sums[i][j] += ITEM(rows[i], k) * ITEM(multiples, k * CHOLESKY_PANEL + j);
        }
    }
    UNROLL
    for (int i = 0; i < CHOLESKY_ROWS; i++) {
        UNROLL
        for (int j = 0; j < CHOLESKY_PANEL; j++)
            if (top + i <= rank && left + j <= top + i)
                ITEM(rows[i], left + j) -= sums[i][j];
    }
}

DEVICE void cholesky_factor_panel(GLOBAL LANES *system, int rank, int left, GLOBAL LANES *reciprocals)
{
    GLOBAL LANES *multiples = &ITEM(reciprocals, rank);
    for (int j = 0; j < CHOLESKY_PANEL; j++)
        for (int k = 0; k < left; k++)
            ITEM(multiples, k * CHOLESKY_PANEL + j) =
                PACKED(system, left + j < rank ? left + j : rank, k) * ITEM(reciprocals, k);
    for (int top = left; left > 0 && top <= rank; top += CHOLESKY_ROWS)
        cholesky_reduce_tile(system, rank, top, left, multiples);

    for (int k = left; k < left + CHOLESKY_PANEL && k < rank; k++) {
        ITEM(reciprocals, k) = 1 / PACKED(system, k, k);
        for (int j = k + 1; j < left + CHOLESKY_PANEL && j <= rank; j++) {
            LANES multiple = PACKED(system, j, k) * ITEM(reciprocals, k);
            for (int i = j; i <= rank; i++)
                PACKED(system, i, j) -= multiple * PACKED(system, i, k);
        }
    }
}

/*
 * `room` is CHOLESKY_ROOM(rank), and begins with the system. Adds the ridge to A, and replaces b by the solution.
 * Returns the largest diagonal element.
 */
OUTLINED LANES cholesky_solve(GLOBAL LANES *room, int rank, LANES ridge)
{
    GLOBAL LANES *right = &PACKED(room, rank, 0);
    GLOBAL LANES *reciprocals = &ITEM(right, rank + 1);
    LANES largest = ridge;
    for (int i = 0; i < rank; i++) {
        LANES diagonal = PACKED(room, i, i) += ridge;
        largest = LANEWISE_CHOICE(diagonal > largest, diagonal, largest);
    }
    for (int left = 0; left <= rank; left += CHOLESKY_PANEL)
        cholesky_factor_panel(room, rank, left, reciprocals);
    for (int i = rank - 1; i >= 0; i--) {
        LANES value = ITEM(right, i) *= ITEM(reciprocals, i);
        for (int j = 0; j < i; j++)
            ITEM(right, j) -= value * PACKED(room, i, j);
    }
    return largest;
}

/* A pivot that is not a number follows one that is zero, and is passed over. */
DEVICE LANES cholesky_least_pivot(GLOBAL const LANES *room, int rank)
{
    LANES least = PACKED(room, 0, 0);
    for (int i = 1; i < rank; i++)
        least = LANEWISE_CHOICE(PACKED(room, i, i) < least, PACKED(room, i, i), least);
    return least;
}

/* Unpivoted pivots can hide a singular system unless they are large, but a ridge above rounding rules one out. */
DEVICE int cholesky_is_clear(double least_pivot, double largest_diagonal, double ridge)
{
    return least_pivot > sqrt(ROW_LEAST_PIVOT) * largest_diagonal ||
           (ridge > ROW_LEAST_PIVOT * largest_diagonal && least_pivot > ridge / 2);
}
