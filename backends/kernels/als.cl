/*
 * The codelets of codelets/als.h. Each row has a tally of its own, which the host then adds up. integers[], steps[] and
 * reals[0] are as in rows.cl; reals[1] is lambda, and reals[2] what each of a row's entries adds to it.
 */

DEVICE long als_begin(PARAMETERS, long row)
{
    return row ? AT(const int, ALS_KERNEL_ENDS, row - 1, 0) : 0;
}

DEVICE struct als_row als_row_at(PARAMETERS, long index)
{
    struct als_row row;
    row.rank = SYSTEM_RANK;
    row.biases = (int)arguments.steps[ROWS_OFFSET];
    row.ridge =
        arguments.reals[1] + arguments.reals[2] * (double)(als_begin(PASSED, index + 1) - als_begin(PASSED, index));
    row.values = &AT(scalar, ALS_KERNEL_FACTOR, index, 0);
    row.tally = &AT(double, ALS_KERNEL_TALLIES, index, 0);
    return row;
}

/* A thread for each row. Those that it cannot solve clearly are only marked. */
KERNEL(als_solve)
{
    if (THREAD >= ROWS(ALS_KERNEL_FACTOR))
        return;
    struct als_row row = als_row_at(PASSED, THREAD);
    GLOBAL scalar *room = &AT(scalar, ALS_KERNEL_TRIANGLES, THREAD / ROW_LANES, THREAD % ROW_LANES);
    for (int i = 0; i <= row.rank; i++)
        for (int j = 0; j <= i; j++)
            PACKED(room, i, j) = AT(const scalar, ALS_KERNEL_SYSTEMS, THREAD, TRIANGLE(i) + j) +
                                 (i < ROWS(ALS_KERNEL_SHARED) ? (scalar)AT(const double, ALS_KERNEL_SHARED, i, j) : 0);
    scalar largest = cholesky_solve(room, row.rank, (scalar)row.ridge);
    for (int i = 0; i < TALLY_COLUMNS; i++)
        row.tally[i] = 0;
    if (cholesky_is_clear(cholesky_least_pivot(room, row.rank), largest, row.ridge))
        als_store(&row, &PACKED(room, row.rank, 0), ROW_SPACING, PACKED(room, row.rank, row.rank));
    else
        row.tally[TALLY_UNCLEAR] = 1;
}

/* The threads that have a room share out the marked rows. */
KERNEL(als_solve_unclear)
{
    long threads = ROWS(ALS_KERNEL_ROOMS) * ROW_LANES;
    for (long index = THREAD; THREAD < threads && index < ROWS(ALS_KERNEL_FACTOR); index += threads) {
        struct als_row row = als_row_at(PASSED, index);
        if (row.tally[TALLY_UNCLEAR] != 0)
            als_solve_carefully(&row, &AT(const scalar, ALS_KERNEL_SYSTEMS, index, 0),
                                &AT(const double, ALS_KERNEL_SHARED, 0, 0),
                                ROWS(ALS_KERNEL_SHARED) ? STRIDE(ALS_KERNEL_SHARED) : 0,
                                &AT(double, ALS_KERNEL_ROOMS, THREAD / ROW_LANES, THREAD % ROW_LANES));
    }
}

/* One thread's part in its team's row. It owns every TEAM_SIZEth entry and unknown, from number `member`. */
struct cg_member {
    struct als_row row;
    int member, unknowns; /* no unknowns or entries beyond the last row */
    long begin, end;
    GLOBAL scalar *solution, *residual, *direction, *product;
    double loss, error;
};

#define FOR_OWN_UNKNOWNS(i, cg) for (int i = (cg)->member; (i) < (cg)->unknowns; (i) += TEAM_SIZE) /* NOLINT */

/* The first direction is the row itself, so that the first product gives the residual. */
DEVICE struct cg_member cg_begin(PARAMETERS)
{
    int exists = THREAD / TEAM_SIZE < ROWS(ALS_KERNEL_FACTOR);
    long index = exists ? THREAD / TEAM_SIZE : 0;
    struct cg_member cg;
    cg.row = als_row_at(PASSED, index);
    cg.member = IN_GROUP % TEAM_SIZE;
    cg.unknowns = exists ? SYSTEM_RANK : 0;
    cg.begin = als_begin(PASSED, index);
    cg.end = als_begin(PASSED, index + exists);
    cg.solution = &AT(scalar, ALS_KERNEL_VECTORS, index * CG_VECTORS + CG_SOLUTION, 0);
    cg.residual = &AT(scalar, ALS_KERNEL_VECTORS, index * CG_VECTORS + CG_RESIDUAL, 0);
    cg.direction = &AT(scalar, ALS_KERNEL_VECTORS, index * CG_VECTORS + CG_DIRECTION, 0);
    cg.product = &AT(scalar, ALS_KERNEL_VECTORS, index * CG_VECTORS + CG_PRODUCT, 0);
    cg.loss = cg.error = 0;
    FOR_OWN_UNKNOWNS(i, &cg)
    cg.solution[i] = cg.direction[i] = cg.row.values[als_column(cg.row.rank, cg.row.biases, i)];
    return cg;
}

