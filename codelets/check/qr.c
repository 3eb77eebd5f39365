/* What the codelets of qr.h should give: by Gram matrices and Cholesky in plain loops, and from known answers. */
#include "codelets/check/examination.h"

#include "codelets/qr.h"

#include <complex.h>
#include <math.h>

#define OPERANDS(...) ((struct specimen *const[]){__VA_ARGS__, NULL})

enum {
    MOST_COLUMNS = 24
};

struct qr_case {
    struct examination *examination;
    struct qr_arguments arguments;
    struct specimen *samples;
    double tolerance;
};

struct level {
    struct specimen *factors, *labels, *bounds;
};

static double complex get(const struct qr_case *c, const struct specimen *matrix, int row, int column)
{
    const double *element = expected_at(matrix, row, column * c->arguments.parts);
    return element[0] + (c->arguments.parts == 2 ? element[1] * I : 0);
}

/* As an input's first value, or only as what an output should become. */
static void put(const struct qr_case *c, struct specimen *matrix, int row, int column, double complex value,
                bool is_input)
{
    for (int part = 0; part < c->arguments.parts; part++) {
        if (is_input)
            polyad_check_set(matrix, row, column * c->arguments.parts + part, part ? cimag(value) : creal(value));
        *expected_at(matrix, row, column * c->arguments.parts + part) = part ? cimag(value) : creal(value);
    }
}

static struct specimen *new_rows(const struct qr_case *c, int rows, int elements, bool is_random)
{
    polyad_type type = c->examination->type;
    int scalars = elements * c->arguments.parts;
    return polyad_check_matrix(c->examination, type, rows, polyad_qr_padded(scalars, type), is_random ? scalars : 0);
}

static struct level new_level(const struct qr_case *c, int count)
{
    int size = c->arguments.columns;
    polyad_type type = c->examination->type;
    struct level level = {new_rows(c, count * size, size + 1, false),
                          polyad_check_matrix(c->examination, POLYAD_I32, count, QR_ORDER + size, 0),
                          polyad_check_matrix(c->examination, type, count, polyad_qr_padded(QR_BOUND_COUNT, type), 0)};
    for (int i = 0; i < level.labels->view.rows; i++)
        for (int j = QR_FINITE; j < QR_ORDER + size; j++)
            polyad_check_set(level.labels, i, j, j == QR_FINITE ? 1 : j - QR_ORDER);
    return level;
}

static bool has_memory(const struct qr_case *c)
{
    return c->examination->status == POLYAD_OK;
}

/* Matrix `index` of the level, for the samples from `first` to before `end`: their Gram matrix, or its factor. */
static void describe(const struct qr_case *c, struct level level, int index, int first, int end, bool is_gram,
                     bool is_input)
{
    int size = c->arguments.columns;
    double complex m[MOST_COLUMNS][MOST_COLUMNS + 1] = {{0}};
    double squares = 0;
    for (int i = 0; i < size; i++) {
        for (int j = 0; j <= size; j++)
            for (int t = first; t < end; t++)
                m[i][j] += conj(get(c, c->samples, t, i)) * get(c, c->samples, t, j);
        squares += creal(m[i][i]);
        for (int k = 0; !is_gram && k < i; k++)
            for (int j = i; j <= size; j++)
                m[i][j] -= conj(m[k][i]) * m[k][j];
        double diagonal = sqrt(creal(m[i][i]));
        for (int j = 0; j <= size; j++) {
            m[i][j] = is_gram ? m[i][j] : j < i ? 0 : m[i][j] / diagonal;
            put(c, level.factors, index * size + i, j, m[i][j], is_input);
        }
    }
    if (is_input)
        polyad_check_set(level.bounds, index, QR_NORM, sqrt(squares));
    *expected_at(level.bounds, index, QR_NORM) = sqrt(squares);
}

static void add_tree(const struct qr_case *c, const polyad_codelet *for_root, const polyad_codelet *for_children,
                     bool is_gram)
{
    struct qr_arguments arguments = c->arguments;
    struct level root = new_level(c, 1), parent = new_level(c, 1), children = new_level(c, 2);
    if (!has_memory(c))
        return;
    describe(c, root, 0, arguments.stride, arguments.window, is_gram, false);
    describe(c, parent, 0, arguments.stride, arguments.window, is_gram, true);
    for (int i = 0; i < 2; i++)
        describe(c, children, i, i * arguments.stride, i * arguments.stride + arguments.window, is_gram, false);
    arguments.span = 2;
    polyad_check_node(c->examination, for_root, &arguments, c->tolerance,
                      OPERANDS(root.factors, root.labels, root.bounds, c->samples));
    arguments.span = 1;
    arguments.parent_span = 2;
    polyad_check_node(c->examination, for_children, &arguments, c->tolerance,
                      OPERANDS(children.factors, children.labels, children.bounds, c->samples, parent.factors,
                               parent.labels, parent.bounds));
}

