/* What the codelets of als.h, and the variants of `row systems`, should give: plain loops over whole matrices. */
#include "codelets/als.h"
#include "codelets/check/cases.h"
#include "codelets/padded.h"

#include <math.h>

static const int64_t row_entries[] = {MTTKRP_ORDERED_SEGMENT + 9, 17, 0, 3, 1};

enum {
    ROWS = sizeof row_entries / sizeof *row_entries,
    FIXED_ROWS = 50,
    CG_STEPS = 2
};

struct rated_rows {
    struct als_arguments given;
    struct specimen *fixed, *shared, *entries, *segments, *ends;
    struct specimen *sums; /* each row's system, in f64 */
};

static double *sum_at(const struct rated_rows *rows, int64_t row, int64_t i, int64_t j)
{
    return &AT(rows->sums, row, i > j ? system_row_start(i) + j : system_row_start(j) + i);
}

static void add_entry(struct examination *examination, const struct rated_rows *rows, int64_t row, int64_t entry)
{
    const struct row_targets *targets = &rows->given.targets;
    const struct entry_format format = als_entry_format(examination->type);
    int64_t rank = rows->given.rank;
    int64_t other = (int64_t)(polyad_check_random(examination) * FIXED_ROWS);
    double value = floor(polyad_check_random(examination) * 8) / 2 - 1;
    char *bytes = (char *)rows->entries->first_values + entry * entry_bytes(format, 1);
    set_entry_value(bytes, format, value);
    set_entry_row(bytes, format, 0, (uint32_t)other);
    double weight = targets->implicit ? 1 + targets->alpha * fabs(value) : 1;
    double target = targets->implicit ? value > 0 : value - AT(rows->fixed, other, rank);
    for (int64_t i = 0; i < rank; i++) {
        for (int64_t j = 0; j <= i; j++)
            *sum_at(rows, row, i, j) +=
                (weight - targets->implicit) * AT(rows->fixed, other, i) * AT(rows->fixed, other, j);
        *sum_at(rows, row, rank, i) += weight * target * AT(rows->fixed, other, i);
    }
    *sum_at(rows, row, rank, rank) += weight * target * target;
}

static struct rated_rows make_rows(struct examination *examination, struct row_targets targets)
{
    int64_t rank = examination->rank;
    int64_t columns = polyad_padded_columns(rank + targets.offset, examination->type);
    int64_t entries = 0;
    int64_t segments = 0;
    for (int64_t row = 0; row < ROWS; row++) {
        entries += row_entries[row];
        segments += (row_entries[row] + MTTKRP_ORDERED_SEGMENT - 1) / MTTKRP_ORDERED_SEGMENT;
    }
    struct rated_rows rows = {.given = {rank, targets, 0.5, targets.offset, CG_STEPS, 8 << rank % 3, row_entries[0]}};
    rows.fixed = polyad_check_matrix(examination, examination->type, FIXED_ROWS, columns, rank + targets.offset);
    rows.shared = polyad_check_matrix(examination, POLYAD_F64, targets.implicit ? rank : 0, columns, 0);
    rows.entries = polyad_check_matrix(examination, POLYAD_I32, entries,
                                       entry_bytes(als_entry_format(examination->type), 1) / 4, 0);
    rows.segments = polyad_check_matrix(examination, POLYAD_I32, segments, 2, 0);
    rows.ends = polyad_check_matrix(examination, POLYAD_I32, ROWS, 1, 0);
    rows.sums = polyad_check_matrix(examination, POLYAD_F64, ROWS, polyad_system_columns(rank, examination->type), 0);
    if (!has_memory(examination))
        return rows;
    for (int64_t i = 0; i < rows.shared->view.rows; i++)
        for (int64_t j = 0; j < rank; j++)
            polyad_check_set(rows.shared, i, j, (i == j) + AT(rows.fixed, 0, i) * AT(rows.fixed, 0, j));
    struct segment *segment = rows.segments->first_values;
    for (int64_t row = 0, entry = 0; row < ROWS; row++) {
        for (int64_t i = 1; i <= row_entries[row]; i++) {
            add_entry(examination, &rows, row, entry++);
            if (i % MTTKRP_ORDERED_SEGMENT == 0 || i == row_entries[row])
                *segment++ = (struct segment){(uint32_t)row, (uint32_t)entry};
        }
        polyad_check_set(rows.ends, row, 0, (double)entry);
    }
    return rows;
}

