/* A thread for each element. */
KERNEL(hadamard)
{
    long row = THREAD / COLUMNS(0);
    long column = THREAD % COLUMNS(0);
    if (row >= ROWS(0))
        return;
    double product = column < ROWS(0);
    for (int input = 1; column < ROWS(0) && input < arguments.operand_count; input++)
        product *= column < row ? AT(const double, input, row, column) : AT(const double, input, column, row);
    AT(double, 0, row, column) = product;
}

/* (residual, cancelled, weights, dots, product), with the squared norm and the least share in reals[]: one group. */
KERNEL(cp_residual)
{
    SHARED double terms[GROUP_SIZE];
    SHARED double magnitudes[GROUP_SIZE];
    double term = 0;
    double magnitude = 0;
    for (long i = IN_GROUP; i < ROWS(4); i += GROUP_SIZE) {
        double weight = AT(const double, 2, 0, i);
        double row_sum = -2 * AT(const double, 3, 0, i);
        for (long j = 0; j < ROWS(4); j++)
            row_sum += AT(const double, 4, j, i) * AT(const double, 2, 0, j);
        term += weight * row_sum;
        magnitude += weight * weight * AT(const double, 4, i, i);
    }
    terms[IN_GROUP] = term;
    magnitudes[IN_GROUP] = magnitude;
    BARRIER();
    if (IN_GROUP == 0) {
        term = magnitude = arguments.reals[0];
        for (int i = 0; i < GROUP_SIZE && i < ROWS(4); i++) {
            term += terms[i];
            magnitude += magnitudes[i];
        }
        AT(double, 0, 0, 0) = term;
        AT(int, 1, 0, 0) = term < arguments.reals[1] * magnitude;
    }
}
