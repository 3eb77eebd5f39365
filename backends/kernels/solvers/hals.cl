/* Each thread keeps m less the other components' share, and corrects it as they change in turn. */
KERNEL(hals)
{
    SHARED double row[GROUP_SIZE];
    SHARED double changes[GROUP_SIZE];
    struct member me = join_team(PASSED, SOLVE_PREPARED, SOLVE_RANK);
    double inverse_diagonal = me.rank ? 1 / PREPARED(me, me.column) : 0;
    double pull = own_element(PASSED, me, SOLVE_M);
    double x = own_element(PASSED, me, SOLVE_START);
    x = IS_NONNEGATIVE ? positive_part(x) : x;
    SHOW(row, x);
    for (int k = 0; k < me.rank; k++)
        pull -= k == me.column ? 0 : PREPARED(me, k) * row[me.leader + k];
    for (int step = 0; step < SOLVE_STEPS; step++) {
        for (int r = 0; r < SOLVE_RANK; r++) {
            double coupling = me.rank && r != me.column ? PREPARED(me, r) : 0;
            if (r == me.column) {
                double shrunk =
                    positive_part(pull - L1_PENALTY) - (IS_NONNEGATIVE ? 0 : positive_part(-pull - L1_PENALTY));
                changes[IN_GROUP] = shrunk * inverse_diagonal - x;
                x = shrunk * inverse_diagonal;
            }
            BARRIER();
            if (me.rank)
                pull -= coupling * changes[me.leader + r];
        }
        BARRIER();
    }
    store_element(PASSED, me, SOLVE_SOLUTION, x);
}
