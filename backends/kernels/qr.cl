/* The codelets of codelets/qr.h. A group takes one factor, except in the sweeps. */
#define GROUP_WORK (&TEAM_AT(scalar, QR_WORKSPACE, GROUP, 0))

/* Everything of a panel or an adaptation but the sweeps. */
KERNEL(qr_start)
{
    if (!IN_TEAM)
        return;
    struct factor f = factor_at(PASSED, QR_FACTORS, (int)GROUP, GROUP_WORK);
    inherit(PASSED, (int)GROUP, f);
    if (!QR.parent_span)
        start_factor(PASSED, (int)GROUP, f);
    else if (QR.pivoting == QR_PIVOTED_IF_DEFICIENT)
        measure_windows(PASSED, (int)GROUP, f);
}

/* A reflector is the scalars of v, and then these. */
enum {
    REFLECTOR_TAU = QR_SWEEP_ROWS,
    REFLECTOR_NORM
};

/* One column of the samples that a sweep adds from `first` on: QR_SWEEP_ROWS scalars, with zeros past the last. */
DEVICE void load_column(PARAMETERS, struct factor f, struct additions added, int first, int column, scalar *x)
{
    UNROLL
    for (int i = 0; i < QR_SWEEP_ROWS; i++) {
        int sample = first + (QR.parts == 2 ? i / 2 : i);
        struct number value = sample < added.count
                                  ? sample_element(PASSED, f.labels, added_sample(added, sample), column)
                                  : number_of(0, 0);
        x[i] = QR.parts == 2 && i % 2 ? value.im : value.re;
    }
}

