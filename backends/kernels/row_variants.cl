/*
 * Other ways than that of rows.cl to sum the systems of one factor: the variants of Chen et al., "Efficient and
 * Portable ALS Matrix Factorization for Recommender Systems".
 */

DEVICE scalar element_of_entry(PARAMETERS, GLOBAL const unsigned *entry, int i)
{
    return i == SYSTEM_RANK ? target_of_entry(PASSED, entry)
                            : AT(const scalar, SPARSE_FACTORS, row_of_entry(PASSED, entry, 0), i);
}

/* Every `step`th row of a system, an element at a time. */
DEVICE void sum_plainly(PARAMETERS, unsigned begin, unsigned end, int first, int step, GLOBAL scalar *system)
{
    for (int i = first; i <= SYSTEM_RANK; i += step) {
        for (int j = 0; j <= i; j++) {
            scalar sum = 0;
            for (unsigned e = begin; e < end; e++) {
                GLOBAL const unsigned *entry = &AT(const unsigned, SPARSE_ENTRIES, (long)e, 0);
                scalar weight = weight_in_row(PASSED, weight_of_value(PASSED, value_of_entry(PASSED, entry)), i);
                sum += weight * element_of_entry(PASSED, entry, i) * element_of_entry(PASSED, entry, j);
            }
            system[TRIANGLE(i) + j] = sum;
        }
    }
    if (first == 0)
        clear_system_padding(PASSED, system);
}

DEVICE unsigned first_entry_of_row(PARAMETERS, long row)
{
    long first = 0;
    for (long end = ROWS(SPARSE_SEGMENTS); first < end;) {
        long middle = (first + end) / 2;
        if (AT(const unsigned, SPARSE_SEGMENTS, middle, 0) < row)
            first = middle + 1;
        else
            end = middle;
    }
    return segment_begin(PASSED, first);
}

/* A thread for each row, however long. */
KERNEL(row_systems_baseline)
{
    if (THREAD < ROWS(SPARSE_OUT))
        sum_plainly(PASSED, first_entry_of_row(PASSED, THREAD), first_entry_of_row(PASSED, THREAD + 1), 0, 1,
                    &AT(scalar, SPARSE_OUT, THREAD, 0));
}

/* A team for each segment. */
KERNEL(row_systems_batched)
{
    long segment = THREAD / TEAM_SIZE;
    int member = IN_GROUP % TEAM_SIZE;
    if (segment < ROWS(SPARSE_SEGMENTS))
        sum_plainly(PASSED, segment_begin(PASSED, segment), segment_begin(PASSED, segment + 1), member, TEAM_SIZE,
                    segment_destination(PASSED, segment, member == 0));
}

/* Moves as one vector. */
struct __attribute__((aligned(16))) quad {
    scalar at[SYSTEM_TILE];
};

/* What a staged entry has in place of its factor's element i. */
DEVICE scalar staged_element(PARAMETERS, GLOBAL const unsigned *entry, int i)
{
    return i <= SYSTEM_RANK ? element_of_entry(PASSED, entry, i)
                            : weight_of_value(PASSED, value_of_entry(PASSED, entry));
}

DEVICE void stage_entries(PARAMETERS, long first, int count, int vectors, INTO_SHARED scalar *stage)
{
    int width = vectors ? SYSTEM_TILE : 1;
    int line = STAGE_LINE(SYSTEM_RANK);
    for (int place = IN_GROUP % TEAM_SIZE * width; place < count * line; place += TEAM_SIZE * width) {
        GLOBAL const unsigned *entry = &AT(const unsigned, SPARSE_ENTRIES, first + place / line, 0);
        int column = place % line;
        if (vectors && column < SYSTEM_RANK)
            *(INTO_SHARED struct quad *)(stage + place) =
                *(GLOBAL const struct quad *)&AT(const scalar, SPARSE_FACTORS, row_of_entry(PASSED, entry, 0), column);
        for (int i = 0; i < width; i++)
            if (!vectors || column + i >= SYSTEM_RANK)
                stage[place + i] = staged_element(PASSED, entry, column + i);
    }
}

DEVICE struct quad read_quad(INTO_SHARED const scalar *first, int vectors)
{
    if (vectors)
        return *(INTO_SHARED const struct quad *)first;
    struct quad quad;
    FOR_TILE (i)
        quad.at[i] = first[i];
    return quad;
}

/* Each thread has one tile, so a segment has as many teams as its tiles need. All pass the same barriers. */
DEVICE void sum_through_stage(PARAMETERS, int vectors, INTO_SHARED scalar *stages)
{
    int teams = (SYSTEM_TILES + TEAM_SIZE - 1) / TEAM_SIZE;
    long segment = THREAD / TEAM_SIZE / teams;
    int number = (int)(THREAD % ((long)teams * TEAM_SIZE));
    int exists = segment < ROWS(SPARSE_SEGMENTS);
    long begin = exists ? segment_begin(PASSED, segment) : 0;
    int length = exists ? (int)(segment_begin(PASSED, segment + 1) - begin) : 0;
    int line = STAGE_LINE(SYSTEM_RANK);
    int most = TEAM_SIZE * STAGE_SCALARS / line;
    INTO_SHARED scalar *stage = stages + (IN_GROUP - IN_GROUP % TEAM_SIZE) * STAGE_SCALARS;

    struct system_tile tile;
    begin_tile(&tile, number);
    for (int done = 0; done < arguments.integers[2]; done += most) {
        int count = length - done < most ? length - done : most;
        stage_entries(PASSED, begin + done, count, vectors, stage);
        BARRIER();
        for (int place = 0; number < SYSTEM_TILES && place < count * line; place += line) {
            struct quad down = read_quad(stage + place + tile.top, vectors);
            struct quad across = read_quad(stage + place + tile.left, vectors);
            add_to_tile(PASSED, &tile, stage[place + SYSTEM_RANK + 1], down.at, across.at);
        }
        BARRIER();
    }
    if (exists && number < SYSTEM_TILES)
        store_tile(PASSED, &tile, segment);
}

KERNEL(row_systems_staged)
{
    SHARED scalar stages[GROUP_SIZE * STAGE_SCALARS];
    sum_through_stage(PASSED, 0, stages);
}

KERNEL(row_systems_vectors)
{
    SHARED struct quad stages[GROUP_SIZE * STAGE_SCALARS / SYSTEM_TILE];
    sum_through_stage(PASSED, 1, (INTO_SHARED scalar *)stages);
}
