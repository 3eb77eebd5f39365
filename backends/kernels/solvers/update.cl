/* The kernels that take `scales` find the numbers of its rows here. */
#define TO_SOLVER (arguments.integers[0])
#define OF_MTTKRP (arguments.integers[1])
#define FROM_SOLVER (arguments.integers[2])

DEVICE double inverse_root(PARAMETERS, long component)
{
    double diagonal = component < ROWS(3) ? AT(const double, 3, component, component) : 0;
    return diagonal >= DBL_MIN ? 1 / sqrt(diagonal) : 0;
}

/* (system, scales, weights, product, gram), with l2 in reals[0]: a thread for each element of the system. */
KERNEL(cp_system)
{
    long row = THREAD / COLUMNS(0);
    long column = THREAD % COLUMNS(0);
    if (row >= ROWS(0))
        return;
    double scale = inverse_root(PASSED, row) * inverse_root(PASSED, column);
    double element = row == column ? 1 + arguments.reals[0] : AT(const double, 3, row, column) * scale;
    AT(double, 0, row, column) = scale > 0 ? element : 0;
}

/* The same operands, with the weights' bounds in reals[]: a thread for each column. */
KERNEL(cp_scales)
{
    long column = THREAD;
    if (column >= COLUMNS(0))
        return;
    double scale = inverse_root(PASSED, column);
    double to_solver = 0;
    double expected = 1;
    if (scale > 0) {
        to_solver = AT(double, 2, 0, column) / scale;
        expected = to_solver * sqrt(AT(const double, 4, column, column));
        expected = fmin(fmax(expected, arguments.reals[0]), arguments.reals[1]);
        AT(double, 2, 0, column) = expected * scale;
    }
    AT(double, 1, TO_SOLVER, column) = to_solver;
    AT(double, 1, OF_MTTKRP, column) = scale;
    AT(double, 1, FROM_SOLVER, column) = scale > 0 ? 1 / expected : 0;
}

/* (solver, inverse, scales): a thread for each element, as in the next three. */
KERNEL(cp_unscale)
{
    long row = THREAD / COLUMNS(0);
    long column = THREAD % COLUMNS(0);
    if (row >= ROWS(0))
        return;
    double element = column < ROWS(0) ? AT(const double, 1, row, column) : 0;
    AT(scalar, 0, row, column) =
        (scalar)(element * AT(const double, 2, OF_MTTKRP, row) * AT(const double, 2, FROM_SOLVER, column));
}

/* (out, in, scale) */
KERNEL(scale_columns)
{
    long row = THREAD / COLUMNS(0);
    long column = THREAD % COLUMNS(0);
    if (row < ROWS(0))
        AT(scalar, 0, row, column) = (scalar)(AT(const scalar, 1, row, column) * AT(const double, 2, 0, column));
}

/* (factor, solution, scales, relaxation) */
KERNEL(relax)
{
    long row = THREAD / COLUMNS(0);
    long column = THREAD % COLUMNS(0);
    if (row >= ROWS(0))
        return;
    double w = AT(const double, 3, 0, 0);
    double kept = AT(const double, 2, TO_SOLVER, column) * AT(const double, 2, FROM_SOLVER, column) * (1 - w);
    scalar solved = AT(const scalar, 1, row, column);
    AT(scalar, 0, row, column) = w == 1 ? solved : (scalar)(kept * AT(scalar, 0, row, column) + w * solved);
}

/* (prepared, system) */
KERNEL(copy_system)
{
    long row = THREAD / COLUMNS(0);
    long column = THREAD % COLUMNS(0);
    if (row < ROWS(0))
        AT(double, 0, row, column) = row < ROWS(1) ? AT(const double, 1, row, column) : 0;
}

/*
 * (prepared, system), after copy_system: one group inverts G + shift I over the living components, and leaves the shift
 * as ADMM's penalty. The shift is reals[0], or the diagonal of G if that is zero.
 */
KERNEL(shifted_inverse)
{
    SHARED double pivot_row[GROUP_SIZE];
    SHARED double pivot_column[GROUP_SIZE];
    int rank = (int)ROWS(1);
    double diagonal = 1;
    for (int k = 0; k < rank; k++)
        diagonal = fmax(diagonal, AT(const double, 1, k, k));
    double shift = arguments.reals[0] > 0 ? arguments.reals[0] : diagonal;
    for (int k = 0; k < rank; k++) {
        if (IN_GROUP < rank) {
            pivot_row[IN_GROUP] = IN_GROUP == k ? 1 : AT(double, 0, k, IN_GROUP);
            pivot_column[IN_GROUP] = AT(double, 0, IN_GROUP, k);
        }
        BARRIER();
        double inverse = AT(const double, 1, k, k) != 0 ? 1 / (pivot_column[k] + shift) : 0;
        for (int element = IN_GROUP; element < rank * rank; element += GROUP_SIZE) {
            int i = element / rank;
            int j = element % rank;
            double scaled = pivot_row[j] * inverse;
            AT(double, 0, i, j) = i == k ? scaled : (j == k ? 0 : AT(double, 0, i, j)) - pivot_column[i] * scaled;
        }
        BARRIER();
    }
    if (IN_GROUP == 0)
        AT(double, 0, rank, ADMM_PENALTY) = shift;
}

/*
 * With the least value in reals[1]. f(x) - f(start) is (x - start) times the slope at their midpoint; the step is
 * divided by its largest element, lest the terms underflow.
 */
KERNEL(commit)
{
    SHARED double starts[GROUP_SIZE];
    SHARED double offers[GROUP_SIZE];
    SHARED double terms[GROUP_SIZE];
    int rank = (int)ROWS(COMMIT_SYSTEM);
    struct member me = join_team(PASSED, COMMIT_SYSTEM, rank);
    me.rank = me.has_element && me.column < rank ? rank : 0; /* what has vanished is also raised to the least value */
    double w = AT(const double, COMMIT_RELAXATION, 0, 0);
    double start = own_element(PASSED, me, COMMIT_START);
    double solution = own_element(PASSED, me, COMMIT_SOLUTION);
    double m = own_element(PASSED, me, COMMIT_M);
    double relaxed = start + w * (solution - start);
    relaxed = IS_NONNEGATIVE ? positive_part(relaxed) : relaxed;
    double kept = start;
    int is_open = 1;
    SHOW(starts, start);
    for (int choice = w == 1; choice < 2; choice++) {
        double x = choice ? solution : relaxed;
        SHOW(offers, x);
        double slope = -m;
        double unit = DBL_MIN;
        int must_move = 0;
        for (int k = 0; is_open && k < me.rank; k++) {
            double from = starts[me.leader + k];
            slope += AT(const double, COMMIT_SYSTEM, k, me.column) * ((from + offers[me.leader + k]) / 2);
            unit = fmax(unit, fabs(offers[me.leader + k] - from));
            must_move |= IS_NONNEGATIVE && from < 0;
        }
        SHOW(terms, (x - start) / unit * slope + (fabs(x) - fabs(start)) / unit * L1_PENALTY);
        double rise = 0;
        for (int k = 0; is_open && k < me.rank; k++)
            rise += terms[me.leader + k];
        if (is_open && (must_move || rise <= 0)) {
            kept = x;
            is_open = 0;
        }
    }
    kept *= AT(const double, COMMIT_SCALE, 0, me.column);
    store_element(PASSED, me, COMMIT_FACTOR, IS_NONNEGATIVE ? fmax(kept, arguments.reals[1]) : kept);
}