DEVICE scalar column_squares(const scalar *x, scalar top, scalar scale)
{
    scalar sums[4] = {top * scale * (top * scale), 0, 0, 0};
    UNROLL
    for (int i = 0; i < QR_SWEEP_ROWS; i++)
        sums[i % 4] += x[i] * scale * (x[i] * scale);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

DEVICE void make_reflector(const scalar *x, scalar top, scalar *reflector)
{
    scalar squares = column_squares(x, top, 1);
    scalar scale = rescaling_for(squares);
    struct reflection h =
        reflection_for(top, is_safe_sum(squares) ? sqrt(squares) : sqrt(column_squares(x, top, scale)) / scale);
    UNROLL
    for (int i = 0; i < QR_SWEEP_ROWS; i++)
        reflector[i] = x[i] * h.scale;
    reflector[REFLECTOR_TAU] = h.tau;
    reflector[REFLECTOR_NORM] = h.norm;
}

/* Reflects the column (r, x), and returns its new top. */
DEVICE struct number reflect_column(struct number r, scalar *x, const scalar *v, int parts)
{
    scalar even = r.re, odd = 0, across = r.im;
    UNROLL
    for (int i = 0; i < QR_SWEEP_ROWS; i += 2) {
        even += v[i] * x[i];
        odd += v[i + 1] * x[i + 1];
    }
    if (parts == 2) {
        UNROLL
        for (int i = 0; i < QR_SWEEP_ROWS; i += 2)
            across += v[i] * x[i + 1] - v[i + 1] * x[i];
    }
    struct number w = scaled_by(number_of(even + odd, across), v[REFLECTOR_TAU]);
    UNROLL
    for (int i = 0; i < QR_SWEEP_ROWS; i++)
        x[i] -= v[i] * w.re;
    if (parts == 2) {
        UNROLL
        for (int i = 0; i < QR_SWEEP_ROWS; i++)
            x[i] += (i % 2 ? -v[i ^ 1] : v[i ^ 1]) * w.im;
    }
    return difference_of(w, r);
}

/* The reflector of step k: made from the thread's column if that is column k, and else kept from when it was. */
DEVICE void provide_reflector(PARAMETERS, long index, int k, int column, int is_kept, const scalar *x, scalar top,
                              scalar *reflector)
{
    GLOBAL scalar *kept = &TEAM_AT(scalar, QR_WORKSPACE, index, is_kept ? k * QR_REFLECTOR_SCALARS : 0);
    if (column == k)
        make_reflector(x, top, reflector);
    UNROLL
    for (int i = 0; i < QR_REFLECTOR_SCALARS; i++) {
        if (column != k)
            reflector[i] = kept[i];
        else if (is_kept)
            kept[i] = reflector[i];
    }
}

/*
 * Adds the samples to the factors. integers[0] threads share a factor, each with one column of the samples in its
 * registers, so a sweep reads and writes the factor once and has one barrier for each row. Wider factors go in slabs.
 */
KERNEL(qr_sweep)
{
    SHARED scalar published[2][GROUP_SIZE / QR_LEAST_TEAM][QR_REFLECTOR_SCALARS];
    int members = arguments.integers[0];
    int team = IN_GROUP / members;
    int member = IN_GROUP % members;
    int exists = THREAD / members < ROWS(QR_LABELS);
    int index = exists ? (int)(THREAD / members) : 0;
    struct factor f = factor_at(PASSED, QR_FACTORS, index, 0);
    struct block parent = QR.parent_span ? parent_at(PASSED, index).all : f.all;
    struct additions added = additions_of(PASSED, index);
    int height = QR_SWEEP_ROWS / QR.parts;
    int remaining =
        (QR.parent_span ? (QR.parent_span - QR.span) * QR.stride : samples_held(PASSED)) - samples_in_start(PASSED);
    int sweeps = remaining ? (remaining + height - 1) / height : 1;
    int slabs = (COLUMNS(QR_FACTORS) / QR.parts + members - 1) / members;
    for (int pass = 0; pass < sweeps * slabs; pass++) {
        int column = pass % slabs * members + member;
        int slab_end = (pass % slabs + 1) * members;
        int is_active = exists && column < f.all.columns;
        struct block from = pass < slabs ? parent : f.all;
        scalar x[QR_SWEEP_ROWS];
        load_column(PASSED, f, added, is_active ? samples_in_start(PASSED) + pass / slabs * height : added.count,
                    column, x);
        struct number next = is_active ? element_of(from, 0, column) : number_of(0, 0);
        for (int k = 0; k < QR.columns && k < slab_end; k++) {
            struct number r = next;
            scalar reflector[QR_REFLECTOR_SCALARS];
            if (is_active && k < column && k + 1 < QR.columns)
                next = element_of(from, k + 1, column); /* a step early, to hide the memory's latency */
            if (is_active && member == (k & (members - 1))) {
                provide_reflector(PASSED, index, k, column, slabs > 1, x, r.re, reflector);
                UNROLL
                for (int i = 0; i < QR_REFLECTOR_SCALARS; i++)
                    published[k % 2][team][i] = reflector[i];
            }
            BARRIER();
            if (is_active && column >= k) {
                UNROLL
                for (int i = 0; i < QR_REFLECTOR_SCALARS; i++)
                    reflector[i] = published[k % 2][team][i];
                struct number top = reflect_column(r, x, reflector, QR.parts);
                set_element(f.all, k, column, column == k ? number_of(reflector[REFLECTOR_NORM], 0) : top);
            }
        }
        BARRIER();
    }
    for (int i = 1; exists && QR.is_result && i < QR.columns; i++)
        for (int j = member; j < i; j += members)
            set_element(f.all, i, j, number_of(0, 0));
}

KERNEL(qr_gram)
{
    if (IN_TEAM)
        sum_gram(PASSED, (int)GROUP, GROUP_WORK);
}

KERNEL(qr_cholesky)
{
    if (IN_TEAM)
        cholesky_factor(PASSED, (int)GROUP, GROUP_WORK);
}

KERNEL(qr_count)
{
    if (IN_TEAM)
        count_rank(PASSED, factor_at(PASSED, QR_FACTORS, (int)GROUP, 0));
}

KERNEL(qr_reveal)
{
    if (IN_TEAM)
        reveal_rank(PASSED, factor_at(PASSED, QR_FACTORS, (int)GROUP, GROUP_WORK));
}

KERNEL(qr_solve)
{
    if (IN_TEAM)
        solve_factor(PASSED, (int)GROUP, GROUP_WORK);
}

KERNEL(qr_basis)
{
    if (IN_TEAM)
        extract_basis(PASSED, (int)GROUP);
}
