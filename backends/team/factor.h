/* One factor of a call of codelets/qr.h: where it lies, which samples it holds, and how it begins. */

struct factor {
    struct block all; /* R, and the columns that are carried along */
    GLOBAL int *labels;
    GLOBAL scalar *bounds;
    struct block work; /* QR_WORK_ROWS rows as wide as `all` */
};

/* What the rows of `work` are for. */
enum {
    WORK_COLUMN,
    WORK_ROW,
    WORK_NORMS,
    WORK_EXACT_NORMS
};

DEVICE struct block stacked_block(PARAMETERS, int operand, int index, int rows)
{
    return block_of(&TEAM_AT(scalar, operand, (long)index * rows, 0), rows, COLUMNS(operand) / QR.parts,
                    STRIDE(operand), QR.parts);
}

DEVICE struct block work_for(struct block factor, GLOBAL scalar *work)
{
    return block_of(work, QR_WORK_ROWS, factor.columns, factor.columns * factor.parts, factor.parts);
}

/* `operand` is QR_FACTORS or QR_PARENT_FACTORS. */
DEVICE struct factor factor_at(PARAMETERS, int operand, int index, GLOBAL scalar *work)
{
    struct factor made;
    made.all = stacked_block(PASSED, operand, index, QR.columns);
    made.labels = &TEAM_AT(int, operand + QR_LABELS, (long)index, 0);
    made.bounds = &TEAM_AT(scalar, operand + QR_BOUNDS, (long)index, 0);
    made.work = work_for(made.all, work);
    return made;
}

DEVICE struct block work_row(struct block work, int row, int columns)
{
    return part_of(work, row, 0, 1, columns);
}

DEVICE struct block work_square(struct block work, int size)
{
    return block_of(place_in(work, QR_WORK_ROWS, 0), size, size, size * work.parts, work.parts);
}

DEVICE int parent_number(PARAMETERS, int index)
{
    return (QR.first + index) * QR.span / QR.parent_span;
}

DEVICE struct factor parent_at(PARAMETERS, int index)
{
    return factor_at(PASSED, QR_PARENT_FACTORS, parent_number(PASSED, index) - QR.first_parent, 0);
}

DEVICE int samples_held(PARAMETERS)
{
    return QR.window - (QR.span - 1) * QR.stride;
}

/* The samples that a factor has and its parent lacks: some before the parent's, and the rest after them. */
struct additions {
    int count, earlier;
    int first_earlier, first_later;
};

DEVICE struct additions additions_of(PARAMETERS, int index)
{
    int first = ((QR.first + index + 1) * QR.span - 1) * QR.stride;
    struct additions added = {samples_held(PASSED), 0, first, first};
    if (QR.parent_span) {
        int parent_window = parent_number(PASSED, index) * QR.parent_span;
        added.count = (QR.parent_span - QR.span) * QR.stride;
        added.earlier = (parent_window + QR.parent_span - 1) * QR.stride - first;
        added.first_later = parent_window * QR.stride + QR.window;
    }
    return added;
}

DEVICE int added_sample(struct additions added, int i)
{
    return i < added.earlier ? added.first_earlier + i : added.first_later + i - added.earlier;
}

/* The earlier (0) or later (1) ones. */
DEVICE struct block added_block(PARAMETERS, struct additions added, int later)
{
    struct block samples = stacked_block(PASSED, QR_SAMPLES, 0, 0);
    return part_of(samples, later ? added.first_later : added.first_earlier, 0,
                   later ? added.count - added.earlier : added.earlier, samples.columns);
}

/* What a sample brings to a column of a factor. */
DEVICE struct number sample_element(PARAMETERS, GLOBAL const int *labels, int sample, int column)
{
    int carried = column - QR.columns - QR.sides;
    if (carried >= 0)
        return number_of(QR.with_q && carried == sample % QR.window, 0);
    return element_of(stacked_block(PASSED, QR_SAMPLES, 0, 0), sample,
                      column < QR.columns ? labels[QR_ORDER + column] : column);
}

/* Reflecting samples into rows of zeros would cost Q its orthogonality, so for Q the first samples are those rows. */
DEVICE int samples_in_start(PARAMETERS)
{
    if (QR.parent_span || !QR.with_q)
        return 0;
    return samples_held(PASSED) < QR.columns ? samples_held(PASSED) : QR.columns;
}

/* Sets the labels and bounds that a factor has once its samples are added. */
DEVICE void inherit(PARAMETERS, int index, struct factor f)
{
    int is_root = !QR.parent_span;
    struct factor parent = is_root ? f : parent_at(PASSED, index);
    struct additions added = additions_of(PASSED, index);
    scalar norm = is_root ? (scalar)(sqrt(QR.loading) * sqrt((double)QR.columns)) : parent.bounds[QR_NORM];
    scalar side_norm = 0;
    GLOBAL scalar *room = place_in(f.work, WORK_NORMS, 0);
    for (int later = 0; later < 2; later++) {
        struct block samples = added_block(PASSED, added, later);
        norm = norm_with(norm, part_of(samples, 0, 0, samples.rows, QR.columns), room);
        side_norm = norm_with(side_norm, part_of(samples, 0, QR.columns, QR.sides ? samples.rows : 0, QR.sides), room);
    }
    /* A reflection doubles on the way. */
    int finite = (is_root || parent.labels[QR_FINITE]) && norm < SCALAR_MOST / 4 && side_norm < SCALAR_MOST / 4;
    FOR_TEAM (j, QR.columns)
        f.labels[QR_ORDER + j] = is_root ? j : parent.labels[QR_ORDER + j];
    FOR_TEAM (j, COLUMNS(QR_BOUNDS))
        f.bounds[j] = is_root ? 0 : parent.bounds[j];
    FOR_TEAM (j, 1) {
        f.bounds[QR_NORM] = norm;
        f.labels[QR_RANK] = is_root ? 0 : parent.labels[QR_RANK];
        f.labels[QR_FINITE] = finite;
    }
    TEAM_BARRIER();
}

