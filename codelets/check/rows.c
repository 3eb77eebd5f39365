/* What the codelets of rows.h should give: sums by plain loops, and systems that are built from their solutions. */
#include "codelets/check/examination.h"

#include "codelets/rows.h"
#include "codelets/update.h"

#include <math.h>

#define AT(specimen, row, column) (*expected_at(specimen, row, column))

enum {
    MOST_ROWS = 70,
    MOST_ROWS_OF_HIGH_RANK = 4,
    /* Of every so many rows, the second is empty, and the third has one entry if nothing constrains it. */
    ROW_KINDS = 4
};

static void add_entry(const struct examination *examination, const struct entry_format *format,
                      struct specimen *const *operands, int factors, int64_t entry, double *system)
{
    const char *bytes = (const char *)operands[MTTKRP_ENTRIES]->first_values + entry * entry_bytes(*format, factors);
    for (int64_t i = 0; i <= examination->rank; i++) {
        double left = i == examination->rank ? entry_value(bytes, *format) : 1;
        for (int f = 0; i < examination->rank && f < factors; f++)
            left *= AT(operands[MTTKRP_FACTORS + f], entry_row(bytes, *format, f), i);
        for (int64_t j = 0; j <= i; j++) {
            double term = j == examination->rank ? left * left : left;
            for (int f = 0; j < examination->rank && f < factors; f++)
                term *= AT(operands[MTTKRP_FACTORS + f], entry_row(bytes, *format, f), j);
            *system++ += term;
        }
    }
}

void polyad_check_add_row_systems(struct examination *examination, const struct entry_format *format,
                                  struct specimen *const *mttkrp)
{
    int64_t columns = polyad_system_columns(examination->rank, examination->type);
    struct specimen *systems =
        polyad_check_matrix(examination, examination->type, mttkrp[MTTKRP_OUT]->view.rows, columns, columns);
    if (examination->status != POLYAD_OK)
        return;
    struct specimen *operands[MTTKRP_FACTORS + MTTKRP_MAX_FACTORS + 1] = {systems, mttkrp[MTTKRP_SEGMENTS],
                                                                          mttkrp[MTTKRP_ENTRIES]};
    int count = MTTKRP_FACTORS;
    for (; mttkrp[count]; count++)
        operands[count] = mttkrp[count];
    memset(systems->expected, 0, (size_t)(systems->view.rows * columns) * sizeof(double));
    const struct segment *segments = mttkrp[MTTKRP_SEGMENTS]->first_values;
    for (int64_t s = 0, entry = 0; s < mttkrp[MTTKRP_SEGMENTS]->view.rows; s++)
        for (; entry < segments[s].end; entry++)
            add_entry(examination, format, mttkrp, count - MTTKRP_FACTORS, entry, &AT(systems, segments[s].row, 0));
    polyad_check_node(examination, &polyad_codelet_row_systems,
                      &(struct row_systems_arguments){.format = *format, .rank = examination->rank},
                      examination->type == POLYAD_F32 ? 2e-5 : 1e-12, operands);
}

/* In the solver's units, a row's G is (ridge + l2) I + u uᵀ. */
struct planted_rows {
    struct row_solve_arguments given;
    struct specimen *factor, *explained, *systems, *scales, *steering;
    struct specimen *u, *solutions;
};

static double row_product(const struct specimen *a, const struct specimen *b, int64_t row)
{
    double sum = 0;
    for (int64_t i = 0; i < a->view.columns; i++)
        sum += AT(a, row, i) * AT(b, row, i);
    return sum;
}

/* Without a ridge the shortest solution lies along u. With constraints, a third of a solution is zero. */
static void choose_solution(const struct planted_rows *rows, int64_t row, double ridge)
{
    for (int64_t i = 0; i < rows->given.rank; i++) {
        double *value = &AT(rows->solutions, row, i);
        if (ridge == 0)
            *value = AT(rows->u, row, i);
        if (rows->given.nonnegative)
            *value = fabs(*value);
        if ((rows->given.nonnegative || rows->given.l1 > 0) && (row + i) % 3 == 2)
            *value = 0;
    }
}

