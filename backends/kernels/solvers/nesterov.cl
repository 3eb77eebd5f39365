/* (prepared, system), after shifted_inverse: one group, with a thread for each column. */
KERNEL(nesterov_prepare)
{
    SHARED double x[GROUP_SIZE];
    SHARED double ratios[GROUP_SIZE];
    int rank = (int)ROWS(1);
    int terms = IN_GROUP < rank ? rank : 0;
    double bounds[2] = {0, 0};
    for (int matrix = 0; matrix < 2; matrix++) {
        double old = 1;
        double image = 1;
        for (int iteration = 0; iteration < BOUND_ITERATIONS; iteration++) {
            old = image;
            SHOW(x, old);
            image = 0;
            for (int k = 0; k < terms; k++)
                image += fabs(AT(const double, matrix, k, IN_GROUP)) * x[k];
        }
        SHOW(ratios, old > 0 ? image / old : 0);
        for (int k = 0; k < rank; k++)
            bounds[matrix] = fmax(bounds[matrix], ratios[k]);
    }
    for (int k = 0; k < terms; k++)
        AT(double, 0, k, IN_GROUP) = AT(const double, 1, k, IN_GROUP);
    if (IN_GROUP == 0) {
        double greatest = bounds[1] + NESTEROV_PROXIMITY;
        double root_condition = sqrt(fmax(greatest * fmin(bounds[0], 1 / NESTEROV_PROXIMITY), 1.0));
        AT(double, 0, rank, NESTEROV_STEP) = 1 / greatest;
        AT(double, 0, rank, NESTEROV_MOMENTUM) = (root_condition - 1) / (root_condition + 1);
    }
}

KERNEL(nesterov)
{
    SHARED double row[GROUP_SIZE];
    struct member me = join_team(PASSED, SOLVE_PREPARED, SOLVE_RANK);
    double step_length = AT(const double, SOLVE_PREPARED, SOLVE_RANK, NESTEROV_STEP);
    double momentum = AT(const double, SOLVE_PREPARED, SOLVE_RANK, NESTEROV_MOMENTUM);
    double x = positive_part(own_element(PASSED, me, SOLVE_START));
    double m = own_element(PASSED, me, SOLVE_M) - L1_PENALTY + NESTEROV_PROXIMITY * x;
    double ahead = x;
    for (int step = 0; step < SOLVE_STEPS; step++) {
        SHOW(row, ahead);
        double slope = NESTEROV_PROXIMITY * ahead - m;
        for (int k = 0; k < me.rank; k++)
            slope += PREPARED(me, k) * row[me.leader + k];
        double next = positive_part(ahead - step_length * slope);
        ahead = next + momentum * (next - x);
        x = next;
    }
    store_element(PASSED, me, SOLVE_SOLUTION, x);
}
