/*
 * A thread for each row, which factors for itself: threads work side by side, so sharing a factorization would save no
 * time. Its vectors and its triangle are one column of the workspace, and the threads take the block's rows in turns.
 */
#define BPP_VECTOR(vector, i) AT(double, BPP_WORKSPACE, (long)(vector)*SOLVE_RANK + (i), THREAD)
#define BPP_TRIANGLE(i, j) BPP_VECTOR(BPP_VECTORS, (long)(i) * ((i) + 1) / 2 + (j))
#define BPP_MEMBER(i) ((int)BPP_VECTOR(BPP_MEMBERS, i))
#define BPP_SYSTEM(i, j) AT(const double, SOLVE_PREPARED, i, j)

/* Sets the right side and the first passive set, and returns the slope that counts as rounding. */
DEVICE double bpp_begin(PARAMETERS, long row)
{
    double largest_start = 0;
    double largest_side = 0;
    for (int r = 0; r < SOLVE_RANK; r++)
        largest_start = fmax(largest_start, (double)AT(const scalar, SOLVE_START, row, r));
    for (int r = 0; r < SOLVE_RANK; r++) {
        double start = positive_part(AT(const scalar, SOLVE_START, row, r));
        double side = AT(const scalar, SOLVE_M, row, r) - L1_PENALTY + BPP_PROXIMITY(sizeof(scalar)) * start;
        int lives = BPP_SYSTEM(r, r) > 0;
        BPP_VECTOR(BPP_SIDES, r) = lives ? side : 0;
        BPP_VECTOR(BPP_PASSIVE, r) = lives && start > BPP_NEGLIGIBLE * largest_start;
        largest_side = fmax(largest_side, BPP_VECTOR(BPP_SIDES, r));
    }
    return BPP_SLACK * largest_side;
}

/*
 * Cholesky's method on the passive set, with inverses on the diagonal; returns its size. A variable whose pivot is lost
 * to rounding depends on the others, and is left at zero.
 */
DEVICE int bpp_factor(PARAMETERS)
{
    const double proximity = BPP_PROXIMITY(sizeof(scalar));
    int size = 0;
    for (int r = 0; r < SOLVE_RANK; r++)
        if (BPP_VECTOR(BPP_PASSIVE, r) != 0)
            BPP_VECTOR(BPP_MEMBERS, size++) = r;
    for (int i = 0; i < size; i++) {
        for (int j = 0; j <= i; j++) {
            double sum = BPP_SYSTEM(BPP_MEMBER(i), BPP_MEMBER(j));
            for (int k = 0; k < j; k++)
                sum -= BPP_TRIANGLE(i, k) * BPP_TRIANGLE(j, k);
            if (j < i)
                BPP_TRIANGLE(i, j) = sum * BPP_TRIANGLE(j, j);
            else
                BPP_TRIANGLE(i, i) = sum > -proximity / 2 ? 1 / sqrt(sum + proximity) : 0;
        }
    }
    return size;
}

DEVICE void bpp_substitute(PARAMETERS, int size)
{
    for (int i = 0; i < size; i++) {
        double sum = BPP_VECTOR(BPP_SIDES, BPP_MEMBER(i));
        for (int k = 0; k < i; k++)
            sum -= BPP_TRIANGLE(i, k) * BPP_VECTOR(BPP_VALUES, k);
        BPP_VECTOR(BPP_VALUES, i) = sum * BPP_TRIANGLE(i, i);
    }
    for (int i = size - 1; i >= 0; i--) {
        double sum = BPP_VECTOR(BPP_VALUES, i);
        for (int k = i + 1; k < size; k++)
            sum -= BPP_TRIANGLE(k, i) * BPP_VECTOR(BPP_VALUES, k);
        BPP_VECTOR(BPP_VALUES, i) = sum * BPP_TRIANGLE(i, i);
    }
}

/* Writes the row's solution, marks the wrong variables, and returns their number. */
DEVICE int bpp_judge(PARAMETERS, long row, int size, double slack)
{
    int wrong = 0;
    int place = 0;
    for (int r = 0; r < SOLVE_RANK; r++) {
        int passive = BPP_VECTOR(BPP_PASSIVE, r) != 0;
        double value = passive ? BPP_VECTOR(BPP_VALUES, place++) : 0;
        double slope = slack - BPP_VECTOR(BPP_SIDES, r);
        for (int k = 0; !passive && k < size; k++)
            slope += BPP_SYSTEM(r, BPP_MEMBER(k)) * BPP_VECTOR(BPP_VALUES, k);
        int is_wrong = (passive ? value : slope) < 0;
        BPP_VECTOR(BPP_WRONG, r) = is_wrong;
        wrong += is_wrong;
        AT(scalar, SOLVE_SOLUTION, row, r) = (scalar)positive_part(value);
    }
    return wrong;
}

/* The last `count` of the wrong variables. */
DEVICE void bpp_exchange(PARAMETERS, int count)
{
    for (int r = SOLVE_RANK - 1; r >= 0 && count > 0; r--) {
        if (BPP_VECTOR(BPP_WRONG, r) != 0) {
            BPP_VECTOR(BPP_PASSIVE, r) = 1 - BPP_VECTOR(BPP_PASSIVE, r);
            count--;
        }
    }
}

KERNEL(bpp)
{
    for (long row = THREAD; THREAD < COLUMNS(BPP_WORKSPACE) && row < ROWS(0); row += COLUMNS(BPP_WORKSPACE)) {
        double slack = bpp_begin(PASSED, row);
        int fewest_wrong = SOLVE_RANK + 1;
        int chances = BPP_CHANCES;
        for (int attempt = 0; fewest_wrong > 0 && attempt < BPP_MOST_ROUNDS(SOLVE_RANK); attempt++) {
            int size = bpp_factor(PASSED);
            bpp_substitute(PASSED, size);
            int wrong = bpp_judge(PASSED, row, size, slack);
            chances = wrong < fewest_wrong ? BPP_CHANCES : chances - 1;
            fewest_wrong = wrong < fewest_wrong ? wrong : fewest_wrong;
            bpp_exchange(PASSED, chances >= 0 ? wrong : 1);
        }
        for (int r = SOLVE_RANK; r < COLUMNS(0); r++)
            AT(scalar, SOLVE_SOLUTION, row, r) = 0;
    }
}
