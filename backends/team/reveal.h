/*
 * Revealing a factor's rank. A column joins the leading ones if it is further than the threshold t from their span, and
 * leaves them if it is not. Either raises det(R₁₁) / t^rank, so it ends: with σ(rank) > t / √rank, and with
 * σ(rank + 1) ≤ t √(n - rank).
 */

enum {
    POWER_STEPS = 3,
    INVERTED_TOGETHER = 16,   /* columns: whole vectors are faster than sparing the zeros above the diagonal */
    MOST_MOVES_PER_COLUMN = 8 /* against rounding, which could undo the argument above */
};

DEVICE scalar threshold_at(PARAMETERS, scalar largest)
{
    return (scalar)fmax(QR.tolerance * largest + QR.noise_floor, (double)SCALAR_LEAST);
}

/* Zeroes what is below the diagonal from column `first` on, which the sweeps leave undefined. */
OUTLINED void clear_below_diagonal(struct factor f, int first)
{
    for (int i = first + 1; i < f.all.rows; i++)
        FOR_TEAM (j, (i - first) * f.all.parts)
            place_in(f.all, i, first)[j] = 0;
    TEAM_BARRIER();
}

/* Stores the norms of the columns of R₂₂, and returns the largest. */
OUTLINED scalar measure_trailing(struct factor f, int rank)
{
    int size = f.all.rows;
    GLOBAL scalar *norms = place_in(f.work, WORK_NORMS, 0);
    column_norms(norms + rank, part_of(f.all, rank, rank, size - rank, size - rank));
    return rank < size ? norms[largest_from(norms, rank, size)] : 0;
}

/* From below, by the power method from the longest column. */
OUTLINED scalar largest_singular_value(struct factor f)
{
    int size = f.all.rows;
    struct block r = part_of(f.all, 0, 0, size, size);
    struct block left = work_row(f.work, WORK_COLUMN, size);
    struct block right = work_row(f.work, WORK_ROW, size);
    scalar estimate = measure_trailing(f, 0);
    int longest = largest_from(place_in(f.work, WORK_NORMS, 0), 0, size);
    FOR_TEAM (i, size)
        set_element(left, 0, i, element_of(r, i, longest));
    for (int step = 0; step < POWER_STEPS; step++) {
        scale_row(left, 1 / fmax(estimate, SCALAR_LEAST));
        fill_block(right, 0);
        add_combination(right, 1, as_column(left, size), r);
        scale_row(right, 1 / fmax(length_of(right), SCALAR_LEAST));
        row_products(as_column(left, size), r, right);
        estimate = length_of(left);
    }
    return estimate;
}

/* Takes row k out of the norms. One that has lost half its digits to cancellation is computed again. */
OUTLINED void downdate_norms(struct factor f, int k)
{
    int later = f.all.rows - k - 1;
    GLOBAL scalar *norms = place_in(f.work, WORK_NORMS, 0) + k + 1;
    GLOBAL scalar *exact = place_in(f.work, WORK_EXACT_NORMS, 0) + k + 1;
    FOR_TEAM (j, later) {
        if (norms[j] < SCALAR_LEAST)
            continue;
        scalar kept = 1 - squared(scaled_by(element_of(f.all, k, k + 1 + j), 1 / norms[j]));
        scalar norm = kept > 0 ? norms[j] * sqrt(kept) : 0;
        if (norm > sqrt(sqrt(SCALAR_EPSILON)) * exact[j])
            norms[j] = norm;
        else
            norms[j] = exact[j] = length_of(part_of(f.all, k + 1, k + 1 + j, later, 1));
    }
    TEAM_BARRIER();
}

