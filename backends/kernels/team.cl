/* The words and loops that backends/team/block.h asks for, for a team that is a group. */

/* A thread for each column. */
OUTLINED void add_combination(struct block y, scalar scale, struct block c, struct block m)
{
    FOR_TEAM (j, y.columns) {
        struct number sum = number_of(0, 0);
        UNROLL_FOUR
        for (int i = 0; i < m.rows; i++)
            sum = sum_of(sum, product_of(conjugate(element_of(c, i, 0)), element_of(m, i, j)));
        set_element(y, 0, j, sum_of(element_of(y, 0, j), scaled_by(sum, scale)));
    }
    TEAM_BARRIER();
}

OUTLINED void subtract_outer(struct block m, struct block c, struct block y)
{
    FOR_TEAM (e, m.rows * m.columns) {
        int i = e / m.columns;
        int j = e % m.columns;
        set_element(m, i, j, difference_of(element_of(m, i, j), product_of(element_of(c, i, 0), element_of(y, 0, j))));
    }
    TEAM_BARRIER();
}

OUTLINED void row_products(struct block c, struct block m, struct block y)
{
    FOR_TEAM (i, m.rows) {
        struct number sum = number_of(0, 0);
        for (int j = 0; j < m.columns; j++)
            sum = sum_of(sum, product_of(element_of(m, i, j), conjugate(element_of(y, 0, j))));
        set_element(c, i, 0, sum);
    }
    TEAM_BARRIER();
}

/* By columns of r. Each entry is divided by its diagonal only at the end, which saves a barrier a step. */
OUTLINED void back_substitute(struct block x, struct block r)
{
    for (int k = r.rows - 1; k > 0; k--) {
        FOR_TEAM (e, x.rows * k) {
            struct number solved = scaled_by(element_of(x, e / k, k), 1 / diagonal_of(r, k));
            set_element(x, e / k, e % k,
                        difference_of(element_of(x, e / k, e % k), product_of(element_of(r, e % k, k), solved)));
        }
        TEAM_BARRIER();
    }
    FOR_TEAM (e, x.rows * r.rows) {
        int k = e % r.rows;
        set_element(x, e / r.rows, k, scaled_by(element_of(x, e / r.rows, k), 1 / diagonal_of(r, k)));
    }
    TEAM_BARRIER();
}

OUTLINED void column_norms(GLOBAL scalar *norms, struct block m)
{
    TEAM_BARRIER();
    FOR_TEAM (j, m.columns)
        norms[j] = length_of(part_of(m, 0, j, m.rows, 1));
    TEAM_BARRIER();
}

OUTLINED scalar norm_with(scalar other, struct block m, GLOBAL scalar *room)
{
    column_norms(room, m);
    return hypotenuse(other, length_of(block_of(room, 1, m.columns, 0, 1)));
}