static void plant_row(const struct planted_rows *rows, int64_t row, double ridge)
{
    const struct row_solve_arguments *given = &rows->given;
    const double *to_m = &AT(rows->scales, SCALE_OF_MTTKRP, 0);
    double along_u = row_product(rows->u, rows->solutions, row);
    double written_along_u = 0;
    for (int64_t i = 0; i < given->rank; i++) {
        for (int64_t j = 0; j <= i; j++)
            polyad_check_set(rows->systems, row, system_row_start(i) + j,
                             (ridge * (i == j) + AT(rows->u, row, i) * AT(rows->u, row, j)) / to_m[i] / to_m[j]);
        double solution = AT(rows->solutions, row, i);
        double slope = solution != 0 ? copysign(given->l1, solution) : given->l1 / 2 - given->nonnegative;
        double m = (ridge + given->l2) * solution + AT(rows->u, row, i) * along_u + slope;
        polyad_check_set(rows->systems, row, system_row_start(given->rank) + i, m / to_m[i]);

        double start = AT(rows->factor, row, i) * AT(rows->scales, SCALE_TO_SOLVER, i);
        double written = start + AT(rows->steering, 0, 0) * (solution - start);
        AT(rows->factor, row, i) = written * AT(rows->scales, SCALE_FROM_SOLVER, i);
        AT(rows->explained, 0, 0) += (2 * m - ridge * written) * written;
        written_along_u += AT(rows->u, row, i) * written;
    }
    AT(rows->explained, 0, 0) -= written_along_u * written_along_u;
}

static void add_row_solve(struct examination *examination, struct row_solve_arguments given, double relaxation)
{
    int64_t most = examination->rank < 64 ? MOST_ROWS : MOST_ROWS_OF_HIGH_RANK;
    int64_t count = examination->rows < most ? examination->rows : most;
    polyad_type type = examination->type;
    struct planted_rows rows = {.given = given};
    rows.factor = polyad_check_matrix(examination, type, count, examination->columns, given.rank);
    rows.explained = polyad_check_matrix(examination, POLYAD_F64, 1, 2, 2);
    rows.systems = polyad_check_matrix(examination, type, count, polyad_system_columns(given.rank, type), 0);
    rows.scales = polyad_check_matrix(examination, POLYAD_F64, SCALE_ROWS, examination->columns, given.rank);
    rows.steering = polyad_check_matrix(examination, POLYAD_F64, 1, 2, 0);
    rows.u = polyad_check_matrix(examination, POLYAD_F64, count, given.rank, given.rank);
    rows.solutions = polyad_check_matrix(examination, POLYAD_F64, count, given.rank, given.rank);
    if (examination->status != POLYAD_OK)
        return;
    polyad_check_set(rows.steering, 0, 0, relaxation);
    given.l2 /= 2;
    polyad_check_set(rows.steering, 0, 1, given.l2);
    for (int64_t kind = 0; kind < SCALE_ROWS; kind++)
        for (int64_t i = 0; i < given.rank; i++)
            polyad_check_set(rows.scales, kind, i, 1 + AT(rows.scales, kind, i));
    for (int64_t row = 0; row < count; row++) {
        double ridge = row % ROW_KINDS == 2 && !given.nonnegative && given.l1 == 0 ? 0 : 1;
        choose_solution(&rows, row, ridge);
        if (row % ROW_KINDS == 1)
            memset(&AT(rows.factor, row, 0), 0, (size_t)given.rank * sizeof(double));
        else
            plant_row(&rows, row, ridge);
    }
    polyad_check_node(
        examination, &polyad_codelet_row_solve, &given, type == POLYAD_F32 ? 1e-4 : 1e-11,
        (struct specimen *const[]){rows.factor, rows.explained, rows.systems, rows.scales, rows.steering, NULL});
}

void polyad_check_add_row_solves(struct examination *examination)
{
    add_row_solve(examination, (struct row_solve_arguments){.rank = examination->rank}, 1.5);
    add_row_solve(examination, (struct row_solve_arguments){examination->rank, true, 0, 0.25}, 1);
    add_row_solve(examination, (struct row_solve_arguments){examination->rank, false, 0.125, 0}, 1);
}
