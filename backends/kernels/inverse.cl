/*
 * The inverse of a small symmetric matrix in three steps, so that a library can stand in for the second. The fallback
 * for a singular matrix is on the device too: deciding on the host would cost every iteration a round trip.
 */
#define SIZE ((int)ROWS(INVERSE_IN))
#define SCALED(i, j) AT(double, INVERSE_SCALED, i, j)
#define SOLUTION(i, j) AT(double, INVERSE_SOLUTION, i, j)
#define VECTORS(i, j) AT(double, INVERSE_VECTORS, i, j)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name */
#define FOR_GROUP(index, count) for (int index = IN_GROUP; (index) < (count); (index) += GROUP_SIZE)

/* To a unit diagonal. A component that has vanished keeps its zero row. */
DEVICE double scale_of(PARAMETERS, int i)
{
    double diagonal = AT(const double, INVERSE_IN, i, i);
    return diagonal >= DBL_MIN ? 1 / sqrt(diagonal) : 0;
}

DEVICE double scaled_input(PARAMETERS, int i, int j)
{
    return AT(const double, INVERSE_IN, i, j) * scale_of(PASSED, i) * scale_of(PASSED, j);
}

/* A thread for each element. */
KERNEL(inverse_load)
{
    int i = (int)(THREAD / SIZE);
    int j = (int)(THREAD % SIZE);
    if (i >= SIZE)
        return;
    SCALED(i, j) = scaled_input(PASSED, i, j);
    SOLUTION(i, j) = i == j;
    if (i + j == 0)
        AT(int, INVERSE_INFO, 0, 0) = AT(int, INVERSE_INFO, 0, 1) = 0;
}

DEVICE int pivot_row(PARAMETERS, int k)
{
    int pivot = k;
    for (int i = k + 1; i < SIZE; i++)
        pivot = fabs(SCALED(i, k)) > fabs(SCALED(pivot, k)) ? i : pivot;
    return pivot;
}

DEVICE void swap(GLOBAL double *a, GLOBAL double *b)
{
    double kept = *a;
    *a = *b;
    *b = kept;
}

/*
 * One group. With integers[0] it is LU with row pivoting; without, Cholesky free of square roots, which by symmetry
 * needs only the upper triangle. A zero pivot leaves values that the next step will not trust.
 */
KERNEL(inverse_solve)
{
    int pivoting = arguments.integers[0];
    for (int k = 0; k < SIZE; k++) {
        int pivot = pivoting ? pivot_row(PASSED, k) : k;
        BARRIER();
        FOR_GROUP (j, pivot == k ? 0 : SIZE) {
            swap(&SCALED(k, j), &SCALED(pivot, j));
            swap(&SOLUTION(k, j), &SOLUTION(pivot, j));
        }
        BARRIER();
        double reciprocal = 1 / SCALED(k, k);
        FOR_GROUP (e, (SIZE - k - 1) * SIZE) {
            int i = k + 1 + e / SIZE;
            int j = e % SIZE;
            double multiple = (pivoting ? SCALED(i, k) : SCALED(k, i)) * reciprocal;
            if (j > k && (pivoting || j >= i))
                SCALED(i, j) -= multiple * SCALED(k, j);
            SOLUTION(i, j) -= multiple * SOLUTION(k, j);
        }
        BARRIER();
    }
    for (int k = SIZE - 1; k > 0; k--) {
        double reciprocal = 1 / SCALED(k, k);
        FOR_GROUP (e, k * SIZE)
            SOLUTION(e / SIZE, e % SIZE) -= SCALED(e / SIZE, k) * reciprocal * SOLUTION(k, e % SIZE);
        BARRIER();
    }
    FOR_GROUP (e, SIZE * SIZE)
        SOLUTION(e / SIZE, e % SIZE) /= SCALED(e / SIZE, e / SIZE);
}

/* Jacobi's method pairs the rows as a tournament does, so that a round's rotations are independent. */
DEVICE int player(int players, int turn, int pair, int side)
{
    if (pair == 0)
        return side ? players - 1 : turn;
    return (turn + (side ? players - 1 - pair : pair)) % (players - 1);
}