static struct specimen *copy_of_sums(struct examination *examination, const struct rated_rows *rows)
{
    struct specimen *systems = polyad_check_matrix(examination, examination->type, ROWS, rows->sums->view.columns, 0);
    FOR_ELEMENTS (i, j, systems)
        polyad_check_set(systems, i, j, AT(rows->sums, i, j));
    return systems;
}

static void add_systems(struct examination *examination, const struct rated_rows *rows, enum systems_method method)
{
    int64_t columns = rows->sums->view.columns;
    struct specimen *systems = polyad_check_matrix(examination, examination->type, ROWS, columns, columns);
    FOR_ELEMENTS (i, j, systems)
        AT(systems, i, j) = AT(rows->sums, i, j);
    struct row_systems_arguments given = {als_entry_format(examination->type), rows->given.rank, rows->given.targets,
                                          method, rows->given.team};
    polyad_check_node(examination, &polyad_codelet_row_systems, &given, tolerance(examination),
                      OPERANDS(systems, rows->segments, rows->entries, rows->fixed));
}

static double ridge_of(const struct rated_rows *rows, int64_t row)
{
    return rows->given.lambda * (rows->given.weighted ? (double)row_entries[row] : 1);
}

/* Element i of the row's whole matrix times x. */
static double product_at(const struct rated_rows *rows, int64_t row, int64_t i, const double *x)
{
    double sum = ridge_of(rows, row) * x[i];
    for (int64_t j = 0; j < rows->given.rank; j++)
        sum += (*sum_at(rows, row, i, j) + (rows->given.targets.implicit ? AT(rows->shared, i, j) : 0)) * x[j];
    return sum;
}

static double *unknown_at(const struct rated_rows *rows, const struct specimen *factor, int64_t row, int64_t i)
{
    return &AT(factor, row, i + (rows->given.targets.offset && i == rows->given.rank - 1));
}

static void expect_row(const struct rated_rows *rows, int64_t row, const double *x, struct specimen *factor,
                       struct specimen *tally)
{
    int64_t rank = rows->given.rank;
    AT(tally, 0, TALLY_LOSS) += *sum_at(rows, row, rank, rank);
    for (int64_t i = 0; i < rank; i++) {
        *unknown_at(rows, factor, row, i) = x[i];
        AT(tally, 0, TALLY_LOSS) += x[i] * (product_at(rows, row, i, x) - 2 * *sum_at(rows, row, rank, i));
        AT(tally, 0, TALLY_PENALTY) += ridge_of(rows, row) * x[i] * x[i];
    }
}

static struct specimen *new_factor(struct examination *examination, const struct rated_rows *rows)
{
    return polyad_check_matrix(examination, examination->type, ROWS, rows->fixed->view.columns,
                               rows->given.rank + rows->given.targets.offset);
}

static double solving_tolerance(const struct examination *examination)
{
    return examination->type == POLYAD_F32 ? 2e-4 : 1e-11;
}

/* This replaces the right sides, by those of chosen solutions. The empty row is singular if its ridge is weighted. */
static void add_solve(struct examination *examination, const struct rated_rows *rows)
{
    int64_t rank = rows->given.rank;
    struct specimen *factor = new_factor(examination, rows);
    struct specimen *tally = polyad_check_matrix(examination, POLYAD_F64, 1, TALLY_COLUMNS, TALLY_COLUMNS);
    struct specimen *solutions = polyad_check_matrix(examination, POLYAD_F64, ROWS, rank, rank);
    for (int64_t row = 0; has_memory(examination) && row < ROWS; row++) {
        double *x = &AT(solutions, row, 0);
        if (ridge_of(rows, row) == 0) {
            memset(x, 0, (size_t)rank * sizeof *x);
            AT(tally, 0, TALLY_UNCLEAR)++;
        }
        for (int64_t i = 0; i < rank; i++)
            *sum_at(rows, row, rank, i) = product_at(rows, row, i, x);
        *sum_at(rows, row, rank, rank) = (double)(rank * row_entries[row]);
        expect_row(rows, row, x, factor, tally);
    }
    polyad_check_node(examination, &polyad_codelet_als_solve, &rows->given, solving_tolerance(examination),
                      OPERANDS(factor, tally, rows->ends, rows->shared, copy_of_sums(examination, rows)));
}

