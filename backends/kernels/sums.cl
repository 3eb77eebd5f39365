/* A thread for each byte. The operand counts its columns in bytes. */
KERNEL(zero)
{
    long row = THREAD / COLUMNS(0);
    if (row < ROWS(0))
        AT(char, 0, row, THREAD % COLUMNS(0)) = 0;
}

/* (total, parts): a group for a few elements, its threads sharing the parts. With integers[0] it adds to the total. */
KERNEL(sum)
{
    SHARED scalar shares[GROUP_SIZE];
    long element = GROUP * SUM_GROUP_ELEMENTS + IN_GROUP % SUM_GROUP_ELEMENTS;
    long row = element / COLUMNS(0);
    long column = element % COLUMNS(0);
    scalar share = 0;
    if (row < ROWS(0))
        for (long i = row + IN_GROUP / SUM_GROUP_ELEMENTS * ROWS(0); i < ROWS(1);
             i += GROUP_SIZE / SUM_GROUP_ELEMENTS * ROWS(0))
            share += AT(scalar, 1, i, column);
    shares[IN_GROUP] = share;
    BARRIER();
    if (row < ROWS(0) && IN_GROUP < SUM_GROUP_ELEMENTS) {
        scalar total = arguments.integers[0] ? AT(scalar, 0, row, column) : 0;
        for (int i = IN_GROUP; i < GROUP_SIZE; i += SUM_GROUP_ELEMENTS)
            total += shares[i];
        AT(scalar, 0, row, column) = total;
    }
}