DEVICE GLOBAL const scalar *cg_fixed_row(PARAMETERS, long entry)
{
    return &AT(const scalar, ALS_KERNEL_FIXED,
               row_of_entry(PASSED, &AT(const unsigned, ALS_KERNEL_ENTRIES, entry, 0), 0), 0);
}

/* How much of each entry's fixed row the product takes. */
DEVICE void cg_find_multiples(PARAMETERS, struct cg_member *cg, int first)
{
    scalar implicit = (scalar)arguments.steps[ROWS_IMPLICIT];
    for (long e = cg->begin + cg->member; e < cg->end; e += TEAM_SIZE) {
        GLOBAL const scalar *fixed = cg_fixed_row(PASSED, e);
        scalar value = value_of_entry(PASSED, &AT(const unsigned, ALS_KERNEL_ENTRIES, e, 0));
        scalar weight = weight_of_value(PASSED, value);
        scalar score = first && cg->row.biases ? fixed[SYSTEM_RANK] : 0;
        UNROLL_FOUR
        for (int i = 0; i < SYSTEM_RANK; i++)
            score += fixed[i] * cg->direction[i];
        scalar multiple = weight * score;
        if (first) {
            scalar error = score - target_of_value(PASSED, value);
            multiple = (weight + implicit) * error - implicit * score;
            cg->loss += (weight + implicit) * error * error - implicit * score * score;
            cg->error += error * error;
        }
        AT(scalar, ALS_KERNEL_MULTIPLES, e, 0) = multiple;
    }
}

/* Returns this thread's share of the curvature along the direction. */
DEVICE double cg_multiply(PARAMETERS, struct cg_member *cg, int first)
{
    double curvature = 0;
    FOR_OWN_UNKNOWNS(i, cg)
    {
        scalar sum = (scalar)cg->row.ridge * cg->direction[i];
        for (long j = 0; j < ROWS(ALS_KERNEL_SHARED); j++)
            sum += (scalar)AT(const double, ALS_KERNEL_SHARED, j, i) * cg->direction[j];
        cg->loss += first ? sum * cg->direction[i] : 0;
        UNROLL_FOUR
        for (long e = cg->begin; e < cg->end; e++)
            sum += AT(const scalar, ALS_KERNEL_MULTIPLES, e, 0) * cg_fixed_row(PASSED, e)[i];
        cg->product[i] = sum;
        curvature += sum * cg->direction[i];
    }
    return curvature;
}

/* Returns this thread's share of the squared residual. */
DEVICE double cg_advance(PARAMETERS, const struct cg_member *cg, int first, scalar length)
{
    double squares = 0;
    FOR_OWN_UNKNOWNS(i, cg)
    {
        cg->solution[i] += length * cg->direction[i];
        cg->residual[i] = first ? -cg->product[i] : cg->residual[i] - length * cg->product[i];
        squares += cg->residual[i] * cg->residual[i];
    }
    return squares;
}

/* Every thread of the group must call it, and pass a barrier before `shares` are written again. */
DEVICE double team_total(PARAMETERS, INTO_SHARED double *shares, double share)
{
    shares[IN_GROUP] = share;
    BARRIER();
    double total = 0;
    for (int other = 0; other < TEAM_SIZE; other++)
        total += shares[IN_GROUP - IN_GROUP % TEAM_SIZE + other];
    return total;
}

/* A team for each row. Step 0 finds the residual. */
KERNEL(als_cg)
{
    SHARED double shares[2][GROUP_SIZE];
    struct cg_member cg = cg_begin(PASSED);
    double squares = 0;
    double first_squares = 0;
    double gain = 0;
    for (int step = 0; step <= arguments.steps[ROWS_CG_STEPS]; step++) {
        BARRIER();
        cg_find_multiples(PASSED, &cg, step == 0);
        BARRIER();
        double curvature = team_total(PASSED, shares[0], cg_multiply(PASSED, &cg, step == 0));
        double length = als_step_length(squares, first_squares, curvature);
        gain += length * squares;
        double next_squares = team_total(PASSED, shares[1], cg_advance(PASSED, &cg, step == 0, (scalar)length));
        scalar kept = length > 0 ? (scalar)(next_squares / squares) : 0;
        FOR_OWN_UNKNOWNS(i, &cg)
        cg.direction[i] = cg.residual[i] + kept * cg.direction[i];
        squares = next_squares;
        first_squares = step == 0 ? squares : first_squares;
    }
    double loss = team_total(PASSED, shares[0], cg.loss) - gain;
    double error = team_total(PASSED, shares[1], cg.error);
    if (cg.member == 0 && cg.unknowns > 0) {
        for (int i = 0; i < TALLY_COLUMNS; i++)
            cg.row.tally[i] = i == TALLY_ERROR ? error : 0;
        als_store(&cg.row, cg.solution, 1, loss);
    }
}
