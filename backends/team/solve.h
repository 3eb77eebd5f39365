/* What is made from a finished factor: solutions, weights and Q. */

/* Takes from each row of x its part in the span of orthonormal rows: twice, which is enough for any cancellation. */
OUTLINED void project_out(struct block x, struct block basis, struct block work)
{
    struct block shares = as_column(row_of(work, WORK_COLUMN), basis.rows);
    for (int pass = 0; pass < (basis.rows ? 2 * x.rows : 0); pass++) {
        row_products(shares, basis, row_of(x, pass / 2));
        add_combination(row_of(x, pass / 2), -1, shares, basis);
    }
}

/* Orthonormal rows that span the null space of (R₁₁ R₁₂). */
OUTLINED struct block null_space(struct block r, int rank, struct block work)
{
    int size = r.rows;
    struct block basis = part_of(work_square(work, size), 0, 0, size - rank, size);
    for (int i = 0; i < basis.rows; i++)
        FOR_TEAM (j, size)
            set_element(basis, i, j, j < rank ? element_of(r, j, rank + i) : number_of(j == rank + i ? -1 : 0, 0));
    TEAM_BARRIER();
    back_substitute(basis, part_of(r, 0, 0, rank, rank));
    for (int i = 0; i < basis.rows; i++) {
        project_out(row_of(basis, i), part_of(basis, 0, 0, i, size), work);
        scale_row(row_of(basis, i), 1 / length_of(row_of(basis, i)));
    }
    return basis;
}

/* Conjugates the first `kept` columns, and zeroes the others. */
OUTLINED void conjugate_leading(struct block x, int kept)
{
    for (int i = 0; i < x.rows; i++)
        FOR_TEAM (j, x.columns)
            set_element(x, i, j, j < kept ? conjugate(element_of(x, i, j)) : number_of(0, 0));
    TEAM_BARRIER();
}

OUTLINED void undo_pivoting(struct block x, GLOBAL const int *order, struct block work)
{
    for (int i = 0; i < x.rows; i++) {
        FOR_TEAM (j, x.columns)
            set_element(work, WORK_ROW, j, element_of(x, i, j));
        TEAM_BARRIER();
        FOR_TEAM (j, x.columns)
            set_element(x, i, order[j], element_of(work, WORK_ROW, j));
        TEAM_BARRIER();
    }
}

DEVICE void solve_factor(PARAMETERS, int index, GLOBAL scalar *room)
{
    int size = QR.columns;
    int is_plain = TEAM_AT(int, QR_SOLVE_LABELS, (long)index, QR_RANK) == QR_UNNEEDED ||
                   !TEAM_AT(int, QR_SOLVE_PLAIN_LABELS, (long)index, QR_FINITE);
    GLOBAL const int *labels = is_plain ? &TEAM_AT(int, QR_SOLVE_PLAIN_LABELS, (long)index, 0)
                                        : &TEAM_AT(int, QR_SOLVE_LABELS, (long)index, 0);
    int rank = labels[QR_FINITE] ? labels[QR_RANK] : size; /* so that NaN reaches every result */
    struct block r = is_plain ? stacked_block(PASSED, QR_SOLVE_PLAIN_FACTORS, index, size)
                              : stacked_block(PASSED, QR_SOLVE_FACTORS, index, size);
    struct block leading = part_of(r, 0, 0, rank, rank);
    struct block work = work_for(r, room);
    struct block steering = stacked_block(PASSED, QR_SOLVE_STEERING, 0, 0);
    struct block out = stacked_block(PASSED, QR_SOLVE_OUT, index, (int)(ROWS(QR_SOLVE_OUT) / ROWS(QR_SOLVE_LABELS)));
    struct block x = part_of(out, 0, 0, out.rows, size);
    struct block weights = part_of(x, QR.sides, 0, x.rows - QR.sides, size);
    fill_block(out, 0);
    for (int i = 0; i < x.rows; i++)
        FOR_TEAM (j, i < QR.sides ? rank : size)
            set_element(x, i, j,
                        i < QR.sides ? element_of(r, j, size + i)
                                     : element_of(steering, i - QR.sides, labels[QR_ORDER + j]));
    struct block basis = null_space(r, rank, work);
    project_out(weights, basis, work);
    conjugate_leading(weights, rank);
    divide_by_triangle(weights, part_of(r, 0, 0, weights.rows ? rank : 0, rank));
    conjugate_leading(weights, rank);
    back_substitute(x, leading);
    project_out(x, basis, work);
    undo_pivoting(x, labels + QR_ORDER, work);
}

/* (out, factors) */
DEVICE void extract_basis(PARAMETERS, int index)
{
    struct block q = stacked_block(PASSED, 0, index, QR.window);
    struct block r = stacked_block(PASSED, 1, index, QR.columns);
    for (int i = 0; i < q.rows; i++) {
        int carried = QR.columns + QR.sides + ((QR.first + index) * QR.stride + i) % QR.window;
        FOR_TEAM (j, q.columns)
            set_element(q, i, j, j < r.rows ? conjugate(element_of(r, j, carried)) : number_of(0, 0));
    }
}