static void add_cholesky(const struct qr_case *c)
{
    struct qr_arguments arguments = c->arguments;
    struct level gram = new_level(c, 1), out = new_level(c, 1);
    if (!has_memory(c))
        return;
    describe(c, gram, 0, 0, arguments.window, true, true);
    describe(c, out, 0, 0, arguments.window, false, false);
    *expected_at(out.labels, 0, QR_RANK) = arguments.columns;
    arguments.parent_span = 1;
    polyad_check_node(
        c->examination, &polyad_codelet_qr_cholesky, &arguments, c->tolerance,
        OPERANDS(out.factors, out.labels, out.bounds, c->samples, gram.factors, gram.labels, gram.bounds));
}

/* The diagonal 1, 2, ... is reversed, and 1 is under the floor. */
static void add_reveal(const struct qr_case *c)
{
    struct qr_arguments arguments = c->arguments;
    int size = arguments.columns;
    struct level level = new_level(c, 1);
    if (!has_memory(c))
        return;
    for (int i = 0; i < size; i++) {
        put(c, level.factors, i, i, i + 1, true);
        put(c, level.factors, i, i, size - i, false);
        *expected_at(level.labels, 0, QR_ORDER + i) = size - 1 - i;
    }
    *expected_at(level.labels, 0, QR_RANK) = size - 1;
    *expected_at(level.bounds, 0, QR_DISTANCE) = 2;
    arguments.pivoting = QR_PIVOTED;
    arguments.noise_floor = 1.5;
    polyad_check_node(c->examination, &polyad_codelet_qr_reveal, &arguments, c->tolerance,
                      OPERANDS(level.factors, level.labels, level.bounds));
}

/* The right-hand side is R x and the steering vector RᴴR x, for the first sample x. */
static void add_solve(const struct qr_case *c)
{
    int size = c->arguments.columns;
    struct level level = new_level(c, 1);
    struct specimen *steering = new_rows(c, 1, size, false), *out = new_rows(c, 2, size, false);
    if (!has_memory(c))
        return;
    describe(c, level, 0, 0, c->arguments.window, false, true);
    polyad_check_set(level.labels, 0, QR_RANK, size);
    for (int i = 0; i < size; i++) {
        double complex side = 0, steered = 0;
        for (int j = i; j < size; j++)
            side += get(c, level.factors, i, j) * get(c, c->samples, 0, j);
        put(c, level.factors, i, size, side, true);
        for (int k = 0; k <= i; k++)
            steered += conj(get(c, level.factors, k, i)) * get(c, level.factors, k, size);
        put(c, steering, 0, i, steered, true);
        put(c, out, 0, i, get(c, c->samples, 0, i), false);
        put(c, out, 1, i, get(c, c->samples, 0, i), false);
    }
    polyad_check_node(c->examination, &polyad_codelet_qr_solve, &c->arguments, c->tolerance,
                      OPERANDS(out, level.labels, steering, level.factors, level.labels, level.factors));
}

static void add_basis(const struct qr_case *c)
{
    struct qr_arguments arguments = c->arguments;
    int size = arguments.columns, window = arguments.window;
    struct specimen *factor = new_rows(c, size, size + 1 + window, true), *q = new_rows(c, window, size, false);
    if (!has_memory(c))
        return;
    arguments.with_q = arguments.first = 1;
    for (int i = 0; i < window; i++)
        for (int j = 0; j < size; j++)
            put(c, q, i, j, conj(get(c, factor, j, size + 1 + (arguments.stride + i) % window)), false);
    polyad_check_node(c->examination, &polyad_codelet_qr_basis, &arguments, c->tolerance, OPERANDS(q, factor));
}

void polyad_check_add_qr_cases(struct examination *examination)
{
    int size = 2 + (int)(examination->rank % (MOST_COLUMNS - 1));
    struct qr_case c = {examination,
                        {.parts = examination->rank % 3 ? 1 : 2,
                         .columns = size,
                         .sides = 1,
                         .window = 4 * size + 8,
                         .stride = 3,
                         .span = 1,
                         .is_result = true},
                        .tolerance = examination->type == POLYAD_F32 ? 5e-5 : 1e-12};
    c.samples = new_rows(&c, c.arguments.window + c.arguments.stride, size + 1, true);
    add_tree(&c, &polyad_codelet_qr_panel, &polyad_codelet_qr_adapt, false);
    add_tree(&c, &polyad_codelet_qr_gram, &polyad_codelet_qr_gram_adapt, true);
    add_cholesky(&c);
    add_reveal(&c);
    add_solve(&c);
    add_basis(&c);
}