/* QR with column pivoting of R₂₂, whose norms have been measured. */
DEVICE void pivot_trailing(PARAMETERS, struct factor f, int first, int end)
{
    int size = f.all.rows;
    GLOBAL scalar *norms = place_in(f.work, WORK_NORMS, 0);
    GLOBAL scalar *exact = place_in(f.work, WORK_EXACT_NORMS, 0);
    FOR_TEAM (j, size - first)
        exact[first + j] = norms[first + j];
    for (int k = first; k < end; k++) {
        int pivot = largest_from(norms, k, size);
        swap_columns(f, k, pivot, size);
        FOR_TEAM (j, 1) {
            norms[pivot] = norms[k];
            exact[pivot] = exact[k];
        }
        eliminate_column(f, k, size);
        int recomputed = QR.recompute_norms ? size - k - 1 : 0;
        column_norms(norms + k + 1, part_of(f.all, k + 1, k + 1, recomputed, recomputed));
        downdate_norms(f, QR.recompute_norms ? size - 1 : k);
    }
}

/* Sets the lower triangle y to r⁻ᴴ times a number, a row at a time. */
OUTLINED void invert_adjoint(struct block y, struct block r, scalar times)
{
    fill_block(y, 0);
    FOR_TEAM (i, y.rows)
        *place_in(y, i, i) = times / diagonal_of(r, i);
    TEAM_BARRIER();
    for (int i = 1; i < y.rows; i++) {
        int width = (i + INVERTED_TOGETHER - 1) / INVERTED_TOGETHER * INVERTED_TOGETHER;
        struct block above = part_of(y, 0, 0, i, width < y.columns ? width : y.columns);
        add_combination(row_of(above, i), -1 / diagonal_of(r, i), part_of(r, 0, i, i, 1), above);
    }
}

struct weakest {
    int column;
    scalar distance; /* from the span of the other leading columns: exact if above the threshold */
};

/* The distances are the reciprocals of the row norms of R₁₁⁻¹, unless a diagonal entry already tells enough. */
OUTLINED struct weakest find_weakest(struct factor f, int rank, scalar threshold)
{
    struct weakest found = {0, SCALAR_MOST};
    for (int j = rank - 1; j >= 0 && found.distance > threshold; j--) {
        found.column = diagonal_of(f.all, j) < found.distance ? j : found.column;
        found.distance = diagonal_of(f.all, j) < found.distance ? diagonal_of(f.all, j) : found.distance;
    }
    int size = found.distance > threshold ? rank : 0;
    struct block inverse = work_square(f.work, size);
    GLOBAL scalar *lengths = place_in(f.work, WORK_NORMS, 0);
    invert_adjoint(inverse, f.all, found.distance);
    column_norms(lengths, inverse);
    FOR_TEAM (i, size) /* after an overflow, NaN too stands for the longest */
        lengths[i] = lengths[i] < SCALAR_MOST ? lengths[i] : SCALAR_MOST;
    TEAM_BARRIER();
    if (size) {
        found.column = largest_from(lengths, 0, size);
        found.distance /= lengths[found.column];
    }
    return found;
}

/* By adjacent swaps, to the last leading place. */
OUTLINED void move_back(struct factor f, int column, int rank)
{
    for (int k = column; k < rank; k++) {
        int next = k + 1 < rank ? k + 1 : k;
        swap_columns(f, k, next, next + 1);
        eliminate_column(f, k, next + 1);
    }
}

/* After column pivoting of all of R, no column is nearer than 2⁻ⁿ rₙₙ to the span of the others (Faddeev's bound). */
DEVICE int pivots_show_full_rank(PARAMETERS, struct factor f)
{
    return ldexp(diagonal_of(f.all, f.all.rows - 1), -f.all.rows) > threshold_at(PASSED, f.bounds[QR_NORM]);
}

