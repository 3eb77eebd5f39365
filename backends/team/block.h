/*
 * This folder holds the steps that a team of threads takes on one small matrix, written once: on a GPU the team is a
 * group, and on the CPU it is one thread. Beside the words of backends/kernels/dialect.h they need:
 *
 *   FOR_TEAM (i, count)    shares the indices below `count` among the team
 *   TEAM_BARRIER(), TEAM_AT(type, operand, row, column), STRIDE(operand)
 *   QR                     the call's struct qr_arguments
 *
 * and the loops that take the time, which each side writes to suit itself. All threads call them:
 *
 *   add_combination(y, scale, c, m)   the row y += scale cᴴm, for a column c
 *   subtract_outer(m, c, y)           m -= c y
 *   row_products(c, m, y)             c = m yᴴ
 *   back_substitute(x, r)             each row of x, taken as a column, becomes r⁻¹ times itself
 *   column_norms(norms, m)
 *   norm_with(other, m, room)         the Frobenius norm of m and one other number, given room for m's column norms
 *
 * Every thread follows the same path, by computing for itself what decides it. A step that writes ends with a barrier,
 * and begins with one if the team may still be reading what it writes.
 *
 * The files include nothing and have no guards: they are pasted into the OpenCL source, and CUDA takes them twice.
 */

#define BY_PRECISION(f32, f64) (sizeof(scalar) == sizeof(float) ? (scalar)(f32) : (scalar)(f64))
#define SCALAR_LEAST BY_PRECISION(FLT_MIN, DBL_MIN)
#define SCALAR_MOST BY_PRECISION(FLT_MAX, DBL_MAX)
#define SCALAR_EPSILON BY_PRECISION(FLT_EPSILON, DBL_EPSILON)

/* An element. In a real matrix its imaginary part is zero, and is not stored. */
struct number {
    scalar re, im;
};

/* A matrix or a part of one. */
struct block {
    GLOBAL scalar *first;
    int rows, columns; /* in elements */
    int stride, parts; /* scalars in a row, and in an element */
};

DEVICE struct number number_of(scalar re, scalar im)
{
    struct number made = {re, im};
    return made;
}

DEVICE struct number conjugate(struct number a)
{
    return number_of(a.re, -a.im);
}

DEVICE struct number scaled_by(struct number a, scalar factor)
{
    return number_of(a.re * factor, a.im * factor);
}

DEVICE struct number product_of(struct number a, struct number b)
{
    return number_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

DEVICE scalar squared(struct number a)
{
    return a.re * a.re + a.im * a.im;
}

DEVICE struct number sum_of(struct number a, struct number b)
{
    return number_of(a.re + b.re, a.im + b.im);
}

DEVICE struct number difference_of(struct number a, struct number b)
{
    return number_of(a.re - b.re, a.im - b.im);
}

DEVICE struct block block_of(GLOBAL scalar *first, int rows, int columns, int stride, int parts)
{
    struct block made = {first, rows, columns, stride, parts};
    return made;
}

DEVICE GLOBAL scalar *place_in(struct block m, int row, int column)
{
    return m.first + (long)row * m.stride + column * m.parts;
}

DEVICE struct block part_of(struct block m, int row, int column, int rows, int columns)
{
    return block_of(place_in(m, row, column), rows, columns, m.stride, m.parts);
}

DEVICE struct block row_of(struct block m, int row)
{
    return part_of(m, row, 0, 1, m.columns);
}

/* The start of a row, as a column. */
DEVICE struct block as_column(struct block row, int rows)
{
    return block_of(row.first, rows, 1, row.parts, row.parts);
}

DEVICE struct number element_of(struct block m, int row, int column)
{
    GLOBAL const scalar *place = place_in(m, row, column);
    return number_of(place[0], m.parts == 2 ? place[1] : 0);
}

DEVICE void set_element(struct block m, int row, int column, struct number value)
{
    GLOBAL scalar *place = place_in(m, row, column);
    place[0] = value.re;
    if (m.parts == 2)
        place[1] = value.im;
}

DEVICE scalar diagonal_of(struct block m, int i)
{
    return *place_in(m, i, i);
}

OUTLINED void fill_block(struct block m, scalar value)
{
    TEAM_BARRIER();
    for (int i = 0; i < m.rows; i++)
        FOR_TEAM (j, m.columns * m.parts)
            place_in(m, i, 0)[j] = value;
    TEAM_BARRIER();
}

OUTLINED void scale_row(struct block row, scalar factor)
{
    TEAM_BARRIER();
    FOR_TEAM (j, row.columns * row.parts)
        row.first[j] *= factor;
    TEAM_BARRIER();
}

/* Whether a sum of squares is clear of overflow, and of digits lost to underflow. */
DEVICE int is_safe_sum(scalar squares)
{
    return squares > BY_PRECISION(1e-30, 1e-290) && squares < BY_PRECISION(1e30, 1e290);
}

/* Otherwise, the power of two to multiply the numbers by before squaring them again. */
DEVICE scalar rescaling_for(scalar squares)
{
    return squares < 1 ? BY_PRECISION(0x1p90, 0x1p600) : BY_PRECISION(0x1p-90, 0x1p-600);
}

DEVICE scalar squares_in(struct block m, scalar scale)
{
    scalar squares = 0;
    for (int i = 0; i < m.rows; i++)
        for (int j = 0; j < m.columns * m.parts; j++)
            squares += place_in(m, i, 0)[j] * scale * (place_in(m, i, 0)[j] * scale);
    return squares;
}

/* The Frobenius norm, from a first attempt at its square. */
DEVICE scalar norm_from(struct block m, scalar squares)
{
    if (is_safe_sum(squares))
        return sqrt(squares);
    return sqrt(squares_in(m, rescaling_for(squares))) / rescaling_for(squares);
}

/* The same by one thread, or by each for itself. */
OUTLINED scalar length_of(struct block m)
{
    return norm_from(m, squares_in(m, 1));
}

OUTLINED scalar hypotenuse(scalar a, scalar b)
{
    return is_safe_sum(a * a + b * b) ? sqrt(a * a + b * b) : hypot(a, b);
}

OUTLINED int largest_from(GLOBAL const scalar *values, int first, int end)
{
    int largest = first;
    scalar value = values[first];
    for (int i = first + 1; i < end; i++) {
        largest = values[i] > value ? i : largest;
        value = values[i] > value ? values[i] : value;
    }
    return largest;
}

/*
 * The reflection that takes a column (top, x), with top ≥ 0, to (norm, 0). With v = scale x, it takes any other column
 * (r, y) to (w - r, y - v w), where w = tau (r + vᴴy).
 */
struct reflection {
    scalar norm, scale, tau;
};

/* A column of subnormal numbers has too few digits to give an orthogonal one, and counts as zero. */
DEVICE struct reflection reflection_for(scalar top, scalar norm)
{
    struct reflection made = {top, 0, 2};
    if (!(norm < SCALAR_LEAST)) {
        made.norm = norm;
        made.scale = 1 / (top + norm);
        made.tau = (top + norm) / norm;
    }
    return made;
}