/* Sets QR_REACH. */
DEVICE void measure_windows(PARAMETERS, int index, struct factor f)
{
    int first = (QR.first + index) * QR.span * QR.stride;
    int rows = QR.span > 1 ? QR.window + (QR.span - 1) * QR.stride : 0;
    struct block samples = part_of(stacked_block(PASSED, QR_SAMPLES, 0, 0), first, 0, rows, QR.columns);
    scalar reach = norm_with(f.bounds[QR_NORM], samples, place_in(f.work, WORK_NORMS, 0));
    FOR_TEAM (j, 1) /* NaN too becomes the most */
        f.bounds[QR_REACH] = fmin(reach, SCALAR_MOST);
}

OUTLINED void set_to_identity_times(struct block m, scalar value)
{
    fill_block(m, 0);
    FOR_TEAM (i, m.rows)
        *place_in(m, i, i) = value;
    TEAM_BARRIER();
}

/* Exchanges two columns in the first `rows` rows, and in the labels. */
OUTLINED void swap_columns(struct factor f, int a, int b, int rows)
{
    TEAM_BARRIER();
    FOR_TEAM (i, a == b ? 0 : rows) {
        struct number kept = element_of(f.all, i, a);
        set_element(f.all, i, a, element_of(f.all, i, b));
        set_element(f.all, i, b, kept);
    }
    FOR_TEAM (i, 1) {
        int kept = f.labels[QR_ORDER + a];
        f.labels[QR_ORDER + a] = f.labels[QR_ORDER + b];
        f.labels[QR_ORDER + b] = kept;
    }
    TEAM_BARRIER();
}

/* A Householder step on rows k to end - 1, which leaves column k with a real diagonal and zeros below it. */
OUTLINED void eliminate_column(struct factor f, int k, int end)
{
    struct block top = part_of(f.all, k, k + 1, 1, f.all.columns - k - 1);
    struct block rest = part_of(f.all, k + 1, k + 1, end - k - 1, top.columns);
    struct block v = as_column(row_of(f.work, WORK_COLUMN), rest.rows);
    struct block w = work_row(f.work, WORK_ROW, top.columns);
    scalar size = f.all.parts == 2 ? length_of(part_of(f.all, k, k, 1, 1)) : fabs(diagonal_of(f.all, k));
    struct number turn =
        size < SCALAR_LEAST ? number_of(1, 0) : scaled_by(conjugate(element_of(f.all, k, k)), 1 / size);
    struct reflection h = reflection_for(size, length_of(part_of(f.all, k, k, end - k, 1)));
    TEAM_BARRIER();
    FOR_TEAM (i, rest.rows) {
        set_element(v, i, 0, product_of(scaled_by(element_of(f.all, k + 1 + i, k), h.scale), turn));
        set_element(f.all, k + 1 + i, k, number_of(0, 0));
    }
    FOR_TEAM (j, top.columns * top.parts)
        w.first[j] = top.first[j];
    FOR_TEAM (j, 1)
        set_element(f.all, k, k, number_of(h.norm, 0));
    TEAM_BARRIER();
    add_combination(w, 1, v, rest);
    FOR_TEAM (j, top.columns) {
        struct number reflected = scaled_by(element_of(w, 0, j), h.tau);
        set_element(w, 0, j, reflected);
        set_element(top, 0, j, product_of(turn, difference_of(reflected, element_of(top, 0, j))));
    }
    TEAM_BARRIER();
    subtract_outer(rest, v, w);
}

/* What a factor without a parent is before the sweeps add samples to it. */
DEVICE void start_factor(PARAMETERS, int index, struct factor f)
{
    int count = samples_in_start(PASSED);
    int first = additions_of(PASSED, index).first_later;
    set_to_identity_times(f.all, (scalar)sqrt(QR.loading));
    for (int i = 0; i < count; i++)
        FOR_TEAM (j, f.all.columns)
            set_element(f.all, i, j, sample_element(PASSED, f.labels, first + i, j));
    TEAM_BARRIER();
    for (int k = 0; k < count; k++)
        eliminate_column(f, k, count);
}

/* x becomes x r⁻¹. */
OUTLINED void divide_by_triangle(struct block x, struct block r)
{
    for (int k = 0; k < r.rows; k++) {
        int later = r.rows - k - 1;
        scalar reciprocal = 1 / diagonal_of(r, k);
        FOR_TEAM (i, x.rows)
            set_element(x, i, k, scaled_by(element_of(x, i, k), reciprocal));
        TEAM_BARRIER();
        subtract_outer(part_of(x, 0, k + 1, x.rows, later), part_of(x, 0, k, x.rows, 1),
                       part_of(r, k, k + 1, 1, later));
    }
}