DEVICE void settle_rank(PARAMETERS, struct factor f, int rank)
{
    int size = f.all.rows;
    int most = QR.loading > 0 || samples_held(PASSED) > size ? size : samples_held(PASSED);
    clear_below_diagonal(f, 0);
    scalar largest = f.bounds[QR_LARGEST];
    scalar threshold = threshold_at(PASSED, largest);
    scalar distance = 0;
    for (int move = 0, settled = 0; !settled && move < MOST_MOVES_PER_COLUMN * size; move++) {
        int grows = measure_trailing(f, rank) > threshold;
        pivot_trailing(PASSED, f, rank, grows ? size : rank);
        /* A factor with children goes on, to leave them bounds that are tight. */
        if (QR.is_result && rank == 0 && most == size && pivots_show_full_rank(PASSED, f)) {
            rank = size;
            break;
        }
        if (move == 0 && QR.tolerance > 0) {
            largest = fmax(largest, largest_singular_value(f));
            threshold = threshold_at(PASSED, largest);
        }
        while (rank < most && diagonal_of(f.all, rank) > threshold)
            rank++;
        struct weakest weakest = find_weakest(f, rank, threshold);
        settled = rank == 0 || weakest.distance > threshold;
        move_back(f, settled ? rank : weakest.column, rank);
        distance = settled ? weakest.distance : 0;
        settled = settled || diagonal_of(f.all, rank - 1) > threshold;
        rank -= !settled;
    }
    TEAM_BARRIER();
    FOR_TEAM (j, 1) {
        f.labels[QR_RANK] = rank;
        f.bounds[QR_LARGEST] = largest;
        f.bounds[QR_NORM] = largest > 0 ? largest : f.bounds[QR_NORM];
        f.bounds[QR_DISTANCE] = distance;
    }
}

/* Whether the inherited bounds and R₂₂ show that the parent's rank holds. */
DEVICE int rank_carries_over(PARAMETERS, struct factor f, int rank)
{
    clear_below_diagonal(f, rank);
    return measure_trailing(f, rank) <= threshold_at(PASSED, f.bounds[QR_LARGEST]) &&
           (rank == 0 || f.bounds[QR_DISTANCE] > threshold_at(PASSED, f.bounds[QR_NORM]));
}

DEVICE int diagonal_rank(PARAMETERS, struct factor f)
{
    scalar threshold = threshold_at(PASSED, f.bounds[QR_NORM]);
    int rank = 0;
    for (int i = 0; i < f.all.rows; i++)
        rank += diagonal_of(f.all, i) > threshold;
    return rank;
}

/* The part of qr_reveal that needs no pivots. */
DEVICE void count_rank(PARAMETERS, struct factor f)
{
    int finite = f.labels[QR_FINITE];
    fill_block(part_of(f.all, 0, 0, !finite && QR.is_result ? f.all.rows : 0, f.all.columns), NAN);
    FOR_TEAM (j, !finite || QR.pivoting != QR_PIVOTED)
        f.labels[QR_RANK] = finite ? diagonal_rank(PASSED, f) : 0;
}

/* From above, by inverse iteration; NaN or zero after an overflow. An unpivoted diagonal can hide a singular R. */
OUTLINED scalar least_singular_value(struct factor f)
{
    int size = f.all.rows;
    struct block r = part_of(f.all, 0, 0, size, size);
    struct block x = work_row(f.work, WORK_ROW, size);
    scalar norm = f.bounds[QR_NORM];
    TEAM_BARRIER();
    FOR_TEAM (j, size) /* irregular, so that no simple relation between columns is orthogonal to it */
        set_element(x, 0, j, number_of(norm / sqrt((scalar)(j + 2)), 0));
    TEAM_BARRIER();
    divide_by_triangle(x, r);
    scale_row(x, 1 / length_of(x));
    FOR_TEAM (j, size)
        set_element(x, 0, j, scaled_by(conjugate(element_of(x, 0, j)), norm));
    TEAM_BARRIER();
    back_substitute(x, r);
    return norm / length_of(x);
}

/* The rest of qr_reveal. */
DEVICE void reveal_rank(PARAMETERS, struct factor f)
{
    int size = f.all.rows;
    int rank = f.labels[QR_RANK];
    int is_inherited = QR.pivoting == QR_PIVOTED;
    int is_needed = f.labels[QR_FINITE] && (is_inherited || rank < size);
    if (f.labels[QR_FINITE] && !is_needed)
        is_needed = !(least_singular_value(f) > sqrt((scalar)size) * threshold_at(PASSED, f.bounds[QR_REACH]));
    int carries_over = rank_carries_over(PASSED, f, is_needed && is_inherited ? rank : size) && is_inherited;
    if (is_needed && !carries_over)
        settle_rank(PASSED, f, is_inherited ? rank : 0);
    FOR_TEAM (j, !is_needed && !is_inherited)
        f.labels[QR_RANK] = QR_UNNEEDED;
}
