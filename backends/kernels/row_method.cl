/*
 * How one thread updates one row of a factor from its own normal equations, on a GPU or on the CPU: one source, so that
 * both settle a singular system alike. Everything rests on a Cholesky factorisation that grows by one chosen component
 * at a time. Its columns keep their full length, so nothing is permuted and all loops are over whole blocks.
 *
 * The CPU sets ROW_SPACING, the distance between the elements of a vector, to 1.
 */
#ifndef ROW_SPACING
#define ROW_SPACING ROW_LANES
#endif
#define ITEM(vector, i) ((vector)[(long)(i)*ROW_SPACING])
#define LINE(row, matrix, i) (&ITEM((row)->matrix, (i) * (row)->width))
/* NOLINTBEGIN(bugprone-macro-parentheses): these declare their counters. */
#define FOR_BLOCKS(first, row) for (int first = 0; (first) < (row)->width; (first) += ROW_BLOCK)
#define FOR_BLOCK(i) \
    UNROLL \
    for (int i = 0; (i) < ROW_BLOCK; (i)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A few times the rounding of a system's sums, and the share of its largest diagonal below which a pivot is zero. */
#define ROW_ROUNDING (sizeof(scalar) == 4 ? 0x1p-23 : 0x1p-44)
#define ROW_LEAST_PIVOT (16 * ROW_ROUNDING)
/* A later candidate must be so much better, so that rounding does not choose between equals. */
#define ROW_MARGIN (1 + 0x1p-20)

struct row_problem {
    int rank, nonnegative;
    double l1, l2, relaxation, least_value;
    GLOBAL const double *to_solver, *of_mttkrp, *from_solver;
};

struct row_state {
    struct row_problem problem;
    int width, chosen_count;
    double largest_diagonal;
    GLOBAL double *g, *columns; /* G, and the Cholesky factor's column for each chosen component */
    GLOBAL double *m, *start, *solution;
    GLOBAL double *chosen;      /* the components, in the order of their columns */
    GLOBAL double *reciprocals; /* of each column's element for its own component */
    GLOBAL double *pivots;      /* what each component's would be if it came next */
    GLOBAL double *signs;       /* of the chosen components, and zero for the others */
    GLOBAL double *barred;      /* not zero where choosing a component has proved useless */
    GLOBAL double *right, *trial, *multiples, *zeros;
};

DEVICE struct row_state row_state_in(GLOBAL double *room, struct row_problem problem)
{
    struct row_state row;
    row.problem = problem;
    row.width = ROW_WIDTH(problem.rank);
    row.chosen_count = 0;
    row.largest_diagonal = 0;
    row.g = room;
    row.columns = LINE(&row, g, problem.rank);
    row.m = LINE(&row, columns, problem.rank);
    row.start = LINE(&row, m, 1);
    row.solution = LINE(&row, m, 2);
    row.chosen = LINE(&row, m, 3);
    row.reciprocals = LINE(&row, m, 4);
    row.pivots = LINE(&row, m, 5);
    row.signs = LINE(&row, m, 6);
    row.barred = LINE(&row, m, 7);
    row.right = LINE(&row, m, 8);
    row.trial = LINE(&row, m, 9);
    row.multiples = LINE(&row, m, 10);
    row.zeros = LINE(&row, m, ROW_VECTORS - 1);
    /* The padding stays zero from here on. */
    for (int i = 0; i < ROW_ROOM(problem.rank); i++)
        ITEM(room, i) = 0;
    return row;
}

OUTLINED double row_dot(const struct row_state *row, GLOBAL const double *a, GLOBAL const double *b)
{
    double sums[ROW_BLOCK] = {0};
    FOR_BLOCKS (first, row)
        FOR_BLOCK (i)
            sums[i] += ITEM(a, first + i) * ITEM(b, first + i);
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

/* out = a + multiple b. */
OUTLINED void row_add(const struct row_state *row, GLOBAL double *out, GLOBAL const double *a, double multiple,
                      GLOBAL const double *b)
{
    FOR_BLOCKS (first, row) {
        double sums[ROW_BLOCK];
        FOR_BLOCK (i)
            sums[i] = ITEM(a, first + i) + multiple * ITEM(b, first + i);
        FOR_BLOCK (i)
            ITEM(out, first + i) = sums[i];
    }
}

DEVICE void row_copy(const struct row_state *row, GLOBAL double *out, GLOBAL const double *in)
{
    row_add(row, out, in, 0, row->zeros);
}

/* out = scale (from - the sum of the first `count` lines, each times its multiple). These lie `step` apart. */
OUTLINED void row_reduce(const struct row_state *row, GLOBAL double *out, double scale, GLOBAL const double *from,
                         GLOBAL const double *lines, int count, GLOBAL const double *multiples, int step)
{
    FOR_BLOCKS (first, row) {
        double sums[ROW_BLOCK];
        FOR_BLOCK (i)
            sums[i] = ITEM(from, first + i);
        for (long k = 0; k < count; k++)
            FOR_BLOCK (i)
                sums[i] -= ITEM(multiples, k * step) * ITEM(lines, k * row->width + first + i);
        FOR_BLOCK (i)
            ITEM(out, first + i) = scale * sums[i];
    }
}

/* right = m - G v. */
DEVICE void row_find_slopes(const struct row_state *row, GLOBAL const double *v)
{
    row_reduce(row, row->right, 1, row->m, row->g, row->problem.rank, v, 1);
}

DEVICE int row_chosen(const struct row_state *row, int k)
{
    return (int)ITEM(row->chosen, k);
}

DEVICE int row_is_independent(const struct row_state *row, int component)
{
    return ITEM(row->pivots, component) > ROW_LEAST_PIVOT * row->largest_diagonal;
}

DEVICE void row_lower_pivots(const struct row_state *row, int k)
{
    GLOBAL const double *column = LINE(row, columns, k);
    FOR_BLOCKS (first, row) {
        double pivots[ROW_BLOCK];
        FOR_BLOCK (i)
            pivots[i] = ITEM(row->pivots, first + i) - ITEM(column, first + i) * ITEM(column, first + i);
        FOR_BLOCK (i)
            ITEM(row->pivots, first + i) = pivots[i];
    }
}

/* Forgets all but the first `count` chosen components. */
OUTLINED void row_keep_chosen(struct row_state *row, int count)
{
    for (int i = 0; i < row->problem.rank; i++)
        ITEM(row->pivots, i) = ITEM(LINE(row, g, i), i);
    for (int k = 0; k < count; k++)
        row_lower_pivots(row, k);
    row->chosen_count = count;
}

OUTLINED void row_choose(struct row_state *row, int component)
{
    int k = row->chosen_count++;
    double reciprocal = 1 / sqrt(ITEM(row->pivots, component));
    ITEM(row->chosen, k) = component;
    ITEM(row->reciprocals, k) = reciprocal;
    row_reduce(row, LINE(row, columns, k), reciprocal, LINE(row, g, component), row->columns, k,
               &ITEM(row->columns, component), row->width);
    row_lower_pivots(row, k);
}

/* Solves G out = right in the chosen components, with zeros in the others. `right` is used up. */
OUTLINED void row_substitute(const struct row_state *row, GLOBAL double *out)
{
    for (int k = 0; k < row->chosen_count; k++) {
        ITEM(row->multiples, k) = ITEM(row->right, row_chosen(row, k)) * ITEM(row->reciprocals, k);
        row_add(row, row->right, row->right, -ITEM(row->multiples, k), LINE(row, columns, k));
    }
    row_copy(row, out, row->zeros);
    for (int k = row->chosen_count - 1; k >= 0; k--) {
        int component = row_chosen(row, k);
        double value = ITEM(row->multiples, k) * ITEM(row->reciprocals, k);
        ITEM(out, component) = value;
        for (int earlier = 0; earlier < k; earlier++)
            ITEM(row->multiples, earlier) -= value * ITEM(LINE(row, columns, earlier), component);
    }
}

/* The shortest solution is any solution's projection on the columns, which Gram and Schmidt's method uses up. */
DEVICE void row_shorten(const struct row_state *row)
{
    row_copy(row, row->trial, row->solution);
    row_copy(row, row->solution, row->zeros);
    for (int k = 0; k < row->chosen_count; k++) {
        GLOBAL const double *column = LINE(row, columns, k);
        double reciprocal = 1 / row_dot(row, column, column);
        row_add(row, row->solution, row->solution, row_dot(row, column, row->trial) * reciprocal, column);
        for (int later = k + 1; later < row->chosen_count; later++) {
            GLOBAL double *other = LINE(row, columns, later);
            row_add(row, other, other, -row_dot(row, column, other) * reciprocal, column);
        }
    }
}

/* Taking the largest pivot first reveals the system's rank. */
DEVICE void row_solve_freely(struct row_state *row)
{
    row_keep_chosen(row, 0);
    while (row->chosen_count < row->problem.rank) {
        int best = 0;
        double largest = 0;
        for (int i = 0; i < row->problem.rank; i++) {
            best = ITEM(row->pivots, i) > largest ? i : best;
            largest = ITEM(row->pivots, i) > largest ? ITEM(row->pivots, i) : largest;
        }
        if (!row_is_independent(row, best))
            break;
        row_choose(row, best);
    }
    row_copy(row, row->right, row->m);
    row_substitute(row, row->solution);
    if (row->chosen_count < row->problem.rank)
        row_shorten(row);
}

/* Chooses a component that has a sign, or else sets it to zero. */
DEVICE void row_admit(struct row_state *row, int component)
{
    if (ITEM(row->signs, component) != 0 && row_is_independent(row, component))
        row_choose(row, component);
    else
        ITEM(row->solution, component) = ITEM(row->signs, component) = 0;
}

/* The first chosen component to reach zero on the way along `trial`, or -1. `step` is cut to that point. */
OUTLINED int row_find_blocker(const struct row_state *row, double *step)
{
    int blocker = -1;
    for (int k = 0; k < row->chosen_count; k++) {
        int component = row_chosen(row, k);
        double speed = -ITEM(row->signs, component) * ITEM(row->trial, component);
        double distance = fabs(ITEM(row->solution, component));
        if (speed > 0 && distance < *step * speed) {
            *step = distance / speed;
            blocker = k;
        }
    }
    return blocker;
}

OUTLINED void row_drop(struct row_state *row, int place)
{
    int count = row->chosen_count;
    ITEM(row->signs, row_chosen(row, place)) = 0;
    row_keep_chosen(row, place);
    for (int k = place; k < count; k++)
        row_admit(row, row_chosen(row, k));
}

/* Moves to the minimum over the chosen components, dropping those that would change their sign. */
DEVICE void row_descend(struct row_state *row)
{
    for (;;) {
        row_add(row, row->right, row->m, -row->problem.l1, row->signs);
        row_substitute(row, row->trial);
        row_copy(row, row->right, row->trial);
        row_add(row, row->trial, row->trial, -1, row->solution);
        double step = 1;
        int blocker = row_find_blocker(row, &step);
        if (blocker < 0)
            break;
        row_add(row, row->solution, row->solution, step, row->trial);
        row_drop(row, blocker);
    }
    row_copy(row, row->solution, row->right);
}

/* A component that the chosen ones can stand in for may still lower the l1 term, by taking the place of one. */
DEVICE void row_exchange(struct row_state *row, int component, double slope)
{
    double sign = ITEM(row->signs, component);
    row_add(row, row->right, row->zeros, -sign, LINE(row, g, component));
    row_substitute(row, row->trial);
    ITEM(row->trial, component) = sign;
    double step = slope / (ROW_ROUNDING * row->largest_diagonal + fabs(ITEM(row->pivots, component)));
    int blocker = row_find_blocker(row, &step);
    if (blocker >= 0) {
        row_add(row, row->solution, row->solution, step, row->trial);
        row_drop(row, blocker);
    }
}

/* The component at zero along which f falls fastest, if faster than `slope`, which is then raised to that; or -1. */
DEVICE int row_find_steepest(const struct row_state *row, double *slope)
{
    int steepest = -1;
    row_find_slopes(row, row->solution);
    for (int i = 0; i < row->problem.rank; i++) {
        double fall = (row->problem.nonnegative ? ITEM(row->right, i) : fabs(ITEM(row->right, i))) - row->problem.l1;
        if (ITEM(row->signs, i) == 0 && ITEM(row->barred, i) == 0 && fall > *slope * ROW_MARGIN) {
            *slope = fall;
            steepest = i;
        }
    }
    return steepest;
}

/* The old row's components are usually the right ones. But unless they are clearly independent, begin with none. */
DEVICE void row_begin_active_set(struct row_state *row, GLOBAL const scalar *old)
{
    int clear = 1;
    row_keep_chosen(row, 0);
    for (int i = 0; clear && i < row->problem.rank; i++) {
        double value = ITEM(row->start, i);
        int used = value != 0 && (!row->problem.nonnegative || (value > 0 && old[i] > row->problem.least_value));
        ITEM(row->signs, i) = used ? (value > 0 ? 1 : -1) : 0;
        ITEM(row->solution, i) = used ? value : 0;
        clear = !used || ITEM(row->pivots, i) > sqrt(ROW_LEAST_PIVOT) * row->largest_diagonal;
        if (used && clear)
            row_choose(row, i);
    }
    if (!clear) {
        row_keep_chosen(row, 0);
        row_copy(row, row->signs, row->zeros);
        row_copy(row, row->solution, row->zeros);
    }
}

/* Lawson and Hanson's active set method, with a sign for each component so that it also serves an l1 term. */
DEVICE void row_solve_with_signs(struct row_state *row, GLOBAL const scalar *old)
{
    double flat = ROW_ROUNDING * sqrt(row_dot(row, row->m, row->m));
    row_copy(row, row->barred, row->zeros);
    row_begin_active_set(row, old);
    /* Every turn lowers f, so only rounding could make it cycle. */
    for (int turn = 0, entered = -1; turn < 8 * (row->problem.rank + 1); turn++) {
        row_descend(row);
        if (entered >= 0 && ITEM(row->signs, entered) == 0)
            ITEM(row->barred, entered) = 1;
        double slope = flat;
        entered = row_find_steepest(row, &slope);
        if (entered < 0)
            break;
        ITEM(row->signs, entered) = ITEM(row->right, entered) > 0 ? 1 : -1;
        if (row->problem.l1 > 0 && !row_is_independent(row, entered))
            row_exchange(row, entered, slope);
        row_admit(row, entered);
    }
}

/* 2 m v - v G v. */
DEVICE double row_gain(const struct row_state *row, GLOBAL const double *v)
{
    row_find_slopes(row, v);
    return row_dot(row, row->m, v) + row_dot(row, row->right, v);
}

OUTLINED double row_objective(const struct row_state *row, GLOBAL const double *v)
{
    double length = 0;
    for (int i = 0; row->problem.l1 > 0 && i < row->problem.rank; i++)
        length += fabs(ITEM(v, i));
    return row->problem.l1 * length - row_gain(row, v) / 2;
}

/* The highest f that is no higher than the start's, but for rounding. */
DEVICE double row_ceiling(const struct row_state *row)
{
    double size = 0;
    for (int i = 0; i < row->problem.rank; i++) {
        if (row->problem.nonnegative && ITEM(row->start, i) < 0)
            return DBL_MAX;
        size += ITEM(row->start, i) * ITEM(LINE(row, g, i), i) * ITEM(row->start, i);
    }
    return row_objective(row, row->start) + ROW_ROUNDING * size;
}

/* The relaxed solution, the solution or the start: the first that does not raise f. */
DEVICE GLOBAL const double *row_safeguard(const struct row_state *row)
{
    double ceiling = row_ceiling(row);
    if (row->problem.relaxation != 1) {
        for (int i = 0; i < row->problem.rank; i++) {
            double start = ITEM(row->start, i);
            double value = start + row->problem.relaxation * (ITEM(row->solution, i) - start);
            ITEM(row->trial, i) = row->problem.nonnegative && value < 0 ? 0 : value;
        }
        if (row_objective(row, row->trial) <= ceiling)
            return row->trial;
    }
    return row_objective(row, row->solution) <= ceiling ? row->solution : row->start;
}

/* Returns whether the row has entries. */
DEVICE int row_load(struct row_state *row, GLOBAL const scalar *old, GLOBAL const scalar *system)
{
    GLOBAL const double *scales = row->problem.of_mttkrp;
    double largest = 0;
    for (int i = 0; i < row->problem.rank; i++) {
        for (int j = 0; j < i; j++)
            ITEM(LINE(row, g, i), j) = ITEM(LINE(row, g, j), i) = system[j] * scales[i] * scales[j];
        double diagonal = system[i] * scales[i] * scales[i];
        ITEM(LINE(row, g, i), i) = diagonal + row->problem.l2;
        largest = diagonal > largest ? diagonal : largest;
        system += i + 1;
    }
    for (int i = 0; i < row->problem.rank; i++) {
        ITEM(row->m, i) = system[i] * scales[i];
        ITEM(row->start, i) = old[i] * row->problem.to_solver[i];
    }
    row->largest_diagonal = largest + row->problem.l2;
    return largest > 0;
}

/* Writes v to the factor, and returns what it explains as written. */
DEVICE double row_store(const struct row_state *row, GLOBAL const double *v, GLOBAL scalar *factor)
{
    for (int i = 0; i < row->problem.rank; i++) {
        double scale = row->problem.from_solver[i];
        double value = ITEM(v, i) * scale;
        factor[i] =
            (scalar)(row->problem.nonnegative && value < row->problem.least_value ? row->problem.least_value : value);
        ITEM(row->trial, i) = scale != 0 ? factor[i] / scale : 0;
    }
    return row_gain(row, row->trial) + row->problem.l2 * row_dot(row, row->trial, row->trial);
}

/* Does to one row what the codelet does, and returns its share of `explained`. Inlined, it stalls nvcc 13.0. */
OUTLINED double row_update(struct row_state *row, GLOBAL scalar *factor, GLOBAL const scalar *system)
{
    if (!row_load(row, factor, system)) {
        for (int i = 0; i < row->problem.rank; i++)
            factor[i] = 0;
        return 0;
    }
    if (row->problem.nonnegative || row->problem.l1 > 0)
        row_solve_with_signs(row, factor);
    else
        row_solve_freely(row);
    return row_store(row, row_safeguard(row), factor);
}
