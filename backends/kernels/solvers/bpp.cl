/*
 * Each thread owns one equation, whose coefficients are in the workspace. Teams eliminate side by side, each on its own
 * passive set, so sharing a factorization would save no time. Eliminating from the other equations too leaves their
 * slopes on the right side.
 */
#define COEFFICIENT(k) AT(double, SOLVE_STATE, GROUP *SOLVE_RANK + (k), IN_GROUP)

struct pivoting {
    int passive, finished;
    int fewest_wrong, chances;
};

/* Given how many of the row's variables are wrong, and the last of them. */
DEVICE struct pivoting exchange(struct pivoting state, int column, int is_wrong, int wrong, int last)
{
    state.chances = wrong < state.fewest_wrong ? BPP_CHANCES : state.chances - 1;
    state.fewest_wrong = wrong < state.fewest_wrong ? wrong : state.fewest_wrong;
    state.passive ^= is_wrong && (state.chances >= 0 || column == last);
    state.finished = wrong == 0;
    return state;
}

KERNEL(bpp)
{
    SHARED double column[GROUP_SIZE];
    SHARED double sides[GROUP_SIZE];
    SHARED int flags[GROUP_SIZE];
    const double proximity = BPP_PROXIMITY(sizeof(scalar));
    const int rank = SOLVE_RANK;
    for (long turn = GROUP; turn * (GROUP_SIZE / COLUMNS(0)) < ROWS(0); turn += arguments.integers[2]) {
        struct member me = join_team(PASSED, turn, SOLVE_PREPARED, rank);
        double start = positive_part(own_element(PASSED, me, SOLVE_START));
        double m = me.rank ? own_element(PASSED, me, SOLVE_M) - L1_PENALTY + proximity * start : 0;
        SHOW(column, start);
        SHOW(sides, m);
        double largest_start = 0;
        double largest_m = 0;
        for (int k = 0; k < me.rank; k++) {
            largest_start = fmax(largest_start, column[me.leader + k]);
            largest_m = fmax(largest_m, sides[me.leader + k]);
        }
        struct pivoting state = {start > BPP_NEGLIGIBLE * largest_start, !me.rank, rank + 1, BPP_CHANCES};
        double x = 0;
        int any_wrong = 1;
        for (int attempt = 0; any_wrong && attempt < BPP_MOST_ROUNDS(rank); attempt++) {
            int terms = state.finished ? 0 : rank;
            double side = m;
            double inverse_pivot = 0;
            SHOW(flags, state.passive);
            for (int k = 0; k < terms; k++)
                COEFFICIENT(k) = PREPARED(me, k);
            for (int k = 0; k < rank; k++) {
                /* By symmetry, the coefficients of variable k are also those of equation k. */
                int eliminates = terms && flags[me.leader + k];
                column[IN_GROUP] = eliminates ? COEFFICIENT(k) : 0;
                sides[IN_GROUP] = side;
                BARRIER();
                double pivot = eliminates ? column[me.leader + k] + proximity : 0;
                double inverse = pivot > proximity / 2 ? 1 / pivot : 0;
                inverse_pivot = k == me.column ? inverse : inverse_pivot;
                if (eliminates && (me.column > k || !state.passive)) {
                    double multiple = column[IN_GROUP] * inverse;
                    side -= multiple * sides[me.leader + k];
                    for (int j = k + 1; j < rank; j++)
                        if (flags[me.leader + j])
                            COEFFICIENT(j) -= multiple * column[me.leader + j];
                }
                BARRIER();
            }
            for (int k = rank - 1; k >= 0; k--) {
                if (k == me.column)
                    sides[IN_GROUP] = side * inverse_pivot;
                BARRIER();
                if (terms && state.passive && me.column < k && flags[me.leader + k])
                    side -= COEFFICIENT(k) * sides[me.leader + k];
            }
            x = terms ? side * inverse_pivot : x;
            int is_wrong = terms && (state.passive ? x < 0 : side > BPP_SLACK * largest_m);
            SHOW(flags, is_wrong);
            int wrong = 0;
            int last = 0;
            for (int k = 0; k < terms; k++) {
                wrong += flags[me.leader + k];
                last = flags[me.leader + k] ? k : last;
            }
            state = exchange(state, me.column, is_wrong, wrong, last);
            any_wrong = 0;
            for (int i = 0; i < GROUP_SIZE; i++)
                any_wrong |= flags[i];
        }
        store_element(PASSED, me, SOLVE_SOLUTION, positive_part(x));
    }
}
