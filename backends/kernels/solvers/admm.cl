KERNEL(admm)
{
    SHARED double right_side[GROUP_SIZE];
    struct member me = join_team(PASSED, SOLVE_PREPARED, SOLVE_RANK);
    double penalty = AT(const double, SOLVE_PREPARED, SOLVE_RANK, ADMM_PENALTY);
    double m = own_element(PASSED, me, SOLVE_M) - L1_PENALTY;
    double x = positive_part(own_element(PASSED, me, SOLVE_START));
    double dual = own_element(PASSED, me, SOLVE_STATE);
    for (int step = 0; step < SOLVE_STEPS; step++) {
        SHOW(right_side, m + penalty * (x + dual));
        double shifted = -dual;
        for (int k = 0; k < me.rank; k++)
            shifted += PREPARED(me, k) * right_side[me.leader + k];
        x = positive_part(shifted);
        dual = positive_part(-shifted);
    }
    store_element(PASSED, me, SOLVE_SOLUTION, x);
    store_element(PASSED, me, SOLVE_STATE, dual);
}