/* Stores the cosine and sine that clear the element (p, q), and says whether it needed clearing. */
DEVICE int find_rotation(PARAMETERS, int pair, int p, int q)
{
    double tangent = 0;
    int needed =
        p < SIZE && q < SIZE && fabs(SCALED(p, q)) > 2 * DBL_EPSILON * (1 + fabs(SCALED(p, p)) + fabs(SCALED(q, q)));
    if (needed) {
        double ratio = (SCALED(q, q) - SCALED(p, p)) / (2 * SCALED(p, q));
        tangent = (ratio < 0 ? -1 : 1) / (fabs(ratio) + sqrt(1 + ratio * ratio));
    }
    double cosine = 1 / sqrt(1 + tangent * tangent);
    AT(double, INVERSE_ROTATIONS, pair, 0) = cosine;
    AT(double, INVERSE_ROTATIONS, pair, 1) = tangent * cosine;
    return needed;
}

DEVICE void rotate_pair(PARAMETERS, int pair, GLOBAL double *a, GLOBAL double *b)
{
    double cosine = AT(const double, INVERSE_ROTATIONS, pair, 0);
    double sine = AT(const double, INVERSE_ROTATIONS, pair, 1);
    double rotated = cosine * *a - sine * *b;
    *b = sine * *a + cosine * *b;
    *a = rotated;
}

DEVICE void rotate_all(PARAMETERS, int players, int turn, int columns)
{
    FOR_GROUP (e, players / 2 * SIZE) {
        int pair = e / SIZE;
        int k = e % SIZE;
        int p = player(players, turn, pair, 0);
        int q = player(players, turn, pair, 1);
        if (q < SIZE && columns)
            rotate_pair(PASSED, pair, &SCALED(k, p), &SCALED(k, q));
        if (q < SIZE && !columns) {
            rotate_pair(PASSED, pair, &SCALED(p, k), &SCALED(q, k));
            rotate_pair(PASSED, pair, &VECTORS(p, k), &VECTORS(q, k));
        }
    }
}

/* As on the CPU: the inverse's trace is at least its largest eigenvalue. */
DEVICE int is_trustworthy(PARAMETERS)
{
    double trace = 0;
    for (int i = 0; i < SIZE; i++)
        trace += fabs(SOLUTION(i, i));
    return AT(const int, INVERSE_INFO, 0, 0) == 0 && trace * arguments.reals[0] < 1;
}

DEVICE double pseudo_inverse_element(PARAMETERS, int i, int j)
{
    double element = 0;
    for (int k = 0; k < SIZE; k++)
        element += VECTORS(k, i) * VECTORS(k, j) * (SCALED(k, k) < arguments.reals[0] ? 0 : 1 / SCALED(k, k));
    return element;
}

/* One group, with the tolerance in reals[0]. */
KERNEL(inverse_finish)
{
    const int most_sweeps = 30;
    SHARED int rotated[GROUP_SIZE];
    int trusted = is_trustworthy(PASSED);
    int players = SIZE + SIZE % 2;
    FOR_GROUP (e, trusted ? 0 : SIZE * SIZE) {
        SCALED(e / SIZE, e % SIZE) = scaled_input(PASSED, e / SIZE, e % SIZE);
        VECTORS(e / SIZE, e % SIZE) = e / SIZE == e % SIZE;
    }
    BARRIER();
    for (int sweep = 0, going = !trusted; going && sweep < most_sweeps; sweep++) {
        rotated[IN_GROUP] = 0;
        for (int turn = 0; turn < players - 1; turn++) {
            FOR_GROUP (pair, players / 2)
                rotated[IN_GROUP] |=
                    find_rotation(PASSED, pair, player(players, turn, pair, 0), player(players, turn, pair, 1));
            BARRIER();
            rotate_all(PASSED, players, turn, 0);
            BARRIER();
            rotate_all(PASSED, players, turn, 1);
            BARRIER();
        }
        going = 0;
        for (int i = 0; i < GROUP_SIZE; i++)
            going |= rotated[i];
        BARRIER();
    }

    FOR_GROUP (e, SIZE * COLUMNS(INVERSE_OUT)) {
        int i = e / COLUMNS(INVERSE_OUT);
        int j = e % COLUMNS(INVERSE_OUT);
        int high = i > j ? i : j;
        int low = i + j - high;
        double element = 0;
        if (j < SIZE)
            element = (trusted ? SOLUTION(high, low) : pseudo_inverse_element(PASSED, high, low)) *
                      scale_of(PASSED, high) * scale_of(PASSED, low);
        AT(double, INVERSE_OUT, i, j) = element;
    }
    for (int k = 0; !trusted && IN_GROUP == 0 && k < SIZE; k++)
        AT(int, INVERSE_SINGULAR, 0, 0) |= SCALED(k, k) < arguments.reals[0];
}
