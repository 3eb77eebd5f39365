/* The route through Gram matrices: sums that only ever add, and a Cholesky factorization that allows singular ones. */

DEVICE void sum_gram(PARAMETERS, int index, GLOBAL scalar *work)
{
    struct factor gram = factor_at(PASSED, QR_FACTORS, index, work);
    struct block parent = QR.parent_span ? parent_at(PASSED, index).all : gram.all;
    struct additions added = additions_of(PASSED, index);
    inherit(PASSED, index, gram);
    set_to_identity_times(part_of(gram.all, 0, 0, QR.parent_span ? 0 : QR.columns, gram.all.columns),
                          (scalar)QR.loading);
    for (int i = 0; i < QR.columns; i++) {
        FOR_TEAM (j, gram.all.columns * gram.all.parts)
            place_in(gram.all, i, 0)[j] = place_in(parent, i, 0)[j];
        TEAM_BARRIER();
        for (int later = 0; later < 2; later++) {
            struct block samples = added_block(PASSED, added, later);
            add_combination(row_of(gram.all, i), 1, part_of(samples, 0, i, samples.rows, 1), samples);
        }
    }
}

/* Row k of the factor, from those above it. Returns whether its pivot stands out from rounding. */
DEVICE int cholesky_row(PARAMETERS, struct factor f, struct block gram, int k)
{
    GLOBAL const int *order = f.labels + QR_ORDER;
    struct block row = part_of(f.all, k, k, 1, f.all.columns - k);
    struct block source = row_of(gram, order[k]);
    int gathered = QR.pivoting == QR_PIVOTED ? QR.columns - k : 0;
    FOR_TEAM (j, k * row.parts)
        place_in(f.all, k, 0)[j] = 0;
    FOR_TEAM (j, gathered)
        set_element(row, 0, j, element_of(source, 0, order[k + j]));
    FOR_TEAM (j, (row.columns - gathered) * row.parts)
        place_in(row, 0, gathered)[j] = place_in(source, 0, k + gathered)[j];
    TEAM_BARRIER();
    add_combination(row, -1, part_of(f.all, 0, k, k, 1), part_of(f.all, 0, k, k, row.columns));
    scalar pivot = diagonal_of(f.all, k);
    int stands_out = pivot > (scalar)(QR.window + QR.columns) * SCALAR_EPSILON * diagonal_of(gram, order[k]);
    scale_row(row, stands_out ? 1 / sqrt(pivot) : 0);
    FOR_TEAM (j, 1)
        set_element(f.all, k, k, number_of(stands_out ? sqrt(pivot) : 0, 0));
    TEAM_BARRIER();
    return stands_out;
}

DEVICE void cholesky_factor(PARAMETERS, int index, GLOBAL scalar *work)
{
    struct factor f = factor_at(PASSED, QR_FACTORS, index, work);
    struct block gram = parent_at(PASSED, index).all;
    GLOBAL scalar *remaining = place_in(f.work, WORK_NORMS, 0); /* of the diagonal */
    int rank = 0;
    inherit(PASSED, index, f);
    FOR_TEAM (j, QR.columns)
        remaining[j] = diagonal_of(gram, j);
    TEAM_BARRIER();
    for (int k = 0; k < QR.columns; k++) {
        int pivot = QR.pivoting == QR_PIVOTED ? largest_from(remaining, k, QR.columns) : k;
        swap_columns(f, k, pivot, k);
        FOR_TEAM (j, 1)
            remaining[pivot] = remaining[k];
        rank += cholesky_row(PASSED, f, gram, k) && rank == k;
        FOR_TEAM (j, QR.pivoting == QR_PIVOTED ? QR.columns - k - 1 : 0)
            remaining[k + 1 + j] -= squares_in(part_of(f.all, k, k + 1 + j, 1, 1), 1);
        TEAM_BARRIER();
    }
    FOR_TEAM (j, 1) {
        f.labels[QR_RANK] = rank;
        f.labels[QR_FINITE] = f.labels[QR_FINITE] && f.bounds[QR_NORM] < sqrt(SCALAR_MOST);
    }
}
