/*
 * The sparse MTTKRP without atomics, so that its bits repeat. A thread sums one column of one segment. A row's last
 * segment writes the row; its others, all full, leave carries, which the second kernel adds in a fixed order.
 *
 * integers[] are the bytes of a value, the bytes of an index, and the entries in a full segment.
 */

DEVICE scalar value_of_entry(PARAMETERS, GLOBAL const unsigned *entry)
{
    return arguments.integers[0] == 4 ? (scalar)FLOAT_FROM_BITS(entry[0])
                                      : (scalar)DOUBLE_FROM_WORDS(entry[0], entry[1]);
}

DEVICE long row_of_entry(PARAMETERS, GLOBAL const unsigned *entry, int factor)
{
    int halves = arguments.integers[1] == 2;
    unsigned word = entry[arguments.integers[0] / 4 + (factor >> halves)];
    return halves ? word >> (factor & 1) * 16 & 0xffff : word;
}

DEVICE scalar entry_term(PARAMETERS, GLOBAL const unsigned *entry, int factors, int column)
{
    scalar term = value_of_entry(PASSED, entry);
    UNROLL
    for (int f = 0; f < factors; f++)
        term *= AT(const scalar, SPARSE_FACTORS + f, row_of_entry(PASSED, entry, f), column);
    return term;
}

DEVICE scalar segment_sum(PARAMETERS, unsigned begin, unsigned end, int factors, int column)
{
    scalar total = 0;
    /* So that the rows of several entries are on their way at once. */
    UNROLL_FOUR
    for (unsigned e = begin; e < end; e++)
        total += entry_term(PASSED, &AT(const unsigned, SPARSE_ENTRIES, (long)e, 0), factors, column);
    return total;
}

/* The row or the carry that a segment's sums go to. One of its threads must be the one that `labels` the carry. */
DEVICE GLOBAL scalar *segment_destination(PARAMETERS, long segment, int labels)
{
    long row = AT(const unsigned, SPARSE_SEGMENTS, segment, 0);
    int carries = segment + 1 < ROWS(SPARSE_SEGMENTS) && AT(const unsigned, SPARSE_SEGMENTS, segment + 1, 0) == row;
    unsigned begin = segment ? AT(const unsigned, SPARSE_SEGMENTS, segment - 1, 1) : 0;
    unsigned end = AT(const unsigned, SPARSE_SEGMENTS, segment, 1);

    /* A slot belongs to the segment that holds the last of its run of entries. No full segment misses one. */
    unsigned length = (unsigned)arguments.integers[2];
    long slot = (long)(end / length) - 1;
    if (labels && end / length > begin / length)
        AT(int, SPARSE_CARRY_ROWS, slot, 0) = carries ? (int)row : -1;
    return carries ? &AT(scalar, SPARSE_CARRIES, slot, 0) : &AT(scalar, SPARSE_OUT, row, 0);
}

KERNEL(mttkrp)
{
    long segment = THREAD / COLUMNS(SPARSE_OUT);
    int column = (int)(THREAD % COLUMNS(SPARSE_OUT));
    if (segment >= ROWS(SPARSE_SEGMENTS))
        return;
    long row = AT(const unsigned, SPARSE_SEGMENTS, segment, 0);
    long next_row =
        segment + 1 < ROWS(SPARSE_SEGMENTS) ? AT(const unsigned, SPARSE_SEGMENTS, segment + 1, 0) : ROWS(SPARSE_OUT);
    unsigned begin = segment ? AT(const unsigned, SPARSE_SEGMENTS, segment - 1, 1) : 0;
    unsigned end = AT(const unsigned, SPARSE_SEGMENTS, segment, 1);

    int factors = arguments.operand_count - SPARSE_FACTORS;
    scalar total = factors == 1   ? segment_sum(PASSED, begin, end, 1, column)
                   : factors == 2 ? segment_sum(PASSED, begin, end, 2, column)
                   : factors == 3 ? segment_sum(PASSED, begin, end, 3, column)
                                  : segment_sum(PASSED, begin, end, factors, column);

    segment_destination(PASSED, segment, column == 0)[column] = total;
    for (long empty = segment ? row + 1 : 0; empty < next_row; empty++)
        if (empty != row)
            AT(scalar, SPARSE_OUT, empty, column) = 0;
}

/* A group for each slot. That of a row's first carry adds them all. */
KERNEL(mttkrp_carries)
{
    SHARED scalar shares[GROUP_SIZE];
    long first = GROUP;
    int row = AT(const int, SPARSE_CARRY_ROWS, first, 0);
    if (row < 0 || (first > 0 && AT(const int, SPARSE_CARRY_ROWS, first - 1, 0) == row))
        return;
    long last = first;
    for (long end = ROWS(SPARSE_CARRY_ROWS); end - last > 1;) {
        long middle = (last + end) / 2;
        if (AT(const int, SPARSE_CARRY_ROWS, middle, 0) == row)
            last = middle;
        else
            end = middle;
    }

    int width = COLUMNS(SPARSE_OUT) < GROUP_SIZE ? COLUMNS(SPARSE_OUT) : GROUP_SIZE;
    int teams = GROUP_SIZE / width;
    for (int panel = 0; panel < COLUMNS(SPARSE_OUT); panel += width) {
        int column = panel + IN_GROUP % width;
        int team = column < COLUMNS(SPARSE_OUT) ? IN_GROUP / width : teams;
        scalar share = 0;
        if (team < teams)
            for (long slot = first + team; slot <= last; slot += teams)
                share += AT(const scalar, SPARSE_CARRIES, slot, column);
        shares[IN_GROUP] = share;
        BARRIER();
        if (team == 0) {
            for (int other = 1; other < teams; other++)
                share += shares[other * width + IN_GROUP];
            AT(scalar, SPARSE_OUT, (long)row, column) += share;
        }
        BARRIER();
    }
}