/* `x` is followed by room for three more vectors. */
static void take_cg_steps(const struct rated_rows *rows, int64_t row, double *x)
{
    int64_t rank = rows->given.rank;
    double *residual = x + rank;
    double *direction = residual + rank;
    double *product = direction + rank;
    double squares = 0;
    for (int64_t i = 0; i < rank; i++) {
        direction[i] = residual[i] = *sum_at(rows, row, rank, i) - product_at(rows, row, i, x);
        squares += residual[i] * residual[i];
    }
    for (int step = 0; step < CG_STEPS && squares > 0; step++) {
        double curvature = 0;
        double next_squares = 0;
        for (int64_t i = 0; i < rank; i++) {
            product[i] = product_at(rows, row, i, direction);
            curvature += product[i] * direction[i];
        }
        for (int64_t i = 0; i < rank; i++) {
            x[i] += squares / curvature * direction[i];
            residual[i] -= squares / curvature * product[i];
            next_squares += residual[i] * residual[i];
        }
        for (int64_t i = 0; i < rank; i++)
            direction[i] = residual[i] + next_squares / squares * direction[i];
        squares = next_squares;
    }
}

static double squared_errors(const struct rated_rows *rows, int64_t row, const double *x)
{
    const struct entry_format format = als_entry_format(rows->fixed->view.type);
    double sum = 0;
    for (int64_t end = (int64_t)AT(rows->ends, row, 0), entry = end - row_entries[row]; entry < end; entry++) {
        const char *bytes = (const char *)rows->entries->first_values + entry * entry_bytes(format, 1);
        const double *fixed = &AT(rows->fixed, entry_row(bytes, format, 0), 0);
        double value = entry_value(bytes, format);
        double error = rows->given.targets.implicit ? value > 0 : value - fixed[rows->given.rank];
        for (int64_t i = 0; i < rows->given.rank; i++)
            error -= fixed[i] * x[i];
        sum += error * error;
    }
    return sum;
}

static void add_cg(struct examination *examination, const struct rated_rows *rows)
{
    struct specimen *factor = new_factor(examination, rows);
    struct specimen *tally = polyad_check_matrix(examination, POLYAD_F64, 1, TALLY_COLUMNS, TALLY_COLUMNS);
    struct specimen *vectors = polyad_check_matrix(examination, POLYAD_F64, 4, rows->given.rank, 0);
    for (int64_t row = 0; has_memory(examination) && row < ROWS; row++) {
        for (int64_t i = 0; i < rows->given.rank; i++)
            AT(vectors, 0, i) = *unknown_at(rows, factor, row, i);
        AT(tally, 0, TALLY_ERROR) += squared_errors(rows, row, vectors->expected);
        take_cg_steps(rows, row, vectors->expected);
        expect_row(rows, row, vectors->expected, factor, tally);
    }
    polyad_check_node(examination, &polyad_codelet_als_cg, &rows->given, solving_tolerance(examination),
                      OPERANDS(factor, tally, rows->ends, rows->shared, rows->entries, rows->fixed));
}

/* Each variant of the sums meets implicit feedback at every other rank, and biases at the rest. */
void polyad_check_add_als(struct examination *examination)
{
    for (int implicit = 0; implicit < 2; implicit++) {
        struct rated_rows rows = make_rows(examination, (struct row_targets){!implicit, implicit, 0.75});
        if (!has_memory(examination))
            return;
        for (int method = (int)(examination->rank + implicit) % 2; method <= SYSTEMS_STAGED_VECTORS; method += 2)
            add_systems(examination, &rows, (enum systems_method)method);
        add_cg(examination, &rows);
        add_solve(examination, &rows);
    }
}
