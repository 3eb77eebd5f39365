KERNEL(mu)
{
    SHARED double row[GROUP_SIZE];
    struct member me = join_team(PASSED, SOLVE_PREPARED, SOLVE_RANK);
    double m = own_element(PASSED, me, SOLVE_M) - L1_PENALTY;
    double x = own_element(PASSED, me, SOLVE_START);
    x = x > 0 ? x : fabs(m) * MU_REVIVAL;
    for (int step = 0; step < SOLVE_STEPS; step++) {
        SHOW(row, x);
        double numerator = m;
        double denominator = 0;
        for (int k = 0; k < me.rank; k++) {
            double term = PREPARED(me, k) * row[me.leader + k];
            numerator += fabs(term) - term;
            denominator += fabs(term);
        }
        x = denominator > 0 ? x / denominator * positive_part(numerator) : 0;
    }
    store_element(PASSED, me, SOLVE_SOLUTION, x);
}
